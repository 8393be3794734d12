"""Whether one MaxEnt model is a special case of another, so that a likelihood-ratio test can compare them."""

import numpy as np
from scipy.optimize import nnls

from triggerlab.analyses.weighted.maxent import MaxentFit
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array

_ROUNDING = 1e-9


def is_nested(small: Tableaux, small_fit: MaxentFit, large: Tableaux, large_fit: MaxentFit) -> bool:
    """Each of its constraints must be a weighted sum of the larger model's, whatever they are called.

    So a model that merges two constraints is nested, and one that counts a constraint's violations otherwise is not.
    """
    if _fixed_by_name(small) != _fixed_by_name(large):
        return False
    if _only_omits_constraints(small, large):
        return True
    own_candidates, own = _in_order_of_spelling(small, small_fit)
    other_candidates, other = _in_order_of_spelling(large, large_fit)
    if own_candidates != other_candidates:
        return False
    both = np.hstack([other, own])
    both /= np.linalg.norm(both, axis=0).clip(1e-300)
    parts, wholes = np.hsplit(np.linalg.qr(both, mode="r"), [other.shape[1]])  # the same sums, in few rows
    if large_fit.objective.least < 0:
        parts = np.hstack([parts, -parts])
    return all(nnls(parts, whole, maxiter=100 * parts.shape[1])[1] < _ROUNDING for whole in wholes.T)


def _only_omits_constraints(small: Tableaux, large: Tableaux) -> bool:
    """The usual case, which is quick to tell."""
    if not set(small.constraints) <= set(large.constraints):
        return False
    kept = [large.constraints.index(name) for name in small.constraints]
    same_rows = small.forms == large.forms and np.array_equal(small.form_of, large.form_of)
    return same_rows and np.array_equal(small.violations, large.violations.take(kept, axis=1))


def _in_order_of_spelling(tableaux: Tableaux, fit: MaxentFit) -> tuple[list[tuple[str, str]], Array]:
    """The attested inputs' candidates, and their violations less those of their input's first."""
    likelihood = fit.likelihood
    forms, candidates = tableaux.form_of[likelihood.candidates].tolist(), likelihood.candidates.tolist()
    names = [(tableaux.forms[form], tableaux.candidates[candidate]) for form, candidate in zip(forms, candidates)]
    order = np.array(sorted(range(len(names)), key=names.__getitem__))
    violations, inputs = likelihood.violations[order], likelihood.input_of[order]
    firsts = np.unique(inputs, return_index=True)[1]
    return sorted(names), violations - violations[firsts[inputs]]


def _fixed_by_name(tableaux: Tableaux) -> set[tuple[str, str]]:
    return {(tableaux.constraints[high], tableaux.constraints[low]) for high, low in np.argwhere(tableaux.fixed.above)}
