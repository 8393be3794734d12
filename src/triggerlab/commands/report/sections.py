"""The report's sections. Each calls the function behind a command, and names that command."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import polars as pl

from triggerlab.analyses.learnability import explain
from triggerlab.analyses.noise import LEVELS, NoiseCurves, work_of_curve
from triggerlab.analyses.traps import SUPERSET
from triggerlab.analyses.verdicts import Reasons, Verdict
from triggerlab.analyses.work import A_SECOND
from triggerlab.commands.change.command import change
from triggerlab.commands.noise import words as noise_words
from triggerlab.commands.noise.command import noise
from triggerlab.commands.repair.command import omissions, repair_of
from triggerlab.commands.repair.words import Advice
from triggerlab.commands.report import charts
from triggerlab.commands.report.coverage import Coverage
from triggerlab.commands.shared.result import Result
from triggerlab.commands.simulate.command import simulate
from triggerlab.commands.smoothness.command import smoothness
from triggerlab.commands.triggers import words as trigger_words
from triggerlab.commands.triggers.command import triggers
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.errors import TriggerlabError
from triggerlab.views.document import Block, Note
from triggerlab.views.report.page import EXACT, SAMPLED, Section
from triggerlab.views.wording import start_phrase

RUNS, SENTENCES = 100, 10_000  # of the comparison, unless others are given

_FEWER_LEVELS = (0, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_SAMPLED_LEVELS = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3)
_AFTER = 300
_AFTER_IF_UNLISTED = 3_000
_SOME_NOISE = 0.1
_MOST_WORK = 10 * A_SECOND  # for one section
_MOST_HARM_WORK = 1.25 * A_SECOND  # to check one cure on every target, of the dozen or so that a page may have
_SOLVES_A_REPAIR = 100
_GENERATIONS = 30
_MOST_GRAMMARS_PLOTTED = 5_000


def section_or_reason(make: Callable[..., Section], *arguments: Any) -> Section:
    """The section or, if its analysis has no meaning here or is past a limit, the reason."""
    try:
        return make(*arguments)
    except TriggerlabError as refusal:
        return Section(omission=str(refusal))


def noise_section(cover: Coverage) -> Section:
    if cover.space.size == 1:
        return Section(omission="Noise comes from other grammars, and there are none here.")
    a_level = len(cover.detailed) * _work_of_a_level(cover)
    affordable = [levels for levels in (LEVELS, _FEWER_LEVELS) if len(levels) * a_level <= _MOST_WORK]
    if not affordable:
        return _too_long(cover.command("noise", **cover.question))
    levels = affordable[0]
    # Every level of noise allows the same moves. If one cannot rescue the farthest start, a random start shows more.
    curves = partial(noise, cover.loaded, seed=cover.seed, workers=cover.pool.workers)
    rescued = curves(**cover.question, noise=_SOME_NOISE, after=_AFTER).summary["probability"]
    options = {**cover.question, "start": None if rescued.sum() else "random", "after": _AFTER}
    options["noise"] = None if levels is LEVELS else levels
    result = curves(**options)
    start = start_phrase(result.scenario["start"])
    each, [mean] = (charts.noise_curves(levels, part, start) for part in (result.curves[0], result.curves[0].overall))
    chart = charts.noise_chart(levels, each, mean if len(each) > 1 else None)
    return Section(result.blocks(), cover.command("noise", **options, seed=result.seed), _method_of(result), chart)


def escape_section(cover: Coverage, verdicts: Sequence[Verdict], runs: int, sentences: int | None) -> Section:
    """In a theory too large to list, so few succeed from far away that learners begin in a trap near their target."""
    levels, after = _SAMPLED_LEVELS, sentences or _AFTER_IF_UNLISTED
    results, commands, curves = [], [], []
    for place, scenario in enumerate(cover.detailed):
        trap = _trap_to_escape(explain(scenario, verdicts[place])) if verdicts else None
        options: dict[str, Any] = cover.question | {"target": scenario.target_name, "start": trap or "random"}
        options |= {"noise": levels, "after": after, "runs": runs, "seed": cover.seed}
        results.append(result := noise(cover.space, **options, workers=cover.pool.workers))
        commands.append(cover.command("noise", **options))
        start = f"a trap ({cover.labels.short(trap)})" if trap else "a random start"
        curves += charts.noise_curves(levels, result.curves[0], start)

    together = NoiseCurves(np.concatenate([result.curves[0].probability for result in results]), runs)
    names = cover.labels.shorts(scenario.target_name for scenario in cover.detailed)
    finding = noise_words.verdict(cover.space.name, cover.learners[0].spec, names, levels, after, together)
    origin = "in a trap near their target, where it has one" if verdicts else "at random"
    best = noise_words.best_table(pl.concat(result.best for result in results), levels[0])
    method = (
        f"Success is the share of {runs:,} simulated learners a level that hold a successful grammar. The best of many "
        "samples flatters, so noise must help by more than their error."
    )
    caveats = cover.detailed[0].at_noise(levels[-1]).noise_notices
    blocks: list[Block] = [f"{finding} Learners begin {origin}.", best, Note(" ".join([method, *caveats]))]
    return Section(blocks, "\n".join(commands), SAMPLED, charts.noise_chart(levels, curves, None))


def _trap_to_escape(reasons: Reasons) -> str | None:
    """The nearest, and if possible not a superset: noise drives a learner towards those, and seldom out of them."""
    traps = [kind.nearest for kind in reasons.traps]
    return min(traps, key=lambda trap: (trap.kind == SUPERSET, len(trap.differences))).example if traps else None


def smoothness_section(cover: Coverage) -> Section:
    target = cover.targets if len(cover.listed.default_targets()) > _MOST_GRAMMARS_PLOTTED else None
    result = smoothness(cover.loaded, target=target)
    command = cover.command("smoothness", target=target)
    return Section(result.blocks(), command, data=charts.smoothness_chart(result.summary, cover.labels))


def trigger_section(cover: Coverage) -> Section:
    """For the whole space if it is listed and all is heard. Otherwise each target's values have rows, folded away."""
    is_by_target = bool(cover.without) or not cover.is_listed
    options: dict[str, Any] = {"target": cover.targets, "without": cover.without} if is_by_target else {}
    blocks = trigger_words.summary_blocks(triggers(cover.space, **options).tables, every_value=True)
    return Section(blocks, cover.command("triggers", **options), is_folded=is_by_target)


