"""Of the cures tried, the best of each kind for each unlearnable target, and what it costs the other targets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.cures import NO_CURE, Cure, added_forms, default_values, freezes, noise_levels, safety_of
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.sweep import (
    FEW_TARGETS,
    MOST_WORK_UNASKED,
    distinct_scenarios,
    equivalent_target,
    sweep,
    sweep_cases,
)
from triggerlab.analyses.work import work_of
from triggerlab.core.learner import NoChainError
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array, evenly_spaced
from triggerlab.support.errors import TooLargeError
from triggerlab.support.parallel import Pool

MOST_TARGETS = 64  # past this, cures are sought only for all at once, and are chosen on a few of them
NOTICEABLE_LOSS = 1e-4
NOTICEABLE_DELAY = 0.25  # of the sentences that success took

Targets = Sequence[ListedScenario]  # scenarios that differ only in their targets


class Score(NamedTuple):
    """How a target fares, or a group of them. Larger is better, field by field."""

    certain: bool
    worst: float
    mean: float

    @property
    def rounded(self) -> "Score":
        return Score(self.certain, round(self.worst, 12), round(self.mean, 12))


class Harm(NamedTuple):
    losses: dict[str, float]  # how far each harmed target's chance of success falls
    delays: dict[str, float]  # how many more sentences each slowed target takes
    sample: int | None  # how many targets were checked, if not all


@dataclass(frozen=True)
class ScoredCure:
    target: str | None  # None: all the targets at once
    cure: Cure
    score: Score
    before: Score  # with no cure, judged at the same time
    harm: Harm

    @property
    def merit(self) -> tuple[bool, float, float, int, int]:
        """Larger is better. Of cures that work equally well, the better harms fewer targets."""
        worst = round(self.score.worst, 9)
        mean = 0 if worst else round(self.score.mean, 9)  # all that is left to go by, where some start stays doomed
        return self.score.certain, worst, mean, -len(self.harm.losses), -len(self.harm.delays)


@dataclass(frozen=True)
class CuresFound:
    unlearnable: dict[str, Score]
    overall: Score  # of all the targets asked about, with no cure
    cures: list[ScoredCure]
    cured: dict[Cure, list[str]]  # for each cure that makes its own target learnable, all that it makes so
    untried: dict[str, str]  # the kinds of cure that had no exact answer for some target, and why
    one_by_one: bool  # whether cures were sought for each target, as well as for all at once
    chosen_on: int | None  # how many targets the cures for all at once were chosen on, if not on all

    @cached_property
    def best(self) -> dict[str | None, ScoredCure]:
        """The cure of most merit for each target that has one, and under None for all at once."""
        best: dict[str | None, ScoredCure] = {}
        for found in self.cures:
            if found.target not in best or found.merit > best[found.target].merit:
                best[found.target] = found
        return best


def find_cures(targets: Targets, until: int, after: int, pool: Pool) -> CuresFound:
    """The scenarios start at random. A freeze lasts `until` sentences, and noise is judged `after` that many."""
    search = _Search(targets, pool)
    search.solve([(NO_CURE, target) for target in targets], "Solving")
    scores = {target: search.score(NO_CURE, [target]) for target in targets}
    unlearnable = [target for target in targets if not scores[target].certain]
    one_by_one = len(unlearnable) <= MOST_TARGETS
    groups: list[Targets] = [targets] if len(unlearnable) > 1 else []
    if one_by_one:
        groups += [[target] for target in unlearnable]

    space, learner = targets[0].space, targets[0].learner
    candidates: dict[str, Callable[[Targets], Iterable[Cure]]] = {
        "default": lambda group: _default_values(group, pool),
        "freeze": lambda group: freezes(space, learner, until),
        "form": lambda group: added_forms(replace(group[0])) if len(group) == 1 else [],
        "noise": lambda group: [] if group[0].models.all() else noise_levels(after),
    }
    found, untried = [], {}
    for kind, cures_for in candidates.items():
        try:
            found += search.best_cures(kind, [(group, list(cures_for(group))) for group in groups])
        except (NoChainError, TooLargeError) as refusal:
            untried[kind] = str(refusal)

    row_of = {name: row for row, name in enumerate([None, *(target.target_name for target in unlearnable)])}
    return CuresFound(
        unlearnable={target.target_name: scores[target] for target in unlearnable},
        overall=search.score(NO_CURE, targets),
        cures=sorted(found, key=lambda each: row_of[each.target]),
        cured=search.cured_by([each.cure for each in found if each.score.certain], unlearnable if one_by_one else []),
        untried=untried,
        one_by_one=one_by_one,
        chosen_on=FEW_TARGETS if len(unlearnable) > 1 and len(targets) > MOST_TARGETS else None,
    )


def _default_values(group: Targets, pool: Pool) -> list[Cure]:
    """A start is as safe for a group as it is for the target that it serves worst."""
    safety = reduce(np.minimum, sweep(_safety, distinct_scenarios(group)[0], pool, "Comparing starts"))
    held, _ = SolvedChain(NO_CURE.applied(group[0])).states.beginnings()
    return default_values(group[0].space, held, safety)


def _safety(scenario: ListedScenario) -> Array:
    return safety_of(SolvedChain(NO_CURE.applied(scenario)))


class _Outcome(NamedTuple):
    score: Score
    sentences: float | None  # the mean until success, where it is needed to judge a delay


class _Case(NamedTuple):
    cure: Cure
    scenario: ListedScenario
    usual_chance: float | None  # of success with no cure, if harm is to be judged


def _outcome_of(case: _Case) -> _Outcome:
    cure, scenario, usual_chance = case
    solution = SolvedChain(cure.applied(scenario))
    starts = solution.scenario.starts
    score = Score(
        certain=cure.after is None and bool(solution.certain[solution.states.beginning(starts)].all()),
        worst=float(solution.success(cure.after)[solution.entries[starts]].min()),
        mean=float(solution.probability(cure.after)),
    )
    # Rescuing slow learners raises the mean time too, and that is no harm. So time counts only if chance is unchanged.
    same_chance = usual_chance is not None and abs(score.mean - usual_chance) <= NOTICEABLE_LOSS
    timed = cure == NO_CURE or (same_chance and cure.after is None)
    return _Outcome(score, solution.expected_sentences() if timed else None)


class _Search:
    """Tries cures on targets, and remembers each outcome."""

    def __init__(self, targets: Targets, pool: Pool) -> None:
        self._example, self._pool = targets[0], pool
        self._outcomes: dict[tuple[Cure, int | None], _Outcome] = {}
        self._harms: dict[Cure, Harm] = {}

    def best_cures(self, kind: str, candidates: list[tuple[Targets, list[Cure]]]) -> list[ScoredCure]:
        """For each group of targets, the one of its cures that does most for it, if any does something."""
        trials = [(group, _sample_if_many(group), cures) for group, cures in candidates if cures]
        cases = [
            (cure, target) for _, sample, cures in trials for cure in (cures[0].control, *cures) for target in sample
        ]
        self.solve(cases, f"Trying cures ({kind})")
        chosen = []
        for group, sample, cures in trials:
            best = self._best_near(self._best_of(cures, sample), sample)
            if self._helps(best, sample):
                chosen.append((group, best))

        self._check_harm([cure for _, cure in chosen], f"Checking for harm ({kind})")
        found = []
        for group, cure in chosen:
            if len(group) > MOST_TARGETS and self._harms[cure].sample:
                raise TooLargeError(f"Trying one on all {len(group):,} targets is a long job. Choose fewer.")
            self.solve([(each, target) for each in (cure.control, cure) for target in group], f"Trying cures ({kind})")
            if self._helps(cure, group):
                name = group[0].target_name if len(group) == 1 else None
                after, before = self.score(cure, group), self.score(cure.control, group)
                found.append(ScoredCure(name, cure, after, before, self._harms[cure]))
        return found

    def cured_by(self, cures: list[Cure], unlearnable: Targets) -> dict[Cure, list[str]]:
        """The targets that each cure makes learnable, whichever it was found for."""
        affected = {cure: [target for target in unlearnable if not cure.leaves_alone(target)] for cure in cures}
        self.solve([(cure, target) for cure, targets in affected.items() for target in targets], "Comparing cures")
        return {
            cure: [target.target_name for target in targets if self.score(cure, [target]).certain]
            for cure, targets in affected.items()
        }

    def solve(self, cases: Iterable[tuple[Cure, ListedScenario]], activity: str) -> None:
        """Work out the outcomes that are not yet known."""
        wanted = {_key(cure, target): _Case(cure, target, None) for cure, target in cases}
        self._solve([case for key, case in wanted.items() if key not in self._outcomes], activity)

    def score(self, cure: Cure, group: Targets) -> Score:
        certain, worst, mean = zip(*(self._outcomes[_key(cure, target)].score for target in group))
        return Score(all(certain), min(worst), sum(mean) / len(mean))

    def _best_of(self, cures: Sequence[Cure], group: Targets) -> Cure:
        return max(cures, key=lambda cure: self.score(cure, group).rounded)

    def _best_near(self, cure: Cure, group: Targets) -> Cure:
        """Climb from a cure to the best of those like it, so that a level of noise is right to one per cent."""
        while nearby := cure.nearby:
            self.solve([(each, target) for each in nearby for target in group], f"Trying cures ({cure.kind})")
            best = self._best_of([cure, *nearby], group)
            if best == cure:
                break
            cure = best
        return cure

    def _helps(self, cure: Cure, group: Targets) -> bool:
        return self.score(cure, group).rounded > self.score(cure.control, group).rounded

    def _solve(self, cases: list[_Case], activity: str) -> None:
        outcomes = sweep_cases(_outcome_of, cases, [self._example], self._pool, activity)
        for case, outcome in zip(cases, outcomes, strict=True):
            self._outcomes[_key(case.cure, case.scenario)] = outcome

    def _check_harm(self, cures: list[Cure], activity: str) -> None:
        checked = {cure: self._targets_to_check(cure) for cure in dict.fromkeys(cures)}
        affected = {
            cure: [target for target in targets if not cure.leaves_alone(target)] for cure, targets in checked.items()
        }
        self.solve([(cure.control, target) for cure in checked for target in affected[cure]], activity)
        cases = []
        for cure in checked:
            for target in distinct_scenarios(affected[cure])[0]:
                usual = self._outcomes[_key(cure.control, target)].score.mean
                known = self._outcomes.get(_key(cure, target))
                lacks_time = known and cure.after is None and abs(known.score.mean - usual) <= NOTICEABLE_LOSS
                if not known or lacks_time:
                    cases.append(_Case(cure, target, usual))
        self._solve(cases, activity)
        for cure, targets in checked.items():
            sample = len(targets) if len(targets) < len(self._every_target) else None
            self._harms[cure] = self._harm_to(affected[cure], cure, sample)

    def _harm_to(self, targets: Targets, cure: Cure, sample: int | None) -> Harm:
        harm = Harm({}, {}, sample)
        for target in targets:
            usual, cured = self._outcomes[_key(cure.control, target)], self._outcomes[_key(cure, target)]
            loss = usual.score.mean - cured.score.mean
            if loss > NOTICEABLE_LOSS:
                harm.losses[target.target_name] = loss
            elif cured.sentences and usual.sentences is not None:
                delay = float(cured.sentences - usual.sentences)
                if delay > NOTICEABLE_DELAY * usual.sentences:
                    harm.delays[target.target_name] = delay
        return harm

    def _targets_to_check(self, cure: Cure) -> Targets:
        """Every target, unless that is a long job."""
        everyone = self._every_target
        if len(everyone) <= MOST_TARGETS:
            return everyone
        sample = evenly_spaced(everyone, FEW_TARGETS)
        work = work_of(cure.applied(self._example), cure.after)
        affected = {equivalent_target(target) for target in everyone if not cure.leaves_alone(target)}
        return everyone if work * len(affected) <= MOST_WORK_UNASKED else sample

    @cached_property
    def _every_target(self) -> Targets:
        """Each hears its own language, even if the target under repair is given by an input."""
        targets = self._example.space.default_targets().tolist()
        return [replace(self._example, target=target, input=None) for target in targets]


def _sample_if_many(group: Targets) -> Targets:
    return evenly_spaced(group, FEW_TARGETS) if len(group) > MOST_TARGETS else group


def _key(cure: Cure, scenario: ListedScenario) -> tuple[Cure, int | None]:
    return cure, equivalent_target(scenario)
