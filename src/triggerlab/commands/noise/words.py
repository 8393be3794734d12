"""Success against noise, in words and a table."""

from collections.abc import Sequence
from itertools import compress

import polars as pl

from triggerlab.analyses.noise import NoiseCurves
from triggerlab.core.learner import Learner
from triggerlab.learners.genetic.learner import Genetic
from triggerlab.learners.weights.learner import WeightLearner
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Note, Table, chance, percent
from triggerlab.views.wording import agreeing, start_phrase, time_phrase

MEAN = "(mean)"
_ROWS_SHOWN = 20
_TARGETS_NAMED = 8


def verdict(
    space: str, learner: str, targets: list[str], levels: Sequence[float], after: int, curves: NoiseCurves
) -> str:
    """For one learner. `after` is the last of the times in its curves."""
    if helped := list(compress(targets, curves.helps[:, -1])):
        which = listing(helped) if len(helped) <= _TARGETS_NAMED else f"{len(helped):,} of the {len(targets):,} targets"
        claim = f"noise helps {learner} to learn {which}"
    elif len(levels) == 1:
        claim = f"{learner} hears {percent(levels[0])} noise"
    elif curves.runs:
        claim = f"noise does not clearly help {learner}"
    else:
        claim = f"noise does not help {learner}"
    return f"In {space}, {time_phrase(after)}, {claim}. {_trend(levels, curves)}"


def _trend(levels: Sequence[float], curves: NoiseCurves) -> str:
    subject = "mean success" if len(curves.probability) > 1 else "success"
    subject = f"Simulated {subject}" if curves.runs else subject.capitalize()
    overall = curves.overall
    best, chances = overall.best[0, -1], overall.probability[0, -1]
    first = f"{percent(chances[0])} at {percent(levels[0])} noise"
    if not overall.helps[0, -1]:
        return f"{subject} is {first}."
    return f"{subject} rises from {first} to a peak of {percent(chances[best])} at {percent(levels[best])}."


def best_table(best: pl.DataFrame, lowest_level: float) -> Table:
    headings = {
        "at_lowest_noise": f"success at {percent(lowest_level)}",
        "probability": "success there",
        "probability_low": "95% from",
        "probability_high": "to",
    }
    formats = {**dict.fromkeys(headings, chance), "best_noise": percent}
    if best.height <= _ROWS_SHOWN:
        return Table(best, "", headings, formats)
    gain = pl.col("probability") - pl.col("at_lowest_noise")
    ranked = best.sort(pl.col("target") != MEAN, -gain, maintain_order=True)
    return Table(ranked, "Where noise helps most", headings, formats, _ROWS_SHOWN)


def legend(
    learners: Sequence[Learner], curves: Sequence[NoiseCurves], levels: Sequence[float], start: str, seed: int | None
) -> Note:
    span = f"{percent(levels[0])} noise"
    if len(levels) > 1:
        span = f"{len(levels):,} levels from {percent(levels[0])} to {percent(levels[-1])}"
    parts = [f"Success is the chance of holding a successful grammar, from {start_phrase(start)}, at {span}."]
    if simulated := {learner.spec: each.runs for learner, each in zip(learners, curves) if each.runs}:
        parts.append(
            f"The numbers for {listing(list(simulated))} are simulated, with {counted(max(simulated.values()), 'run')} "
            f"a level and seed {seed}. The best of many samples flatters, so noise must help by more than their error."
        )
    else:
        parts.append("The numbers are exact.")
    if stoppers := [learner.spec for learner in learners if isinstance(learner, Genetic | WeightLearner)]:
        stop, hear = agreeing(len(stoppers), "stops", "stop"), agreeing(len(stoppers), "it hears", "they hear")
        parts.append(f"Without noise {listing(stoppers)} {stop} on converging; with any {hear} every sentence.")
    if start == "farthest" and not any(each.probability.any() for each in curves):
        parts.append("Nothing succeeds from so far away, and --start random may show more.")
    parts.append("--format csv gives every level, and --plot draws them.")
    return Note(" ".join(parts))
