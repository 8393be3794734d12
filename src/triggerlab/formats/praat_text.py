"""The values in a Praat text file, long or short.

Both are one stream of quoted texts, numbers and <choices>. Labels such as `input [1]:` and comments
from `!` to the end of the line are there for people only.
"""

import math
import re
import unicodedata

from triggerlab.formats.file import File
from triggerlab.support.errors import TriggerlabError

_TOKEN = re.compile(r'(?:\s++|!.*+|[^\s"<\d+-]\S*+)*+("[^"]*+(?:""[^"]*+)*+"|\S++|\Z)')


class PraatText:
    """The file's values in turn, and the line of the last one taken."""

    def __init__(self, file: File) -> None:
        if file.data.startswith(b"ooBinaryFile"):
            raise TriggerlabError(f'{file} is a binary Praat file. In Praat, choose "Save as text file".')
        self.source, self._text = str(file), file.text
        self._place, self._counted, self._line = 0, 0, 1
        if not (token := self.token()).startswith('"ooTextFile'):
            raise self.damage('"ooTextFile"', token)
        self.kind, _, version = self.text("the kind of object").partition(" ")
        self.version = int(version) if version.isdecimal() else 0

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._place)
        self._counted = self._place
        return self._line

    def token(self) -> str:
        match = _TOKEN.match(self._text, self._place)
        assert match
        self._place = match.end()
        return match[1]

    def text(self, role: str) -> str:
        """It may be empty, or have a line break in it."""
        token = self.token()
        if len(token) < 2 or not (token.startswith('"') and token.endswith('"')):
            raise self.damage(f"{role}, in quotes", token)
        return unicodedata.normalize("NFC", token[1:-1].replace('""', '"').strip())

    def number(self, role: str, least: float = -math.inf, most: float = 1e300) -> float:
        token = self.token()
        try:
            if math.isfinite(value := float(token)) and least <= value <= most:
                return value
        except ValueError:
            pass
        raise self.damage(role, token)

    def count(self, role: str, least: int = 0) -> int:
        token = self.token()
        if not (token.isdecimal() and len(token) <= 10 and least <= int(token)):
            raise self.damage(f"{role} (a whole number, {least} or more)", token)
        return int(token)

    def end(self, last: str) -> None:
        if token := self.token():
            raise self.damage(f"nothing after the last {last}", token)

    def fault(self, line: int, problem: str) -> TriggerlabError:
        return TriggerlabError(f"{self.source}, line {line}: {problem}")

    def damage(self, expected: str, token: str) -> TriggerlabError:
        found = repr(token[:40]) if token else "the end of the file"
        return self.fault(self.line, f"expected {expected}, but found {found}. Correct it, or save it again in Praat.")
