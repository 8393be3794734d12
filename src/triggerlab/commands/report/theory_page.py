"""The report on a theory too large to list: exact counts where the learner allows them, and simulation for the rest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np
import polars as pl

from triggerlab.analyses.noise import NoiseCurves
from triggerlab.analyses.theory.outcomes import check_decidable, outcomes_of
from triggerlab.analyses.theory.traps import TrapKind
from triggerlab.analyses.theory.verdicts import TheoryVerdict
from triggerlab.analyses.traps import SUPERSET
from triggerlab.commands.learnability.command import learnability
from triggerlab.commands.learnability.theories import TheoryLearnability
from triggerlab.commands.noise import words as noise_words
from triggerlab.commands.noise.command import noise
from triggerlab.commands.repair.command import repair
from triggerlab.commands.report import charts, theory_targets
from triggerlab.commands.report.key import key_of
from triggerlab.commands.report.page import first_target, omission_notes
from triggerlab.commands.report.plan import TheoryCoverage
from triggerlab.commands.report.sections import RUNS, SENTENCES, optional, readable
from triggerlab.commands.report.theory_samples import Comparer, sample
from triggerlab.commands.show.listed import parameter_table
from triggerlab.commands.simulate.command import simulate
from triggerlab.commands.triggers.command import triggers
from triggerlab.core.learner import NoChainError
from triggerlab.grammars.theory.conditions import differences
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import listing
from triggerlab.support.progress import tracked
from triggerlab.views.document import Block, Note, Table
from triggerlab.views.report.page import EXACT, SAMPLED, Data, Page, Section
from triggerlab.views.wording import target_phrase

_NOISE_LEVELS = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3)
_MOST_SENTENCES = 20_000_000  # over all the runs of a learner that is given longer than the others
_FEWEST_RUNS = 5
_NOISY_SENTENCES = 3_000


def theory_page(cover: TheoryCoverage, runs: int | None, sentences: int | None) -> Page:
    """Where `runs` or `sentences` is not given, each section chooses its own."""
    verdicts: list[TheoryVerdict] = []
    no_verdict = ""
    try:
        check_decidable(cover.scenarios[0])
    except NoChainError as refusal:
        no_verdict = str(refusal)
        overview = _simulated_overview(cover, runs, sentences or cover.learners[0].default_sentences)
        targets = [_target(cover, scenario, None) for scenario in cover.scenarios]
    else:
        overview, verdicts = _judged_overview(cover)
        judged = tracked(zip(cover.scenarios, verdicts), len(verdicts), "Adding detail")
        targets = [_target(cover, scenario, verdict) for scenario, verdict in judged]
    made = {
        "noise": optional(_noise_section, cover, verdicts, runs or RUNS, sentences or _NOISY_SENTENCES),
        "triggers": optional(_trigger_section, cover),
        "repairs": Section(omission=no_verdict) if no_verdict else optional(_repair_section, cover),
        "comparison": optional(_comparison_section, cover, runs or RUNS, sentences or SENTENCES),
    }
    return Page(
        space=cover.space.name,
        description=cover.space.description,
        dimensions=cover.space.dimensions,
        learner=cover.learners[0].spec,
        verdict=str(overview.blocks[0]),
        scope=_scope(cover, made, has_verdict=not no_verdict),
        key=key_of(cover, _key_tables(cover)),
        targets=targets,
        first_target=first_target(targets, [each.target_name == "english" for each in cover.scenarios]),
        aliases={alias: cover.space.name_of(setting) for alias, setting in cover.space.aliases.items()},
        sections={name: readable(section, cover) for name, section in {"overview": overview, **made}.items()},
        parameters=[{"name": each.name, "values": each.values} for each in cover.space.parameters],
    )


def _judged_overview(cover: TheoryCoverage) -> tuple[Section, list[TheoryVerdict]]:
    """The tables alone, since each target's reasons are with its detail."""
    result = cast(TheoryLearnability, learnability(cover.space, **cover.question, seed=cover.seed))
    verdict, *rest = result.blocks()
    blocks = [verdict, *(block for block in rest if not isinstance(block, str))]
    command = cover.command("learnability", **cover.question, seed=result.seed)
    return Section(blocks, command, EXACT if result.seed is None else "exact counts, sampled chances"), result.verdicts


