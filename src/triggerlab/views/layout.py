"""Where the states of a small chain stand in its diagram, for figures and the report alike."""

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.verdicts import AT_RISK, DOOMED, FATES, SAFE, SUCCESS, TRAP
from triggerlab.support.arrays import Array, rows_of

MOST_STATES_DRAWN = 64

_CUBE_AXES = np.array([[0.68, 0.0], [0.0, 0.66], [0.32, 0.34]])


def fates(solution: SolvedChain, trapped: Array) -> Array:
    """Each state's position in FATES."""
    cases = [solution.goal, trapped, ~solution.possible, ~solution.certain]
    return np.select(cases, [SUCCESS, TRAP, DOOMED, AT_RISK], SAFE)


def state_distances(solution: SolvedChain) -> Array:
    """How many parameters each state has wrong, summed over the grammars that it holds."""
    return solution.scenario.distances[solution.states.holds].sum(axis=1)


def fate_counts(solution: SolvedChain, fate: Array) -> Array:
    """How many states have each fate, at each distance from the target: fates x distances."""
    distances = state_distances(solution)
    counts = np.zeros((len(FATES), distances.max() + 1), int)
    np.add.at(counts, (fate, distances), 1)
    return counts


def positions(solution: SolvedChain) -> Array:
    """Points in the unit square: a cube for three binary parameters, or else columns by distance to the target."""
    if _is_cube(solution):
        return solution.scenario.space.settings @ _CUBE_AXES
    levels, column = np.unique(-state_distances(solution), return_inverse=True)
    points = np.column_stack([column / (len(levels) - 1) if len(levels) > 1 else column + 0.5, np.zeros(len(column))])
    linked = (solution.chain.matrix + solution.chain.matrix.T).toarray() > 0
    tallest = np.bincount(column).max()
    # From the target outwards, each state goes level with those it is linked to, which untangles the arrows.
    for level in reversed(range(len(levels))):
        members, placed = np.flatnonzero(column == level), column > level
        links = linked[members][:, placed]
        height = (links @ points[placed, 1] + 0.5e-9) / (links.sum(axis=1) + 1e-9)
        spread = (np.arange(len(members)) - (len(members) - 1) / 2) / max(tallest - 1, 1)
        points[members[np.argsort(height, kind="stable")], 1] = 0.5 + spread * (tallest / len(members)) ** 0.5
    return points


def cube_edges(solution: SolvedChain) -> list[tuple[int, int]]:
    """The pairs of neighbours to join faintly if the diagram is a cube, and otherwise none."""
    if not _is_cube(solution):
        return []
    moves = solution.scenario.space.changes
    return [(source, to) for source, to in zip(rows_of(moves.offsets).tolist(), moves.to.tolist()) if source < to]


def _is_cube(solution: SolvedChain) -> bool:
    space = solution.scenario.space
    binary = [len(parameter.values) for parameter in space.parameters] == [2, 2, 2]
    return solution.states.are_grammars and binary and bool((space.settings >= 0).all())
