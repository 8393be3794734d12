"""From which starts an error-driven learner must, may or cannot succeed, as exact sets.

It is `analyses/outcomes.py` without the probabilities: all of this follows from which moves are possible.
"""

from triggerlab.analyses.theory.moves import NeighbourMoves
from triggerlab.analyses.theory.phases import TheoryPhase, phases_of
from triggerlab.core.learner import ErrorDrivenMoves, NoChainError
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.learning.catalogue import LEARNERS, learner_class
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import listing
from triggerlab.support.progress import measuring


def check_decidable(scenario: TheoryScenario) -> ErrorDrivenMoves:
    """The learner's moves, if its verdict here can be had without a list of the grammars."""
    learner, name = scenario.learner, scenario.space.name
    allowed = learner.error_driven_moves
    if allowed is None:
        able = [each for each in LEARNERS if learner_class(each)().error_driven_moves]
        raise NoChainError(
            f"{name} is too large to list, so an exact verdict needs a learner whose whole state is one "
            f"grammar, and whose proposals are random. {learner.spec} is not one. "
            f"Use `simulate` for it, or --learner {listing(able, last='or')}."
        )
    refuse_noise(name, scenario.noise)
    if not allowed.single_value and (allowed.frozen or scenario.later or not scenario.clean):
        raise NoChainError(
            f"{name} is too large to list, so {learner.spec} has an exact verdict only if nothing is frozen, "
            "the input never changes, and successful grammars license all of it. Use `simulate`."
        )
    return allowed


def refuse_noise(name: str, noise: float) -> None:
    if noise:
        raise NoChainError(
            f"Under noise no learner settles, so there is no verdict, and {name} is too large for exact chances. "
            "Use `noise` or `simulate`."
        )


def outcomes_of(scenario: TheoryScenario) -> "Outcomes":
    allowed = check_decidable(scenario)
    return NeighbourOutcomes(scenario, allowed) if allowed.single_value else DistantOutcomes(scenario)


class Outcomes:
    """`scenario` is the one that holds for ever, once the `phases` are over.

    The sets below may take in illegal settings, which keeps them small. Those that are properties do not.
    """

    scenario: TheoryScenario
    phases: list[TheoryPhase]
    settles: bool  # whether a learner that succeeds stays successful

    # For a learner that holds the grammar once the phases are over:
    must_succeed: Grammars  # it is sure to succeed for good
    cannot_succeed: Grammars  # it never succeeds, even once
    oscillating: Grammars  # it goes in and out of success for ever
    absorbing: Grammars  # it never moves

    # For a learner that starts from it:
    possible: Grammars  # it has some chance of success in the long run
    certain: Grammars

    def __init__(self, scenario: TheoryScenario) -> None:
        self.with_all_stages, self.scenario, self.sets = scenario, scenario.at_last_stage(), scenario.space.sets
        self.starts = self.scenario.starts

    @property
    def doomed(self) -> Grammars:
        return self.starts & ~self.possible

    @property
    def at_risk(self) -> Grammars:
        return self.starts & self.possible & ~self.certain

    @property
    def learnable(self) -> bool | None:
        """None where the input keeps a successful learner from settling."""
        return not (self.starts & ~self.certain).satisfiable() if self.settles else None

    @property
    def visited(self) -> Grammars:
        """The grammars that a learner from any allowed start may come to, after the phases."""
        raise NotImplementedError

    @property
    def supersets(self) -> Grammars:
        """The traps of one grammar that licenses all the input, and all the target's forms."""
        return self.visited & self.cannot_succeed & self.scenario.including_target

    @property
    def unrefuted(self) -> Grammars:
        """The traps of one grammar that licenses all the input, but lacks some of the target's forms."""
        return self.visited & self.cannot_succeed & self.scenario.consistent & ~self.scenario.including_target

    @property
    def local_maxima(self) -> Grammars:
        return self.visited & self.cannot_succeed & self.absorbing & ~self.scenario.consistent


class NeighbourOutcomes(Outcomes):
    """For a learner that changes one parameter at a time."""

    @within_node_limit
    def __init__(self, scenario: TheoryScenario, allowed: ErrorDrivenMoves) -> None:
        super().__init__(scenario)
        self.phases = phases_of(scenario, allowed)
        self.moves = NeighbourMoves(scenario.space.theory, self.scenario.heard, allowed.leniency)
        with measuring("Following the moves", forecast=self.moves.budget.forecast):
            self._find_fates()

    def _find_fates(self) -> None:
        self.absorbing = self.moves.absorbing
        hidden, reaching = self.moves.hidden, self.moves.reaching
        legal, goal = hidden.legal, hidden.read(self.scenario.goal)

        # Where some of the input fails in a successful grammar, a learner may leave that grammar again.
        left_for = self.moves.destinations(goal) & ~goal  # far simpler than all the grammars that fail
        leavers = goal & self.moves.sources(left_for)
        self.settles = not leavers.satisfiable()
        may_settle = reaching(goal & ~reaching(leavers))
        self.cannot_succeed = legal & ~(may_settle if self.settles else reaching(goal))
        may_fail = reaching(self.cannot_succeed)
        self.oscillating = legal & ~may_settle & ~may_fail
        may_oscillate = reaching(self.oscillating)
        self.must_succeed = legal & ~may_fail & ~may_oscillate

        self.possible = self._starts_leading_to(may_settle | may_oscillate)
        self.certain = legal & ~self._starts_leading_to(may_fail | may_oscillate)

    @cached_property
    @within_node_limit
    def visited(self) -> Grammars:
        hidden = self.moves.hidden
        grammars = hidden.read(self.starts)
        for phase in self.phases:
            grammars = phase.image(grammars, forward=True)
        return self.sets.legal & self.moves.reached_from(grammars)

    def _starts_leading_to(self, grammars: Grammars) -> Grammars:
        """The starts from which a learner may hold one of these when the phases are over."""
        for phase in reversed(self.phases):
            grammars = phase.image(grammars, forward=False)
        return grammars


class DistantOutcomes(Outcomes):
    """For a learner that may try any grammar, where successful grammars license all the input.

    After any error it may move straight to any grammar that licenses all the input, and there it stays.
    """

    @within_node_limit
    def __init__(self, scenario: TheoryScenario) -> None:
        super().__init__(scenario)
        legal = self.sets.legal
        self.phases, self.settles, self.oscillating = [], True, self.sets.nothing
        self.absorbing = scenario.consistent
        self.cannot_succeed = scenario.consistent & ~scenario.goal
        self.must_succeed = self.certain = scenario.goal if self.cannot_succeed.satisfiable() else legal
        self.possible = legal & ~self.cannot_succeed

    @property
    def visited(self) -> Grammars:
        some_err = (self.starts & ~self.absorbing).satisfiable()
        return self.starts | self.absorbing if some_err else self.starts
