"""Success under one theory against success under another."""

import polars as pl
from matplotlib.figure import Figure

from triggerlab.views.figures.style import GREY, new_figure, plain, series, styled

_MOST_NAMED = 32


@styled
def comparison_figure(summary: pl.DataFrame, a: str, b: str) -> Figure:
    figure = new_figure(5.4, 5.2)
    axes, matched = figure.subplots(), summary.drop_nulls(["probability_a", "probability_b"])
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, zorder=0)
    gained = pl.col("traps_gained") > 0
    for position, (label, rows) in enumerate({"no new trap": ~gained, "gains a trap": gained}.items()):
        points = matched.filter(rows)
        look = {**series(position, markers=True), "linestyle": "", "alpha": 0.8 if matched.height < 300 else 0.3}
        axes.plot(points["probability_a"], points["probability_b"], label=label, **look)
    if matched.height <= _MOST_NAMED:
        moved = matched.with_columns(x=pl.col("probability_a").round(2), y=(pl.col("probability_b") * 30).round() / 30)
        for x, y, names in (
            moved.filter((pl.col("x") - pl.col("y")).abs() > 0.03).group_by("x", "y").agg("target_b").rows()
        ):
            place = {"xytext": (-7, 0), "textcoords": "offset points", "ha": "right", "va": "center"}
            axes.annotate(plain(", ".join(names)), (x, y), fontsize=7, **place)  # type: ignore[arg-type]
    axes.set(xlabel=plain(f"chance of success in {a}"), ylabel=plain(f"chance of success in {b}"), aspect="equal")
    axes.set_title("Corresponding targets; below the line, the change hurts")
    axes.legend(loc="upper left")
    return figure
