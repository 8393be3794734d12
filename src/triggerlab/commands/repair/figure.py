"""What each kind of cure does for each target."""

from operator import attrgetter

from matplotlib.figure import Figure

from triggerlab.analyses.repair import CuresFound
from triggerlab.views.figure_style import PALE, name_ticks, new_figure, plain, series, styled

_ALL = "(all)"
_KINDS = {"default": "default values", "freeze": "a freeze", "form": "one added form", "noise": "noise"}


@styled
def repair_figure(found: CuresFound, space: str) -> Figure:
    """Of very many targets there is one row, for all at once. Their worst case is as a rule 0, so it has the mean."""
    usual = found.unlearnable if found.one_by_one else {_ALL: found.overall}
    measure = attrgetter("worst" if found.one_by_one else "mean")
    targets = list(usual)
    figure = new_figure(6.8, min(9, 2 + 0.5 * len(targets)))
    axes = figure.subplots()
    before = [measure(score) for score in usual.values()]
    axes.hlines(range(len(targets)), 0, 1, color=PALE, linewidth=0.8, zorder=0)
    axes.plot(before, range(len(targets)), "x", color="black", label="as it is")
    for position, (kind, label) in enumerate(_KINDS.items()):
        cures = [each for each in found.cures if each.cure.kind == kind and (each.target or _ALL) in targets]
        rows = [targets.index(each.target or _ALL) + 0.16 * (position - 1.5) for each in cures]
        look = {**series(position, markers=True), "linestyle": "", "markersize": 7 if len(targets) < 16 else 3.5}
        if cures:
            axes.plot([measure(each.score) for each in cures], rows, label=label, **look)
    if targets:
        name_ticks(axes.yaxis, targets, most=64)
        axes.set_ylim(len(targets) - 0.5, -0.5)
    across = "chance of success from the worst start" if found.one_by_one else "mean chance of success"
    axes.set(xlabel=across, ylabel="unlearnable target", xlim=(-0.03, 1.03))
    axes.set_title(plain(f"The best cure found of each kind in {space}"))
    figure.legend(loc="outside lower center", ncols=5)
    return figure
