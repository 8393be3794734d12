"""A derivation's trees, as a figure."""

from matplotlib.figure import Figure

from triggerlab.core.derivation import Derivation
from triggerlab.views.figure_style import new_figure, plain, styled
from triggerlab.views.trees import draw_derivation

_CHARACTER_WIDTH, _LINE_HEIGHT = 0.085, 0.16  # inches, at 10 points


@styled
def derivation_figure(derivation: Derivation) -> Figure:
    lines = draw_derivation(derivation).splitlines()
    figure = new_figure(max(map(len, lines)) * _CHARACTER_WIDTH + 0.4, (len(lines) + 2) * _LINE_HEIGHT)
    for row, line in enumerate(lines):
        figure.text(0.03, 1 - (row + 1.7) / (len(lines) + 2), plain(line), family="DejaVu Sans Mono")
    return figure
