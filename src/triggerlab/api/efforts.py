"""How much `simulate` does for each learner, when the options leave it open."""

from triggerlab.analyses.simulation import Effort
from triggerlab.api.study import EVERY_TARGET, Study
from triggerlab.core.learner import Learner
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, listing
from triggerlab.support.specs import read_count

MOST_CHECKPOINTS = 100
MOST_TARGETS_IN_FULL = 64


def efforts_for(study: Study, runs: int | str | None, sentences: int | str | None, after: list[int]) -> list[Effort]:
    """One for each learner."""
    if len(after) > MOST_CHECKPOINTS:
        raise TooLargeError(f"--after is given {len(after):,} times, and the limit is {MOST_CHECKPOINTS}. Give fewer.")
    if sentences is None:
        limits = [max([learner.default_sentences, *after]) for learner in study.learners]
    else:
        limits = [read_count("--sentences", sentences, least=1)] * len(study.learners)
    if after and after[-1] > min(limits):
        raise TriggerlabError(
            f"--after {after[-1]} is past --sentences {limits[0]}. Raise --sentences or leave it out."
        )
    checkpoints = after or (_checkpoints(limits) if len(limits) > 1 else [])
    return [
        Effort(
            runs=_default_runs(study, learner) if runs is None else read_count("--runs", runs, least=1),
            sentences=limit,
            checkpoints=tuple(count for count in checkpoints if count <= limit),
        )
        for learner, limit in zip(study.learners, limits)
    ]


def thinning_notices(study: Study) -> list[str]:
    """What to tell a reader who gave no --runs."""
    fewer = [
        f"{counted(runs, 'run')} a target for {learner.spec} instead of {learner.default_runs:,}"
        for learner in study.learners
        if (runs := _default_runs(study, learner)) < learner.default_runs
    ]
    reason = f"{study.space.name} has {len(study.scenarios) // len(study.learners):,} targets, so this is"
    return [f"{reason} {listing(fewer)}. Give --runs for more, or --target for fewer targets."] * bool(fewer)


def _default_runs(study: Study, learner: Learner) -> int:
    """Every target of a large space shares the runs of 64, rounded down to one digit."""
    if study.record["target"] not in (None, [EVERY_TARGET]):
        return learner.default_runs
    runs = learner.default_runs * MOST_TARGETS_IN_FULL * len(study.learners) // len(study.scenarios)
    if runs >= learner.default_runs:
        return learner.default_runs
    return max(1, runs - runs % 10 ** (len(str(runs)) - 1))


def _checkpoints(limits: list[int]) -> list[int]:
    """10, 30, 100, 300 and so on, and each learner's last sentence."""
    steps = (digit * 10**power for power in range(1, 18) for digit in (1, 3))
    return sorted({*(step for step in steps if step < max(limits)), *limits})
