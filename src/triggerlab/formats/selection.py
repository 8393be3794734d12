"""Which sentences of a corpus to use, as in `speaker_role=Mother` or `speaker_age<24`."""

import operator
import re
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


def _number(text: str) -> float | None:
    """An age is counted in months."""
    if age := _AGE.fullmatch(text):
        years, months, days = (int(part or 0) for part in age.groups())
        return 12 * years + months + days / 30
    return float(text) if _NUMBER.fullmatch(text) else None
