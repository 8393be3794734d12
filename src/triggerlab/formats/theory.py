"""Telling a theory file from others, and opening it. Its lines are read in `grammars/theory/reading/`."""

import re
from typing import TYPE_CHECKING

from triggerlab.formats.file import File
from triggerlab.support.errors import TriggerlabError, check_limits

if TYPE_CHECKING:
    from triggerlab.grammars.listed.space import Space
    from triggerlab.grammars.theory.space import TheorySpace

MOST_BYTES = 2**20

_DOCUMENTS = (".docx", ".doc", ".rtf", ".odt")  # of all spaces, only a theory is written in a word processor


def is_theory(file: File) -> bool:
    """By its ending or, since Notepad adds .txt to a name, by a line that declares a parameter."""
    declaration = rb"(?im)^[ \t]*parameter +[^\s,;]+ *([,:;#].*)?\r?$"
    is_text = file.ending in ("", ".txt") and not re.search(rb"(?im)^grammar[,;\t]", file.opening)
    return file.ending in (".theory", ".gr", *_DOCUMENTS) or (is_text and bool(re.search(declaration, file.opening)))


def read_theory_file(file: File) -> "Space | TheorySpace":
    from triggerlab.grammars.theory.loading import space_of, theory_space

    if file.data.startswith((b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0")):
        raise TriggerlabError(f"{file} is a word processor's document. Use Save As, and choose plain text in UTF-8.")
    _check_size(str(file), len(file.data))
    if file.ending == ".gr":
        from triggerlab.grammars.theory.reading.switches import read_switched_rules

        return space_of(read_switched_rules(file.text, str(file)), str(file))
    return theory_space(file.text, str(file))


def read_theory_text(text: str, name: str) -> "Space | TheorySpace":
    from triggerlab.grammars.theory.loading import theory_space

    _check_size(name, len(text.encode(errors="replace")))
    return theory_space(text, name)


def _check_size(name: str, size: int) -> None:
    check_limits(name, [(size, MOST_BYTES, "bytes")], "Use a part of the theory.")
