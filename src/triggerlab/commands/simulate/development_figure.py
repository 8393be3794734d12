"""Each parameter over time: a panel for each target and learner."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.commands.simulate.words import measure_phrase
from triggerlab.support.errors import TooLargeError
from triggerlab.views.figure_style import GREY, new_figure, plain, series, styled
from triggerlab.views.wording import target_phrase

_MOST_PANELS = 24
_PANELS_A_ROW = 3
_EARLY = 0.1  # learning is early if half of it is over within this share of the sentences


@styled
def development_figure(tables: SimulationTables) -> Figure:
    study, development = tables.study, tables.development
    if len(study.scenarios) > _MOST_PANELS:
        raise TooLargeError(
            f"The figure has a panel for each target and learner, up to {_MOST_PANELS}, and this would be "
            f"{len(study.scenarios):,}. Choose some with --target, or draw from the table."
        )
    curves = development.partition_by(tables.labels.columns, as_dict=True)
    looks = {
        name: series(position) for position, name in enumerate(development["parameter"].unique(maintain_order=True))
    }
    is_early = any(_is_early(rows) for rows in curves.values())

    across = len(study.conditions) if 1 < len(study.conditions) <= 4 else min(len(study.scenarios), _PANELS_A_ROW)
    down = -(-len(study.scenarios) // across)
    figure = new_figure(2.4 + 4.6 * across, 0.9 + 3.5 * down)
    handles = {}
    cells = zip(tables.labels.rows(), study.scenarios, study.condition_of)
    for position, (labels, scenario, condition) in enumerate(cells):
        axes = figure.add_subplot(down, across, position + 1)
        for rows in curves.get(labels, development.clear()).partition_by("parameter"):
            name, shown = rows["parameter"][0], rows.filter(pl.col("sentences") > 0) if is_early else rows
            [handles[name]] = axes.plot(shown["sentences"], shown["mean"], **looks[name])
            low, high = shown["low"].to_numpy(), shown["high"].to_numpy()
            axes.fill_between(shown["sentences"], low, high, color=looks[name]["color"], alpha=0.18, linewidth=0)
        for before, _ in scenario.later:
            axes.axvline(before, color=GREY, linewidth=0.8, zorder=0)
        axes.set_title(plain(f"{condition.label} on {target_phrase(scenario)}"))
        axes.set_ylabel(measure_phrase(condition.learner).removeprefix("the "))
        if not condition.learner.needs_tableaux:
            axes.set_ylim(-0.02, 1.02)
        _show_sentences(axes, logarithmic=is_early)
    figure.legend(handles.values(), map(plain, handles), loc="outside right center")
    figure.suptitle(plain(f"Development in {study.space.name}, with 95% intervals"), x=0.01, ha="left")
    return figure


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
