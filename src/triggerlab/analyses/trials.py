"""How one target fares under some cures, beside how it fares with none."""

from collections.abc import Hashable
from typing import NamedTuple

from triggerlab.analyses.cures import Cure, Score
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.learner import NoChainError
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.errors import TooLargeError

NOTICEABLE_LOSS = 1e-4
NOTICEABLE_DELAY = 0.25  # of the sentences that success took


class Effect(NamedTuple):
    """What a cure does to a target. A loss or delay that is too small to notice is 0."""

    score: Score
    usual: Score
    loss: float  # in the chance of success
    delay: float  # in sentences


class Trial(NamedTuple):
    target: ListedScenario
    cures: list[Cure]


def scores_in(trial: Trial) -> list[Score]:
    solutions = _Solutions(trial.target)
    return [solutions.score(cure) for cure in trial.cures]


def effects_in(trial: Trial) -> list[Effect | str]:
    """For each cure, its effect, or why that has no exact answer."""
    solutions = _Solutions(trial.target)
    effects: list[Effect | str] = []
    for cure in trial.cures:
        try:
            effects.append(solutions.effect(cure))
        except (NoChainError, TooLargeError) as refusal:
            effects.append(str(refusal))
    return effects


class _Solutions:
    """One target's solved chains. Cures that differ only in where learners start share one."""

    def __init__(self, target: ListedScenario) -> None:
        self._target = target
        self._by_chain: dict[Hashable, SolvedChain] = {}
        self._by_cure: dict[Cure, SolvedChain] = {}
        self._scores: dict[Cure, Score] = {}

    def score(self, cure: Cure) -> Score:
        if cure not in self._scores:
            solution = self._solution(cure)
            starts = solution.scenario.starts
            self._scores[cure] = Score(
                certain=cure.after is None and bool(solution.certain[solution.states.beginning(starts)].all()),
                worst=float(solution.success(cure.after)[solution.entries[starts]].min()),
                mean=float(solution.probability(cure.after)),
            )
        return self._scores[cure]

    def effect(self, cure: Cure) -> Effect:
        usual, score = self.score(cure.control), self.score(cure)
        loss = usual.mean - score.mean
        # Rescuing slow learners raises the mean time too, and is no harm. So time counts only if chance is unchanged.
        is_timed = abs(loss) <= NOTICEABLE_LOSS and cure.after is None
        return Effect(score, usual, loss if loss > NOTICEABLE_LOSS else 0.0, self._delay(cure) if is_timed else 0.0)

    def _delay(self, cure: Cure) -> float:
        usual, cured = self._solution(cure.control).expected_sentences(), self._solution(cure).expected_sentences()
        if usual is None or cured is None or cured - usual <= NOTICEABLE_DELAY * usual:
            return 0.0
        return float(cured - usual)

    def _solution(self, cure: Cure) -> SolvedChain:
        if cure not in self._by_cure:
            learner = cure.learner or self._target.learner
            defaults = None if learner.starts_from_grammar else cure.start  # they are part of such a learner's rule
            chain = cure.learner, defaults, cure.added, cure.heard, cure.noise, cure.after
            if chain in self._by_chain:
                self._by_cure[cure] = self._by_chain[chain].from_start(cure.start)
            else:
                self._by_cure[cure] = self._by_chain[chain] = SolvedChain(cure.apply_to(self._target))
        return self._by_cure[cure]