def _simulated_overview(cover: TheoryCoverage, runs: int | None, sentences: int) -> Section:
    affordable = max(_MOST_SENTENCES // (sentences * len(cover.scenarios)), _FEWEST_RUNS)
    options = {**cover.question, "runs": runs or min(RUNS, affordable), "sentences": sentences, "seed": cover.seed}
    result = simulate(cover.space, **options, workers=cover.pool.workers)
    return Section(result.blocks(), cover.command("simulate", **options), SAMPLED)


def _target(cover: TheoryCoverage, scenario: TheoryScenario, verdict: TheoryVerdict | None) -> Data:
    name = scenario.target_name
    comparer = Comparer(cover.space, name)
    target = {"name": name, "title": cover.labels.short(name), "setting": scenario.target, "learnable": None}
    if verdict is None:
        return target | {"samples": [sample(cover, comparer, None, None)]}
    outcomes, question = outcomes_of(scenario), cover.question | {"target": name}
    curve = {"after": theory_targets.CURVE_SENTENCES, "runs": theory_targets.CURVE_RUNS, "seed": cover.seed}
    starts = [(None, None), *theory_targets.telling_starts(outcomes, verdict.model)]
    return target | {
        **theory_targets.judged_target(scenario, verdict),
        "curves": theory_targets.sampled_curve(outcomes, cover.seed),
        "command": "\n".join(cover.command("learnability", **question, **each) for each in ({"traps": True}, curve)),
        "samples": [sample(cover, comparer, *start) for start in starts],
    }


def _noise_section(cover: TheoryCoverage, verdicts: list[TheoryVerdict], runs: int, after: int) -> Section:
    """So few succeed from far away that each target's learners begin in a trap near it, if it has one."""
    results, commands, curves = [], [], []
    for position, scenario in enumerate(cover.scenarios):
        trap = _telling_trap(cover.space, verdicts[position]) if verdicts else None
        options: dict[str, Any] = cover.question | {"target": scenario.target_name, "start": trap or "random"}
        options |= {"noise": _NOISE_LEVELS, "after": after, "runs": runs, "seed": cover.seed}
        results.append(result := noise(cover.space, **options, workers=cover.pool.workers))
        commands.append(cover.command("noise", **options))
        start = f"a trap ({Comparer(cover.space, scenario.target_name).called(trap)})" if trap else "a random start"
        curves += charts.noise_curves(_NOISE_LEVELS, result.curves[0], start)

    together = NoiseCurves(np.concatenate([result.curves[0].probability for result in results]), runs)
    names = [scenario.target_name for scenario in cover.scenarios]
    finding = noise_words.verdict(cover.space.name, cover.learners[0].spec, names, _NOISE_LEVELS, after, together)
    origin = "in a trap near their target, where it has one" if verdicts else "at random"
    best = noise_words.best_table(pl.concat(result.best for result in results), _NOISE_LEVELS[0])
    method = (
        f"Success is the share of {runs:,} simulated learners a level that hold a successful grammar. The best of many "
        "samples flatters, so noise must help by more than their error."
    )
    caveats = cover.scenarios[0].at_noise(_NOISE_LEVELS[-1]).noise_notices
    blocks: list[Block] = [f"{finding} Learners begin {origin}.", best, Note(" ".join([method, *caveats]))]
    return Section(blocks, "\n".join(commands), SAMPLED, charts.noise_chart(_NOISE_LEVELS, curves, None))


def _telling_trap(space: TheorySpace, verdict: TheoryVerdict) -> str | None:
    """The nearest, and if possible not a superset: noise drives a learner towards those, and seldom out of them."""

    def remoteness(traps: TrapKind) -> tuple[bool, int]:
        return traps.kind == SUPERSET, len(differences(space.parameters, traps.example.grammar, verdict.model))

    return space.name_of(min(verdict.traps, key=remoteness).example.grammar) if verdict.traps else None


def _comparison_section(cover: TheoryCoverage, runs: int, sentences: int) -> Section:
    """Few learners set every one of so many parameters, so a second chart shows how near they come."""
    options = {**cover.question, "learner": cover.compared, "runs": runs, "sentences": sentences, "seed": cover.seed}
    result = simulate(cover.space, **options, development=True, workers=cover.pool.workers)
    chart = charts.comparison_chart(result.checkpoints) | {"progress": charts.progress_chart(result.development)}
    commands = [cover.command("simulate", **options, development=flag) for flag in (None, True)]
    return Section(replace(result, shown="summary").blocks(), "\n".join(commands), SAMPLED, chart)


def _trigger_section(cover: TheoryCoverage) -> Section:
    """Its table has a row for each value of each target, and so is whole but folded away."""
    blocks = triggers(cover.space, target=cover.targets).blocks()
    whole = [replace(each, most_rows=each.frame.height) if isinstance(each, Table) else each for each in blocks]
    return Section(whole, cover.command("triggers", target=cover.targets), is_folded=True)


def _repair_section(cover: TheoryCoverage) -> Section:
    result = repair(cover.space, **cover.question)
    return Section(result.blocks(), cover.command("repair", **cover.question), "harm to named grammars only")


def _key_tables(cover: TheoryCoverage) -> list[Table]:
    """Each parameter, with each target's value for it."""
    space = cover.space
    table = parameter_table(space.parameters)
    names = [scenario.target_name for scenario in cover.scenarios]
    # A target's name may be that of another column, so it is only a heading.
    headings = {f"target {position}": name for position, name in enumerate(names)}
    values = [pl.Series(column, list(space.setting(name).values())) for column, name in headings.items()]
    return [replace(table, frame=table.frame.hstack(values), headings=headings)]


def _scope(cover: TheoryCoverage, made: Mapping[str, Section], *, has_verdict: bool) -> list[str]:
    names = listing([target_phrase(scenario) for scenario in cover.scenarios])
    method = "Its counts are exact, and its chances are sampled where it says so."
    if not has_verdict:
        method = f"There is no exact verdict for {cover.learners[0].spec} here, so its learners are simulated."
    return [
        f"The grammars are too many to list, so the page covers only {names}; --target chooses others. {method} "
        "The map, state diagrams, smoothness and language change need a list, and are left out.",
        *omission_notes(made),
    ]
