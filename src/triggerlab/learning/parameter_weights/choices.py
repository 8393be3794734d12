"""Which values are open to each parameter, given the values of those before it, and the chance of each.

A *choice* is a parameter with a set of open values. A parameter with only one, because it is suspended or because
the others are illegal, has nothing to choose, and so nothing to learn.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END, Diagram, distinct_rows
from triggerlab.core.parameters import Parameter
from triggerlab.support.arrays import Array, Mask, offsets_of
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import seed_word, uniform

ROOT = 2
_TIED = 1 - 5e-7  # products that are equal on paper may differ in their last bits, and lanes have only 32


class Choices(NamedTuple):
    """The legal settings, as a diagram in which every path has a node for every parameter.

    Choice p is all the values of parameter p. The other choices follow.
    """

    redraws: bool  # whether a draw ignores what is legal, and starts again if the result is not
    restricts: bool  # whether some choice has several of its parameter's values, but not all
    first_node: Array  # parameter p has the nodes from first_node[p] to first_node[p + 1]
    children: Array  # nodes x values. Every value of a suspended parameter leads to the same child
    suspended: Mask  # for each node
    choice_at: Array  # for each node
    parameter_of: Array  # for each choice
    sizes: Array  # for each choice, how many values it has
    values: Array  # choices x values: those values, and then padding


def choices_in(legal: Diagram, parameters: Sequence[Parameter], *, redraws: bool) -> Choices:
    counts = np.array([len(parameter.values) for parameter in parameters])
    first_node, children, suspended = _levels(legal, counts)
    every_value = np.arange(counts.max()) < counts[:, None]
    parameter = np.repeat(np.arange(len(counts)), np.diff(first_node))

    is_open = every_value[parameter] if redraws else children[ROOT:] != EMPTY
    is_open[suspended[ROOT:], 1:] = False
    partial = (is_open != every_value[parameter]).any(axis=1)
    others, which = distinct_rows(np.column_stack([parameter, is_open])[partial])
    choice_at = parameter.copy()
    choice_at[partial] = len(counts) + which

    members = np.vstack([every_value, others[:, 1:] == 1])
    sizes = members.sum(axis=1)
    # Indexing by unsigned numbers is quicker.
    return Choices(
        redraws=redraws,
        restricts=bool((sizes[len(counts) :] > 1).any()),
        first_node=first_node,
        children=children.astype(np.uint32),
        suspended=suspended,
        choice_at=np.append([0] * ROOT, choice_at).astype(np.uint32),
        parameter_of=np.append(np.arange(len(counts)), others[:, 0]).astype(np.uint32),
        sizes=sizes,
        values=np.argsort(~members, axis=1, kind="stable").astype(np.uint32),
    )


def _levels(legal: Diagram, counts: Array) -> tuple[Array, Array, Mask]:
    """Number a diagram's nodes from the root down, with one more wherever it skips a parameter."""
    children, suspended = [np.full((ROOT, counts.max()), EMPTY)], [np.zeros(ROOT, bool)]
    nodes, made = legal.roots, ROOT
    for parameter, count in enumerate(counts):
        following = legal.children_at(nodes, parameter, count)
        by_value, if_suspended = following[:, :-1], following[:, -1:]
        is_suspended = (by_value == EMPTY).all(axis=1)
        by_value = np.where(is_suspended[:, None], if_suspended, by_value)

        made += len(nodes)
        nodes = np.setdiff1d(by_value, [EMPTY])
        numbered = END if parameter == len(counts) - 1 else made + nodes.searchsorted(by_value)
        level = np.full((len(by_value), counts.max()), EMPTY)
        level[:, :count] = np.where(by_value == EMPTY, EMPTY, numbered)
        children.append(level)
        suspended.append(is_suspended)
    first_node = offsets_of(np.array([len(level) for level in children]))[1:]
    return first_node, np.vstack(children), np.concatenate(suspended)


def binary_outcomes(choices: Choices, nodes: Array, dice: Array) -> tuple[Array, Mask]:
    """The value that each die gives a binary parameter at each node, and whether it had a choice."""
    choice = choices.choice_at[nodes]
    has_choice = choices.redraws | (choices.sizes[choice] == 2)
    return np.where(has_choice, dice, choices.values[choice, 0]), has_choice


def earlier_paths(choices: Choices) -> Array:
    """Nodes x values: how many paths leave the node by earlier values. Their sum along a path is its number."""
    paths = np.zeros(len(choices.children), np.int64)
    paths[END] = 1
    earlier = np.zeros(choices.children.shape, np.int32)
    for parameter in reversed(range(len(choices.first_node) - 1)):
        level = slice(*choices.first_node[parameter : parameter + 2])
        through = paths[choices.children[level]]
        through[choices.suspended[level], 1:] = 0
        paths[level] = through.sum(axis=1)
        earlier[level] = np.where(choices.suspended[level, None], 0, through.cumsum(axis=1) - through)
    return earlier


class Chances(NamedTuple):
    """A workspace, which `weigh_choices` fills."""

    of_value: Array  # choices x values: the value's share of the choice's weight
    total: Array  # the weight of each choice


def new_chances(choices: Choices) -> Chances:
    return Chances(np.zeros(choices.values.shape), np.zeros(len(choices.sizes)))


@inlined
def total_weight(choices: Choices, weights: Array, choice: int) -> float:
    parameter = choices.parameter_of[choice]
    if choice == parameter:  # all of its values
        return 1.0
    total = 0.0
    for place in range(choices.sizes[choice]):
        total += weights[parameter, choices.values[choice, place]]
    return total


@inlined
def weigh_choices(choices: Choices, weights: Array, chances: Chances) -> None:
    for choice in range(len(choices.sizes)):
        total = total_weight(choices, weights, choice)
        chances.total[choice] = total
        for place in range(choices.sizes[choice]):
            value = choices.values[choice, place]
            chances.of_value[choice, value] = weights[choices.parameter_of[choice], value] / total


@inlined
def draw_value(choices: Choices, weights: Array, choice: int, stream: Array) -> np.uint32:
    parameter = choices.parameter_of[choice]
    die = uniform(stream)
    if choice == parameter and choices.sizes[choice] == 2:  # by far the commonest case
        return np.uint32(die >= weights[parameter, 0])
    die *= total_weight(choices, weights, choice)
    place = np.uint32(0)
    for passed in range(choices.sizes[choice] - 1):
        die -= weights[parameter, choices.values[choice, passed]]
        place += np.uint32(die >= 0)
    return choices.values[choice, place]


@inlined
def beats(mass: float, key: int, rival_mass: float, rival_key: int, tie_break: Array) -> bool:
    """Whether it is heavier. Ties go by a random order of the keys, which `tie_break` fixes for the run."""
    if mass * _TIED > rival_mass or mass < rival_mass * _TIED:
        return mass > rival_mass
    return seed_word(tie_break[0], key, 0) > seed_word(tie_break[0], rival_key, 0)
