"""Whether a MaxEnt likelihood rises for ever in some direction, and which candidates then lose all their probability.

That depends on which candidates are attested, and not on how often. A direction must keep those level with each other,
favour no other candidate over them, and stay within the limits on the weights. Each of the last two is a row that must
not fall. As in Recursive Constraint Demotion, a row that one direction raises need not trouble the next, since the
first can always be taken further. So no one step needs weights of very different sizes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog, nnls

from triggerlab.analyses.weighted.elimination import basis_of, check_range, in_blocks, without_rounding
from triggerlab.analyses.weighted.objective import Objective, UnsettledError
from triggerlab.support.arrays import Array, Mask

_ROWS_A_ROUND = 200
_TOLERANCE = 1e-7  # the linear programmes'


class Recession(NamedTuple):
    """Along `direction` the likelihood rises for ever, as the `vanishing` candidates lose their probability."""

    direction: Array  # it puts each of them at least 1 further behind
    vanishing: Mask


def recession(objective: Objective, level: Mask) -> Recession | None:
    """With every candidate that can vanish while the `level` ones, at least one of each input, stay level."""
    may_move = objective.used & (objective.precision == 0)
    if level.all() or not may_move.any():
        return None
    margins = objective.likelihood.margins(level)
    basis = basis_of(margins, in_blocks(np.flatnonzero(level)), used=may_move)
    if not basis.flat.any():
        return None
    basis, others = basis.only(basis.flat), np.flatnonzero(~level)
    rows = np.vstack([basis.changes(margins[others]), basis.changes(objective.limits)])
    stages = list(_stages(rows))
    vanishing = np.zeros(len(level), bool)
    for _, raised in stages:
        vanishing[others[raised[raised < len(others)]]] = True
    if not vanishing.any():
        return None
    amounts = _sum_of_stages(rows, stages, len(others))
    found = Recession(without_rounding(basis.directions @ amounts, basis.sizes @ np.abs(amounts), 1e-13), vanishing)
    if not _holds(objective, margins, found):
        raise UnsettledError
    return found


def _stages(rows: Array) -> Iterator[tuple[Array, Array]]:
    """Directions, each with the rows that it raises. It lowers none but those that earlier ones raised."""
    left = np.count_nonzero(rows, axis=1) > 0
    rising, falling = (rows > 0).sum(axis=0), (rows < 0).sum(axis=0)
    while left.any():
        if (one_way := (rising > 0) != (falling > 0)).any():  # as a constraint that prefers no loser is
            column = int(((rising + falling) * one_way).argmax())
            direction = np.where(np.arange(len(one_way)) == column, 1.0 if rising[column] else -1.0, 0)
            raised = np.flatnonzero(left & (rows[:, column] != 0))
        else:
            direction, is_raised = _joint_direction(rows[left])
            raised = np.flatnonzero(left)[is_raised]
        if not len(raised):
            return
        yield direction, raised
        left[raised] = False
        rising -= (rows[raised] > 0).sum(axis=0)
        falling -= (rows[raised] < 0).sum(axis=0)


def _joint_direction(rows: Array) -> tuple[Array, Mask]:
    """The shortest sum that has each row at least once. It lowers no row, and is 0 only if no direction raises any.

    The rows that it needs more than once are few, so they are added only as they are lowered.
    """
    units = np.abs(rows).max(axis=0)
    units[units == 0] = 1
    rows = rows / units
    rows /= np.abs(rows).max(axis=1, keepdims=True)
    direction = once = rows.sum(axis=0)
    repeated, size = np.zeros(0, int), float(len(rows))
    while True:
        changes, rounding = rows @ direction, 1e-14 * size * len(units)
        lowered = np.setdiff1d(np.flatnonzero(changes < -rounding), repeated)
        if not len(lowered):
            return np.where(np.abs(direction) > 1e-14 * size, direction / units, 0), changes > 1e3 * rounding
        repeated = np.r_[repeated, lowered[np.argsort(changes[lowered], kind="stable")[:_ROWS_A_ROUND]]]
        times = nnls(rows[repeated].T, -once, maxiter=100 * (len(repeated) + len(units)))[0]
        direction, size = once + times @ rows[repeated], len(rows) + times.sum()


def _sum_of_stages(rows: Array, stages: list[tuple[Array, Array]], candidates: int) -> Array:
    """From the last stage back, just enough of each to raise its candidates by 1 and to keep its limits."""
    total = np.zeros(rows.shape[1])
    for direction, raised in reversed(stages):
        wanted = (raised < candidates) * np.maximum(1, 1e-6 * (np.abs(rows[raised]) @ np.abs(total)))
        total += direction * ((wanted - rows[raised] @ total) / (rows[raised] @ direction)).max(initial=0)
        check_range(np.abs(total))
    return total


def _holds(objective: Objective, margins: Array, claim: Recession) -> bool:
    """Whether the direction does what is claimed, by the violations themselves."""

    def changes(rows: Array) -> Array:
        return without_rounding(rows @ claim.direction, np.abs(rows) @ np.abs(claim.direction), 1e-9)

    behind = changes(margins)
    keeps_limits = (changes(objective.limits) >= 0).all()
    return bool(keeps_limits and (behind[claim.vanishing] > 0.5).all() and not behind[~claim.vanishing].any())


def with_least_direction(objective: Objective, found: Recession) -> Recession:
    """The same candidates vanish along the direction of least sum, if a linear programme can find that reliably.

    A direction is written as its rises and then its falls, each 0 or more, in units of its constraint's largest margin.
    """
    margins = objective.likelihood.margins(~found.vanishing)
    basis = basis_of(margins, in_blocks(np.flatnonzero(~found.vanishing)))
    behind = margins[found.vanishing]
    units = 1 / np.maximum(np.abs(behind).max(axis=0), 1)
    level, fixed = margins[basis.pivots[~basis.flat]] * units, objective.fixed_margins * units
    may_rise = objective.used & (objective.precision == 0)
    bounds = [(0, None if may_move else 0) for may_move in (*may_rise, *(may_rise & (objective.least < 0)))]
    needed = np.zeros(0, int)  # the rows that matter are few, so they are added only as they are broken
    shortfalls = np.ones(len(behind))
    while shortfalls.max() > _TOLERANCE:
        needed = np.union1d(needed, np.argsort(-shortfalls, kind="stable")[:_ROWS_A_ROUND])
        above, floors = np.vstack([behind[needed] * units, fixed]), np.r_[np.ones(len(needed)), np.zeros(len(fixed))]
        equalities = np.hstack([level, -level]), np.zeros(len(level))
        solution = linprog(np.ones(len(bounds)), np.hstack([-above, above]), -floors, *equalities, bounds)
        if not solution.success:
            return found
        direction = np.subtract(*solution.x.reshape(2, -1))
        direction = np.where(np.abs(direction) > _TOLERANCE, direction * units, 0)
        shortfalls = 1 - behind @ direction
        shortfalls[needed] = 0
    least = Recession(direction, found.vanishing)
    return least if _holds(objective, margins, least) else found
