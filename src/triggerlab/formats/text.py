"""The bytes and the text of a user's file."""

import math
import re
from pathlib import Path

import charset_normalizer

from triggerlab.support.errors import TriggerlabError, check_limits

MOST_BYTES = 2**30
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_PARTLY_UTF_8 = rb"[\xc2-\xcc][\x80-\xbf]|\xe2[\x80-\xbf]{2}"  # accents, IPA and symbols


def read_bytes(path: str | Path, *, first: int = -1, most: int = MOST_BYTES) -> bytes:
    """A whole file of at most `most` bytes, or its `first` few."""
    file = Path(path)
    try:
        size = file.stat().st_size
        if not file.is_file():
            raise TriggerlabError(f"{path} is a folder, pipe or device. Give the name of a saved file.")
        check_limits(str(path), [(size, most, "bytes")], "Use a part of it.")
        with file.open("rb") as stream:
            return stream.read(first)
    except OSError as error:
        raise TriggerlabError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from error


def read_text(path: str | Path, *, most: int = MOST_BYTES) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with every line ending in a plain line feed."""
    # A sample of one byte turns guessing off: the first encoding that fits the whole file is taken.
    data = read_bytes(path, most=most)
    match = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=math.inf, preemptive_behaviour=False
    ).best()
    try:
        text = "\0" if match is None else str(match)
    except UnicodeError:
        text = "\0"
    if "\0" in text or (match and match.encoding == "cp1252" and re.search(_PARTLY_UTF_8, data)):
        raise TriggerlabError(f"{path} is not all UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8 or as .xlsx.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
