"""The best cure of each kind for each unlearnable target, and what it costs the other targets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.cures import Cure, added_forms, default_values, freezes, noise_levels
from triggerlab.analyses.outcomes import Course
from triggerlab.core.learner import NoChainError
from triggerlab.core.scenario import Scenario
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


def prescribe(scenarios: Sequence[Scenario], until: int, after: int) -> Prescription:
    """The scenarios differ only in their targets, and start at random."""
    trial = _Trial(scenarios[0])
    ailing = [scenario for scenario in scenarios if not trial.score(scenario, _NO_CURE).certain]
    groups = [[scenario] for scenario in ailing]
    if len(ailing) > 1:
        groups.insert(0, list(scenarios))
    remedies: list[Remedy] = []
    untried: dict[str, str] = {}

    def strides() -> Iterator[Stride]:
        for group in groups:
            kinds = _candidates(group, until, after)
            count = sum(map(len, kinds))
            for cures in filter(None, kinds):
                try:
                    for cure, scenario in product(cures, group):
                        trial.score(scenario, cure)
                        yield Stride(1 / count)
                    if remedy := trial.best(group, cures):
                        remedies.append(remedy)
                except (NoChainError, TooLargeError) as refusal:
                    untried.setdefault(cures[0].kind, str(refusal))

    for _ in tracked(strides(), sum(map(len, groups)), "Trying cures"):
        pass
    unlearnable = {scenario.target_name: trial.score(scenario, _NO_CURE) for scenario in ailing}
    return Prescription(unlearnable, remedies, len(trial.bystanders), untried)


def _candidates(group: list[Scenario], until: int, after: int) -> list[list[Cure]]:
    """The cures worth trying on these targets at once, by kind."""
    space, courses = group[0].space, [Course(replace(scenario)) for scenario in group]
    default = default_values(space, np.min([_safety(course) for course in courses], axis=0))
    return [
        [default] if default else [],
        list(freezes(space, group[0].learner, until)),
        list(added_forms(courses[0])) if len(group) == 1 else [],
        list(noise_levels(after)) if not group[0].models.all() else [],
    ]


def _safety(course: Course) -> Array:
    """Each start's chance of success, with certainty ranked above every chance."""
    return (course.success() + course.certain)[course.entries].round(12)


class _Harm(NamedTuple):
    losses: dict[str, float]
    delays: dict[str, float]


class _Trial:
    """Tries cures, remembering each outcome."""

    def __init__(self, example: Scenario) -> None:
        targets = example.space.default_targets()
        if len(targets) > MOST_TARGETS:
            targets = targets[np.linspace(0, len(targets) - 1, _SAMPLED_BYSTANDERS).astype(int)]
        # Each hears its own language, even if the target under repair is given by an input.
        self.bystanders = [replace(example, target=target, input=None) for target in targets.tolist()]
        self._scores: dict[tuple[int | None, Cure], Score] = {}
        self._harms: dict[Cure, _Harm] = {}
        self._baselines: dict[int | None, list[tuple[float, float | None]]] = {}

    def score(self, scenario: Scenario, cure: Cure) -> Score:
        key = scenario.target, replace(cure, changes={})  # a key must not keep a changed space alive
        if key not in self._scores:
            course = Course(cure.applied(scenario))
            starts = course.entries[course.scenario.starts]
            chances = course.success(cure.after)[starts]
            certain = cure.after is None and bool(course.certain[starts].all())
            self._scores[key] = Score(certain, float(chances.min()), float(chances.mean()))
        return self._scores[key]

    def best(self, group: list[Scenario], cures: Iterable[Cure]) -> Remedy | None:
        """The cure that does most for the group, if any does something."""
        cure = max(cures, key=lambda cure: _rounded(self._joint_score(group, cure)), default=None)
        if cure is None:
            return None
        score = self._joint_score(group, cure)
        if _rounded(score) <= _rounded(self._joint_score(group, replace(_NO_CURE, after=cure.after))):
            return None
        return Remedy(group[0].target_name if len(group) == 1 else None, cure, score, *self._harm(cure))

    def _joint_score(self, group: list[Scenario], cure: Cure) -> Score:
        certain, worst, mean = zip(*(self.score(scenario, cure) for scenario in group))
        return Score(all(certain), min(worst), float(np.mean(mean)))

    def _harm(self, cure: Cure) -> _Harm:
        key = replace(cure, changes={})
        if key not in self._harms:
            harm = self._harms[key] = _Harm({}, {})
            for scenario, (was, took) in zip(self.bystanders, self._untreated(cure.after)):
                course = Course(cure.applied(scenario))
                loss = was - float(course.probability(cure.after))
                if loss > _NOTICEABLE_LOSS:
                    harm.losses[scenario.target_name] = loss
                # Rescuing slow learners raises the mean time too, and that is no harm.
                elif took is not None and loss >= -_NOTICEABLE_LOSS:
                    takes = course.expected_sentences()
                    if takes is not None and takes > _NOTICEABLE_DELAY * took:
                        harm.delays[scenario.target_name] = float(takes - took)
        return self._harms[key]

    def _untreated(self, after: int | None) -> list[tuple[float, float | None]]:
        """Each bystander's chance of success and, in the long run, its sentences to success."""
        if after not in self._baselines:
            courses = (Course(replace(scenario)) for scenario in self.bystanders)
            self._baselines[after] = [
                (float(course.probability(after)), course.expected_sentences() if after is None else None)
                for course in courses
            ]
        return self._baselines[after]


def _rounded(score: Score) -> tuple[bool, float, float]:
    return score.certain, round(score.worst, 12), round(score.mean, 12)
