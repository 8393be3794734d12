"""Smoothness where grammars are too many to list: all of a grammar's neighbours against a sample of the rest.

This is the arithmetic. Rankings and theories each draw their own samples.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.normals import Z_95

LEAST_SAMPLES = 100
MOST_SAMPLES = 100_000


class SampleMean(NamedTuple):
    mean: float
    margin: float  # half the width of the 95% interval

    @classmethod
    def of(cls, draws: Array) -> "SampleMean":
        if len(draws) < 2:
            return cls(np.nan, np.nan)
        return cls(float(draws.mean()), float(Z_95 * draws.std(ddof=1) / np.sqrt(len(draws))))


class WholeSpace(NamedTuple):
    """Means over all grammars, each counting once, however many share its language."""

    neighbours: SampleMean
    non_neighbours: SampleMean
    unchanged: SampleMean  # the share of neighbours that have the same language


class TargetDistances(NamedTuple):
    neighbours: Array  # to every one
    non_neighbours: Array  # to those in the sample


def check_samples(space: str, samples: int, most: int = MOST_SAMPLES) -> None:
    if samples < LEAST_SAMPLES:
        raise TriggerlabError(f"An interval needs at least {LEAST_SAMPLES} samples, not {samples}.")
    if samples > most:
        raise TooLargeError(f"{space} can be sampled at most {most:,} times. Ask for fewer with --samples.")


def sampled_table(names: Sequence[str], distances: Sequence[TargetDistances]) -> pl.DataFrame:
    """A row a target.

    `neighbours` is the exact mean distance to its neighbours, and `unchanged` is the share of those that have its
    language. `non_neighbours` is the sample's mean, with a 95% interval. `smooth` is undefined where that interval
    covers `neighbours`.
    """
    rows = []
    for near, far in distances:
        exact = (near.mean(), (near == 0).mean()) if len(near) else (np.nan, np.nan)
        rows.append((*exact, *SampleMean.of(far)))
    neighbours, unchanged, rest, margins = np.array(rows).T
    undecided = ~(abs(rest - neighbours) >= margins)
    return pl.DataFrame(
        {
            "grammar": names,
            "neighbours": neighbours,
            "non_neighbours": rest,
            "non_neighbours_low": np.maximum(rest - margins, 0),
            "non_neighbours_high": rest + margins,
            "smooth": pl.Series(neighbours < rest).scatter(np.flatnonzero(undecided), None),
            "unchanged": unchanged,
        }
    ).fill_nan(None)
