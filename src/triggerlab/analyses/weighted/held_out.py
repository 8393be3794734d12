"""How well MaxEnt weights predict data that they were not fitted to."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.weighted.likelihood import Likelihood, renumbered
from triggerlab.analyses.weighted.maxent import MaxentFit
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked

MOST_TOKENS = 10**9 - 1  # that NumPy can share out among folds


class HeldOut(NamedTuple):
    log_likelihood: float  # minus infinity if, in the limit, an attested form has no chance
    is_open: bool  # whether other weights that fit as well might give another


def held_out_score(fit: MaxentFit, tableaux: Tableaux, frequencies: Array) -> HeldOut:
    """The tableaux must have the fit's constraints, in its order."""
    is_open = fit.leaves_open(tableaux)[tableaux.word_of] & (frequencies > 0)
    return HeldOut(_log_likelihood(fit.logs(tableaux), tableaux.form_of, frequencies), bool(is_open.any()))


def cross_validate(
    fits: Sequence[MaxentFit], tableaux: Tableaux, folds: int, *, restarts: int, seed: int
) -> list[HeldOut]:
    """For fits to these tableaux that differ only in their priors, the mean log-likelihood of a held-out fold."""
    whole = fits[0].likelihood
    # Forms go by their spelling, so that the folds depend on the data alone, and are the same for rival files.
    in_tableaux = renumbered(tableaux.form_of[whole.candidates])[0]
    attested = np.flatnonzero(whole.frequencies)
    names = [tableaux.forms[form] for form in in_tableaux[attested].tolist()]
    attested = attested[sorted(range(len(names)), key=names.__getitem__)]

    is_settled_by_priors = all(fit.objective.precision.all() for fit in fits) and not whole.hidden
    totals, are_open = np.zeros(len(fits)), np.zeros(len(fits), bool)
    for tokens in tracked(token_folds(whole.frequencies[attested], folds, seed), folds, "Cross-validating"):
        held = np.bincount(attested, tokens, len(whole.frequencies))
        rest = whole.frequencies.round() - held
        training = whole.with_only(rest) if is_settled_by_priors else Likelihood.of(whole, rest)
        shift = np.zeros(len(tableaux.constraints))  # a fold moves the weights alike under every prior
        for place, fit in enumerate(fits):
            trained = fit.fit_again(replace(fit.objective, likelihood=training), restarts, seed, shift)
            if not (trained.recession or fit.recession):
                shift = trained.weights - fit.weights
            totals[place] += _log_likelihood(trained.logs(whole), whole.form_of, held)
            are_open[place] |= trained.leaves_open(whole)[whole.word_of[held > 0]].any()
    return [HeldOut(total / folds, is_open) for total, is_open in zip(totals.tolist(), are_open.tolist())]


def token_folds(counts: Array, folds: int, seed: int) -> Iterator[Array]:
    """Each fold's share of the counts, as if the tokens were shuffled and dealt out."""
    left, random = counts.round().astype(np.int64), np.random.default_rng(seed)
    if counts.sum() > MOST_TOKENS:
        raise TooLargeError("--folds shares out fewer than 10^9 observations. Use --test, or scale the counts down.")
    for folds_left in range(folds, 0, -1):
        fold = random.multivariate_hypergeometric(left, math.ceil(left.sum() / folds_left))
        left -= fold
        yield fold


def _log_likelihood(logs: Array, form_of: Array, frequencies: Array) -> float:
    """From each candidate's log probability. A form's probability is the sum over its parses."""
    parses = np.flatnonzero(frequencies[form_of])
    of_forms = np.where(frequencies > 0, -np.inf, 0)
    np.logaddexp.at(of_forms, form_of[parses], logs[parses])
    return float(frequencies @ of_forms)
