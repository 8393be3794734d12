"""How some targets fare under some cures, beside how they fare with none."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.cures import NO_CURE, Cure, Score
from triggerlab.analyses.many_targets import SideBySide, group_length, hears_only_its_target, shared_process
from triggerlab.analyses.outcomes import SolvedChain, StateOutcomes
from triggerlab.core.learner import NoChainError
from triggerlab.core.process import States
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TooLargeError

NOTICEABLE_LOSS = 1e-4
NOTICEABLE_DELAY = 0.25  # of the sentences that success took

Targets = Sequence[ListedScenario]  # scenarios that differ only in their targets and inputs


class Effect(NamedTuple):
    """What a cure does to a target. A loss or delay that is too small to notice is 0."""

    score: Score
    usual: Score
    loss: float  # in the chance of success
    delay: float  # in sentences


class Trial(NamedTuple):
    """Each of the cures, on each of the targets."""

    targets: Targets
    cures: Sequence[Cure]


def trials_of(targets: Targets, cures: Sequence[Cure]) -> list[Trial]:
    """A trial for each group of targets that can be solved side by side, and for each other target."""
    process = shared_process(NO_CURE.apply_to(targets[0]))
    length = group_length(process) if process else 1
    together = [target for target in targets if hears_only_its_target(target)]
    groups = [together[first : first + length] for first in range(0, len(together), length)]
    groups += [[target] for target in targets if not hears_only_its_target(target)]
    return [Trial(group, cures) for group in groups]


def scores_in(trial: Trial) -> list[list[Score]]:
    """For each cure, each target's."""
    solutions = _Solutions(trial.targets)
    return [solutions.scores(cure) for cure in trial.cures]


def effects_in(trial: Trial) -> list[Sequence[Effect | str]]:
    """For each cure, its effect on each target, or why that has no exact answer."""
    solutions = _Solutions(trial.targets)
    effects: list[Sequence[Effect | str]] = []
    for cure in trial.cures:
        try:
            effects.append(solutions.effects(cure))
        except (NoChainError, TooLargeError) as refusal:
            effects.append([str(refusal)] * len(trial.targets))
    return effects


def survey(trial: Trial) -> tuple[list[Score], Array]:
    """With no cure: each target's score, and the least safety among them of each of `States.beginnings`.

    Safety is the chance of success, with certainty ranked above every chance.
    """
    solutions, safeties = _Solutions(trial.targets), []
    for outcomes, states in solutions.solved(NO_CURE):
        _, beginnings = states.beginnings()
        safety = (outcomes.success() + outcomes.certain).reshape(-1, len(states))
        safeties.append(safety.min(axis=0)[beginnings])
    return solutions.scores(NO_CURE), np.min(safeties, axis=0).round(12)


class _Solved(NamedTuple):
    """The chains of one target, or of several side by side. Each has the same `states`."""

    outcomes: StateOutcomes
    states: States


class _Solutions:
    """Some targets' solved chains. Cures that differ only in where learners start share them."""

    def __init__(self, targets: Targets) -> None:
        self._targets = targets
        self._solved: dict[Hashable, list[_Solved]] = {}
        self._scores: dict[Cure, list[Score]] = {}

    def scores(self, cure: Cure) -> list[Score]:
        if cure not in self._scores:
            starts = cure.starts_in(self._targets[0])
            self._scores[cure] = [score for each in self.solved(cure) for score in _scores(each, starts, cure.after)]
        return self._scores[cure]

    def effects(self, cure: Cure) -> list[Effect]:
        usual, cured = self.scores(cure.control), self.scores(cure)
        losses = np.array([before.mean - after.mean for before, after in zip(usual, cured)])
        # Rescuing slow learners raises the mean time too, and is no harm. So time counts only if chance is unchanged.
        timed = np.flatnonzero(abs(losses) <= NOTICEABLE_LOSS) if cure.after is None else np.zeros(0, int)
        delays = np.zeros(len(losses))
        if len(timed) > len(losses) // 2:
            delays[timed] = self._delays(cure)[timed]
        elif len(timed):  # building a few chains again is quicker than timing them all
            delays[timed] = _Solutions([self._targets[place] for place in timed.tolist()])._delays(cure)
        losses[losses <= NOTICEABLE_LOSS] = 0
        # Or the order of a sum could decide whether 0.1875 is worded as 0.187 or 0.188.
        return list(map(Effect, cured, usual, losses.round(12).tolist(), delays.round(9).tolist()))

    def solved(self, cure: Cure) -> list[_Solved]:
        learner = cure.learner or self._targets[0].learner
        defaults = None if learner.starts_from_grammar else cure.start  # they are part of such a learner's rule
        chain = cure.learner, defaults, cure.added, cure.heard, cure.noise, cure.after
        if chain not in self._solved:
            self._solved[chain] = self._solve(cure)
        return self._solved[chain]

    def _solve(self, cure: Cure) -> list[_Solved]:
        first = cure.apply_to(self._targets[0])
        process = shared_process(first) if len(self._targets) > 1 and hears_only_its_target(first) else None
        if process is None:
            solutions = [SolvedChain(cure.apply_to(target)) for target in self._targets]
            return [_Solved(solution, solution.states) for solution in solutions]
        parts = SideBySide(first, self._numbers) if cure.added else self._side_by_side
        return [_Solved(parts.outcomes(process), process.states)]

    def _delays(self, cure: Cure) -> Array:
        usual, cured = self._sentences(cure.control), self._sentences(cure)
        return np.where(cured - usual > NOTICEABLE_DELAY * usual, cured - usual, 0)

    def _sentences(self, cure: Cure) -> Array:
        """For each target, the mean time to first success among the learners that ever succeed, or NaN if none does."""
        starts, means = shares(cure.starts_in(self._targets[0])), []
        for outcomes, states in self.solved(cure):
            start = states.beginning(starts)
            chance, sentences = (each.reshape(-1, len(states)) @ start for each in outcomes.first_success)
            means.append(sentences / np.where(chance > 0, chance, np.nan))
        return np.concatenate(means)

    @cached_property
    def _numbers(self) -> Array:
        return np.array([each.target for each in self._targets])

    @cached_property
    def _side_by_side(self) -> SideBySide:
        return SideBySide(self._targets[0], self._numbers)


def _scores(solved: _Solved, starts: Array, after: int | None) -> list[Score]:
    outcomes, states = solved
    start = states.beginning(shares(starts))
    chances = outcomes.success(after).reshape(-1, len(states))
    worst = chances[:, states.entries()[starts]].min(axis=1)
    possible = chances[:, start > 0]
    mean = (chances @ start).clip(possible.min(axis=1), possible.max(axis=1))  # rounding must not make 1 less than 1
    certain = outcomes.certain.reshape(chances.shape) if after is None else np.zeros(chances.shape, bool)
    is_learnable = map(bool, np.all(certain[:, states.beginning(starts)], axis=1))
    return list(map(Score, is_learnable, worst.tolist(), mean.tolist()))
