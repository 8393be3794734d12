"""`weigh`: the weights of a MaxEnt or Harmonic Grammar that fit some tableaux."""

import math
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np

from triggerlab.analyses.weighted.harmonic import weigh_forms, weigh_winners
from triggerlab.analyses.weighted.maxent import RESTARTS, Prior, fit_maxent
from triggerlab.commands.shared.loading import InputLike, SpaceLike, several
from triggerlab.commands.shared.options import argument, flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.study import chosen_seed, seed_notice
from triggerlab.commands.shared.tableaux import (
    form_frequencies,
    load_tableaux,
    model_named,
    notices_of,
    number_for,
    with_input,
)
from triggerlab.commands.shared.winners import chosen_winners
from triggerlab.commands.weigh.harmonic import HarmonicWeights
from triggerlab.commands.weigh.maxent import MaxentWeights
from triggerlab.commands.weigh.result import Weights
from triggerlab.core.environment import Input
from triggerlab.grammars.rankings.names import constraint_called
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.specs import read_count

ForConstraints: TypeAlias = float | str | Mapping[str, float] | Iterable[float | str] | None

EXAMPLES = (
    "weigh tableaux.txt",
    "weigh tableaux.txt --sigma 10 --plot fit.png",
    "weigh tableaux.txt --model hg",
    "weigh ot-metrics --input stress-patterns.csv",
)
OPTIONS = {
    "space": argument("FILE", "An OTSoft or Praat file, ot-metrics, or script.py:name."),
    "model": option(str, "M", "maxent matches the frequencies; hg makes the attested forms win."),
    "input": option(str, "FILE", "The attested forms, as a table or a PairDistribution, instead of the file's own."),
    "sigma": option(
        list[str], "S", "The standard deviation (not the variance) of a Gaussian prior; NAME=S for one constraint."
    ),
    "mu": option(list[str], "M", "The prior's mean, 0 by default; NAME=M for one constraint."),
    "negative": flag("--negative", "Allow weights below 0."),
    "frequencies": flag("--frequencies", "A row a form: its observed and predicted share."),
    "drop": flag("--drop", "A row a constraint: what the fit loses without it."),
    "restarts": option(int, "N", "With hidden structure, the random starts to try after the first; by default 10."),
    "seed": option(int, "S", "Makes those random starts repeatable. Without one, a seed is drawn."),
    "target": option(str, "RANKING", "For hg: weigh for this ranking's winners instead."),
    "winners": option(
        str, "W", "For hg. attested (the default): every form with a frequency; commonest: each input's most frequent."
    ),
}


@command(OPTIONS)
def weigh(
    space: SpaceLike,
    *,
    model: str = "maxent",
    input: InputLike | None = None,
    sigma: ForConstraints = None,
    mu: ForConstraints = None,
    negative: bool = False,
    frequencies: bool = False,
    drop: bool = False,
    restarts: int | None = None,
    seed: int | None = None,
    target: str | None = None,
    winners: str | None = None,
) -> Weights:
    """MaxEnt weights by maximum likelihood; or with `model="hg"`, the least weights that make the winners win.

    The result has `.weights`. MaxEnt adds `.log_likelihood`, `.aic`, `.bic`, and the tables `.estimates`,
    `.combinations`, `.frequencies` and `.omissions`. Harmonic Grammar adds `.consistent` and `.conflict`.
    """
    loaded, model = load_tableaux(space, "weigh"), model_named(model, ("maxent", "hg"))
    loaded, heard = with_input(loaded, input)
    if model == "hg":
        for_maxent = {"sigma": several(sigma), "mu": several(mu), "negative": negative, "drop": drop}
        for_maxent |= {"frequencies": frequencies, "restarts": restarts is not None, "seed": seed is not None}
        _refuse_options(for_maxent, "maxent")
        return _least_weights(loaded, heard, target, winners)

    _refuse_options({"target": target, "winners": winners is not None}, "hg")
    if frequencies and drop:
        raise TriggerlabError("--frequencies and --drop each choose the table. Give one of them.")
    heard = heard or loaded.input
    if heard is None:
        raise TriggerlabError(
            f"{loaded.name} does not say how often its candidates are attested. Give them frequencies, or use --input."
        )
    restarts = RESTARTS if restarts is None else restarts
    used_seed = chosen_seed(seed)
    fit = fit_maxent(
        loaded.tableaux,
        observed := form_frequencies(loaded, heard),
        _prior(loaded, sigma, mu),
        negative=negative,
        restarts=read_count("--restarts", restarts),
        seed=abs(used_seed),
    )
    sampled = fit.search.starts > 1
    record = {"space": loaded.name, "model": model, "input": heard.source, "sigma": sigma, "mu": mu}
    return MaxentWeights(
        space=loaded,
        fit=fit,
        observed=observed,
        chosen="frequencies" if frequencies else "omissions" if drop else "estimates",
        scenario={**record, "negative": negative, "restarts": restarts},
        seed=used_seed if sampled else None,
        notices=(*notices_of(loaded, heard), *(seed_notice(used_seed) if sampled and seed is None else ())),
    )


def _least_weights(
    space: RankingSpace, input: Input | None, target: str | None, winners: str | None
) -> HarmonicWeights:
    wanted = chosen_winners(space, input, target, winners)
    return HarmonicWeights(
        space=space,
        winners=wanted,
        fit=(weigh_forms if wanted.heard else weigh_winners)(space, wanted.chosen),
        scenario={"space": space.name, "model": "hg", **wanted.record},
        notices=notices_of(space, wanted.heard),
    )


def _refuse_options(given: Mapping[str, object], model: str) -> None:
    for name, value in given.items():
        if value:
            raise TriggerlabError(f"--{name} is for --model {model}. Leave it out, or use that model.")


def _prior(space: RankingSpace, sigma: ForConstraints, mu: ForConstraints) -> Prior | None:
    sigmas, mus = _for_each(space, "--sigma", sigma, math.inf), _for_each(space, "--mu", mu, 0.0)
    if not (sigmas >= 1e-6).all():
        raise TriggerlabError("--sigma must be above 0 (0.000001 at least). For no prior, leave it out.")
    if several(mu) and (np.isinf(sigmas).all() or mus[np.isinf(sigmas)].any()):
        raise TriggerlabError("--mu is the mean of a prior, which needs a spread too. Add --sigma, such as --sigma 10.")
    return Prior(mus, sigmas) if np.isfinite(sigmas).any() else None


def _for_each(space: RankingSpace, label: str, given: ForConstraints, default: float) -> Array:
    """A number alone is for every constraint that is not named."""
    values: dict[int | None, float] = {}
    for each in several(given):
        for name, value in each.items() if isinstance(each, Mapping) else [str(each).rpartition("=")[::2]]:
            constraint = constraint_called(space.tableaux, name) if name else None
            if constraint in values:
                raise TriggerlabError(f"{label} is given twice for {name or 'all the constraints'}. Keep one.")
            values[constraint] = number_for(label, value)
    return np.array([values.get(constraint, values.get(None, default)) for constraint in range(len(space.constraints))])
