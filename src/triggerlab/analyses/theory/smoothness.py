"""Smoothness in a theory that is not listed, by the Jaccard distance between whole languages."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from triggerlab.analyses.languages.sampled_smoothness import (
    SampleMean,
    TargetDistances,
    WholeSpace,
    check_samples,
    sampled_table,
)
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.sets.flat import draw_settings
from triggerlab.grammars.theory.sets.neighbours import neighbours_of
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.arrays import Array
from triggerlab.support.progress import tracked
from triggerlab.support.streams import stream_key


@within_node_limit
def theory_smoothness(
    space: TheorySpace, targets: Sequence[Setting], *, samples: int, seed: int
) -> tuple[pl.DataFrame, WholeSpace]:
    """One sample serves for every target's non-neighbours, and for the whole space, since a language is dear to derive.

    For the whole space, each grammar of the sample is set against one random neighbour, and every second one against
    the grammar before it.
    """
    check_samples(space.name, samples)
    sets = space.sets
    sample = draw_settings(sets, sets.legal, samples, key=stream_key(seed, "sample"))
    languages = [_language(space, target) for target in targets]

    from_targets: list[list[float]] = [[] for _ in targets]
    near, far = [], []
    for number, setting in enumerate(tracked(sample, samples, "Sampling")):
        language, around = _language(space, setting), neighbours_of(sets, setting)
        close = around | sets.only(setting)
        for target, other, distances in zip(targets, languages, from_targets):
            if not sets.contains(close, target):
                distances.append(_jaccard(language, other))
        if around.satisfiable():
            [neighbour] = draw_settings(sets, around, 1, key=stream_key(seed, "neighbour", number))
            near.append(_jaccard(language, _language(space, neighbour)))
        if number % 2 and not sets.contains(close, sample[number - 1]):
            far.append(_jaccard(language, _language(space, sample[number - 1])))

    measured = [
        TargetDistances(_to_neighbours(space, target, language), np.array(distances))
        for target, language, distances in zip(targets, languages, from_targets)
    ]
    whole = WholeSpace(*(SampleMean.of(np.array(draws)) for draws in (near, far, np.equal(near, 0))))
    return sampled_table([space.name_of(target) for target in targets], measured), whole


def _to_neighbours(space: TheorySpace, target: Setting, language: set[str]) -> Array:
    neighbours = space.neighbours_of(target)
    measuring = tracked(neighbours, len(neighbours), "Measuring")
    return np.array([_jaccard(language, _language(space, neighbour)) for neighbour in measuring])


def _language(space: TheorySpace, setting: Setting) -> set[str]:
    return set(space.weighted_language(setting))


def _jaccard(first: set[str], second: set[str]) -> float:
    return len(first ^ second) / (len(first | second) or 1)
