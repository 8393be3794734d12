"""Praat's OTGrammar text files, long and short.

Both are one stream of quoted texts, numbers and <choices>. Labels such as `input [1]:` and comments
from `!` to the end of the line are there for people only.
"""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from triggerlab.domains.tableau_rows import Candidate, tableaux_from
from triggerlab.formats.text import read_bytes, read_text
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.spaces.rankings.tableaux import MOST_VIOLATIONS, check_tableaux_size
from triggerlab.support.errors import TriggerlabError, listing

MOST_PRAAT_BYTES = 2**26

_VERSIONS = {"OTGrammar": 0, "OTGrammar 1": 1, "OTGrammar 2": 2}
_TOKEN = re.compile(r'(?:\s++|!.*+|[^\s"<\d+-]\S*+)*+("[^"]*+(?:""[^"]*+)*+"|\S++|\Z)')
_ARROW = re.compile(r"\s*(?:\\->|→)\s*")
_SMALL_CAPITALS = re.compile(r"\\s\{([^{}]*)\}")


class _Stream:
    """The file's values in turn, and the line of the last one taken."""

    def __init__(self, path: str | Path) -> None:
        self.source, self._text = str(path), read_text(path, most=MOST_PRAAT_BYTES)
        self._place, self._counted, self._line = 0, 0, 1

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._place)
        self._counted = self._place
        return self._line

    def fault(self, line: int, problem: str) -> TriggerlabError:
        return TriggerlabError(f"{self.source}, line {line}: {problem}")

    def unsupported(self, feature: str, fix: str) -> TriggerlabError:
        return self.fault(self.line, f"{feature} is not supported. {fix} in Praat, and save it again.")

    def token(self) -> str:
        match = _TOKEN.match(self._text, self._place)
        assert match
        self._place = match.end()
        return match[1]

    def text(self, role: str) -> str:
        token = self.token()
        if not (token.startswith('"') and token.endswith('"') and "\n" not in token and token[1:-1].strip()):
            raise self.damage(f"{role}, in quotes", token)
        return unicodedata.normalize("NFC", token[1:-1].replace('""', '"').strip())

    def number(self, role: str) -> float:
        token = self.token()
        try:
            if math.isfinite(value := float(token)):
                return value
        except ValueError:
            pass
        raise self.damage(role, token)

    def count(self, role: str, least: int = 0) -> int:
        token = self.token()
        if not (token.isdecimal() and len(token) <= 10 and least <= int(token) <= MOST_VIOLATIONS):
            raise self.damage(f"{role} (a whole number, {least} or more)", token)
        return int(token)

    def damage(self, expected: str, token: str) -> TriggerlabError:
        found = repr(token[:40]) if token else "the end of the file"
        return self.fault(self.line, f"expected {expected}, but found {found}. Mend it, or save it again from Praat.")


def read_praat(path: str | Path) -> RankingSpace:
    """The space of all rankings of the file's constraints. The ranking that was saved is called `file`."""
    if read_bytes(path, first=12) == b"ooBinaryFile":
        raise TriggerlabError(f"{path} is a binary Praat file. In Praat, choose 'Save as text file'.")
    stream = _Stream(path)
    names, values = _constraints(stream, _version(stream))
    if stream.count("the number of fixed rankings"):
        raise stream.unsupported("a fixed ranking", "Remove the fixed rankings")
    tableaux = tableaux_from(stream.source, names, _candidates(stream, len(names)), stream.fault)
    if token := stream.token():
        raise stream.damage("nothing after the last tableau", token)
    return RankingSpace(
        name=Path(path).name,
        description=f"Tableaux from Praat, with the constraints {listing(names, most=16)}.",
        tableaux=replace(tableaux, saved_values=np.array(values)),
    )


def _version(stream: _Stream) -> int:
    """Read the heading, up to the constraints."""
    if not (token := stream.token()).startswith('"ooTextFile'):
        raise stream.damage('"ooTextFile"', token)
    kind = stream.text("the kind of object")
    if kind not in _VERSIONS:
        raise stream.unsupported(f"a Praat {kind}", "Select one OTGrammar")
    if _VERSIONS[kind] >= 1 and (strategy := stream.token()) != "<OptimalityTheory>":
        if not re.fullmatch(r"<\w+>", strategy):
            raise stream.damage("a decision strategy such as <OptimalityTheory>", strategy)
        raise stream.unsupported(f"the decision strategy {strategy[1:-1]}", "Set it to OptimalityTheory")
    if _VERSIONS[kind] >= 2 and (leak := stream.number("the leak")):
        raise stream.unsupported(f"a leak of {leak:g}", "Set the leak to 0")
    return _VERSIONS[kind]


def _constraints(stream: _Stream, version: int) -> tuple[list[str], list[float]]:
    count = stream.count("the number of constraints")
    check_tableaux_size(stream.source, constraints=count)
    names, values = [], []
    for _ in range(count):
        names.append(_SMALL_CAPITALS.sub(r"\1", stream.text("a constraint's name")))
        values.append(stream.number(f"the ranking value of {names[-1]}"))
        stream.number(f"the disharmony of {names[-1]}")  # the noise of Praat's last evaluation, no part of a grammar
        if version >= 2 and (plasticity := stream.number(f"the plasticity of {names[-1]}")) != 1:
            raise stream.unsupported(f"a plasticity of {plasticity:g} for {names[-1]} alone", "Set it to 1")
    return names, values


def _candidates(stream: _Stream, width: int) -> Iterator[Candidate]:
    previous = None
    for _ in range(stream.count("the number of tableaus", 1)):
        word = stream.text("an input")
        if word == previous:
            raise stream.fault(stream.line, f"the input {word!r} has two tableaux. Join them, or rename one.")
        previous, count = word, stream.count("the number of candidates", 1)
        check_tableaux_size(stream.source, constraints=width, candidates=count)
        for _ in range(count):
            text = stream.text("a candidate")
            parts = _ARROW.split(text, maxsplit=1)
            overt, full = parts if len(parts) == 2 and all(parts) else (None, text)
            yield Candidate(stream.line, word, full, [stream.count("violations") for _ in range(width)], overt)
