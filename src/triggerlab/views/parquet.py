"""Parquet, written a row group at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

_ROWS_A_GROUP = 2**17


def write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """The bytes depend on the rows alone, not on how they were cut into frames."""
    groups = _row_groups(frames)
    first = next(groups)
    try:
        if first.height < _ROWS_A_GROUP:
            first.write_parquet(path)
        else:
            _write_through_files(chain([first], groups), path)
    except pl.exceptions.ComputeError as error:
        if "os error" in str(error):  # Polars reports a full disk as an error of its own
            raise OSError(str(error).rpartition(": ")[2]) from error
        raise


def _write_through_files(groups: Iterable[pl.DataFrame], path: Path) -> None:
    """Polars streams only from files, so each group waits in one, on the disk that is to hold the whole."""
    with TemporaryDirectory(prefix=".", dir=path.parent if path.is_file() else None) as folder:
        parts = []
        for number, group in enumerate(groups):
            parts.append(Path(folder, f"{number}.arrow"))
            group.write_ipc(parts[-1], compression="lz4")
        pl.scan_ipc(parts, glob=False).sink_parquet(path, row_group_size=_ROWS_A_GROUP)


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
