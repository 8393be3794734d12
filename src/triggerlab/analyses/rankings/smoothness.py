"""Smoothness where rankings are too many to list, from samples of them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from triggerlab.analyses.languages.sampled_smoothness import (
    MOST_SAMPLES,
    SampleMean,
    TargetDistances,
    WholeSpace,
    check_samples,
    sampled_table,
)
from triggerlab.analyses.languages.smoothness import jaccard, stress_distance
from triggerlab.grammars.rankings.names import Ranking
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.progress import tracked

_LEAST_RANKINGS = 24
MOST_SAMPLED_WINNERS = 50_000_000


def ranking_smoothness(
    space: RankingSpace, measure: str, targets: Sequence[Ranking] | None = None, *, samples: int = 2_000, seed: int
) -> pl.DataFrame:
    """A row a target; by default, one for each language. Its neighbours are its adjacent swaps."""
    sample = _random_rankings(space, samples, seed)
    chosen = np.array(space.typology.samples if targets is None else targets)
    # Many rankings share a language, so each language is measured once.
    languages, language_of = np.unique(_languages(space, sample), axis=0, return_inverse=True)
    places, rows = sample.argsort(axis=1), []
    for target in tracked(chosen, len(chosen), "Measuring"):
        own, *close = _languages(space, np.vstack([target, *space.neighbours_of(target)]))
        distances = _distances(space, measure, own, np.vstack([*close, languages]))
        near, far = distances[: len(close)], distances[len(close) :][language_of]
        rows.append(TargetDistances(near, far[_apart(places, target.argsort())]))
    return sampled_table(space.names_of(chosen), rows)


def whole_space_smoothness(space: RankingSpace, measure: str, *, samples: int = 2_000, seed: int) -> WholeSpace:
    """Random rankings, each against all its neighbours and against one other random ranking."""
    sample, rows = _random_rankings(space, samples, seed), []
    others = space.tableaux.fixed.random_rankings(np.random.default_rng([seed, 1]), samples)
    for ranking, other in zip(tracked(sample, samples, "Sampling"), others):
        languages = _languages(space, np.vstack([ranking, other, *space.neighbours_of(ranking)]))
        distances = _distances(space, measure, languages[0], languages[1:])
        rows.append((distances[1:].mean(), distances[0], (distances[1:] == 0).mean()))
    near, far, unchanged = np.array(rows).T
    apart = _apart(sample.argsort(axis=1), others.argsort(axis=1))
    return WholeSpace(SampleMean.of(near), SampleMean.of(far[apart]), SampleMean.of(unchanged))


def _random_rankings(space: RankingSpace, samples: int, seed: int) -> Array:
    if space.size < _LEAST_RANKINGS:
        raise TriggerlabError(f"{space.name} has too few rankings to sample. Use its `listed()` space.")
    check_samples(space.name, samples, min(MOST_SAMPLES, MOST_SAMPLED_WINNERS // len(space.tableaux.inputs)))
    return space.tableaux.fixed.random_rankings(np.random.default_rng(seed), samples)


def _languages(space: RankingSpace, rankings: Array) -> Array:
    """Each ranking's language, as each input's outcome."""
    return space.tableaux.outcome_of[space.winners_of(rankings)]


def _apart(places: Array, other_places: Array) -> Mask:
    """Whether rankings, given as each constraint's place, are more than a swap apart."""
    return np.abs(places - other_places).sum(axis=-1) > 2


def _distances(space: RankingSpace, measure: str, own: Array, others: Array) -> Array:
    """From one language to each row of others. It is 0 just if they are the same."""
    if measure == "mdt":
        return (others != own).mean(axis=1)
    if measure == "gds":
        assert space.stress_of is not None
        form_of = space.tableaux.form_of
        said, stress_of = form_of[others], space.stress_of
        forms, by_form = np.flatnonzero(np.bincount(said.ravel())), np.zeros(len(space.forms))
        by_form[forms] = stress_distance(stress_of[forms], stress_of[form_of[own[space.word_of[forms]]]])
        return by_form.take(said).mean(axis=1)
    spoken, sizes = np.zeros(len(space.forms)), np.diff(space.sounds.indptr)
    spoken[space.sounds[own].indices] = 1
    return jaccard((space.sounds @ spoken).take(others).sum(axis=1), spoken.sum(), sizes.take(others).sum(axis=1))
