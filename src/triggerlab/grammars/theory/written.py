"""A theory as its file states it: parameters, conditions, rules and names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.grammars.theory.conditions import ALWAYS, And, Not, Or, ParameterCondition, Setting, Test, spell_value
from triggerlab.grammars.theory.productions import Production, walk_up
from triggerlab.grammars.theory.reading.features import Features
from triggerlab.grammars.theory.treebank import TreebankLine
from triggerlab.support.errors import listing

_MOST_DEPTHS_ADVISED = 3


class Ban(NamedTuple):
    """An `illegal` line."""

    condition: ParameterCondition
    line: int


class Depth(NamedTuple):
    """What a `depth` line says of one symbol."""

    most: int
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


class Judgement(NamedTuple):
    """What a `judgement` line says of one grammar."""

    grammar: NamedGrammar
    form: str
    is_licensed: bool  # False if the form has a star
    line: int


class Lexicon(NamedTuple):
    """The spellings that `lexicon` lines give one word."""

    spellings: tuple[str, ...]
    is_zipfian: bool
    line: int  # the first

    @property
    def weights(self) -> list[Fraction]:
        """The spellings are chosen in proportion to these."""
        return [Fraction(1, rank if self.is_zipfian else 1) for rank in range(1, len(self.spellings) + 1)]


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
    judgements: tuple[Judgement, ...]
    features: Features
    alternatives: tuple[Production, ...]  # the rules as they are written
    rules: tuple[Production, ...]  # those that the start leads to, expanded as `productions.py` describes
    start: str  # a symbol of `rules`
    words: frozenset[str]  # as they are pronounced
    mentioned: tuple[str, ...]  # the names in `move` lines
    longest: int | None  # the most words in a form
    is_probabilistic: bool
    lexicon: Mapping[str, Lexicon]  # by word, such as "N", or by marked word, such as "N[pl]"
    drawing: Drawing
    glosses: tuple[Gloss, ...]
    numbered: bool  # whether a grammar's name is its setting read as a number
    treebank: tuple[TreebankLine, ...]
    doubts: tuple[str, ...]  # notices on how lines were read
    depths: Mapping[str, Depth] = field(default_factory=dict)
    has_switches: bool = False  # whether it comes from a `.gr` file, which has none of the notation of theory files
    movers_stay_silent: bool = False  # on leaving a silent phrase. Only for a simulation that began before 0.3.0

    @cached_property
    def rules_of(self) -> dict[str, list[Production]]:
        """By symbol. A phrase that no rule agrees with, or that would be too deep, has none."""
        found: dict[str, list[Production]] = {}
        for rule in self.rules:
            found.setdefault(rule.symbol, []).append(rule)
            for item in rule.items:
                if item.is_phrase:
                    found.setdefault(item.symbol, [])
        return found

    @cached_property
    def bottom_up(self) -> list[str]:
        """The symbols of phrases, each after those that it is made of, unless they can contain it."""
        return self._walk_up()[0]

    @cached_property
    def is_recursive(self) -> bool:
        """Whether a phrase can contain itself, with no `depth` to bound it."""
        return bool(self._walk_up()[1])

    @property
    def is_infinite(self) -> bool:
        return self.is_recursive and self.longest is None

    def why_infinite(self) -> str:
        """A cycle of rules, and the lines that would bound the languages."""
        bounded: list[str] = []
        while len(bounded) <= _MOST_DEPTHS_ADVISED and (cycle := self._walk_up(bounded)[1]):
            bounded.append(self.rules_of[cycle[-1]][0].name)
        *others, inner = self._walk_up()[1]
        steps = [
            next(rule for rule in self.rules_of[mother] if any(item.symbol == daughter for item in rule.items))
            for mother, daughter in zip([inner, *others], [*others, inner])
        ]
        path = " -> ".join([rule.name for rule in steps] + bounded[:1])
        lines = [str(line) for line in sorted({rule.line for rule in steps})]
        depths = (
            listing([f"`depth {name}: 2`" for name in bounded]) + ", or "
            if len(bounded) <= _MOST_DEPTHS_ADVISED
            else ""
        )
        return (
            f"The languages of {self.source} are infinite, since {bounded[0]} can contain itself ({path}, on "
            f"line{'s' * (len(lines) > 1)} {listing(lines, most=12)}). To bound them, {self.add} {depths}`longest 8`."
        )

    @property
    def add(self) -> str:
        """How advice to add a line begins. A `.gr` file can hold only rules."""
        return "write the rules as a theory file, with" if self.has_switches else "add"

    @property
    def bounds(self) -> str:
        """Its `depth` and `longest` lines, in words. It is empty if there are none."""
        depths = [f"`depth {name}: {depth.most}`" for name, depth in self.depths.items()]
        return listing(depths + [f"`longest {self.longest}`"] * (self.longest is not None), last="or")

    @property
    def how_to_shrink(self) -> str:
        """The advice when its languages are too large."""
        bounds = [f"`depth {name}: {most}` on line {line}" for name, (most, line) in self.depths.items() if most > 1]
        if self.longest is not None:
            bounds.append(f"`longest {self.longest}`")
        if not bounds:
            return "Use fewer optional items, or fewer levels of embedding."
        return f"Lower {listing(bounds, last='or')}, or use fewer optional items."

    def _walk_up(self, bounded: Collection[str] = ()) -> tuple[list[str], list[str]]:
        """The symbols and a cycle among them, leaving out any cycle that passes through these names."""
        if not self.rules:
            return [], []

        def parts_of(symbol: str) -> list[str]:
            if not symbol:
                return [self.start, *(self.rules_of if bounded else ())]
            items = (item for rule in self.rules_of[symbol] for item in rule.items)
            return [item.symbol for item in items if item.is_phrase and item.name not in bounded]

        order, cycle = walk_up("", parts_of)
        return order[:-1], cycle

    @cached_property
    def most_words(self) -> int | None:
        """No form has more words and marks than this. It is None if a phrase can contain itself."""
        if self.is_recursive:
            return None
        most: dict[str, int] = {}
        for symbol in self.bottom_up:
            sizes = (
                sum(most[item.symbol] if item.is_phrase else 1 + item.symbol.count("[") for item in rule.items)
                for rule in self.rules_of[symbol]
            )
            most[symbol] = max(sizes, default=0)
        return most.get(self.start, 0)

    @cached_property
    def conditions(self) -> list[ParameterCondition]:
        """Grammars that are alike in meeting each of these have the same derivations."""
        return list(dict.fromkeys(condition for rule in self.rules for condition in rule.conditions()))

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
        """Whether a grammar's forms may differ in how often they are said."""
        return self.is_probabilistic or any(rule.weight != 1 for rule in self.alternatives)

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
        return self._dependents[parameter]

    @cached_property
    def _dependents(self) -> list[list[int]]:
        found: list[set[int]] = [set() for _ in self.parameters]
        for later in reversed(range(len(self.parameters))):
            for earlier in self.applies[later].mentioned():
                found[earlier] |= {later, *found[later]}
        return list(map(sorted, found))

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
