"""How much of some input each grammar licenses, beside where learners end up."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from triggerlab.support.arrays import Array
from triggerlab.views.document import percent
from triggerlab.views.figure_style import BLACK, GREY, name_ticks, new_figure, plain, series, styled

_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")


@styled
def corpus_figure(names: Sequence[str], coverage: Array, held: Mapping[str, Array], *, grammars: int) -> Figure:
    """`held` has the learners' shares under each condition, for the named grammars out of all `grammars`."""
    figure = new_figure(7.2, 1.4 + len(names) * (0.2 + 0.11 * min(len(held), 4)))
    fit, fate = figure.subplots(1, 2, sharey=True)
    rows, height = np.arange(len(names)), 0.76 / len(held)
    fit.bar_label(fit.barh(rows, coverage, 0.76, color=GREY), fmt=percent, padding=3, fontsize=8, color=BLACK)
    for position, (label, shares) in enumerate(held.items()):
        look = {"color": series(position)["color"], "hatch": _HATCHES[position % len(_HATCHES)], "edgecolor": "white"}
        bars = fate.barh(
            rows - 0.38 + (position + 0.5) * height, shares, height, label=plain(label), linewidth=0, **look
        )
        fate.bar_label(bars, [percent(share) * bool(share >= 0.001) for share in shares], padding=3, fontsize=7)
    name_ticks(fit.yaxis, names)
    fit.invert_yaxis()
    fit.set(title="What each grammar licenses", xlabel="share of the input")
    fate.set(title="Where learners end up", xlabel="share of learners")
    for axes in (fit, fate):
        axes.set(xlim=(0, 1.2), xticks=np.linspace(0, 1, 5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    if len(names) < grammars:
        fit.set_ylabel(f"{len(names)} of {grammars:,} grammars")
    figure.legend(loc="outside lower right", ncols=min(len(held), 2))
    return figure
