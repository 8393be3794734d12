"""A theory as its file states it: parameters, conditions, rules and names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.grammars.theory.conditions import (
    ALWAYS,
    NEVER,
    And,
    Not,
    Or,
    ParameterCondition,
    Setting,
    Test,
    spell_value,
)
from triggerlab.support.errors import listing


@dataclass(frozen=True)
class Item:
    """One place in a rule. With neither a `symbol` nor a `site`, it is `_`."""

    symbol: str = ""  # a word, or the left side of some rule
    site: str = ""  # if the item is a landing site, its name
    moves_to: str = ""
    optional: bool = False
    silent: bool = False
    column: int = 0

    def __str__(self) -> str:
        text = f"<{self.site}>" if self.site else self.symbol or "_"
        text = f"{{{text}}}" if self.silent else text
        text = f"{text}>{self.moves_to}" if self.moves_to else text
        return f"({text})" if self.optional else text


@dataclass(frozen=True)
class Production:
    """One alternative of a line."""

    number: int
    symbol: str
    items: tuple[Item, ...]
    line: int
    condition: ParameterCondition = ALWAYS
    reversal: ParameterCondition = NEVER
    weight: Fraction = Fraction(1)

    def __str__(self) -> str:
        return f"{self.symbol} -> {' '.join(map(str, self.items))}"

    @cached_property
    def sites(self) -> frozenset[str]:
        return frozenset(item.site for item in self.items if item.site)


class Movement(NamedTuple):
    """A `move` line's leave for one symbol."""

    site: str
    condition: ParameterCondition


class Ban(NamedTuple):
    """An `illegal` line."""

    condition: ParameterCondition
    line: int


class Gloss(NamedTuple):
    """A `word` line."""

    words: tuple[str, ...]
    meaning: str
    line: int


class NamedGrammar(NamedTuple):
    name: str
    setting: Setting  # it may be illegal: see `WrittenTheory.objection`
    line: int


