"""When each parameter is set, and how it moves: a panel for each target and learner."""

import math
from textwrap import fill
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from triggerlab.commands.simulate.parameter_words import measure_phrase
from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.core.scenario import Scenario
from triggerlab.support.errors import TooLargeError
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLUE, GREY, PALE, VERMILION, name_ticks, plain, series
from triggerlab.views.wording import target_phrase

_MOST_PANELS = 24
_PANELS_A_ROW = 3
_EARLY = 0.1  # learning is early if half of it is over within this share of the sentences
_ORDER_LOOKS: dict[bool, tuple[str, dict[str, Any]]] = {
    False: ("mostly set right", {"color": BLUE, "marker": "o", "markersize": 7}),
    True: ("mostly set wrong", {"color": VERMILION, "marker": "X", "markersize": 8}),
}


@drawing
def order_figure(canvas: Canvas, tables: SimulationTables) -> None:
    """When each parameter is set, marked by how it is set in most of the runs that set it."""
    panels = _panels(canvas, tables, tables.order, height=max(3.0, 1.2 + 0.24 * tables.order["parameter"].n_unique()))
    handles = {}
    for axes, _, rows in panels:
        rows = rows.with_row_index("place").with_columns(wrong=pl.col("set_wrong").fill_null(0) > pl.col("set_right"))
        for is_wrong, (label, look) in _ORDER_LOOKS.items():
            shown = rows.filter(pl.col("wrong").fill_null(False) == is_wrong).drop_nulls("median_sentences")
            if shown.height:
                [handles[label]] = axes.plot(shown["median_sentences"], shown["place"], linestyle="none", **look)
        shares = rows["set_right"].fill_null(rows["share_set"])
        name_ticks(axes.yaxis, [f"{name} ({share:.0%})" for name, share in zip(rows["parameter"], shares)], most=60)
        axes.set(ylim=(rows.height - 0.5, -0.5), ylabel="parameter (runs that set it right)")
        axes.grid(axis="y", color=PALE)
        medians = rows["median_sentences"].drop_nulls().to_list()
        _show_sentences(axes, logarithmic=bool(medians) and 0 < min(medians) < _EARLY * max(medians))
        if axes.get_xscale() == "linear":
            axes.set_xlim(left=-0.02 * axes.get_xlim()[1])
        axes.set_xlabel("median sentences until set")
    canvas.legend(handles.values(), handles.keys())
    canvas.title(f"The order of setting in {tables.study.space.name}")


@drawing
def development_figure(canvas: Canvas, tables: SimulationTables) -> None:
    development = tables.development
    panels = _panels(canvas, tables, development, height=3.5)
    names = development["parameter"].unique(maintain_order=True)
    looks = {name: series(position) for position, name in enumerate(names)}
    is_early = any(_is_early(curves) for _, _, curves in panels if curves.height)
    handles = {}
    for axes, scenario, curves in panels:
        shown = curves.filter(pl.col("sentences") > 0) if is_early else curves
        for rows in shown.partition_by("parameter"):
            name = rows["parameter"][0]
            [handles[name]] = axes.plot(rows["sentences"], rows["mean"], **looks[name])
            low, high = rows["low"].to_numpy(), rows["high"].to_numpy()
            axes.fill_between(rows["sentences"], low, high, color=looks[name]["color"], alpha=0.18, linewidth=0)
        for before, _ in scenario.later:
            axes.axvline(before, color=GREY, linewidth=0.8, zorder=0)
        axes.set_ylabel(measure_phrase(scenario.learner).removeprefix("the "))
        if not scenario.learner.needs_tableaux:
            axes.set_ylim(-0.02, 1.02)
        _show_sentences(axes, logarithmic=is_early)
    canvas.legend(handles.values(), map(plain, handles), ncols=1 + len(handles) // 20)
    canvas.title(f"Development in {tables.study.space.name}, with 95% intervals")


def _panels(
    canvas: Canvas, tables: SimulationTables, table: pl.DataFrame, height: float
) -> list[tuple[Axes, Scenario, pl.DataFrame]]:
    """A titled panel for each scenario, with its rows of the table."""
    study = tables.study
    if len(study.scenarios) > _MOST_PANELS:
        raise TooLargeError(
            f"The figure has a panel for each target and learner, up to {_MOST_PANELS}, and this would be "
            f"{len(study.scenarios):,}. Choose some with --target, or draw from the table."
        )
    across = len(study.conditions) if 1 < len(study.conditions) <= 4 else min(len(study.scenarios), _PANELS_A_ROW)
    down = math.ceil(len(study.scenarios) / across)
    count = len(study.scenarios)
    grid = canvas.panels(count, 2.4 + 4.6 * across, 0.9 + height * down, needed=count, ncols=across)
    rows_of = table.partition_by(tables.labels.columns, as_dict=True)
    panels = []
    for number, (axes, scenario, condition) in enumerate(zip(grid, study.scenarios, study.condition_of)):
        title = f"{condition.title} on {target_phrase(scenario)}".replace(">>", " >> ")
        axes.set_title(plain(fill(title, 48, break_on_hyphens=False)))
        panels.append((axes, scenario, rows_of.get(tables.labels.row(number), table.clear())))
    return panels


def _is_early(curves: pl.DataFrame) -> bool:
    """By how far all the curves of one scenario have moved."""
    means = curves.pivot("parameter", index="sentences", values="mean")
    sentences, heights = means["sentences"].to_numpy(), means[:, 1:].to_numpy()
    if len(sentences) < 3:
        return False
    moved = np.abs(np.diff(heights, axis=0)).sum(axis=1).cumsum()
    halfway = sentences[1:][moved.searchsorted(moved[-1] / 2)]
    return bool(halfway <= _EARLY * sentences[-1])


def _show_sentences(axes: Axes, *, logarithmic: bool) -> None:
    axes.set_xlabel("sentences heard")
    if logarithmic:
        axes.set_xscale("log")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
