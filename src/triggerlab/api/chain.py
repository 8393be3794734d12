"""`chain`: the Markov chain of one learner on its way to one target."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, TextIO

import numpy as np
import polars as pl

from triggerlab.analyses.convergence import Pace, curve_points, pace
from triggerlab.analyses.outcomes import Course
from triggerlab.analyses.transitions import Transition, find_entry, transition
from triggerlab.analyses.traps import KINDS, Traps, find_traps
from triggerlab.api.columns import number_column
from triggerlab.api.loading import InputLike, SpaceLike
from triggerlab.api.result import Result
from triggerlab.api.study import Counts, Learners, Targets, plan, sentence_counts
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import rows_of
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, listing
from triggerlab.support.specs import read_share
from triggerlab.views.document import Block, Note, Table, chance, percent
from triggerlab.views.export import ENDINGS
from triggerlab.views.layout import fates
from triggerlab.views.transitions import arithmetic, dot, simplest
from triggerlab.views.wording import noise_phrase, start_phrase, target_phrase

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LARGEST_MATRIX_SHOWN = 10
_CLASSES_SHOWN = 10
_MOST_DOT_MOVES = 200_000
_CURVE_SHOWN = (10, 30, 100, 300, 1_000)


def chain(
    space: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = "tla",
    start: str | int = "random",
    success: str = "language",
    noise: float | str = 0,
    noise_model: str = "speakers",
    input: InputLike | None = None,
    after: Counts = None,
    confidence: float | str = 0.99,
    explain: str | None = None,
    exact: bool = False,
) -> "Chain":
    """The transition matrix for one target, its closed classes, and how fast it converges.

    `explain="L1:L2"` gives the forms and the arithmetic behind one entry.
    """
    study = plan(
        space,
        target=target,
        learner=learner,
        start=start,
        success=success,
        noise=noise,
        noise_model=noise_model,
        input=input,
        exact=exact,
    )
    sureness = read_share("--confidence", confidence)
    if not 0 < sureness < 1:
        raise TriggerlabError(f"--confidence must be between 0 and 1, such as 0.99 or 99%, not {confidence}.")
    course, counts = Course(study.single), sentence_counts(after)
    youth = ["This is the chain that the learner follows once it is mature; curves and times include its youth."]
    return Chain(
        course=course,
        after=counts or list(_CURVE_SHOWN[: 2 if exact else None]),
        confidence=sureness,
        explained=None if explain is None else transition(course, *find_entry(course, explain)),
        scenario={**study.record, "after": counts or None, "confidence": sureness},
        notices=(*study.notices, *youth * bool(course.youth and course.youth.judged)),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Chain(Result):
    course: Course
    after: list[int]
    confidence: float
    explained: Transition | None

    endings: ClassVar[dict[str, str]] = {**ENDINGS, ".dot": "dot"}

    @property
    def markov(self) -> MarkovChain:
        """The chain itself. Its states are in the order of `states`."""
        return self.course.chain

    @cached_property
    def states(self) -> list[str]:
        return [self.course.state_name(state) for state in range(self.markov.size)]

    @cached_property
    def transitions(self) -> pl.DataFrame:
        """Every entry of the matrix that is not zero."""
        moves, stay, names = self.markov.moves, self.markov.stay, pl.Series(self.states)
        staying = np.flatnonzero(stay > 0)
        source, destination = np.r_[rows_of(moves.offsets), staying], np.r_[moves.destinations, staying]
        order = np.argsort(source * self.markov.size + destination, kind="stable")
        return pl.DataFrame(
            {
                "source": names.gather(source[order]),
                "destination": names.gather(destination[order]),
                "probability": number_column(np.r_[moves.chances, stay[staying]][order], self.markov.exact),
            }
        )

    @cached_property
    def closed_classes(self) -> pl.DataFrame:
        """The sets of states that are never left, with the chance of ending in each."""
        closed, caught = self.markov.decomposition.closed, self.course.absorption()
        kinds = {number: KINDS[kind] for number, kind in zip(self._traps.classes.tolist(), self._traps.kinds)}
        order = np.argsort(-caught, kind="stable").tolist()
        return pl.DataFrame(
            {
                "states": [listing([self.states[state] for state in closed[k]], most=5) for k in order],
                "size": [len(closed[k]) for k in order],
                "kind": [kinds.get(k) or _harmless_kind(self.course.goal[closed[k]]) for k in order],
                "probability": number_column(caught[order], self.markov.exact),
            }
        )

    @cached_property
    def curve(self) -> pl.DataFrame:
        """The chance of holding a successful grammar after each number of sentences in `after`."""
        if self.course.scenario.start == "worst":
            chances = np.array([self.course.probability(count) for count in self.after])
        else:
            chances = self.course.curve(np.array(self.after))
        return pl.DataFrame({"sentences": self.after, "probability": number_column(chances, self.markov.exact)})

    @cached_property
    def decay_rate(self) -> float:
        """The largest eigenvalue modulus below 1."""
        return self.markov.decay_rate()

    @cached_property
    def pace(self) -> Pace:
        """The sentences needed to succeed with chance `confidence`: `.from_start` and `.from_slowest`."""
        return pace(self.course, self.confidence)

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.transitions if self.explained is None else self._explanation(self.explained)

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format != "dot":
            super().write(stream, format)
        elif len(self.markov.moves.chances) > _MOST_DOT_MOVES:
            raise TooLargeError(f"This chain has over {_MOST_DOT_MOVES:,} arrows, too many for DOT. Use csv.")
        else:
            stream.write(dot(self.course, fates(self.course, self._traps.states)))

    def blocks(self) -> list[Block]:
        if self.explained is not None:
            forms = self._explanation(self.explained).drop("source", "destination").drop_nulls()
            shares = dict.fromkeys(("heard", "tried", "probability"), simplest)
            return [arithmetic(self.course, self.explained), *[Table(forms, formats=shares)] * bool(forms.height)]
        start, formats = start_phrase(self.course.scenario.start), {"probability": chance}
        return [
            self.outlook,
            self._matrix,
            Table(
                self.closed_classes, f"Closed classes, and the chance of ending in each from {start}", {}, formats, 10
            ),
            Table(self.curve, f"The chance of holding a successful grammar, from {start}", formats=formats),
            Note(self._decay),
        ]

    def plot(self) -> "Figure":
        """The state diagram beside the convergence curve."""
        from triggerlab.views.figures.chain import chain_figure

        return chain_figure(self.course, fates(self.course, self._traps.states), curve_points(self.course))

    @cached_property
    def _traps(self) -> Traps:
        return find_traps(self.course)

    @property
    def outlook(self) -> str:
        """How many learners succeed and how soon, in words."""
        scenario, sure = self.course.scenario, percent(self.confidence)
        opening = (
            f"On its way to {target_phrase(scenario)}{noise_phrase(scenario.noise)}, {scenario.learner.spec} has "
            f"{counted(self.markov.size, 'state')} and {counted(len(self._traps.kinds), 'trap')}. From "
            f"{start_phrase(scenario.start)}, {percent(self.course.probability())} of learners succeed in the long run."
        )
        verb = "succeed" if self.course.settles else "first succeed"
        if self.pace.from_start is None:
            return f"{opening} No number of sentences is enough for {sure} to {verb}."
        typical = f"{opening} It takes {counted(self.pace.from_start, 'sentence')} for {sure} to {verb}"
        slowest = self.pace.from_slowest
        return f"{typical}." if slowest is None else f"{typical}, and {slowest:,} from the slowest start."

    @property
    def _decay(self) -> str:
        rate = self.decay_rate
        shown = f"{rate:.5f}" if rate < 0.9999 else f"1 − {1 - rate:.3g}" if rate < 1 else "within rounding of 1"
        return (
            f"The decay rate is {shown}: in the end, each step leaves that share of the way to the limit. "
            "--explain A:B shows the arithmetic behind an entry."
        )

    @property
    def _matrix(self) -> Table:
        if self.markov.size > _LARGEST_MATRIX_SHOWN:
            moves = self.transitions.filter(pl.col("source") != pl.col("destination")).head(_CLASSES_SHOWN)
            return Table(moves, "Moves", formats={"probability": chance}, total_rows=self.transitions.height)
        entries = {(source, to): simplest(value) for source, to, value in self.transitions.iter_rows()}
        columns = {f"to {to}": [entries.get((source, to), "·") for source in self.states] for to in self.states}
        headings = dict(zip(columns, self.states))
        frame = pl.DataFrame({"from": self.states, **columns})
        return Table(frame, "The chance of each move, from row to column", headings, dict.fromkeys(columns, str))

    def _explanation(self, step: Transition) -> pl.DataFrame:
        """A row a form: its chance of being heard, times the chance that the move is tried."""
        space, exact = self.course.scenario.space, self.markov.exact
        rows = [(form, mass, term.chance) for term in step.terms for form, mass in zip(term.forms, term.masses)]
        return pl.DataFrame(
            {
                "source": self.states[step.source],
                "destination": self.states[step.destination],
                "form": pl.Series([space.spell_form(form) for form, _, _ in rows] or [None], dtype=pl.String),
                "heard": number_column([mass for _, mass, _ in rows] or [None], exact),
                "tried": number_column([tried for _, _, tried in rows] or [None], exact),
                "probability": number_column([mass * tried for _, mass, tried in rows] or [step.probability], exact),
            }
        )


def _harmless_kind(successes: np.ndarray) -> str:
    return "success" if successes.all() else "success and failure in turn" if successes.any() else "out of reach"
