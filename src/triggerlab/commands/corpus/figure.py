"""How much of some input each grammar licenses, beside where learners end up."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from triggerlab.support.arrays import Array
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.document import percent
from triggerlab.views.figure_style import BLACK, PALE, name_ticks, plain, series

_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")
_THICKNESS = 0.76  # of a row's bars together
_LONGEST_LABEL = 48


@drawing
def corpus_figure(
    canvas: Canvas,
    names: Sequence[str],
    coverage: Array,
    interval: tuple[Array, Array],
    held: Mapping[str, Array],
    *,
    grammars: int,
) -> None:
    """`held` has the learners' shares under each condition, for the named grammars out of all `grammars`."""
    height = 1.4 + len(names) * (0.2 + 0.11 * min(len(held), 4))
    fit, *others = canvas.panels(2 if held else 1, 7.2, height, sharey=True)
    _draw_coverage(fit, names, coverage, interval)
    fit.set(title="What each grammar licenses")
    if len(names) < grammars:
        fit.set_ylabel(f"{len(names)} of {grammars:,} grammars")
    if held:
        _draw_holders(others[0], held)
        _name_rows(others[0], names)
        canvas.legend_of(others[0], "lower right", ncols=min(len(held), 2))


@drawing
def inputs_figure(
    canvas: Canvas, inputs: Sequence[str], best: Sequence[str], coverage: Array, interval: tuple[Array, Array]
) -> None:
    axes = canvas.axes(8.4, 1.4 + 0.24 * len(inputs))
    _draw_coverage(axes, inputs, coverage, interval)
    axes.set(title="What the best fit licenses")
    labels = [plain(name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…") for name in best]
    margin = axes.secondary_yaxis("right")
    margin.set_ticks(np.arange(len(best)), labels)
    margin.tick_params(length=0)
    margin.spines["right"].set_visible(False)


def _draw_coverage(axes: Axes, names: Sequence[str], coverage: Array, interval: tuple[Array, Array]) -> None:
    rows = np.arange(len(names))
    low, high = (np.where(np.isnan(end), coverage, end) for end in interval)
    axes.barh(rows, coverage, _THICKNESS, color=PALE)
    axes.hlines(rows, low, high, color=BLACK, linewidth=1)
    for row, share, end in zip(rows.tolist(), coverage, high):
        axes.annotate(percent(share), (end, row), (3, 0), textcoords="offset points", va="center", fontsize=8)
    _name_rows(axes, names)
    _label_shares(axes, "share of the input, with 95% interval" if (low < high).any() else "share of the input")


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    name_ticks(axes.yaxis, names, most=len(names))
    axes.set_ylim(len(names) - 0.4, -0.6)


def _draw_holders(axes: Axes, held: Mapping[str, Array]) -> None:
    height = _THICKNESS / len(held)
    for position, (label, shares) in enumerate(held.items()):
        look = {"color": series(position)["color"], "hatch": _HATCHES[position % len(_HATCHES)], "edgecolor": "white"}
        middles = np.arange(len(shares)) - _THICKNESS / 2 + (position + 0.5) * height
        bars = axes.barh(middles, shares, height, label=plain(label), linewidth=0, **look)
        axes.bar_label(bars, [percent(share) if share >= 0.001 else "" for share in shares], padding=3, fontsize=7)
    axes.set(title="Where learners end up")
    _label_shares(axes, "share of learners")


def _label_shares(axes: Axes, label: str) -> None:
    axes.set(xlabel=label, xlim=(0, 1.2), xticks=np.linspace(0, 1, 5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
