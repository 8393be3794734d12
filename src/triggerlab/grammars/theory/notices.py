"""What is allowed in a theory, but is probably a mistake."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.conditions import ALWAYS, And
from triggerlab.grammars.theory.deriving.chart import derive
from triggerlab.grammars.theory.deriving.languages import WORDLESS, licensers_of
from triggerlab.grammars.theory.deriving.writers import FormWriter, tag
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.reading.misspellings import doubtful_words
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.sets.formulas import formula_for
from triggerlab.grammars.theory.written import Item, Production, WrittenTheory
from triggerlab.support.arrays import rows_of
from triggerlab.support.errors import TooLargeError, counted, listing

_MOST_OF_A_KIND = 10
_MOST_STRINGS = 2_000_000  # every load pays for the checks


def notices_on(theory: RuleTheory, space: Space | None) -> tuple[str, ...]:
    """`space` is the theory listed, if it can be."""
    written = theory.written
    attested = theory.attested_values
    kinds: list[Iterable[str]] = [
        written.doubts,
        _illegal_names(written),
        _fixed_parameters(written, attested),
        _doubtful_words(written),
        _idle_glosses(written),
    ]
    try:
        kinds += _on_rules(theory, space, attested)
    except TooLargeError:  # single grammars may still be within reach
        kinds.append([" is too large to check for rules that never apply, or for grammars with no forms."])
    notices = []
    for kind in map(list, kinds):
        notices += [f"{written.source}{notice}" for notice in kind[:_MOST_OF_A_KIND]]
        if len(kind) > _MOST_OF_A_KIND:
            notices.append(f"{written.source} has {len(kind) - _MOST_OF_A_KIND:,} more of that kind.")
    return tuple(notices)


@within_node_limit
def _on_rules(theory: RuleTheory, space: Space | None, attested: list[set[int]]) -> list[list[str]]:
    if not theory.written.rules:
        return []
    speaking, used = _rules_in_use(theory)
    varying = {number for number, values in enumerate(attested) if len(values - {SUSPENDED}) > 1}
    return [
        list(_idle_rules(theory, used)),
        list(_idle_parameters(theory, used, space, varying)),
        list(_silent_grammars(theory, speaking)),
    ]


class _RuleTagger(FormWriter):
    """It writes no words, and may tag any use of a rule. A string of one tag is a derivation that uses the rule."""

    writes_phrases = True

    def word(self, word: str, silent: bool) -> str:
        return ""

    def phrase(self, rule: Production, text: str, silent: bool) -> Iterable[str]:
        return (text,) if text else (text, tag(str(rule.number)))

    def trace(self, item: Item, site: str, text: str) -> str:
        return text

    def carried(self, text: str) -> str:
        return ""


def _rules_in_use(theory: RuleTheory) -> tuple[Any, set[int]]:
    """The grammars that have any form, and the numbers of the rules with which some legal grammar derives one."""
    table = theory.table
    number_of = {tag(str(rule.number)): rule.number for rule in theory.written.rules}
    wanted, writer = {"", *number_of}.__contains__, _RuleTagger()
    found = derive(theory.written, table.universe, wanted=wanted, writer=writer, most_strings=_MOST_STRINGS)
    speaking, used = table.nothing, set[int]()
    for texts, grammars, _ in found:
        if "" in texts:
            speaking = grammars
        if _any_legal(theory, grammars):
            used.update(number_of[text] for text in texts if text)
    return speaking, used


def _any_legal(theory: RuleTheory, grammars: Any) -> bool:
    return bool(theory.table.legal & grammars != theory.table.nothing)


def _illegal_names(theory: WrittenTheory) -> Iterator[str]:
    for grammar in theory.named:
        if objection := theory.objections[grammar.name]:
            yield f", line {grammar.line}: {grammar.name} is not a legal grammar, since {objection}."


def _fixed_parameters(written: WrittenTheory, attested: list[set[int]]) -> Iterator[str]:
    for number, parameter in enumerate(written.parameters):
        values = [value for code, value in enumerate(parameter.values) if code in attested[number]]
        place = f", line {written.parameter_lines[number]}"
        if not values:
            yield f"{place}: {parameter.name} is suspended in every legal grammar. Check its condition."
        elif len(values) < len(parameter.values):
            unused = listing([value for value in parameter.values if value not in values], last="or")
            yield f"{place}: {parameter.name} is never {unused} in a legal grammar. Check the `illegal` lines."


def _doubtful_words(theory: WrittenTheory) -> Iterator[str]:
    for rule, item, advice in doubtful_words(theory):
        yield f", line {rule.line}, column {item.column}: {item.symbol} has no rule, so it is a word. {advice}"


def _idle_glosses(theory: WrittenTheory) -> Iterator[str]:
    words = theory.words
    for gloss in theory.glosses:
        for word in gloss.words:
            if word not in words:
                yield f", line {gloss.line}: {word} is glossed, but is not a word of any rule."


def _idle_rules(theory: RuleTheory, used: set[int]) -> Iterator[str]:
    written = theory.written
    for symbol, rules in written.rules_of.items():
        if symbol not in written.reachable:
            yield (
                f", line {rules[0].line}: the rules for {symbol} can never apply, since nothing leads to {symbol} "
                f"from the start, {written.start}."
            )
            continue
        for rule in rules:
            if rule.number in used:
                continue
            if _any_legal(theory, rule.condition.within(theory.table.universe)):
                cause = "every derivation with it fails on another rule's condition, or on a movement"
            else:
                cause = f"no legal grammar has {rule.condition.spell(written.parameters)}"
            yield f", line {rule.line}: `{rule}` can never apply, since {cause}."


def _idle_parameters(theory: RuleTheory, used: set[int], space: Space | None, varying: set[int]) -> Iterator[str]:
    """In a listed space the languages decide. Otherwise a parameter is idle if no rule that is used can feel it."""
    written = theory.written
    conditions = [movement.condition for movements in written.movements.values() for movement in movements]
    for rule in written.rules:
        if rule.number in used:
            conditions.append(rule.condition)
            if len(rule.items) > 1:
                conditions.append(rule.reversal)
    felt = set(And.of(conditions).mentioned())
    idle = {
        number for number in range(len(written.parameters)) if felt.isdisjoint([number, *written.dependents(number)])
    }
    if space is not None:
        moves = space.moves
        changing = space.language_of[rows_of(moves.offsets)] != space.language_of[moves.to]
        idle |= set(np.setdiff1d(moves.parameter, moves.parameter[changing]).tolist())
    for number in sorted(idle & varying):
        name = written.parameters[number].name
        yield (
            f", line {written.parameter_lines[number]}: {name} changes no language, so no input can set it. "
            "Use it in a rule's condition, or delete it."
        )


def _silent_grammars(theory: RuleTheory, speaking: Any) -> Iterator[str]:
    written, table = theory.written, theory.table
    if count := table.count(table.legal & ~speaking):
        sets, writer = theory.sets, _RuleTagger()
        found = derive(written, sets, wanted=lambda text: not text, writer=writer)
        formula = formula_for(sets, ~sets.union(derived.grammars for derived in found))
        lead = ": any with" if formula.is_whole else ", such as any with"
        which = "" if formula.condition == ALWAYS else f"{lead} {formula.condition.spell(written.parameters)}"
        yield f": {counted(count, 'grammar has', 'grammars have')} no forms{which}. Add a rule, or an `illegal` line."
    [wordless] = licensers_of(written, table.universe, [WORDLESS])
    if count := table.count(wordless & table.legal):
        yield f": {counted(count, 'grammar')} can derive a sentence with no words. That form is written {WORDLESS}."