def repair_section(cover: Coverage, unlearnable: int) -> Section:
    command = cover.command("repair", **cover.question)
    if cover.work * _SOLVES_A_REPAIR * unlearnable > _MOST_WORK:
        return _too_long(command)
    result = repair_of(cover.space, cover.pool, most_work=_MOST_HARM_WORK, **cover.question)
    found = result.found
    blocks = Advice(found, result.study.scenarios).blocks(every_cure=True)
    if found.defaults_only:
        return Section(blocks, command, "harm to named grammars only")
    blocks += map(Note, omissions(found, cover.space.name))
    rows = {"targetOfRow": [each.target and cover.labels.short(each.target) for each in found.cures]}
    if any(each.harm.sample for each in found.cures):
        longer = Note("The command below takes longer, and checks every target where that is under a minute's work.")
        return Section([*blocks, longer], command, "some harm from a sample", rows)
    return Section(blocks, command, EXACT, rows if found.cures else None)


def comparison_section(cover: Coverage, runs: int, sentences: int) -> Section:
    """In a theory too large to list, few learners set every parameter, so a second chart shows how near they come."""
    options = {**cover.question, "learner": cover.compared, "runs": runs, "sentences": sentences, "seed": cover.seed}
    result = simulate(cover.loaded, **options, development=not cover.is_listed, workers=cover.pool.workers)
    chart = None if result.checkpoints.is_empty() else charts.comparison_chart(result.checkpoints)
    commands = [cover.command("simulate", **options)]
    if chart and not cover.is_listed:
        chart["progress"] = charts.progress_chart(result.development)
        commands.append(cover.command("simulate", **options, development=True))
    return Section(replace(result, shown="summary").blocks(), "\n".join(commands), SAMPLED, chart)


def change_section(cover: Coverage, population: Any, asked: bool) -> Section:
    options = {"population": population, "learner": cover.learners[0]}
    # A mixed population is heard much as noise is.
    if not asked and cover.space.size > 1 and _GENERATIONS * _work_of_a_level(cover) > _MOST_WORK:
        return _too_long(cover.command("change", **options))
    result = change(cover.space, **options, generations=_GENERATIONS, seed=cover.seed, workers=cover.pool.workers)
    chart = charts.change_chart(result.lines)
    return Section(result.blocks(), cover.command("change", **options, seed=result.seed), _method_of(result), chart)


def _work_of_a_level(cover: Coverage) -> float:
    return work_of_curve(cast(ListedScenario, cover.detailed[0]), [_SOME_NOISE], _AFTER)


def _method_of(result: Result) -> str:
    return EXACT if result.seed is None else SAMPLED


def _too_long(command: str) -> Section:
    return Section(command=command, omission="It would take too long for a report. Its own command gives it.")
