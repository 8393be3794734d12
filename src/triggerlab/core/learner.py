"""What a learner is: a frozen dataclass of settings that can be solved exactly, simulated or both."""

from collections.abc import Callable
from dataclasses import Field, dataclass, field, fields
from typing import Any, ClassVar, Self, TypeAlias, TypeVar

import numpy as np

from triggerlab.core.process import Process
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError

Value = TypeVar("Value")
AnyScenario: TypeAlias = Any


class NoChainError(TriggerlabError):
    """The learner has no exact chain here: it has none at all, or it is too large. It can still be simulated."""

    @classmethod
    def too_large(cls, spec: str, space: str, *, exact: bool) -> Self:
        manner = " in fractions" if exact else ""
        return cls(f"The chain of {spec} on {space} is too large to solve{manner}. Use `simulate`.")


@dataclass(frozen=True, kw_only=True)
class Runs:
    """How some simulated learners ended, a row a run."""

    final: Array  # a grammar's number; in a RankingScenario, the constraints from highest to lowest
    success: Mask
    sentences: Array  # int64: how many were heard before stopping
    timed_out: Mask  # it had a reason to stop early, and did not meet it
    grammar_at: Array | None = None  # runs x checkpoints: the grammar held then, in a listed space
    success_at: Mask  # runs x checkpoints; a run that has stopped keeps its verdict
    details: dict[str, Array] = field(default_factory=dict)  # more of this learner's own, such as final weights


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Runs `first` to `first + count - 1` of the stream `key`. A run's outcome depends on its number alone."""

    key: np.uint64
    first: int
    count: int
    sentences: int
    checkpoints: Array  # rising sentence counts, none above `sentences`


Simulator = Callable[[Batch], Runs]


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


def setting(default: Value, meaning: str) -> Value:
    """A field that a spec such as `tla:greedy=no` may set."""
    return field(default=default, metadata={"meaning": meaning})


class Learner:
    """The first line of a subclass's docstring is its summary in `triggerlab learners`."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    name: ClassVar[str]
    source: ClassVar[str] = ""
    default_runs: ClassVar[int] = 1_000
    default_sentences: ClassVar[int] = 10_000
    batch_runs: ClassVar[int] = 1  # runs are best simulated in multiples of this
    sentence_cost: ClassVar[int] = 1  # roughly how many times dearer than usual its sentences may be
    needs_tableaux: ClassVar[bool] = False  # it takes a RankingScenario, even where rankings could be listed

    compiled: ClassVar[bool] = True  # if not, its rule is plain Python, which threads cannot share

    @classmethod
    def setting_fields(cls) -> tuple[Field[Any], ...]:
        return fields(cls)

    @property
    def spec(self) -> str:
        """The name and the settings that differ from the defaults."""
        changed = [
            f"{each.name}={spell_value(value)}"
            for each in self.setting_fields()
            if (value := getattr(self, each.name)) != each.default
        ]
        return f"{self.name}:{','.join(changed)}" if changed else self.name

    @property
    def stream_name(self) -> str:
        """Learners with the same one draw the same random numbers."""
        return self.spec

    def as_in(self, version: str) -> Self:
        """What the same spec meant in an earlier release, if a default has changed since."""
        return self

    def process(self, scenario: Any) -> Process:
        """The learner's Markov chain. Raises NoChainError, at once, if there is none of workable size."""
        raise NoChainError(f"{self.name} is not a finite Markov chain, so it has no exact analysis. Use `simulate`.")

    def simulator(self, scenario: Any) -> Simulator:
        """Prepare once for a ListedScenario or RankingScenario. The simulator may be called from several threads."""
        raise NotImplementedError

    def trace(self, scenario: Any, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
        """One learner's history over at most this many sentences, or over the form numbers in `hear`."""
        raise NotImplementedError

    def require(self, holds: bool, rule: str) -> None:
        if not holds:
            raise TriggerlabError(f"In {self.spec}, {rule}.")


def spell_value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "+".join(map(str, value)) if isinstance(value, tuple) else str(value).removesuffix(".0")
