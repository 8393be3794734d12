"""Conditions on parameters, such as `NS and not OPT`, and the grammars that meet them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Protocol, Self, TypeAlias, TypeVar

from triggerlab.core.parameters import SUSPENDED, Parameter

Setting: TypeAlias = tuple[int, ...]  # for each parameter, a value's position or SUSPENDED


class GrammarSet(Protocol):
    """The bits of an integer, one for each listed grammar, or a decision diagram."""

    def __and__(self, other: Self, /) -> Self: ...
    def __or__(self, other: Self, /) -> Self: ...
    def __invert__(self) -> Self: ...


Set = TypeVar("Set", bound=GrammarSet, covariant=True)


class Universe(Protocol[Set]):
    """Some grammars, and a way to hold sets of them."""

    @property
    def everything(self) -> Set: ...

    def having(self, parameter: int, value: int) -> Set: ...

    def tidy(self) -> None:
        """Free what no set uses, and refuse to go on if too much is left."""


@dataclass(frozen=True)
class OneGrammar:
    """A universe whose sets are 1 and 0."""

    setting: Sequence[int]
    everything = 1

    def having(self, parameter: int, value: int) -> int:
        return int(self.setting[parameter] == value)

    def tidy(self) -> None:
        pass


class ParameterCondition:
    def within(self, universe: Universe[Set]) -> Set:
        """The grammars that meet it."""
        raise NotImplementedError

    def tests(self) -> Iterator["Test"]:
        raise NotImplementedError

    def deciding(self, setting: Sequence[int]) -> list[int]:
        """Parameters whose values in this grammar are enough to make it hold, or to make it fail."""
        raise NotImplementedError

    def spell(self, parameters: Sequence[Parameter]) -> str:
        """As it would be written in a theory file."""
        raise NotImplementedError

    def spell_as_part(self, parameters: Sequence[Parameter]) -> str:
        return self.spell(parameters)

    def holds(self, setting: Sequence[int]) -> bool:
        return bool(self.within(OneGrammar(setting)))

    def mentioned(self) -> list[int]:
        return list(dict.fromkeys(test.parameter for test in self.tests()))


@dataclass(frozen=True)
class Test(ParameterCondition):
    parameter: int
    value: int

    def within(self, universe: Universe[Set]) -> Set:
        return universe.having(self.parameter, self.value)

    def tests(self) -> Iterator["Test"]:
        yield self

    def deciding(self, setting: Sequence[int]) -> list[int]:
        return [self.parameter]

    def spell(self, parameters: Sequence[Parameter]) -> str:
        parameter = parameters[self.parameter]
        if parameter.values == NO_AND_YES and self.value == 1:
            return parameter.name
        return f"{parameter.name}={parameter.spell(self.value)}"


@dataclass(frozen=True)
class Not(ParameterCondition):
    part: ParameterCondition

    def within(self, universe: Universe[Set]) -> Set:
        return universe.everything & ~self.part.within(universe)

    def tests(self) -> Iterator[Test]:
        return self.part.tests()

    def deciding(self, setting: Sequence[int]) -> list[int]:
        return self.part.deciding(setting)

    def spell(self, parameters: Sequence[Parameter]) -> str:
        return f"not {self.part.spell_as_part(parameters)}"


@dataclass(frozen=True)
class Defined(ParameterCondition):
    """A condition that a `define` line names."""

    name: str
    meaning: ParameterCondition

    def within(self, universe: Universe[Set]) -> Set:
        return self.meaning.within(universe)

    def tests(self) -> Iterator[Test]:
        return self.meaning.tests()

    def deciding(self, setting: Sequence[int]) -> list[int]:
        return self.meaning.deciding(setting)

    def spell(self, parameters: Sequence[Parameter]) -> str:
        return self.name


@dataclass(frozen=True)
class _Junction(ParameterCondition):
    parts: tuple[ParameterCondition, ...]

    word = ""
    decisive = False  # one part with this truth value settles the whole

    def tests(self) -> Iterator[Test]:
        for part in self.parts:
            yield from part.tests()

    def deciding(self, setting: Sequence[int]) -> list[int]:
        settling = [part for part in self.parts if part.holds(setting) == self.decisive]
        return [parameter for part in settling[:1] or self.parts for parameter in part.deciding(setting)]

    def spell(self, parameters: Sequence[Parameter]) -> str:
        if not self.parts:
            return "never" if self.decisive else "always"
        return f" {self.word} ".join(part.spell_as_part(parameters) for part in self.parts)

    def spell_as_part(self, parameters: Sequence[Parameter]) -> str:
        return f"({self.spell(parameters)})"

    @classmethod
    def of(cls, parts: Sequence[ParameterCondition]) -> ParameterCondition:
        """Without needless parentheses."""
        flat: list[ParameterCondition] = []
        for part in parts:
            flat.extend(part.parts if type(part) is cls else [part])
        return flat[0] if len(flat) == 1 else cls(tuple(flat))


class And(_Junction):
    word = "and"

    def within(self, universe: Universe[Set]) -> Set:
        return reduce(lambda met, part: met & part.within(universe), self.parts, universe.everything)


class Or(_Junction):
    word = "or"
    decisive = True

    def within(self, universe: Universe[Set]) -> Set:
        nothing = universe.everything & ~universe.everything
        return reduce(lambda met, part: met | part.within(universe), self.parts, nothing)


ALWAYS = And(())
NEVER = Or(())
NO_AND_YES = ("no", "yes")


def spell_value(parameter: Parameter, value: int) -> str:
    return f"{parameter.name} suspended" if value == SUSPENDED else f"{parameter.name}={parameter.values[value]}"


def differing_values(grammar: Sequence[int], model: Sequence[int]) -> dict[int, int]:
    """A grammar's values that are not the model's, by parameter. What it suspends follows from them."""
    return {number: own for number, (own, other) in enumerate(zip(grammar, model)) if own not in (other, SUSPENDED)}


def differences(parameters: Sequence[Parameter], grammar: Sequence[int], model: Sequence[int]) -> list[str]:
    """A grammar's values that are not the model's, as in 'NS=yes'."""
    return [spell_value(parameters[number], value) for number, value in differing_values(grammar, model).items()]
