"""Parquet, written a row group at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import polars as pl

_ROWS_A_GROUP = 2**17


def write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """The bytes depend on the rows alone, not on how they were cut into frames."""
    groups = _row_groups(frames)
    first = next(groups)
    if first.height < _ROWS_A_GROUP:
        first.write_parquet(path)
    else:
        source = pl.io.plugins.register_io_source(lambda *_: chain([first], groups), schema=first.schema)
        source.sink_parquet(path, row_group_size=_ROWS_A_GROUP)


def _row_groups(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting, rows = [], 0
    for frame in frames:
        waiting.append(frame)
        rows += frame.height
        while rows >= _ROWS_A_GROUP:
            whole = pl.concat(waiting, rechunk=False)
            yield whole.head(_ROWS_A_GROUP).rechunk()
            waiting, rows = [whole.slice(_ROWS_A_GROUP)], rows - _ROWS_A_GROUP
    yield pl.concat(waiting, rechunk=True)
