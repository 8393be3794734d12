"""A population's shares over the generations."""

import numpy as np
from matplotlib.figure import Figure

from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.views.figure_style import PALE, new_figure, plain, series, styled
from triggerlab.views.wording import grammar_phrase

_MOST_PARAMETERS = 16


@styled
def change_figure(space: Space, history: Array, leaders: Array, title: str) -> Figure:
    """With many grammars no one share says much, so each parameter's values get a panel too."""
    many = len(space) > len(leaders)
    figure = new_figure(12 if many else 7.4, 4.4)
    axes, *extra = figure.subplots(1, 1 + many, squeeze=False, sharey=True)[0]
    spacing = max(len(history) // 8, 1)
    for position, grammar in enumerate(leaders.tolist()):
        look = {**series(position, markers=True), "markevery": (position % spacing, spacing)}
        axes.plot(history[:, grammar], label=plain(grammar_phrase(space, grammar)), **look)
    if many:
        axes.plot(
            np.delete(history, leaders, axis=1).sum(axis=1), color=PALE, linewidth=4, label="all others", zorder=0
        )

        for position, parameter in enumerate(space.parameters[:_MOST_PARAMETERS]):
            held = history[:, space.settings[:, position] == len(parameter.values) - 1].sum(axis=1)
            look = {**series(position, markers=True), "markevery": (position % spacing, spacing), "linewidth": 1.2}
            extra[0].plot(held, label=plain(f"{parameter.name}={parameter.values[-1]}"), **look)
    for panel in (axes, *extra):
        panel.set(xlabel="generation", ylim=(-0.02, 1.02))
        panel.locator_params(axis="x", integer=True)
        panel.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    axes.set(ylabel="share of the population", title=plain(title))
    return figure
