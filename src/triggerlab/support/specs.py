"""Specs: a name and its settings, as in `stress-qi:syllables=2-7` or `NAME:rate=0.1,batch=5`."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from triggerlab.support.errors import TriggerlabError, listing

Found = TypeVar("Found")

_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_LARGEST_COUNT = 10**18


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    name, _, rest = spec.partition(":")
    return name.strip(), split_settings(rest, spec)


def split_settings(text: str, spec: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in filter(str.strip, text.split(",")):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or not value:
            raise TriggerlabError(f"In {spec!r}, {pair.strip()!r} needs a value: write settings as name=value.")
        if key.casefold() in settings:
            raise TriggerlabError(f"{spec!r} sets {key} twice. Keep one.")
        settings[key.casefold()] = value
    return settings


def read_value(label: str, text: str, kind: Any) -> Any:
    """Read a bool, int, float, str, Literal, `float | Literal` or tuple of names joined by '+'."""
    if kind is bool:
        return _read_choice(label, text, _ANSWERS, "yes or no")
    if get_origin(kind) is Literal:
        choices = {str(choice): choice for choice in get_args(kind)}
        return _read_choice(label, text, choices, listing(list(choices), last="or"))
    if get_origin(kind) is Union and get_args(kind)[0] is float and get_origin(get_args(kind)[1]) is Literal:
        return read_value(label, text, get_args(kind)[1] if text.isalpha() else float)
    if kind == tuple[str, ...]:
        return tuple(part.strip() for part in text.split("+"))
    if kind is int:
        return read_count(label, text)
    if kind is float:
        return read_share(label, text)
    if kind is str:
        return text
    raise TriggerlabError(f"{label} cannot be read from text. Annotate it as a bool, int, float, str or Literal.")


def _read_choice(label: str, text: str, choices: dict[str, Any], options: str) -> Any:
    if text in choices:
        return choices[text]
    for spelling, choice in choices.items():
        if spelling.casefold() == text.casefold():
            return choice
    raise TriggerlabError(f"{label} can be {options}, not {text!r}.")


def read_count(label: str, value: str | float, least: int = 0) -> int:
    """A whole number, which may be typed as 1e9, 10^9 or 1_000."""
    try:
        count = Decimal(re.sub(r"^10\^", "1e", str(value)))
        if least <= count <= _LARGEST_COUNT and count == int(count):
            return int(count)
    except InvalidOperation:
        pass
    raise TriggerlabError(f"{label} must be a whole number from {least} to 10^18, not {value!r}.")


def read_share(label: str, value: str | float) -> float:
    """A number, which may be typed as a percentage or a fraction."""
    text = str(value).strip()
    try:
        if text.endswith("%"):
            share = float(Decimal(text[:-1]) / 100)
        else:
            share = float(Fraction(text) if "/" in text else text)
        if math.isfinite(share):
            return share
    except (ArithmeticError, ValueError):
        pass
    raise TriggerlabError(f"{label} must be a number, such as 0.08 or 8%, not {value!r}.")


def find_joined(parts: Sequence[str], find: Callable[[str], Found]) -> list[Found]:
    """Look up names that were cut apart at each '+'. A name such as +V2 has one of its own, and is put together again.

    `find` raises a TriggerlabError for a name that it does not know. The longest name that it does know is taken.
    """
    if not parts:
        return []
    problems = []
    for end in range(len(parts), 0, -1):
        try:
            first = find("+".join(parts[:end]))
        except TriggerlabError as problem:
            problems += [problem] if parts[end - 1] else []
        else:
            return [first, *find_joined(parts[end:], find)]
    raise problems[-1] if problems else TriggerlabError("A + joins two names, and one is missing. Add it.")
