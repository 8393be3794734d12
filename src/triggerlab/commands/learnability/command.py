"""`learnability`: whether each target is learnable and, if not, why."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import polars as pl

from triggerlab.analyses.learnability import judge_all
from triggerlab.analyses.verdicts import LONG_RUN, Sampling
from triggerlab.commands.learnability import words
from triggerlab.commands.learnability.tables import LearnabilityTables, too_many_pairs
from triggerlab.commands.shared.conditions import Vary
from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import SIMULATION, flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result, whole_table
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.study import Counts, chosen_seed, plan_for_verdicts, seed_notice, sentence_counts
from triggerlab.grammars.capabilities import has_diagrams
from triggerlab.grammars.kinds import require_finite, require_rules
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.support.specs import read_count, read_share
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
) -> "Learnability":
    """Whether each target is learnable, how surely and how fast, from the learner's exact Markov chain.

    A target is learnable if the learner is certain to reach it from every start. `probability` is the chance of holding
    a successful grammar, in the long run or `after` so many sentences. The sentences are the mean until first success,
    among the learners that ever succeed.

    A trap is a superset if it licenses all the target's forms and all that is heard, and unrefuted if only the latter.
    A local maximum is any other trap of one grammar, and an archipelago is a trap of several.

    The result has `.summary`, `.pairs` and `.traps`; the flags of those names choose which one is printed.
    In a theory too large to list, the counts are still exact, and the probability is sampled from `runs` learners.
    If it is too tangled even to count, one trap is sought as proof, and the learners are followed only for a time.
    """
    if pairs and traps:
        raise TriggerlabError("--pairs and --traps are different tables. Ask for one at a time.")
    shown = "pairs" if pairs else "traps" if traps else "summary"
    loaded, pool, times = load(space), Pool(workers, scheduler), sentence_counts(after) or LONG_RUN
    if has_diagrams(loaded):
        _refuse_what_needs_a_list(loaded, exact=exact, pairs=pairs, noise=options["noise"], pool=pool)
    study = plan_for_verdicts(loaded, exact=exact, vary=vary, time=times[-1], **options)

    sampling = Sampling(Sampling().runs if runs is None else read_count("--runs", runs, least=1), chosen_seed(seed))
    tables = LearnabilityTables(study, judge_all(study.scenarios, times, sampling, pool), times, pool)
    is_sampled = any(chance.runs for verdict in tables.verdicts for chance in verdict.chances)
    notices, record = list(study.notices), {**study.record, "after": None if times is LONG_RUN else times}
    if not tables.is_listed:
        record["runs"] = sampling.runs
    elif runs is not None:
        notices.append(f"{loaded.name} is listed, so the probability is exact and --runs is not used.")
    if is_sampled and shown == "summary":
        counts = "The counts are exact, and the" if any(each.is_counted for each in tables.verdicts) else "The"
        notices.append(f"{counts} probability is sampled from {sampling.runs:,} runs a target.")
    if is_sampled and seed is None:
        notices += seed_notice(sampling.seed)
    return Learnability(
        tables=tables,
        shown=shown,
        scenario=record,
        seed=sampling.seed if is_sampled else None,
        notices=tuple(notices),
        labels=study.grammar_labels,
    )


def _refuse_what_needs_a_list(space: TheorySpace, *, exact: bool, pairs: bool, noise: float | str, pool: Pool) -> None:
    """Before any scenario is made, since noise takes long to prepare."""
    from triggerlab.analyses.theory.outcomes import refuse_noise  # which loads the diagrams' library

    require_rules(space)
    level = read_share("--noise", noise)
    if level or pairs or exact:
        require_finite(space)
    refuse_noise(space.name, level)
    if pairs:
        raise too_many_pairs(space)
    if exact:
        raise TooLargeError(
            f"{space.name} is too large for probabilities in fractions. Leave out --exact: the verdict and "
            "the counts are exact without it."
        )
    if pool.scheduler:
        raise TriggerlabError(f"The diagrams of {space.name} are held in one process. Leave out --scheduler.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learnability(Result):
    tables: LearnabilityTables
    shown: str

    @whole_table
    def summary(self) -> pl.DataFrame:
        """A row a target. The counts are exact, and so is `probability` unless it took some `runs`.

        `expected_sentences` is among the learners that ever succeed. Where a theory outgrows its diagrams, the counts
        are empty, and `after` says how many sentences the sampled learners heard.
        """
        return self.tables.summary

    @whole_table
    def pairs(self) -> pl.DataFrame:
        """A row for each target and allowed source."""
        return pl.concat(self.tables.pair_frames())

    @whole_table
    def traps(self) -> pl.DataFrame:
        """A row a trap, with the chance of ending in it. `fails_on` lists up to 20 of its `failures`.

        `setting` has its parameter values, or for a group of grammars those that they share. `example` is its grammar
        that is nearest to the target, with its `differences`.

        In a theory too large to list, there is a row for each of a few large families of each kind. Each of the
        `grammars` that meet the `condition` is in a trap of that kind, of which there are `traps` in all.
        """
        return pl.concat(self.tables.trap_frames())

    @whole_table
    def doomed(self) -> pl.DataFrame:
        """A row for each of a few short conditions. All the `starts` that meet one are doomed."""
        return pl.concat(self.tables.doomed_frames())

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.shown == "summary":
            return iter([self.summary])
        return self.tables.pair_frames() if self.shown == "pairs" else self.tables.trap_frames()

    def blocks(self) -> list[Block]:
        return words.blocks(self.tables, self.shown)

    def plot(self, ax: Panels = None) -> "Figure":
        """The source-by-target heat map; for a single target, its sources by their distance from it.

        With `vary`, success and the sentences needed against the first varied value. In a theory too large to list,
        how many starts are doomed, at risk and certain to succeed, beside the chance of success.
        """
        from triggerlab.commands.learnability.figure import learnability_figure

        return learnability_figure(ax, self.tables)
