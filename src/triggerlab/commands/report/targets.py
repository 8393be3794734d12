"""The report's targets: the summary of all of them, and each chosen one in detail."""

from typing import Any

import numpy as np

from triggerlab.analyses.learnability import Verdict, binned, verdict_on
from triggerlab.analyses.many_scenarios import solve_languages
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import find_traps
from triggerlab.commands.chain.command import chain
from triggerlab.commands.learnability.words import GLOSSARY, verdict_sentence
from triggerlab.commands.report.charts import MOST_HEAT_CELLS, heat_map
from triggerlab.commands.report.detail import is_drawn, sample_ending, sample_history, target_detail
from triggerlab.commands.report.key import TRAP_KINDS
from triggerlab.commands.report.plan import ListedCoverage
from triggerlab.commands.trace.command import trace
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.progress import tracked
from triggerlab.views.document import Note
from triggerlab.views.layout import AT_RISK, DOOMED, FATES, SAFE, SUCCESS, TRAP, fates
from triggerlab.views.report.page import Data, Section

_SAMPLE_SENTENCES = 100
_LONG_SAMPLE_SENTENCES = 500  # for chains too large to draw, where moves are rarer
_STARTS = {**dict(enumerate(FATES)), TRAP: "doomed, in a trap"}


def overview(cover: ListedCoverage) -> Section:
    """The verdict and the heat map."""
    scenarios = cover.summarised
    verdicts, rows = zip(*solve_languages(_summary_of, scenarios, cover.pool, "Solving"))
    targets, detailed = ([scenario.target for scenario in group] for group in (scenarios, cover.detailed))
    learner = cover.learners[0]
    alike = "" if learner.starts_from_grammar else f"{learner.spec} starts from no grammar, so all columns are alike. "
    return Section(
        blocks=[verdict_sentence(scenarios, verdicts, None), Note(f"{alike}{GLOSSARY} {TRAP_KINDS}")],
        command=cover.command("learnability", **cover.question | {"target": cover.summarised_targets}, pairs=True),
        data=heat_map(cover.space, targets, np.array(rows), detailed),
    )


def details(cover: ListedCoverage) -> list[Data]:
    return [_detail_of(cover, each) for each in tracked(cover.detailed, len(cover.detailed), "Adding detail")]


def _summary_of(scenario: ListedScenario) -> tuple[Verdict, Array]:
    """The verdict and the heat map's row, from one solution of the chain."""
    solution = SolvedChain(scenario)
    return verdict_on(solution, find_traps(solution)), binned(solution.success()[solution.entries], MOST_HEAT_CELLS)


def _detail_of(cover: ListedCoverage, scenario: ListedScenario) -> Data:
    question: dict[str, Any] = cover.question | {"target": cover.labels.typed(scenario.target_name)}
    result = chain(cover.space, **question)
    return {
        **target_detail(result.solution, " ".join([result.outlook, *result.notices]), cover.labels),
        "command": cover.command("chain", **question),
        "samples": _samples(cover, result.solution),
    }


def _samples(cover: ListedCoverage, solution: SolvedChain) -> list[Data]:
    fate = fates(solution, find_traps(solution).states)[solution.entries]
    if solution.scenario.learner.starts_from_grammar:
        return [_sample(cover, solution, start, int(fate[start])) for start in _telling_starts(solution, fate)]
    return [_sample(cover, solution, None, int(fate[0]))]


def _telling_starts(solution: SolvedChain, fate: Array) -> list[int]:
    """For each fate, the farthest grammar that has it, and is quick if any is.

    The doomed start is one with somewhere to go, unless all are traps.
    """
    distances = solution.scenario.distances
    chance, weighted = (values[solution.entries] for values in solution.first_success)
    quick = (distances > 1) & (2 * weighted < chance * _sample_length(solution))
    merit = distances + quick * (distances.max() + 1)
    kinds = [kind for kind in (AT_RISK, SAFE, DOOMED if DOOMED in fate else TRAP) if kind in fate] or [SUCCESS]
    return [int(np.where(fate == kind, merit, -1).argmax()) for kind in kinds]


def _sample_length(solution: SolvedChain) -> int:
    return _SAMPLE_SENTENCES if is_drawn(solution) else _LONG_SAMPLE_SENTENCES


def _sample(cover: ListedCoverage, solution: SolvedChain, start: int | None, fate: int) -> Data:
    state = int(solution.entries[start or 0])
    name = solution.state_name(state) if start is None else cover.labels.typed(cover.space.names[start])
    options: dict[str, Any] = cover.question | {"target": cover.labels.typed(solution.scenario.target_name)}
    options |= {} if start is None else {"start": name}
    options |= {"sentences": _sample_length(solution), "seed": cover.seed}
    result = trace(cover.space, **options)
    label = f"{name} ({'its only start' if start is None else _STARTS[fate]})"
    return {
        **sample_history(solution, result.events),
        "start": name,
        "label": label,
        "opening": f"The learner starts from {label}.",
        "state": state,
        "ending": sample_ending(result, fate),
        "command": cover.command("trace", **options),
    }
