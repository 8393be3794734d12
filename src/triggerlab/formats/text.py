"""The bytes and the text of a user's file."""

import os

from triggerlab.formats.file import MOST_BYTES, as_file
from triggerlab.support.errors import check_limits


def read_bytes(path: str | os.PathLike[str], *, first: int | None = None) -> bytes:
    return as_file(path).data[:first]


def read_text(path: str | os.PathLike[str], *, most: int = MOST_BYTES) -> str:
    file = as_file(path)
    check_limits(str(file), [(len(file.data), most, "bytes")], "Use a part of it.")
    return file.text
