"""Each grammar's distance to its neighbours against its distance to the rest."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLUE, GREY, PALE, VERMILION, name_ticks, plain
from triggerlab.views.labels import Labels

_MOST_NAMED = 48
_LABELS = {"mdt": "MDT", "gds": "GDS", "jaccard": "Jaccard distance"}


@drawing
def smoothness_figure(canvas: Canvas, summary: pl.DataFrame, labels: Labels, space: str, measure: str) -> None:
    """A few grammars stand side by side; many make a cloud."""
    few = summary.height <= _MOST_NAMED
    if few:
        summary = summary.with_columns(grammar=pl.Series(labels.shorts(summary["grammar"])))
    axes = canvas.axes() if few else canvas.axes(5.6, 5.8)
    (_side_by_side if few else _cloud)(axes, summary, _LABELS[measure])
    axes.set_title(plain(f"{space}: {summary['smooth'].sum():,} of {summary.height:,} grammars are smooth"))
    canvas.legend_of(axes, "lower center", ncols=3)


def _side_by_side(axes: Axes, summary: pl.DataFrame, label: str) -> None:
    places, near, far = np.arange(summary.height), summary["neighbours"], summary["non_neighbours"]
    axes.vlines(places, near, far, color=PALE, zorder=1)
    axes.plot(places, near, "o", color=BLUE, label="neighbours", clip_on=False)
    axes.plot(places, far, "s", color=VERMILION, fillstyle="none", label="non-neighbours", clip_on=False)
    name_ticks(axes.xaxis, summary["grammar"].to_list(), _MOST_NAMED)
    axes.set(xlabel="grammar", ylabel=f"mean {label}", xlim=(-0.7, summary.height - 0.3))
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])


def _cloud(axes: Axes, summary: pl.DataFrame, label: str) -> None:
    points = summary.drop_nulls(["neighbours", "non_neighbours"]).unique(
        ["neighbours", "non_neighbours", "smooth"], maintain_order=True
    )
    crowded = points.height > 300
    look = {
        "markersize": 2.5 if crowded else 4.5,
        "alpha": 0.45 if crowded else 0.8,
        "rasterized": points.height > 5_000,
    }
    for verdict, name, marker, colour in (
        (True, "smooth", "o", BLUE),
        (False, "not smooth", "x", VERMILION),
        (None, "undecided", "^", GREY),
    ):
        group = points.filter(pl.col("smooth").eq_missing(verdict))
        if group.height:
            axes.plot(group["non_neighbours"], group["neighbours"], marker, color=colour, label=name, **look)  # type: ignore[arg-type]
    top = 1.05 * points.select("neighbours", "non_neighbours").to_numpy().max(initial=0) or 1
    axes.plot([0, top], [0, top], "--", color=GREY, linewidth=1, label="equally far")
    axes.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    axes.set(xlabel=f"mean {label} to non-neighbours", ylabel=f"mean {label} to neighbours")
