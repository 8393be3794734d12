"""The stretches of a learner's life before its moves are the same for ever: while a parameter is frozen, and until
the input last changes. It is `analyses/phases.py` on decision diagrams."""

from dataclasses import dataclass
from itertools import pairwise

from triggerlab.analyses.theory.moves import NeighbourMoves
from triggerlab.core.learner import ErrorDrivenMoves
from triggerlab.core.parameters import find_parameters
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.diagrams import Grammars


@dataclass(frozen=True)
class TheoryPhase:
    moves: NeighbourMoves
    sentences: int
    sure_to_move: Grammars  # those that cannot stay as they are for even one sentence

    def image(self, grammars: Grammars, *, forward: bool) -> Grammars:
        """Where the whole phase can take these grammars or, going backward, which it can take to them."""
        step = self.moves.destinations if forward else self.moves.sources
        seen: dict[Grammars, int] = {}
        remaining = self.sentences
        while remaining:
            if grammars in seen:  # from here on the sets go round in a cycle
                remaining %= seen[grammars] - remaining
                seen.clear()
                continue
            seen[grammars] = remaining
            grammars = (grammars & ~self.sure_to_move) | step(grammars)
            remaining -= 1
            self.moves.sets.tidy()
        return grammars


def phases_of(scenario: TheoryScenario, allowed: ErrorDrivenMoves) -> list[TheoryPhase]:
    space, schedule = scenario.space, scenario.schedule
    frozen = set(find_parameters(space.parameters, allowed.frozen)).intersection(space.free_parameters)
    boundaries = sorted({allowed.frozen_until, *(before for before, _ in schedule)})
    phases = []
    for first, end in pairwise(boundaries):
        environment = [environment for before, environment in schedule if before <= first][-1]
        heard = dict.fromkeys(scenario.licensers(environment.forms))
        moves = NeighbourMoves(space.theory, heard, allowed.leniency)
        if frozen and first < allowed.frozen_until:  # any learner may try a frozen parameter, and so stay as it is
            phases.append(TheoryPhase(moves.without(frozen), end - first, space.sets.nothing))
        else:
            phases.append(TheoryPhase(moves, end - first, moves.sure_to_move))
    return phases
