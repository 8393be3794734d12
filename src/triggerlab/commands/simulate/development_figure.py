"""How each parameter moves as learners hear more sentences."""

import math
from textwrap import fill

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from triggerlab.commands.simulate.panels import (
    rows_of_scenarios,
    scenario_titles,
    shared_legend,
    tick_sentences,
    titled_panels,
)
from triggerlab.commands.simulate.parameter_words import measure_phrase
from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.core.scenario import Scenario
from triggerlab.support.arrays import Array
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import COLOURS, GREY, plain, series

_EARLY = 0.1  # learning is early if half of it is over within this share of the sentences
_NEGLIGIBLE = 0.01  # of all the movement
_SMALL_PANELS_A_ROW = 5
_SHARES = (-0.02, 1.02)


@drawing
def development_figure(canvas: Canvas, tables: SimulationTables) -> None:
    """A panel for each target and learner. If there are more parameters than colours, a panel for each of those."""
    scenarios = tables.study.scenarios
    curves = rows_of_scenarios(tables, tables.development)
    first = _start_of_logarithmic_axis(curves)
    if first:
        curves = [rows.filter(pl.col("sentences") >= first) for rows in curves]
    names = tables.development["parameter"].unique(maintain_order=True).to_list()
    of_constraints = any(learner.needs_tableaux for learner in tables.study.learners)  # compared with each other
    by_parameter = len(scenarios) <= len(COLOURS) < len(names) and not of_constraints
    draw = _by_parameter if by_parameter else _by_scenario
    for axes in draw(canvas, tables, curves, names):
        axes.set_xscale("log" if first else "linear")
        tick_sentences(axes.xaxis, most_ticks=3 if by_parameter else 6)
    canvas.title(f"Development in {tables.study.space.name}, with 95% intervals")


def _by_scenario(canvas: Canvas, tables: SimulationTables, curves: list[pl.DataFrame], names: list[str]) -> list[Axes]:
    panels = titled_panels(canvas, scenario_titles(tables), len(tables.study.targets), height=3.5)
    for axes, scenario, rows in zip(panels, tables.study.scenarios, curves):
        for curve in rows.partition_by("parameter"):
            name = curve["parameter"][0]
            _draw_curve(axes, curve, name, names.index(name))
        _mark_changes_of_input(axes, scenario)
        axes.set(xlabel="sentences heard", ylabel=_measure(scenario))
        if not scenario.learner.needs_tableaux:
            axes.set_ylim(_SHARES)
    shared_legend(canvas, panels)
    return panels


def _by_parameter(canvas: Canvas, tables: SimulationTables, curves: list[pl.DataFrame], names: list[str]) -> list[Axes]:
    scenarios, titles = tables.study.scenarios, scenario_titles(tables)
    height = 1.2 + 1.5 * math.ceil(len(names) / _SMALL_PANELS_A_ROW) + 0.2 * len(scenarios)
    panels = canvas.panels(len(names), 10, height, needed=len(names), ncols=_SMALL_PANELS_A_ROW, sharex=True)
    for number, (axes, name) in enumerate(zip(panels, names)):
        own = [rows.filter(parameter=name) for rows in curves]
        for position, (scenario, title, curve) in enumerate(zip(scenarios, titles, own)):
            _draw_curve(axes, curve, title, position)
            _mark_changes_of_input(axes, scenario)
        values = pl.concat(own)["value"].unique()
        axes.set(title=plain(f"{name}={values[0]}" if len(values) == 1 else name), ylim=_SHARES)
        axes.tick_params(labelsize=8, labelbottom=True, labelleft=number % _SMALL_PANELS_A_ROW == 0)
        if number >= len(names) - _SMALL_PANELS_A_ROW:
            axes.set_xlabel("sentences heard", fontsize=9)
    measures = " or ".join(dict.fromkeys(map(_measure, scenarios)))
    for axes in panels[::_SMALL_PANELS_A_ROW]:
        axes.set_ylabel(fill(measures, 20), fontsize=8)
    shared_legend(canvas, panels, "lower center", a_column=math.ceil(len(scenarios) / 2))
    return panels


def _draw_curve(axes: Axes, curve: pl.DataFrame, label: str, position: int) -> None:
    look = series(position)
    axes.plot(curve["sentences"], curve["mean"], label=plain(label), **look)
    low, high = curve["low"].to_numpy(), curve["high"].to_numpy()
    axes.fill_between(curve["sentences"], low, high, color=look["color"], alpha=0.18, linewidth=0)


def _mark_changes_of_input(axes: Axes, scenario: Scenario) -> None:
    for before, _ in scenario.later:
        axes.axvline(before, color=GREY, linewidth=0.8, zorder=0)


def _measure(scenario: Scenario) -> str:
    return measure_phrase(scenario.learner).removeprefix("the ")


def _start_of_logarithmic_axis(curves: list[pl.DataFrame]) -> int | None:
    """None unless some scenario's learning is early. The axis leaves out the decades in which nothing moves yet."""
    courses = [_movement(rows) for rows in curves if rows["sentences"].n_unique() > 2]
    halfway = [sentences[moved.searchsorted(moved[-1] / 2)] / sentences[-1] for sentences, moved in courses]
    if min(halfway, default=1) > _EARLY:
        return None
    stirring = min(sentences[moved.searchsorted(moved[-1] * _NEGLIGIBLE)] for sentences, moved in courses)
    return 10 ** int(math.log10(stirring))


def _movement(curves: pl.DataFrame) -> tuple[Array, Array]:
    """Each number of sentences after the first, and how far all the curves of one scenario have moved by then."""
    means = curves.pivot("parameter", index="sentences", values="mean")
    sentences, heights = means["sentences"].to_numpy(), means[:, 1:].to_numpy()
    return sentences[1:], np.abs(np.diff(heights, axis=0)).sum(axis=1).cumsum()
