"""`change`: a population of speakers over generations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.change import Languages, among, follow, simulated, solved
from triggerlab.analyses.outcomes import is_solvable
from triggerlab.commands.change import words as view
from triggerlab.commands.shared.conditions import Condition, Vary, condition_columns
from triggerlab.commands.shared.loading import SpaceLike, load_learners, load_listed
from triggerlab.commands.shared.population import Population, read_population
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import Counts, Learners, chosen_seed, one_count, plan, seed_notice
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.support.progress import tracked
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SHARES = 50_000_000
MOST_GENERATIONS = 100_000


@command
def change(
    space: SpaceLike,
    *,
    population: Population,
    learner: Learners = "tla",
    start: str | int = "random",
    noise: float | str = 0,
    after: Counts = 128,
    generations: int | str = 30,
    runs: int | str = 1_000,
    seed: int | None = None,
    vary: Vary = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
) -> "Change":
    """How the grammars of a population shift when each generation learns from the one before.

    `population` is a grammar, or a mixture such as {"L5": 0.7, "L6": 0.3} or "L5:0.7,L6:0.3". A learner with
    no exact chain is simulated, with `runs` children a generation.
    """
    listed = load_listed(space)
    founders = read_population(listed, population)
    learners = load_learners(learner)
    for each in learners:
        if each.needs_tableaux:
            raise TriggerlabError(
                f"change follows shares of listed grammars, and {each.name} holds none of them. Leave out --learner, "
                "or choose one that `triggerlab learners` lists for parameters."
            )
    commonest = listed.names[int(founders.argmax())]  # a scenario needs a target, though no child hears it alone
    study = plan(listed, target=commonest, learner=learners, start=start, noise=noise, vary=vary)
    study.require_one_learner()
    if study.record["start"] in ("others", "farthest", "worst"):
        raise TriggerlabError(f"A population has no one target, so --start {start} has no meaning. Use random.")
    heard = one_count(after)
    count = _generation_count(listed, generations, len(study.conditions))
    children, drawn = read_count("--runs", runs, least=1), chosen_seed(seed)

    every_grammar = shares(np.ones(len(listed)))
    exact = all(is_solvable(among(scenario, every_grammar)) for scenario in study.scenarios)
    with Pool(workers, None if exact else scheduler).holding(listed) as pool:
        acquisition = solved(heard) if exact else simulated(heard, children, drawn, pool)
        scenarios = tracked(study.scenarios, len(study.scenarios), "Raising generations")
        histories = [follow(scenario, founders, count, acquisition) for scenario in scenarios]

    record = {key: value for key, value in study.record.items() if key not in ("target", "success", "input")}
    record["population"] = {
        listed.names[grammar]: float(founders[grammar]) for grammar in np.flatnonzero(founders).tolist()
    }
    return Change(
        space=listed,
        conditions=study.conditions,
        histories=histories,
        scenario={**record, "after": heard, "generations": count, "runs": None if exact else children},
        seed=None if exact else drawn,
        notices=(*study.notices, *seed_notice(drawn)) if seed is None and not exact else study.notices,
    )


def _generation_count(space: Space, generations: int | str, conditions: int) -> int:
    count = read_count("--generations", generations)
    most = min(MOST_GENERATIONS, MOST_SHARES // (len(space) * conditions) - 1)
    if count > most:
        how = f" at {conditions:,} combinations of values" if conditions > 1 else ""
        raise TooLargeError(
            f"{space.name} can be followed{how} for at most {max(most, 0):,} generations. Ask for fewer."
        )
    return count


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Change(Result):
    """The table has each grammar. Words and figures count equivalent grammars together, as one language."""

    space: Space
    conditions: list[Condition]
    histories: list[Array]  # for each condition, generations x grammars

    @property
    def history(self) -> Array:
        """Generations x grammars. If a value varies, there is an axis in front for the conditions."""
        return np.array(self.histories) if self._varies else self.histories[0]

    @cached_property
    def summary(self) -> pl.DataFrame:
        """Each grammar's share in each generation. A simulated result also has `runs`, the children in one."""
        shares = np.array(self.histories)
        condition, generation, grammar = np.indices(shares.shape).reshape(3, -1)
        frame = pl.DataFrame(
            {"generation": generation, "grammar": pl.Series(self.space.names).gather(grammar), "share": shares.ravel()}
        )
        if self._varies:
            frame = self._varied_columns(frame.columns)[condition].hstack(frame)
        return frame if self.seed is None else frame.with_columns(runs=self.scenario["runs"])

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        runs, shares = self.scenario["runs"], self._language_shares
        if self._varies:
            verdict = view.varied_verdict(self.languages, self.conditions, shares, runs)
            last = np.array([each[-1] for each in shares])
            table = view.share_table(self._varied_columns(), self.languages, last, "The last generation")
        else:
            verdict = view.verdict(self.languages, shares[0], runs)
            table = view.generation_table(self.languages, shares[0])
        return [verdict, table, view.legend(self.languages, self.conditions[0].given, self.scenario, self.seed)]

    def plot(self) -> "Figure":
        """The shares of the leading languages over the generations; if a value varies, of the founders' at each."""
        from triggerlab.commands.change.figure import change_figure, varied_figure

        how = "" if self.seed is None else ", simulated"
        title = f"{self.scenario['learner'][0]} in {self.space.name}, {self.scenario['after']:,} sentences a child{how}"
        if self._varies:
            return varied_figure(self.languages, self.conditions, self._language_shares, title)
        return change_figure(self.space, self.histories[0], self.lines, title)

    @cached_property
    def lines(self) -> dict[str, Array]:
        """What a chart draws: the shares of the leading languages and of all others, in the first condition."""
        return view.leading_shares(self.languages, self._language_shares[0])

    @cached_property
    def languages(self) -> Languages:
        return Languages(self.space, founders=self.histories[0][0])

    @cached_property
    def _language_shares(self) -> list[Array]:
        return [self.languages.shares(history) for history in self.histories]

    @property
    def _varies(self) -> bool:
        return "vary" in self.scenario

    def _varied_columns(self, taken: Sequence[str] = ()) -> pl.DataFrame:
        return condition_columns(self.conditions, [*taken, "runs"]).drop("learner")
