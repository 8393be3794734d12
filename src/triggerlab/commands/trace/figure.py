"""One learner over time: the grammar that it holds, or its weights or ranking values."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from triggerlab.core.learner import Event, Holding, Learner
from triggerlab.core.scenario import Scenario
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLUE, GREEN, name_ticks, plain, series
from triggerlab.views.labels import Labels, labels_of
from triggerlab.views.wording import speech_phrase, target_phrase

_MOST_NAMES = 24
_NAMES_A_COLUMN = 20


@drawing
def trace_figure(canvas: Canvas, scenario: Scenario, events: Sequence[Event]) -> None:
    axes = canvas.axes(7.6 + 1.4 * (len(events[0].values) // _NAMES_A_COLUMN), 4.4)
    if events[0].values:
        _draw_values(axes, events, scenario.learner)
    else:
        _draw_grammars(axes, events, labels_of([scenario]))
    _shade_success(axes, events)
    title = f"{scenario.learner.spec} learning {target_phrase(scenario)}{speech_phrase(scenario)}"
    axes.set_title(plain(fill(title.replace(">>", " >> "), 60, break_on_hyphens=False)))
    axes.set_xlabel("Sentences heard")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    canvas.legend_of(axes, ncols=1 + len(events[0].values) // _NAMES_A_COLUMN)


def _draw_grammars(axes: Axes, events: Sequence[Event], labels: Labels) -> None:
    held = [events[0].held, *(event.kept for event in events)]
    level = {name: position for position, name in enumerate(dict.fromkeys(held))}
    sentences, levels = np.array([0, *(event.sentence for event in events)]), np.array([level[name] for name in held])
    changes = np.flatnonzero(np.diff(levels, prepend=-1)).tolist()
    dots = changes if len(changes) <= 100 else []
    axes.plot(sentences, levels, drawstyle="steps-post", color=BLUE, marker="o", markevery=dots, label="grammar held")
    if len(level) <= _MOST_NAMES:
        name_ticks(axes.yaxis, labels.shorts(level))
        axes.set_ylabel("Grammar held")
    else:
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_ylabel("Grammar held, numbered as first reached")
    axes.set_ylim(-0.5, len(level) - 0.5)


def _draw_values(axes: Axes, events: Sequence[Event], learner: Learner) -> None:
    sentences = [event.sentence for event in events]
    final = events[-1].values
    for position, name in enumerate(sorted(final, key=lambda name: -final[name])):
        look = {**series(position), "marker": "o" if len(events) == 1 else None}
        axes.plot(sentences, [event.values[name] for event in events], label=plain(name), **look)
    axes.set_ylabel("Ranking value" if learner.holds is Holding.RANKING_VALUES else learner.value_name.capitalize())
    if not learner.needs_tableaux:
        axes.set_ylim(-0.02, 1.02)


def _shade_success(axes: Axes, events: Sequence[Event]) -> None:
    """From each sentence that brings success to the next that loses it, or to the edge."""
    edge = axes.get_xlim()
    sentences = np.array([*(event.sentence for event in events), edge[1]])
    turns = np.flatnonzero(np.diff([False, *(event.success for event in events), False]))
    spans = [(begin, end - begin) for begin, end in sentences[turns].reshape(-1, 2)]
    if spans:
        across = axes.get_xaxis_transform()
        axes.broken_barh(spans, (0, 1), transform=across, color=GREEN, alpha=0.15, linewidth=0, label="successful")
    axes.set_xlim(edge)
