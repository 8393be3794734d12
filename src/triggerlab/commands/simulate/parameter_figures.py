"""When each parameter is set, and how it moves as learners hear more sentences: a panel for each scenario."""

import math
from collections.abc import Sequence
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.commands.simulate.words import measure_phrase
from triggerlab.core.scenario import Scenario
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLUE, COLOURS, GREY, PALE, VERMILION, name_ticks, plain, series
from triggerlab.views.varied_figure import draw_against_varied
from triggerlab.views.wording import target_phrase

_RANGE_FOR_LOGARITHM = 10
_RIGHT, _WRONG, _UNSET = "mostly set right", "mostly set wrong", "mostly left unset"
_LOOKS: dict[str, dict[str, Any]] = {
    _RIGHT: {"color": BLUE, "marker": "o", "markersize": 7},
    _WRONG: {"color": VERMILION, "marker": "X", "markersize": 8},
    _UNSET: {"color": GREY, "marker": "o", "markersize": 7, "fillstyle": "none"},
}
_NEVER_LOOK = {"linestyle": "none", "scaley": False, **_LOOKS[_UNSET]}
_NEVER = 0.95  # the height in a panel of what no run sets
_NAME_SIZE = (0.09, 0.028)  # in fractions of a panel
_LEAST_RANGE_OF_SHARES = 0.001
_TIME = "median sentences until set"
_IS_UNSET = pl.col("share_set") < 0.5
_FATE = (
    pl.when(1 - pl.col("share_set") > pl.max_horizontal("set_right", "set_wrong"))  # the commonest of the three
    .then(pl.lit(_UNSET))
    .when(pl.col("set_wrong") > pl.col("set_right"))
    .then(pl.lit(_WRONG))
    .otherwise(pl.lit(_RIGHT))
)
_EARLY = 0.1  # learning is early if half of it is over within this share of the sentences
_NEGLIGIBLE = 0.01  # of all the movement
_SMALL_PANELS_A_ROW = 5
_SHARES = (-0.02, 1.02)
_MOST_PANELS = 24
_MOST_IN_A_ROW = 4
_USUAL_IN_A_ROW = 3
_MOST_RANGE_FOR_FINE_TICKS = 50
_MOST_SPELLED_OUT = 1_000_000


@drawing
def order_figure(canvas: Canvas, tables: SimulationTables) -> None:
    """A panel for each target and learner, on one scale. A parameter is marked by how it ends in most runs.

    Then for each comes Yang's (2002) plot of time against evidence.
    """
    order = tables.order
    height = max(3.0, 1.2 + 0.24 * order["parameter"].n_unique())
    titles, has_evidence = scenario_titles(tables), order.drop_nulls("share")["median_sentences"].is_not_null().any()
    panels = titled_panels(canvas, titles, len(tables.study.targets), height, twice=has_evidence)
    each_scenario = rows_of_scenarios(tables, order)
    for axes, rows in zip(panels, each_scenario):
        axes.sharex(panels[0])
        _draw_order(axes, rows)
    is_logarithmic = _spans_a_wide_range(order["median_sentences"])
    for axes, rows, correlation in zip(panels[len(titles) :], each_scenario, tables.correlations["rank_correlation"]):
        _draw_evidence(axes, rows, is_logarithmic)
        if correlation is not None:
            heading = f"rank correlation {correlation:.2f}"
            axes.set_title(heading if len(titles) == 1 else f"{axes.get_title('left') or axes.get_title()}\n{heading}")
    if is_logarithmic:
        panels[0].set_xscale("log")
    else:
        panels[0].set_xlim(left=-0.02 * panels[0].get_xlim()[1])
    tick_sentences(panels[0].xaxis)
    shared_legend(canvas, panels)
    canvas.title(f"The order of setting in {tables.study.space.name}, with quartiles")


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
            axes.hlines(shown["place"], shown["lower_quartile"], shown["upper_quartile"], look["color"], linewidth=1)
    shares = rows["set_right"].fill_null(rows["share_set"])
    name_ticks(axes.yaxis, [f"{name} ({share:.0%})" for name, share in zip(rows["parameter"], shares)], most=60)
    axes.set(xlabel=_TIME, ylabel="parameter (runs that set it right)")
    axes.set_ylim(rows.height - 0.5, -0.5)
    axes.grid(axis="y", color=PALE)


