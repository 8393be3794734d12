"""What the chart knows of each string: which grammars derive it and, if asked, with what weight in each.

That is the string's *value*. Parts that stand side by side multiply their values, and two ways to derive one string
add them, so one algorithm serves each choice of sum and product (Goodman 1999, "Semiring parsing").

Few values in a chart are distinct, so they go by number, and each operation is done once and remembered. The number 0
is for a string that no grammar derives.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Generic, Protocol, TypeAlias, TypeVar

from triggerlab.grammars.theory.conditions import GrammarSet, ParameterCondition, Universe
from triggerlab.grammars.theory.limits import StringBudget
from triggerlab.grammars.theory.productions import Production

Weight: TypeAlias = Fraction | int
Set = TypeVar("Set", bound=GrammarSet)

# What takes as long as building a string.
_STRINGS_AN_OPERATION = 2
_STRINGS_A_SET = 10
_STRINGS_A_WEIGHT = 3


class Semiring(Protocol[Set]):
    is_weighted: bool
    counts_repeats: bool  # whether a second derivation with the same value adds anything

    def where(self, condition: ParameterCondition, weight: Weight = 1) -> int:
        """This weight in the grammars that meet the condition."""

    def of_rules(self, rules: Sequence[Production]) -> list[int]:
        """What each of a symbol's rules multiplies by, for any one way to have or lack its optional items."""

    def times(self, first: int, second: int) -> int: ...

    def plus(self, first: int, second: int) -> int: ...

    def cases(self, value: int) -> list[tuple[Set, Weight]]:
        """Sets of grammars that do not overlap, each with its weight."""


class Licensers(Generic[Set]):
    """A value is a subset of some grammars. Weights are left aside."""

    is_weighted = counts_repeats = False

    def __init__(self, universe: Universe[Set], among: Set, budget: StringBudget) -> None:
        self.budget = budget
        self._universe, self._among = universe, among
        self.sets = [among & ~among]
        self._numbers = {self.sets[0]: 0}
        self._meeting: dict[ParameterCondition, int] = {}
        self._intersections: dict[tuple[int, int], int] = {}
        self._unions: dict[tuple[int, int], int] = {}
        self._differences: dict[tuple[int, int], int] = {}

    def where(self, condition: ParameterCondition, weight: Weight = 1) -> int:
        found = self._meeting.get(condition)
        if found is None:
            found = self._meeting[condition] = self._number(self._among & condition.within(self._universe))
        return found

    def of_rules(self, rules: Sequence[Production]) -> list[int]:
        return [self.where(rule.condition) for rule in rules]

    def times(self, first: int, second: int) -> int:
        found = self._intersections.get((first, second))
        if found is None:
            found = self._intersections[first, second] = self._number(self.sets[first] & self.sets[second])
        return found

    def plus(self, first: int, second: int) -> int:
        found = self._unions.get((first, second))
        if found is None:
            found = self._unions[first, second] = self._number(self.sets[first] | self.sets[second])
        return found

    def minus(self, first: int, second: int) -> int:
        found = self._differences.get((first, second))
        if found is None:
            found = self._differences[first, second] = self._number(self.sets[first] & ~self.sets[second])
        return found

    def cases(self, value: int) -> list[tuple[Set, Weight]]:
        return [(self.sets[value], 1)]

    def _number(self, grammars: Set) -> int:
        self.budget.spend(_STRINGS_AN_OPERATION)
        number = self._numbers.setdefault(grammars, len(self.sets))
        if number == len(self.sets):
            self.sets.append(grammars)
            self.budget.spend(_STRINGS_A_SET)
            self._universe.tidy()
        return number


