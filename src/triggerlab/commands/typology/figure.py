"""Each type's attested share against its predicted one."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLUE, GREY, VERMILION, plain

_MOST_PANELS = 12
_MOST_NAMED = 6
_LINE = 0.05  # the height of a name, as a share of the axis


@drawing
def attested_figure(
    canvas: Canvas, names: Sequence[str], attested: Array, predicted: Mapping[str, Array], fit: pl.DataFrame, title: str
) -> None:
    """The first prediction is the share of the grammars, which is 0 just where a type is not generated."""
    if len(predicted) > _MOST_PANELS:
        raise TriggerlabError(f"The figure has room for {_MOST_PANELS} predictions. Give fewer, or leave out --plot.")
    across = min(len(predicted), 3)
    width, height = 1 + 3.4 * across, 1.2 + 3.3 * -(-len(predicted) // across)
    panels = canvas.panels(len(predicted), width, height, ncols=across, sharey=True)
    generated = next(iter(predicted.values())) > 0
    top = 1.08 * max(attested.max(), *(shares.max() for shares in predicted.values()))
    likelihoods = dict(zip(fit["prediction"], fit["log_likelihood"]))
    for axes, (name, shares) in zip(panels, predicted.items()):
        axes.plot([0, top], [0, top], "--", color=GREY, linewidth=1, label="as predicted")
        axes.plot(shares[generated], attested[generated], "o", color=BLUE, label="generated", clip_on=False)
        if not generated.all():
            look = {"color": VERMILION, "label": "not generated", "clip_on": False}
            axes.plot(shares[~generated], attested[~generated], "x", **look)  # type: ignore[arg-type]
        _name_outliers(axes, names, shares / top, attested / top)
        axes.set(xlim=(0, top), ylim=(0, top), xlabel="predicted share")
        axes.set_title(plain(f"{name}\nlog-likelihood {likelihoods[name]:,.1f}"), fontsize=10)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, decimals=0 if top > 0.05 else None))
    for axes in panels[::across]:
        axes.set_ylabel("attested share")
    canvas.title(title)
    canvas.legend_of(panels[0], "lower center", ncols=3)


def _name_outliers(axes: Axes, names: Sequence[str], x: Array, y: Array) -> None:
    """The types furthest from the diagonal, where a name would cover no other name."""
    heights: list[float] = []
    for point in np.argsort(-abs(x - y), kind="stable")[:_MOST_NAMED].tolist():
        is_left = x[point] < 0.6
        beside = (x - x[point]) * (1 if is_left else -1)
        covers_a_point = ((abs(y - y[point]) < _LINE / 2) & (beside > 0) & (beside < 0.4)).any()
        if not covers_a_point and all(abs(y[point] - height) > _LINE for height in heights):
            heights.append(y[point])
            place = {"xycoords": "axes fraction", "xytext": (5 if is_left else -5, 0), "textcoords": "offset points"}
            align = {"ha": "left" if is_left else "right", "va": "center"}
            axes.annotate(plain(names[point]), (x[point], y[point]), fontsize=8, **place, **align)  # type: ignore[arg-type]
