from itertools import count, pairwise, product
from unittest.mock import patch

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import triggerlab as tl
from triggerlab.domains.legal_settings import legal_settings
from triggerlab.grammars.listed import space as limits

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


def test_a_setting_may_be_a_dict():
    def idle(setting):
        return ["null"] if setting["head"] == "last" else []

    aliases = {"japanese": {"head": "last", "null": None}}
    names = {"Italian": {"head": "first", "null": True}}
    space = tl.define_space("order", ORDER, clauses, suspended=idle, names=names, aliases=aliases)
    assert space.setting("japanese") == {"head": "last", "null": "*"}
    assert tl.learnability(space, target=names["Italian"]).table["target"].to_list() == ["Italian"]
    assert tl.learnability(space, target=aliases["japanese"]).table["target"].to_list() == ["head=last,null=*"]


@pytest.mark.parametrize("coding", ["legal", "suspended"])
def test_the_work_on_a_hierarchy_follows_its_grammars(coding):
    names, calls = [f"p{k}" for k in range(40)], count()

    def legal(setting):
        next(calls)
        return all(setting[above] >= setting[below] for above, below in pairwise(names))

    def suspended(setting):
        next(calls)
        values = list(setting.values())
        return names[values.index(0) + 1 :] if 0 in values else []

    rule = {coding: legal if coding == "legal" else suspended}
    space = tl.define_space("hierarchy", dict.fromkeys(names, (0, 1)), lambda setting: ["a"], **rule)
    rest = "0" if coding == "legal" else "*"
    assert space.names == [("1" * k + "0").ljust(40, rest)[:40] for k in range(41)]
    assert next(calls) < 20_000


@given(data=st.data())
def test_the_search_finds_what_trying_every_setting_does(data):
    parameters = {name: range(data.draw(st.integers(1, 3))) for name in "abcde"}
    values = st.tuples(st.sampled_from("abcde"), st.integers(0, 2))
    banned = data.draw(st.lists(st.lists(values, min_size=2, max_size=3), max_size=3))
    switch = data.draw(st.integers(0, 2))

    def legal(setting):
        return not any(all(setting[name] == value for name, value in ban) for ban in banned)

    def suspended(setting):
        return ["a", "e"] if setting["c"] == switch else []

    expected = {}
    for row in product(*parameters.values()):
        setting = dict(zip(parameters, row))
        if legal(setting):
            expected[tuple(-1 if name in suspended(setting) else setting[name] for name in setting)] = None
    assume(expected)
    with patch("triggerlab.domains.legal_settings._FEW_SETTINGS", 1):
        assert legal_settings("s", parameters, legal, suspended) == list(expected)
        assert legal_settings("s", parameters, lambda setting: legal(setting | {}), suspended) == list(expected)


def test_a_parameter_that_suspends_itself_is_refused_in_a_large_space_too():
    parameters = {f"p{k}": [0, 1] for k in range(10)}
    with pytest.raises(tl.TriggerlabError, match="no parameter tells"):
        tl.define_space("s", parameters, lambda s: ["a"], suspended=lambda s: [] if s["p0"] else ["p0"])


def test_parameters_may_have_many_values():
    space = tl.define_space("grid", {"x": range(100), "y": range(100)}, lambda setting: ["a"])
    assert len(space.neighbours("x=3,y=7")) == 2 * 99
