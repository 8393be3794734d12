"""`chain`: the Markov chain of one learner on its way to one target."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, TextIO, Unpack

import numpy as np
import polars as pl

from triggerlab.analyses.convergence import Pace, curve_points, pace
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.transitions import Transition, find_entry, transition
from triggerlab.analyses.traps import KINDS, Traps, find_traps
from triggerlab.commands.chain import words as view
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.loading import SpaceLike
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.study import Counts, plan, sentence_counts
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Mask, rows_of
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing
from triggerlab.support.specs import read_share
from triggerlab.views.document import Block, Note
from triggerlab.views.export import ENDINGS
from triggerlab.views.layout import fates
from triggerlab.views.transitions import dot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_DOT_MOVES = 200_000
_CURVE_SHOWN = (10, 30, 100, 300, 1_000)
_EXACT_CURVE_SHOWN = (10, 30)  # fractions soon outgrow a line


@command
def chain(
    space: SpaceLike,
    *,
    after: Counts = None,
    confidence: float | str = 0.99,
    explain: str | None = None,
    exact: bool = False,
    **options: Unpack[ScenarioOptions],
) -> "Chain":
    """The transition matrix for one target, its closed classes, and how fast it converges.

    `explain="L1:L2"` gives the forms and the arithmetic behind one entry.
    """
    study = plan(space, exact=exact, **options)
    sureness = read_share("--confidence", confidence)
    if not 0 < sureness < 1:
        raise TriggerlabError(f"--confidence must be between 0 and 1, such as 0.99 or 99%, not {confidence}.")
    solution, counts = SolvedChain(study.single), sentence_counts(after)
    usual = _EXACT_CURVE_SHOWN if exact else _CURVE_SHOWN
    changes = bool(study.single.later) or any(phase.judged for phase in solution.phases)
    return Chain(
        solution=solution,
        after=counts or list(usual),
        confidence=sureness,
        explained=None if explain is None else transition(solution, *find_entry(solution, explain)),
        scenario={**study.record, "after": counts or None, "confidence": sureness},
        notices=(*study.notices, view.PHASES_NOTICE) if changes else study.notices,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Chain(Result):
    solution: SolvedChain
    after: list[int]
    confidence: float
    explained: Transition | None

    endings: ClassVar[dict[str, str]] = {**ENDINGS, ".dot": "dot"}

    @property
    def markov(self) -> MarkovChain:
        """The chain itself. Its states are in the order of `states`."""
        return self.solution.chain

    @cached_property
    def states(self) -> list[str]:
        return [self.solution.state_name(state) for state in range(self.markov.size)]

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
        closed, caught = self.markov.decomposition.closed, self.solution.absorption()
        kinds = {number: KINDS[kind] for number, kind in zip(self._traps.classes.tolist(), self._traps.kinds)}
        order = np.argsort(-caught, kind="stable").tolist()
        classes = [closed[number] for number in order]
        return pl.DataFrame(
            {
                "states": [listing([self.states[state] for state in states], most=5) for states in classes],
                "size": [len(states) for states in classes],
                "kind": [kinds.get(number) or _harmless_kind(self.solution.goal[closed[number]]) for number in order],
                "probability": number_column(caught[order], self.markov.exact),
            }
        )

    @cached_property
    def curve(self) -> pl.DataFrame:
        """The chance of holding a successful grammar after each number of sentences in `after`."""
        if self.solution.scenario.start == "worst":
            chances = np.array([self.solution.probability(count) for count in self.after])
        else:
            chances = self.solution.curve(np.array(self.after))
        return pl.DataFrame({"sentences": self.after, "probability": number_column(chances, self.markov.exact)})

    @cached_property
    def decay_rate(self) -> float:
        """The largest eigenvalue modulus below 1."""
        return self.markov.decay_rate()

    @cached_property
    def pace(self) -> Pace:
        """The sentences needed to succeed with chance `confidence`: `.from_start` and `.from_slowest`."""
        return pace(self.solution, self.confidence)

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.transitions if self.explained is None else self._explanation(self.explained)

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format != "dot":
            super().write(stream, format)
        elif len(self.markov.moves.chances) > _MOST_DOT_MOVES:
            raise TooLargeError(f"This chain has over {_MOST_DOT_MOVES:,} arrows, too many for DOT. Use csv.")
        else:
            stream.write(dot(self.solution, fates(self.solution, self._traps.states)))

    def blocks(self) -> list[Block]:
        if self.explained is not None:
            return view.explanation(self.solution, self.explained, self._explanation(self.explained))
        return [
            self.outlook,
            view.matrix_table(self.states, self.transitions),
            *view.outcome_tables(self.closed_classes, self.curve, self.solution.scenario.start),
            self._decay_note(),
        ]

    def _decay_note(self) -> Note:
        """A rate that cannot be found should not cost the reader the rest."""
        try:
            return view.decay_note(self.decay_rate)
        except TooLargeError as refusal:
            return Note(str(refusal))

    def plot(self) -> "Figure":
        """The state diagram beside the convergence curve."""
        from triggerlab.commands.chain.figure import chain_figure

        return chain_figure(self.solution, fates(self.solution, self._traps.states), curve_points(self.solution))

    @cached_property
    def _traps(self) -> Traps:
        return find_traps(self.solution)

    @property
    def outlook(self) -> str:
        """How many learners succeed and how soon, in words."""
        return view.outlook(self.solution, len(self._traps.kinds), self.pace, self.confidence)

    def _explanation(self, step: Transition) -> pl.DataFrame:
        """A row a form: its chance of being heard, times the chance that the move is tried."""
        space, exact = self.solution.scenario.space, self.markov.exact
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


def _harmless_kind(successes: Mask) -> str:
    if successes.all():
        return "success"
    return "success and failure in turn" if successes.any() else "out of reach"
