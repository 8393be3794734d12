"""Expanding away features, `depth`, `move` and `barrier`, to leave the plain rules that `productions.py` describes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from triggerlab.grammars.theory.conditions import Or, ParameterCondition
from triggerlab.grammars.theory.productions import Item, Movement, Production, Values, agree, walk_up
from triggerlab.grammars.theory.reading.features import Features
from triggerlab.grammars.theory.reading.lines import Line
from triggerlab.grammars.theory.written import Depth
from triggerlab.support.errors import TooLargeError

MOST_ADDED_RULES = 20_000  # besides those that are written


class Barrier(NamedTuple):
    values: Values  # only a node that has these is one
    condition: ParameterCondition


@dataclass
class Constraints:
    """What the other lines say of the rules' symbols, by name. A site's name is in its angle brackets."""

    movements: dict[str, list[Movement]] = field(default_factory=dict)
    barriers: dict[str, list[Barrier]] = field(default_factory=dict)
    depths: dict[str, Depth] = field(default_factory=dict)


class _Phrase(NamedTuple):
    """What an item asks for."""

    name: str
    values: Values
    room: tuple[tuple[str, int], ...]  # how many more of each bounded symbol may stand on a path down from here

    @property
    def symbol(self) -> str:
        """No name in a file has a space, so this is no other symbol's."""
        return " ".join([self.name, *(f"{key}={value}" for key, value in (*self.values, *self.room))])


def too_many_rules(line: Line, advice: str) -> TooLargeError:
    return TooLargeError(
        f"{line.source}, line {line.number}: with this line the theory stands for over {MOST_ADDED_RULES:,} more rules "
        f"than it writes, which is the limit. {advice}"
    )


class Expansion:
    """Only what the start leads to is expanded."""

    def __init__(
        self, instances: Sequence[Production], features: Features, constraints: Constraints, lines: Sequence[Line]
    ) -> None:
        """`instances` are the alternatives, with values for their variables."""
        self._features, self._constraints, self._lines = features, constraints, lines
        self._most = instances[-1].number + 1 + MOST_ADDED_RULES
        self._instances: dict[str, dict[tuple[str, ...], dict[Values, list[tuple[int, Production]]]]] = {}
        for place, rule in enumerate(instances):  # by name, by the features of the left side, and by their values
            mentioned = tuple(feature for feature, _ in rule.values)
            self._instances.setdefault(rule.name, {}).setdefault(mentioned, {}).setdefault(rule.values, []).append(
                (place, rule)
            )
        self._bounded_below = self._find_bounded_below(instances)
        self._symbols: dict[_Phrase, str] = {}
        self._waiting: list[_Phrase] = []

    def rules_from(self, start: Production) -> tuple[str, list[Production]]:
        """The symbol of this left side, and all the rules that it leads to, in the order of the file."""
        constants = tuple((feature, value) for feature, value in start.values if not value.startswith("?"))
        symbol = self._symbol(
            start.name, constants, {name: depth.most for name, depth in self._constraints.depths.items()}
        )
        rules: list[Production] = []
        for phrase in self._waiting:
            if dict(phrase.room).get(phrase.name, 0) >= 0:
                rules.extend(self._expand(rule, phrase) for rule in self._agreeing(phrase))
            if len(rules) > self._most:
                raise self._refusal(rules)
        return symbol, sorted(rules, key=lambda rule: rule.number)

    def _agreeing(self, phrase: _Phrase) -> list[Production]:
        asked, found = dict(phrase.values), []
        for mentioned, by_values in self._instances[phrase.name].items():
            if asked.keys() >= set(mentioned):  # the usual case, which needs no search
                found += by_values.get(tuple((feature, asked[feature]) for feature in mentioned), [])
            else:
                found += [each for values, rules in by_values.items() if agree(values, phrase.values) for each in rules]
        return [rule for _, rule in sorted(found, key=lambda pair: pair[0])]

    def _expand(self, rule: Production, phrase: _Phrase) -> Production:
        values = self._features.in_order(rule.values + phrase.values)
        barriers = self._constraints.barriers.get(rule.name, ())
        barrier = Or.of([each.condition for each in barriers if set(each.values) <= set(values)])
        items = tuple(self._expand_item(item, dict(phrase.room)) for item in rule.items)
        return replace(rule, symbol=self._symbols[phrase], values=values, items=items, barrier=barrier)

    def _expand_item(self, item: Item, room: Mapping[str, int]) -> Item:
        moves = () if item.moves_to else self._constraints.movements.get(item.name or f"<{item.site}>", ())
        if item.name in self._instances:
            possible = tuple(movement for movement in moves if agree(movement.values, item.values))
            return replace(item, symbol=self._symbol(item.name, item.values, room), is_phrase=True, moves=possible)
        return replace(item, moves=tuple(each for each in moves if each.allows(item.values))) if moves else item

    def _symbol(self, name: str, values: Values, room: Mapping[str, int]) -> str:
        left = tuple((bounded, room[bounded] - (bounded == name)) for bounded in self._bounded_below.get(name, ()))
        phrase = _Phrase(name, values, left)
        if phrase not in self._symbols:
            self._symbols[phrase] = phrase.symbol
            self._waiting.append(phrase)
        return self._symbols[phrase]

    def _find_bounded_below(self, instances: Sequence[Production]) -> dict[str, list[str]]:
        """For each name, those with a `depth` that it can contain or be. Only their depths bear on it."""
        mothers: dict[str, set[str]] = {}
        for rule in instances if self._constraints.depths else ():
            for item in rule.items:
                mothers.setdefault(item.name, set()).add(rule.name)
        below: dict[str, list[str]] = {}
        for bounded in self._constraints.depths:
            above, _ = walk_up(bounded, lambda name: mothers.get(name, ()))
            for name in above:
                below.setdefault(name, []).append(bounded)
        return below

    def _refusal(self, rules: list[Production]) -> TooLargeError:
        """It blames the greatest depth, if depths multiply the rules more than features do."""
        copies = len(self._symbols) / len({(phrase.name, phrase.values) for phrase in self._symbols})
        [(line, count)] = Counter(rule.line for rule in rules).most_common(1)
        if copies**2 > count:
            deepest = max(self._constraints.depths.values())
            return too_many_rules(self._lines[deepest.line - 1], "Use a smaller depth, or `longest` instead.")
        return too_many_rules(self._lines[line - 1], "Give its symbols fewer features, or those fewer values.")
