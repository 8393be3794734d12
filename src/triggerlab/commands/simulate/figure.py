"""Simulated learners side by side: how often they succeed on each target, and how soon."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from triggerlab.commands.simulate.parameter_figures import development_figure, order_figure, varied_order_figure
from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.simulation.tables import pool_targets
from triggerlab.support.errors import TriggerlabError, counted
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import PALE, name_ticks, plain, series
from triggerlab.views.panels import Panels
from triggerlab.views.varied_figure import draw_against_varied

if TYPE_CHECKING:
    from triggerlab.analyses.rankings.fit import RankingFit

_MOST_TARGETS_NAMED = 24
_MOST_LINES = 8
_SHARES = (-0.03, 1.03)


def figure_of(ax: Panels, tables: SimulationTables, shown: str) -> Figure:
    if shown == "development":
        return development_figure(ax, tables)
    if shown == "order":
        return varied_order_figure(ax, tables) if tables.study.varied else order_figure(ax, tables)
    unjudged = tables.summary["success"].is_null().all()
    if tables.study.varied and not unjudged:
        return varied_figure(ax, tables)
    if tables.fits and (unjudged or tables.checkpoints.is_empty()):
        titles = {condition.label: condition.title for condition in tables.study.conditions}
        return fit_figure(ax, {titles[label]: fit for label, fit in tables.fits.items()})
    if unjudged:
        raise TriggerlabError("This input varies, so the figure is of one target's frequencies. Give one --target.")
    summary = tables.study.grammar_labels.relabelled(tables.summary.drop_nulls("success"))
    return simulation_figure(ax, summary, tables.checkpoints, tables.study.space.name)


@drawing
def varied_figure(canvas: Canvas, tables: SimulationTables) -> None:
    """A line for each target if there are few, and otherwise for them all together."""
    learner, varied, *others = tables.condition_columns
    rows, lines, scope = tables.summary.drop_nulls("success"), ["target", learner, *others], ""
    if rows.select(lines).n_unique() > _MOST_LINES:
        medians = rows.group_by(tables.condition_columns, maintain_order=True).agg(pl.col("median_sentences").median())
        rows = pool_targets(rows, *tables.condition_columns).with_columns(medians["median_sentences"])
        lines, scope = [learner, *others], f", over {counted(len(tables.study.targets), 'target')}"
    timed = rows["median_sentences"].is_not_null().any()
    panels, labels = canvas.panels(2 if timed else 1, 10.4 if timed else 7.2, 4.2), tables.study.grammar_labels
    draw_against_varied(panels[0], rows, varied, "success", lines, labels, ("success_low", "success_high"))
    _show_shares(panels[0], "runs that succeed")
    panels[0].set_title("Success, with 95% intervals")
    if timed:
        draw_against_varied(panels[1], rows, varied, "median_sentences", lines, labels)
        panels[1].set_title("Median sentences, among successful runs")
        panels[1].set_ylabel("sentences, for the median target" if scope else "sentences")
        panels[1].set_ylim(bottom=0)
        panels[1].yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    canvas.title(f"Simulated learners on {tables.study.space.name}{scope}")
    canvas.legend_of(panels[0])


@drawing
def simulation_figure(canvas: Canvas, summary: pl.DataFrame, checkpoints: pl.DataFrame, space: str) -> None:
    over_time = checkpoints["after"].n_unique() > 1
    timed = summary["median_sentences"].is_not_null().any()
    left, *others = canvas.panels(2 if over_time or timed else 1, 9.6, 4.4)
    learners = summary.partition_by("learner")
    named = learners[0].height <= _MOST_TARGETS_NAMED
    (_by_target if named else _by_rank)(left, learners, "success")
    _show_shares(left, "runs that succeed")
    left.set_title("Success on each target, with 95% intervals" if named else "Success on each target")
    if over_time:
        _curves(others[0], checkpoints)
    elif timed:
        [right] = others
        (_by_target if named else _by_rank)(right, learners, "median_sentences")
        right.set(title="Median sentences, among successful runs", ylabel="sentences")
        right.set_ylim(bottom=0)
        right.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    canvas.title(f"Simulated learners on {space}")
    canvas.legend_of(left, "lower center", ncols=min(len(learners), 2))


@drawing
def fit_figure(canvas: Canvas, fits: Mapping[str, "RankingFit"]) -> None:
    constraints = next(iter(fits.values())).values["constraint"].to_list()[::-1]
    left, right = canvas.panels(2, 9.6, 4.8)
    right.axline((0, 0), slope=1, color=PALE, zorder=0)
    for position, (spec, fit) in enumerate(fits.items()):
        look = {**series(position, markers=True), "linestyle": "none", "fillstyle": "none", "markersize": 7}
        places = [constraints.index(name) for name in fit.values["constraint"]]
        left.errorbar(fit.values["value"], places, xerr=fit.values["value_sd"].fill_null(0), **look)
        right.plot(fit.frequencies["observed"], fit.frequencies["predicted"], label=plain(spec), **look)
    name_ticks(left.yaxis, constraints, most=40)
    left.set(title="Ranking values", xlabel="mean and standard deviation over runs")
    left.locator_params(axis="x", nbins=6)
    _show_shares(right, "predicted")
    right.set(title="Each form's share of its input's outputs", xlabel="observed", xlim=_SHARES)
    right.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.legend_of(right, "lower center", ncols=min(len(fits), 3))


def _by_target(axes: Axes, learners: list[pl.DataFrame], column: str) -> None:
    targets = pl.concat(learners)["target"].unique(maintain_order=True).to_list()
    for position, rows in enumerate(learners):
        shift = 0.6 * (position + 0.5) / len(learners) - 0.3
        places, values = [targets.index(target) + shift for target in rows["target"]], rows[column].to_numpy()
        ends = rows["success_low", "success_high"].to_numpy().T
        look = {**series(position, markers=True), "linestyle": "none", "markersize": 6}
        axes.errorbar(places, values, abs(ends - values) if column == "success" else None, label=_label(rows), **look)
    name_ticks(axes.xaxis, targets)
    axes.set(xlabel="target", xlim=(-0.6, len(targets) - 0.4))


def _by_rank(axes: Axes, learners: list[pl.DataFrame], column: str) -> None:
    """Too many targets to name: each learner's values in rising order."""
    for position, rows in enumerate(learners):
        values = rows[column].drop_nulls().sort().to_numpy()
        edges = np.arange(len(values) + 1)
        axes.stairs(values, edges, baseline=None, linewidth=1.7, label=_label(rows), **series(position))
    order = "hardest to easiest" if column == "success" else "quickest to slowest"
    axes.set_xlabel(f"targets, from {order} for each learner" if len(learners) > 1 else f"targets, from {order}")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _curves(axes: Axes, checkpoints: pl.DataFrame) -> None:
    for position, rows in enumerate(pool_targets(checkpoints, "learner", "after").partition_by("learner")):
        look = series(position, markers=True)
        axes.plot(rows["after"], rows["success"], **look)
        axes.fill_between(
            rows["after"], rows["success_low"], rows["success_high"], color=look["color"], alpha=0.2, lw=0
        )
    if (checkpoints["after"] > 0).all():
        axes.set_xscale("log")
    scope = ", over all targets" if checkpoints["target"].n_unique() > 1 else ""
    _show_shares(axes, f"runs that succeed{scope}")
    axes.set(title="Success after equal numbers of sentences", xlabel="sentences heard")


def _show_shares(axes: Axes, label: str) -> None:
    axes.set(ylabel=label, ylim=_SHARES)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _label(rows: pl.DataFrame) -> str:
    runs, limit = rows["runs"][0], rows["sentence_limit"][0]
    return plain(f"{rows['learner'][0]} ({runs:,} runs a target, up to {limit:,} sentences)")
