"""What all of `show`'s results share: where a space has a theory file, that file can be written out."""

from dataclasses import dataclass
from typing import ClassVar, TextIO

from triggerlab.commands.shared.result import Result
from triggerlab.support.errors import TriggerlabError

THEORY = "theory"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Shown(Result):
    theory_text: str | None = None

    endings: ClassVar[dict[str, str]] = {**Result.endings, ".theory": THEORY}

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format != THEORY:
            super().write(stream, format)
        elif self.theory_text is None:
            raise TriggerlabError(
                f"{self.scenario['space']} is not written as rules, so it has no theory file. "
                "To save its languages, use --forms -o FILE.csv."
            )
        else:
            stream.write(self.theory_text)
