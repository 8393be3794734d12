"""The figures of `learnability`: a heat map of sources and targets, the fates of the starts, or a varied value."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from triggerlab.analyses.learnability import bin_means, heat_row
from triggerlab.analyses.many_scenarios import solve_languages
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import find_traps
from triggerlab.analyses.verdicts import Chance, Verdict
from triggerlab.commands.chain.figure import draw_fates
from triggerlab.commands.learnability.tables import LearnabilityTables, over_targets
from triggerlab.commands.shared.study import Study
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.errors import counted
from triggerlab.support.parallel import Pool
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLACK, GREEN, HEAT, ORANGE, PALE, VERMILION, name_ticks, plain, series
from triggerlab.views.layout import fates
from triggerlab.views.varied_figure import draw_against_varied
from triggerlab.views.wording import speech_phrase, target_phrase, time_phrase

_MOST_CELLS = 768
_MOST_NUMBERED = 16
_MOST_LINES = 8


@drawing
def learnability_figure(canvas: Canvas, tables: LearnabilityTables) -> None:
    study, after = tables.study, tables.times[-1]
    if not tables.is_listed:
        _draw_counts(canvas, study, tables.verdicts, after)
    elif study.varied:
        _draw_varied(canvas, study, tables.outcomes, after)
    else:
        _draw_sources(canvas, cast("Study[ListedScenario]", study), after, tables.pool)


def _draw_varied(canvas: Canvas, study: Study[Scenario], outcomes: pl.DataFrame, after: int | None) -> None:
    """A line for each target if there are few, and otherwise for their mean."""
    learner, varied, *others = outcomes.columns[1 : 2 + len(study.varied)]
    lines = [learner, *others]
    if outcomes.select("target", *lines).n_unique() <= _MOST_LINES:
        scope, lines = "", ["target", *lines]
    else:
        scope, outcomes = f", mean of {counted(len(study.targets), 'target')}", over_targets(outcomes)
    left, right = canvas.panels(2, 10.4, 4.2)
    draw_against_varied(left, outcomes, varied, "probability", lines, study.grammar_labels)
    draw_against_varied(right, outcomes, varied, "expected_sentences", lines, study.grammar_labels)
    left.set(title=f"Success {time_phrase(after)}", ylabel="chance of success", ylim=(-0.02, 1.02))
    right.set(title="Sentences until first success", ylabel="mean, among learners that succeed")
    right.set_ylim(bottom=0)
    canvas.legend_of(left)
    canvas.title(f"Learnability in {study.space.name}{scope}")


def _draw_sources(canvas: Canvas, study: Study[ListedScenario], after: int | None, pool: Pool) -> None:
    first, learners = study.scenarios[0], len(study.learners)
    title = f"in {first.space.name}{speech_phrase(first)}, {time_phrase(after)}"
    if len(study.targets) == 1 and len(first.space) > _MOST_NUMBERED:
        *panels, spread = canvas.panels(learners + 1, 6 * learners + 4.5, 4.2, needed=learners)
        for axes, condition, scenario in zip(panels, study.conditions, study.scenarios):
            _draw_one_target(axes, spread, condition.title, SolvedChain(replace(scenario)), after)
        canvas.title(f"Learning {target_phrase(first)} {title}")
        return
    rows = solve_languages(partial(heat_row, after=after, bins=_MOST_CELLS), study.scenarios, pool, "Drawing")
    height = min(5.4, 2.2 + 0.42 * len(study.targets))
    panels = canvas.panels(learners, 5.2 * learners + 1.6, height, needed=learners, sharey=True)
    sources, targets = study.grammar_labels.shorts(first.space.names), study.grammar_labels.titles(study.targets)
    for axes, condition, own_rows in zip(panels, study.conditions, study.by_condition(rows)):
        image = _draw_heat(axes, np.array(own_rows), sources, targets)
        axes.set_title(plain(condition.title))
    panels[0].set_ylabel("target")
    averaged = "\n(mean over neighbouring rows and columns)" if len(first.space) > _MOST_CELLS else ""
    panels[-1].figure.colorbar(image, ax=panels[-1], label=f"chance of success{averaged}")
    canvas.title(f"Learnability {title}")


def _draw_heat(axes: Axes, rows: Array, sources: Sequence[str], targets: Sequence[str]) -> AxesImage:
    extent = -0.5, len(sources) - 0.5, len(targets) - 0.5, -0.5
    cells = bin_means(rows, _MOST_CELLS)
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


def _draw_one_target(axes: Axes, spread: Axes, learner: str, solution: SolvedChain, after: int | None) -> None:
    label, distances = plain(learner), solution.scenario.distances
    draw_fates(axes, solution, fates(solution, find_traps(solution).states))
    axes.set_title(label)
    steps, chances = np.unique(distances), solution.success(after)[solution.entries].astype(float)
    means = [chances[distances == step].mean() for step in steps]
    spread.plot(steps, means, label=label, **series(len(spread.lines), markers=True))
    spread.set(xlabel="parameters set wrongly at the start", ylabel="mean chance of success", ylim=(-0.02, 1.02))
    spread.locator_params(axis="x", integer=True)
    spread.legend()


def _draw_counts(canvas: Canvas, study: Study[Scenario], verdicts: Sequence[Verdict], after: int | None) -> None:
    """Where the sources are too many to show. The axes are logarithmic, since few may succeed."""
    names = study.grammar_labels.titles(scenario.target_name for scenario in study.scenarios)
    if len(study.conditions) > 1:
        names = [f"{name}, {condition.title}" for name, condition in zip(names, study.condition_of)]
    cut_offs = [verdict.chances[-1].cut_off for verdict in verdicts]
    if len(set(cut_offs)) == 1:
        when = time_phrase(cut_offs[0] or after)
    else:
        when = "in the long run or as marked"
        names = [f"{name} ({time_phrase(each)})" if each else name for name, each in zip(names, cut_offs)]
    left, right = canvas.panels(2, 10.4, min(12, 2 + 0.4 * len(names)), sharey=True)
    _draw_fate_counts(left, verdicts)
    _draw_chances(right, [verdict.chances[-1] for verdict in verdicts])
    sampled = ",\nsampled, with its 95% interval" if any(each.chances[-1].runs for each in verdicts) else ""
    right.set_title(f"Success {when}{sampled}")
    for axes in (left, right):
        name_ticks(axes.yaxis, names, most=64)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.grid(axis="y", color=PALE, linewidth=0.8)
    if any(verdict.is_counted for verdict in verdicts):
        canvas.legend_of(left, "lower left", ncols=3)
    canvas.title(f"Learnability in {study.space.name}")


def _draw_fate_counts(axes: Axes, verdicts: Sequence[Verdict]) -> None:
    """A fate that no start has gets no mark."""
    fates = {
        "doomed": ([each.doomed for each in verdicts], VERMILION, "X"),
        "at risk": ([each.at_risk for each in verdicts], ORANGE, "s"),
        "certain to succeed": ([each.certain for each in verdicts], GREEN, "o"),
    }
    for position, (label, (counts, colour, marker)) in enumerate(fates.items()):
        rows = np.arange(len(counts)) + 0.12 * (position - 1)
        axes.plot([float(count or np.nan) for count in counts], rows, marker, color=colour, markersize=7, label=label)
    for row, verdict in enumerate(verdicts):
        if not verdict.is_counted:
            finding = "no trap was found" if verdict.learnable is None else "a trap was found"
            axes.text(1, row, f"too tangled to count; {finding}", va="center")
    axes.set_xlim(0.5, 3.0 * max(each.starts for each in verdicts))
    exactly = ", counted exactly" if any(each.is_counted for each in verdicts) else ""
    axes.set(xscale="log", xlabel="starts", title=f"The fate of the starts{exactly}")


def _draw_chances(axes: Axes, chances: Sequence[Chance]) -> None:
    least = (
        min((float(each) for chance in chances for each in (chance.low, chance.value, chance.high) if each), default=1)
        / 5
    )
    for row, chance in enumerate(chances):
        axes.hlines(row, max(float(chance.low), least), max(float(chance.high), least), color=BLACK)
        if chance.value:
            axes.plot(float(chance.value), row, "o", color=BLACK)
        elif not chance.high:
            axes.text(1.3 * least, row, "0", va="center")
    axes.set(xscale="log", xlim=(least, 1.3), xlabel="chance of success")
