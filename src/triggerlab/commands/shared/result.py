"""What every command returns: a table for programs, a document for people and, often, a figure."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TextIO, TypeVar

import polars as pl

from triggerlab.support.errors import TriggerlabError, listing, unknown
from triggerlab.support.files import replacing
from triggerlab.support.version import VERSION
from triggerlab.views.document import Block, DrawnDerivation, Note, Table, with_tables
from triggerlab.views.export import (
    BINARY_FORMATS,
    ENDINGS,
    TEXT_FORMATS,
    format_of,
    whole_frame,
    write_binary,
    write_text,
)
from triggerlab.views.labels import Labels
from triggerlab.views.panels import Panels
from triggerlab.views.terminal import encodable, print_document

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SomeResult = TypeVar("SomeResult", bound="Result")

FIGURE_ENDINGS = {".png": "png", ".svg": "svg", ".pdf": "pdf"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """What every command returns. It prints as the command does, and shows as HTML in a notebook."""

    # Subclasses give `frames` and `blocks`, and `plot` if there is a figure.

    scenario: dict[str, Any] = field(default_factory=dict)  #: The space and options that were used.
    seed: int | None = None  #: The seed, if something was sampled.
    notices: tuple[str, ...] = ()  #: What the reader should know even when the output is CSV.
    version: str = VERSION  #: The version of triggerlab that made it.
    labels: Labels = field(default_factory=Labels)  # what its grammars are called

    endings: ClassVar[dict[str, str]] = {**ENDINGS, ".html": "html"}

    def frames(self) -> Iterator[pl.DataFrame]:
        """The whole table that the options ask for, in one or more pieces."""
        raise NotImplementedError

    def blocks(self) -> list[Block]:
        """The verdict, and then what supports it."""
        raise NotImplementedError

    def plot(self, ax: Panels = None) -> "Figure":
        """The result as a Matplotlib figure.

        Args:
            ax: Axes of your own to draw on, in your own style. One gets the figure's first panel. A list gets the
                panels in turn, with None for any to leave out. The figure that they stand in is returned.
        """
        raise TriggerlabError("This result has no figure. Leave out --plot.")

    @property
    def table(self) -> pl.DataFrame:
        """The whole table, as `--format csv` gives it."""
        return pl.concat(self._labelled_frames())

    @property
    def verdict(self) -> str:
        """The opening sentences of the readable result."""
        return str(self.blocks()[0])

    @property
    def exit_status(self) -> int:
        return 0

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format == "html":
            from triggerlab.views.markup import html_page

            print(html_page("triggerlab", self._repr_html_()), file=stream)
        elif format not in TEXT_FORMATS:
            raise unknown("format", format, TEXT_FORMATS)
        elif format == "table":
            print_document(self._document(), stream)
        elif format == "latex":
            from triggerlab.views.latex.tables import latex_document

            blocks = with_tables(_with_every_row(self.blocks(), self.frames), self.labels.readable)
            print(latex_document(blocks), file=stream)
        else:
            write_text(self._labelled_frames(), format, stream)

    def text(self, format: str = "table") -> str:
        """The result as a table for people, or as csv, tsv, json, jsonl, markdown or latex."""
        stream = io.StringIO()
        self.write(stream, format)
        return stream.getvalue()

    def save(self, path: str | Path, format: str | None = None) -> None:
        """Write the table, or for .png, .svg and .pdf the figure. The file is whole or untouched."""
        format = format or format_of(path, {**self.endings, **FIGURE_ENDINGS})
        if format in FIGURE_ENDINGS.values() and format_of(path, FIGURE_ENDINGS) != format:
            raise TriggerlabError(f"A figure goes by its file's ending. Name the file .{format}, not {path}.")
        with replacing(path) as draft:
            if format in FIGURE_ENDINGS.values():
                from triggerlab.views.figure_style import save_figure

                save_figure(self.plot(), draft)
            elif format in BINARY_FORMATS:
                write_binary(self._labelled_frames(), format, draft)
            else:
                with draft.open("w", encoding="utf-8", newline="") as stream:
                    self.write(stream, format)

    def _labelled_frames(self) -> Iterator[pl.DataFrame]:
        return map(self.labels.added, self.frames())

    def _document(self) -> list[Block]:
        blocks = with_tables(self.blocks(), self.labels.readable)
        if not (parameters := self.scenario.get("parameters")):
            return blocks
        return [*blocks, Note(f"Parameters read from {self.scenario['space']}: {listing(parameters, most=30)}.")]

    def __repr__(self) -> str:
        text = "\n".join([self.text().rstrip("\n"), *self.notices])
        return encodable(text, getattr(sys.stdout, "encoding", None) or "utf-8")  # so that `print` cannot fail

    def _repr_html_(self) -> str:
        from triggerlab.views.markup import notebook_html

        return notebook_html([*self._document(), *self.notices])


def whole_table(make: Callable[[SomeResult], pl.DataFrame]) -> "cached_property[pl.DataFrame]":
    """A result's table, as an attribute. It is made once, and gets the `label` of each target."""
    return cached_property(wraps(make)(lambda result: result.labels.added(make(result))))


def _with_every_row(blocks: list[Block], frames: Callable[[], Iterable[pl.DataFrame]]) -> list[Block]:
    """For a paper, from the result's whole table in `frames`. A document with no table or tree gets that one."""
    if not any(isinstance(block, Table | DrawnDerivation) for block in blocks):
        return [*blocks, Table(whole_frame(frames(), "latex"))]
    return with_tables(blocks, lambda table: _with_all_rows(table, frames))


def _with_all_rows(table: Table, frames: Callable[[], Iterable[pl.DataFrame]]) -> Table:
    if table.total_rows is None or table.total_rows <= table.frame.height:
        return table
    whole = whole_frame(frames(), "latex").drop(table.left_out, strict=False)
    if whole.height != table.total_rows:  # it is the start of some other table
        return table
    alike = [name for name, kind in table.frame.schema.items() if whole.schema.get(name) == kind]
    formats = {name: speller for name, speller in table.formats.items() if name in alike}
    return replace(table, frame=whole[alike] if alike == table.frame.columns else whole, title="", formats=formats)
