"""Keeping a result from being written over a file that it was made from."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from triggerlab.support.errors import TriggerlabError

_DESTINATIONS = ("output", "plot")


def refuse_overwriting(destinations: Sequence[str | os.PathLike[str] | None], given: Mapping[str, object]) -> None:
    """Refuse any destination that is a file which one of the `given` options names."""
    sources = [value for name, value in given.items() if name not in _DESTINATIONS]
    if "file" in given:  # `corpus` reads the tables in a folder
        folders = [Path(path).resolve() for path in _paths_in(given["file"]) if path]
        tables = [Path(path) for path in destinations if path and Path(path).suffix not in (".png", ".svg", ".pdf")]
        sources += [table for table, folder in product(tables, folders) if folder in table.resolve().parents]
    for source, destination in product(_paths_in(sources), filter(None, destinations)):
        if _is_same_file(source, destination):
            raise TriggerlabError(f"{destination} is also being read, and would be lost. Write to another file.")


def _is_same_file(source: str, destination: str | os.PathLike[str]) -> bool:
    try:
        return Path(destination).is_file() and Path(source).samefile(destination)
    except (OSError, ValueError):  # most options are not files
        return False


def _paths_in(value: object) -> Iterator[str]:
    """Whatever may be a path, also within text such as script.py:name, a.csv:0.7, a.csv@5000 or english=a.csv."""
    if isinstance(value, str):
        beginnings = [0, *(mark.end() for mark in re.finditer("=", value))]
        ends = [len(value), *(mark.start() for mark in re.finditer("[:@]", value))]
        for beginning, end in product(beginnings, ends):
            yield value[beginning:end]
    elif isinstance(value, os.PathLike):
        yield os.fspath(value)
    elif isinstance(value, Mapping):
        yield from _paths_in(list(value.values()))
    elif isinstance(value, list | tuple | set):
        for each in value:
            yield from _paths_in(each)
