"""Success against the level of noise (Turkel 1997, chapter 3): exact where possible, and otherwise simulated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.sweep import building_steps, sweep, sweep_languages
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.parallel import Pool

LEVELS = tuple(level / 100 for level in range(51))
_ROUNDING = 1e-9
_FEW_TARGETS = 16
_LONG_EVOLUTION = 5e8  # moves times sentences; past this, building each level's chain afresh costs little beside it


@dataclass(frozen=True)
class NoiseCurves:
    """One learner's chance of success: targets x times x levels."""

    probability: Array
    runs: int | None = None  # behind each entry, if it was simulated

    @property
    def overall(self) -> "NoiseCurves":
        """The mean over targets, as if it were one."""
        return NoiseCurves(
            self.probability.mean(axis=0, keepdims=True), self.runs and self.runs * len(self.probability)
        )

    @property
    def interval(self) -> tuple[Array, Array]:
        if self.runs is None:
            return self.probability, self.probability
        from triggerlab.simulation.tallies import wilson

        return wilson((self.probability * self.runs).round(), self.runs)

    @property
    def best(self) -> Array:
        """The position of the lowest level that does best, for each target and time."""
        return (self.probability >= self.probability.max(axis=-1, keepdims=True) - _ROUNDING).argmax(axis=-1)

    @property
    def helps(self) -> Array:
        """Whether some level beats the first, by more than sampling error if there is any."""
        low, high = self.interval
        return low.max(axis=-1) > high[..., 0] + _ROUNDING


def solved_curves(
    scenarios: Sequence[ListedScenario], levels: Sequence[float], times: Sequence[int], pool: Pool
) -> NoiseCurves:
    if len(scenarios) <= _FEW_TARGETS and times[-1] * len(scenarios[0].space.moves.to) > _LONG_EVOLUTION:
        # A task a level, so that even one target uses every core and shows its progress.
        noisy = [replace(scenario, noise=level) for scenario in scenarios for level in levels]
        chances = np.array(list(sweep(partial(_chances_of, times=times), noisy, pool, "Adding noise")))
        return NoiseCurves(chances.reshape(len(scenarios), len(levels), len(times)).transpose(0, 2, 1))
    question = partial(_curves_of, levels=levels, times=times)
    return NoiseCurves(np.array(sweep_languages(question, scenarios, pool, "Adding noise")))


def simulated_curves(
    scenarios: Sequence[Any], levels: Sequence[float], times: Sequence[int], pool: Pool, runs: int, seed: int
) -> NoiseCurves:
    """Every level draws on the same random streams, which steadies the differences between them."""
    from triggerlab.analyses.simulated import tally_runs

    noisy = [scenario.at_noise(level) for scenario in scenarios for level in levels]
    tallies = tally_runs(noisy, runs=runs, sentences=times[-1], checkpoints=times, seed=seed, pool=pool)
    successes = np.array([tally.successes_at for tally in tallies]).reshape(len(scenarios), len(levels), len(times))
    return NoiseCurves(successes.transpose(0, 2, 1) / runs, runs)


def sweeping_steps(solution: SolvedChain, levels: int, after: int) -> float:
    """Roughly the nanoseconds that one target's curve takes."""
    noisy = SolvedChain(solution.scenario.at_noise(0.01))
    moves, building = len(noisy.chain.moves.chances), building_steps(noisy)
    rebuilding = 30 * moves + 300_000 if noisy.process.branches and noisy.states.are_grammars else building
    return building + levels * (rebuilding + min(after * moves, noisy.chain.size**3 * np.log2(after + 2) / 10))


def _curves_of(scenario: ListedScenario, levels: Sequence[float], times: Sequence[int]) -> Array:
    return np.array([_chances_of(scenario.at_noise(level), times) for level in levels]).T


def _chances_of(scenario: ListedScenario, times: Sequence[int]) -> list[float]:
    solution = SolvedChain(scenario)
    return [float(solution.probability(after)) for after in times]
