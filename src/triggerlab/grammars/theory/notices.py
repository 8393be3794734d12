"""What is allowed in a theory, but is probably a mistake."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.conditions import ALWAYS, And
from triggerlab.grammars.theory.deriving.languages import WORDLESS, licensers_of
from triggerlab.grammars.theory.deriving.usage import Landing, users_of_rules, with_one_word_a_class
from triggerlab.grammars.theory.judgements import JUDGEMENT_ADVICE, failed_judgements
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.productions import Production, walk_up
from triggerlab.grammars.theory.reading.misspellings import (
    detached_features,
    doubtful_brackets,
    doubtful_words,
    homophones,
    strange_word,
)
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.sets.formulas import formula_for
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.errors import TooLargeError, counted, listing

_MOST_OF_A_KIND = 10


def notices_on(theory: RuleTheory, space: Space | None) -> tuple[str, ...]:
    """`space` is the theory listed, if it can be."""
    written = theory.written
    attested = theory.attested_values
    kinds: list[Iterable[str]] = [
        _failed_judgements(written),
        _idle_judgements(written),
        written.doubts,
        _illegal_names(written),
        () if written.has_switches else _fixed_parameters(written, attested),
        () if written.has_switches else _doubtful_words(written),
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
    users = users_of_rules(theory.written, theory.table.universe)
    used = {number for number, grammars in users.items() if theory.table.any_legal(grammars)}
    varying = {number for number, values in enumerate(attested) if len(values - {SUSPENDED}) > 1}
    return [
        list(_idle_rules(theory, used)),
        list(_idle_sites(theory, used)),
        list(_idle_parameters(theory, used, space, varying)),
        list(_silent_grammars(theory, reduce(or_, users.values(), theory.table.nothing))),
    ]


def _failed_judgements(theory: WrittenTheory) -> Iterator[str]:
    try:
        failed = failed_judgements(theory, theory.judgements)
    except TooLargeError as refusal:
        yield f": its judgements could not be checked. {refusal}"
        return
    for grammar, form, should_license, line in failed:
        fault = f"does not license ‘{form}’" if should_license else f"licenses ‘{form}’, which has a star"
        yield f", line {line}: a judgement fails, since {grammar.name} {fault}. {JUDGEMENT_ADVICE}"


def _idle_judgements(theory: WrittenTheory) -> Iterator[str]:
    """A slip in a starred form would make its judgement hold, whatever the rules were."""
    for line, form in {each.line: each.form for each in theory.judgements if not each.is_licensed}.items():
        if problem := strange_word(theory, form):
            yield f", line {line}: this judgement tests nothing, since no grammar could license its form. {problem}"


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
    for rule, brackets, advice in doubtful_brackets(theory):
        yield f", line {rule.line}: {brackets} names no feature, so it is part of a name. {advice}"
    for rule, phrase, mark in detached_features(theory):
        yield (
            f", line {rule.line}, column {mark.column}: {mark.symbol} stands apart, so it is pronounced as a mark, and "
            f"any {phrase.name} may come before it. For agreement, write {phrase.name}{mark.symbol} with no space."
        )
    for rule, *words in homophones(theory):
        meanings = listing([", ".join(map("=".join, word.values)) for word in words], last="and for")
        yield (
            f", line {rule.line}: {words[0].symbol} is pronounced alike for {meanings}, so the two are one word in "
            "forms. To tell them apart, give each feature values of its own, as in `feature wh: +wh, -wh`."
        )


def _idle_glosses(theory: WrittenTheory) -> Iterator[str]:
    words = {*theory.words, *(item.name for rule in theory.alternatives for item in rule.items if item.values)}
    for gloss in theory.glosses:
        for word in gloss.words:
            if word not in words:
                yield f", line {gloss.line}: {word} is glossed, but is not a word of any rule."


def _idle_rules(theory: RuleTheory, used: set[int]) -> Iterator[str]:
    written = theory.written
    alternatives_of: dict[str, list[Production]] = {}
    for rule in written.alternatives:
        alternatives_of.setdefault(rule.name, []).append(rule)
    start, expanded = written.alternatives[0].name, {rule.number for rule in written.rules}
    reachable, _ = walk_up(start, lambda name: (i.name for rule in alternatives_of.get(name, ()) for i in rule.items))
    for name, rules in alternatives_of.items():
        if name not in reachable:
            yield (
                f", line {rules[0].line}: the rules for {name} can never apply, since nothing leads to {name} "
                f"from the start, {start}."
            )
            continue
        for rule in rules:
            if rule.number in used:
                continue
            if rule.number not in expanded:
                cause = f"no {name} that the start leads to agrees with it, or is within its depth"
            elif theory.table.any_legal(rule.condition.within(theory.table.universe)):
                cause = _why_derivations_fail(written)
            else:
                cause = f"no legal grammar has {rule.condition.spell(written.parameters)}"
            yield f", line {rule.line}: `{rule}` can never apply, since {cause}."


def _idle_sites(theory: RuleTheory, used: set[int]) -> Iterator[str]:
    """A site that is always there is filled whenever its rule applies."""
    for rule in theory.written.alternatives:
        for item in rule.items if rule.number in used else ():
            may_be_absent = item.site and (item.optional or item.condition != ALWAYS)
            if may_be_absent and Landing(item.site, rule.name, "", []) in theory.landings:
                yield (
                    f", line {rule.line}, column {item.column - 1}: <{item.site}> is never filled, since every "
                    "movement to it fails on a condition, a feature or a barrier."
                )


def _why_derivations_fail(theory: WrittenTheory) -> str:
    causes = ["on another rule's condition"]
    if theory.features.values_of:
        causes.append("on agreement")
    if theory.longest is not None:
        causes.append(f"on `longest {theory.longest}`")
    elif theory.is_recursive:
        causes.append("by never ending")
    if theory.depths:
        causes.append("on a `depth`")
    return f"every derivation with it fails {', '.join(causes)}, or on a movement"


def _idle_parameters(theory: RuleTheory, used: set[int], space: Space | None, varying: set[int]) -> Iterator[str]:
    """In a listed space the languages decide. Otherwise a parameter is idle if no rule that is used can feel it."""
    written = theory.written
    conditions = [condition for rule in written.rules if rule.number in used for condition in rule.conditions()]
    felt = set(And.of(conditions).mentioned())
    idle = {
        number for number in range(len(written.parameters)) if felt.isdisjoint([number, *written.dependents(number)])
    }
    if space is not None:
        moves = space.changes
        languages = space.language_of.astype(np.int32)
        changing = np.repeat(languages, np.diff(moves.offsets)) != languages[moves.to]
        suspects = np.flatnonzero(np.bincount(moves.parameter[~changing])).tolist()
        idle |= {number for number in suspects if not (changing & (moves.parameter == number)).any()}
    for number in sorted(idle & varying):
        name = written.parameters[number].name
        yield (
            f", line {written.parameter_lines[number]}: {name} changes no language, so no input can set it. "
            "Use it in a rule's condition, or delete it."
        )


def _silent_grammars(theory: RuleTheory, speaking: Any) -> Iterator[str]:
    written, table = theory.written, theory.table
    if count := table.count(table.legal & ~speaking):
        formula = formula_for(theory.sets, ~theory.sets.union(users_of_rules(written, theory.sets).values()))
        lead = ": any with" if formula.is_whole else ", such as any with"
        which = "" if formula.condition == ALWAYS else f"{lead} {formula.condition.spell(written.parameters)}"
        yield f": {counted(count, 'grammar has', 'grammars have')} no forms{which}. Add a rule, or an `illegal` line."
    [wordless] = licensers_of(with_one_word_a_class(written), table.universe, [WORDLESS])
    if count := table.count(wordless & table.legal):
        yield f": {counted(count, 'grammar')} can derive a sentence with no words. That form is written {WORDLESS}."
