"""Plain text with a sentence a line, as `generate` writes it and as language models read it."""

import re
from collections import Counter
from unicodedata import normalize

from triggerlab.core.environment import Input
from triggerlab.formats.file import File
from triggerlab.support.errors import TriggerlabError, counted

_HEADING = re.compile(rb'(?im)(^|[,;|"]) *(forms?|overt|sentence|weight|count|frequency) *($|[,;|"\r])')
_AMOUNTS = (b"weight", b"count", b"frequency")
_BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")


def is_plain_text(file: File) -> bool:
    """A .txt file that is no table: it has no heading, and no tab between two cells."""
    has_cells = re.search(rb"\S *\t[\t ]*\S", file.opening) or re.match(rb'\s*\[?\s*\{\s*"', file.opening)
    return file.ending == ".txt" and not (has_cells or _has_heading(file) or file.data.startswith(_BINARY))


def _has_heading(file: File) -> bool:
    """A sentence may be the one word `count` or `form`. Only the second could head a table, and then only once."""
    lines = Counter(line.strip().lower() for line in file.opening.splitlines() if _HEADING.search(line))
    return any(not line.isalpha() or (count == 1 and line not in _AMOUNTS) for line, count in lines.items())


def read_sentences(file: File) -> Input:
    """Tokens are parted by white space, and blank lines are passed over."""
    counts: Counter[str] = Counter()
    for line, count in Counter(normalize("NFC", file.text).split("\n")).items():
        counts[" ".join(line.replace("\ufeff", "").split())] += count
    del counts[""]
    if not counts:
        raise TriggerlabError(f"{file} is empty. Check that it was saved.")
    note = f"{counted(counts.total(), 'sentence')}, one a line, with {len(counts):,} distinct."
    return Input(dict(counts), str(file), note)