class HeaviestWeights(Generic[Set]):
    """A value gives each grammar the weight of its heaviest derivation: it is a set of `Licensers` for each weight."""

    is_weighted, counts_repeats = True, False
    _combine: Callable[[Weight, Weight], Weight] = staticmethod(max)

    def __init__(self, sets: Licensers[Set]) -> None:
        self._sets = sets
        self._weights: list[Weight] = []  # these go by number too, since fractions are slow
        self._weight_numbers: dict[Weight, int] = {}
        self._results: dict[tuple[Callable[[Weight, Weight], Weight], int, int], int] = {}
        self._values: list[tuple[tuple[int, int], ...]] = [()]  # each has pairs of a weight and a set
        self._numbers = {self._values[0]: 0}
        self._products: dict[tuple[int, int], int] = {}
        self._sums: dict[tuple[int, int], int] = {}

    def where(self, condition: ParameterCondition, weight: Weight = 1) -> int:
        return self._number([(self._weight_number(weight), self._sets.where(condition))])

    def of_rules(self, rules: Sequence[Production]) -> list[int]:
        return [self.where(rule.condition, rule.weight) for rule in rules]

    def times(self, first: int, second: int) -> int:
        found = self._products.get((first, second))
        if found is None:
            found = self._products[first, second] = self._number(self._overlaps(first, second, mul))
        return found

    def plus(self, first: int, second: int) -> int:
        found = self._sums.get((first, second))
        if found is None:
            parts = (
                self._overlaps(first, second, self._combine) + self._alone(first, second) + self._alone(second, first)
            )
            found = self._sums[first, second] = self._number(parts)
        return found

    def cases(self, value: int) -> list[tuple[Set, Weight]]:
        return [(self._sets.sets[grammars], self._weights[weight]) for weight, grammars in self._values[value]]

    def _overlaps(
        self, first: int, second: int, operation: Callable[[Weight, Weight], Weight]
    ) -> list[tuple[int, int]]:
        """The grammars that have both, with the result of the operation on their two weights."""
        ones, others, both = self._values[first], self._values[second], self._sets.times
        self._sets.budget.spend(_STRINGS_AN_OPERATION + len(ones) * len(others) // 2)
        return [
            (self._result(operation, weight, other_weight), shared)
            for weight, grammars in ones
            for other_weight, other_grammars in others
            if (shared := both(grammars, other_grammars))
        ]

    def _alone(self, first: int, second: int) -> list[tuple[int, int]]:
        """The first, in the grammars that lack the second."""
        having = reduce(self._sets.plus, (grammars for _, grammars in self._values[second]), 0)
        return [(weight, self._sets.minus(grammars, having)) for weight, grammars in self._values[first]]

    def _result(self, operation: Callable[[Weight, Weight], Weight], first: int, second: int) -> int:
        found = self._results.get((operation, first, second))
        if found is None:
            weight = operation(self._weights[first], self._weights[second])
            self._sets.budget.spend(_STRINGS_A_WEIGHT + weight.denominator.bit_length() // 200)
            found = self._results[operation, first, second] = self._weight_number(weight)
        return found

    def _weight_number(self, weight: Weight) -> int:
        number = self._weight_numbers.setdefault(weight, len(self._weights))
        if number == len(self._weights):
            self._weights.append(weight.numerator if weight.denominator == 1 else weight)
        return number

    def _number(self, parts: Iterable[tuple[int, int]]) -> int:
        by_weight: dict[int, int] = {}
        for weight, grammars in parts:
            if grammars:
                by_weight[weight] = self._sets.plus(by_weight[weight], grammars) if weight in by_weight else grammars
        value = tuple(sorted(by_weight.items()))
        number = self._numbers.setdefault(value, len(self._values))
        if number == len(self._values):
            self._values.append(value)
        return number


class Chances(HeaviestWeights[Set]):
    """A value gives each grammar the sum of its derivations' chances, as in a `probabilistic` theory."""

    counts_repeats = True
    _combine = staticmethod(add)

    def of_rules(self, rules: Sequence[Production]) -> list[int]:
        """Each has its share of the weights of those that hold, halved for each of its optional items."""
        total = reduce(self.plus, super().of_rules(rules), 0)
        inverse = self._number(
            (self._weight_number(1 / Fraction(self._weights[weight])), grammars)
            for weight, grammars in self._values[total]
        )
        halved = (
            self.where(rule.condition, rule.weight / 2 ** sum(item.optional for item in rule.items)) for rule in rules
        )
        return [self.times(value, inverse) for value in halved]
