"""Solve a subchain that is like a grid by SuperLU's sparse factors, and prove the answer.

SuperLU subtracts, so a stiff chain can cost it every digit. But the inverse of A has no negative entry. So if u solves
A u >= |residual of x|, no entry of x is wrong by more than u is there. The residual is taken in long doubles, with
room for its own rounding, and x is refined until u is small beside every entry.
"""

import numpy as np
from scipy import sparse

from triggerlab.markov.subchains import LEAST_RESOLVED, WORST_ERROR, MethodFailedError, by_sign
from triggerlab.markov.transitions import Transitions
from triggerlab.support.progress import Estimate, measuring

_MOST_REFINEMENTS = 8
_SECONDS_AN_OPERATION = 2e-8  # for each state, times the band's width; only for the forecast


class SparseLU:
    """A `Method` that raises `MethodFailedError` unless it proves its answer. `width` is that of its band."""

    def __init__(self, subchain: Transitions, width: float) -> None:
        from scipy.sparse.linalg import splu

        matrix = subchain.as_sparse()[:-1].astype(np.longdouble)
        self._leaving = matrix.sum(axis=1)
        self._inner = matrix[:, :-1]
        terms = np.diff(subchain.offsets)[:-1] + np.bincount(subchain.destinations, minlength=subchain.size)[:-1]
        self._rounding = (terms + 2) * np.finfo(np.longdouble).eps  # of one entry of a residual
        equations = (sparse.diags_array(self._leaving) - self._inner).astype(float).tocsr()
        forecast = Estimate(subchain.size * width * _SECONDS_AN_OPERATION)
        try:
            with measuring("Solving the chain", forecast=lambda: forecast):
                # The diagonal dominates, so it can give every pivot, and the order can be chosen for sparsity alone.
                self._transposed_factors = splu(
                    equations.T, "MMD_AT_PLUS_A", diag_pivot_thresh=0, panel_size=4, options={"SymmetricMode": True}
                )
        except RuntimeError as singular:
            raise MethodFailedError from singular

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        return by_sign(lambda gains: self._solve_and_prove(gains, forward), vector)

    def _solve_and_prove(self, gains: np.ndarray, forward: bool) -> np.ndarray:
        inner = self._inner.T if forward else self._inner

        def estimate(wanted: np.ndarray) -> np.ndarray:
            return self._transposed_factors.solve(wanted.astype(float), "N" if forward else "T").astype(np.longdouble)

        def image(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """A times these non-negative values, and the most that rounding can have changed each entry."""
            outflow, inflow = self._leaving * values, inner @ values
            return outflow - inflow, self._rounding * (outflow + inflow)

        values = np.maximum(estimate(gains), 0)
        for _ in range(_MOST_REFINEMENTS):
            product, rounding = image(values)
            residual = gains - product
            size = np.maximum(values, LEAST_RESOLVED)
            doubt = abs(residual) + rounding + self._rounding * (gains + self._leaving * size)
            bound = 2 * np.maximum(estimate(doubt), 0)
            product, rounding = image(bound)
            if (product - rounding >= doubt).all() and (bound <= WORST_ERROR * size).all():
                return values.astype(float)
            values = np.maximum(values + estimate(residual), 0)
        raise MethodFailedError
