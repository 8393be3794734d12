"""What a report covers: which targets get detail, and which are only summarised."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from triggerlab.analyses.outcomes import is_solvable
from triggerlab.analyses.work import A_SECOND, work_of
from triggerlab.commands.report.recipe import recipe
from triggerlab.commands.shared.loading import LearnerLike, SpaceLike, load, load_learners, load_listed, several
from triggerlab.commands.shared.scenario_options import DEFAULTS
from triggerlab.commands.shared.study import Learners, Targets, plan
from triggerlab.commands.shared.targets import EVERY_TARGET, chosen_targets, target_names
from triggerlab.core.learner import Learner
from triggerlab.grammars.capabilities import has_diagrams, has_tableaux, in_listed_space
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.learning.catalogue import RANKING_RIVALS, RIVALS, THEORY_RIVALS
from triggerlab.support.arrays import evenly_spaced
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.parallel import Pool
from triggerlab.views.labels import Labels, labels_in

if TYPE_CHECKING:
    from triggerlab.grammars.theory.scenario import TheoryScenario

MOST_DETAILED = 64
_MOST_DETAILED_UNASKED = 48
_FEW = 8
_FEW_IN_A_THEORY = 4
_MOST_SUMMARY_WORK = 40 * A_SECOND
_MOST_DETAIL_WORK = 0.2 * A_SECOND  # to solve them once; detail takes many times that


@dataclass(frozen=True, eq=False, kw_only=True)
class Coverage:
    """The learner that the page follows is the first of `learners`."""

    loaded: Space | RankingSpace | TheorySpace
    learners: list[Learner]
    success: str
    seed: int
    pool: Pool
    targets: list[str] | None  # those in detail, as the commands take them
    labels: Labels
    typed_space: SpaceLike
    typed_learners: list[LearnerLike]

    @property
    def compared(self) -> list[Learner | str]:
        """The learners that were asked for or, if that is one, some well-known rivals too."""
        if len(self.learners) > 1:
            return list(self.learners)
        rivals = RANKING_RIVALS if has_tableaux(self.loaded) else THEORY_RIVALS if has_diagrams(self.loaded) else RIVALS
        return [*self.learners, *(each for each in rivals if each != self.learners[0].spec)]

    @property
    def question(self) -> dict[str, Any]:
        """The options that put the page's question to another command."""
        return {"target": self.targets, "learner": self.learners[0], "success": self.success}

    def command(self, name: str, **options: Any) -> str:
        """The command for these options, with the space and learners as they were typed, and without defaults."""
        typed = {id(learner): spec for learner, spec in zip(self.learners, self.typed_learners)}
        learners = [typed.get(id(learner), learner) for learner in several(options.get("learner"))]
        success = None if options.get("success") == "language" else options.get("success")
        options |= {"learner": None if learners == [DEFAULTS["learner"]] else learners, "success": success}
        return recipe(name, self.typed_space, **options)


@dataclass(frozen=True, eq=False, kw_only=True)
class ListedCoverage(Coverage):
    summarised: list[ListedScenario]
    detailed: list[ListedScenario]
    summarised_targets: list[str] | None  # as the commands take them
    work: float  # of solving one target

    @property
    def space(self) -> Space:
        return self.detailed[0].space

    @property
    def is_whole(self) -> bool:
        """Whether every target gets detail."""
        return {scenario.target for scenario in self.detailed} >= set(self.space.default_targets().tolist())


@dataclass(frozen=True, eq=False, kw_only=True)
class TheoryCoverage(Coverage):
    space: TheorySpace
    scenarios: "list[TheoryScenario]"


def cover(space: SpaceLike, target: Targets, learner: Learners, success: str, seed: int, pool: Pool) -> Coverage:
    """All that a report covers whatever its kind of space. `cover_listed` or `cover_theory` then adds the targets."""
    loaded, typed = load(space), several(learner) or [DEFAULTS["learner"]]
    return Coverage(
        loaded=loaded,
        learners=load_learners(typed),
        success=success.casefold(),
        seed=seed,
        pool=pool,
        targets=target_names(target) or None,
        labels=Labels(),
        typed_space=space,
        typed_learners=typed,
    )


def cover_theory(asked: Coverage, space: TheorySpace) -> TheoryCoverage:
    """The targets that were asked for, or else the first few that the theory names."""
    study = plan(space, target=asked.targets, learner=asked.learners, success=asked.success, simulated=True)
    everyone = cast("list[TheoryScenario]", study.columns[0])
    scenarios = everyone if asked.targets else everyone[:_FEW_IN_A_THEORY]
    _check_number(len(scenarios))
    targets = asked.targets if len(scenarios) == len(everyone) else [each.target_name for each in scenarios]
    common = vars(replace(asked, targets=targets, labels=study.grammar_labels))
    return TheoryCoverage(**common, space=space, scenarios=scenarios)


def cover_listed(asked: Coverage) -> ListedCoverage:
    loaded, learners, target, success = asked.loaded, asked.learners, asked.targets, asked.success
    listed = load_listed(loaded)
    chosen, everyone = chosen_targets(listed, target), listed.default_targets().tolist()
    if target and not chosen:  # --target all
        chosen = everyone
    _check_number(len(chosen))
    example = listed.names[(chosen or everyone)[0]]
    first = plan(loaded, target=example, learner=learners, success=success, simulated=True).scenarios[0]
    if not (in_listed_space(first) and is_solvable(first)):
        spec = learners[0].spec
        raise TriggerlabError(
            f"A report follows its first learner's exact chain, and {spec} has none on {listed.name}. "
            f"Give --learner {DEFAULTS['learner']} --learner {spec} to compare the two, or use `simulate`."
        )
    work = work_of(first)
    detailed = chosen or _default_detail(listed, everyone, work)
    affordable = work * len(np.unique(listed.language_of[everyone])) <= _MOST_SUMMARY_WORK
    summarised = list(dict.fromkeys([*everyone, *detailed])) if affordable else detailed
    labels = labels_in(listed, target or ())

    def scenario_of(grammar: int) -> ListedScenario:
        return replace(first, target=grammar, given_name=labels.given.get(listed.names[grammar], ""))

    def spelled(grammars: list[int]) -> list[str] | None:
        if grammars != everyone:
            return [labels.typed(listed.names[grammar]) for grammar in grammars]
        # Without a target, a tableau file's own winners would be heard.
        return [EVERY_TARGET] if has_tableaux(loaded) and loaded.rankings.input else None

    return ListedCoverage(
        **vars(replace(asked, targets=spelled(detailed), labels=labels)),
        summarised=list(map(scenario_of, summarised)),
        detailed=list(map(scenario_of, detailed)),
        summarised_targets=spelled(summarised),
        work=work,
    )


def _check_number(targets: int) -> None:
    if targets > MOST_DETAILED:
        raise TooLargeError(
            f"A report gives detail for at most {MOST_DETAILED} targets, and this is {targets:,}. "
            "Choose fewer, or leave out --target."
        )


def _default_detail(space: Space, everyone: list[int], work: float) -> list[int]:
    """Every target if they are few and quick; otherwise those with aliases, or else an even selection."""
    all_are_quick = len(everyone) <= _MOST_DETAILED_UNASKED and work * len(everyone) <= _MOST_DETAIL_WORK
    if len(everyone) <= _FEW or all_are_quick:
        return everyone
    with_aliases = list(dict.fromkeys(space.aliases.values()))
    return with_aliases[:_FEW] or evenly_spaced(everyone, _FEW // 2)
