"""`change`: a population of speakers over generations."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.change import among, follow, simulated, solved
from triggerlab.analyses.outcomes import is_solvable
from triggerlab.api.loading import Several, SpaceLike, load_learner, load_listed, several
from triggerlab.api.result import Result
from triggerlab.api.study import Counts, Learners, one_count, plan, seed_notice
from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.space import Space
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, listing
from triggerlab.support.parallel import Pool
from triggerlab.support.specs import read_count, read_share
from triggerlab.support.streams import fresh_seed
from triggerlab.views.document import Block, Note, Table, chance, percent
from triggerlab.views.wording import grammar_phrase, start_phrase

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SHARES = 50_000_000
MOST_GENERATIONS = 100_000
_GRAMMARS_SHOWN = 8
_SHARE = re.compile(r"(?P<grammar>.+)[:=]\s*(?P<share>[-+.\deE]+%?)")


def change(
    space: SpaceLike,
    *,
    population: Several[str | int] | Mapping[str, float],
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
    founders = _read_population(listed, population)
    if any(load_learner(each).needs_tableaux for each in several(learner)):
        raise TriggerlabError("change follows shares of listed grammars, so use a learner such as tla or genetic.")
    study = plan(listed, target=listed.names[int(founders.argmax())], learner=learner, start=start, noise=noise)
    if study.record["start"] in ("others", "farthest", "worst"):
        raise TriggerlabError(f"A population has no one target, so --start {start} has no meaning. Use random.")
    heard, count = one_count(after), read_count("--generations", generations)
    if count > MOST_GENERATIONS or (count + 1) * len(listed) > MOST_SHARES:
        most = min(MOST_GENERATIONS, MOST_SHARES // len(listed) - 1)
        raise TooLargeError(f"{listed.name} can be followed for at most {most:,} generations.")
    exact = is_solvable(among(study.single, shares(np.ones(len(listed)))))
    children, drawn = read_count("--runs", runs, least=1), fresh_seed() if seed is None else seed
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
        notices=seed_notice(drawn) * (not exact and seed is None),
    )


def _read_population(space: Space, population: Several[str | int] | Mapping[str, float]) -> Array:
    if isinstance(population, Mapping):
        parts = [(space.find(grammar), read_share("A share", share)) for grammar, share in population.items()]
    else:
        parts = [part for text in several(population) for part in _read_speakers(space, str(text))]
    weights = np.zeros(len(space))
    for grammar, weight in parts:
        weights[grammar] += weight
    if any(weight < 0 for _, weight in parts) or not weights.any():
        raise TriggerlabError("A population needs shares that are not negative or all 0, as in L5:0.7,L6:0.3.")
    return shares(weights)


def _read_speakers(space: Space, text: str) -> list[tuple[int, float]]:
    """A grammar, a grammar with its share, or several of those between commas. A setting has commas too."""
    try:
        return [(space.find(text), 1.0)]
    except TriggerlabError as error:
        problem = error
    for pieces in ([text], text.split(",")):
        matches = [_SHARE.fullmatch(piece.strip()) for piece in pieces]
        if any(matches) and not all(matches):
            raise TriggerlabError(f"In {text!r}, give every grammar a share or none, as in L5:0.7,L6:0.3.")
        try:
            if all(matches):
                return [(space.find(m["grammar"]), read_share("A share", m["share"])) for m in matches if m]
            return [(space.find(piece), 1.0) for piece in pieces]
        except TriggerlabError as error:
            problem = error if ":" in text or "=" not in text else problem
    raise problem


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
        last = len(self.history) - 1
        rows = np.unique(np.r_[0 : min(last, 3) + 1, np.linspace(0, last, 7).round().astype(int)])
        columns = {f"share of {self.space.names[g]}": self.history[rows, g] for g in self.leaders}
        headings = {name: name.removeprefix("share of ") for name in columns}
        if len(self.space) > _GRAMMARS_SHOWN:
            columns["all others"] = np.delete(self.history[rows], self.leaders, axis=1).sum(axis=1)
        table = Table(pl.DataFrame({"generation": rows, **columns}), "", headings, dict.fromkeys(columns, chance))
        how = "The shares are exact, for an infinite population."
        if self.seed is not None:
            how = (
                f"The shares are simulated, with {self.scenario['runs']:,} children a generation and seed {self.seed}."
            )
        setup = (
            f"Children use {self.scenario['learner'][0]} from {start_phrase(self.scenario['start'])}, and hear "
            f"{counted(self.scenario['after'], 'sentence')} from the whole of the generation before."
        )
        return [self._verdict, table, Note(f"{setup} {how} --format csv gives every generation and grammar.")]

    def plot(self) -> "Figure":
        """The shares of the leading grammars over the generations."""
        from triggerlab.views.figures.change import change_figure

        how = "" if self.seed is None else ", simulated"
        title = f"{self.scenario['learner'][0]} in {self.space.name}, {self.scenario['after']:,} sentences a child{how}"
        return change_figure(self.space, self.history, self.leaders, title)

    @cached_property
    def leaders(self) -> Array:
        """The grammars whose share is ever largest, in the space's order."""
        return np.sort(np.argsort(-self.history.max(axis=0), kind="stable")[:_GRAMMARS_SHOWN])

    @property
    def _verdict(self) -> str:
        space, first, last = self.space, self.history[0], self.history[-1]
        founder, heir = int(first.argmax()), int(last.argmax())
        span = "After" if self.seed is None else "In simulation, after"
        span += f" {counted(len(self.history) - 1, 'generation')}"
        if space.language_of[founder] == space.language_of[heir]:
            kin = space.language_of == space.language_of[founder]
            return (
                f"{span}, the language of {grammar_phrase(space, founder)} still leads, going from "
                f"{percent(min(first[kin].sum(), 1))} of the population to {percent(min(last[kin].sum(), 1))}."
            )
        shifts = [
            f"{parameter.name} from {parameter.spell(was)} to {parameter.spell(now)}"
            for parameter, was, now in zip(space.parameters, space.settings[founder], space.settings[heir])
            if was != now and SUSPENDED not in (was, now)
        ]
        return (
            f"{span}, {grammar_phrase(space, founder)} has gone from {percent(first[founder])} of the population to "
            f"{percent(last[founder])}, and {grammar_phrase(space, heir)} leads with {percent(last[heir])}. "
            f"That changes {listing(shifts, most=5)}."
        )
