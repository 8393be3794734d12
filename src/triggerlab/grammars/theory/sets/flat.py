"""Sets of grammars as flat arrays, for NumPy and for simulation kernels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END, Diagram
from triggerlab.core.parameters import SUSPENDED
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import below, new_stream, open_stream, uniform

if TYPE_CHECKING:
    from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets

_WHOLE = 2.0**1000  # so that one setting of 200 parameters, with 100 values each, still has a share that floats hold


def flattened(sets: "GrammarSets", roots: "Sequence[Grammars]") -> Diagram:
    """Some sets with a node for each test of a whole parameter. Paths follow `sets.order`, and children come first."""
    width = 1 + max(len(parameter.values) for parameter in sets.theory.parameters)
    numbers = {sets.nothing: EMPTY, sets.everything: END}
    tested = [len(sets.order)] * 2
    children = [[EMPTY] * width, [END] * width]

    def number_of(node: "Grammars") -> int:
        if (number := numbers.get(node)) is None:
            parameter = sets.top_parameter(node)
            row = [EMPTY] * width
            for value, child in zip(sets.values[parameter], sets.branches(node, parameter)):
                row[value] = number_of(child)  # SUSPENDED picks the last
            number = numbers[node] = len(tested)
            tested.append(parameter)
            children.append(row)
        return number

    numbered = [number_of(root) for root in roots]
    return Diagram(np.array(numbered, np.int32), np.array(tested, np.int32), np.array(children, np.int32))


def reordered(sets: "GrammarSets", roots: "Sequence[Grammars]", other: "GrammarSets") -> "list[Grammars]":
    """The same sets in diagrams of the same theory that test its parameters in another order."""
    diagram = flattened(sets, roots)
    made = [other.nothing, other.everything]
    for parameter, children in zip(diagram.parameter[END + 1 :].tolist(), diagram.children[END + 1 :].tolist()):
        values = other.values[parameter]
        made.append(other.union(other.having(parameter, value) & made[children[value]] for value in values))
    return [made[root] for root in diagram.roots]


@inlined
def set_contains(diagram: Diagram, which: int, setting: Array) -> bool:
    """Whether a grammar is in one of the diagram's sets."""
    node = diagram.roots[which]
    while node > END:
        node = diagram.children[node, setting[diagram.parameter[node]]]
    return node == END


def members_among(sets: "GrammarSets", grammars: "Grammars", settings: Array) -> Mask:
    """Which of some settings, a row each, are in a set."""
    diagram = flattened(sets, [grammars])
    nodes = np.full(len(settings), diagram.roots[0])
    for parameter in sets.order:
        tested = diagram.parameter[nodes] == parameter
        nodes[tested] = diagram.children[nodes[tested], settings[tested, parameter]]
    return nodes == END


class Sampler(NamedTuple):
    """Draws uniformly from some sets of legal grammars."""

    diagram: Diagram
    order: Array
    values: Array  # how many values each parameter has
    choices: Array  # the same, and one more if it can be suspended
    bounds: Array  # like `diagram.children`: a column is taken if a uniform number is below it and no earlier one

    def draw_member(self, which: int, stream: Array, out: Array) -> None:
        """One grammar of a set that is not empty."""
        node = self.diagram.roots[which]
        for parameter in self.order:
            if self.diagram.parameter[node] == parameter:
                spot = uniform(stream)
                column = 0
                while spot >= self.bounds[node, column]:
                    column += 1
                node = self.diagram.children[node, column]
            else:
                column = below(stream, self.choices[parameter])
            out[parameter] = column if column < self.values[parameter] else SUSPENDED


def draw_settings(sets: "GrammarSets", grammars: "Grammars", count: int, *, key: np.uint64) -> list[tuple[int, ...]]:
    """Independent and uniform draws from a set of legal grammars."""
    sampler, stream = sampler_of(sets, [grammars]), new_stream()
    settings = np.zeros((count, len(sets.order)), np.int32)
    with np.errstate(over="ignore"):  # the generator wraps round on purpose
        for number, setting in enumerate(settings):
            open_stream(stream, key, number)
            sampler.draw_member(0, stream, setting)
    return list(map(tuple, settings.tolist()))


def sampler_of(sets: "GrammarSets", roots: "Sequence[Grammars]") -> Sampler:
    return _sampler_of(sets, tuple(roots))


@cached_on_owner(keep=4)  # a study has the same sets for each learner, and at each level of noise
def _sampler_of(sets: "GrammarSets", roots: "tuple[Grammars, ...]") -> Sampler:
    diagram = flattened(sets, roots)
    choices = np.array([len(values) for values in sets.values], np.int32)
    share = np.zeros(len(diagram.parameter))  # of all settings, that each node accepts
    share[END] = _WHOLE
    bounds = np.ones(diagram.children.shape)
    for parameter in reversed(sets.order):
        nodes = np.flatnonzero(diagram.parameter == parameter)
        totals = share[diagram.children[nodes]].cumsum(axis=1)
        share[nodes] = totals[:, -1] / choices[parameter]
        bounds[nodes] = totals / totals[:, -1:]
    values = np.array([len(parameter.values) for parameter in sets.theory.parameters], np.int32)
    return Sampler(diagram, np.array(sets.order, np.int32), values, choices, bounds)
