"""What each kind of cure does for each target."""

from matplotlib.figure import Figure

from triggerlab.analyses.repair import Prescription
from triggerlab.views.figure_style import PALE, name_ticks, new_figure, plain, series, styled

_KINDS = {"default": "default values", "freeze": "a freeze", "form": "one added form", "noise": "noise"}


@styled
def repair_figure(prescription: Prescription, space: str) -> Figure:
    targets = list(prescription.unlearnable)
    figure = new_figure(6.8, min(9, 2 + 0.5 * len(targets)))
    axes = figure.subplots()
    before = [score.worst for score in prescription.unlearnable.values()]
    axes.hlines(range(len(targets)), 0, 1, color=PALE, linewidth=0.8, zorder=0)
    axes.plot(before, range(len(targets)), "x", color="black", label="as it is")
    for position, (kind, label) in enumerate(_KINDS.items()):
        found = [remedy for remedy in prescription.remedies if remedy.cure.kind == kind and remedy.target]
        rows = [targets.index(str(remedy.target)) + 0.16 * (position - 1.5) for remedy in found]
        look = {**series(position, markers=True), "linestyle": "", "markersize": 7 if len(targets) < 16 else 3.5}
        if found:
            axes.plot([remedy.score.worst for remedy in found], rows, label=label, **look)
    if targets:
        name_ticks(axes.yaxis, targets, most=64)
        axes.set_ylim(len(targets) - 0.5, -0.5)
    axes.set(xlabel="chance of success from the worst start", ylabel="unlearnable target", xlim=(-0.03, 1.03))
    axes.set_title(plain(f"The best cure of each kind in {space}"))
    figure.legend(loc="outside lower center", ncols=5)
    return figure
