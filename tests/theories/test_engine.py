"""The chart and the decision diagrams, against brute force on random theories."""

import pickle
from collections import Counter

import numpy as np
import pytest
from random_theories import brute_language, legal_settings, random_theory
from scipy.stats import chisquare

from triggerlab.grammars.theory.conditions import OneGrammar
from triggerlab.grammars.theory.deriving import chart
from triggerlab.grammars.theory.deriving.languages import licensing_more
from triggerlab.grammars.theory.listing import listed_space
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.grammars.theory.reading.statements import read_theory
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.sets import diagrams, order, tables
from triggerlab.grammars.theory.sets.best_fit import best_fitting
from triggerlab.grammars.theory.sets.flat import flattened, sampler_of, set_contains
from triggerlab.grammars.theory.sets.formulas import families_in, formula_for
from triggerlab.support.errors import TooLargeError
from triggerlab.support.streams import new_stream, open_stream


def theory_of(seed, **options):
    return RuleTheory(read_theory(random_theory(seed, **options), "random"))


@pytest.mark.parametrize("seed", range(20))
def test_listed_languages_and_weights_are_those_of_every_derivation(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(tables, "MOST_BITS", 0)
    theory = theory_of(seed, weights=True)
    space = listed_space(theory, "random")
    assert list(map(tuple, space.settings.tolist())) == legal_settings(theory.written)
    for number, setting in list(enumerate(space.settings.tolist()))[:: 1 + len(space) // 12]:
        expected = brute_language(theory.written, setting)
        weights = np.ones(len(expected)) if space.weights is None else space.weights[space.entries_of(number)]
        assert dict(zip(space.language(space.names[number]), weights)) == expected
        assert unlisted_space(theory, "random").weighted_language(setting) == expected


@pytest.mark.parametrize("seed", range(12))
def test_what_leaves_a_silent_phrase_is_pronounced_in_every_use_of_the_chart(seed):
    theory = theory_of(seed, silence=True)
    space, large = listed_space(theory, "random"), unlisted_space(theory, "random")
    for number in (0, len(space) - 1):
        setting = space.settings[number].tolist()
        expected = sorted(brute_language(theory.written, setting))
        some = expected[:: 1 + len(expected) // 10]
        assert {"k", "k d", "l d"} <= set(expected)
        assert space.language(space.names[number]) == list(large.weighted_language(setting)) == expected
        assert all(large.sets.contains(licensers, setting) for licensers in large.licensers(some))
        assert {derivation.form for derivation in theory.derivations(setting, some)} == set(some)
        assert {form for form, _ in theory.structures(setting)} == set(expected)
        assert licensing_more(theory.written, OneGrammar(setting), expected, OneGrammar(setting).everything) == 0
        assert licensing_more(theory.written, OneGrammar(setting), expected[1:], OneGrammar(setting).everything) != 0


@pytest.mark.parametrize("seed", range(15))
def test_licensers_neighbours_and_formulas_agree_with_the_list(seed):
    theory = theory_of(seed)
    space, large = listed_space(theory, "random"), unlisted_space(theory, "random")
    settings = list(map(tuple, space.settings.tolist()))
    assert large.size == len(space)
    forms = space.forms[:: 1 + len(space.forms) // 8]
    licensers = large.licensers(forms)
    flat = flattened(large.sets, licensers)
    for which, (form, grammars) in enumerate(zip(forms, licensers)):
        expected = {settings[number] for number in space.licensers_of(space.form_numbers[form])}
        assert set(large.sets.each(grammars & large.sets.legal)) == expected
        assert {setting for setting in settings if set_contains(flat, which, setting)} == expected
        formula = formula_for(large.sets, grammars)
        assert formula.is_whole
        assert set(filter(formula.condition.holds, settings)) == expected
        for family in families_in(large.sets, grammars, 3):
            members = set(filter(family.condition.holds, settings))
            assert family.example in members <= expected
            assert family.size == len(members)
    for number in range(0, len(space), 7):
        assert large.neighbours_of(settings[number]) == sorted(settings[n] for n in space.changes.ends_from(number))
        assert large.find(large.name_of(settings[number])) == settings[number]


@pytest.mark.parametrize("seed", range(8))
def test_derivations_and_structures_give_the_language(seed):
    theory = theory_of(seed)
    space = listed_space(theory, "random")
    setting, language = space.settings[-1], space.language(space.names[-1])
    assert {derivation.form for derivation in theory.derivations(setting)} == set(language)
    assert {derivation.form for derivation in theory.derivations(setting, language[:2])} == set(language[:2])
    given, forms = theory.all_structures(space.settings[::-1])
    assert sorted(forms[each] for each in given[[0]].indices) == sorted(form for form, _ in theory.structures(setting))


def test_sampling_is_uniform():
    text = "parameter A: x, y, z\nparameter B ; if A=x\nparameter C\nparameter D: p, q, r\nillegal C and A=y"
    space = theory_space(text, "small")
    sampler, stream, out = sampler_of(space.sets, [space.sets.legal]), new_stream(), np.zeros(4, np.int32)
    drawn = Counter()
    with np.errstate(over="ignore"):
        open_stream(stream, np.uint64(1), 0)
        for _ in range(1500):
            sampler.draw_member(0, stream, out)
            drawn[tuple(out.tolist())] += 1
    assert set(drawn) == set(legal_settings(space.theory.written))
    assert chisquare(list(drawn.values())).pvalue > 0.001


def chains(count, order):
    """Each A suspends its B, so there are 3 ** count grammars. Testing all the As first would take 2 ** count nodes."""
    lines = [f"parameter A{n}" for n in order] + [f"parameter B{n} ; if A{n}" for n in range(count)]
    return "\n".join(lines)


def test_counts_are_exact_and_diagrams_do_not_depend_on_the_order_of_declaration():
    spaces = [theory_space(chains(60, order), "chains") for order in (range(60), range(59, -1, -1))]
    assert [space.size for space in spaces] == [3**60] * 2
    assert spaces[0].sets.legal.node_count() == spaces[1].sets.legal.node_count() < 400
    assert pickle.loads(pickle.dumps(spaces[0])).size == 3**60


def test_a_full_table_of_nodes_is_a_refusal(monkeypatch):
    monkeypatch.setattr(diagrams, "MOST_NODES", 2000)
    theory = RuleTheory(read_theory(chains(20, range(20)), "chains"))
    with pytest.raises(TooLargeError, match="limit of"):
        _ = theory.sets_as_declared.legal


def test_a_huge_language_is_refused_before_it_is_built():
    rules = "\n".join(f"N{level} -> N{level + 1} N{level + 1}" for level in range(6))
    space = theory_space(f"parameter A\n{rules}\nN6 -> a | b ; if A\nN6 -> c ; if not A", "doubling")
    assert space.language("A=no") == [" ".join("c" * 64)]
    with pytest.raises(TooLargeError, match=f"{chart.MOST_STRINGS:,} strings"):
        space.language("A")


def test_a_very_rare_form_still_decides_the_best_fit():
    grammars = unlisted_space(theory_of(0), "random").sets
    one = grammars.only(grammars.first(grammars.legal))
    others = grammars.legal & ~one
    assert others.satisfiable()
    assert best_fitting(grammars, {one: 2e-15, others: 1e-15, grammars.legal: 1.0}) == one


@pytest.mark.parametrize(
    "rules",
    [
        "S -> "
        + " ".join(f"X{n}" for n in range(12))
        + "".join(f"\nX{n} -> a b ; reversed if P{n}" for n in range(12)),
        "S -> " + " ".join(f"(<T{n}>) (w>T{n})" for n in range(12)),
    ],
    ids=["a set for each string", "a shape for each string"],
)
def test_work_on_sets_and_sites_counts_toward_the_limit(rules, monkeypatch):
    monkeypatch.setattr(chart, "MOST_STRINGS", 30_000)
    parameters = ", ".join(f"P{n}" for n in range(12))
    with pytest.raises(TooLargeError, match="30,000 strings"):
        listed_space(RuleTheory(read_theory(f"parameter {parameters}\n{rules}", "wide")), "wide")


def test_diagrams_stay_small_whatever_the_order_of_the_rules():
    """Each construction ties a parameter to the next. In the order of the rules, the chain would take 2 ** 20 nodes."""
    rules = [f"S -> w{n} ; if P{n} and P{n + 1}" for n in [*range(0, 60, 3), *range(1, 60, 3), *range(2, 60, 3)]]
    space = theory_space("\n".join([f"parameter {', '.join(f'P{n}' for n in range(61))}", *rules]), "chain")
    assert space.sets.union(space.licensers([f"w{n}" for n in range(60)])).node_count() < 500


def test_closely_tied_parameters_move_together_to_a_better_place():
    ties = [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (6, 7), (7, 8), (6, 8)] * 3 + [(2, 6), (8, 3)]
    members = np.array([[parameter in tie for parameter in range(9)] for tie in ties], np.float32)
    singly = order._sifted(members, list(range(9)), [1])
    in_runs = order._sifted(members, singly, [3, 1])
    assert sorted(in_runs) == list(range(9))
    assert set(singly[3:6]) == {3, 4, 5}
    assert set(in_runs[3:6]) == {6, 7, 8}  # the group that is tied to both the others
