"""How grammars and parameters are typed, and names that clash with each other or with words of ours."""

import random

import pytest
from random_theories import random_theory
from running import run

import triggerlab as tl
from triggerlab.grammars.theory.loading import theory_space, unlisted_space

RULES = "R -> p q ; reversed if a=1\nR -> r s ; reversed if b=1\n"
TWO_BITS = f"parameter a: 0, 1\nparameter b: 0, 1\n{RULES}"


def switches(count):
    return "".join(f"parameter P{k}\nR -> a{k} b ; reversed if P{k}\n" for k in range(count))


def found(space, text):
    try:
        return space.setting(text)
    except tl.TriggerlabError:
        return None


@pytest.mark.parametrize("count", [12, 21])
def test_digits_and_marked_values_name_a_grammar_at_any_size(count):
    space = theory_space(switches(count), "switches")
    assert space.can_be_listed == (count == 12)
    assert set(space.setting("1" * count).values()) == {"yes"}
    assert [name for name, value in space.setting("P1,P3").items() if value == "yes"] == ["P1", "P3"]


@pytest.mark.parametrize("seed", range(8))
def test_a_spelling_means_the_same_whether_or_not_the_theory_is_listed(seed):
    rng = random.Random(seed)
    space = theory_space(random_theory(seed) + "\nnumber grammars\ngrammar mine’s", "random")
    large = unlisted_space(space.theory, "random")
    for name, setting in zip(space.names, space.settings.tolist()):
        digits = large.spell(setting)
        assert (
            found(large, name) == found(space, digits) == found(space, digits.replace("*", "_")) == space.setting(name)
        )
    for _ in range(40):
        some = rng.sample(space.parameters, rng.randint(1, len(space.parameters)))
        values = ",".join(f"{each.name}={rng.choice([*each.values, '*'])}" for each in some)
        digits = "".join(rng.choices("012*", k=len(space.parameters)))
        for text in (values, digits, "MINE’S", str(rng.randrange(10))):
            assert found(space, text) == found(large, text), text


def test_digits_that_are_values_are_never_read_as_positions():
    space = theory_space(f"parameter a: 1, 2, 10\nparameter b: 1, 2, 10\n{RULES}", "bounds")
    large = unlisted_space(space.theory, "bounds")
    assert space.setting("11") == large.setting("11") == {"a": "1", "b": "1"}
    for setting in map(tuple, space.settings.tolist()):
        assert large.find(large.spell(setting)) == setting


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (TWO_BITS + "grammar 01: a=1", "01"),
        (TWO_BITS + "number grammars\ngrammar 1: a=1", "1"),
        (switches(21) + f"grammar {'1' * 21}: P1", "1" * 21),
    ],
)
def test_a_name_that_is_another_grammars_setting_is_refused(text, name):
    with pytest.raises(tl.TriggerlabError, match=rf"line {len(text.splitlines())}: the name {name} clashes"):
        theory_space(text, "shadowed")


def test_a_name_may_be_its_own_grammars_setting():
    assert theory_space(TWO_BITS + "grammar 10: a=1", "own").setting("10") == {"a": "1", "b": "0"}


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("random", "learnability --target 00"),
        ("Worst", "learnability --start worst"),
        ("others", "simulate --start others"),
        ("farthest", "trace --target 00 --start farthest"),
        ("all", "learnability --target all"),
        ("all", "compare {} --target all"),
        ("all", "change --population all"),
        ("input", "learnability --input 00"),
    ],
)
def test_a_word_of_ours_is_refused_where_it_also_names_a_grammar(tmp_path, name, command):
    path = tmp_path / "mine.theory"
    path.write_text(f"{TWO_BITS}grammar {name}: a=1")
    ran = run(command.format(f"'{path}'"), path)
    assert ran.status == 2
    assert f"has a grammar called {name}, but" in ran.err
    assert tl.load(path).setting(name) == {"a": "1", "b": "0"}


@pytest.mark.parametrize(
    ("typed", "plain"), [("+V2", "A"), ("+V2+C+", "A+C"), ("[+WH]++V2", "B+A"), ("C++[+WH]", "C+B")]
)
def test_a_frozen_parameter_may_have_a_plus_in_its_name(typed, plain):
    def chances(names, freeze):
        text = "".join(f"parameter {name}\nR -> a{k} b ; reversed if {name}\n" for k, name in enumerate(names))
        space = theory_space(text, "plus")
        options = {"target": "111", "start": "001", "learner": f"tla:freeze={freeze},until=5", "after": 6}
        doomed = tl.learnability(unlisted_space(space.theory, "plus"), runs=1, **options).summary["doomed"].item()
        tl.simulate(space, runs=1, **options)
        return tl.learnability(space, exact=True, **options).summary["probability"].item(), doomed

    assert chances(["+V2", "[+WH]", "C+"], typed) == chances("ABC", plain)


def test_an_unknown_frozen_parameter_is_named_with_its_plus():
    with pytest.raises(tl.TriggerlabError, match=r"no parameter '\+V3'"):
        tl.learnability("v2", learner="tla:freeze=P1++V3")


@pytest.mark.parametrize("name", ["target", "label", "Form", "weight", "n", "notes", "#1", "parameter target"])
def test_a_parameter_named_like_a_column_of_ours_comes_back_from_a_space_file(tmp_path, name):
    space = tl.define_space(
        "odd", {name: (0, 1), "b": (0, 1)}, lambda setting: [f"x{setting[name]}", f"y{setting['b']}"]
    )
    tl.show(space, forms=True).save(tmp_path / "odd.csv")
    again = tl.load(tmp_path / "odd.csv")
    assert (again.parameters, again.weights) == (space.parameters, None)
    assert [again.language(grammar) for grammar in space.names] == [space.language(grammar) for grammar in space.names]


def test_a_parameter_called_target_is_not_taken_for_a_column_of_grammars():
    space = theory_space("parameter target\nR -> p q ; reversed if target\ngrammar g", "t")
    for shown in (space, unlisted_space(space.theory, "t")):
        for table in (tl.show(shown).table, tl.show(shown, grammar="g").table):
            assert "parameter target" in table.columns
            assert "label" not in table.columns
