"""Success under one theory against success under another."""

import polars as pl
from matplotlib.axes import Axes

from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import GREY, name_ticks, plain, series

_MOST_NAMED = 40


@drawing
def comparison_figure(canvas: Canvas, summary: pl.DataFrame, a: str, b: str, *, sampled: bool) -> None:
    matched = summary.drop_nulls(["probability_a", "probability_b"])
    named = 0 < matched.height <= _MOST_NAMED
    axes = canvas.axes(6.4, 1.6 + 0.24 * matched.height) if named else canvas.axes(5.4, 5.4)
    (_draw_shifts if named else _draw_scatter)(axes, matched, plain(a), plain(b))
    axes.set_title("What the change of theory does to each target" + (", sampled" if sampled else ""))
    canvas.legend_of(axes, "lower center", ncols=2)


def _draw_shifts(axes: Axes, matched: pl.DataFrame, a: str, b: str) -> None:
    rows = range(matched.height)
    axes.hlines(rows, matched["probability_a"], matched["probability_b"], color=GREY, linewidth=1)
    axes.plot(matched["probability_a"], rows, "o", color=series(0)["color"], markersize=9, fillstyle="none", label=a)
    axes.plot(matched["probability_b"], rows, "s", color=series(1)["color"], label=b)
    names = [f"{first} → {second}" for first, second in matched.select("target_a", "target_b").iter_rows()]
    name_ticks(axes.yaxis, names, most=_MOST_NAMED)
    axes.set(xlabel="chance of success", xlim=(-0.03, 1.03), ylim=(matched.height - 0.5, -0.5))


def _draw_scatter(axes: Axes, matched: pl.DataFrame, a: str, b: str) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, zorder=0)
    gained = pl.col("traps_gained") > 0
    for position, (label, rows) in enumerate({"no new trap": ~gained, "gains a trap": gained}.items()):
        points, look = matched.filter(rows), {**series(position, markers=True), "linestyle": "", "alpha": 0.5}
        axes.plot(points["probability_a"], points["probability_b"], label=label, **look)
    axes.set(xlabel=f"chance of success in {a}", ylabel=f"chance of success in {b}", aspect="equal")
