"""Success against the level of noise."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from triggerlab.analyses.noise import NoiseCurves
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLACK, PALE, plain, series

_MOST_NAMED = 8
_MOST_DRAWN = 300
_PEAK: dict[str, Any] = {"marker": "o", "markersize": 9, "fillstyle": "none", "color": BLACK, "linestyle": ""}


@drawing
def noise_figure(
    canvas: Canvas,
    levels: Sequence[float],
    times: Sequence[int],
    targets: Sequence[str],
    curves: Mapping[str, NoiseCurves],
    title: str,
    mean: bool = True,
) -> None:
    axes = canvas.axes(7.4, 4.4)
    if len(curves) * len(times) == 1:
        [(learner, only)] = curves.items()
        _draw_targets(axes, levels, targets, only)
        if mean and len(targets) > 1:
            _draw(axes, levels, only.overall, (0, 0), "mean", {"color": BLACK, "linewidth": 2.8})
        title += f": {learner} after {times[0]:,} sentences"
    else:
        for position, (learner, time) in enumerate((each, time) for each in curves for time in range(len(times))):
            label = f"{learner}, {times[time]:,} sentences"
            _draw(axes, levels, curves[learner].overall, (0, time), label, series(position, markers=True))
    pooled = "mean " if len(targets) > 1 and len(curves) * len(times) > 1 else ""
    sampled = " (simulated; 95% intervals)" if any(each.runs for each in curves.values()) else ""
    axes.set(xlabel="noise", ylabel=f"{pooled}chance of success{sampled}", title=plain(title))
    axes.set_ylim(0, min(1.02, axes.get_ylim()[1]))
    axes.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    if any(line.get_gid() == "peak" for line in axes.lines):
        axes.plot([], [], label="best level", **_PEAK)
    canvas.legend_of(axes)


def _draw_targets(axes: Axes, levels: Sequence[float], targets: Sequence[str], curves: NoiseCurves) -> None:
    if len(targets) <= _MOST_NAMED:
        for position, name in enumerate(targets):
            _draw(axes, levels, curves, (position, 0), name, {**series(position, markers=True), "linewidth": 1.2})
    else:
        shown = curves.probability[:: -(-len(targets) // _MOST_DRAWN), 0]
        axes.plot(levels, shown.T, color=PALE, linewidth=0.7)[0].set_label("single targets")


def _draw(
    axes: Axes, levels: Sequence[float], curves: NoiseCurves, row: tuple[int, int], label: str, look: dict[str, Any]
) -> None:
    chances, spacing = curves.probability[row], max(len(levels) // 6, 1)
    axes.plot(levels, chances, label=plain(label), markevery=(len(axes.lines) % spacing, spacing), **look)
    if curves.runs:
        low, high = curves.interval
        axes.fill_between(np.array(levels), low[row], high[row], color=look["color"], alpha=0.15, linewidth=0)
    if curves.helps[row]:
        best = curves.best[row]
        axes.plot(levels[best], chances[best], gid="peak", **_PEAK)
