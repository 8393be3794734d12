"""The source-by-target heat map, and success against a varied value."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from triggerlab.analyses.learnability import binned, heat_row
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.sweep import sweep_languages
from triggerlab.analyses.traps import find_traps
from triggerlab.commands.chain.figure import draw_fates
from triggerlab.commands.learnability.tables import over_targets
from triggerlab.commands.shared.study import Study
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.errors import counted
from triggerlab.support.parallel import Pool
from triggerlab.views.figure_style import HEAT, name_ticks, new_figure, plain, series, styled
from triggerlab.views.layout import fates
from triggerlab.views.varied_figure import draw_against_varied
from triggerlab.views.wording import noise_phrase, target_phrase, time_phrase

_MOST_CELLS = 768
_MOST_NUMBERED = 16
_MOST_LINES = 8


@styled
def varied_figure(study: Study[ListedScenario], outcomes: pl.DataFrame, after: int | None) -> Figure:
    """A line for each target if there are few, and otherwise for their mean."""
    learner, varied, *others = outcomes.columns[1 : 2 + len(study.varied)]
    lines = [learner, *others]
    if outcomes.select("target", *lines).n_unique() <= _MOST_LINES:
        scope, lines = "", ["target", *lines]
    else:
        scope, outcomes = f", mean of {counted(len(study.targets), 'target')}", over_targets(outcomes)
    figure = new_figure(10.4, 4.2)
    left, right = figure.subplots(1, 2)
    draw_against_varied(left, outcomes, varied, "probability", lines)
    draw_against_varied(right, outcomes, varied, "expected_sentences", lines)
    left.set(title=f"Success {time_phrase(after)}", ylabel="chance of success", ylim=(-0.02, 1.02))
    right.set(title="Sentences until first success", ylabel="mean, among learners that succeed")
    right.set_ylim(bottom=0)
    figure.legend(*left.get_legend_handles_labels(), loc="outside right center")
    figure.suptitle(plain(f"Learnability in {study.space.name}{scope}"), x=0.01, ha="left")
    return figure


@styled
def learnability_figure(study: Study[ListedScenario], after: int | None, pool: Pool) -> Figure:
    first, learners = study.scenarios[0], len(study.learners)
    title = f"in {first.space.name}{noise_phrase(first.noise)}, {time_phrase(after)}"
    if len(study.targets) == 1 and len(first.space) > _MOST_NUMBERED:
        figure = new_figure(6 * learners + 4.5, 4.2)
        *panels, spread = figure.subplots(1, learners + 1)
        for axes, scenario in zip(panels, study.scenarios):
            _draw_one_target(axes, spread, SolvedChain(replace(scenario)), after)
        figure.suptitle(plain(f"Learning {target_phrase(first)} {title}"))
        return figure
    rows = sweep_languages(partial(heat_row, after=after, bins=_MOST_CELLS), study.scenarios, pool, "Drawing")
    figure = new_figure(5.2 * learners + 1.2, min(5.4, 2.2 + 0.42 * len(study.targets)))
    panels = list(figure.subplots(1, learners, squeeze=False, sharey=True)[0])
    for axes, condition, own_rows in zip(panels, study.conditions, study.by_condition(rows)):
        image = _draw_heat(axes, np.array(own_rows), first.space.names, study.targets)
        axes.set_title(plain(condition.label))
    panels[0].set_ylabel("target")
    averaged = "\n(mean over neighbouring rows and columns)" if len(first.space) > _MOST_CELLS else ""
    figure.colorbar(image, ax=panels, label=f"chance of success{averaged}")
    figure.suptitle(plain(f"Learnability {title}"))
    return figure


def _draw_heat(axes: Axes, rows: Array, sources: Sequence[str], targets: Sequence[str]) -> AxesImage:
    extent = -0.5, len(sources) - 0.5, len(targets) - 0.5, -0.5
    cells = binned(rows, _MOST_CELLS)
    image = axes.imshow(cells, cmap=HEAT, vmin=0, vmax=1, aspect="auto", extent=extent, interpolation="none")
    if len(sources) <= _MOST_NUMBERED:
        size = 9 if len(sources) <= 10 else 6.5
        for (row, column), value in np.ndenumerate(rows):
            colour = "black" if value > 0.55 else "white"
            axes.text(column, row, _cell_text(value), ha="center", va="center", color=colour, fontsize=size)
    name_ticks(axes.xaxis, sources)
    name_ticks(axes.yaxis, targets)
    axes.set_xlabel("source")
    return image


def _cell_text(chance: float) -> str:
    """Two digits, which read 0 or 1 only if the chance is."""
    if chance in (0, 1):
        return f"{chance:.0f}"
    if chance < 0.01:
        return "<.01"
    return ">.99" if chance > 0.99 else f"{chance:.2f}".lstrip("0")


def _draw_one_target(axes: Axes, spread: Axes, solution: SolvedChain, after: int | None) -> None:
    label, distances = plain(solution.scenario.learner.spec), solution.scenario.distances
    draw_fates(axes, solution, fates(solution, find_traps(solution).states))
    axes.set_title(label)
    steps, chances = np.unique(distances), solution.success(after)[solution.entries].astype(float)
    means = [chances[distances == step].mean() for step in steps]
    spread.plot(steps, means, label=label, **series(len(spread.lines), markers=True))
    spread.set(xlabel="parameters set wrongly at the start", ylabel="mean chance of success", ylim=(-0.02, 1.02))
    spread.locator_params(axis="x", integer=True)
    spread.legend()
