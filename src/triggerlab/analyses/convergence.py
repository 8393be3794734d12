"""How fast a learner gets there."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.support.arrays import Array
from triggerlab.support.progress import Estimate, measuring

_LONGEST_CURVE = 10**9
_MOST_STEPS_DRAWN = 2e8  # transitions times sentences, for chains too large to square
_LARGEST_SQUARED = 300
_SECONDS_A_TRANSITION = 2e-9
_LONGEST_SEARCH = 60  # seconds; by then, stepping has given way to Krylov propagation or to a refusal
_POINTS = 120
_MOST_CURVES = 8


@dataclass(frozen=True)
class Pace:
    """The fewest sentences within which a share of learners has succeeded; None where that never happens."""

    from_start: int | None
    from_slowest: int | None


def pace(solution: SolvedChain, confidence: float) -> Pace:
    with measuring("Finding how many sentences it takes", forecast=_forecast(solution)):
        typical = solution.sentences_to(confidence, solution.start())
        return Pace(typical, _from_slowest(solution, confidence))


def _from_slowest(solution: SolvedChain, confidence: float) -> int | None:
    if solution.states.are_grammars and not solution.phases:
        return solution.chain.steps_to_confidence(solution.goal, confidence)
    chance, weighted = (values[solution.entries] for values in solution.first_success)
    if chance.min() < confidence:
        return None
    # The slowest on average is the likeliest to be slowest here; any start that it leaves behind takes over.
    slowest = int(np.argmax(weighted))
    most = -1
    while True:
        needed = solution.sentences_to(confidence, named_start(solution, slowest))
        if needed is None:
            return None
        if needed <= most:  # only rounding left it behind
            return most
        most = needed
        reached = solution.reached(needed)[solution.entries]
        if reached.min() >= min(confidence, reached[slowest]):
            return needed
        slowest = int(reached.argmin())


def _forecast(solution: SolvedChain) -> Callable[[], Estimate] | None:
    """The search has no known length, but it follows the chain for some twenty times the longest mean wait."""
    if solution.chain.size <= _LARGEST_SQUARED or solution.scenario.exact:
        return None
    steps = 20 * float(_waits(solution).max(initial=0)) / solution.process.sentences_a_step
    seconds = steps * len(solution.chain.moves.chances) * _SECONDS_A_TRANSITION
    return lambda: Estimate(min(seconds, _LONGEST_SEARCH), "up to")


def _waits(solution: SolvedChain) -> Array:
    """The mean sentences to success, from each state that can succeed. A fraction is cut to what floats hold."""
    chance, weighted = solution.first_success
    waits = weighted[chance > 0] / chance[chance > 0]
    return np.minimum(waits, 1e300).astype(float)


def named_start(solution: SolvedChain, grammar: int) -> Array:
    return solution.start_among(solution.scenario.space.only(grammar))


def curve_starts(solution: SolvedChain) -> dict[str, Array]:
    """The starts worth a curve each, by label: every grammar of a small space, or else a few distances."""
    space, distances = solution.scenario.space, solution.scenario.distances
    if len(space) <= _MOST_CURVES:
        return {f"from {name}": named_start(solution, grammar) for grammar, name in enumerate(space.names)}
    wrong = np.unique(distances[distances > 0])
    if not len(wrong):
        return {}
    chosen = np.unique(np.quantile(wrong, [0, 0.33, 0.67, 1], method="nearest"))
    return {f"from distance {d}": solution.start_among(distances == d) for d in chosen}


def curve_points(solution: SolvedChain) -> Array:
    """Numbers of sentences, from 0 to about where the curve has levelled off."""
    waits = _waits(solution)
    levelled = 4 * np.quantile(waits, 0.9) if len(waits) else 0
    if solution.chain.size <= _LARGEST_SQUARED:
        affordable: float = _LONGEST_CURVE
    else:
        affordable = max(_MOST_STEPS_DRAWN / (len(solution.chain.moves.chances) + 1), 300)
    end = np.clip(levelled, 20, affordable)
    unit = 10 ** np.floor(np.log10(end)) / 2
    end = np.ceil(end / unit) * unit
    spaced = np.linspace(0, end, _POINTS + 1) if end <= 1_000 else np.append(0, np.geomspace(1, end, _POINTS))
    return np.unique(spaced.round().astype(np.int64))
