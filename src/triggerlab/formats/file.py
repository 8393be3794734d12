"""A user's file: its bytes, unpacked if it is gzipped, and its text."""

import gzip
import io
import math
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import charset_normalizer

from triggerlab.support.errors import TriggerlabError, check_limits

MOST_BYTES = 2**30

_BYTES_A_READ = 2**24
_OPENING = 2**14
_UNICODE = ["utf_8", "utf_16", "utf_32"]
_WITH_SHEET = re.compile(r"(?P<book>.+\.(xls[xmb]?|ods)(\.gz)?):(?P<sheet>[^:]+)", re.IGNORECASE)


class File:
    """What the user should know about how it was read gathers in `notices`."""

    def __init__(self, path: str | os.PathLike[str], data: bytes | None = None) -> None:
        """`BOOK.xlsx:SHEET` is one worksheet. With `data`, nothing is on disk and `path` is only what to call it."""
        self._path = os.fspath(path)
        on_disk, self.sheet = split_sheet(self._path)
        self.data = _read_bytes(on_disk) if data is None else data
        self.notices: list[str] = []

    def __fspath__(self) -> str:
        return self._path

    def __str__(self) -> str:
        return self._path

    @property
    def ending(self) -> str:
        return ending_of(self)

    @cached_property
    def opening(self) -> bytes:
        """The ASCII at the start, which is the same in every encoding."""
        return self.data[:_OPENING].translate(None, bytes([0, *range(128, 256)]))

    @property
    def text(self) -> str:
        """Every line ends in a plain line feed."""
        # A sample of one byte turns guessing off: the first encoding that fits the whole file is taken.
        match = charset_normalizer.from_bytes(
            self.data,
            cp_isolation=[*_UNICODE, "cp1252"],
            steps=1,
            chunk_size=1,
            threshold=math.inf,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise TriggerlabError(f"{self} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8 or as .xlsx.")
        text = str(match)
        if match.encoding not in _UNICODE and not text.isascii():
            self.notices.append(self._encoding_notice(text))
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def _encoding_notice(self, text: str) -> str:
        example = next(line for line in io.StringIO(text, newline=None) if not line.isascii())
        first = next(place for place, letter in enumerate(example) if not letter.isascii())
        excerpt = example[max(first - 20, 0) : first + 20].rstrip("\n")
        return (
            f"{self} is not Unicode, so its encoding was taken to be Windows-1252, as in {excerpt!r}. In any other "
            "encoding, letters come out wrong and different forms may merge: then save it as UTF-8."
        )

    @contextmanager
    def adding_notices_to_errors(self) -> Iterator[None]:
        """Add the notices to any refusal, since a wrong encoding may be its true cause."""
        try:
            yield
        except TriggerlabError as error:
            error.args = (" ".join([str(error), *dict.fromkeys(self.notices)]),)
            raise


def ending_of(path: str | os.PathLike[str]) -> str:
    """Such as '.conllu', whether or not '.gz' follows."""
    return Path(os.fspath(path).casefold().removesuffix(".gz")).suffix


def split_sheet(name: str) -> tuple[str, str | None]:
    """The file on disk, and the worksheet that follows its name, if one does."""
    parts = _WITH_SHEET.fullmatch(name)
    return (parts["book"], parts["sheet"]) if parts and not os.access(name, os.F_OK) else (name, None)


def as_file(source: str | os.PathLike[str]) -> File:
    return source if isinstance(source, File) else File(source)


def _read_bytes(name: str) -> bytes:
    path = Path(name)
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise TriggerlabError(f"{name} is a folder, pipe or device. Give the name of a saved file.")
        check_size(name, size, "bytes")
        data = path.read_bytes()
    except OSError as error:
        raise TriggerlabError(f"Cannot read {name}: {error.strerror}. Check the name and the folder.") from error
    return _gunzip(name, data) if data.startswith(b"\x1f\x8b") else data


def _gunzip(name: str, packed: bytes) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(packed)) as stream:
            while piece := stream.read(_BYTES_A_READ):
                check_size(name, unpacked.tell() + len(piece), "unpacked bytes")
                unpacked.write(piece)
    except (OSError, EOFError, zlib.error) as error:
        raise TriggerlabError(f"{name} is gzipped, but is cut short or damaged. Copy or pack it again.") from error
    return unpacked.getvalue()


def check_size(name: str, size: int, unit: str) -> None:
    check_limits(name, [(size, MOST_BYTES, unit)], "Use a part of it.")
