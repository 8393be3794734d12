"""Smoothness where rankings are too many to list: all of a ranking's neighbours against a sample of the rest."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from triggerlab.analyses.measures import jaccard, stress_distance
from triggerlab.core.ranking_names import Ranking
from triggerlab.core.rankings import RankingSpace, swaps_of
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.progress import tracked

LEAST_SAMPLES = 100
MOST_SAMPLED_WINNERS = 50_000_000
_SPREADS_FOR_95_PERCENT = 1.959963984540054


def ranking_smoothness(
    space: RankingSpace, measure: str, targets: Sequence[Ranking] | None = None, *, samples: int = 2_000, seed: int
) -> pl.DataFrame:
    """A row a target; by default, one for each language.

    `neighbours` is the exact mean distance to its adjacent swaps, and `unchanged` is the share of those that
    have its language. `non_neighbours` is the mean over random rankings, with a 95% interval. `smooth` is
    undefined where that interval covers `neighbours`.
    """
    width, outcome_of = len(space.constraints), space.tableaux.outcome_of
    if samples < LEAST_SAMPLES:
        raise TriggerlabError(f"An interval needs at least {LEAST_SAMPLES} sampled rankings, not {samples}.")
    if samples * max(width, len(space.tableaux.inputs)) > MOST_SAMPLED_WINNERS:
        most = MOST_SAMPLED_WINNERS // max(width, len(space.tableaux.inputs))
        raise TooLargeError(f"{space.name} can be sampled at most {most:,} times. Ask for fewer samples.")
    if width < 4:
        raise TriggerlabError(f"{space.name} has too few rankings to sample. Use its `listed()` space.")
    chosen = np.array(space.typology.samples if targets is None else targets)
    sample = np.random.default_rng(seed).permuted(np.tile(np.arange(width), (samples, 1)), axis=1)
    # Many rankings share a language, so each language is measured once.
    languages, language_of = np.unique(outcome_of[space.winners_of(sample)], axis=0, return_inverse=True)
    distances, rows = partial(_distances, space, measure), []
    for target in tracked(chosen, len(chosen), "Measuring"):
        near = np.vstack([target, swaps_of(target[None])[0]])
        winners = outcome_of[space.winners_of(near)]
        own, close = winners[0], winners[1:]
        far = distances(own, languages)[language_of[~_within_a_swap(sample, target)]]
        margin = _SPREADS_FOR_95_PERCENT * far.std(ddof=1) / np.sqrt(len(far))
        rows.append((distances(own, close).mean(), (close == own).all(axis=1).mean(), far.mean(), margin))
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


def _within_a_swap(rankings: Array, target: Array) -> Array:
    return np.abs(target.argsort()[rankings] - np.arange(len(target))).sum(axis=1) <= 2


def _distances(space: RankingSpace, measure: str, own: Array, others: Array) -> Array:
    """From one language to each row of others. A language is given as each input's outcome."""
    if measure == "mdt":
        return (others != own).mean(axis=1)
    if measure == "gds":
        assert space.stress_of is not None
        said = space.tableaux.form_of[own[space.word_of]]
        by_form = stress_distance(space.stress_of, space.stress_of[said])
        return by_form[space.tableaux.form_of].take(others).mean(axis=1)
    spoken, sizes = np.zeros(len(space.forms)), np.diff(space.sounds.indptr)
    spoken[space.sounds[own].indices] = 1
    return jaccard((space.sounds @ spoken).take(others).sum(axis=1), spoken.sum(), sizes.take(others).sum(axis=1))
