"""`weigh`: the weights of a MaxEnt or Harmonic Grammar that fit some tableaux."""

from collections.abc import Mapping, Sequence

from triggerlab.analyses.weighted.harmonic import weigh_forms, weigh_winners
from triggerlab.analyses.weighted.maxent import RESTARTS
from triggerlab.commands.shared.conditions import Vary
from triggerlab.commands.shared.loading import InputLike, SpaceLike, several
from triggerlab.commands.shared.options import argument, flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.study import chosen_seed
from triggerlab.commands.shared.tableaux import (
    load_tableaux,
    model_named,
    notices_of,
    with_input,
)
from triggerlab.commands.shared.winners import chosen_winners
from triggerlab.commands.weigh.harmonic import HarmonicWeights
from triggerlab.commands.weigh.models import load_models
from triggerlab.commands.weigh.priors import ForConstraints, read_priors
from triggerlab.commands.weigh.result import Weights
from triggerlab.commands.weigh.study import Study
from triggerlab.core.environment import Input
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.support.specs import read_count

EXAMPLES = (
    "weigh tableaux.txt",
    "weigh tableaux.txt --sigma 10 --plot fit.png",
    "weigh tableaux.txt --test wug-words.txt",
    "weigh tableaux.txt --omit Max,Dep",
    "weigh tableaux.txt --folds 5 --vary sigma=1,10,100",
    "weigh tableaux.txt --model hg",
    "weigh ot-metrics --input stress-patterns.csv",
)
OPTIONS = {
    "space": argument(
        "FILE...", "An OTSoft or Praat file, ot-metrics, or script.py:name. Several are rival models.", repeatable=True
    ),
    "model": option(str, "M", "maxent matches the frequencies; hg makes the attested forms win."),
    "input": option(str, "FILE", "The attested forms, as a table or a PairDistribution, instead of the file's own."),
    "sigma": option(
        list[str],
        "S",
        "The standard deviation (not the variance) of a Gaussian prior; NAME=S for one constraint; or a table.",
    ),
    "mu": option(
        list[str], "M", "The prior's mean, 0 by default; NAME=M for one constraint; or a table of means or weights."
    ),
    "negative": flag("--negative", "Allow weights below 0."),
    "frequencies": flag("--frequencies", "A row a form: its observed and predicted share."),
    "drop": flag("--drop", "A row a constraint: what the fit loses without it."),
    "fit": flag("--fit", "A row a model: its log-likelihood, AIC, AICc and BIC."),
    "test": option(str, "FILE", "Predict these other tableaux, which have the same constraints."),
    "omit": option(list[str], "C1,C2", "Compare with a model that lacks these constraints. Repeat it for more models."),
    "folds": option(int, "K", "Cross-validate: deal the tokens into K folds, and predict each from the others."),
    "vary": option(list[str], "sigma=A,B,C", "Try each value of sigma, or of mu. sigma=none is no prior."),
    "restarts": option(int, "N", "With hidden structure, the random starts to try after the first; by default 10."),
    "seed": option(int, "S", "Makes the folds and random starts repeatable. Without one, a seed is drawn."),
    "target": option(str, "RANKING", "For hg: weigh for this ranking's winners instead."),
    "winners": option(
        str, "W", "For hg. attested (the default): every form with a frequency; commonest: each input's most frequent."
    ),
}


@command(OPTIONS)
def weigh(
    space: SpaceLike | Sequence[SpaceLike],
    *,
    model: str = "maxent",
    input: InputLike | None = None,
    sigma: ForConstraints = None,
    mu: ForConstraints = None,
    negative: bool = False,
    frequencies: bool = False,
    drop: bool = False,
    fit: bool = False,
    test: SpaceLike | None = None,
    omit: str | Sequence[str | Sequence[str]] | None = None,
    folds: int | None = None,
    vary: Vary = None,
    restarts: int | None = None,
    seed: int | None = None,
    target: str | None = None,
    winners: str | None = None,
) -> Weights:
    """MaxEnt weights by maximum likelihood; or with `model="hg"`, the least weights that make the winners win.

    The result has `.weights`. MaxEnt adds `.log_likelihood`, `.aic`, `.bic`, and the tables `.estimates`,
    `.combinations`, `.frequencies` and `.omissions`; with `test`, `.test_frequencies` and `.test_log_likelihood`.
    A list of files, `omit`, `folds`, `vary` or `fit` gives a row for each model, with `.models` and the `.best`.
    Harmonic Grammar adds `.consistent` and `.conflict`.
    """
    files = [load_tableaux(each, "weigh") for each in several(space)]
    if not files:
        raise TriggerlabError("There is nothing to weigh. Give a file of tableaux.")
    tables = {"frequencies": frequencies, "drop": drop}
    of_models = {"fit": fit, "omit": several(omit), "vary": vary, "folds": folds is not None}
    if model_named(model, ("maxent", "hg")) == "hg":
        of_fitting = {"sigma": several(sigma), "mu": several(mu), "negative": negative, "test": test is not None}
        of_search = {"restarts": restarts is not None, "seed": seed is not None}
        _refuse_options(of_fitting | tables | of_models | of_search, "maxent")
        if len(files) > 1:
            raise TriggerlabError("--model hg takes one file. To compare several, use --model maxent.")
        return _least_weights(*with_input(files[0], input), target, winners)

    _refuse_options({"target": target, "winners": winners is not None}, "hg")
    compares = [f"--{name}" for name, given in of_models.items() if given] + ["a second file"] * (len(files) > 1)
    if len(choices := [f"--{name}" for name, given in tables.items() if given] + compares[:1]) > 1:
        raise TriggerlabError(f"{listing(choices)} each choose the table. Give one of them.")
    if folds is not None and test is not None:
        raise TriggerlabError("--folds and --test each say which data are held out. Give one of them.")

    study = Study(
        models=load_models(files, input, several(omit), test),
        priors=read_priors(sigma, mu, vary, [each.tableaux for each in files]),
        negative=negative,
        restarts=read_count("--restarts", RESTARTS if restarts is None else restarts),
        folds=None if folds is None else read_count("--folds", folds, least=2),
        seed=chosen_seed(seed),
        is_seed_drawn=seed is None,
        record={"space": ", ".join(each.name for each in files), "sigma": sigma, "mu": mu, "omit": omit, "vary": vary},
    )
    if compares:
        return study.comparison()
    if drop:
        return study.one_model("omissions")
    return study.one_model("test_frequencies" if test is not None else "frequencies" if frequencies else "estimates")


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
