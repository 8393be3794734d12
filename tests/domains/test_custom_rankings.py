import pytest

import triggerlab as tl

CONSTRAINTS = {"NoCoda": lambda _, said: said[-1] not in "aeiou", "Max": lambda given, said: len(given) - len(said)}


def test_constraints_are_functions():
    space = tl.define_rankings("codas", CONSTRAINTS, {"pat": {"pat": 3, "pa": 1}, "pa": ["pa"]})
    assert space.language("NoCoda>>Max") == ["pat -> pa", "pa -> pa"]
    assert space.licenses("Max,NoCoda", "pat -> pat")
    assert space.input.weights == {"pat -> pat": 3, "pat -> pa": 1}


@pytest.mark.parametrize(
    ("constraints", "candidates", "message"),
    [
        (CONSTRAINTS, {"pa": ["pat"]}, "Max gives 'pat' -1 violations"),
        ({**CONSTRAINTS, "Half": lambda *_: 0.5}, {"pa": ["pa"]}, "Half gives 'pa' 0.5 violations"),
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
