"""How much `simulate` does for each learner, when the options leave it open."""

from triggerlab.commands.shared.inputs import check_all_heard
from triggerlab.commands.shared.study import Study
from triggerlab.commands.shared.targets import EVERY_TARGET
from triggerlab.core.learner import Learner
from triggerlab.core.scenario import Scenario
from triggerlab.simulation.jobs import Budget
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, listing
from triggerlab.support.specs import read_count

MOST_CHECKPOINTS = 100
MOST_TARGETS_IN_FULL = 64
MOST_SENTENCES_IN_A_SURVEY = 100_000
_MORE_RUNS_IF_SHORTER = 4


def budgets_for(
    study: Study[Scenario], runs: int | str | None, sentences: int | str | None, after: list[int], *, development: bool
) -> tuple[list[Budget], tuple[str, ...]]:
    """One budget for each condition, and a notice if they are less than the learners' defaults."""
    if len(after) > MOST_CHECKPOINTS:
        raise TooLargeError(f"--after is given {len(after):,} times, and the limit is {MOST_CHECKPOINTS}. Give fewer.")
    targets = len(study.targets)
    survey = runs is None and targets > MOST_TARGETS_IN_FULL and study.record["target"] in (None, [EVERY_TARGET])
    changes = sorted({before for scenario in study.scenarios for before, _ in scenario.later})
    limits = [_limit(learner, sentences, after, survey, changes) for learner in study.learners]

    if after:
        checkpoints = after
    elif development:
        from triggerlab.analyses.development import development_points

        checkpoints = sorted({*development_points(max(limits), changes), *limits})
    elif len(limits) > 1 or changes or any(condition.noise for condition in study.conditions):
        checkpoints = sorted({*_checkpoints(limits), *changes})
    else:
        checkpoints = []

    budgets = {}
    for learner, limit in zip(study.learners, limits):
        count = _share_of_runs(learner, limit, targets) if survey else _runs(learner, runs)
        own_checkpoints = tuple(step for step in checkpoints if step <= limit)
        budgets[learner.spec] = Budget(runs=count, sentences=limit, checkpoints=own_checkpoints)
    notices = (_survey_notice(study, targets, list(budgets.values())),) if survey else ()
    return [budgets[condition.given.spec] for condition in study.conditions], notices


def _runs(learner: Learner, runs: int | str | None) -> int:
    return learner.default_runs if runs is None else read_count("--runs", runs, least=1)


def _limit(learner: Learner, sentences: int | str | None, after: list[int], survey: bool, changes: list[int]) -> int:
    """`changes` has the numbers of sentences after which the input changes. The last input is always heard."""
    last_change = max(changes, default=0)
    if sentences is None:
        default = min(learner.default_sentences, MOST_SENTENCES_IN_A_SURVEY) if survey else learner.default_sentences
        return max([default, 2 * last_change, *after])
    limit = read_count("--sentences", sentences, least=1)
    if after and after[-1] > limit:
        raise TriggerlabError(f"--after {after[-1]} is past --sentences {limit}. Raise --sentences or leave it out.")
    check_all_heard(last_change, limit)
    return limit


def _share_of_runs(learner: Learner, limit: int, targets: int) -> int:
    """The runs of 64 targets, shared among them all and rounded down to one digit."""
    shortened = limit <= MOST_SENTENCES_IN_A_SURVEY < learner.default_sentences
    runs = learner.default_runs * MOST_TARGETS_IN_FULL * (_MORE_RUNS_IF_SHORTER if shortened else 1) // targets
    return min(learner.default_runs, max(1, runs - runs % 10 ** (len(str(runs)) - 1)))


def _survey_notice(study: Study[Scenario], targets: int, budgets: list[Budget]) -> str:
    amounts = [
        f"{counted(budget.runs, 'run')} of up to {counted(budget.sentences, 'sentence')} for {learner.spec}"
        for learner, budget in zip(study.learners, budgets)
    ]
    return (
        f"{study.space.name} has {targets:,} targets, so each got less than the usual defaults: {listing(amounts)}. "
        "Give --runs for a fuller job, or --target for fewer targets."
    )


def _checkpoints(limits: list[int]) -> list[int]:
    """10, 30, 100, 300 and so on, and each learner's last sentence."""
    steps = (digit * 10**power for power in range(1, 18) for digit in (1, 3))
    return sorted({*(step for step in steps if step < max(limits)), *limits})
