"""The Triggering Learning Algorithm (Gibson and Wexler 1994) and its variants.

The plain learner's chain is all that the main job needs, so the rest is imported on first use.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from triggerlab.core.branches import Branches
from triggerlab.core.guards import EVERYTHING
from triggerlab.core.learner import AnyScenario, Event, Learner, NoChainError, Simulator, setting
from triggerlab.core.parameters import SUSPENDED, find_parameter
from triggerlab.core.process import InitialPhase, Process, States
from triggerlab.markov import MarkovChain
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, number, numbers, rows_of

if TYPE_CHECKING:
    from triggerlab.learners.finite.stepping import Ground
    from triggerlab.learners.tla.rule import Rules

MOST_GRAMMARS_TO_PAIR = 4_096
MOST_PAIRS_TIMES_FORMS = 10**11
MOST_FROZEN_SENTENCES = 100_000

# Past this many proposals times forms heard, hearing each sentence is quicker than building a chain to jump on.
_MOST_WORK_TO_JUMP = 250_000_000
_WORK_A_PROPOSAL = 200


@dataclass(frozen=True, kw_only=True)
class Tla(Learner):
    """On an error, try one change of one parameter, and keep it only if it licenses the form."""

    name = "tla"
    source = "Gibson and Wexler 1994; variants from Niyogi and Berwick 1996 and Turkel 1997"

    greedy: bool = setting(True, "no: keep the change even if it fails too")
    neutral: float = setting(0.0, "the chance of keeping a change that fails too")
    propose: Literal["neighbour", "any", "parsing"] = setting(
        "neighbour", "any: any other grammar; parsing: any that licenses the form"
    )
    freeze: tuple[str, ...] = setting((), "parameters that cannot change at first, joined by +")
    until: int = setting(50, "how many sentences the freeze lasts")
    memory: int = setting(0, "a change must also license this many earlier forms")
    hypotheses: int = setting(1, "how many grammars are held, and tried in turn")

    def __post_init__(self) -> None:
        self.require(0 <= self.neutral <= 1, "neutral must be a chance from 0 to 1")
        self.require(self.greedy or not self.neutral, "greedy=no already keeps every change, so leave out neutral")
        if self.propose == "parsing" and not self.memory:
            self.require(not self.leniency, "no proposal fails, so leave out greedy and neutral")
        self.require(bool(self.freeze) or self.until == Tla.until, "until needs a parameter, as in freeze=P3")
        self.require(0 <= self.until <= MOST_FROZEN_SENTENCES, f"until can be at most {MOST_FROZEN_SENTENCES:,}")
        self.require(0 <= self.memory <= 1_000, "memory must be from 0 to 1,000")
        self.require(1 <= self.hypotheses <= 1_000, "hypotheses must be from 1 to 1,000")
        if self.memory and self.hypotheses == 1:
            self.require(self.greedy, "every change is kept, so leave out memory or greedy")

    @property
    def leniency(self) -> float:
        """The chance of keeping a proposal that fails."""
        return self.neutral if self.greedy else 1.0

    @property
    def plain(self) -> bool:
        """Whether its whole state is one grammar."""
        return not self.memory and self.hypotheses == 1

    def process(self, scenario: ListedScenario) -> Process:
        space, environment, exact = scenario.space, scenario.environment, scenario.exact
        if self.propose != "neighbour" and len(space) ** 2 * len(environment.forms) > MOST_PAIRS_TIMES_FORMS:
            raise NoChainError.too_large(self.spec, space.name, exact=False)
        frozen = tuple(find_parameter(space.parameters, name) for name in self.freeze)
        if self.plain:
            states, mature = States.of_grammars(len(space)), _branches(self, space, (), exact)
            young = _branches(self, space, frozen, exact) if frozen else None
        else:
            from triggerlab.learners.tla.chain import composed

            states, mature, young = composed(self, space, environment.forms.astype(np.int32).tobytes(), frozen, exact)

        def chain(branches: Branches) -> MarkovChain:
            # The hypotheses before a successful one would go on changing, if the learner did not stop.
            stops = self.hypotheses > 1 and scenario.stops_at_success
            moving = branches.chain(environment)
            return moving.absorbing(states.succeeding(scenario.goal)) if stops else moving

        youth = InitialPhase(chain(young), self.until, branches=young) if young else None
        return Process(states=states, chain=chain(mature), initial_phase=youth, branches=mature)

    def simulator(self, scenario: AnyScenario) -> Simulator:
        from triggerlab.learners.finite.jumps import jump_simulator
        from triggerlab.learners.tla.rule import stepping_simulator

        if self.plain and isinstance(scenario, ListedScenario) and self._chain_is_cheap(scenario):
            return jump_simulator(self.process(scenario), scenario)
        return stepping_simulator(*self.steps(scenario, None))

    def trace(self, scenario: AnyScenario, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
        from triggerlab.learners.tla.explanation import tla_trace

        return tla_trace(*self.steps(scenario, hear), key, sentences)

    def steps(self, scenario: AnyScenario, hear: Array | None) -> "tuple[Rules, Ground]":
        """What the sentence-by-sentence kernel takes."""
        from triggerlab.learners.finite.stepping import Ground
        from triggerlab.learners.tla.rule import PROPOSALS, Rules

        until = self.until if self.freeze else 0
        rules = Rules(PROPOSALS.index(self.propose), float(self.leniency), until, self.memory, self.hypotheses)
        return rules, Ground.of(scenario, hear, freeze=self.freeze, parsing=self.propose == "parsing")

    def _chain_is_cheap(self, scenario: ListedScenario) -> bool:
        proposals = len(scenario.space.moves.to) if self.propose == "neighbour" else len(scenario.space) ** 2
        return proposals * (_WORK_A_PROPOSAL + len(scenario.environment.forms)) <= _MOST_WORK_TO_JUMP

    def proposals(self, space: Space, frozen: tuple[int, ...], exact: bool) -> tuple[Array, Array, Array]:
        """Each source, the grammar that it may propose, and the chance of that."""
        if self.propose == "neighbour":
            source, proposal, odds = rows_of(space.moves.offsets), space.moves.to, space.moves.odds
        elif len(space) <= MOST_GRAMMARS_TO_PAIR:
            source, proposal = np.nonzero(~np.eye(len(space), dtype=bool))
            odds = np.full(len(source), len(space) - 1 if self.propose == "any" else 1)
        else:
            raise NoChainError(
                f"{self.spec} links every pair of grammars, which is exact only up to {MOST_GRAMMARS_TO_PAIR:,} "
                "of them. Use `simulate`."
            )
        before, after = space.settings[:, frozen][source], space.settings[:, frozen][proposal]
        allowed = ((before == after) | (before == SUSPENDED) | (after == SUSPENDED)).all(axis=1)
        return source[allowed], proposal[allowed], 1 / numbers(odds[allowed], exact)


@lru_cache(maxsize=4)
def _branches(tla: Tla, space: Space, frozen: tuple[int, ...], exact: bool) -> Branches:
    """On a form that the source rejects, a proposal is kept if it accepts the form, or out of leniency."""
    source, proposal, chance = tla.proposals(space, frozen, exact)
    leniency = number(tla.leniency, exact)
    ways = [(1 - leniency, proposal), (leniency, np.full_like(proposal, EVERYTHING))]
    ways = [(share, accepts) for share, accepts in ways if share]
    return Branches.gathered(
        len(space),
        source=np.tile(source, len(ways)),
        chance=np.concatenate([share * chance for share, _ in ways]),
        accepts=np.concatenate([accepts for _, accepts in ways]),
        rejects=np.tile(source, len(ways)),
        to=np.tile(proposal, len(ways)),
        sets=space.by_form,
        rivals=np.maximum(np.diff(space.by_form.indptr), 1).astype(np.int64) if tla.propose == "parsing" else None,
    )
