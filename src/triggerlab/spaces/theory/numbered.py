"""Sets of grammars by number. Few of those in a chart are distinct, so each operation is done once and remembered."""

from typing import Generic, TypeVar

from triggerlab.spaces.theory.conditions import Condition, GrammarSet, Universe

Set = TypeVar("Set", bound=GrammarSet)


class NumberedSets(Generic[Set]):
    """Subsets of some grammars. The empty set has the number 0, so a number is false just when its set is empty."""

    def __init__(self, universe: Universe[Set], among: Set) -> None:
        self._universe, self._among = universe, among
        self.sets = [among & ~among]
        self._numbers = {self.sets[0]: 0}
        self._intersections: dict[tuple[int, int], int] = {}
        self._unions: dict[tuple[int, int], int] = {}
        self.all = self._number(among)

    def meeting(self, condition: Condition) -> int:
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
        number = self._numbers.setdefault(grammars, len(self.sets))
        if number == len(self.sets):
            self.sets.append(grammars)
        return number
