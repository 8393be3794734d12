"""Sets of grammars by number. Few of those in a chart are distinct, so each operation is done once and remembered."""

from typing import Generic, TypeVar

from triggerlab.grammars.theory.conditions import GrammarSet, ParameterCondition, Universe
from triggerlab.grammars.theory.limits import StringBudget

Set = TypeVar("Set", bound=GrammarSet)

# What takes as long as building a string.
_STRINGS_AN_OPERATION = 2
_STRINGS_A_SET = 10


class NumberedSets(Generic[Set]):
    """Subsets of some grammars. The empty set has the number 0, so a number is false just when its set is empty."""

    def __init__(self, universe: Universe[Set], among: Set, budget: StringBudget) -> None:
        self._budget = budget
        self._universe, self._among = universe, among
        self.sets = [among & ~among]
        self._numbers = {self.sets[0]: 0}
        self._intersections: dict[tuple[int, int], int] = {}
        self._unions: dict[tuple[int, int], int] = {}
        self.all = self._number(among)

    def meeting(self, condition: ParameterCondition) -> int:
        return self._number(self._among & condition.within(self._universe))

    def both(self, first: int, second: int) -> int:
        found = self._intersections.get((first, second))
        if found is None:
            found = self._intersections[first, second] = self._number(self.sets[first] & self.sets[second])
        return found

    def either(self, first: int, second: int) -> int:
        found = self._unions.get((first, second))
        if found is None:
            found = self._unions[first, second] = self._number(self.sets[first] | self.sets[second])
        return found

    def without(self, first: int, second: int) -> int:
        return self._number(self.sets[first] & ~self.sets[second])

    def _number(self, grammars: Set) -> int:
        self._budget.spend(_STRINGS_AN_OPERATION)
        number = self._numbers.setdefault(grammars, len(self.sets))
        if number == len(self.sets):
            self.sets.append(grammars)
            self._budget.spend(_STRINGS_A_SET)
            self._universe.tidy()
        return number
