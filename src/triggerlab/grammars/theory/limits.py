"""The limits on decision diagrams and on languages, and the refusals when they are reached."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from triggerlab.support.errors import TooLargeError
from triggerlab.support.interrupts import stop_if_abandoned

MOST_NODES = 2**23
_STRINGS_BETWEEN_CHECKS = 10_000

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class StringBudget:
    """The work of one chart, in strings built. Other work counts as the strings that would take as long."""

    def __init__(self, source: str, limit: int, advice: str) -> None:
        self._source, self._limit, self._advice = source, limit, advice
        self._spent = 0
        self._next_check = 0

    def spend(self, strings: int) -> None:
        self._spent += strings
        if self._spent < self._next_check:
            return
        stop_if_abandoned()
        self._next_check = min(self._spent + _STRINGS_BETWEEN_CHECKS, self._limit)
        if self._spent > self._limit:
            raise TooLargeError(
                f"The languages of {self._source} are too large: deriving them takes over {self._limit:,} "
                f"strings, which is the limit. {self._advice}"
            )


def too_tangled() -> TooLargeError:
    return TooLargeError(
        f"This theory's decision diagrams outgrow the limit of {MOST_NODES:,} nodes. Fix some parameters with "
        "`illegal` lines, or let each condition mention fewer parameters."
    )


def within_node_limit(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """For any function that makes diagrams. When OxiDD's table of nodes is full, it raises a DDMemoryError."""

    @wraps(function)
    def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Returned:
        stop_if_abandoned()
        try:
            return function(*arguments, **options)
        except MemoryError as error:
            if type(error).__name__ == "DDMemoryError":  # by name, since a small theory never loads OxiDD
                raise too_tangled() from None
            raise

    return checked
