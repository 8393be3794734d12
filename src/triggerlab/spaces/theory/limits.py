"""The limit on decision diagrams, and the refusal when it is reached."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from triggerlab.support.errors import TooLargeError

MOST_NODES = 2**23

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def too_tangled() -> TooLargeError:
    return TooLargeError(
        f"This theory's decision diagrams outgrow the limit of {MOST_NODES:,} nodes. Fix some parameters with "
        "`illegal` lines, or let each condition mention fewer parameters."
    )


def within_node_limit(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """For any function that makes diagrams. When OxiDD's table of nodes is full, it raises a kind of MemoryError."""

    @wraps(function)
    def guarded(*arguments: Arguments.args, **options: Arguments.kwargs) -> Returned:
        try:
            return function(*arguments, **options)
        except MemoryError:
            raise too_tangled() from None

    return guarded
