"""A chain's state diagram and convergence curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from triggerlab.analyses.convergence import curve_starts
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.verdicts import FATES
from triggerlab.support.arrays import Array, rows_of
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLACK, GREY, PALE, plain, series
from triggerlab.views.labels import labels_of
from triggerlab.views.layout import MOST_STATES_DRAWN, cube_edges, fate_counts, positions
from triggerlab.views.transitions import simplest
from triggerlab.views.wording import speech_phrase, start_phrase, target_phrase

# A marker, a fill and a hatch for each of FATES.
_MARKERS = ("h", "o", "D", "s", "8")
_FILLS = ("#7FD8BE", "#FFFFFF", "#F7D98B", "#D0D0D0", "#F0A27A")
_HATCHES = ("", "", "..", "//", "xx")
_MOST_LABELLED_ARROWS = 26
_BEND = 0.12


@drawing
def chain_figure(canvas: Canvas, solution: SolvedChain, fate: Array, sentences: Array) -> None:
    scenario = solution.scenario
    diagram, curves = canvas.panels(
        2,
        11.5,
        5.2 if solution.chain.size <= 16 or solution.chain.size > MOST_STATES_DRAWN else 7,
        width_ratios=(1.2, 1),
    )
    (_draw_diagram if solution.chain.size <= MOST_STATES_DRAWN else draw_fates)(diagram, solution, fate)
    draw_curves(curves, solution, sentences)
    title = f"{scenario.learner.spec} learning {target_phrase(scenario)} in {scenario.space.name}"
    canvas.title(title + speech_phrase(scenario))


def draw_curves(axes: Axes, solution: SolvedChain, sentences: Array) -> None:
    labels = labels_of([solution.scenario])
    for position, (origin, start) in enumerate(curve_starts(solution).items()):
        label = f"from {labels.short(origin.removeprefix('from '))}"
        look = {**series(position, markers=True), "linewidth": 1.2, "markevery": (position * 2, 18)}
        axes.plot(sentences, solution.curve(sentences, start).astype(float), label=plain(label), **look)
    label = plain(f"from {start_phrase(solution.scenario.start)}")
    axes.plot(sentences, solution.curve(sentences).astype(float), color=BLACK, linewidth=2.8, label=label)
    if sentences[-1] > 1_000:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    axes.set(xlabel="sentences heard", ylabel="chance of holding a successful grammar", xlim=(0, sentences[-1]))
    axes.set_ylim(-0.02, 1.02)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.13), ncols=3)


def draw_fates(axes: Axes, solution: SolvedChain, fate: Array) -> None:
    """For chains too large to draw: what becomes of the states at each distance from the target."""
    counts = fate_counts(solution, fate)
    for kind in np.unique(fate):
        look: dict[str, Any] = {"color": _FILLS[kind], "hatch": _HATCHES[kind], "edgecolor": BLACK, "linewidth": 0.5}
        label = f"{FATES[kind]} ({counts[kind].sum():,.0f})"
        axes.bar(np.arange(counts.shape[1]), counts[kind], bottom=counts[:kind].sum(axis=0), label=label, **look)
    axes.set(xlabel="parameters set wrongly", ylabel="grammars" if solution.states.are_grammars else "states")
    axes.locator_params(integer=True)
    axes.legend()


def _draw_diagram(axes: Axes, solution: SolvedChain, fate: Array) -> None:
    points, moves, small = positions(solution), solution.chain.moves, solution.chain.size <= 16
    radius = 17 if small else 9
    arrows = list(zip(rows_of(moves.offsets), moves.destinations, moves.chances))
    for source, to in cube_edges(solution):
        axes.plot(*points[[source, to]].T, color=PALE, linewidth=0.8, linestyle=":", zorder=0)
    linked, strongest = {(source, to) for source, to, _ in arrows}, float(max(moves.chances, default=1))
    for source, to, chance in arrows:
        bend, strength = _BEND * ((to, source) in linked), float(chance) / strongest
        look: dict[str, Any] = {
            "linewidth": (0.6 + 1.6 * strength) * (1 if small else 0.6),
            "alpha": 1 if small else 0.3 + strength / 2,
        }
        arrow: dict[str, Any] = {
            "arrowstyle": "-|>",
            "mutation_scale": radius * 0.8,
            "connectionstyle": f"arc3,rad={bend}",
        }
        ends: dict[str, Any] = {"shrinkA": radius, "shrinkB": radius + 3}
        axes.add_patch(FancyArrowPatch(points[source], points[to], color=GREY, **look, **arrow, **ends))
        if len(arrows) <= _MOST_LABELLED_ARROWS:
            along = points[to] - points[source]
            x, y = points[source] + 0.38 * along + 0.47 * bend * np.array([along[1], -along[0]])
            box = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}
            axes.text(x, y, simplest(chance), ha="center", va="center", fontsize=8.5, bbox=box)
    labels = labels_of([solution.scenario])
    for state, (x, y) in enumerate(points):
        axes.add_line(_node(fate[state], x, y, radius * (1.65 if _MARKERS[fate[state]] in "sD" else 2)))
        name = solution.state_name(state)
        is_inside = len(name) <= (4 if small else 2)
        if is_inside:
            axes.text(x, y, plain(name), ha="center", va="center", fontsize=10 if small else 7, zorder=4)
        # In a crowded diagram only the target has room for a second name.
        if not is_inside or (labels.short(name) != name and (small or name == solution.scenario.target_name)):
            _name_below(axes, labels.short(name), (x, y), radius)
    kinds = np.unique(fate)
    keys = [_node(kind, 0, 0, 9) for kind in kinds]
    axes.legend(keys, [FATES[kind] for kind in kinds], loc="upper center", bbox_to_anchor=(0.5, 0), ncols=5)
    axes.set(xlim=(-0.1, 1.1), ylim=(-0.1, 1.1))
    axes.set_axis_off()


def _name_below(axes: Axes, name: str, point: tuple[float, float], radius: float) -> None:
    box = {"facecolor": "white", "edgecolor": "none", "pad": 0.8, "alpha": 0.9}
    look: dict[str, Any] = {"ha": "center", "va": "top", "fontsize": 9 if radius > 10 else 7, "bbox": box, "zorder": 4}
    axes.annotate(plain(name), point, (0, -radius - 3), textcoords="offset points", **look)


def _node(kind: int, x: float, y: float, size: float) -> Line2D:
    outline = 2.2 if FATES[kind] in ("success", "trap") else 0.9
    look = {"markerfacecolor": _FILLS[kind], "markeredgecolor": BLACK, "markeredgewidth": outline}
    return Line2D([x], [y], marker=_MARKERS[kind], markersize=size, linestyle="", zorder=3, **look)  # type: ignore[arg-type]
