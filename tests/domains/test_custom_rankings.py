import pytest

import triggerlab as tl

CONSTRAINTS = {"NoCoda": lambda _, said: said[-1] not in "aeiou", "Max": lambda given, said: len(given) - len(said)}


def test_constraints_are_functions():
    space = tl.define_rankings("codas", CONSTRAINTS, {"pat": {"pat": 3, "pa": 1}, "pa": ["pa"]})
    assert space.language("NoCoda>>Max") == ["pat -> pa", "pa -> pa"]
    assert space.licenses("Max,NoCoda", "pat -> pat")
    assert space.input.weights == {"pat -> pat": 3, "pat -> pa": 1}


def test_violations_may_be_negative_or_fractional():
    constraints = {"Long": lambda _, said: -len(said), "Cost": lambda _, said: len(said) / 2}
    space = tl.define_rankings("lengths", constraints, {"pa": ["pa", "pat"]})
    assert space.language("Long>>Cost") == ["pa -> pat"]
    assert space.language("Cost>>Long") == ["pa -> pa"]


@pytest.mark.parametrize(
    ("constraints", "candidates", "message"),
    [
        ({**CONSTRAINTS, "Mute": lambda *_: None}, {"pa": ["pa"]}, "Mute gives 'pa' None violations"),
        ({**CONSTRAINTS, "Vast": lambda *_: float("inf")}, {"pa": ["pa"]}, "Vast gives 'pa' inf violations"),
        (CONSTRAINTS, {"pa": "pa"}, "needs a list of candidates"),
        (CONSTRAINTS, {"pa": []}, "needs a list of candidates"),
        (CONSTRAINTS, {"pa": {"pa": -1}}, "frequency -1"),
        (CONSTRAINTS, {}, "no candidates"),
        (["NoCoda", "Max"], {"pa": ["pa"]}, "needs constraints such as"),
        ({"Max": CONSTRAINTS["Max"]}, {"pa": ["pa"]}, "at least two constraints"),
        ({f"C{k}": len for k in range(201)}, {"pa": ["pa"]}, "the limit is 200"),
    ],
)
def test_mistakes_are_named(constraints, candidates, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.define_rankings("codas", constraints, candidates)
