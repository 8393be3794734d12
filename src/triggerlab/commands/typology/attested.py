"""`typology --attested`: how common each type of language is, beside what the grammars and a learner predict."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from triggerlab.analyses.attested import Prediction, by_type, grammar_shares, members_of, score
from triggerlab.analyses.change import (
    ExactAcquisition,
    ListedRoster,
    SimulatedAcquisition,
    follow,
    has_exact_outcomes,
)
from triggerlab.commands.change.command import plan_childhoods
from triggerlab.commands.shared.conditions import condition_columns
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import Study, seed_notice, space_record
from triggerlab.commands.typology.attested_types import Attested, AttestedLike, read_types
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import in_listed_space, is_listed
from triggerlab.grammars.kinds import as_listed, require_finite
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TooLargeError, counted
from triggerlab.support.parallel import Pool
from triggerlab.support.progress import tracked
from triggerlab.views.document import Block, Note, Table, percent, short_list, spell
from triggerlab.views.labels import brief_headings
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GRAMMARS = "grammars"
_CLEAR_GAP = 2  # in log-likelihood, which is a likelihood ratio of about 7
_MOST_COLUMNS = 4  # of learners, in the readable table


class Learned(NamedTuple):
    name: str  # such as 'tla after 16'
    labels: pl.DataFrame  # one row: its learner, varied values and `after`
    prediction: Prediction
    is_simulated: bool


class Simulation(NamedTuple):
    """For a learner that has no exact chain."""

    runs: int
    generations: int
    seed: int
    workers: int | None


def against_attested(
    space: GrammarSpace,
    table: AttestedLike,
    afters: list[int],
    learning: dict[str, Any],
    simulation: Simulation,
    *,
    is_seeded: bool,
) -> "AttestedTypology":
    if afters and not space.can_be_listed:
        require_finite(space)
        raise TooLargeError(
            f"{space.name} is too large to list, and a learner's long run needs them listed. Leave out "
            "--after for the shares of the grammars, or follow a few generations with `change --teachers 1`."
        )
    space = as_listed(space) if afters else space
    attested = read_types(space, table)
    record, notices, learned = space_record(space), space.notices, []
    if is_listed(space) and afters:
        study = plan_childhoods(space, int(space.sizes.nonzero()[0][0]), **learning)
        learned = _learned_predictions(space, study, attested, afters, simulation)
        record = {key: value for key, value in study.record.items() if key not in ("target", "success", "input")}
        record, notices = {**record, "after": afters}, study.notices
    is_simulated = any(each.is_simulated for each in learned)
    if is_simulated:
        record |= {"runs": simulation.runs, "generations": simulation.generations}
        notices += () if is_seeded else seed_notice(simulation.seed)
    return AttestedTypology(
        attested=attested,
        baseline=grammar_shares(space, attested.types),
        learned=learned,
        scenario={**record, "attested": attested.source},
        seed=simulation.seed if is_simulated else None,
        notices=(*notices, *attested.notices),
    )


def _learned_predictions(
    space: Space, study: Study[Scenario], attested: Attested, afters: list[int], simulation: Simulation
) -> list[Learned]:
    """Each child hears one teacher, and the first teachers have every grammar equally."""
    members, founders = members_of(space, attested.types), shares(space.sizes > 0)
    labels = condition_columns(study.conditions, ["after", "type", "count", "runs"])
    cases = [(number, after) for number in range(len(study.conditions)) for after in afters]
    learned = []
    with Pool(simulation.workers).holding(space) as pool:
        for number, after in tracked(cases, len(cases), "Raising generations"):
            scenario, condition = study.scenarios[number], study.conditions[number]
            is_exact = has_exact_outcomes(scenario, after)
            if is_exact and in_listed_space(scenario):
                speakers = ExactAcquisition(scenario, after, one_teacher=True).long_run(founders)
            else:
                runs, generations, seed, _ = simulation
                stream = condition.given.stream_name
                children = SimulatedAcquisition(scenario, ListedRoster(space), after, True, runs, seed, pool, stream)
                speakers = follow(founders[None], csr_array([[1.0]]), generations, children)[-1, 0]
            name, row = f"{condition.title} after {after:,}", labels[number].with_columns(after=after)
            learned.append(Learned(name, row, by_type(speakers, members), not is_exact))
    return learned


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AttestedTypology(Result):
    attested: Attested
    baseline: Prediction
    learned: list[Learned]

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a type, with its `count`, `grammar_share` and, with `after`, `learned_share`.

        Several learners, varied values or numbers of sentences each have their own rows, and columns that say which.
        """
        frame = pl.DataFrame(
            {"type": self.attested.names, "count": self._counts, "grammar_share": self.baseline.shares}
        )
        if not self.learned:
            return frame.with_columns(learned_share=pl.lit(None, pl.Float64))
        parts = [frame.with_columns(learned_share=each.prediction.shares) for each in self.learned]
        if self.seed is not None:
            runs = [self.scenario["runs"] if each.is_simulated else None for each in self.learned]
            parts = [part.with_columns(runs=pl.lit(count, pl.Int64)) for part, count in zip(parts, runs)]
        if len(parts) == 1:
            return parts[0]
        return pl.concat(each.labels.join(part, how="cross") for each, part in zip(self.learned, parts))

    @cached_property
    def fit(self) -> pl.DataFrame:
        """A row a `prediction`, with its `log_likelihood` and the share that it leaves `unexplained`."""
        counts = self.attested.counts
        rows: list[tuple[str, float, float | None]] = [
            ("observed shares", score(counts, shares(counts)).log_likelihood, None),
            *((name, *score(counts, each.shares)) for name, each in self._predictions.items()),
            ("equal shares", score(counts, shares(np.ones(len(counts)))).log_likelihood, None),
        ]
        return pl.DataFrame(rows, ["prediction", "log_likelihood", "unexplained"], orient="row")

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        formats = {"log_likelihood": "{:,.1f}".format, "unexplained": percent}
        fit = Table(self.fit, headings={"log_likelihood": "log-likelihood"}, formats=formats)
        return [f"{self._coverage} {self._comparison}", fit, *self._share_blocks(), Note(self._method)]

    def plot(self, ax: Panels = None) -> "Figure":
        """Attested against predicted shares, with a panel for each prediction."""
        from triggerlab.commands.typology.figure import attested_figure

        predicted = {name: each.shares for name, each in self._predictions.items()}
        title = f"{self.scenario['space']}: attested and predicted shares"
        return attested_figure(ax, self.attested.names, shares(self.attested.counts), predicted, self.fit, title)

    @property
    def _counts(self) -> Array:
        counts = self.attested.counts
        return counts.astype(np.int64) if (counts == counts.round()).all() and counts.max() < 2**62 else counts

    @cached_property
    def _predictions(self) -> dict[str, Prediction]:
        names = [f"{each.name}, simulated" if each.is_simulated else each.name for each in self.learned]
        return {GRAMMARS: self.baseline, **{name: each.prediction for name, each in zip(names, self.learned)}}

    @property
    def _coverage(self) -> str:
        counts, names, space = self._counts, self.attested.names, self.scenario["space"]
        attested, generated = counts > 0, self.baseline.shares > 0
        missing = sorted(np.flatnonzero(attested & ~generated), key=lambda number: -counts[number])
        sentence = f"{space} generates every attested type."
        if missing:
            named = short_list(f"‘{names[number]}’" for number in missing)
            total, lost = counts.sum().item(), counts[missing].sum().item()
            sentence = (
                f"{space} cannot generate {len(missing):,} of the {counted(int(attested.sum()), 'attested type')}, "
                f"with a count of {spell(lost)} out of {spell(total)}: {named}."
            )
        if unattested := int((generated & ~attested).sum()):
            sentence += f" It generates {counted(unattested, 'type')} with a count of 0."
        return sentence

    @property
    def _comparison(self) -> str:
        _, grammars, *learners, equal = self.fit.rows()
        if not learners:
            return f"Counting its grammars fits the counts {_against(grammars[1], equal[1], 'equal shares do')}."
        name, likelihood, _ = max(learners, key=lambda row: row[1])
        subject = f"The best of the learners, {name}," if len(learners) > 1 else f"Learning, with {name},"
        return f"{subject} fits the counts {_against(likelihood, grammars[1], 'counting grammars does')}."

    def _share_blocks(self) -> list[Block]:
        predictions = list(self._predictions.items())[: 1 + _MOST_COLUMNS]
        columns = {"attested": shares(self.attested.counts)} | {name: each.shares for name, each in predictions}
        headings, key = brief_headings(list(columns))
        frame = pl.DataFrame({"type": self.attested.names, "count": self._counts, **columns})
        frame = frame.sort("count", descending=True, maintain_order=True)
        return [Table(frame, "", dict(zip(columns, headings)), dict.fromkeys(columns, percent)), *key]

    @property
    def _method(self) -> str:
        parts = ["‘Unexplained’ is the share that is best spread evenly over the types."]
        if any(not each.is_simulated for each in self.learned):
            parts.append("A learner's shares are those of the long run, with one teacher a child.")
        if self.seed is not None:
            parts.append(
                f"Simulated shares are those of generation {self.scenario['generations']:,}, with "
                f"{self.scenario['runs']:,} children and one teacher each; they may not have settled."
            )
        if not self.learned:
            parts.append("--after N adds a learner's prediction.")
        untyped = [f"{percent(each.left_out)} of {name}" for name, each in self._predictions.items() if each.left_out]
        if untyped:
            parts.append(f"Left out, as of no type: {short_list(untyped)}.")
        return " ".join(parts)


def _against(likelihood: float, rival: float, rival_does: str) -> str:
    gap = likelihood - rival
    if abs(gap) < _CLEAR_GAP:
        return f"about as well as {rival_does}"
    return f"{'better' if gap > 0 else 'worse'} than {rival_does}, by {abs(gap):,.1f} in log-likelihood"
