"""What becomes of the starts in a theory too large to list. The axes are logarithmic, since few may succeed."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from triggerlab.analyses.theory.chances import Chance
from triggerlab.analyses.theory.verdicts import TheoryVerdict
from triggerlab.commands.shared.study import Study
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLACK, GREEN, ORANGE, PALE, VERMILION, name_ticks
from triggerlab.views.wording import time_phrase


@drawing
def theory_figure(
    canvas: Canvas, study: Study[TheoryScenario], verdicts: Sequence[TheoryVerdict], after: int | None
) -> None:
    names = study.grammar_labels.titles(scenario.target_name for scenario in study.scenarios)
    if len(study.conditions) > 1:
        names = [f"{name}, {condition.title}" for name, condition in zip(names, study.condition_of)]
    fates, chances = canvas.panels(2, 10.4, min(12, 2 + 0.4 * len(names)), sharey=True)
    _draw_fates(fates, verdicts)
    _draw_chances(chances, [verdict.chances[-1] for verdict in verdicts])
    sampled = ", sampled, with its 95% interval" if any(each.chances[-1].runs for each in verdicts) else ""
    chances.set_title(f"Success {time_phrase(after)}{sampled}")
    for axes in (fates, chances):
        name_ticks(axes.yaxis, names, most=64)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.grid(axis="y", color=PALE, linewidth=0.8)
    canvas.legend_of(fates, "lower left", ncols=3)
    canvas.title(f"Learnability in {study.space.name}")


def _draw_fates(axes: Axes, verdicts: Sequence[TheoryVerdict]) -> None:
    """A fate that no start has gets no mark."""
    fates = {
        "doomed": ([each.doomed for each in verdicts], VERMILION, "X"),
        "at risk": ([each.at_risk for each in verdicts], ORANGE, "s"),
        "certain to succeed": ([each.starts - each.doomed - each.at_risk for each in verdicts], GREEN, "o"),
    }
    for position, (label, (counts, colour, marker)) in enumerate(fates.items()):
        rows = np.arange(len(counts)) + 0.12 * (position - 1)
        axes.plot([float(count) or np.nan for count in counts], rows, marker, color=colour, markersize=7, label=label)
    axes.set_xlim(0.5, 3.0 * max(each.starts for each in verdicts))
    axes.set(xscale="log", xlabel="starts", title="The fate of the starts, counted exactly")


def _draw_chances(axes: Axes, chances: Sequence[Chance]) -> None:
    least = min((each for chance in chances for each in (chance.low, chance.value, chance.high) if each), default=1) / 5
    for row, chance in enumerate(chances):
        axes.hlines(row, max(chance.low, least), max(chance.high, least), color=BLACK)
        if chance.value:
            axes.plot(chance.value, row, "o", color=BLACK)
        elif not chance.high:
            axes.text(1.3 * least, row, "0", va="center")
    axes.set(xscale="log", xlim=(least, 1.3), xlabel="chance of success")
