"""Success against the level of noise (Turkel 1997, chapter 3): exact where possible, and otherwise simulated.

No learner can stop under noise. So that a curve follows one rule throughout, none stops without noise either.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from triggerlab.analyses.many_scenarios import FEW_TARGETS, solve_cases, solve_languages
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.work import work_of
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.parallel import Pool

LEVELS = tuple(level / 100 for level in range(51))
_ROUNDING = 1e-9
_ACTIVITY = "Adding noise"


@dataclass(frozen=True)
class NoiseCurves:
    """One learner's chance of success: targets x times x levels."""

    probability: Array
    runs: int | None = None  # behind each entry, if it was simulated

    @property
    def overall(self) -> "NoiseCurves":
        """The mean over targets, as if it were one."""
        runs = self.runs * len(self.probability) if self.runs else None
        return NoiseCurves(self.probability.mean(axis=0, keepdims=True), runs)

    @property
    def interval(self) -> tuple[Array, Array]:
        if self.runs is None:
            return self.probability, self.probability
        from triggerlab.simulation.tallies import wilson

        return wilson((self.probability * self.runs).round(), self.runs)

    @property
    def best(self) -> Array:
        """The position of the lowest level that does best, for each target and time."""
        peak = self.probability.max(axis=-1, keepdims=True)
        return (self.probability >= peak - _ROUNDING).argmax(axis=-1)

    @property
    def helps(self) -> Array:
        """Whether some level beats the first, by more than sampling error if there is any."""
        low, high = self.interval
        return low.max(axis=-1) > high[..., 0] + _ROUNDING


def solved_curves(
    scenarios: Sequence[ListedScenario], levels: Sequence[float], times: Sequence[int], pool: Pool
) -> NoiseCurves:
    unstopped = [replace(scenario, stopping=False, success_only=True) for scenario in scenarios]
    if len(scenarios) > FEW_TARGETS:
        chances = solve_languages(partial(_at_each_level, levels=levels, times=times), unstopped, pool, _ACTIVITY)
    else:
        # A case a level, so that even one target uses every core and shows its progress.
        cases = [(scenario, level) for scenario in unstopped for level in levels]
        chances = list(solve_cases(partial(_at_level, times=times), cases, scenarios, pool, _ACTIVITY))
    return NoiseCurves(_arrange(chances, len(levels), len(times)))


def simulated_curves(
    scenarios: Sequence[Scenario], levels: Sequence[float], times: Sequence[int], pool: Pool, runs: int, seed: int
) -> NoiseCurves:
    """Every level draws on the same random streams, which steadies the differences between them."""
    from triggerlab.analyses.simulated import tally_runs

    unstopped = [replace(scenario, stopping=False) for scenario in scenarios]
    noisy = [scenario.at_noise(level) for scenario in unstopped for level in levels]
    tallies = tally_runs(noisy, runs=runs, sentences=times[-1], checkpoints=times, seed=seed, pool=pool)
    successes = _arrange([tally.successes_at for tally in tallies], len(levels), len(times))
    return NoiseCurves(successes / runs, runs)


def work_of_curve(scenario: ListedScenario, levels: Sequence[float], after: int) -> float:
    return len(levels) * work_of(replace(scenario, stopping=False, success_only=True).at_noise(levels[-1]), after)


def _arrange(values: Sequence[object], levels: int, times: int) -> Array:
    """From values in order of target, level and time, to targets x times x levels."""
    return np.array(values).reshape(-1, levels, times).transpose(0, 2, 1)


def _at_each_level(scenario: ListedScenario, levels: Sequence[float], times: Sequence[int]) -> list[float]:
    return [chance for level in levels for chance in _at_level((scenario, level), times)]


def _at_level(case: tuple[ListedScenario, float], times: Sequence[int]) -> list[float]:
    scenario, level = case
    solution = SolvedChain(scenario.at_noise(level))
    return [float(solution.probability(after)) for after in times]
