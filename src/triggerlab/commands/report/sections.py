"""The report's sections. Each calls the function behind a command, and names that command."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from triggerlab.analyses.noise import LEVELS, sweeping_steps
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.commands.change.command import change
from triggerlab.commands.noise.command import noise
from triggerlab.commands.repair.command import repair
from triggerlab.commands.report import charts
from triggerlab.commands.report.plan import Coverage
from triggerlab.commands.simulate.command import simulate
from triggerlab.commands.smoothness.command import smoothness
from triggerlab.commands.triggers.command import triggers
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.errors import TriggerlabError
from triggerlab.views.report.page import Section

_FEWER_LEVELS = (0, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_AFTER = 300
_MOST_STEPS = 1e10  # for one section, in the units of analyses.sweep
_SOLVES_A_REPAIR = 100
_GENERATIONS = 30
_MOST_GRAMMARS_PLOTTED = 5_000
_RIVALS = ("tla", "tla:greedy=no", "genetic", "variational")
_RANKING_RIVALS = ("tla", "edcd", "gla")


def optional(make: Callable[..., Section], *arguments: Any) -> Section:
    """The section or, if its analysis has no meaning here or is past a limit, the reason."""
    try:
        return make(*arguments)
    except TriggerlabError as refusal:
        return Section(omission=str(refusal))


def noise_section(cover: Coverage) -> Section:
    if len(cover.space) == 1:
        return Section(omission="Noise comes from other grammars, and there are none here.")
    solution, count = SolvedChain(replace(cover.detailed[0])), len(cover.detailed)
    affordable = (
        each for each in (LEVELS, _FEWER_LEVELS) if count * sweeping_steps(solution, len(each), _AFTER) <= _MOST_STEPS
    )
    if not (levels := next(affordable, None)):
        return _too_long(cover.command("noise", **cover.question))
    # Every level of noise allows the same moves. If one cannot rescue the farthest start, a random start shows more.
    sweep = partial(noise, cover.loaded, seed=cover.seed, workers=cover.pool.workers)
    rescued = sweep(**cover.question, noise=0.1, after=_AFTER).summary["probability"]
    options = {**cover.question, "start": None if rescued.sum() else "random", "after": _AFTER}
    options["noise"] = None if levels is LEVELS else levels
    result = sweep(**options)
    chart = charts.noise_chart(levels, result.curves[0], result.scenario["start"])
    return Section(result.blocks(), cover.command("noise", **options, seed=result.seed), result.sampled, chart)


def smoothness_section(cover: Coverage) -> Section:
    target = cover.question["target"] if len(cover.space.default_targets()) > _MOST_GRAMMARS_PLOTTED else None
    result = smoothness(cover.loaded, target=target)
    command = cover.command("smoothness", target=target)
    return Section(result.blocks(), command, data=charts.smoothness_chart(result.summary))


def trigger_section(cover: Coverage) -> Section:
    return Section(triggers(cover.space).blocks(), cover.command("triggers"))


def repair_section(cover: Coverage, unlearnable: int) -> Section:
    command = cover.command("repair", **cover.question)
    if cover.steps * _SOLVES_A_REPAIR * unlearnable > 2 * _MOST_STEPS:
        return _too_long(command)
    return Section(repair(cover.space, **cover.question).blocks(), command)


def comparison_section(cover: Coverage, runs: int, sentences: int) -> Section:
    """The learners that were asked for or, if that is one, some well-known rivals too."""
    first = cover.learners[0]
    rivals = _RANKING_RIVALS if isinstance(cover.loaded, RankingSpace) else _RIVALS
    learners = cover.learners if len(cover.learners) > 1 else [first, *(each for each in rivals if each != first.spec)]
    options = {**cover.question, "learner": learners, "runs": runs, "sentences": sentences, "seed": cover.seed}
    result = simulate(cover.loaded, **options, workers=cover.pool.workers)
    chart = None if result.checkpoints.is_empty() else charts.comparison_chart(result.checkpoints)
    return Section(result.blocks(), cover.command("simulate", **options), sampled=True, data=chart)


def change_section(cover: Coverage, population: Any, asked: bool) -> Section:
    options = {"population": population, "learner": cover.learners[0]}
    if not asked and len(cover.space) > 1:
        solution = SolvedChain(replace(cover.detailed[0]))
        if _GENERATIONS * sweeping_steps(solution, 1, _AFTER) > 4 * _MOST_STEPS:
            return _too_long(cover.command("change", **options))
    result = change(cover.space, **options, generations=_GENERATIONS, seed=cover.seed, workers=cover.pool.workers)
    chart = charts.change_chart(cover.space, result.history, result.leaders)
    return Section(
        result.blocks(), cover.command("change", **options, seed=result.seed), result.seed is not None, chart
    )


def _too_long(command: str) -> Section:
    return Section(command=command, omission="It would take too long for a report. Its own command gives it.")
