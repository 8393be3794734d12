"""The figures of the thesis, redrawn."""

import polars as pl
from matplotlib.figure import Figure

from triggerlab.analyses.noise import LEVELS, NoiseCurves
from triggerlab.commands.noise.figure import noise_figure
from triggerlab.commands.shared.scenario_options import DEFAULTS
from triggerlab.core.derivation import Derivation
from triggerlab.grammars.listed.space import Space
from triggerlab.replication.chapters import TIMES, figure_1
from triggerlab.views.figure_style import new_figure, plain, styled
from triggerlab.views.trees.text import draw_derivation

_CHARACTER_WIDTH, _LINE_HEIGHT = 0.085, 0.16  # inches, at 10 points


def thesis_figures(stress: Space, v2: Space, curves: NoiseCurves) -> dict[str, Figure]:
    """Figure 1 is a derivation of stress, and Figures 2 to 4 are of noise."""
    names, learner = pl.Series(v2.names), DEFAULTS["learner"]
    soon, helps = curves.probability[:, :1], curves.helps[:, 0]
    panels = {
        "figure2": ("Noise harms learnable targets", names.filter(~helps), soon[~helps]),
        "figure3": ("Stochastic resonance", names.filter(helps), soon[helps]),
        "figure4": ("The mean over all targets", pl.Series(["mean"]), soon.mean(axis=0, keepdims=True)),
    }
    figures = {"figure1": derivation_figure(figure_1(stress))}
    for name, (title, targets, chances) in panels.items():
        shown = {str(learner): NoiseCurves(chances)}
        figures[name] = noise_figure(None, LEVELS, TIMES[:1], targets.to_list(), shown, title, mean=False)
    return figures


@styled
def derivation_figure(derivation: Derivation) -> Figure:
    lines = draw_derivation(derivation).splitlines()
    figure = new_figure(max(map(len, lines)) * _CHARACTER_WIDTH + 0.4, (len(lines) + 2) * _LINE_HEIGHT)
    for row, line in enumerate(lines):
        figure.text(0.03, 1 - (row + 1.7) / (len(lines) + 2), plain(line), family="DejaVu Sans Mono")
    return figure
