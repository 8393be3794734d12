"""Of the cures tried, the best of each kind for each unlearnable target, and what it costs the other targets."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from triggerlab.analyses.cures import (
    NO_CURE,
    Cure,
    CuresFound,
    Harm,
    Score,
    ScoredCure,
    added_forms,
    default_values,
    freezes,
    noise_levels,
)
from triggerlab.analyses.many_scenarios import (
    FEW_TARGETS,
    MOST_WORK_UNASKED,
    equivalent_target,
    solve_cases,
)
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.trials import Targets, Trial, effects_in, scores_in, survey, trials_of
from triggerlab.analyses.work import work_of
from triggerlab.core.learner import NoChainError
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array, evenly_spaced
from triggerlab.support.errors import TooLargeError
from triggerlab.support.parallel import Pool

MOST_TARGETS = 64  # past this, cures are sought only for all at once, and are chosen on a few of them

Answer = TypeVar("Answer")


def find_cures(
    targets: Sequence[Scenario], until: int, after: int, pool: Pool, most_work: float = math.inf
) -> CuresFound:
    """In a space of any size. The scenarios start at random, and differ only in their targets and inputs.

    A freeze lasts `until` sentences, and noise is judged `after` that many. A caller that is in a hurry can lower the
    `most_work` that checking one cure on every target may take.
    """
    if not targets[0].space.can_be_listed:
        from triggerlab.analyses.theory.cures import find_default_cures  # which loads the diagrams' library

        return find_default_cures(targets)
    return _listed_cures(cast(Targets, targets), until, after, pool, most_work)


def _listed_cures(targets: Targets, until: int, after: int, pool: Pool, most_work: float) -> CuresFound:
    search = _Search(targets, pool, min(most_work, MOST_WORK_UNASKED))
    safety = search.survey(targets)
    scores = {target: search.score(NO_CURE, [target]) for target in targets}
    unlearnable = [target for target in targets if not scores[target].certain]
    one_by_one = len(unlearnable) <= MOST_TARGETS
    groups: list[Targets] = [targets] if len(unlearnable) > 1 else []
    if one_by_one:
        groups += [[target] for target in unlearnable]

    space, learner = targets[0].space, targets[0].learner
    candidates: dict[str, Callable[[Targets], Iterable[Cure]]] = {
        "default": lambda group: _default_values(group[0], safety if group is targets else search.survey(group)),
        "freeze": lambda group: freezes(space, learner, until),
        "form": lambda group: added_forms(replace(group[0])) if len(group) == 1 else [],
        "noise": lambda group: [] if group[0].models.all() else noise_levels(after),
    }
    chosen, untried = [], {}
    for kind, cures_for in candidates.items():
        try:
            chosen += search.best_cures(kind, [(group, list(cures_for(group))) for group in groups])
        except (NoChainError, TooLargeError) as refusal:
            untried[kind] = str(refusal)
    harms, refusals = search.harms([cure for _, cure in chosen])
    untried |= refusals
    found = search.keep_helpful([(group, cure) for group, cure in chosen if cure.kind not in untried], harms)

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


def _default_values(target: ListedScenario, safety: Array) -> list[Cure]:
    held, _ = SolvedChain(NO_CURE.apply_to(target)).states.beginnings()
    return default_values(target.space, held, safety)


class _Search:
    """Tries cures on targets, and remembers each score."""

    def __init__(self, targets: Targets, pool: Pool, most_work: float) -> None:
        self._asked, self._example, self._pool, self._most_work = targets, targets[0], pool, most_work
        self._scores: dict[tuple[Cure, Hashable], Score] = {}

    def survey(self, group: Targets) -> Array:
        """Score some targets with no cure. Gives how safe each start is for the target that it serves worst."""
        trials = trials_of(list({_key(NO_CURE, target): target for target in group}.values()), [NO_CURE])
        least = np.array(np.inf)
        answers = solve_cases(survey, trials, group[:1], self._pool, "Solving")
        for trial, (scores, safety) in zip(trials, answers, strict=True):
            self._scores.update(zip((_key(NO_CURE, target) for target in trial.targets), scores))
            least = np.minimum(least, safety)
        return least

    def best_cures(self, kind: str, candidates: list[tuple[Targets, list[Cure]]]) -> list[tuple[Targets, Cure]]:
        """For each group of targets, the one of its cures that does most for it, if any does something."""
        trials = [(group, _sample_if_many(group), cures) for group, cures in candidates if cures]
        cases = [
            (cure, target) for _, sample, cures in trials for cure in (cures[0].control, *cures) for target in sample
        ]
        self.solve(cases, f"Trying cures ({kind})")
        chosen = []
        for group, sample, cures in trials:
            best = self._best_near(self._best_of(cures, sample), sample)
            if not self._helps(best, sample):
                continue
            if len(group) > MOST_TARGETS and self._is_long_on_all(best):
                raise TooLargeError(f"Trying one on all {len(group):,} targets is a long job. Choose fewer.")
            chosen.append((group, best))
        return chosen

    def harms(self, cures: list[Cure]) -> tuple[dict[Cure, Harm], dict[str, str]]:
        """Each cure's harm, on every target unless that is a long job; and why some kinds have no exact answer."""
        harms, affected, refusals = {}, {}, {}
        for cure in dict.fromkeys(cures):
            try:
                is_sampled = self._is_long_on_all(cure)
            except (NoChainError, TooLargeError) as refusal:
                refusals[cure.kind] = str(refusal)
                continue
            checked = evenly_spaced(self._every_target, FEW_TARGETS) if is_sampled else self._every_target
            harms[cure] = Harm(sample=len(checked) if is_sampled else None)
            affected[cure] = [target for target in checked if not cure.leaves_alone(target)]

        cases = [(cure, target) for cure, targets in affected.items() for target in targets]
        effects = dict(self._try(effects_in, cases, "Checking for harm"))
        for cure, target in cases:
            effect = effects[_key(cure, target)]
            if isinstance(effect, str):
                refusals[cure.kind] = effect
                continue
            self._scores[_key(cure, target)] = effect.score
            self._scores[_key(cure.control, target)] = effect.usual
            if effect.loss:
                harms[cure].losses[target.target_name] = effect.loss
            if effect.delay:
                harms[cure].delays[target.target_name] = effect.delay
        return harms, refusals

    def keep_helpful(self, chosen: list[tuple[Targets, Cure]], harms: dict[Cure, Harm]) -> list[ScoredCure]:
        """Those that help their whole group, and not just the sample that they were chosen on."""
        cases = [(each, target) for group, cure in chosen for each in (cure.control, cure) for target in group]
        self.solve(cases, "Judging cures")
        found = []
        for group, cure in chosen:
            if self._helps(cure, group):
                name = group[0].target_name if len(group) == 1 else None
                after, before = self.score(cure, group), self.score(cure.control, group)
                starts = int(group[0].space.fitting(cure.values).sum())
                found.append(ScoredCure(name, cure, after, before, harms[cure], starts))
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
        """Work out the scores that are not yet known."""
        unknown = [(cure, target) for cure, target in cases if _key(cure, target) not in self._scores]
        self._scores.update(self._try(scores_in, unknown, activity))

    def score(self, cure: Cure, group: Targets) -> Score:
        certain, worst, mean = zip(*(self._scores[_key(cure, target)] for target in group))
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

    def _try(
        self,
        question: Callable[[Trial], Sequence[Sequence[Answer]]],
        cases: list[tuple[Cure, ListedScenario]],
        activity: str,
    ) -> Iterator[tuple[tuple[Cure, Hashable], Answer]]:
        """Each distinct case's answer. A target's cures are tried together, so that they can share its chain."""
        cures_of: dict[tuple[Hashable, Cure | None], tuple[ListedScenario, list[Cure]]] = {}
        for (cure, language), target in {_key(cure, target): target for cure, target in cases}.items():
            # These share nothing. Apart, they can go to different cores, and a changed space is built only once.
            alone = cure if cure.added or cure.noise else None
            cures_of.setdefault((language, alone), (target, []))[1].append(cure)
        targets_of: dict[tuple[Cure, ...], list[ListedScenario]] = {}
        for target, cures in cures_of.values():
            targets_of.setdefault(tuple(cures), []).append(target)

        trials = [trial for cures, targets in targets_of.items() for trial in trials_of(targets, cures)]
        answers = solve_cases(question, trials, [self._example], self._pool, activity)
        for trial, of_trial in zip(trials, answers, strict=True):
            for cure, of_cure in zip(trial.cures, of_trial, strict=True):
                yield from zip((_key(cure, target) for target in trial.targets), of_cure, strict=True)

    def _is_long_on_all(self, cure: Cure) -> bool:
        everyone = self._every_target
        if len(everyone) <= MOST_TARGETS:
            return False
        affected = {equivalent_target(target) for target in everyone if not cure.leaves_alone(target)}
        return work_of(cure.apply_to(self._example), cure.after) * len(affected) > self._most_work

    @cached_property
    def _every_target(self) -> Targets:
        """Those that were not asked about hear their own languages."""
        asked = {each.target: each for each in self._asked}
        plain = replace(self._example, input=None, later=())
        targets = [target for target in plain.space.default_targets().tolist() if not plain.hears_nothing_from(target)]
        return [asked.get(target) or plain.with_target(target) for target in targets]


def _sample_if_many(group: Targets) -> Targets:
    return evenly_spaced(group, FEW_TARGETS) if len(group) > MOST_TARGETS else group


def _key(cure: Cure, scenario: ListedScenario) -> tuple[Cure, Hashable]:
    return cure, (equivalent_target(scenario), scenario.input, scenario.later)
