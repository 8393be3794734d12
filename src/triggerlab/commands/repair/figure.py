"""What each kind of cure does for each target or, where there are only default values, what those are."""

from operator import attrgetter

from triggerlab.analyses.cures import CuresFound
from triggerlab.commands.repair.words import ALL
from triggerlab.grammars.capabilities import HasParameters
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import PALE, SKY, name_ticks, plain, series
from triggerlab.views.labels import Labels

_KINDS = {"default": "default values", "freeze": "a freeze", "form": "one added form", "noise": "noise"}


@drawing
def repair_figure(canvas: Canvas, found: CuresFound, space: HasParameters, labels: Labels) -> None:
    draw = _draw_default_values if found.defaults_only else _draw_chances
    draw(canvas, found, space, labels)


def _draw_chances(canvas: Canvas, found: CuresFound, space: HasParameters, labels: Labels) -> None:
    """Of very many targets there is one row, for all at once. Their worst case is as a rule 0, so it has the mean."""
    usual = found.unlearnable if found.one_by_one else {ALL: found.overall}
    measure = attrgetter("worst" if found.one_by_one else "mean")
    targets = list(usual)
    axes = canvas.axes(6.8, min(9, 2 + 0.5 * len(targets)))
    before = [measure(score) for score in usual.values()]
    axes.hlines(range(len(targets)), 0, 1, color=PALE, linewidth=0.8, zorder=0)
    axes.plot(before, range(len(targets)), "x", color="black", label="as it is")
    for position, (kind, label) in enumerate(_KINDS.items()):
        cures = [each for each in found.cures if each.cure.kind == kind and (each.target or ALL) in targets]
        rows = [targets.index(each.target or ALL) + 0.16 * (position - 1.5) for each in cures]
        look = {**series(position, markers=True), "linestyle": "", "markersize": 7 if len(targets) < 16 else 3.5}
        if cures:
            axes.plot([measure(each.score) for each in cures], rows, label=label, **look)
    if targets:
        name_ticks(axes.yaxis, labels.titles(targets), most=64)
        axes.set_ylim(len(targets) - 0.5, -0.5)
    across = "chance of success from the worst start" if found.one_by_one else "mean chance of success"
    axes.set(xlabel=across, ylabel="unlearnable target", xlim=(-0.03, 1.03))
    axes.set_title(plain(f"The best cure found of each kind in {space.name}"))
    canvas.legend_of(axes, "lower center", ncols=5)


def _draw_default_values(canvas: Canvas, found: CuresFound, space: HasParameters, labels: Labels) -> None:
    """Only the parameters that some cure fixes have a row."""
    fixed = sorted({parameter for each in found.cures for parameter in each.cure.values})
    axes = canvas.axes(min(30, 4.8 + 0.7 * len(found.cures)), 1.8 + 0.21 * len(fixed))
    for column, each in enumerate(found.cures):
        for parameter, value in each.cure.values.items():
            row = fixed.index(parameter)
            axes.barh(row, 0.9, 0.85, column - 0.45, color=SKY if value else PALE)
            axes.text(column, row, plain(space.parameters[parameter].spell(value)), ha="center", va="center", size=8)
    if fixed:
        name_ticks(axes.xaxis, labels.titles(each.target or ALL for each in found.cures), most=len(found.cures))
        name_ticks(axes.yaxis, [space.parameters[parameter].name for parameter in fixed], most=len(fixed))
        axes.set_ylim(len(fixed) - 0.5, -0.5)
    axes.set_xlabel("unlearnable target (a first value is grey, and a blank is left random)")
    canvas.title(f"Default values that make each target learnable in {space.name}")
