"""Smoothness where rankings are too many to list: all of a ranking's neighbours against a sample of the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from triggerlab.analyses.languages.smoothness import jaccard, stress_distance
from triggerlab.grammars.rankings.names import Ranking
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.normals import Z_95
from triggerlab.support.progress import tracked

_LEAST_RANKINGS = 24
LEAST_SAMPLES = 100
MOST_SAMPLES = 100_000
MOST_SAMPLED_WINNERS = 50_000_000


class SampleMean(NamedTuple):
    mean: float
    margin: float  # half the width of the 95% interval


class WholeSpace(NamedTuple):
    """Means over all rankings, each counting once, however many share its language."""

    neighbours: SampleMean
    non_neighbours: SampleMean
    unchanged: SampleMean  # the share of swaps that change no form


def ranking_smoothness(
    space: RankingSpace, measure: str, targets: Sequence[Ranking] | None = None, *, samples: int = 2_000, seed: int
) -> pl.DataFrame:
    """A row a target; by default, one for each language.

    `neighbours` is the exact mean distance to its adjacent swaps, and `unchanged` is the share of those that
    have its language. `non_neighbours` is the mean over random rankings, with a 95% interval. `smooth` is
    undefined where that interval covers `neighbours`.
    """
    sample = _random_rankings(space, samples, seed)
    chosen = np.array(space.typology.samples if targets is None else targets)
    # Many rankings share a language, so each language is measured once.
    languages, language_of = np.unique(_languages(space, sample), axis=0, return_inverse=True)
    places, rows = sample.argsort(axis=1), []
    for target in tracked(chosen, len(chosen), "Measuring"):
        own, *close = _languages(space, np.vstack([target, *space.neighbours_of(target)]))
        distances = _distances(space, measure, own, np.vstack([*close, languages]))
        near, far = distances[: len(close)], distances[len(close) :][language_of]
        rows.append((near.mean(), (near == 0).mean(), *_estimate(far[_apart(places, target.argsort())])))
    neighbours, unchanged, rest, margins = np.array(rows).T
    return pl.DataFrame(
        {
            "grammar": space.names_of(chosen),
            "neighbours": neighbours,
            "non_neighbours": rest,
            "non_neighbours_low": np.maximum(rest - margins, 0),
            "non_neighbours_high": rest + margins,
            "smooth": pl.Series(neighbours < rest).scatter(np.flatnonzero(abs(rest - neighbours) < margins), None),
            "unchanged": unchanged,
        }
    )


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
    return WholeSpace(_estimate(near), _estimate(far[apart]), _estimate(unchanged))


def _random_rankings(space: RankingSpace, samples: int, seed: int) -> Array:
    if space.size < _LEAST_RANKINGS:
        raise TriggerlabError(f"{space.name} has too few rankings to sample. Use its `listed()` space.")
    if samples < LEAST_SAMPLES:
        raise TriggerlabError(f"An interval needs at least {LEAST_SAMPLES} sampled rankings, not {samples}.")
    if samples > (most := min(MOST_SAMPLES, MOST_SAMPLED_WINNERS // len(space.tableaux.inputs))):
        raise TooLargeError(f"{space.name} can be sampled at most {most:,} times. Ask for fewer with --samples.")
    return space.tableaux.fixed.random_rankings(np.random.default_rng(seed), samples)


def _languages(space: RankingSpace, rankings: Array) -> Array:
    """Each ranking's language, as each input's outcome."""
    return space.tableaux.outcome_of[space.winners_of(rankings)]


def _apart(places: Array, other_places: Array) -> Mask:
    """Whether rankings, given as each constraint's place, are more than a swap apart."""
    return np.abs(places - other_places).sum(axis=-1) > 2


def _estimate(draws: Array) -> SampleMean:
    return SampleMean(float(draws.mean()), float(Z_95 * draws.std(ddof=1) / np.sqrt(len(draws))))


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
