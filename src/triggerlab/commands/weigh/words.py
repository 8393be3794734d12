"""What `weigh` says of a MaxEnt grammar."""

import math
from collections.abc import Sequence

import numpy as np

from triggerlab.analyses.weighted.maxent import MaxentFit, Status
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array
from triggerlab.support.errors import counted, listing


def decimals(value: float) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    return f"{round(value, 3) + 0:,.3f}"


def verdict(space: RankingSpace, fit: MaxentFit) -> str:
    value = decimals(fit.log_likelihood)
    if fit.recession:
        limit = "an exact fit" if fit.optimum.is_exact else "its limit"
        unbounded = _named(space, fit, Status.UNBOUNDED)
        growth = "the weight of {} grows" if len(unbounded) == 1 else "the weights of {} grow"
        return (
            f"In {space.name}, MaxEnt has no finite optimum. The log-likelihood rises for ever towards {value}, "
            f"{limit}, as {growth.format(listing(unbounded))} without bound. "
            "A prior, such as --sigma 10, gives finite weights."
        )
    best = "best MaxEnt weights found" if fit.likelihood.hidden else "best MaxEnt weights"
    prior = " under the prior" if fit.objective.precision.any() else ""
    sentence = f"In {space.name}, the {best}{prior} have a log-likelihood of {value}"
    sentence += f" (AIC {decimals(fit.aic)}, BIC {decimals(fit.bic)})." if fit.of_counts else "."
    return " ".join([sentence, *_on_identification(space, fit)])


def notices(space: RankingSpace, fit: MaxentFit) -> list[str]:
    """What a reader of the bare table must be told."""
    if fit.recession:
        return ["There is no finite optimum: the weights marked unbounded could grow for ever. --sigma gives a prior."]
    if Status.NOT_IDENTIFIED in fit.statuses:
        return ["The weights marked not identified are one choice among many that fit equally well."]
    return []


def on_test(space: RankingSpace, test: RankingSpace, log_likelihood: float | None) -> str:
    if log_likelihood is None:
        return f"These are the predictions for {test.name}, which has no frequencies."
    sentence = f"The weights from {space.name} give {test.name} a log-likelihood of {decimals(log_likelihood)}"
    return (
        f"{sentence}, since in the limit they rule out a form that it attests."
        if math.isinf(log_likelihood)
        else f"{sentence}."
    )


def on_predictions(test: RankingSpace, fit: MaxentFit) -> list[str]:
    inputs = [test.tableaux.inputs[word] for word in np.flatnonzero(fit.leaves_open(test.tableaux)).tolist()]
    if not inputs:
        return []
    weights = "are unbounded or left open" if fit.recession else "the data leave open"
    return [
        f"The predictions for {listing(inputs)} depend on weights that {weights}, so others that fit as well may "
        "predict otherwise. A prior, such as --sigma 10, settles them."
    ]


def _on_identification(space: RankingSpace, fit: MaxentFit) -> list[str]:
    if open_weights := _named(space, fit, Status.NOT_IDENTIFIED):
        subject = "The weight of {} is" if len(open_weights) == 1 else "The weights of {} are"
        return [f"{subject.format(listing(open_weights))} not identified: other values fit as well."]
    alone = fit.without_prior
    if alone is None:
        return []
    sentences = []
    if unbounded := _named(space, alone, Status.UNBOUNDED):
        sentences.append(f"By the data alone {listing(unbounded)} would grow without bound: only the prior stops that.")
    left_open = [name for name, its in zip(space.constraints, alone.identified) if not its and name not in unbounded]
    if left_open:
        cause = "the prior settles" if fit.objective.precision.any() else "the bounds on the weights settle"
        sentences.append(f"By the data alone {listing(left_open)} would not be identified: {cause} that.")
    return sentences


def small_print(space: RankingSpace, fit: MaxentFit) -> str:
    sentences = []
    if fit.of_counts:
        observations = counted(round(fit.observations), "observation")
        counts = f"{counted(fit.free_weights, 'free weight')} and {observations}"
        if fit.recession:
            sentences.append(f"In the limit AIC is {decimals(fit.aic)} and BIC {decimals(fit.bic)}, for {counts}.")
        else:
            sentences.append(f"AIC and BIC count {counts}.")
    else:
        sentences.append("The frequencies are not counts, so standard errors, tests, AIC and BIC do not hold.")
    if fit.objective.precision.any():
        sentences.append("The log-likelihood leaves out the prior, and the standard errors include it.")
    if Status.AT_BOUND in fit.statuses:
        lift = "; --negative lifts the bound of 0" if fit.objective.least == 0 else ""
        sentences.append(f"A standard error does not hold for a weight at its bound{lift}.")
    if space.tableaux.fixed:
        sentences.append("A fixed ranking keeps the higher weight at least 1 above the lower.")
    if fit.recession:
        sentences.append(_on_direction(space, fit.recession.direction))
    if fit.likelihood.hidden:
        sentences.append(_on_hidden_structure(fit))
    return " ".join(sentences)


def _on_direction(space: RankingSpace, direction: Array) -> str:
    """Rounded proportions would not do for a deep ranking, so they are given in full or not at all."""
    moving = np.flatnonzero(direction)
    if np.abs(direction).max() > 1e9:
        order = [space.constraints[each] for each in moving[np.argsort(-np.abs(direction[moving]), kind="stable")]]
        return f"The fit keeps improving as these weights spread ever further apart: {listing(order, most=99)}."
    digits = 3 if np.abs(direction).max() < 100 else 10
    proportions = [f"{space.constraints[each]} {direction[each]:.{digits}g}" for each in moving]
    return f"One way to keep improving the fit is to go on adding {listing(proportions, most=99)}."


def _on_hidden_structure(fit: MaxentFit) -> str:
    opening = "A form's probability is the sum over its hidden parses"
    if fit.optimum.is_exact:
        return f"{opening}. No weights can fit better, though quite different ones may fit as well."
    starts = f"{fit.search.agreeing} of {counted(fit.search.starts, 'start')}"
    return f"{opening}, so a better maximum may exist: {starts} reached this one, and --restarts tries more."


def on_dropping(fit: MaxentFit) -> str:
    cost = "The cost of dropping a constraint is the log-likelihood lost when the others are fitted again without it"
    if fit.objective.precision.any():
        return f"{cost}; a prior leaves no test of that."
    if not fit.of_counts:
        return f"{cost}."
    return f"{cost}, and p tests twice that against chi-square, unless the constraint is a combination of the others."


def combination(names: Sequence[str], coefficients: Array) -> str:
    """Such as 'A - 2 B'. The first coefficient is 1."""
    terms = []
    for name, coefficient in zip(names, coefficients.tolist()):
        if coefficient:
            size = f"{abs(coefficient):.4g} × ".removeprefix("1 × ")
            terms.append(f"{'+' if coefficient > 0 else '−'} {size}{name}")
    return " ".join(terms).removeprefix("+ ")


def _named(space: RankingSpace, fit: MaxentFit, status: Status) -> list[str]:
    return [name for name, its in zip(space.constraints, fit.statuses) if its is status]
