"""`corpus`: which grammars fit some real inputs, and where learners who hear them end up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.corpus import CorpusFit, holders
from triggerlab.analyses.likelihood import Scorer
from triggerlab.analyses.outcomes import is_solvable
from triggerlab.commands.corpus import tables, words
from triggerlab.commands.corpus.inputs import load_corpora
from triggerlab.commands.shared.columns import number_column, unvaried
from triggerlab.commands.shared.conditions import learner_titles
from triggerlab.commands.shared.loading import InputLike, Several, SpaceLike, load, load_learners, several
from triggerlab.commands.shared.options import argument, flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import Counts, Learners, ScenarioOptions
from triggerlab.commands.shared.study import plan, sentence_counts, space_record
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.unshown import as_shown_by
from triggerlab.learning.catalogue import DEFAULT_LEARNER
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.support.progress import tracked
from triggerlab.support.specs import read_share
from triggerlab.views.document import SMALL_TABLE, Block, Note, Table, percent, spell
from triggerlab.views.labels import Labels
from triggerlab.views.panels import Panels
from triggerlab.views.wording import start_phrase, time_phrase

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = (
    "corpus en_pud.conllu",
    "corpus de_pud.conllu --after 50 --after 300 --plot fit.png",
    "corpus childes.conllu --space colag --where speaker_role=Mother",
    "corpus en_pud.conllu --space cinque",
    "corpus Brown.zip --space colag --by speaker_age:6",
    "corpus treebanks -o fits.csv",
    "corpus patterns.csv --by language --space stress",
    "corpus en_pud.conllu --forms -o counts.csv",
    "corpus test.txt --space base-grammar.gr --likelihood",
)
OPTIONS = {
    "file": argument(
        "FILE...",
        "Treebanks, CHAT transcripts, tables of forms, text with a sentence a line, or folders. Each is fitted alone.",
        repeatable=True,
    ),
    "space": option(
        str,
        "SPACE",
        "The grammars to fit. Its `treebank` lines, or else its words, decide how trees give forms.",
        "--space",
    ),
    "where": option(
        list[str],
        "TEST",
        'Use only the sentences, or rows, whose metadata pass this test: speaker_role=Mother, or "speaker_age<24".',
    ),
    "by": option(
        str,
        "KEY",
        "Fit each part by itself: each value of this column or metadata, or with speaker_age:6 each bin of six.",
    ),
    "forms": flag("--forms", "A row for each form heard, with its weight and how many grammars license it."),
    "likelihood": flag(
        "--likelihood", "Add each grammar's bits a sentence and perplexity, or with --forms its chance of each form."
    ),
}
Holders = dict[tuple[str, int], Array]  # for a learner and a number of sentences, the share that holds each grammar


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
    likelihood: bool = False,
) -> "Corpus":
    """How much of each treebank (or other input) each grammar licenses, and the exact chance of ending up with it.

    The result has `.summary`, `.best` and `.forms`; the flag `forms` chooses whether the first or the last is printed.
    """
    loaded, learners = load(space), load_learners(learner)
    times = sentence_counts(after) or [300]
    inputs, notices = load_corpora(several(file), loaded, several(where), by)
    searched = as_listed(loaded) if loaded.can_be_listed else loaded
    shown_by = {words: as_shown_by(searched, words) for words in {heard.vocabulary for heard in inputs}}
    notices = [*(notice for each in shown_by.values() for notice in each.notices), *notices]

    scorers = {words: Scorer(shown) for words, shown in shown_by.items()}
    fits = [
        scorers[heard.vocabulary].fit(heard, likelihood=likelihood, exact=exact)
        for heard in tracked(inputs, len(inputs), "Fitting")
    ]
    if len(fits) == 1:
        _refuse_if_foreign(shown_by[inputs[0].vocabulary], fits[0])

    held: list[Holders] = []
    options: ScenarioOptions = {"learner": learners, "start": start, "noise": noise, "noise_model": noise_model}
    for fit in tracked(fits, len(fits), "Solving"):
        if not (loaded.can_be_listed and fit.best.any()):
            held.append({})
            continue
        options["input"] = replace(fit.as_forms or fit.heard, note="", vocabulary=None)
        study = plan(shown_by[fit.heard.vocabulary], exact=exact, **options)
        held.append(_holders(study.scenarios, times))
        # Among several inputs, the table says what each one lacks.
        notices += [notice for notice in study.notices if len(fits) == 1 or fit.heard.source not in notice]

    solved = {spec for each in held for spec, _ in each}
    is_only_scored = likelihood and not loaded.can_be_listed and several(learner) == [DEFAULT_LEARNER]
    if unsolved := [each.spec for each in learners if each.spec not in solved and not is_only_scored]:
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
        scenario={**record, "after": times, "forms": forms, "likelihood": likelihood},
        notices=tuple(dict.fromkeys([*loaded.notices, *notices])),
    )


def _refuse_if_foreign(space: GrammarSpace, fit: CorpusFit) -> None:
    """Among several inputs, one that has none of the space's forms is just not generated. Alone, it is a mistake."""
    if not fit.weights[~fit.unlicensed].any():
        heard, first = fit.heard, next(iter(fit.heard.weights))[:200]
        example = f", and the space's forms look like {space.forms[0]!r}" if space.forms else ""
        raise TriggerlabError(
            f"No form in {heard.source} belongs to {space.name}: it starts with {first!r}{example}."
            f"{words.unknown_words(fit)} "
            f"Give --space, or see how `show SPACE --grammar G` spells forms. {heard.note}".strip()
        )


