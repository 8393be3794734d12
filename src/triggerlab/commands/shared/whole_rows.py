"""For a paper, the rows that a readable table leaves out to fit a screen."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import polars as pl

from triggerlab.views.document import Block, Table, tables_in, with_tables
from triggerlab.views.export import gathered


def with_every_row(blocks: list[Block], frames: Callable[[], Iterable[pl.DataFrame]]) -> list[Block]:
    """`frames` gives the result's whole table. A document with no table of its own gets that one."""
    if not tables_in(blocks):
        return [*blocks, Table(gathered(frames(), "latex"))]
    return with_tables(blocks, lambda table: _completed(table, frames))


def _completed(table: Table, frames: Callable[[], Iterable[pl.DataFrame]]) -> Table:
    if table.total_rows is None or table.total_rows <= table.frame.height:
        return table
    whole = gathered(frames(), "latex").drop(table.left_out, strict=False)
    if whole.height != table.total_rows:  # it is the start of some other table
        return table
    alike = [name for name, kind in table.frame.schema.items() if whole.schema.get(name) == kind]
    formats = {name: speller for name, speller in table.formats.items() if name in alike}
    return replace(table, frame=whole[alike] if alike == table.frame.columns else whole, title="", formats=formats)
