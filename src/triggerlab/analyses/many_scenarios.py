"""One exact analysis over many scenarios: in parallel, and only once where answers must be equal."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields, replace
from functools import partial
from operator import attrgetter
from typing import TypeVar

from triggerlab.analyses.work import A_SECOND, work_of
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.errors import TooLargeError
from triggerlab.support.parallel import Pool
from triggerlab.support.progress import tracked

Answer = TypeVar("Answer")
Case = TypeVar("Case")
Question = Callable[[ListedScenario], Answer]

MOST_WORK_UNASKED = 60 * A_SECOND
FEW_TARGETS = 16  # so few that they are solved whatever the work
_MOST_CASES_A_TASK = 32
_MOST_MOVES_A_TASK = 2_000_000
_FEWEST_TASKS = 64  # for even shares among the cores, and an early estimate of the time
_TOO_SMALL_TO_SHARE = 2_000  # grammars in all

_CHOICES = [each.name for each in fields(ListedScenario) if each.init]
_all_but_target = attrgetter(*(name for name in _CHOICES if name not in ("target", "learner")))


def solve_each(
    question: Question[Answer], scenarios: Sequence[ListedScenario], pool: Pool, activity: str
) -> Iterator[Answer]:
    """The answer for each scenario in order, holding only a few at a time."""
    return solve_cases(partial(_ask_of_copy, question), scenarios, scenarios, pool, activity)


def solve_languages(
    question: Question[Answer], scenarios: Sequence[ListedScenario], pool: Pool, activity: str
) -> list[Answer]:
    """As `solve_each`, for small answers that do not name the target: those with one language share one."""
    distinct, places = distinct_scenarios(scenarios)
    answers = list(solve_each(question, distinct, pool, activity))
    return [answers[place] for place in places]


def solve_cases(
    question: Callable[[Case], Answer],
    cases: Sequence[Case],
    examples: Sequence[ListedScenario],
    pool: Pool,
    activity: str,
) -> Iterator[Answer]:
    """As `solve_each`, for cases of any kind that each take a chain like those of the `examples`."""
    space = examples[0].space
    longest = min(_MOST_CASES_A_TASK, _MOST_MOVES_A_TASK // (len(space.moves.to) + 1), len(cases) // _FEWEST_TASKS)
    length = max(longest, 1)
    is_small = len(cases) * len(space) < _TOO_SMALL_TO_SHARE
    if not all(scenario.learner.compiled for scenario in examples):
        pool, length = pool.in_processes(), 1
    elif is_small and not pool.scheduler:
        pool = Pool(1)
    tasks = [slice(first, first + length) for first in range(0, len(cases), length)]
    with nullcontext() if is_small or len(tasks) == 1 else _single_threaded_products():
        for answers in tracked(pool.map(_answer, (question, cases), tasks), len(tasks), activity):
            yield from answers


def _single_threaded_products() -> AbstractContextManager[object]:
    """The cases already fill the cores. NumPy's own threads would only wait on each other, at three times the cost."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")


def distinct_scenarios(scenarios: Sequence[ListedScenario]) -> tuple[list[ListedScenario], list[int]]:
    """The scenarios whose answers may differ, and for each scenario the place among those of its equal."""
    distinct: list[ListedScenario] = []
    place_of: dict[Hashable, int] = {}
    places = []
    for scenario in scenarios:
        key = id(scenario.learner), equivalent_target(scenario), _all_but_target(scenario)
        if key not in place_of:
            place_of[key] = len(distinct)
            distinct.append(scenario)
        places.append(place_of[key])
    return distinct, places


def equivalent_target(scenario: ListedScenario) -> int | None:
    """The first target that gives the same answers: the first with the same language, where only that matters."""
    by_language = scenario.success != "grammar" and scenario.start != "farthest" and scenario.space.weights is None
    if scenario.target is None or not by_language:
        return scenario.target
    return int(scenario.space.language_of[scenario.target])


def refuse_if_long(scenarios: Sequence[ListedScenario], work: Callable[[ListedScenario], float] = work_of) -> None:
    """Refuse to start, unasked, on every target of a space if that would take long."""
    if len(scenarios) <= FEW_TARGETS:
        return
    examples = {id(scenario.learner): scenario for scenario in scenarios}.values()
    mean_work = sum(map(work, examples)) / len(examples)
    # Telling equal scenarios apart takes a moment, and is needless if even all of them are quick.
    if mean_work * len(scenarios) <= MOST_WORK_UNASKED:
        return
    if mean_work * len(distinct_scenarios(scenarios)[0]) > MOST_WORK_UNASKED:
        raise too_many_targets(scenarios[0])


def too_many_targets(scenario: Scenario) -> TooLargeError:
    example = scenario.space.example if in_listed_space(scenario) else scenario.target_name
    return TooLargeError(
        f"With these options, every target of {scenario.space.name} is a long job. Choose some, as in "
        f'--target "{example}", or ask for the long job with --target all.'
    )


def _answer(shared: tuple[Callable[[Case], Answer], Sequence[Case]], task: slice) -> list[Answer]:
    question, cases = shared
    return [question(case) for case in cases[task]]


def _ask_of_copy(question: Question[Answer], scenario: ListedScenario) -> Answer:
    """What a scenario caches is then freed once it is answered."""
    return question(replace(scenario))
