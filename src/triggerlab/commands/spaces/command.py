"""`spaces`: the built-in spaces and their settings."""

from collections.abc import Iterator

import polars as pl

from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.domains.catalogue import SPACES
from triggerlab.views.document import Block, Note, Table

EXAMPLES = ("spaces", "spaces --format markdown")


@command()
def spaces() -> "Spaces":
    """What each built-in space describes, its settings with their defaults, and its source."""
    return Spaces()


class Spaces(Result):
    def frames(self) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(
            {
                "space": name,
                "summary": entry.summary,
                "settings": ",".join(f"{key}={default}" for key, default in entry.settings.items()) or None,
                "source": entry.source,
            }
            for name, entry in SPACES.items()
        )

    def blocks(self) -> list[Block]:
        return [
            f"There are {len(SPACES)} built-in spaces. `triggerlab show v2` describes one.",
            Table(self.table),
            Note(
                "A setting follows the name, as in stress-qi:syllables=2-7. Your own space can stand wherever these "
                "do: a .theory file, a CSV, TSV or xlsx table, an OTSoft or Praat file, or script.py:name."
            ),
        ]
