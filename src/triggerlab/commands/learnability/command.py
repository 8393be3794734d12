"""`learnability`: whether each target is learnable and, if not, why."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Unpack

import polars as pl

from triggerlab.analyses.learnability import Times, Verdict
from triggerlab.analyses.many_scenarios import refuse_if_long
from triggerlab.analyses.many_targets import judge_all
from triggerlab.analyses.work import work_of
from triggerlab.commands.learnability import words
from triggerlab.commands.learnability.tables import LearnabilityTables
from triggerlab.commands.learnability.theories import TheoryLearnability, check_options, theory_learnability
from triggerlab.commands.shared.conditions import Vary
from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import SIMULATION, flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.study import Counts, Study, plan, sentence_counts
from triggerlab.grammars.capabilities import has_diagrams
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.views.document import Block
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = (
    "learnability v2",
    "learnability v2 --pairs --exact",
    "learnability v2 --vary noise=0,0.05,0.1,0.2 --after 300 --plot noise.png",
    "learnability colag --target english --traps",
    "learnability forty --target english --seed 1",
    "learnability my-space.csv --after 100 --noise 5% --plot heat.png",
)
OPTIONS = {
    "pairs": flag("--pairs", "A row for each source and target."),
    "traps": flag("--traps", "A row for each trap: its kind, what it catches, what it fails on and why it holds."),
    "runs": option(str, "R", "In a theory too large to list: how many learners to sample (1,000).", panel=SIMULATION),
}


@command(OPTIONS)
def learnability(
    space: SpaceLike,
    *,
    vary: Vary = None,
    after: Counts = None,
    exact: bool = False,
    pairs: bool = False,
    traps: bool = False,
    runs: int | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    **options: Unpack[ScenarioOptions],
) -> "Learnability | TheoryLearnability":
    """Whether each target is learnable, how surely and how fast, from the learner's exact Markov chain.

    The result has `.summary`, `.pairs` and `.traps`; the flags of those names choose which one is printed.
    In a theory too large to list, the counts are still exact, and the probability is sampled from `runs` learners.
    """
    if pairs and traps:
        raise TriggerlabError("--pairs and --traps are different tables. Ask for one at a time.")
    shown = "pairs" if pairs else "traps" if traps else "summary"
    loaded, pool = load(space), Pool(workers, scheduler)
    if has_diagrams(loaded):
        check_options(loaded, exact=exact, pairs=pairs, noise=options["noise"], pool=pool)
        unlisted = plan(loaded, simulated=True, vary=vary, **options)
        return theory_learnability(unlisted, after=sentence_counts(after), runs=runs, seed=seed, shown=shown)

    study = plan(loaded, exact=exact, vary=vary, **options)
    times: Times = sentence_counts(after) or [None]
    if not study.chosen:
        refuse_if_long(study.scenarios, partial(work_of, after=times[-1]))
    unused = [] if runs is None else [f"{loaded.name} is listed, so the probability is exact and --runs is not used."]
    return Learnability(
        study=study,
        tables=LearnabilityTables(study, times, pool),
        verdicts=judge_all(study.scenarios, times, pool),
        shown=shown,
        scenario={**study.record, "after": None if times == [None] else times},
        notices=(*study.notices, *unused),
        labels=study.grammar_labels,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learnability(Result):
    study: Study[ListedScenario]
    tables: LearnabilityTables
    verdicts: list[Verdict]  # one a scenario
    shown: str

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a target. `expected_sentences` is among the learners that ever succeed."""
        return self.labels.added(self.tables.summary(self.verdicts))

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """A row for each target and allowed source."""
        return self.labels.added(pl.concat(self.tables.pair_frames(range(len(self.verdicts)))))

    @cached_property
    def traps(self) -> pl.DataFrame:
        """A row a trap, with the chance of ending in it. `fails_on` lists up to 20 of its `failures`.

        `setting` has its parameter values, or for a group of grammars those that they share.
        """
        return self.labels.added(pl.concat(self.tables.trap_frames(range(len(self.verdicts)))))

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.shown == "summary":
            return iter([self.summary])
        frames_of = self.tables.pair_frames if self.shown == "pairs" else self.tables.trap_frames
        return frames_of(range(len(self.verdicts)))

    def blocks(self) -> list[Block]:
        if self.shown == "summary":
            detail = words.summary_blocks(self.tables, self.verdicts, self.summary)
        elif self.shown == "pairs":
            detail = words.pair_blocks(self.tables, self.verdicts)
        else:
            detail = words.trap_blocks(self.tables, self.verdicts)
        legend = words.legend(self.shown, self.scenario["start"], self.tables.times)
        return [words.verdict(self.tables, self.verdicts), *detail, legend]

    def plot(self, ax: Panels = None) -> "Figure":
        """The source-by-target heat map; for a single target, its sources by their distance from it.

        With `vary`, success and the sentences needed against the first varied value.
        """
        from triggerlab.commands.learnability.figure import learnability_figure, varied_figure

        after = self.tables.times[-1]
        if self.study.varied:
            return varied_figure(ax, self.study, self.tables.outcomes(self.verdicts), after)
        return learnability_figure(ax, self.study, after, self.tables.pool)
