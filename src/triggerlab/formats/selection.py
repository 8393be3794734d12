"""Which sentences of a corpus to use, as in `speaker_role=Mother` or `speaker_age<24`, and how to part them."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass

from triggerlab.support.errors import TriggerlabError

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]*)?")
_AGE = re.compile(r"([0-9]+);([0-9]*)(?:\.([0-9]*))?")  # years;months.days, as in CHILDES
_MISSING = ("", "_", "na", "nan", "none")


@dataclass(frozen=True)
class Criterion:
    key: str
    relation: str
    value: str  # for = and !=, several with commas between them

    def __str__(self) -> str:
        return f"{self.key}{self.relation}{self.value}"

    def holds(self, found: str) -> bool:
        """A missing number is neither above nor below any other."""
        if self.relation not in _ORDERS:
            return self._names(found) == (self.relation == "=")
        if found.casefold() in _MISSING:
            return False
        number = _number(found)
        if number is None:
            raise TriggerlabError(f'--where "{self}" compares numbers, but {self.key} is {found!r}. Use = or !=.')
        bound = _number(self.value)
        return bound is not None and _ORDERS[self.relation](number, bound)

    def asks_for(self, found: str) -> bool:
        return self.relation == "=" and self._names(found)

    def _names(self, found: str) -> bool:
        wanted = [value.strip().casefold() for value in (self.value, *self.value.split(","))]
        number = _number(found)
        return found.casefold() in wanted or (number is not None and number in map(_number, wanted))


def read_condition(text: str) -> Criterion:
    parts = re.fullmatch(r"\s*([^<>=!]*[^<>=!\s])\s*(<=|>=|!=|==?|<|>)\s*(.*?)\s*", text)
    if not parts:
        raise TriggerlabError(f'--where takes a test such as speaker_role=Mother or "speaker_age<24", not {text!r}.')
    key, relation, value = parts.groups()
    if relation in _ORDERS and _number(value) is None:
        raise TriggerlabError(f'--where "{text}" needs a number after {relation}, or an age such as 2;6.')
    return Criterion(key, "=" if relation == "==" else relation, value)


@dataclass(frozen=True)
class Grouping:
    """What --by says: a part for each value of a key or, with a width, for each bin of its numbers."""

    key: str
    width: float | None = None

    def part_of(self, found: str) -> str:
        """A bin such as '24–30' has its lower end, and not its upper."""
        if self.width is None:
            return found
        if found.casefold() in _MISSING:
            return ""
        number = _number(found)
        if number is None:
            raise TriggerlabError(f"Bins need numbers, but {self.key} is {found!r}. Give --by {self.key} alone.")
        below = round(number / self.width, 9) // 1  # in floats, 0.3 / 0.1 is just under 3
        return f"{below * self.width:.12g}–{(below + 1) * self.width:.12g}"

    def in_order(self, parts: Iterable[str]) -> list[str]:
        """Bins rise. Other parts stay in the order of the file."""
        if self.width is None:
            return list(parts)
        return sorted(parts, key=lambda part: float(part.partition("–")[0] or "inf"))


def read_grouping(text: str) -> Grouping:
    key, _, width = (part.strip() for part in text.rpartition(":"))
    if not key or (number := _number(width)) is None:
        return Grouping(text)
    if number <= 0:
        raise TriggerlabError(f"--by {text} needs a width above 0, as in {key}:6.")
    return Grouping(key, number)


def _number(text: str) -> float | None:
    """An age is counted in months."""
    if age := _AGE.fullmatch(text):
        years, months, days = (int(part or 0) for part in age.groups())
        return 12 * years + months + days / 30
    return float(text) if _NUMBER.fullmatch(text) else None
