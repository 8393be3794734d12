"""Success against noise, in words and a table."""

from collections.abc import Sequence
from itertools import compress

import polars as pl

from triggerlab.analyses.noise import NoiseCurves
from triggerlab.core.learner import Learner
from triggerlab.core.rule import Stop
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import MOST_ITEMS, SMALL_TABLE, Note, Table, chance, percent, short_list
from triggerlab.views.wording import start_phrase, time_phrase

MEAN = "(mean)"
_FEW_TARGETS = 4


def verdict(
    space: str, learner: str, targets: list[str], levels: Sequence[float], after: int, curves: NoiseCurves
) -> str:
    """For one learner. `after` is the last of the times in its curves."""
    helped = list(compress(targets, curves.helps[:, -1]))
    noise = f"more noise than {percent(levels[0])}" if levels[0] else "noise"
    if helped:
        which = short_list(helped) if len(helped) <= MOST_ITEMS else f"{len(helped):,} of the {len(targets):,} targets"
        claim = f"{noise} helps {learner} to learn {which}"
    elif len(levels) == 1:
        claim = f"{learner} hears {percent(levels[0])} noise"
    else:
        which = (
            short_list(targets, last="or") if len(targets) <= _FEW_TARGETS else f"any of the {len(targets):,} targets"
        )
        helps = "clearly help" if curves.runs else "help"
        claim = f"{noise} does not {helps} {learner} to learn {which}, at the levels tried"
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
    if best.height <= SMALL_TABLE:
        return Table(best, "", headings, formats)
    gain = pl.col("probability") - pl.col("at_lowest_noise")
    ranked = best.sort(pl.col("target") != MEAN, -gain.round(12), maintain_order=True)
    return Table(ranked, "Where noise helps most", headings, formats)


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
    stoppers = [each.spec for each in learners if each.stopped_from_outside or each.stops is Stop.WHEN_DONE]
    if stoppers:
        parts.append(
            f"Other commands stop {listing(stoppers)} early when there is no noise. Here every learner hears every "
            "sentence at every level."
        )
    if outside := [each.spec for each in learners if each.stopped_from_outside]:
        parts.append(f"Since {listing(outside)} must be stopped from outside to keep a success, it may be lost again.")
    if start == "farthest" and not any(each.probability.any() for each in curves):
        parts.append("Nothing succeeds from so far away, and --start random may show more.")
    parts.append("--format csv gives every level, and --plot draws them.")
    return Note(" ".join(parts))
