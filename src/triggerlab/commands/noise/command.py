"""`noise`: success against the level of noise, and the best level."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.many_scenarios import refuse_if_long, too_many_targets
from triggerlab.analyses.noise import LEVELS, NoiseCurves, simulated_curves, solved_curves, work_of_curve
from triggerlab.analyses.outcomes import is_solvable
from triggerlab.commands.noise import words
from triggerlab.commands.shared.columns import unvaried
from triggerlab.commands.shared.inputs import Inputs
from triggerlab.commands.shared.loading import Several, SpaceLike, load, load_learners, several
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result, whole_table
from triggerlab.commands.shared.scenario_options import Without
from triggerlab.commands.shared.study import (
    Counts,
    Learners,
    Study,
    Targets,
    chosen_seed,
    plan,
    seed_notice,
    sentence_counts,
)
from triggerlab.core.learner import Learner
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_tableaux, in_listed_space
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.catalogue import DEFAULT_LEARNER
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.support.specs import read_count, read_share
from triggerlab.views.document import Block
from triggerlab.views.panels import Panels
from triggerlab.views.wording import start_phrase

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_USUAL_SENTENCES = 300
_MOST_SIMULATED_UNASKED = 64

EXAMPLES = (
    "noise v2 --plot noise.png",
    "noise v2 --target L5 --after 300 --after 3000",
    "noise colag --target english --noise-model foreign",
)
OPTIONS = {
    "noise": option(list[str], "X", "A level to try, as 0.08 or 8%. Repeatable; by default 0 to 50% in steps of 1%."),
    "start": option(str, "S", "As in learnability; by default farthest, or random where that has no meaning."),
}


@command(OPTIONS)
def noise(
    space: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = DEFAULT_LEARNER,
    start: str | int | None = None,
    success: str = "language",
    noise: Several[float | str] | None = None,
    noise_model: str = "speakers",
    input: Inputs = None,
    without: Without = None,
    after: Counts = _USUAL_SENTENCES,
    runs: int | str = 200,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
) -> "Noise":
    """The chance of success `after` some sentences at each level of `noise`, by default 0 to 50% in steps of 1%.

    The start is the farthest, unless a learner has weights or ranking values, which start equal, or there
    is no target to be far from. Every learner hears every sentence, even with no noise. One with no exact chain
    is simulated, with `runs` learners a level.
    """
    loaded, learners, targets = load(space), load_learners(learner), several(target)
    if start is None:
        start = _usual_start(loaded, learners, has_target=bool(targets), has_input=input is not None)
    study = plan(
        loaded,
        target=targets,
        learner=learners,
        start=start,
        success=success,
        noise_model=noise_model,
        input=input,
        without=without,
        simulated=True,
    )
    levels = sorted({read_share("--noise", level) for level in several(noise)}) or list(LEVELS)
    times, count = sentence_counts(after) or [_USUAL_SENTENCES], read_count("--runs", runs, least=1)
    drawn = chosen_seed(seed)
    solvable = [_solvable_scenarios(scenarios, levels, times[-1], chosen=study.chosen) for scenarios in study.columns]
    with Pool(workers, scheduler).holding(study.scenarios[0].space) as pool:
        curves = [
            solved_curves(listed, levels, times, pool)
            if listed
            else simulated_curves(scenarios, levels, times, pool, runs=count, seed=drawn)
            for scenarios, listed in zip(study.columns, solvable)
        ]
    sampled = not all(solvable)
    notices = (*study.notices, *replace(study.scenarios[0], noise=levels[-1]).noise_notices)
    return Noise(
        study=study,
        levels=levels,
        times=times,
        curves=curves,
        scenario={**study.record, "noise": levels, "after": times, "runs": count if sampled else None},
        seed=drawn if sampled else None,
        labels=study.grammar_labels,
        notices=(*notices, *seed_notice(drawn)) if sampled and seed is None else notices,
    )


def _usual_start(space: GrammarSpace, learners: list[Learner], *, has_target: bool, has_input: bool) -> str:
    if not all(learner.starts_from_grammar for learner in learners):
        return "random"
    if has_target or space.can_be_listed:
        return "farthest"
    # Among grammars too many to list, those that fit an input best are unknown, and so is the farthest from them.
    has_own_input = has_tableaux(space) and space.rankings.input is not None
    return "random" if has_input or has_own_input else "farthest"


def _solvable_scenarios(
    scenarios: list[Scenario], levels: list[float], after: int, *, chosen: bool
) -> list[ListedScenario]:
    """One learner's scenarios if they can be solved, or else none. What is too long or has no meaning is refused."""
    example = scenarios[0]
    if example.learner.needs_tableaux and example.varies:
        raise TriggerlabError("This input has several outputs for a word, so success is not judged. Give a --target.")
    example.at_noise(levels[0])  # refuses a level below 0, as the next line does one above 1
    if not is_solvable(example.at_noise(levels[-1])):
        if not chosen and len(scenarios) > _MOST_SIMULATED_UNASKED:
            raise too_many_targets(example)
        return []
    listed = [scenario for scenario in scenarios if in_listed_space(scenario)]
    if not chosen:
        refuse_if_long(listed, partial(work_of_curve, levels=levels, after=after))
    return listed


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Noise(Result):
    study: Study[Scenario]
    levels: list[float]
    times: list[int]
    curves: list[NoiseCurves]  # one a learner

    @whole_table
    def summary(self) -> pl.DataFrame:
        """A row for each target and level. Simulated rows have `runs` and a 95% interval."""
        frames = []
        for learner, curves in zip(self.study.learners, self.curves):
            target, after, level = np.indices(curves.probability.shape).reshape(3, -1)
            low, high = (bound.ravel() if curves.runs else None for bound in curves.interval)
            columns = {
                "target": pl.Series(self._targets).gather(target),
                "learner": learner.spec,
                "after": np.array(self.times)[after],
                "noise": np.array(self.levels)[level],
                "probability": curves.probability.ravel(),
                **({"runs": curves.runs, "probability_low": low, "probability_high": high} if self.sampled else {}),
            }
            frames.append(pl.DataFrame(columns).drop(self._unvaried))
        return pl.concat(frames, how="vertical_relaxed")

    @whole_table
    def best(self) -> pl.DataFrame:
        """The best of the levels tried, for each target, and for their mean."""
        rows: list[dict[str, object]] = []
        for learner, curves in self._by_learner.items():
            rows += self._best_rows(learner, self._targets, curves)
            if len(self._targets) > 1:
                rows += self._best_rows(learner, [words.MEAN], curves.overall)
        frame = pl.DataFrame(rows).drop(self._unvaried)
        return frame if self.sampled else frame.drop("probability_low", "probability_high")

    @property
    def sampled(self) -> bool:
        return self.seed is not None

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        targets = self.labels.shorts(self._targets)
        verdicts = [
            words.verdict(self.study.space.name, learner, targets, self.levels, self.times[-1], curves)
            for learner, curves in self._by_learner.items()
        ]
        return [
            "\n".join(verdicts),
            words.best_table(self.best, self.levels[0]),
            words.legend(self.study.learners, self.curves, self.levels, self.scenario["start"], self.seed),
        ]

    def plot(self, ax: Panels = None) -> "Figure":
        """Each target's curve and their mean; with several learners or times, the means alone."""
        from triggerlab.commands.noise.figure import noise_figure

        title = f"Noise in {self.study.space.name}, from {start_phrase(self.scenario['start'])}"
        curves = {self.labels.learner(spec): each for spec, each in self._by_learner.items()}
        return noise_figure(ax, self.levels, self.times, self.labels.titles(self._targets), curves, title)

    @cached_property
    def _targets(self) -> list[str]:
        return [scenario.target_name for scenario in self.study.columns[0]]

    @property
    def _unvaried(self) -> list[str]:
        return unvaried(learner=len(self.curves), after=len(self.times))

    @property
    def _by_learner(self) -> dict[str, NoiseCurves]:
        return {learner.spec: curves for learner, curves in zip(self.study.learners, self.curves)}

    def _best_rows(self, learner: str, targets: list[str], curves: NoiseCurves) -> Iterator[dict[str, object]]:
        low, high = curves.interval
        helps = curves.helps
        for (target, time), level in np.ndenumerate(curves.best):
            yield {
                "target": targets[target],
                "learner": learner,
                "after": self.times[time],
                "at_lowest_noise": float(curves.probability[target, time, 0]),
                "best_noise": self.levels[level],
                "probability": float(curves.probability[target, time, level]),
                "probability_low": float(low[target, time, level]),
                "probability_high": float(high[target, time, level]),
                "noise_helps": bool(helps[target, time]),
            }
