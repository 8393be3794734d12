"""One exact analysis over many scenarios: in parallel, and only once where answers must be equal."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.markov.graph import find_components
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.errors import TooLargeError
from triggerlab.support.parallel import Pool
from triggerlab.support.progress import tracked

Answer = TypeVar("Answer")
Question = Callable[[ListedScenario], Answer]

_MOST_A_TASK = 32
_ENTRIES_A_TASK = 2_000_000
_TOO_SMALL_TO_SHARE = 2_000
MOST_UNASKED_STEPS = 6e10  # about a minute on one core


def sweep(
    question: Question[Answer], scenarios: Sequence[ListedScenario], pool: Pool, activity: str
) -> Iterator[Answer]:
    """The answer for each scenario in order, holding only a few at a time."""
    space = scenarios[0].space
    if len(scenarios) * len(space) < _TOO_SMALL_TO_SHARE and not pool.scheduler:
        pool = Pool(1)
    length = int(np.clip(min(_ENTRIES_A_TASK // (len(space.moves.to) + 1), len(scenarios) // 64), 1, _MOST_A_TASK))
    tasks = [range(first, min(first + length, len(scenarios))) for first in range(0, len(scenarios), length)]
    for answers in tracked(pool.map(_answer, (question, scenarios), tasks), len(tasks), activity):
        yield from answers


def sweep_languages(
    question: Question[Answer], scenarios: Sequence[ListedScenario], pool: Pool, activity: str
) -> list[Answer]:
    """As `sweep`, for small answers that do not name the target: those with one language share one."""
    keys = [_identity(scenario) for scenario in scenarios]
    distinct = dict(zip(reversed(keys), reversed(scenarios)))
    answers = dict(zip(distinct, sweep(question, list(distinct.values()), pool, activity), strict=True))
    return [answers[key] for key in keys]


def refuse_if_long(scenarios: Sequence[ListedScenario], steps_each: Callable[[SolvedChain], float]) -> None:
    """Refuse to start, unasked, on every target of a space if that would take long."""
    if len(scenarios) <= 16:
        return
    samples = {id(scenario.learner): scenario for scenario in scenarios}.values()
    each = np.mean([steps_each(SolvedChain(replace(scenario))) for scenario in samples])
    if each * len({_identity(scenario) for scenario in scenarios}) > MOST_UNASKED_STEPS:
        raise too_many_targets(scenarios[0])


def too_many_targets(scenario: Any) -> TooLargeError:
    example = scenario.space.example if isinstance(scenario, ListedScenario) else scenario.target_name
    return TooLargeError(
        f"With these options, every target of {scenario.space.name} is a long job. Choose some, as in "
        f"--target {example!r}, or ask for the long job with --target all."
    )


def building_steps(solution: SolvedChain) -> float:
    """Roughly the nanoseconds that building the chain takes."""
    heard, branches = solution.scenario.environment, solution.process.branches
    guards = len(branches.to) if branches else 20 * len(solution.chain.moves.chances)
    return guards * (10 + len(heard.forms) / (64 if heard.even else 16)) + 20 * len(heard.forms)


def solving_steps(solution: SolvedChain, after: int | None = None) -> float:
    """Roughly the nanoseconds that building and solving the chain take."""
    largest = float(np.diff(find_components(solution.chain.moves).bounds).max())
    moves = len(solution.chain.moves.chances)
    youth = 3 * sum(phase.steps for phase in solution.phases) * (20_000 + moves)
    stepping = min(after or 0, 100_000) * (moves + solution.chain.size)
    return building_steps(solution) + youth + stepping + 20 * moves + min(largest**3 / 20, 5_000 * moves)


def _answer(shared: tuple[Question[Answer], Sequence[ListedScenario]], task: range) -> list[Answer]:
    question, scenarios = shared
    # A copy, so that what a scenario caches is freed once it is answered.
    return [question(replace(scenarios[position])) for position in task]


def _identity(scenario: ListedScenario) -> Hashable:
    by_language = scenario.success != "grammar" and scenario.start != "farthest" and scenario.space.weights is None
    target = scenario.space.language_of[scenario.target] if by_language and scenario.target is not None else None
    heard = id(scenario.input), id(scenario.later)  # each target may have its own
    return id(scenario.learner), heard, scenario.target if target is None else target
