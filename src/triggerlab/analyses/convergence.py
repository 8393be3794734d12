"""How fast a learner gets there."""

import logging
from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.support.arrays import Array

_LONGEST_CURVE = 10**9
_MOST_STEPS_DRAWN = 2e8  # moves times sentences, for chains too large to square
_LARGEST_SQUARED = 300
_SLOW_SEARCH = 5e8  # moves times sentences
_SLOW_STATES = 10_000
_POINTS = 120
_MOST_CURVES = 8


@dataclass(frozen=True)
class Pace:
    """The fewest sentences within which a share of learners has succeeded; None where that never happens."""

    from_start: int | None
    from_slowest: int | None


def pace(solution: SolvedChain, confidence: float) -> Pace:
    _warn_if_slow(solution)
    typical = solution.sentences_to(confidence, solution.start())
    if solution.states.are_grammars and not solution.phases:
        return Pace(typical, solution.chain.steps_to_confidence(solution.goal, confidence))
    chance, weighted = (values[solution.entries] for values in solution.first_success)
    if chance.min() < confidence:
        return Pace(typical, None)
    # The slowest on average is the likeliest to be slowest here; any start that it leaves behind takes over.
    slowest = int(np.argmax(weighted))
    while (needed := solution.sentences_to(confidence, named_start(solution, slowest))) is not None:
        reached = solution.reached(needed)[solution.entries]
        if reached.min() >= min(confidence, reached[slowest]):
            break
        slowest = int(reached.argmin())
    return Pace(typical, needed)


def _warn_if_slow(solution: SolvedChain) -> None:
    """The search for a pace has no known length, so it cannot show its progress."""
    if solution.chain.size < _SLOW_STATES:
        return
    steps = float(_waits(solution).max(initial=0)) / solution.process.sentences_a_step
    if steps * len(solution.chain.moves.chances) > _SLOW_SEARCH:
        logging.getLogger("triggerlab").warning(
            f"Following {solution.chain.size:,} states for some {steps:,.0f} steps. This may take a minute."
        )


def _waits(solution: SolvedChain) -> Array:
    """The mean sentences to success, from each state that can succeed."""
    chance, weighted = (values.astype(float) for values in solution.first_success)
    return weighted[chance > 0] / chance[chance > 0]


def named_start(solution: SolvedChain, grammar: int) -> Array:
    return solution.start_among(solution.scenario.space.only(grammar))


def curve_starts(solution: SolvedChain) -> dict[str, Array]:
    """The starts worth a curve each, by label: every grammar of a small space, or else a few distances."""
    space, distances = solution.scenario.space, solution.scenario.distances
    if len(space) <= _MOST_CURVES:
        return {f"from {name}": named_start(solution, grammar) for grammar, name in enumerate(space.names)}
    wrong = np.unique(distances[distances > 0])
    chosen = np.unique(np.quantile(wrong, [0, 0.33, 0.67, 1], method="nearest")) if len(wrong) else wrong
    return {f"from distance {d}": solution.start_among(distances == d) for d in chosen}


def curve_points(solution: SolvedChain) -> Array:
    """Numbers of sentences, from 0 to about where the curve has levelled off."""
    waits = _waits(solution)
    longest = (
        _LONGEST_CURVE
        if solution.chain.size <= _LARGEST_SQUARED
        else _MOST_STEPS_DRAWN / (len(solution.chain.moves.chances) + 1)
    )
    end = np.clip(4 * np.quantile(waits, 0.9) if len(waits) else 0, 20, max(longest, 300))
    end = np.ceil(end / (unit := 10 ** np.floor(np.log10(end)) / 2)) * unit
    spaced = np.linspace(0, end, _POINTS + 1) if end <= 1_000 else np.r_[0, np.geomspace(1, end, _POINTS)]
    return np.unique(spaced.round().astype(np.int64))
