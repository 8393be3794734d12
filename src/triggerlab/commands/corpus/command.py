"""`corpus`: which grammars fit some real inputs, and where learners who hear them end up."""

from dataclasses import replace

from triggerlab.analyses.corpus import fit_to, holders
from triggerlab.analyses.outcomes import is_solvable
from triggerlab.commands.corpus.inputs import load_corpora
from triggerlab.commands.corpus.result import Corpus, Holders
from triggerlab.commands.shared.conditions import learner_titles
from triggerlab.commands.shared.loading import InputLike, Several, SpaceLike, load, load_learners, several
from triggerlab.commands.shared.options import argument, flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.scenario_options import Counts, Learners, ScenarioOptions
from triggerlab.commands.shared.study import plan, sentence_counts, space_record
from triggerlab.core.environment import Input
from triggerlab.core.space import GrammarSpace
from triggerlab.learners.catalogue import DEFAULT_LEARNER
from triggerlab.spaces.capabilities import numbers_covering
from triggerlab.spaces.kinds import as_listed
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.unshown import as_shown_by
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.support.progress import tracked
from triggerlab.support.specs import read_share
from triggerlab.views.labels import Labels

EXAMPLES = (
    "corpus en_pud.conllu",
    "corpus de_pud.conllu --after 50 --after 300 --plot fit.png",
    "corpus childes.conllu --space colag --where speaker_role=Mother",
    "corpus treebanks -o fits.csv",
    "corpus patterns.csv --by language --space stress",
    "corpus en_pud.conllu --forms -o counts.csv",
)
OPTIONS = {
    "file": argument(
        "FILE...", "CoNLL-U treebanks, tables of forms, or folders of them. Each is fitted by itself.", repeatable=True
    ),
    "space": option(
        str, "SPACE", "The grammars to fit. Its words decide if a treebank gives forms like v2's or colag's.", "--space"
    ),
    "where": option(
        list[str],
        "TEST",
        'Use only the sentences, or rows, whose metadata pass this test: speaker_role=Mother, or "speaker_age<24".',
    ),
    "by": option(str, "KEY", "Fit each part of a file by itself: each value of this column, or of this metadata."),
    "forms": flag("--forms", "A row for each form heard, with its weight and how many grammars license it."),
}


@command(OPTIONS)
def corpus(
    file: Several[InputLike],
    *,
    space: SpaceLike = "v2",
    where: Several[str] | None = None,
    by: str | None = None,
    learner: Learners = DEFAULT_LEARNER,
    start: str | int = "random",
    noise: float | str = 0,
    noise_model: str = "speakers",
    after: Counts = 300,
    exact: bool = False,
    forms: bool = False,
) -> Corpus:
    """How much of each treebank (or other input) each grammar licenses, and the exact chance of ending up with it.

    The result has `.summary`, `.best` and `.forms`; the flag `forms` chooses whether the first or the last is printed.
    """
    loaded, learners = load(space), load_learners(learner)
    times = sentence_counts(after) or [300]
    inputs, notices = load_corpora(several(file), loaded, several(where), by)
    searched = as_listed(loaded) if loaded.can_be_listed else loaded
    shown_by = {words: as_shown_by(searched, words) for words in {heard.vocabulary for heard in inputs}}
    notices = [*(notice for each in shown_by.values() for notice in each.notices), *notices]
    if len(inputs) == 1:
        _refuse_if_foreign(shown_by[inputs[0].vocabulary], inputs[0])

    fits = [fit_to(shown_by[heard.vocabulary], heard, exact) for heard in tracked(inputs, len(inputs), "Fitting")]

    held: list[Holders] = []
    options: ScenarioOptions = {"learner": learners, "start": start, "noise": noise, "noise_model": noise_model}
    for fit in tracked(fits, len(fits), "Solving"):
        if not (loaded.can_be_listed and fit.best.any()):
            held.append({})
            continue
        options["input"] = replace(fit.heard, note="", vocabulary=None)
        study = plan(shown_by[fit.heard.vocabulary], exact=exact, **options)
        held.append(_holders(study.scenarios, times))
        # Among several inputs, the table says what each one lacks.
        notices += [notice for notice in study.notices if len(fits) == 1 or fit.heard.source not in notice]

    solved = {spec for each in held for spec, _ in each}
    if unsolved := [each.spec for each in learners if each.spec not in solved]:
        notices.append(
            f"There is no exact chain for {listing(unsolved, last='or')} on {loaded.name}, so only the fit is "
            "given. `simulate` with --input follows such learners."
        )
    sources = [heard.source for heard in inputs]
    record = {**space_record(loaded), "input": sources[0] if len(sources) == 1 else sources}
    record |= {"where": several(where) or None, "by": by, "learner": [each.spec for each in learners]}
    record |= {"start": str(start), "noise": read_share("--noise", noise), "noise_model": noise_model, "exact": exact}
    return Corpus(
        space=searched,
        fits=fits,
        held=held,
        shows_forms=forms,
        labels=Labels(learners=learner_titles(learners)),
        scenario={**record, "after": times, "forms": forms},
        notices=tuple(dict.fromkeys([*loaded.notices, *notices])),
    )


def _refuse_if_foreign(space: GrammarSpace, heard: Input) -> None:
    """Among several inputs, one that has none of the space's forms is just not generated. Alone, it is a mistake."""
    known = numbers_covering(space, heard.weights)
    if not any(weight and form in known for form, weight in heard.weights.items()):
        first = next(iter(heard.weights))
        example = f", and the space's forms look like {space.forms[0]!r}" if space.forms else ""
        raise TriggerlabError(
            f"No form in {heard.source} belongs to {space.name}: it starts with {first!r}{example}. "
            "Give --space, or see how `show SPACE --grammar G` spells forms."
        )


def _holders(scenarios: list[ListedScenario], times: list[int]) -> Holders:
    """For the learners that have an exact chain."""
    return {
        (scenario.learner.spec, after): shares
        for scenario in filter(is_solvable, scenarios)
        for after, shares in holders(scenario, times).items()
    }
