"""Cures for unlearnable targets, in words and a table."""

from collections import defaultdict

import polars as pl

from triggerlab.analyses.repair import Prescription, Remedy, Score
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Block, Note, Table, chance, percent
from triggerlab.views.wording import agreeing, target_phrase

_ROWS_SHOWN = 28
_CURES_NAMED = 3
_HARMED_NAMED = 4


def repair_blocks(prescription: Prescription, cures: pl.DataFrame, example: ListedScenario) -> list[Block]:
    """`cures` has a row for each remedy, and `example` is any of the scenarios."""
    ailing, space, learner = list(prescription.unlearnable), example.space, example.learner.spec
    if not ailing:
        return [f"In {space.name}, every target asked about is learnable by {learner}. There is nothing to repair."]
    subject = target_phrase(example) if example.target is None else listing(ailing)
    opening = f"In {space.name}, {subject} {agreeing(len(ailing), 'is', 'are')} unlearnable by {learner}."
    if not prescription.remedies:
        tried = (
            "cure that could be tried"
            if prescription.untried
            else "default value, freeze, added form or level of noise"
        )
        return [f"{opening} No {tried} helps."]
    everyone, checked = len(space.default_targets()), prescription.bystanders
    scope = "every target" if checked == everyone else f"{checked} evenly spaced targets of {everyone:,}"
    return [
        f"{opening} {_advice(prescription)}",
        _cure_table(prescription, cures),
        Note(
            "Each row is the best cure of its kind that was found; a kind that does not help is left out. The "
            "worst case is the exact chance of success from the worst start that the cure allows. Harm is a fall "
            f"in the chance of success, or a quarter more sentences to reach it, and was checked on {scope}."
        ),
    ]


def omissions(prescription: Prescription) -> list[str]:
    return [f"Cures of the kind '{kind}' were left out. {reason}" for kind, reason in prescription.untried.items()]


def harms(remedy: Remedy) -> str:
    parts = []
    if remedy.losses:
        parts.append(f"lowers {_harmed(remedy.losses)} by up to {max(remedy.losses.values()):.2g}")
    if remedy.delays:
        parts.append(f"slows {_harmed(remedy.delays)} by up to {max(remedy.delays.values()):,.0f} sentences")
    return "; ".join(parts) or "nothing"


def _harmed(amounts: dict[str, float]) -> str:
    return listing(list(amounts)) if len(amounts) <= _HARMED_NAMED else counted(len(amounts), "target")


def _cure_table(prescription: Prescription, cures: pl.DataFrame) -> Table:
    shown, title = cures.select("target", "cure", "learnable", "worst_case", "harms"), ""
    if shown.height > _ROWS_SHOWN:
        cheapest = prescription.cheapest
        kept = [remedy.target is None or remedy is cheapest[remedy.target] for remedy in prescription.remedies]
        shown, title = shown.filter(pl.Series(kept)), "The cheapest cures"
    return Table(shown, title, formats={"worst_case": chance}, most_rows=_ROWS_SHOWN, total_rows=cures.height)


def _advice(prescription: Prescription) -> str:
    if len(prescription.unlearnable) == 1:
        return _recommendation("The best cure", max(prescription.remedies, key=lambda remedy: remedy.merit))
    general = prescription.cheapest.get(None)
    together = _recommendation("The best cure for all at once", general) if general else "No one cure helps them all."
    return f"{together} {_separate_cures(prescription)}"


def _recommendation(subject: str, remedy: Remedy) -> str:
    harm = f"It lowers success for {counted(len(remedy.losses), 'target')}." if remedy.losses else "No target loses."
    return f"{subject}, {remedy.cure.description}, {_effect(remedy.score)}. {harm}"


def _effect(score: Score) -> str:
    if score.certain:
        return "makes success certain"
    if score.worst == 0:
        return f"lifts mean success to {percent(score.mean)}, though some starts stay doomed"
    return f"lifts the worst case to {percent(score.worst)}"


def _separate_cures(prescription: Prescription) -> str:
    ailing, cheapest = prescription.unlearnable, prescription.cheapest
    cured = [cheapest[name] for name in ailing if name in cheapest and cheapest[name].score.certain]
    some = "each" if len(cured) == len(ailing) else f"{len(cured) or 'none'} of the {len(ailing)}"
    count = f"One at a time, {some} can be made learnable"
    if not cured:
        return f"{count}."
    if len(cured) <= _CURES_NAMED:
        each = "; ".join(f"for {remedy.target}, {remedy.cure.description}" for remedy in cured)
        return f"{count}, most cheaply thus: {each}."
    served = defaultdict(list)
    for remedy in prescription.remedies:
        if remedy.target and remedy.score.certain:
            served[remedy.cure.description].append(remedy.target)
    widest = max(served, key=lambda cure: len(served[cure]))
    return f"{count}; the one change that cures most ({listing(served[widest])}) is to {widest}."
