"""The report's sections. Each calls the function behind a command, and names that command."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from triggerlab.analyses.noise import LEVELS, work_of_curve
from triggerlab.analyses.work import A_SECOND
from triggerlab.commands.change.command import change
from triggerlab.commands.noise.command import noise
from triggerlab.commands.repair import words as repair_words
from triggerlab.commands.repair.command import listed_repair
from triggerlab.commands.report import charts
from triggerlab.commands.report.plan import Coverage, ListedCoverage
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import plan
from triggerlab.commands.simulate.command import simulate
from triggerlab.commands.smoothness.command import smoothness
from triggerlab.commands.triggers.command import triggers
from triggerlab.support.errors import TriggerlabError
from triggerlab.views.document import Note, with_tables
from triggerlab.views.report.page import EXACT, SAMPLED, Section
from triggerlab.views.wording import start_phrase

RUNS, SENTENCES = 100, 10_000  # of the comparison, unless others are given

_FEWER_LEVELS = (0, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_AFTER = 300
_SOME_NOISE = 0.1
_MOST_WORK = 10 * A_SECOND  # for one section
_MOST_HARM_WORK = 1.25 * A_SECOND  # to check one cure on every target, of the dozen or so that a page may have
_SOLVES_A_REPAIR = 100
_GENERATIONS = 30
_MOST_GRAMMARS_PLOTTED = 5_000


def optional(make: Callable[..., Section], *arguments: Any) -> Section:
    """The section or, if its analysis has no meaning here or is past a limit, the reason."""
    try:
        return make(*arguments)
    except TriggerlabError as refusal:
        return Section(omission=str(refusal))


def method_of(result: Result) -> str:
    return EXACT if result.seed is None else SAMPLED


def readable(section: Section, cover: Coverage) -> Section:
    return replace(section, blocks=with_tables(section.blocks, cover.labels.readable))


def noise_section(cover: ListedCoverage) -> Section:
    if len(cover.space) == 1:
        return Section(omission="Noise comes from other grammars, and there are none here.")
    a_level = len(cover.detailed) * work_of_curve(cover.detailed[0], [_SOME_NOISE], _AFTER)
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
    return Section(result.blocks(), cover.command("noise", **options, seed=result.seed), method_of(result), chart)


def smoothness_section(cover: ListedCoverage) -> Section:
    target = cover.question["target"] if len(cover.space.default_targets()) > _MOST_GRAMMARS_PLOTTED else None
    result = smoothness(cover.loaded, target=target)
    command = cover.command("smoothness", target=target)
    return Section(result.blocks(), command, data=charts.smoothness_chart(result.summary, cover.labels))


def trigger_section(cover: ListedCoverage) -> Section:
    return Section(triggers(cover.space).blocks(), cover.command("triggers"))


def repair_section(cover: ListedCoverage, unlearnable: int) -> Section:
    command = cover.command("repair", **cover.question)
    if cover.work * _SOLVES_A_REPAIR * unlearnable > _MOST_WORK:
        return _too_long(command)
    result = listed_repair(plan(cover.space, **cover.question), cover.pool, most_work=_MOST_HARM_WORK)
    verdict, *tables = result.blocks()
    omissions = [Note(each) for each in repair_words.omissions(result.found)]
    if not tables:
        return Section([verdict, *omissions], command)
    words = [repair_words.cure_in_words(each.cure, cover.space.parameters) for each in result.found.cures]
    cures = repair_words.every_cure(result.cures.with_columns(cure=pl.Series(words)))
    blocks = [verdict, cures, tables[-1], *omissions]
    method = EXACT
    if any(each.harm.sample for each in result.found.cures):
        method = "some harm from a sample"
        blocks.append(
            Note("The command below takes longer, and checks every target where that is under a minute's work.")
        )
    targets = [each.target and cover.labels.short(each.target) for each in result.found.cures]
    return Section(blocks, command, method, {"targetOfRow": targets})


def comparison_section(cover: Coverage, runs: int, sentences: int) -> Section:
    options = {**cover.question, "learner": cover.compared, "runs": runs, "sentences": sentences, "seed": cover.seed}
    result = simulate(cover.loaded, **options, workers=cover.pool.workers)
    chart = None if result.checkpoints.is_empty() else charts.comparison_chart(result.checkpoints)
    return Section(result.blocks(), cover.command("simulate", **options), SAMPLED, chart)


def change_section(cover: ListedCoverage, population: Any, asked: bool) -> Section:
    options = {"population": population, "learner": cover.learners[0]}
    if not asked and len(cover.space) > 1:
        # A mixed population is heard much as noise is.
        a_generation = work_of_curve(cover.detailed[0], [_SOME_NOISE], _AFTER)
        if _GENERATIONS * a_generation > _MOST_WORK:
            return _too_long(cover.command("change", **options))
    result = change(cover.space, **options, generations=_GENERATIONS, seed=cover.seed, workers=cover.pool.workers)
    chart = charts.change_chart(result.lines)
    return Section(result.blocks(), cover.command("change", **options, seed=result.seed), method_of(result), chart)


def _too_long(command: str) -> Section:
    return Section(command=command, omission="It would take too long for a report. Its own command gives it.")
