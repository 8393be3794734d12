"""Every use of the chart against the naive interpreter, on random theories with all of the notation."""

from collections import defaultdict
from dataclasses import replace

import pytest
from naive_syntax import GRAMMARS, derivations, random_syntax, weights_of

from triggerlab.grammars.theory.conditions import OneGrammar
from triggerlab.grammars.theory.deriving.chart import derive
from triggerlab.grammars.theory.deriving.filters import PiecesOfForms
from triggerlab.grammars.theory.deriving.languages import form_of, licensing_more
from triggerlab.grammars.theory.deriving.usage import landings, users_of_rules
from triggerlab.grammars.theory.listing import listed_space
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.grammars.theory.reading.statements import read_theory
from triggerlab.grammars.theory.rules import RuleTheory

SHORT = [4, 6, 7, 9, 10, 11, 13, 14, 23, 24, 26, 27, 29, 30, 32, 37]  # the naive interpreter is slow on others


def some(forms):
    return sorted(forms)[:: 1 + len(forms) // 5]


def check_bounded(seed, by_length):
    naive = random_syntax(seed, by_length=by_length)
    theory = RuleTheory(read_theory(str(naive), "random"))
    listed, large = listed_space(theory, "random"), unlisted_space(theory, "random")
    for grammar in GRAMMARS[seed % 4 :: 4]:
        setting, found = list(grammar.values()), list(derivations(naive, grammar))
        expected = weights_of(naive, found)
        if naive.probabilistic:
            expected = {form: weight / sum(expected.values()) for form, weight in expected.items()}
        assert large.weighted_language(setting) == expected

        row = listed.settings.tolist().index(setting)
        language = listed.language(listed.names[row])
        assert language == sorted(expected)
        if listed.weights is not None:
            assert listed.weights[listed.entries_of(row)] == pytest.approx([expected[form] for form in language])

        asked = some(expected) + some(listed.forms)
        parsed = [large.sets.contains(licensers, setting) for licensers in large.licensers(asked)]
        assert parsed == [form in expected for form in asked]
        assert {each.form for each in theory.derivations(setting, asked)} == expected.keys() & asked
        assert {form for form, _ in theory.structures(setting)} == set(expected)

        one = OneGrammar(setting)
        assert licensing_more(theory.written, one, language, 1) == 0
        assert licensing_more(theory.written, one, language[1:], 1) == bool(language)
        assert users_of_rules(theory.written, one).keys() == {rule for _, _, rules, _ in found for rule in rules}
        filled = {
            (each.site, each.phrase, each.item, frozenset(each.phrases_left))
            for each in landings(theory.written, one, 1)
            if each.item
        }
        left = defaultdict(set)
        for *landing, phrases in (move for *_, moves in found for move in moves):
            left[tuple(landing)] |= phrases
        assert filled == {(*landing, frozenset(phrases)) for landing, phrases in left.items()}


@pytest.mark.parametrize("seed", SHORT)
def test_an_infinite_theory(seed):
    """Without `longest`, the short forms are still those of the theory that has it."""
    naive = random_syntax(seed, by_length=True)
    bounded = theory_space(str(naive), "random")
    infinite = unlisted_space(RuleTheory(read_theory(str(replace(naive, longest=None)), "random")), "random")
    grammar = GRAMMARS[seed % 8]
    setting, expected = list(grammar.values()), weights_of(naive, derivations(naive, grammar))
    asked = some(expected) + some(bounded.forms)
    parsed = [infinite.sets.contains(licensers, setting) for licensers in infinite.licensers(asked)]
    assert parsed == [form in expected for form in asked]
    found = derive(infinite.theory.written, OneGrammar(setting), wanted=PiecesOfForms(asked), weighted=True)
    weights = {form_of(text): each.weight for each in found for text in each.texts}
    assert [weights.get(form) for form in asked] == [expected.get(form) for form in asked]


@pytest.mark.parametrize("seed", range(34))
def test_a_theory_bounded_by_depth(seed):
    check_bounded(seed, by_length=False)


@pytest.mark.parametrize("seed", SHORT)
def test_a_theory_bounded_by_length(seed):
    check_bounded(seed, by_length=True)
