"""What each kind of cure does for each target."""

from operator import attrgetter

from triggerlab.analyses.repair import CuresFound
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import PALE, name_ticks, plain, series
from triggerlab.views.labels import Labels

_ALL = "(all)"
_KINDS = {"default": "default values", "freeze": "a freeze", "form": "one added form", "noise": "noise"}


@drawing
def repair_figure(canvas: Canvas, found: CuresFound, space: str, labels: Labels) -> None:
    """Of very many targets there is one row, for all at once. Their worst case is as a rule 0, so it has the mean."""
    usual = found.unlearnable if found.one_by_one else {_ALL: found.overall}
    measure = attrgetter("worst" if found.one_by_one else "mean")
    targets = list(usual)
    axes = canvas.axes(6.8, min(9, 2 + 0.5 * len(targets)))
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
        name_ticks(axes.yaxis, labels.titles(targets), most=64)
        axes.set_ylim(len(targets) - 0.5, -0.5)
    across = "chance of success from the worst start" if found.one_by_one else "mean chance of success"
    axes.set(xlabel=across, ylabel="unlearnable target", xlim=(-0.03, 1.03))
    axes.set_title(plain(f"The best cure found of each kind in {space}"))
    canvas.legend_of(axes, "lower center", ncols=5)
