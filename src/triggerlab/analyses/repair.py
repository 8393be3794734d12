"""The best cure of each kind for each unlearnable target, and what it costs the other targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.cures import Cure, added_forms, default_values, freezes, noise_levels
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.learner import NoChainError
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import Stride, tracked

MOST_TARGETS = 64
_SAMPLED_BYSTANDERS = 16
_NOTICEABLE_LOSS = 1e-4
_NOTICEABLE_DELAY = 1.25  # times as many sentences
_NO_CURE = Cure("none", "as it is", {})


class Score(NamedTuple):
    """How a target fares. Larger is better, field by field."""

    certain: bool
    worst: float
    mean: float


@dataclass(frozen=True)
class Remedy:
    target: str | None  # None: all the targets at once
    cure: Cure
    score: Score
    losses: dict[str, float]  # how far each harmed target's chance of success falls
    delays: dict[str, float]  # how many more sentences each slowed target takes

    @property
    def merit(self) -> tuple[bool, float, int, int]:
        """Larger is better. Of cures that work equally well, the cheapest harms the fewest targets."""
        return self.score.certain, round(self.score.worst, 9), -len(self.losses), -len(self.delays)


@dataclass(frozen=True)
class Prescription:
    unlearnable: dict[str, Score]
    remedies: list[Remedy]
    bystanders: int  # how many targets were checked for harm
    untried: dict[str, str]  # the kinds of cure that had no exact answer for some target, and why

    @cached_property
    def cheapest(self) -> dict[str | None, Remedy]:
        """The remedy of most merit for each target that has one, and under None for all at once."""
        best: dict[str | None, Remedy] = {}
        for remedy in self.remedies:
            if remedy.target not in best or remedy.merit > best[remedy.target].merit:
                best[remedy.target] = remedy
        return best


def prescribe(scenarios: Sequence[ListedScenario], until: int, after: int) -> Prescription:
    """The scenarios differ only in their targets, and start at random."""
    trial = _Trial(scenarios[0])
    ailing = [scenario for scenario in scenarios if not trial.score(scenario, _NO_CURE).certain]
    groups = [[scenario] for scenario in ailing]
    if len(ailing) > 1:
        groups.insert(0, list(scenarios))
    strides = (stride for group in groups for stride in trial.treat(group, _candidates(group, until, after)))
    for _ in tracked(strides, sum(map(len, groups)), "Trying cures"):
        pass
    unlearnable = {scenario.target_name: trial.score(scenario, _NO_CURE) for scenario in ailing}
    return Prescription(unlearnable, trial.remedies, len(trial.bystanders), trial.untried)


def _candidates(group: list[ListedScenario], until: int, after: int) -> list[list[Cure]]:
    """The cures worth trying on these targets at once, by kind."""
    space, solutions = group[0].space, [SolvedChain(replace(scenario)) for scenario in group]
    default = default_values(space, np.min([_safety(solution) for solution in solutions], axis=0))
    return [
        [default] if default else [],
        list(freezes(space, group[0].learner, until)),
        list(added_forms(solutions[0])) if len(group) == 1 else [],
        list(noise_levels(after)) if not group[0].models.all() else [],
    ]


def _safety(solution: SolvedChain) -> Array:
    """Each start's chance of success, with certainty ranked above every chance."""
    return (solution.success() + solution.certain)[solution.entries].round(12)


class _Harm(NamedTuple):
    """What a cure does to one target. Each is 0 unless it is noticeable."""

    loss: float = 0.0
    delay: float = 0.0


