"""`show --tableaux`: which ranking or weights to show, and for which inputs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from triggerlab.analyses.rankings.strata import fit_forms, fit_winners
from triggerlab.analyses.weighted.harmonic import weigh_forms, weigh_winners
from triggerlab.analyses.weighted.maxent import MaxentFit, Status, fit_maxent
from triggerlab.commands.shared.loading import InputLike
from triggerlab.commands.shared.tableaux import form_frequencies, model_named, notices_of, with_input
from triggerlab.commands.shared.winners import chosen_winners
from triggerlab.commands.show.printed import PrintedTableaux, RankedTableaux, WeightedTableaux
from triggerlab.core.environment import Input
from triggerlab.spaces.rankings.escapes import in_letters
from triggerlab.spaces.rankings.names import SAVED, read_weights
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, unknown


def printed_tableaux(
    space: RankingSpace,
    grammar: str | Mapping[str, float] | None,
    model: str | None,
    input: InputLike | None,
    form: str | None,
    record: dict[str, Any],
) -> PrintedTableaux:
    """Without a grammar, it is the one that fits the attested forms; failing those, the one that was saved."""
    words = _words(space, form)
    space, input = with_input(space, input)
    tableaux, heard = space.tableaux, input or space.input
    if isinstance(grammar, Mapping):
        grammar = ",".join(f"{name}={weight}" for name, weight in grammar.items())
    model = model_named(model, ("ot", "hg", "maxent")) if model else _implied_model(space, grammar)
    if grammar is None and heard is None and model != "ot" and tableaux.saved_model != "ot":
        grammar = SAVED
    if grammar is not None and input is not None and model != "maxent":
        raise TriggerlabError("--grammar and --input each say which candidates win. Give one of them.")
    fields: dict[str, Any] = {"space": space, "words": words, "scenario": {**record, "model": model}}
    notices = notices_of(space, heard)
    if model == "ot":
        strata = _fitted_strata(space, input) if grammar is None else [[each] for each in space.find(grammar)]
        return RankedTableaux(strata=strata, notices=notices, **fields)
    observed = form_frequencies(space, heard) if heard else None
    if grammar is not None:
        weights = read_weights(tableaux, grammar)
    elif model == "hg":
        weights = _least_weights(space, input)
    else:
        fit = _likeliest(space, observed)
        weights = fit.weights
        if Status.NOT_IDENTIFIED in fit.statuses:
            notices += ("These weights are one choice among many that fit equally well: `weigh` says which are open.",)
    return WeightedTableaux(weights=weights, model=model, observed=observed, notices=notices, **fields)


def _implied_model(space: RankingSpace, grammar: str | None) -> str:
    if grammar is None or grammar.strip().casefold() == SAVED:
        return space.tableaux.saved_model
    typed_weights = grammar.count("=") > sum(name.count("=") for name in space.constraints)
    return ("maxent" if space.tableaux.saved_model == "maxent" else "hg") if typed_weights else "ot"


def _words(space: RankingSpace, form: str | None) -> Array:
    inputs = list(space.tableaux.inputs)
    if form is None:
        return np.arange(len(inputs))
    for spelling in (form, in_letters(form)):
        if spelling in inputs:
            return np.array([inputs.index(spelling)])
    if form not in space.form_numbers:
        raise unknown(f"input or form of {space.name} spelled", form, inputs)
    return space.word_of[[space.form_numbers[form]]]


def _fitted_strata(space: RankingSpace, input: Input | None) -> list[list[int]]:
    winners = chosen_winners(space, input, None, "attested", naming="--grammar")
    fit, _ = (fit_forms if winners.heard else fit_winners)(space, winners.chosen)
    if fit is None:
        raise TriggerlabError(
            f"No ranking of {space.name} gives every winner: `rank` shows why. Name one with --grammar, or try "
            "--model hg or --model maxent."
        )
    return fit.strata


def _least_weights(space: RankingSpace, input: Input | None) -> Array:
    winners = chosen_winners(space, input, None, "attested", naming="--grammar")
    fit, _ = (weigh_forms if winners.heard else weigh_winners)(space, winners.chosen)
    if fit is None:
        raise TriggerlabError(
            f"No weights for {space.name} give every winner: `weigh --model hg` shows why. Give some with --grammar, "
            "or try --model maxent."
        )
    return fit.weights


def _likeliest(space: RankingSpace, observed: Array | None) -> MaxentFit:
    example = ",".join(f"{name}=1" for name in space.constraints[:2])
    advice = f'Give weights with --grammar, as in "{example}"'
    if observed is None:
        raise TriggerlabError(f"{space.name} has no frequencies to fit. {advice}, or use --input.")
    fit = fit_maxent(space.tableaux, observed)
    if fit.recession:
        raise TriggerlabError(
            f"MaxEnt has no finite optimum for {space.name}. {advice}: `weigh --sigma 10` finds some."
        )
    return fit
