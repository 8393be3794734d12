"""The Hasse diagram of ranking arguments. A solid line is a ranking; dashed arrows through "or" are a choice."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from triggerlab.analyses.rankings.arguments import Argument
from triggerlab.support.errors import TooLargeError
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import BLACK, plain

MOST_ARGUMENTS_DRAWN = 120
_INCHES_A_LETTER, _INCHES_A_LEVEL, _GAP = 0.085, 0.45, 0.3
_SWEEPS = 12


class _Layers:
    """A layout in levels. A line that passes a level has an unlabelled node there, so that it misses the names."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.levels: list[int] = []
        self.lines: list[tuple[list[int], bool]] = []  # the nodes from the dominant one on, and whether it is dashed

    def add(self, label: str, level: int) -> int:
        self.labels.append(label)
        self.levels.append(level)
        return len(self.labels) - 1

    def join(self, one: int, other: int, dashed: bool) -> None:
        step = 1 if self.levels[other] > self.levels[one] else -1
        between = [self.add("", level) for level in range(self.levels[one] + step, self.levels[other], step)]
        self.lines.append(([one, *between, other], dashed))

    @property
    def widths(self) -> np.ndarray:
        return np.array([_INCHES_A_LETTER * len(label) + _GAP if label else _GAP / 1.5 for label in self.labels])

    def positions(self) -> np.ndarray:
        """In turn downwards and upwards, each level is ordered by where its nodes' neighbours stand."""
        neighbours: list[list[int]] = [[] for _ in self.labels]
        for upper, lower in (pair for nodes, _ in self.lines for pair in pairwise(nodes)):
            neighbours[upper].append(lower)
            neighbours[lower].append(upper)
        widths, levels = self.widths, np.array(self.levels)
        rows = [np.flatnonzero(levels == level) for level in np.unique(levels)]
        across = np.zeros(len(levels))
        for row in rows:
            across[row] = _spread_out(np.zeros(len(row)), widths[row])
        for sweep in range(_SWEEPS):
            for row in rows[:: -1 if sweep % 2 else 1]:
                wanted = np.array([across[neighbours[node] or [node]].mean() for node in row.tolist()])
                order = np.lexsort((across[row], wanted))
                across[row[order]] = _spread_out(wanted[order], widths[row[order]])
        return across


def _spread_out(wanted: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Centres as near the wanted ones as they can be without overlapping."""
    from scipy.optimize import isotonic_regression

    packed = np.cumsum(widths) - widths / 2
    return isotonic_regression(wanted - packed).x + packed


@drawing
def hasse_diagram(
    canvas: Canvas, constraints: Sequence[str], arguments: Sequence[Argument], strata: Sequence[Sequence[int]]
) -> None:
    """Constraints that are in no argument are named underneath."""
    if len(arguments) > MOST_ARGUMENTS_DRAWN:
        raise TooLargeError(f"{len(arguments):,} arguments are too many to draw. Leave out --plot, and read the table.")
    argued = {constraint for argument in arguments for side in argument for constraint in side}
    layers = _Layers()
    level_of = 2 * _depths(len(constraints), arguments, strata)
    node_of = {constraint: layers.add(constraints[constraint], level_of[constraint]) for constraint in sorted(argued)}
    for above, below in arguments:
        source = node_of[above[0]]
        if len(above) > 1:
            source = layers.add("or", min(level_of[constraint] for constraint in below) - 1)
            for constraint in above:
                layers.join(node_of[constraint], source, dashed=True)
        for constraint in below:
            layers.join(source, node_of[constraint], dashed=len(above) > 1)
    _draw(canvas, layers, len(node_of), [name for number, name in enumerate(constraints) if number not in argued])


def _depths(width: int, arguments: Sequence[Argument], strata: Sequence[Sequence[int]]) -> np.ndarray:
    """Each constraint stands below all that may have to outrank it, as far as that makes no circle."""
    stratum_of = {constraint: number for number, stratum in enumerate(strata) for constraint in stratum}
    edges = [(higher, lower) for above, below in arguments for higher in above for lower in below]
    over = np.eye(width, dtype=bool)
    for higher, lower in sorted(edges, key=lambda edge: stratum_of[edge[0]] >= stratum_of[edge[1]]):
        if not over[lower, higher]:
            over |= np.outer(over[:, higher], over[lower])
    depths = np.full(width, -1)
    for constraint in over.sum(axis=0).argsort(kind="stable"):
        depths[constraint] = depths[over[:, constraint]].max() + 1
    return depths


def _draw(canvas: Canvas, layers: _Layers, named: int, unranked: list[str]) -> None:
    across, down = layers.positions(), -_INCHES_A_LEVEL * np.array(layers.levels, float)
    left, right = (across - layers.widths / 2).min(initial=-1.5), (across + layers.widths / 2).max(initial=1.5)
    bottom, top = down.min(initial=0) - _GAP, _GAP
    axes = canvas.axes(right - left + 0.2, top - bottom + 0.2 + 0.5 * bool(unranked))
    for nodes, dashed in layers.lines:
        clearance = 0.11 * np.sign(down[nodes[0]] - down[nodes[-1]])  # from under one name to over the next
        turns = [nodes[0], *(node for node in nodes[1:-1] if _is_crowded(layers, node)), nodes[-1]]
        points = np.column_stack([across[turns], down[turns]])
        points[0, 1] -= clearance
        points[-1, 1] += clearance
        axes.plot(*points.T, color=BLACK, linewidth=1, linestyle="--" if dashed else "-")
        if (dashed and nodes[-1] < named) or clearance < 0:
            tail = points[-1] + (points[-2] - points[-1]) / 100
            head = {"arrowstyle": "-|>", "color": BLACK, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", tuple(points[-1]), tuple(tail), arrowprops=head)
    for node, label in enumerate(layers.labels):
        style = "normal" if node < named else "italic"
        axes.text(across[node], down[node], plain(label), ha="center", va="center", style=style)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    if unranked:
        canvas.footnote(f"May be ranked anywhere: {', '.join(unranked)}")


def _is_crowded(layers: _Layers, node: int) -> bool:
    """Whether a name stands at its level. Elsewhere a line runs straight on."""
    return any(label and level == layers.levels[node] for label, level in zip(layers.labels, layers.levels))