def _holders(scenarios: list[ListedScenario], times: list[int]) -> Holders:
    """For the learners that have an exact chain."""
    return {
        (scenario.learner.spec, after): shares
        for scenario in filter(is_solvable, scenarios)
        for after, shares in holders(scenario, times).items()
    }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Corpus(Result):
    space: GrammarSpace
    fits: list[CorpusFit]
    held: list[Holders]  # for each fit
    shows_forms: bool

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a grammar, for each input, learner and number of sentences."""
        learners, times = self.scenario["learner"], self.scenario["after"]
        conditions = [(spec, after) for spec in learners for after in times] if any(self.held) else [(None, None)]
        frames = []
        for fit, held in zip(self.fits, self.held):
            grammars = tables.grammar_rows(fit)
            for condition in conditions:
                learner, after = condition
                shares = held.get(condition, np.full(grammars.height, np.nan))  # type: ignore[arg-type]
                labels = {"learner": pl.lit(learner, pl.String), "after": pl.lit(after, pl.Int64)}
                frames.append(grammars.with_columns(**labels, probability=number_column(shares, fit.exact)))
        order = ["input", "grammar", "coverage", "learner", "after", "probability"]
        table = pl.concat(frames).select(*order, pl.exclude(order))
        unused = unvaried(learner=len(learners), after=len(times)) if any(self.held) else order[3:]
        return table.drop(*unused, *self._unvaried_input)

    @cached_property
    def best(self) -> pl.DataFrame:
        """A row an input: its best grammars, their coverage, the values they share, and whether they generate it."""
        return pl.concat(tables.best_row(self.space, fit) for fit in self.fits)

    @cached_property
    def forms(self) -> pl.DataFrame:
        """A row a form, commonest first: its weight, and how many grammars license it. It is itself an input table."""
        return pl.concat(map(tables.form_rows, self.fits)).drop(self._unvaried_input)

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.shows_forms and self.scenario["likelihood"]:
            rows = (frame for fit in self.fits for frame in tables.likelihood_rows(fit, range(len(fit.grammars))))
            return (frame.drop(self._unvaried_input) for frame in rows)
        return iter([self.forms if self.shows_forms else self.summary])

    def blocks(self) -> list[Block]:
        verdict = self._verdict()
        formats = {"share": percent, "weight": spell}
        if self.shows_forms and self.scenario["likelihood"]:
            return [verdict, tables.likelihood_table(self.space, self.fits[0])]
        if self.shows_forms:
            return [
                verdict,
                Table(self.forms, headings={"best_fit": "in the best fit"}, formats=formats, shorten="if long"),
            ]
        legend = words.legend(self.space, self.fits)
        if len(self.fits) > 1:
            return [
                verdict,
                tables.input_table(self.space, self.fits, self.best),
                Note(f"{legend} --format csv gives every grammar for each input."),
            ]

        shown = [tables.grammar_table(self.space, self.fits[0], self._labelled_holders())]
        misses = self.forms.filter(~pl.col("best_fit"), pl.col("weight") > 0).drop("best_fit")
        if misses.height:
            headings, advice = {"grammars": "grammars with it"}, "--forms lists every form."
            shown.append(Table(misses, "What the best fit fails on", headings, formats, advice=advice))
        if self.held[0]:
            start = start_phrase(self.scenario["start"])
            legend += f" Last comes the exact chance that a learner holds that grammar, from {start}."
        return [verdict, *shown, Note(legend)]

    def plot(self, ax: Panels = None) -> "Figure":
        """Each grammar's coverage, beside where learners end up; or for several inputs, each one's best coverage."""
        from triggerlab.commands.corpus.figure import corpus_figure, inputs_figure

        if len(self.fits) > 1:
            labels = [words.best_names(self.space, fit) for fit in self.fits]
            coverage = np.array([float(fit.coverage.max()) for fit in self.fits])
            interval = self.best["coverage_low"].to_numpy(), self.best["coverage_high"].to_numpy()
            return inputs_figure(ax, words.short_sources(self.fits), labels, coverage, interval)
        fit, shown = self.fits[0], tables.shown_grammars(self.fits[0], self._labelled_holders(), SMALL_TABLE)
        low, high = fit.interval
        return corpus_figure(
            ax,
            [words.grammar_name(self.space, fit, grammar) for grammar in shown.tolist()],
            fit.coverage[shown].astype(float),
            (low[shown], high[shown]),
            {label: shares[shown].astype(float) for label, shares in self._labelled_holders().items()},
            grammars=len(fit.grammars),
        )

    @property
    def _unvaried_input(self) -> list[str]:
        return unvaried(input=len(self.fits))

    def _verdict(self) -> str:
        if len(self.fits) > 1:
            return words.several_verdict(self.space, self.fits)
        fit, last = self.fits[0], self.scenario["after"][-1]
        fates = [
            words.fate(self.space, fit, spec, shares, after, self.scenario["noise"])
            for (spec, after), shares in self.held[0].items()
            if after == last
        ]
        return " ".join([words.verdict(self.space, fit), *fates])

    def _labelled_holders(self) -> dict[str, Array]:
        is_compared = len(self.scenario["learner"]) > 1
        return {
            f"{self.labels.learner(spec)} {time_phrase(after)}" if is_compared else time_phrase(after): shares
            for (spec, after), shares in self.held[0].items()
        }
