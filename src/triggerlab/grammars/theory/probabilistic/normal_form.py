"""An MCFG in the shape that a parser wants, with the same chance for every sentence.

- A symbol's components are those that are heard, in the order in which the sentence has them. A daughter that is not
  heard at all becomes a factor of its rule's weight.
- A rule has one or two daughters.
- No chain of rules with one daughter comes back to its start. All the ways round such a cycle are summed in advance.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from triggerlab.grammars.theory.probabilistic.mcfg import ROOT, Mcfg, Rule
from triggerlab.grammars.theory.probabilistic.sums import Sums
from triggerlab.grammars.theory.productions import walk_up
from triggerlab.support.arrays import Array

FIRST, SECOND, GAP = 0, 1, -1  # in a pattern: the next component of a daughter, or the end of one of the mother's

_SQUARINGS = 64


class BinaryRule(NamedTuple):
    """A symbol is a word, or a category with an order of its components, or something that stands between those."""

    mother: Hashable
    daughters: tuple[Hashable, ...]
    pattern: tuple[int, ...]
    weights: Array  # in each grammar


START = ROOT, (0,)


def normal_form(mcfg: Mcfg, grammars: Array, sums: Sequence[Sums]) -> tuple[list[Hashable], list[BinaryRule]]:
    """The symbols, each after any that is its only daughter in some rule; and the rules."""
    rules = _without_cycles(_binary_rules(mcfg, grammars, sums))
    return _walk_unary_rules(rules)[0][:-1], rules


def _binary_rules(mcfg: Mcfg, grammars: Array, sums: Sequence[Sums]) -> list[BinaryRule]:
    is_used = np.column_stack([each.weights > 0 for each in sums])[sums[0].equations.term_of]
    wordless = np.column_stack([each.of_category[:, 0] for each in sums])
    rules_of: dict[int, list[tuple[Rule, Array]]] = defaultdict(list)
    for rule, weights in zip(mcfg.rules, mcfg.chances_in(grammars) * is_used):
        for daughter in rule.daughters.values():
            if not any(mcfg.categories[daughter].heard):
                weights = weights * wordless[daughter]
        if any(rule.components) and weights.any():
            rules_of[rule.mother].append((rule, weights))

    found: list[BinaryRule] = []
    between: dict[Hashable, BinaryRule] = {}  # rules share these
    symbols: list[tuple[int, tuple[int, ...]]] = [START]
    seen = set(symbols)
    for category, order in symbols:
        for rule, weights in rules_of[category]:
            parts = [part for component in order for part in (*rule.components[component], None)][:-1]
            daughters: dict[int, Hashable] = {}
            for part in filter(None, parts):
                own = tuple(each.component for each in parts if each and each.place == part.place)
                daughters[part.place] = part.word or (symbol := (rule.daughters[part.place], own))
                if not part.word and symbol not in seen:
                    seen.add(symbol)
                    symbols.append(symbol)
            places = [part.place if part else GAP for part in parts]
            while len(daughters) > 2:
                first, second = _closest(places, list(daughters))
                pair = daughters[first], daughters.pop(second)
                daughters[first] = joined = pair, _pattern(places, first, second)
                between[joined] = BinaryRule(joined, *joined, np.ones(len(grammars)))
                places = _merged(places, first, second)
            found.append(
                BinaryRule((category, order), tuple(daughters.values()), _pattern(places, *daughters), weights)
            )
    return [*found, *between.values()]


def _pattern(places: list[int], first: int, second: int | None = None) -> tuple[int, ...]:
    """How two daughters stand to each other. Whatever else comes between their components is a gap."""
    sides = [FIRST if place == first else SECOND if place == second else GAP for place in places]
    runs = [list(run) for is_gap, run in groupby(sides, lambda side: side == GAP) if not is_gap]
    return tuple(side for run in runs for side in (*run, GAP))[:-1]


def _closest(places: list[int], daughters: list[int]) -> tuple[int, int]:
    """The first daughter, and the one that it leaves the fewest gaps with. Each gap makes parsing slower."""
    first, *others = daughters
    return first, min(others, key=lambda other: _pattern(places, first, other).count(GAP))


def _merged(places: list[int], first: int, second: int) -> list[int]:
    """With the two daughters as one, which has a component for each unbroken stretch of theirs."""
    runs = groupby(places, lambda place: place in (first, second))
    return [place for is_theirs, run in runs for place in ([first] if is_theirs else run)]


def _walk_unary_rules(rules: list[BinaryRule]) -> tuple[list[Hashable], list[Hashable]]:
    parts_of: dict[Hashable, list[Hashable]] = defaultdict(list)
    for rule in rules:
        parts_of[None] += [rule.mother, *rule.daughters]
        if len(rule.daughters) == 1:
            parts_of[rule.mother] += rule.daughters
    return walk_up(None, parts_of.__getitem__)


def _without_cycles(rules: list[BinaryRule]) -> list[BinaryRule]:
    """`NP -> (Adj) NP` makes one. Each symbol on a cycle gets a twin for what it is before any way round."""
    if not _walk_unary_rules(rules)[1]:
        return rules
    mothers: dict[Hashable, list[Hashable]] = defaultdict(list)
    daughters: dict[Hashable, list[Hashable]] = defaultdict(list)
    for rule in rules:
        if len(rule.daughters) == 1:
            mothers[rule.daughters[0]].append(rule.mother)
            daughters[rule.mother].append(rule.daughters[0])
    while cycle := _walk_unary_rules(rules)[1]:
        above = set(walk_up(cycle[0], mothers.__getitem__)[0])
        below, _ = walk_up(cycle[0], daughters.__getitem__)
        rules = _with_cycles_summed(rules, [symbol for symbol in below if symbol in above])
    return rules


def _with_cycles_summed(rules: list[BinaryRule], symbols: list[Hashable]) -> list[BinaryRule]:
    """These symbols can all be one another."""
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    steps = np.zeros((len(rules[0].weights), len(symbols), len(symbols)))
    others, pattern = [], ()
    for rule in rules:
        if rule.mother not in numbers:
            others.append(rule)
        elif len(rule.daughters) == 1 and rule.daughters[0] in numbers:
            steps[:, numbers[rule.mother], numbers[rule.daughters[0]]] += rule.weights
            pattern = rule.pattern  # type: ignore[assignment]  # they all leave the components as they are
        else:
            others.append(rule._replace(mother=("twin", rule.mother)))
    paths = np.eye(len(symbols)) + steps
    for _ in range(_SQUARINGS):  # 1 + x + x² + ... is (1 + x)(1 + x²)(1 + x⁴)...
        steps = steps @ steps
        paths = paths + paths @ steps
    return others + [
        BinaryRule(mother, (("twin", daughter),), pattern, paths[:, row, column])
        for mother, row in numbers.items()
        for daughter, column in numbers.items()
    ]
