"""What a learner is: a frozen dataclass of settings, which says what it needs of a space and gives a rule."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar

from triggerlab.core.process import Process
from triggerlab.core.rule import Rule, Stop
from triggerlab.core.runs import Simulator
from triggerlab.core.settings import Settings
from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.core.speech import Speech
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError

State: TypeAlias = Any  # each learner has a NamedTuple of its own, and says which when it overrides a method
RuleType = TypeVar("RuleType")


class NoChainError(TriggerlabError):
    """The learner has no exact chain here: it has none at all, or it is too large. It can still be simulated."""


class Step(NamedTuple, Generic[RuleType]):
    """One sentence of a trace, for a learner to explain."""

    sentence: int  # counted from 1
    position: int  # the form, as the rule heard it
    before: State
    after: State
    rule: RuleType
    speech: Speech

    @property
    def form(self) -> int:
        """The form's number in the space."""
        return int(self.speech.forms[self.position])


class ErrorDrivenMoves(NamedTuple):
    """The moves of a learner whose whole state is one grammar, and that tries another only after an error."""

    single_value: bool  # whether it tries a neighbour; if not, any grammar that licenses the form is as likely
    leniency: float  # the chance of keeping a grammar that fails too
    frozen: tuple[str, ...]  # parameters that cannot change at first
    frozen_until: int


@dataclass(frozen=True, kw_only=True)
class Event:
    """One line of a trace."""

    sentence: int
    heard: str
    held: str  # before the sentence
    tried: str
    kept: str  # after it
    why: str
    success: bool
    values: dict[str, float] = field(default_factory=dict)  # weights or ranking values after it
    details: dict[str, float] = field(default_factory=dict)  # on the last line: what `simulate --each` would add


class Holding(Enum):
    """What a learner holds. How it starts, what it needs of a space and how it is shown all follow from this."""

    GRAMMARS = auto()  # one or several, and at first the start
    PARAMETER_WEIGHTS = auto()  # one for each value of each parameter
    RANKING_VALUES = auto()  # one for each constraint
    CONSTRAINT_WEIGHTS = auto()  # which may fit an input that no ranking does


class Learner(Settings):
    """Only `name` and `rule` must be given. The first line of a subclass's docstring is its summary."""

    source: ClassVar[str] = ""
    holds: ClassVar[Holding] = Holding.GRAMMARS
    stops: ClassVar[Stop] = Stop.AT_SUCCESS
    default_runs: ClassVar[int] = 1_000
    default_sentences: ClassVar[int] = 10_000

    def rule(self, situation: Situation, speech: Speech) -> Rule[State]:
        """The definition. It is made once for many runs, which may be on several threads."""
        raise NotImplementedError

    def stop_rule(self, situation: Situation, rule: Rule[State]) -> Stop:
        allowed = situation.stops_at_success if self.stops is Stop.AT_SUCCESS else situation.allows_stopping
        return self.stops if allowed else Stop.NEVER

    @property
    def stopped_from_outside(self) -> bool:
        """Whether it could lose a successful grammar again, if its run were not ended there."""
        return False

    # What it needs of a space, beyond what it `holds`. Refusals, and the advice in them, follow from these.

    needs_listing: ClassVar[bool] = False

    def further_need(self, space: GrammarSpace) -> str:
        """Anything else that it needs and this space lacks, in words that follow 'It needs'."""
        return ""

    # For traces and tables

    reported: ClassVar[tuple[str, ...]] = ()  # the fields of its state that `values` and `details` read
    thinned_trace: ClassVar[bool] = False  # whether it learns so slowly that a trace shows only some sentences

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        """The grammar that it tried, if any, and what came of the sentence."""
        return "", ""

    def state_name(self, situation: Situation, state: State) -> str | None:
        """Its state in words, if that is more than one grammar."""
        return None

    def values(self, situation: Situation, states: State) -> dict[str, Array]:
        """Its weights or ranking values, by name. The arrays of `states` have more axes in front, for many states."""
        return {}

    def details(self, situation: Situation, states: State) -> dict[str, Array]:
        """Its own columns in the table of runs."""
        return {f"{self.value_name} {name}": column for name, column in self.values(situation, states).items()}

    # For exact analyses

    def process(self, situation: Situation) -> Process:
        """The learner's Markov chain. Raises NoChainError, at once, if there is none of workable size."""
        reason = "gives no Markov chain" if self.holds is Holding.GRAMMARS else "is not a finite Markov chain"
        raise NoChainError(f"{self.name} {reason}, so it has no exact analysis. Use `simulate`.")

    @property
    def error_driven_moves(self) -> ErrorDrivenMoves | None:
        """If that is all there is to it, its verdicts need no chain, and so no list of the grammars."""
        return None

    def with_freeze(self, parameter: str, until: int) -> Self | None:
        """For `repair`: the same learner with a parameter that cannot change at first, if it can mature."""
        return None

    def outcomes_after(self, situation: Situation, sentences: int) -> Array | None:
        """For `change`, if it has no chain: the chance of holding each listed grammar then, if that is soon found."""
        return None

    @property
    def speech_errors(self) -> float:
        """For `change`: once grown, the share of its sentences that are any form at all."""
        return 0.0

    # For speed. None of these changes the distribution of its runs.

    batch_runs: ClassVar[int] = 1  # runs are best simulated in multiples of this
    sentence_cost: ClassVar[int] = 1  # roughly how many times dearer than usual its sentences may be
    compiled: ClassVar[bool] = True  # if not, its rule is plain Python, which threads cannot share

    def prepare(self, situation: Situation) -> None:
        """Before its runs are shared out: find out whether it is `compiled`, if only a trial can tell."""

    def accelerated(self, situation: Situation, sentences: int) -> Simulator | None:
        """A quicker way to simulate it here than sentence by sentence, if there is one."""
        return None

    # For seeds and stored simulations

    @property
    def stream_name(self) -> str:
        """Learners with the same one draw the same random numbers."""
        return self.spec

    def as_in(self, version: str) -> Self:
        """What the same spec meant in an earlier release, if a default has changed since."""
        return self

    # These are not overridden.

    @property
    def starts_from_grammar(self) -> bool:
        """If not, its usual start has no distance from the target."""
        return self.holds is Holding.GRAMMARS

    @property
    def needs_tableaux(self) -> bool:
        """Whether it ranks or weighs constraints, even where rankings could be listed."""
        return self.holds in (Holding.RANKING_VALUES, Holding.CONSTRAINT_WEIGHTS)

    @property
    def value_name(self) -> str:
        """What its `values` are called, if it has any."""
        if self.holds is Holding.GRAMMARS:
            return ""
        return "weight" if self.holds is Holding.PARAMETER_WEIGHTS else "value"

    def as_learner(self) -> "Learner":
        """A researcher's class has this too, and gives the learner that stands in for it."""
        return self
