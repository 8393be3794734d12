"""BiCGSTAB (van der Vorst 1992). Unlike SciPy's it judges the residual's largest entry, as error bounds need."""

from collections.abc import Callable

import numpy as np

from triggerlab.support.kernels import kernel


@np.errstate(all="ignore")
def bicgstab(
    apply: Callable[[np.ndarray], np.ndarray], wanted: np.ndarray, tolerance: float, *, relative: bool = False
) -> np.ndarray:
    """Solve apply(x) = wanted, within a tolerance that may be `relative` to x. A breakdown ends it early.

    It has no limit of its own on the steps: `apply` must raise when the caller's budget is spent.
    """
    solution = np.zeros(len(wanted))
    residual = wanted.copy()
    direction = wanted.copy()
    shadow = np.random.default_rng(0).random(len(wanted))

    def finishes(step: float, along: np.ndarray, image: np.ndarray) -> bool:
        if not np.isfinite(step):
            return True
        allowed = tolerance * (solution.max() if relative else 1)
        return not _advance.for_work(len(wanted))(solution, residual, step, along, image, allowed)

    alignment = _dot(shadow, residual)
    while True:
        image = apply(direction)
        step = alignment / _dot(shadow, image)
        if finishes(step, direction, image):
            return solution
        smoothed = apply(residual)
        weight = _dot(smoothed, residual) / _dot(smoothed, smoothed)
        if finishes(weight, residual, smoothed):
            return solution
        alignment, previous = _dot(shadow, residual), alignment
        image *= weight
        direction -= image
        direction *= alignment / previous * step / weight
        direction += residual


def _dot(left: np.ndarray, right: np.ndarray) -> float:
    return np.einsum("i,i", left, right)  # waking BLAS's threads would cost more than the sum


@kernel
def _advance(
    solution: np.ndarray, residual: np.ndarray, step: float, along: np.ndarray, image: np.ndarray, allowed: float
) -> int:
    """Take a step, and count the entries of the residual that are still too large."""
    too_large = 0
    for entry in range(len(solution)):
        solution[entry] += step * along[entry]
    for entry in range(len(solution)):
        residual[entry] -= step * image[entry]
        too_large += abs(residual[entry]) > allowed
    return too_large
