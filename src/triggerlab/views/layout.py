"""Where the states of a small chain stand in its diagram, for figures and the report alike."""

import numpy as np

from triggerlab.analyses.outcomes import Course
from triggerlab.support.arrays import Array, rows_of

MOST_STATES_DRAWN = 64
FATES = ("success", "safe", "at risk", "doomed", "trap")
SUCCESS, SAFE, AT_RISK, DOOMED, TRAP = range(len(FATES))

_CUBE_AXES = np.array([[0.68, 0.0], [0.0, 0.66], [0.32, 0.34]])


def fates(course: Course, trapped: Array) -> Array:
    """Each state's position in FATES."""
    cases = [course.goal, trapped, ~course.possible, ~course.certain]
    return np.select(cases, [SUCCESS, TRAP, DOOMED, AT_RISK], SAFE)


def state_distances(course: Course) -> Array:
    """How many parameters each state has wrong, summed over the grammars that it holds."""
    return course.scenario.distances[course.states.holds].sum(axis=1)


def fate_counts(course: Course, fate: Array) -> Array:
    """How many states have each fate, at each distance from the target: fates x distances."""
    distances = state_distances(course)
    counts = np.zeros((len(FATES), distances.max() + 1), int)
    np.add.at(counts, (fate, distances), 1)
    return counts


def positions(course: Course) -> Array:
    """Points in the unit square: a cube for three binary parameters, or else columns by distance to the target."""
    if _is_cube(course):
        return course.scenario.space.settings @ _CUBE_AXES
    levels, column = np.unique(-state_distances(course), return_inverse=True)
    points = np.column_stack([column / (len(levels) - 1) if len(levels) > 1 else column + 0.5, np.zeros(len(column))])
    linked = (course.chain.matrix + course.chain.matrix.T).toarray() > 0
    tallest = np.bincount(column).max()
    # From the target outwards, each state goes level with those it is linked to, which untangles the arrows.
    for level in reversed(range(len(levels))):
        members, placed = np.flatnonzero(column == level), column > level
        links = linked[members][:, placed]
        height = (links @ points[placed, 1] + 0.5e-9) / (links.sum(axis=1) + 1e-9)
        spread = (np.arange(len(members)) - (len(members) - 1) / 2) / max(tallest - 1, 1)
        points[members[np.argsort(height, kind="stable")], 1] = 0.5 + spread * (tallest / len(members)) ** 0.5
    return points


def cube_edges(course: Course) -> list[tuple[int, int]]:
    """The pairs of neighbours to join faintly if the diagram is a cube, and otherwise none."""
    if not _is_cube(course):
        return []
    moves = course.scenario.space.moves
    return [(source, to) for source, to in zip(rows_of(moves.offsets).tolist(), moves.to.tolist()) if source < to]


def _is_cube(course: Course) -> bool:
    space = course.scenario.space
    binary = [len(parameter.values) for parameter in space.parameters] == [2, 2, 2]
    return course.states.are_grammars and binary and bool((space.settings >= 0).all())
