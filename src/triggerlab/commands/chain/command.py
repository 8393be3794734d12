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
from triggerlab.commands.chain import words
from triggerlab.commands.chain.dot import dot
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.loading import SpaceLike
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Counts, plan, sentence_counts
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Mask, rising_order, rows_of
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing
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
        return _transition_table(self.markov, self.states)

    @cached_property
    def closed_classes(self) -> pl.DataFrame:
        """The sets of states that are never left, with the chance of ending in each."""
        return _closed_class_table(self.solution, self._traps, self._class_members)

    @cached_property
    def curve(self) -> pl.DataFrame:
        """The chance of holding a successful grammar after each number of sentences in `after`."""
        return _curve_table(self.solution, self.after)

    @cached_property
    def decay_rate(self) -> float:
        """The largest eigenvalue modulus below 1."""
        return self.markov.decay_rate()

    @cached_property
    def pace(self) -> Pace:
        """The sentences needed to succeed with chance `confidence`: `.from_start` and `.from_slowest`."""
        return pace(self.solution, self.confidence)

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.transitions if self.explained is None else _term_table(self.solution, self.explained)

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format != "dot":
            super().write(stream, format)
        else:
            stream.write(dot(self.solution, fates(self.solution, self._traps.states)))

    def blocks(self) -> list[Block]:
        if self.explained is not None:
            return words.explanation(self.solution, self.explained, _term_table(self.solution, self.explained))
        start = self.solution.scenario.start
        return [
            self.outlook,
            words.matrix_table(self.states, self.transitions, self.labels),
            words.class_table(self.closed_classes, list(self._class_members.values()), start, self.labels),
            words.curve_table(self.curve, start),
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
    def _class_members(self) -> dict[int, list[str]]:
        """The names of each closed class's states, by its number, from the likeliest class down."""
        closed, order = self.markov.decomposition.closed, rising_order(-self.solution.absorption())
        return {number: [self.states[state] for state in closed[number]] for number in order.tolist()}

    @cached_property
    def _traps(self) -> Traps:
        return find_traps(self.solution)

    @property
    def outlook(self) -> str:
        # How many learners succeed and how soon, in words.
        return words.outlook(self.solution, len(self._traps.kinds), self.pace, self.confidence)


def _transition_table(chain: MarkovChain, states: list[str]) -> pl.DataFrame:
    moves, staying = chain.moves, np.flatnonzero(chain.stay > 0)
    source = np.concatenate([rows_of(moves.offsets), staying])
    destination = np.concatenate([moves.destinations, staying])
    chances = np.concatenate([moves.chances, chain.stay[staying]])
    order = np.argsort(source * chain.size + destination, kind="stable")
    names = text_column(states)
    return pl.DataFrame(
        {
            "source": names.gather(source[order]),
            "destination": names.gather(destination[order]),
            "probability": number_column(chances[order], chain.exact),
        }
    )


def _closed_class_table(solution: SolvedChain, traps: Traps, members: dict[int, list[str]]) -> pl.DataFrame:
    """`members` has the names of the states of each class, by its number."""
    closed, caught = solution.chain.decomposition.closed, solution.absorption()
    trap_kinds = {number: KINDS[kind] for number, kind in zip(traps.classes.tolist(), traps.kinds)}
    return pl.DataFrame(
        {
            "states": [listing(names, most=5) for names in members.values()],
            "size": [len(names) for names in members.values()],
            "kind": [trap_kinds.get(number) or _harmless_kind(solution.goal[closed[number]]) for number in members],
            "probability": number_column(caught[list(members)], solution.chain.exact),
        }
    )


def _curve_table(solution: SolvedChain, after: list[int]) -> pl.DataFrame:
    if solution.scenario.start == "worst":  # which start is worst depends on the time
        chances = np.array([solution.probability(count) for count in after])
    else:
        chances = solution.curve(np.array(after))
    return pl.DataFrame({"sentences": after, "probability": number_column(chances, solution.chain.exact)})


def _term_table(solution: SolvedChain, step: Transition) -> pl.DataFrame:
    """A row a form: its chance of being heard, times the chance that the move is tried. With none, one row."""
    space, exact = solution.scenario.space, solution.chain.exact
    forms = [space.spell_form(form) for term in step.terms for form in term.forms]
    heard = [mass for term in step.terms for mass in term.masses]
    tried = [term.chance for term in step.terms for _ in term.forms]
    products = [mass * chance for mass, chance in zip(heard, tried)]
    return pl.DataFrame(
        {
            "source": solution.state_name(step.source),
            "destination": solution.state_name(step.destination),
            "form": text_column(forms or [None]),
            "heard": number_column(heard or [None], exact),
            "tried": number_column(tried or [None], exact),
            "probability": number_column(products or [step.probability], exact),
        }
    )


def _harmless_kind(successes: Mask) -> str:
    if successes.all():
        return "success"
    return "success and failure in turn" if successes.any() else "out of reach"
