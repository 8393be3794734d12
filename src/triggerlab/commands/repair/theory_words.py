"""Default values that cure targets in a theory too large to list, in words and a table."""

import shlex
from collections.abc import Sequence

import polars as pl

from triggerlab.analyses.theory.cures import DefaultCure, DefaultCures
from triggerlab.core.parameters import Parameter
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Block, Note, Table, Verbatim, whole
from triggerlab.views.glosses import has_glosses, values_in_words
from triggerlab.views.labels import labels_of
from triggerlab.views.wording import agreeing

ALL = "(all)"
_CURES_SPELLED = 8
_HARMED_NAMED = 4


def repair_blocks(found: DefaultCures, cures: pl.DataFrame, targets: Sequence[TheoryScenario]) -> list[Block]:
    space, learner, labels = targets[0].space, targets[0].learner.spec, labels_of(targets)
    names = labels.shorts(found.unlearnable)
    if not names:
        return [f"In {space.name}, every target asked about is learnable by {learner}. There is nothing to repair."]
    opening = f"In {space.name}, {listing(names)} {agreeing(len(names), 'is', 'are')} unlearnable by {learner}."
    shown = cures.select("target", "defaults", "starts", "learnable", "harms")
    table = Table(shown, "", {"defaults": "default values", "starts": "starts left"}, {"starts": whole})
    blocks: list[Block] = [f"{opening} {_advice(found, len(targets), len(space.parameters))}", table]
    for cure in found.cures[:_CURES_SPELLED]:
        blocks += _cure_blocks(cure, labels.short(cure.target or "all at once"), space.parameters)
    if len(found.cures) > _CURES_SPELLED:
        blocks.append("--format csv gives the values of every cure.")
    return [*blocks, _legend(found)]


def _cure_blocks(cure: DefaultCure, target: str, parameters: Sequence[Parameter]) -> list[Block]:
    """In words, if its parameters have glosses, and then as an option."""
    values, option = cure.defaults.values, f"--start {shlex.quote(cure.start)}"
    if not has_glosses(parameters, values):
        return [Verbatim(f"For {target}: {option}")]
    return [f"For {target}, start {values_in_words(parameters, values, named=False)}.", Verbatim(option)]


def harms(cure: DefaultCure) -> str:
    """Such as 'dooms every start for french and german'."""
    if not cure.harmed:
        few = {0: "not checked", 1: "not the one checked"}
        return few.get(cure.checked, f"none of the {cure.checked:,} checked")
    groups = {
        "dooms every start": [name for name, share in cure.harmed.items() if share == 1],
        "dooms a greater share of starts": [name for name, share in cure.harmed.items() if share < 1],
    }
    return "; ".join(f"{harm} for {listing(names, most=_HARMED_NAMED)}" for harm, names in groups.items() if names)


def _advice(found: DefaultCures, targets: int, parameters: int) -> str:
    first = found.cures[0]
    needed = f"default values for {len(first.defaults.values):,} of the {counted(parameters, 'parameter')}"
    least = ", and no fewer will do" if first.defaults.are_fewest else ""
    if len(found.unlearnable) == 1:
        return f"It is learnable with {needed}{least}. {_harm_sentence(first)}"
    if first.target is None:
        return f"All {targets:,} targets are learnable with the same {needed}{least}. {_harm_sentence(first)}"
    sizes = sorted(len(cure.defaults.values) for cure in found.cures)
    span = f"{sizes[0]:,}" if sizes[0] == sizes[-1] else f"{sizes[0]:,} to {sizes[-1]:,}"
    return (
        f"No start is safe for all {targets:,} targets, so no default values serve them all. "
        f"One at a time, each is learnable with default values for {span} of the {counted(parameters, 'parameter')}."
    )


def _harm_sentence(cure: DefaultCure) -> str:
    if not cure.checked:
        return "Harm to the theory's other grammars was not checked."
    if cure.checked == 1:
        return f"That {'harms' if cure.harmed else 'does not harm'} the one other target checked."
    return f"That harms {len(cure.harmed) or 'none'} of the {cure.checked:,} other targets checked."


def _legend(found: DefaultCures) -> Note:
    scope = "the grammars that the theory names" if found.all_named_checked else "some of the theory's named grammars"
    parts = [
        "A cure fixes some values at the start, and leaves the others random; learners may change any of them later. "
        "Success is then certain from every start that is left.",
        "A cure harms a target if it leaves a greater share of the starts doomed. That is exact, but was checked only "
        f"on the targets asked about and {scope}.",
    ]
    if unproved := [cure.target or "all at once" for cure in found.cures if not cure.defaults.are_fewest]:
        parts.append(
            f"For {listing(unproved)} the search was cut short: none of the values can be spared, but other values "
            "might be fewer."
        )
    return Note(" ".join(parts))
