"""A population's shares over the generations."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from triggerlab.analyses.change import Variants, leading
from triggerlab.commands.change.words import OTHERS, variant_phrase
from triggerlab.commands.shared.conditions import Condition
from triggerlab.core.settings import spell_value
from triggerlab.support.arrays import Array, evenly_spaced
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import PALE, plain, series

_MOST_LINES = 16


@drawing
def change_figure(canvas: Canvas, variants: Variants, history: Array, lines: Mapping[str, Array], title: str) -> None:
    """With many languages no one share says much, so each parameter's values get a panel too."""
    many = OTHERS in lines
    panels = canvas.panels(1 + many, 12 if many else 7.4, 4.4, sharey=True)
    if many:
        panels[0].plot(lines[OTHERS], color=PALE, linewidth=4, label=OTHERS, zorder=0)
        values = _value_shares(variants, history)
        changing = sorted(values, key=lambda value: -np.ptp(values[value]).round(9))[:_MOST_LINES]
        selection = f"{len(changing)} of {len(values)} that\nchange most" if len(changing) < len(values) else None
        _draw(panels[1], {value: shares for value, shares in values.items() if value in changing}, selection)
    _draw(panels[0], {label: shares for label, shares in lines.items() if label != OTHERS})
    panels[0].set_ylabel("share of the population")
    if many and canvas.is_new:  # over one narrow panel it would run into the legend
        canvas.title(title)
    else:
        panels[0].set_title(plain(title))


@drawing
def varied_figure(
    canvas: Canvas, variants: Variants, conditions: Sequence[Condition], histories: Sequence[Array], title: str
) -> None:
    """The share of the founders' commonest variant, with a line for each combination of values."""
    founder = leading(histories[0][0])[0]
    drawn = evenly_spaced(list(zip(conditions, histories)), min(len(conditions), _MOST_LINES))
    lines = {}
    for condition, shares in drawn:
        label = ", ".join(f"{name}={spell_value(value)}" for name, value in condition.varied.items())
        lines[label] = shares[:, founder]
    axes = canvas.axes(7.4, 4.4)
    _draw(axes, lines, f"{len(drawn)} of {len(conditions):,}" if len(drawn) < len(conditions) else None)
    axes.set(ylabel=plain(f"share of {variant_phrase(variants, founder)}"), title=plain(title))


@drawing
def network_figure(canvas: Canvas, variants: Variants, nodes: Sequence[str], history: Array, title: str) -> None:
    """The share of the founders' commonest variant, with a line for each community."""
    founder = leading(variants.shares(variants.founders))[0]
    drawn = evenly_spaced(list(enumerate(nodes)), min(len(nodes), _MOST_LINES))
    lines = {name: variants.shares(history[:, node])[:, founder] for node, name in drawn}
    axes = canvas.axes(7.4, 4.4)
    _draw(axes, lines, f"{len(drawn)} of {len(nodes):,} communities" if len(drawn) < len(nodes) else "community")
    axes.set(ylabel=plain(f"share of {variant_phrase(variants, founder)}"), title=plain(title))


def _value_shares(variants: Variants, history: Array) -> dict[str, Array]:
    """The share of each parameter's last value."""
    shares = {}
    for position, parameter in enumerate(variants.space.parameters):
        holders = variants.spoken.settings[:, position] == len(parameter.values) - 1
        shares[f"{parameter.name}={parameter.values[-1]}"] = history[:, holders].sum(axis=1)
    return shares


def _draw(axes: Axes, lines: Mapping[str, Array], legend_title: str | None = None) -> None:
    for position, (label, shares) in enumerate(lines.items()):
        spacing = max(len(shares) // 8, 1)
        axes.plot(shares, label=plain(label), markevery=(position % spacing, spacing), **series(position, markers=True))
    axes.set(xlabel="generation", ylim=(-0.02, 1.02))
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), title=legend_title)
