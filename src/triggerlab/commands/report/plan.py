"""What a report covers: which targets get detail, and which are only summarised."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain, is_solvable
from triggerlab.analyses.sweep import solving_steps
from triggerlab.commands.report.recipe import recipe
from triggerlab.commands.shared.loading import SpaceLike, load, load_learner, load_listed, several
from triggerlab.commands.shared.study import Learners, Targets, plan
from triggerlab.commands.shared.targets import EVERY_TARGET, chosen_targets
from triggerlab.core.learner import Learner
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.parallel import Pool

MOST_DETAILED = 64
_MOST_DETAILED_UNASKED = 48
_FEW = 8
# In the units of analyses.sweep: roughly nanoseconds.
_MOST_SUMMARY_STEPS = 4e10
_MOST_DETAIL_STEPS = 2e8


@dataclass(frozen=True, eq=False, kw_only=True)
class Coverage:
    """The learner that the page follows is the first of `learners`."""

    loaded: Space | RankingSpace
    learners: list[Learner]
    success: str
    seed: int
    pool: Pool
    summarised: list[ListedScenario]
    detailed: list[ListedScenario]
    steps: float  # what solving one target takes
    typed_space: SpaceLike
    typed_learners: list[Any]

    @property
    def space(self) -> Space:
        return self.detailed[0].space

    @property
    def is_whole(self) -> bool:
        """Whether every target gets detail."""
        return {scenario.target for scenario in self.detailed} >= set(self.space.default_targets().tolist())

    def spelled(self, scenarios: list[ListedScenario]) -> list[str] | None:
        """Their targets, as the commands take them."""
        everyone = [scenario.target for scenario in scenarios] == self.space.default_targets().tolist()
        if not everyone:
            return [scenario.target_name for scenario in scenarios]
        # Without a target, a tableau file's own winners would be heard.
        return [EVERY_TARGET] if isinstance(self.loaded, RankingSpace) and self.loaded.input else None

    @property
    def question(self) -> dict[str, Any]:
        """The options that put the page's question to another command."""
        return {"target": self.spelled(self.detailed), "learner": self.learners[0], "success": self.success}

    def command(self, name: str, **options: Any) -> str:
        """The command for these options, with the space and learners as they were typed, and without defaults."""
        typed = {id(learner): spec for learner, spec in zip(self.learners, self.typed_learners)}
        learners = [typed.get(id(learner), learner) for learner in several(options.get("learner"))]
        success = None if options.get("success") == "language" else options.get("success")
        options |= {"learner": None if learners == ["tla"] else learners, "success": success}
        return recipe(name, self.typed_space, **options)


def cover(space: SpaceLike, target: Targets, learner: Learners, success: str, seed: int, pool: Pool) -> Coverage:
    loaded, typed = load(space), several(learner) or ["tla"]
    listed, learners = load_listed(loaded), [load_learner(each) for each in typed]
    chosen, everyone = chosen_targets(listed, target), listed.default_targets().tolist()
    if several(target) and not chosen:  # --target all
        chosen = everyone
    if len(chosen) > MOST_DETAILED:
        raise TooLargeError(
            f"A report gives detail for at most {MOST_DETAILED} targets, and this is {len(chosen):,}. "
            "Choose fewer, or leave out --target: the rest are still summarised."
        )
    example = listed.names[(chosen or everyone)[0]]
    first = plan(loaded, target=example, learner=learners, success=success, simulated=True).scenarios[0]
    if not is_solvable(first):
        spec = learners[0].spec
        raise TriggerlabError(
            f"A report follows its first learner's exact chain, and {spec} has none on {listed.name}. "
            f"Give --learner tla --learner {spec} to compare the two, or use `simulate`."
        )
    steps = solving_steps(SolvedChain(replace(first)))
    detailed = chosen or _default_detail(listed, everyone, steps)
    affordable = steps * len(np.unique(listed.language_of[everyone])) <= _MOST_SUMMARY_STEPS
    summarised = dict.fromkeys([*everyone, *detailed]) if affordable else detailed
    return Coverage(
        loaded=loaded,
        learners=learners,
        success=first.success,
        seed=seed,
        pool=pool,
        summarised=[replace(first, target=each) for each in summarised],
        detailed=[replace(first, target=each) for each in detailed],
        steps=steps,
        typed_space=space,
        typed_learners=typed,
    )


def _default_detail(space: Space, everyone: list[int], steps: float) -> list[int]:
    """Every target if they are few and quick; otherwise those with aliases, or else an even selection."""
    if len(everyone) <= _FEW or (
        len(everyone) <= _MOST_DETAILED_UNASKED and steps * len(everyone) <= _MOST_DETAIL_STEPS
    ):
        return everyone
    evenly = [everyone[k] for k in np.linspace(0, len(everyone) - 1, _FEW // 2).astype(int)]
    return list(dict.fromkeys(space.aliases.values()))[:_FEW] or evenly