@dataclass(frozen=True)
class Drawing:
    """How trees look. No language depends on it."""

    labels: Mapping[str, str] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()
    only_branches: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class WrittenTheory:
    source: str  # its file, for messages
    text: str
    description: str
    parameters: tuple[Parameter, ...]
    applies: tuple[ParameterCondition, ...]  # for each parameter; elsewhere it is suspended
    parameter_lines: tuple[int, ...]
    bans: tuple[Ban, ...]
    named: tuple[NamedGrammar, ...]
    rules: tuple[Production, ...]
    movements: Mapping[str, tuple[Movement, ...]]
    drawing: Drawing
    glosses: tuple[Gloss, ...]
    numbered: bool  # whether a grammar's name is its setting read as a number
    doubts: tuple[str, ...]  # notices on how lines were read
    movers_stay_silent: bool = False  # on leaving a silent phrase. Only for a simulation that began before 0.3.0

    @property
    def start(self) -> str:
        return self.rules[0].symbol

    @cached_property
    def rules_of(self) -> dict[str, list[Production]]:
        found: dict[str, list[Production]] = {}
        for rule in self.rules:
            found.setdefault(rule.symbol, []).append(rule)
        return found

    @cached_property
    def bottom_up(self) -> list[str]:
        """The symbols that have rules, each after those that it is made of."""
        parts = {
            symbol: [item.symbol for rule in rules for item in rule.items if item.symbol in self.rules_of]
            for symbol, rules in self.rules_of.items()
        }
        return list(TopologicalSorter(parts).static_order())

    @cached_property
    def reachable(self) -> set[str]:
        """The symbols that the start leads to, under any conditions."""
        reached = {rule.symbol for rule in self.rules[:1]}
        for symbol in reversed(self.bottom_up):
            if symbol in reached:
                reached.update(item.symbol for rule in self.rules_of[symbol] for item in rule.items)
        return reached

    @cached_property
    def longest_text(self) -> int:
        """No form has more characters than this, with a space before each word."""
        longest: dict[str, int] = {}
        for symbol in self.bottom_up:
            longest[symbol] = max(
                sum(longest.get(item.symbol, len(item.symbol) + 1) for item in rule.items)
                for rule in self.rules_of[symbol]
            )
        return max(longest.values(), default=0)

    @property
    def words(self) -> set[str]:
        return {item.symbol for rule in self.rules for item in rule.items} - {"", *self.rules_of}

    @property
    def unglossed_text(self) -> str:
        """The text without its `word` lines, or a blank line that sets them apart."""
        lines = dict(enumerate(self.text.splitlines(keepends=True), 1))
        for gloss in self.glosses:
            del lines[gloss.line]
            if lines.get(gloss.line - 1, "").isspace():
                del lines[gloss.line - 1]
        return "".join(lines.values())

    @property
    def is_weighted(self) -> bool:
        return any(rule.weight != 1 for rule in self.rules)

    def movements_of(self, item: Item) -> tuple[Movement, ...]:
        """The further readings that `move` lines give an item."""
        return () if item.moves_to else self.movements.get(item.symbol, ())

    def values_of(self, parameter: int) -> list[int]:
        """Its values, and SUSPENDED if it has a condition."""
        values = list(range(len(self.parameters[parameter].values)))
        return values if self.applies[parameter] == ALWAYS else [*values, SUSPENDED]

    def legality(self) -> list[ParameterCondition]:
        """All that a setting must meet: each parameter has a value just where it applies, and no ban holds."""
        demands: list[ParameterCondition] = [Not(ban.condition) for ban in self.bans]
        for number, (parameter, applies) in enumerate(zip(self.parameters, self.applies)):
            valued = Or.of([Test(number, value) for value in range(len(parameter.values))])
            demands.append(Or.of([And.of([applies, valued]), And.of([Not(applies), Test(number, SUSPENDED)])]))
        return demands

    def dependents(self, parameter: int) -> list[int]:
        """The parameters that a change in this one may suspend, or bring into play."""
        affected = {parameter}
        for later in range(parameter + 1, len(self.parameters)):
            if affected.intersection(self.applies[later].mentioned()):
                affected.add(later)
        return sorted(affected - {parameter})

    @property
    def usual_values(self) -> list[int]:
        """What a `grammar` line gives each parameter that it leaves out: its default, or else its first value."""
        return [parameter.default or 0 for parameter in self.parameters]

    def completed(self, fixed: Mapping[int, int]) -> Setting:
        """The setting in which each parameter that is not fixed has its usual value, or is suspended."""
        return complete_setting(self.applies, self.usual_values, fixed)

    def objection(self, setting: Sequence[int]) -> str:
        """Why a setting is not a legal grammar, or nothing if it is one."""
        for number, (parameter, applies) in enumerate(zip(self.parameters, self.applies)):
            line, suspended = self.parameter_lines[number], setting[number] == SUSPENDED
            if applies.holds(setting) == suspended:
                if suspended:
                    return f"{parameter.name} applies in it, and so needs a value (line {line})"
                return (
                    f"it has {spell_value(parameter, setting[number])}, but {parameter.name} applies only "
                    f"if {applies.spell(self.parameters)} (line {line})"
                )
        for ban in self.bans:
            if ban.condition.holds(setting):
                return f"line {ban.line} rules out {ban.condition.spell(self.parameters)}"
        return ""

    @cached_property
    def objections(self) -> dict[str, str]:
        """The same for each named grammar."""
        return {grammar.name: self.objection(grammar.setting) for grammar in self.named}

    def needs(self, setting: Sequence[int], conditions: Sequence[ParameterCondition]) -> str:
        """The values of a grammar that settle these conditions, in words."""
        deciding = dict.fromkeys(number for condition in conditions for number in condition.deciding(setting))
        return listing([spell_value(self.parameters[number], setting[number]) for number in deciding], most=100)


def complete_setting(applies: Sequence[ParameterCondition], usual: Sequence[int], fixed: Mapping[int, int]) -> Setting:
    """Each parameter that is not fixed has its usual value where it applies."""
    setting: list[int] = []
    for parameter, condition in enumerate(applies):
        setting.append(fixed.get(parameter, usual[parameter] if condition.holds(setting) else SUSPENDED))
    return tuple(setting)