def _draw_evidence(axes: Axes, rows: pl.DataFrame, is_logarithmic: bool) -> None:
    """What no run sets stands in a row above all the rest."""
    marks = rows.drop_nulls("share").with_columns(fate=_FATE)
    timed, never = marks.drop_nulls("median_sentences"), marks.filter(pl.col("median_sentences").is_null())
    for fate, look in _LOOKS.items():
        shown = timed.filter(fate=fate)
        axes.plot(shown["share"], shown["median_sentences"], linestyle="none", **look)
        axes.vlines(shown["share"], shown["lower_quartile"], shown["upper_quartile"], look["color"], linewidth=1)
    axes.set(xlabel="share of unambiguous evidence", ylabel=_TIME, yscale="log" if is_logarithmic else "linear")
    most = max([*marks["share"], _LEAST_RANGE_OF_SHARES])
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0 if most >= 0.05 else None))
    axes.set_xlim(-0.05 * most, 1.2 * most)
    to_data = (axes.transScale + axes.transLimits).inverted()
    axes.autoscale_view()
    low, high = to_data.transform([(0, 0), (0, 1.2 if never.height else 1.05)])[:, 1]
    axes.set_ylim(low, high)
    tick_sentences(axes.yaxis)
    if never.height:
        axes.plot(never["share"], [_NEVER] * never.height, transform=axes.get_xaxis_transform(), **_NEVER_LOOK)
        axes.plot([0, 1], [2 * _NEVER - 1] * 2, transform=axes.transAxes, color=GREY, linestyle=":", linewidth=0.8)
        axes.text(1, _NEVER, "never set", transform=axes.transAxes, ha="right", va="center", color=GREY, fontsize=9)

    to_panel = axes.transScale + axes.transLimits
    places = [to_panel.transform((share, time)) for share, time in timed["share", "median_sentences"].rows()]
    places += [np.array([to_panel.transform((share, high))[0], _NEVER]) for share in never["share"]]
    _name_points(axes, [*timed["parameter"], *never["parameter"]], places)


def _name_points(axes: Axes, names: list[str], places: list[Array]) -> None:
    """Points that are too close for a name each share a list. Their places are in fractions of the panel."""
    groups: dict[tuple[float, float], list[str]] = {}
    for name, (x, y) in sorted(zip(names, places), key=lambda point: -point[1][0]):
        near = (other for other in groups if abs(other[0] - x) < _NAME_SIZE[0] and abs(other[1] - y) < _NAME_SIZE[1])
        groups.setdefault(next(near, (x, y)), []).insert(0, name)
    for place, group in groups.items():
        text = plain(fill(", ".join(group), 48))
        axes.annotate(text, place, (6, 0), "axes fraction", "offset points", va="center", fontsize=8, in_layout=False)


def _varied_title(tables: SimulationTables, row: dict[str, object], others: list[str]) -> str:
    scenario = tables.study.grid[tables.study.targets.index(str(row["target"]))][0]
    values = "".join(f", {name}={row[name]}" for name in others if row[name] is not None)
    return f"{row['learner']} on {target_phrase(scenario)}{values}"


def _spans_a_wide_range(sentences: pl.Series) -> bool:
    counts = sentences.drop_nulls().to_list()
    return bool(counts) and 0 < _RANGE_FOR_LOGARITHM * min(counts) < max(counts)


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


def scenario_titles(tables: SimulationTables) -> list[str]:
    study = tables.study
    return [f"{each.title} on {target_phrase(scenario)}" for scenario, each in zip(study.scenarios, study.condition_of)]


def rows_of_scenarios(tables: SimulationTables, table: pl.DataFrame) -> list[pl.DataFrame]:
    rows_of = table.partition_by(tables.labels.columns, as_dict=True)
    return [rows_of.get(labels, table.clear()) for labels in tables.labels.rows()]


def titled_panels(
    canvas: Canvas, titles: Sequence[str], targets: int, height: float, *, twice: bool = False
) -> list[Axes]:
    """Each target has a row of panels, if it has a few of them. With `twice`, a second such grid follows the first."""
    if len(titles) > _MOST_PANELS:
        raise TooLargeError(
            f"The figure has a panel for each target and learner, up to {_MOST_PANELS}, and this would be "
            f"{len(titles):,}. Choose some with --target, or draw from the table."
        )
    a_target = len(titles) // targets
    across = a_target if 1 < a_target <= _MOST_IN_A_ROW else min(len(titles), _USUAL_IN_A_ROW)
    down = math.ceil(len(titles) / across)
    second = across * down if twice else 0  # where the second grid begins
    if twice:
        across, down = (2, 1) if len(titles) == 1 else (across, 2 * down)
    size = 2.4 + 4.6 * across, 0.9 + height * down
    panels = canvas.panels(second + len(titles), *size, needed=len(titles), ncols=across)
    for spare in panels[len(titles) : second]:
        spare.set_visible(False)
    del panels[len(titles) : second]
    for axes, title in zip(panels, cycle(titles)):
        axes.set_title(plain(fill(title.replace(">>", " >> "), 48, break_on_hyphens=False)))
    return panels


def shared_legend(canvas: Canvas, panels: Sequence[Axes], place: str = "right center", *, a_column: int = 20) -> None:
    """One entry for each label in any panel."""
    lines = {label: line for axes in panels for line, label in zip(*axes.get_legend_handles_labels())}
    if lines:
        canvas.legend(lines.values(), lines.keys(), place, ncols=math.ceil(len(lines) / a_column))


def tick_sentences(axis: Axis, *, most_ticks: int = 6) -> None:
    """Whole numbers that do not run into each other. The axis must have its scale and its limits by now."""
    least, most = axis.get_view_interval()
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator(most_ticks - 1, integer=True))
    else:
        multiples = (1, 2, 5) if most / least < _MOST_RANGE_FOR_FINE_TICKS else (1,)
        axis.set_major_locator(LogLocator(subs=multiples, numticks=most_ticks))
        axis.set_minor_formatter(NullFormatter())
    if axis.get_scale() == "linear" or most < _MOST_SPELLED_OUT:
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
