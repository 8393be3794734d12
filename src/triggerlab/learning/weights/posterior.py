"""How likely each value is to have been drawn, given that the drawn grammar licenses a form.

It is exact: one pass up the form's diagram and one down, as in the forward-backward algorithm.
"""

import math
from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import END
from triggerlab.learning.weights.licensers import CHILD, CHOICE, PARENT, VALUE, LicenserEdges
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined

_NEAR_UNDERFLOW = 1e-250


class Posterior(NamedTuple):
    """A choice counts as met only on the paths where it makes a difference. On the others, it tells nothing."""

    of_value: Array  # choices x values: the posterior chance of meeting the choice and taking the value
    of_choice: Array  # and of meeting it at all
    below: Array  # for each node, the chance of getting from it to the end
    above: Array  # for each node, the posterior chance of passing it, divided by `below`


def new_posterior(licensers: LicenserEdges, choices: int, values: int) -> Posterior:
    below, above = np.zeros((2, licensers.nodes))
    return Posterior(np.zeros((choices, values)), np.zeros(choices), below, above)


@inlined
def add_posterior(licensers: LicenserEdges, form: int, prior: Array, posterior: Posterior) -> None:
    """Add to the first two arrays of `posterior`. The form must have edges, and `prior` is choices x values."""
    edges = licensers.edges[licensers.first[form] : licensers.end[form]]
    below, above = posterior.below, posterior.above
    node, total = edges[0, PARENT], 0.0
    below[END], above[END] = 1.0, 0.0
    for edge in range(len(edges)):
        parent, child = edges[edge, PARENT], edges[edge, CHILD]
        so_far = total if parent == node else 0.0
        node, total = parent, so_far + prior[edges[edge, CHOICE], edges[edge, VALUE]] * below[child]
        below[node], above[node] = total, 0.0
    if total < _NEAR_UNDERFLOW:
        _add_by_logarithms(edges, prior, posterior)
        return
    above[node] = 1 / total
    for edge in range(len(edges) - 1, -1, -1):
        parent, child = edges[edge, PARENT], edges[edge, CHILD]
        choice, value = edges[edge, CHOICE], edges[edge, VALUE]
        passing = above[parent] * prior[choice, value]
        above[child] += passing
        _add_edge(posterior, choice, value, passing * below[child])


@inlined
def _add_by_logarithms(edges: Array, prior: Array, posterior: Posterior) -> None:
    below, above = posterior.below, posterior.above
    for edge in range(len(edges)):
        below[edges[edge, PARENT]], above[edges[edge, CHILD]] = -np.inf, -np.inf
    below[END] = 0.0
    for edge in range(len(edges)):
        parent, child = edges[edge, PARENT], edges[edge, CHILD]
        step = math.log(prior[edges[edge, CHOICE], edges[edge, VALUE]])
        below[parent] = np.logaddexp(below[parent], step + below[child])
    root = edges[-1, PARENT]
    above[root] = -below[root]
    for edge in range(len(edges) - 1, -1, -1):
        parent, child = edges[edge, PARENT], edges[edge, CHILD]
        choice, value = edges[edge, CHOICE], edges[edge, VALUE]
        passing = above[parent] + math.log(prior[choice, value])
        above[child] = np.logaddexp(above[child], passing)
        _add_edge(posterior, choice, value, math.exp(passing + below[child]))


@inlined
def _add_edge(posterior: Posterior, choice: int, value: int, chance: float) -> None:
    posterior.of_value[choice, value] += chance
    posterior.of_choice[choice] += chance
