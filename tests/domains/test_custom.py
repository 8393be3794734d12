from itertools import count

import pytest

import triggerlab as tl
from triggerlab.spaces.listed import space as limits

ORDER = {"head": ["first", "last"], "null": [False, True]}


def clauses(setting):
    phrase = "V O" if setting["head"] == "first" else "O V"
    return [f"S {phrase}", *[phrase] * bool(setting["null"])]


def test_each_legal_setting_is_a_grammar():
    space = tl.define_space(
        "order",
        ORDER,
        clauses,
        legal=lambda setting: setting["head"] == "first" or setting["null"],
        names={"english": "head=first,null=False"},
        aliases={"en": "english", "japanese": "head=last"},
    )
    assert space.names == ["english", "head=first,null=True", "head=last,null=True"]
    assert space.language("en") == ["S V O"]
    assert space.language("japanese") == ["S O V", "O V"]
    assert space.neighbours("english") == ["head=first,null=True"]
    assert space.weights is None


def test_a_suspended_parameter_has_no_value():
    seen = []
    space = tl.define_space(
        "order",
        ORDER,
        lambda setting: seen.append(setting) or clauses(setting),
        suspended=lambda setting: ["null"] if setting["head"] == "last" else None,
        names=lambda setting: f"{setting['head']}-{setting['null']}",
    )
    assert seen[2:] == [{"head": "last", "null": None}]
    assert space.setting("last-None") == {"head": "last", "null": "*"}
    assert space.neighbours("last-None") == ["first-False", "first-True"]


def test_weights_stay_with_their_forms():
    space = tl.define_space("w", {"p": [0, 1]}, lambda s: {"b": 3, "a": 1} if s["p"] else {"a": 5, "b": 0, "c": 2})
    found = [dict(zip(space.language(name), space.weights[space.entries_of(k)])) for k, name in enumerate(space.names)]
    assert found == [{"a": 5, "b": 0, "c": 2}, {"a": 1, "b": 3}]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"parameters": {}}, "needs parameters"),
        ({"parameters": {"head": "first"}}, "list of values"),
        ({"parameters": {"head": [1, "1"]}}, "a value twice"),
        ({"parameters": {"head": ["*", "x"]}}, "suspended"),
        ({"forms": lambda s: "S V"}, "Return a list"),
        ({"forms": lambda s: None}, "Return a list"),
        ({"forms": lambda s: []}, "head=first,null=False has no form"),
        ({"forms": lambda s: [("S", "V")]}, "A form is text"),
        ({"forms": lambda s: {"a": 0}}, "no form that is ever used"),
        ({"forms": lambda s: {"a": -1}}, "weight -1"),
        ({"forms": lambda s: {"a": float("nan")}}, "weight nan"),
        ({"forms": lambda s: {"a": 1, "a ": 2}}, "two weights"),
        ({"legal": lambda s: False}, "No setting"),
        ({"suspended": lambda s: ["nul"]}, "Did you mean null"),
        ({"suspended": lambda s: True}, "names of parameters"),
        ({"suspended": lambda s: ["null"] * s["null"]}, "no parameter tells"),
        ({"names": lambda s: s["head"]}, "'first' names both"),
        ({"names": {"a": "head=last,null=True", "b": "head=last,null=True"}}, "name one grammar"),
        ({"aliases": {"x": "head=last"}}, "fits 2 grammars"),
        ({"parameters": {f"p{k}": [0, 1] for k in range(40)}}, "limit is"),
    ],
)
def test_contradictions_are_refused(changes, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.define_space(**{"name": "order", "parameters": ORDER, "forms": clauses, **changes})


def test_an_accent_is_one_form_however_it_was_typed():
    assert tl.define_space("accents", {"p": [0, 1]}, lambda s: ["a\u0301" if s["p"] else "\u00e1"]).forms == ["\u00e1"]


def test_an_endless_language_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_PAIRS", 1_000)
    with pytest.raises(tl.TooLargeError, match="grammar-form pairs"):
        tl.define_space("endless", ORDER, lambda setting: map(str, count()))
