"""When each parameter is set."""

from typing import Any

import polars as pl
from matplotlib.axes import Axes

from triggerlab.commands.simulate.panels import (
    rows_of_scenarios,
    scenario_titles,
    shared_legend,
    tick_sentences,
    titled_panels,
)
from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLUE, GREY, PALE, VERMILION, name_ticks
from triggerlab.views.varied_figure import draw_against_varied
from triggerlab.views.wording import target_phrase

_RANGE_FOR_LOGARITHM = 10
_RIGHT, _WRONG, _UNSET = "mostly set right", "mostly set wrong", "mostly left unset"
_LOOKS: dict[str, dict[str, Any]] = {
    _RIGHT: {"color": BLUE, "marker": "o", "markersize": 7},
    _WRONG: {"color": VERMILION, "marker": "X", "markersize": 8},
    _UNSET: {"color": GREY, "marker": "o", "markersize": 7, "fillstyle": "none"},
}
_IS_UNSET = pl.col("share_set") < 0.5
_FATE = (
    pl.when(_IS_UNSET)
    .then(pl.lit(_UNSET))
    .when(pl.col("set_wrong") > pl.col("set_right"))
    .then(pl.lit(_WRONG))
    .otherwise(pl.lit(_RIGHT))
)


@drawing
def order_figure(canvas: Canvas, tables: SimulationTables) -> None:
    """A panel for each target and learner, on one scale. A parameter is marked by how it ends in most runs."""
    order = tables.order
    height = max(3.0, 1.2 + 0.24 * order["parameter"].n_unique())
    panels = titled_panels(canvas, scenario_titles(tables), len(tables.study.targets), height)
    for axes, rows in zip(panels, rows_of_scenarios(tables, order)):
        _draw_order(axes, rows)
        axes.sharex(panels[0])
    if _spans_a_wide_range(order["median_sentences"]):
        panels[0].set_xscale("log")
    else:
        panels[0].set_xlim(left=-0.02 * panels[0].get_xlim()[1])
    tick_sentences(panels[0].xaxis)
    shared_legend(canvas, panels)
    canvas.title(f"The order of setting in {tables.study.space.name}")


@drawing
def varied_order_figure(canvas: Canvas, tables: SimulationTables) -> None:
    """A line for each parameter, against the first varied value. It has a gap where most runs leave it unset."""
    learner, varied, *others = tables.condition_columns
    order = tables.order.with_columns(pl.when(~_IS_UNSET).then("median_sentences"))
    times = pl.col("median_sentences")
    lateness = order.group_by("parameter", maintain_order=True).agg(gaps=times.null_count(), time=times.mean())
    from_last = lateness.drop_nulls().sort("gaps", "time", descending=True, maintain_order=True).select("parameter")

    groups = order.partition_by("target", learner, *others)
    titles = [_varied_title(tables, rows.row(0, named=True), others) for rows in groups]
    panels = titled_panels(canvas, titles, len(tables.study.targets), height=3.8)
    for axes, rows in zip(panels, groups):
        ordered = from_last.join(rows, "parameter", maintain_order="left_right")  # so the legend reads as the lines do
        draw_against_varied(axes, ordered, varied, "median_sentences", ["parameter"], tables.study.grammar_labels)
        axes.set_ylabel("median sentences until set")
        axes.sharex(panels[0])
        axes.sharey(panels[0])
    if _spans_a_wide_range(order["median_sentences"]):
        panels[0].set_yscale("log")
    tick_sentences(panels[0].yaxis)
    shared_legend(canvas, panels)
    canvas.title(f"When most runs set each parameter in {tables.study.space.name}")


def _draw_order(axes: Axes, rows: pl.DataFrame) -> None:
    marks = rows.with_row_index("place").with_columns(fate=_FATE).drop_nulls("median_sentences")
    for fate, look in _LOOKS.items():
        if (shown := marks.filter(fate=fate)).height:
            axes.plot(shown["median_sentences"], shown["place"], linestyle="none", label=fate, **look)
    shares = rows["set_right"].fill_null(rows["share_set"])
    name_ticks(axes.yaxis, [f"{name} ({share:.0%})" for name, share in zip(rows["parameter"], shares)], most=60)
    axes.set(xlabel="median sentences until set", ylabel="parameter (runs that set it right)")
    axes.set_ylim(rows.height - 0.5, -0.5)
    axes.grid(axis="y", color=PALE)


def _varied_title(tables: SimulationTables, row: dict[str, object], others: list[str]) -> str:
    scenario = tables.study.grid[tables.study.targets.index(str(row["target"]))][0]
    values = "".join(f", {name}={row[name]}" for name in others if row[name] is not None)
    return f"{row['learner']} on {target_phrase(scenario)}{values}"


def _spans_a_wide_range(sentences: pl.Series) -> bool:
    counts = sentences.drop_nulls().to_list()
    return bool(counts) and 0 < _RANGE_FOR_LOGARITHM * min(counts) < max(counts)
