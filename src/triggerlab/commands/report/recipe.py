"""The words that repeat a result: a command line or, for objects made in Python, a call."""

import os
import re
import shlex
from dataclasses import dataclass

from triggerlab.commands.shared.loading import SpaceLike, several

_EXPANDED = re.compile(r'[$`"!]|\\(\\|$)')


@dataclass(frozen=True)
class _Variable:
    """Stands in a call for an object that has no spelling."""

    name: str

    def __repr__(self) -> str:
        return self.name


def recipe(command: str, space: SpaceLike, **options: object) -> str:
    """Options that are None or empty are left out, and True is a flag."""
    given = {name: [_spelled(name, each) for each in several(value)] for name, value in options.items()}
    first = _spelled("space", space)
    if any(isinstance(each, _Variable) for values in ([first], *given.values()) for each in values):
        keywords = [f"{name}={each[0] if len(each) == 1 else each!r}" for name, each in given.items() if each]
        return f"triggerlab.{command}({', '.join([repr(first), *keywords])})"
    flags = {name: "-o" if name == "output" else f"--{name}" for name in given}
    words = ["triggerlab", command, f"./{first}" if str(first).startswith("-") else str(first)]
    for name, values in given.items():
        for value in values:
            words += [flags[name]] if value is True else [flags[name], str(value)]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Double quotes serve in cmd.exe as well as in a POSIX shell, unless the word has something that they expand."""
    posix = shlex.quote(word)
    return word if posix == word else posix if _EXPANDED.search(word) else f'"{word}"'


def _spelled(name: str, value: object) -> str | int | float | _Variable:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value if isinstance(value, str | int | float) else _Variable(name)
