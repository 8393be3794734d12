"""The default values of each cure, as a grid of parameters and targets."""

from triggerlab.analyses.theory.cures import DefaultCures
from triggerlab.commands.repair.theory_words import ALL
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import PALE, SKY, name_ticks, plain


@drawing
def defaults_figure(canvas: Canvas, found: DefaultCures, space: TheorySpace) -> None:
    """Only the parameters that some cure fixes have a row."""
    fixed = sorted({parameter for cure in found.cures for parameter in cure.defaults.values})
    axes = canvas.axes(min(30, 4.8 + 0.7 * len(found.cures)), 1.8 + 0.21 * len(fixed))
    for column, cure in enumerate(found.cures):
        for parameter, value in cure.defaults.values.items():
            row = fixed.index(parameter)
            axes.barh(row, 0.9, 0.85, column - 0.45, color=SKY if value else PALE)
            axes.text(column, row, plain(space.parameters[parameter].spell(value)), ha="center", va="center", size=8)
    if fixed:
        name_ticks(axes.xaxis, [cure.target or ALL for cure in found.cures], most=len(found.cures))
        name_ticks(axes.yaxis, [space.parameters[parameter].name for parameter in fixed], most=len(fixed))
        axes.set_ylim(len(fixed) - 0.5, -0.5)
    axes.set_xlabel("unlearnable target (a first value is grey, and a blank is left random)")
    canvas.title(f"Default values that make each target learnable in {space.name}")
