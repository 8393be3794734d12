"""`change`: a population of speakers over generations."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.change import among, follow, simulated, solved
from triggerlab.analyses.outcomes import is_solvable
from triggerlab.commands.change import words as view
from triggerlab.commands.shared.loading import SpaceLike, load_learners, load_listed
from triggerlab.commands.shared.population import Population, read_population
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import Counts, Learners, chosen_seed, one_count, plan, seed_notice
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.parallel import Pool
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SHARES = 50_000_000
MOST_GENERATIONS = 100_000
_GRAMMARS_SHOWN = 8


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
    workers: int | None = None,
    scheduler: str | None = None,
) -> "Change":
    """How the grammars of a population shift when each generation learns from the one before.

    `population` is a grammar, or a mixture such as {"L5": 0.7, "L6": 0.3} or "L5:0.7,L6:0.3". A learner with
    no exact chain is simulated, with `runs` children a generation.
    """
    listed = load_listed(space)
    founders = read_population(listed, population)
    learners = load_learners(learner)
    if any(each.needs_tableaux for each in learners):
        raise TriggerlabError("change follows shares of listed grammars, so use a learner such as tla or genetic.")
    study = plan(listed, target=listed.names[int(founders.argmax())], learner=learners, start=start, noise=noise)
    if study.record["start"] in ("others", "farthest", "worst"):
        raise TriggerlabError(f"A population has no one target, so --start {start} has no meaning. Use random.")
    heard, count = one_count(after), _generation_count(listed, generations)
    exact = is_solvable(among(study.single, shares(np.ones(len(listed)))))
    children, drawn = read_count("--runs", runs, least=1), chosen_seed(seed)
    with Pool(workers, None if exact else scheduler).holding(listed) as pool:
        upbringing = solved(heard) if exact else simulated(heard, children, drawn, pool)
        history = follow(study.single, founders, count, upbringing)
    record = {key: value for key, value in study.record.items() if key not in ("target", "success", "input")}
    record["population"] = {
        listed.names[grammar]: float(founders[grammar]) for grammar in np.flatnonzero(founders).tolist()
    }
    return Change(
        space=listed,
        history=history,
        scenario={**record, "after": heard, "generations": count, "runs": None if exact else children},
        seed=None if exact else drawn,
        notices=study.notices + (seed_notice(drawn) if seed is None and not exact else ()),
    )


def _generation_count(space: Space, generations: int | str) -> int:
    count, most = read_count("--generations", generations), min(MOST_GENERATIONS, MOST_SHARES // len(space) - 1)
    if count > most:
        raise TooLargeError(f"{space.name} can be followed for at most {most:,} generations. Ask for fewer.")
    return count


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Change(Result):
    space: Space
    history: Array  # generations x grammars

    @cached_property
    def summary(self) -> pl.DataFrame:
        """Each grammar's share in each generation. A simulated result also has `runs`, the children in one."""
        generation, grammar = np.indices(self.history.shape).reshape(2, -1)
        frame = pl.DataFrame(
            {
                "generation": generation,
                "grammar": pl.Series(self.space.names).gather(grammar),
                "share": self.history.ravel(),
            }
        )
        return frame if self.seed is None else frame.with_columns(runs=self.scenario["runs"])

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        return [
            view.verdict(self.space, self.history, simulated=self.seed is not None),
            view.share_table(self.space, self.history, self.leaders),
            view.legend(self.scenario, self.seed),
        ]

    def plot(self) -> "Figure":
        """The shares of the leading grammars over the generations."""
        from triggerlab.commands.change.figure import change_figure

        how = "" if self.seed is None else ", simulated"
        title = f"{self.scenario['learner'][0]} in {self.space.name}, {self.scenario['after']:,} sentences a child{how}"
        return change_figure(self.space, self.history, self.leaders, title)

    @cached_property
    def leaders(self) -> Array:
        """The grammars whose share is ever largest, in the space's order."""
        return np.sort(np.argsort(-self.history.max(axis=0), kind="stable")[:_GRAMMARS_SHOWN])
