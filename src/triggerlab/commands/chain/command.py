"""`chain`: the Markov chain of one learner on its way to one target."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, TextIO, Unpack

import polars as pl

from triggerlab.analyses.convergence import Pace, curve_points, pace
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.transitions import Transition, find_entry, transition
from triggerlab.analyses.traps import Traps, find_traps
from triggerlab.commands.chain import tables, words
from triggerlab.commands.chain.dot import dot
from triggerlab.commands.shared.loading import SpaceLike
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.study import Counts, plan, sentence_counts
from triggerlab.markov import MarkovChain
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.specs import read_share
from triggerlab.views.document import Block, Note
from triggerlab.views.export import ENDINGS
from triggerlab.views.layout import fates
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CURVE_SHOWN = (10, 30, 100, 300, 1_000)
_EXACT_CURVE_SHOWN = (10, 30)  # fractions soon outgrow a line

EXAMPLES = (
    "chain v2 --target L5",
    "chain v2 --target L5 --explain L1:L2",
    "chain v2 --target german --plot chain.png -o chain.dot",
)
OPTIONS = {
    "explain": option(str, "A:B", "The forms and the arithmetic behind the move from A to B."),
    "confidence": option(str, "X", "Count the sentences until this share of learners has succeeded."),
}


@command(OPTIONS)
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
        labels=study.grammar_labels,
        explained=None if explain is None else transition(solution, *find_entry(solution, explain)),
        scenario={**study.record, "after": counts or None, "confidence": sureness},
        notices=(*study.notices, words.PHASES_NOTICE) if changes else study.notices,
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
        """The name of each state, in the order of the matrix."""
        return [self.solution.state_name(state) for state in range(self.markov.size)]

    @cached_property
    def transitions(self) -> pl.DataFrame:
        """Every entry of the matrix that is not zero."""
        return tables.transition_table(self.markov, self.states)

    @cached_property
    def closed_classes(self) -> pl.DataFrame:
        """The sets of states that are never left, with the chance of ending in each."""
        return tables.closed_class_table(self.solution, self._traps, self.states)

    @cached_property
    def curve(self) -> pl.DataFrame:
        """The chance of holding a successful grammar after each number of sentences in `after`."""
        return tables.curve_table(self.solution, self.after)

    @cached_property
    def decay_rate(self) -> float:
        """The largest eigenvalue modulus below 1."""
        return self.markov.decay_rate()

    @cached_property
    def pace(self) -> Pace:
        """The sentences needed to succeed with chance `confidence`: `.from_start` and `.from_slowest`."""
        return pace(self.solution, self.confidence)

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.transitions if self.explained is None else tables.term_table(self.solution, self.explained)

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format != "dot":
            super().write(stream, format)
        else:
            stream.write(dot(self.solution, fates(self.solution, self._traps.states)))

    def blocks(self) -> list[Block]:
        if self.explained is not None:
            return words.explanation(self.solution, self.explained, tables.term_table(self.solution, self.explained))
        return [
            self.outlook,
            words.matrix_table(self.states, self.transitions, self.labels),
            *words.outcome_tables(self.closed_classes, self.curve, self.solution.scenario.start),
            self._decay_note(),
        ]

    def _decay_note(self) -> Note:
        """A rate that cannot be found should not cost the reader the rest."""
        try:
            return words.decay_note(self.decay_rate)
        except TooLargeError as refusal:
            return Note(str(refusal))

    def plot(self, ax: Panels = None) -> "Figure":
        """The state diagram beside the convergence curve."""
        from triggerlab.commands.chain.figure import chain_figure

        return chain_figure(ax, self.solution, fates(self.solution, self._traps.states), curve_points(self.solution))

    @cached_property
    def _traps(self) -> Traps:
        return find_traps(self.solution)

    @property
    def outlook(self) -> str:
        """How many learners succeed and how soon, in words."""
        return words.outlook(self.solution, len(self._traps.kinds), self.pace, self.confidence)
