"""How much `simulate` does for each learner, when the options leave it open."""

from triggerlab.commands.shared.study import Study
from triggerlab.commands.shared.targets import EVERY_TARGET
from triggerlab.core.learner import Learner
from triggerlab.simulation.jobs import Budget
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, listing
from triggerlab.support.specs import read_count

MOST_CHECKPOINTS = 100
MOST_TARGETS_IN_FULL = 64
MOST_SENTENCES_IN_A_SURVEY = 100_000
_MORE_RUNS_IF_SHORTER = 4


def budgets_for(
    study: Study, runs: int | str | None, sentences: int | str | None, after: list[int]
) -> tuple[list[Budget], tuple[str, ...]]:
    """One budget for each learner, and a notice if they are less than the learners' defaults."""
    if len(after) > MOST_CHECKPOINTS:
        raise TooLargeError(f"--after is given {len(after):,} times, and the limit is {MOST_CHECKPOINTS}. Give fewer.")
    targets = len(study.targets)
    survey = runs is None and targets > MOST_TARGETS_IN_FULL and study.record["target"] in (None, [EVERY_TARGET])
    limits = [_limit(learner, sentences, after, survey) for learner in study.learners]
    checkpoints = after or (_checkpoints(limits) if len(limits) > 1 or study.record["noise"] else [])
    counts = [
        _share_of_runs(learner, limit, targets) if survey else _runs(learner, runs)
        for learner, limit in zip(study.learners, limits)
    ]
    budgets = [
        Budget(runs=count, sentences=limit, checkpoints=tuple(step for step in checkpoints if step <= limit))
        for count, limit in zip(counts, limits)
    ]
    return budgets, (_survey_notice(study, targets, budgets),) if survey else ()


def _runs(learner: Learner, runs: int | str | None) -> int:
    return learner.default_runs if runs is None else read_count("--runs", runs, least=1)


def _limit(learner: Learner, sentences: int | str | None, after: list[int], survey: bool) -> int:
    if sentences is None:
        default = min(learner.default_sentences, MOST_SENTENCES_IN_A_SURVEY) if survey else learner.default_sentences
        return max([default, *after])
    limit = read_count("--sentences", sentences, least=1)
    if after and after[-1] > limit:
        raise TriggerlabError(f"--after {after[-1]} is past --sentences {limit}. Raise --sentences or leave it out.")
    return limit


def _share_of_runs(learner: Learner, limit: int, targets: int) -> int:
    """The runs of 64 targets, shared among them all and rounded down to one digit."""
    shortened = limit <= MOST_SENTENCES_IN_A_SURVEY < learner.default_sentences
    runs = learner.default_runs * MOST_TARGETS_IN_FULL * (_MORE_RUNS_IF_SHORTER if shortened else 1) // targets
    return min(learner.default_runs, max(1, runs - runs % 10 ** (len(str(runs)) - 1)))


def _survey_notice(study: Study, targets: int, budgets: list[Budget]) -> str:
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
