"""What the learners that hear every sentence have in common: a walk, a verdict on their hypotheses, and a trace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from triggerlab.core.compiled import Walk, copy_grammar, draw_start, succeeds
from triggerlab.core.learner import AnyScenario
from triggerlab.learners.finite.ledger import Ledger
from triggerlab.spaces.listed.compiled import listed_walk
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.rankings.compiled import ranking_walk
from triggerlab.support.alias_tables import draw
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import open_stream

MOST_NAMES_TRACED = 5_000_000


@dataclass(frozen=True)
class Ground:
    """A ListedScenario or RankingScenario with its walk."""

    scenario: Any
    walk: Walk
    scripted: bool  # whether the walk's forms are to be heard in turn, rather than drawn

    @classmethod
    def of(
        cls,
        scenario: AnyScenario,
        hear: Array | None = None,
        *,
        freeze: Sequence[str] = (),
        parsing: bool = False,
        crossing: bool = False,
    ) -> "Ground":
        if isinstance(scenario, ListedScenario):
            return cls(scenario, listed_walk(scenario, hear, freeze=freeze, crossing=crossing), hear is not None)
        return cls(scenario, ranking_walk(scenario, hear, freeze=freeze, parsing=parsing), hear is not None)

    @property
    def listed(self) -> bool:
        return isinstance(self.scenario, ListedScenario)

    @property
    def width(self) -> int:
        """How many numbers make a grammar."""
        return 1 if self.listed else len(self.scenario.space.constraints)

    @property
    def stops(self) -> bool:
        """Whether a success ends the run. Sentences that were asked for are all heard."""
        return self.scenario.stops_at_success and not self.scripted

    def begin(self, key: np.uint64, hypotheses: int, sentences: int) -> tuple[Array, Array]:
        """For a trace: the stream of run 0, and the hypotheses that it starts with."""
        if sentences > (most := MOST_NAMES_TRACED // (hypotheses * self.width)):
            raise TooLargeError(
                f"A trace names every hypothesis at every sentence, so it can follow {self.scenario.learner.spec} "
                f"for at most {most:,}. Lower --sentences, or use `simulate`."
            )
        stream, held = np.empty(4, np.uint64), np.empty((hypotheses, self.width), np.int32)
        open_stream(stream, key, 0)
        draw_starts(self.walk, stream, held)
        return stream, held

    def hear(self, stream: Array, sentences: int) -> Iterator[int]:
        if self.scripted:
            return iter(range(min(sentences, len(self.walk.forms))))
        return (draw(self.walk.heard, 0, stream) for _ in range(sentences))

    def name(self, grammar: Array) -> str:
        return self.names(grammar[None])

    def names(self, grammars: Array) -> str:
        return " + ".join(self.scenario.names_of(grammars[:, 0] if self.listed else grammars))

    def spell(self, form: int) -> str:
        return self.scenario.space.spell_form(self.walk.forms[form])


def require_listed(scenario: AnyScenario) -> ListedScenario:
    if not isinstance(scenario, ListedScenario):
        raise TooLargeError(
            f"{scenario.learner.name} needs every grammar listed, and {scenario.space.name} has too many rankings. "
            "Use tla, genetic, edcd or gla."
        )
    return scenario


@inlined
def draw_starts(walk: Walk, stream: Array, held: Array) -> None:
    for hypothesis in range(len(held)):
        draw_start(walk, stream, held[hypothesis])


@inlined
def first_judged(walk: Walk, held: Array, verdict: bool) -> int:
    """The first hypothesis whose success is `verdict`, or -1."""
    for hypothesis in range(len(held)):
        if succeeds(walk, held[hypothesis]) == verdict:
            return hypothesis
    return -1


@inlined
def record(walk: Walk, held: Array, needs_all: bool, ledger: Ledger, run: int, pause: int) -> None:
    """Note the verdict, and the first hypothesis that agrees with it."""
    decisive = first_judged(walk, held, not needs_all)
    ledger.success[run, pause] = (decisive < 0) == needs_all
    copy_grammar(held[max(decisive, 0)], ledger.held[run, pause])
