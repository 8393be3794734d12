"""From which starts the TLA must, may or cannot succeed, as exact sets.

It is `analyses/outcomes.py` without the probabilities: all of this follows from which moves are possible.
"""

from triggerlab.analyses.theory.moves import GreedyMoves
from triggerlab.spaces.theory.limits import within_node_limit
from triggerlab.spaces.theory.scenario import TheoryScenario
from triggerlab.spaces.theory.sets import Grammars
from triggerlab.support.caching import cached_property


class Outcomes:
    """For a greedy learner that changes one parameter at a time and hears the scenario's `signal`, without noise."""

    @within_node_limit
    def __init__(self, scenario: TheoryScenario) -> None:
        self.scenario, self.sets = scenario, scenario.space.sets
        self.moves = GreedyMoves(self.sets, scenario.space.theory.changes, scenario.heard)
        legal, goal, reaching = self.sets.legal, scenario.goal, self.moves.reaching

        # Where some of the input fails in a successful grammar, a learner may leave that grammar again.
        leavers = self.sets.union(change.sources(legal & ~goal) & goal for change in self.moves.changes)
        self.settles = not leavers.satisfiable()
        lasting = goal & ~reaching(leavers)
        may_last = reaching(lasting)
        self.hopeless = legal & ~(may_last if self.settles else reaching(goal))  # never to succeed, even once
        may_fail = reaching(self.hopeless)
        wavering = legal & ~may_last & ~may_fail  # for ever in and out of success

        self.possible = may_last | reaching(wavering)
        self.certain = legal & ~may_fail & ~reaching(wavering)
        self.doomed = scenario.starts & ~self.possible
        self.at_risk = scenario.starts & self.possible & ~self.certain

    @property
    def learnable(self) -> bool | None:
        """None where the input keeps a successful learner from settling."""
        if not self.settles:
            return None
        return not (self.doomed | self.at_risk).satisfiable()

    @cached_property
    @within_node_limit
    def visited(self) -> Grammars:
        """The grammars that a learner from any allowed start may come to."""
        starts = self.scenario.starts
        return starts if starts == self.sets.legal else self.moves.reached_from(starts)

    @cached_property
    @within_node_limit
    def supersets(self) -> Grammars:
        """The traps of one grammar that licenses all the input."""
        return self.visited & self.hopeless & self.scenario.content

    @cached_property
    @within_node_limit
    def local_maxima(self) -> Grammars:
        return self.visited & self.hopeless & self.moves.stuck & ~self.scenario.content