class _Trial:
    """Tries cures, remembering each outcome."""

    def __init__(self, example: ListedScenario) -> None:
        targets = example.space.default_targets()
        if len(targets) > MOST_TARGETS:
            targets = targets[np.linspace(0, len(targets) - 1, _SAMPLED_BYSTANDERS).astype(int)]
        # Each hears its own language, even if the target under repair is given by an input.
        self.bystanders = [replace(example, target=target, input=None) for target in targets.tolist()]
        self.remedies: list[Remedy] = []
        self.untried: dict[str, str] = {}
        self._scores: dict[tuple[int | None, Cure], Score] = {}
        self._harms: dict[tuple[int | None, Cure], _Harm] = {}
        self._usual = cache(_outlook)

    def treat(self, group: list[ListedScenario], kinds: list[list[Cure]]) -> Iterator[Stride]:
        """Add the best cure of each kind to `remedies`. The strides, one a chain, sum to at most the group's size."""
        chains = sum(len(cures) * len(group) + len(self.bystanders) for cures in kinds if cures)
        for cures in filter(None, kinds):
            try:
                yield from (Stride(len(group) / chains) for _ in self._try(group, cures))
            except (NoChainError, TooLargeError) as refusal:
                self.untried.setdefault(cures[0].kind, str(refusal))

    def score(self, scenario: ListedScenario, cure: Cure) -> Score:
        key = _key(scenario, cure)
        if key not in self._scores:
            solution = SolvedChain(cure.applied(scenario))
            starts = solution.entries[solution.scenario.starts]
            chances = solution.success(cure.after)[starts]
            certain = cure.after is None and bool(solution.certain[starts].all())
            self._scores[key] = Score(certain, float(chances.min()), float(chances.mean()))
        return self._scores[key]

    def _try(self, group: list[ListedScenario], cures: list[Cure]) -> Iterator[None]:
        """Keep the cure that does most for the group, if any does something. It pauses after each chain."""
        for cure, scenario in product(cures, group):
            self.score(scenario, cure)
            yield
        best = max(cures, key=lambda cure: _rounded(self._joint_score(group, cure)))
        score = self._joint_score(group, best)
        if _rounded(score) <= _rounded(self._joint_score(group, replace(_NO_CURE, after=best.after))):
            return
        harms = {}
        for bystander in self.bystanders:
            harms[bystander.target_name] = self._harm(bystander, best)
            yield
        losses = {name: harm.loss for name, harm in harms.items() if harm.loss}
        delays = {name: harm.delay for name, harm in harms.items() if harm.delay}
        self.remedies.append(Remedy(group[0].target_name if len(group) == 1 else None, best, score, losses, delays))

    def _joint_score(self, group: list[ListedScenario], cure: Cure) -> Score:
        certain, worst, mean = zip(*(self.score(scenario, cure) for scenario in group))
        return Score(all(certain), min(worst), float(np.mean(mean)))

    def _harm(self, bystander: ListedScenario, cure: Cure) -> _Harm:
        key = _key(bystander, cure)
        if key not in self._harms:
            self._harms[key] = _harm_of(cure, bystander, *self._usual(bystander, cure.after))
        return self._harms[key]


def _key(scenario: ListedScenario, cure: Cure) -> tuple[int | None, Cure]:
    return scenario.target, replace(cure, changes={})  # a key must not keep a changed space alive


def _outlook(scenario: ListedScenario, after: int | None) -> tuple[float, float | None]:
    """With no cure: the chance of success and, in the long run, the sentences that it takes."""
    solution = SolvedChain(replace(scenario))
    return float(solution.probability(after)), solution.expected_sentences() if after is None else None


def _harm_of(cure: Cure, scenario: ListedScenario, usual_chance: float, usual_sentences: float | None) -> _Harm:
    solution = SolvedChain(cure.applied(scenario))
    loss = usual_chance - float(solution.probability(cure.after))
    if loss > _NOTICEABLE_LOSS:
        return _Harm(loss=loss)
    # Rescuing slow learners raises the mean time too, and that is no harm.
    if usual_sentences is None or loss < -_NOTICEABLE_LOSS:
        return _Harm()
    sentences = solution.expected_sentences() or 0
    slowed = sentences > _NOTICEABLE_DELAY * usual_sentences
    return _Harm(delay=float(sentences - usual_sentences)) if slowed else _Harm()


def _rounded(score: Score) -> tuple[bool, float, float]:
    return score.certain, round(score.worst, 12), round(score.mean, 12)
