"""Cures for unlearnable targets, in words and a table."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from triggerlab.analyses.cures import Cure
from triggerlab.analyses.repair import MOST_TARGETS, CuresFound, Harm, ScoredCure
from triggerlab.analyses.trials import NOTICEABLE_LOSS, Score
from triggerlab.core.parameters import Parameter
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Block, Note, Table, chance, percent
from triggerlab.views.glosses import has_glosses, values_in_words
from triggerlab.views.labels import Labels
from triggerlab.views.wording import agreeing, stopping_remark, target_phrase

_ROWS_SHOWN = 28
_CURES_NAMED = 3
_VALUES_IN_A_LIST = 2  # a cure with more has a paragraph to itself
_HARMED_NAMED = 4
_TARGETS_NAMED = 8


def repair_blocks(found: CuresFound, cures: pl.DataFrame, example: ListedScenario, labels: Labels) -> list[Block]:
    """`cures` has a row for each cure that was found, and `example` is any of the scenarios."""
    space, learner, remark = example.space.name, example.learner.spec, stopping_remark(example)
    names = labels.shorts(found.unlearnable)
    if not names:
        return [f"In {space}, every target asked about is learnable by {learner}. There is nothing to repair.{remark}"]
    subject = listing(names) if len(names) <= _TARGETS_NAMED else counted(len(names), "target")
    if example.target is None or (example.given_name and list(found.unlearnable) == [example.target_name]):
        subject = target_phrase(example)
    opening = f"In {space}, {subject} {agreeing(len(names), 'is', 'are')} unlearnable by {learner}."
    if not found.cures:
        return [f"{opening} None of the cures tried helps.{remark}"]
    parameters = example.space.parameters
    verdict = f"{opening} {_advice(found, labels, parameters)}{remark}"
    return [verdict, *_long_cures(found, labels, parameters), _cure_table(found, cures), _legend(found, example)]


def cure_in_words(cure: Cure, parameters: Sequence[Parameter]) -> str:
    """What to do, to follow 'to'. Values are said by their glosses."""
    if cure.noise:
        return f"add {percent(cure.noise)} noise, and judge learners after {counted(cure.after or 0, 'sentence')}"
    if not has_glosses(parameters, cure.values):
        return cure.description
    start = f"start {values_in_words(parameters, cure.values)}"
    return start if cure.until is None else f"{start}, and keep to that for {counted(cure.until, 'sentence')}"


def omissions(found: CuresFound) -> list[str]:
    notices = [f"Cures of the kind '{kind}' were left out. {reason}" for kind, reason in found.untried.items()]
    if not found.one_by_one:
        notices.append(
            f"With over {MOST_TARGETS} unlearnable targets, cures were sought only for all at once. "
            "Give --target for a target's own."
        )
    return notices


def harms(harm: Harm, labels: Labels) -> str:
    parts = []
    if harm.losses:
        parts.append(f"lowers {_harmed(harm.losses, harm.sample, labels)} by up to {max(harm.losses.values()):.3g}")
    if harm.delays:
        slowed = _harmed(harm.delays, harm.sample, labels)
        parts.append(f"slows {slowed} by up to {max(harm.delays.values()):,.0f} sentences")
    return "; ".join(parts) or (_share_of(0, harm.sample) if harm.sample else "nothing")


def _harmed(amounts: dict[str, float], sample: int | None, labels: Labels) -> str:
    if sample or len(amounts) > _HARMED_NAMED:
        return _share_of(len(amounts), sample)
    return listing(labels.shorts(amounts))


def _share_of(count: int, sample: int | None) -> str:
    """'3 targets', or where only some were looked at, '3 of the 16 checked'."""
    if sample:
        return f"{count or 'none'} of the {sample} checked"
    return counted(count, "target") if count else "no target"


def every_cure(cures: pl.DataFrame) -> Table:
    """Each chance stands beside what it was with no cure, so that a row shows its gain."""

    def changes(column: str) -> pl.Series:
        pairs = cures.select(f"{column}_before", column).iter_rows()
        return pl.Series(column, [f"{chance(before)} → {chance(after)}" for before, after in pairs])

    shown = cures.select("target", "cure", "learnable", changes("worst_case"), changes("probability"), "harms")
    return Table(shown, headings={"probability": "mean"}, most_rows=cures.height)


def _cure_table(found: CuresFound, cures: pl.DataFrame) -> Table:
    whole = every_cure(cures)
    if cures.height <= _ROWS_SHOWN:
        return whole
    kept = [each.target is None or each is found.best[each.target] for each in found.cures]
    best = whole.frame.filter(pl.Series(kept))
    return replace(whole, frame=best, title="The best cure found for each target", total_rows=cures.height)


def _legend(found: CuresFound, example: ListedScenario) -> Note:
    parts = ["Each row is the best of the cures of its kind that were tried; a kind that did not help is left out."]
    if found.chosen_on:
        parts.append(
            f"A freeze, a level of noise or a single default for all at once was chosen on {found.chosen_on} "
            "evenly spaced targets, and then judged on all."
        )
    parts.append(
        "The worst case and the mean are exact chances of success: before the arrow over every start with no cure, "
        "and after it over the starts that the cure allows."
    )
    everyone = len(example.space.default_targets())
    scope = "every target"
    if any(each.harm.sample for each in found.cures):
        scope = f"evenly spaced targets where a row says so, and otherwise on all {everyone:,}"
    parts.append(
        f"Harm is a fall of over {NOTICEABLE_LOSS:g} in the chance of success, or a quarter more sentences to reach "
        f"it, and was checked on {scope}."
    )
    if example.learner.stopped_from_outside and any(each.cure.noise for each in found.cures):
        parts.append(
            "Under noise no learner is stopped, so noise is compared with a learner that is not stopped either."
        )
    return Note(" ".join(parts))


def _advice(found: CuresFound, labels: Labels, parameters: Sequence[Parameter]) -> str:
    if len(found.unlearnable) == 1:
        [best] = found.best.values()
        return _recommendation("The best cure found", best, parameters)
    if general := found.best.get(None):
        together = _recommendation("The best cure found for all at once", general, parameters)
    else:
        together = "None of the cures tried helps them all."
    return f"{together} {_separate_cures(found, labels, parameters)}" if found.one_by_one else together


def _recommendation(subject: str, found: ScoredCure, parameters: Sequence[Parameter]) -> str:
    losses, delays, sample = found.harm
    if losses:
        harm = f"It lowers success for {_share_of(len(losses), sample)}."
    elif delays:
        harm = f"It slows {_share_of(len(delays), sample)}."
    else:
        harm = f"It harms {_share_of(0, sample)}."
    return f"{subject} is to {cure_in_words(found.cure, parameters)}. That {_effect(found.score)}. {harm}"


def _effect(score: Score) -> str:
    if score.certain:
        return "makes success certain"
    if score.worst == 0:
        return f"lifts mean success to {percent(score.mean)}, though some starts stay doomed"
    return f"gives {percent(score.worst)} success from the worst start, and {percent(score.mean)} on average"


def _separate_cures(found: CuresFound, labels: Labels, parameters: Sequence[Parameter]) -> str:
    cured = _certain_cures(found)
    if not cured:
        return f"One at a time, none of the {len(found.unlearnable)} is made learnable by the cures tried."
    some = "each" if len(cured) == len(found.unlearnable) else f"{len(cured)} of the {len(found.unlearnable)}"
    opening = f"One at a time, {some} can be made learnable"
    if len(cured) <= _CURES_NAMED:
        each = "; ".join(f"for {labels.short(best.target or '')}, {_in_brief(best.cure, parameters)}" for best in cured)
        return f"{opening}. Of the cures found, these harm the fewest targets: {each}."
    widest, served = max(found.cured.items(), key=lambda each: len(each[1]))
    if len(served) == 1:
        return f"{opening}, but none of the cures found cures more than one."
    named = listing(labels.shorts(served))
    return (
        f"{opening}. Of the cures found, the one that cures most ({named}) is to {cure_in_words(widest, parameters)}."
    )


def _certain_cures(found: CuresFound) -> list[ScoredCure]:
    """The best cure of each target that it makes learnable."""
    return [best for name, best in found.best.items() if name and best.score.certain]


def _is_long(cure: Cure, parameters: Sequence[Parameter]) -> bool:
    return len(cure.values) > _VALUES_IN_A_LIST and has_glosses(parameters, cure.values)


def _in_brief(cure: Cure, parameters: Sequence[Parameter]) -> str:
    if _is_long(cure, parameters):
        return f"start with {len(cure.values)} default values"
    return cure_in_words(cure, parameters)


def _long_cures(found: CuresFound, labels: Labels, parameters: Sequence[Parameter]) -> list[str]:
    """In full, those that the verdict gives in brief."""
    cured = _certain_cures(found)
    if len(found.unlearnable) == 1 or len(cured) > _CURES_NAMED:
        return []
    long = [best for best in cured if _is_long(best.cure, parameters)]
    return [f"For {labels.short(best.target or '')}, {cure_in_words(best.cure, parameters)}." for best in long]
