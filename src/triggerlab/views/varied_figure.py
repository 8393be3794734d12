"""Curves whose axis is the value that --vary names."""

from collections.abc import Sequence

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from triggerlab.views.figure_style import name_ticks, plain, series
from triggerlab.views.labels import Labels

_RANGE_FOR_LOGARITHM = 50


def draw_against_varied(
    axes: Axes,
    table: pl.DataFrame,
    varied: str,
    measure: str,
    lines: Sequence[str],
    labels: Labels,
    band: tuple[str, str] | None = None,
) -> None:
    """A line for each combination of the columns `lines`. A learner that lacks the varied setting gets a level one."""
    values = table[varied].drop_nulls().unique(maintain_order=True)
    is_numeric = values.dtype.is_numeric()
    table = table.sort(varied, maintain_order=True) if is_numeric else table
    for position, rows in enumerate(table.partition_by(lines)):
        label, heights = plain(_line_name(rows, lines, labels)), rows[measure].to_numpy()
        if rows[varied].has_nulls():
            axes.axhline(heights[0], label=label, **series(position))
            continue
        places = rows[varied].to_list() if is_numeric else list(map(values.to_list().index, rows[varied]))
        look = series(position, markers=True)
        axes.plot(places, heights, label=label, **look)
        if band:
            low, high = band
            axes.fill_between(places, rows[low], rows[high], color=look["color"], alpha=0.2, linewidth=0)
    axes.set_xlabel(plain(varied))
    if values.is_empty():
        return
    if is_numeric:
        _scale(axes, values)
    else:
        name_ticks(axes.xaxis, values.to_list())


def _line_name(rows: pl.DataFrame, lines: Sequence[str], labels: Labels) -> str:
    first = rows.row(0, named=True)
    given = [name for name in lines if first[name] is not None]
    spellers = {"learner": labels.learner, "target": labels.title, "parameter": str}
    return ", ".join(spellers[name](first[name]) if name in spellers else f"{name}={first[name]}" for name in given)


def _scale(axes: Axes, values: pl.Series) -> None:
    least, most = min(values), max(values)
    if least > 0 and most / least >= _RANGE_FOR_LOGARITHM:
        axes.set_xscale("log")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=values.dtype.is_integer()))
