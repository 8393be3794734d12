"""From a value for each parameter to the grammar that has those values, in a listed space and in any other."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import END
from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.situation import Situation
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.grammars.listed.diagrams import legal_diagram, paths_of
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.needs import parameters_in
from triggerlab.learning.parameter_weights.choices import (
    ROOT,
    Chances,
    Choices,
    beats,
    choices_in,
    earlier_paths,
    new_chances,
    weigh_choices,
)
from triggerlab.support.arrays import Array
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.kernels import inlined, kernel


class NumberedGrammars(NamedTuple):
    """In a listed space, a grammar is a row that holds its number."""

    earlier_paths: Array
    path_settings: Array
    grammar_of_path: Array
    grammar_count: int

    def find_grammar(self, choices: Choices, setting: Array, out: Array) -> bool:
        """Write the grammar with these values to `out`, and say whether there is one."""
        node, path = np.uint32(ROOT), 0
        for parameter in range(len(setting)):
            value = np.uint32(setting[parameter])
            path += self.earlier_paths[node, value]
            node = choices.children[node, value]
        if node == END:
            out[0] = self.grammar_of_path[path]
        return node == END

    def merge_paths(self, choices: Choices, chances: Chances, tie_break: Array, shares: Array, out: Array) -> None:
        """Where a grammar has several paths, the likeliest grammar need not be the one on the likeliest path."""
        if len(shares):
            add_up_paths(self, choices, chances, shares)
            for grammar in range(len(shares)):
                if beats(shares[grammar], grammar, shares[out[0]], out[0], tie_break):
                    out[0] = grammar

    def new_shares(self) -> Array:
        """The workspace of `merge_paths`."""
        return np.zeros(self.grammar_count if len(self.grammar_of_path) > self.grammar_count else 0)


class SpelledGrammars(NamedTuple):
    """In a space that is not listed, a grammar is its setting."""

    parameters: int

    def find_grammar(self, choices: Choices, setting: Array, out: Array) -> bool:
        node = np.uint32(ROOT)
        for parameter in range(self.parameters):
            out[parameter] = SUSPENDED if choices.suspended[node] else setting[parameter]
            node = choices.children[node, setting[parameter]]
        return node == END

    def merge_paths(self, choices: Choices, chances: Chances, tie_break: Array, shares: Array, out: Array) -> None:
        """Only earlier parameters suspend one, so each grammar has a single path."""

    def new_shares(self) -> Array:
        return np.zeros(0)


Grammars = NumberedGrammars | SpelledGrammars


def grammars_in(situation: Situation, *, redraws: bool) -> tuple[Choices, Grammars]:
    if in_listed_space(situation):
        return numbered_grammars(situation.space, redraws)
    choices = choices_in(situation.legal_diagram(), parameters_in(situation), redraws=redraws)
    return choices, SpelledGrammars(situation.width)


@cached_on_owner(keep=2)
def numbered_grammars(space: Space, redraws: bool) -> tuple[Choices, NumberedGrammars]:
    choices = choices_in(legal_diagram(space), space.parameters, redraws=redraws)
    paths = paths_of(space)
    settings = np.maximum(paths.settings, 0)
    return choices, NumberedGrammars(earlier_paths(choices), settings, paths.grammar, len(space))


@inlined
def add_up_paths(grammars: NumberedGrammars, choices: Choices, chances: Chances, shares: Array) -> None:
    """Each grammar's chance of being drawn, after `weigh_choices`. If illegal draws are redrawn, they sum to less."""
    for grammar in range(len(shares)):
        shares[grammar] = 0.0
    for path in range(len(grammars.grammar_of_path)):
        node, chance = np.uint32(ROOT), 1.0
        for parameter in range(grammars.path_settings.shape[1]):
            value = grammars.path_settings[path, parameter]
            chance *= chances.of_value[choices.choice_at[node], value]
            node = choices.children[node, value]
        shares[grammars.grammar_of_path[path]] += chance


def mean_shares(space: Space, weights: Array, *, redraws: bool) -> Array:
    """How often learners draw each grammar, on average. `weights` is learners x parameters x values."""
    choices, grammars = numbered_grammars(space, redraws)
    totals, shares = np.zeros((2, len(space)))
    add_shares = _add_shares.for_work(len(weights) * grammars.path_settings.size)
    add_shares(grammars, choices, new_chances(choices), weights, shares, totals)
    return totals / len(weights)


@kernel
def _add_shares(
    grammars: NumberedGrammars, choices: Choices, chances: Chances, weights: Array, shares: Array, totals: Array
) -> None:
    for learner in range(len(weights)):
        weigh_choices(choices, weights[learner], chances)
        add_up_paths(grammars, choices, chances, shares)
        legal = 0.0
        for share in shares:
            legal += share
        for grammar in range(len(shares)):
            totals[grammar] += shares[grammar] / legal
