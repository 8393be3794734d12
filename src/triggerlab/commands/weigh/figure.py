"""Predicted against observed frequencies, the scores of rival models, and the weights of a Harmonic Grammar."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.ticker import PercentFormatter

from triggerlab.support.arrays import Array
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLUE, GREY, name_ticks, plain

_MOST_NAMED = 4
_LEAST_GAP_NAMED = 0.02
_MANY_FORMS = 500


@drawing
def frequencies_figure(canvas: Canvas, forms: pl.DataFrame) -> None:
    """A point for each form. The worst fits are numbered, and named in a corner."""
    axes = canvas.axes(4.8, 4.8)
    many = forms.height > _MANY_FORMS
    axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8, linestyle="--", zorder=1)
    look = {"s": 5, "alpha": 0.25} if many else {"s": 24, "alpha": 0.8}
    axes.scatter(forms["observed"], forms["predicted"], color=BLUE, linewidths=0, rasterized=many, **look)  # type: ignore[arg-type]
    gap = (pl.col("observed") - pl.col("predicted")).abs()
    worst = forms.filter(gap > _LEAST_GAP_NAMED).sort(gap, descending=True, maintain_order=True).head(_MOST_NAMED)
    key = []
    for number, (form, observed, predicted) in enumerate(worst.select("form", "observed", "predicted").iter_rows(), 1):
        away = (-6, 5) if predicted > observed else (6, -5)  # from the diagonal, where the points are thickest
        axes.annotate(
            str(number), (observed, predicted), away, textcoords="offset points", ha="center", va="center", size=8
        )
        key.append(f"{number}  {plain(form)}")
    if key:
        axes.text(0.05, 0.97, "\n".join(["The worst fits", *key]), va="top", size=8, linespacing=1.5)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal", title="Each form's share of its input's outputs")
    axes.set(xlabel="observed", ylabel="predicted")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))


@drawing
def rivals_figure(canvas: Canvas, names: Sequence[str], scores: Array, measure: str) -> None:
    axes = canvas.axes(5.6, 1.3 + 0.28 * min(len(names), 40))
    axes.plot(scores, np.arange(len(names)), "o", color=BLUE)
    for place in np.flatnonzero(np.isinf(scores)).tolist():
        axes.text(0.01, place, "−∞", transform=axes.get_yaxis_transform(), va="center", color=BLUE)
    name_ticks(axes.yaxis, names, most=40)
    axes.grid(axis="y", color=GREY, linewidth=0.4, linestyle=":")
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.set(ylim=(len(names) - 0.5, -0.5), title="The fit of each model", xlabel=measure)


@drawing
def weights_figure(canvas: Canvas, weights: Mapping[str, float]) -> None:
    names = sorted(weights, key=lambda name: -weights[name])
    axes = canvas.axes(5.6, 1.1 + 0.24 * len(names))
    bars = axes.barh(np.arange(len(names)), [weights[name] for name in names], 0.7, color=BLUE)
    axes.bar_label(bars, fmt="{:.4g}", padding=3, fontsize=8)
    name_ticks(axes.yaxis, names, most=len(names))
    axes.invert_yaxis()
    axes.set(title="The least weights that give every winner", xlabel="weight")
