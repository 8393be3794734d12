"""The verdict on a study in which something varies."""

from collections.abc import Sequence

from triggerlab.commands.shared.conditions import NOISE
from triggerlab.commands.shared.study import Study
from triggerlab.core.scenario import Scenario
from triggerlab.support.arrays import first_greatest, first_least
from triggerlab.views.document import percent
from triggerlab.views.wording import noise_phrase, start_phrase, stopping_remark, target_phrase


def varied_verdict(study: Study[Scenario], successes: Sequence[float], measure: str) -> str:
    """Each learner's least and greatest success, given that of each condition."""
    first = study.scenarios[0]
    noise = "" if NOISE in study.varied else noise_phrase(first.noise)
    aim = f"on {target_phrase(first)}" if len(study.targets) == 1 else f"over the {len(study.targets):,} targets"
    lines = [f"In {first.space.name}{noise}, {measure} {aim}, from {start_phrase(first.start)}:"]
    for learner in study.learners:
        own = [number for number, condition in enumerate(study.conditions) if condition.given is learner]
        outcomes = {study.conditions[number].values_phrase: successes[number] for number in own}
        remarks = [stopping_remark(study.grid[0][number]) for number in own]
        lines.append(_range_sentence(learner.spec, outcomes) + next(filter(None, remarks), ""))
    return "\n".join(lines)


def _range_sentence(learner: str, outcomes: dict[str, float]) -> str:
    values, successes = zip(*outcomes.items())
    worst, best = values[first_least(successes)], values[first_greatest(successes)]
    least, most = percent(outcomes[worst]), percent(outcomes[best])
    if least != most:
        return f"{learner} ranges from {least} at {worst} to {most} at {best}."
    if len(outcomes) > 1:
        return f"{learner} has {most} at every value."
    return f"{learner} has {most} at {best}." if best else f"{learner} has {most}."
