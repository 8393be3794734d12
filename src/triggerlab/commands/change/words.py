"""A population's history in words and a table. `shares` has a row a generation and a column a variant."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from triggerlab.analyses.change import Variants, leading
from triggerlab.commands.shared.conditions import Condition
from triggerlab.core.learner import Learner
from triggerlab.core.parameters import SUSPENDED
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Note, Table, chance, percent
from triggerlab.views.labels import labels_in
from triggerlab.views.wording import noise_phrase, start_phrase

OTHERS = "all others"
_VARIANTS_SHOWN = 8
_FIRST_SHOWN = 4
_EVENLY_SHOWN = 7
_TIED_NAMED = 4
_CONDITIONS_WORDED = 4

_SMALLEST_LEAD = 0.1  # of the population; below it, which language is commonest says little


def verdict(variants: Variants, shares: Array, runs: int | None) -> str:
    opening = "In simulation, after" if runs else "After"
    return f"{opening} {counted(len(shares) - 1, 'generation')}, {_outcome(variants, shares, runs)}"


def varied_verdict(
    variants: Variants, conditions: Sequence[Condition], histories: Sequence[Array], runs: int | None
) -> str:
    if len(conditions) <= _CONDITIONS_WORDED:
        lines = [f"{each.title}: {verdict(variants, shares, runs)}" for each, shares in zip(conditions, histories)]
        return "\n".join(lines)
    outcomes = Counter(_leader_phrase(variants, shares[-1], runs) for shares in histories)
    parts = [f"{outcome} in {count:,}" for outcome, count in outcomes.most_common()]
    opening = "In simulation, after" if runs else "After"
    generations = counted(len(histories[0]) - 1, "generation")
    return f"{opening} {generations}, of the {len(conditions):,} combinations of values, {listing(parts, most=5)}."


def _leader_phrase(variants: Variants, generation: Array, runs: int | None) -> str:
    leaders = leading(generation, runs)
    if generation.max() < _SMALLEST_LEAD:
        return f"no {variants.kind} dominates"
    return f"{variant_phrase(variants, leaders[0])} leads" if len(leaders) == 1 else "there is a tie"


def _outcome(variants: Variants, shares: Array, runs: int | None) -> str:
    first, last = shares[0], shares[-1]
    founders = leading(first)
    leaders = leading(last, runs if len(shares) > 1 else None)

    def course(variant: int) -> str:
        return f"from {percent(first[variant])} of the population to {percent(last[variant])}"

    founder, leader = founders[0], leaders[0]
    decline = f"{variant_phrase(variants, founder)} has gone {course(founder)}"
    if last.max() < _SMALLEST_LEAD:
        return f"no {variants.kind} dominates: {decline}, and none has more than {percent(last.max())}."
    if len(leaders) > 1:
        tie = _tie(variants, leaders, last, simulated=runs is not None)
        return f"{tie}." if founder in leaders else f"{decline}, and {tie}."
    if leader in founders:
        leads = "still leads" if len(founders) == 1 else "leads"
        return f"{variant_phrase(variants, leader)} {leads}, going {course(leader)}."
    shifts = _changed_values(variants, founder, leader) if variants.parameter is None else []
    consequence = f" That changes {listing(shifts, most=5)}." if shifts else ""
    return f"{decline}, and {variant_phrase(variants, leader)} leads with {percent(last[leader])}.{consequence}"


def _tie(variants: Variants, tied: list[int], generation: Array, *, simulated: bool) -> str:
    who = f"{len(tied)} {variants.kind}s"
    if len(tied) <= _TIED_NAMED:
        who = listing([variant_phrase(variants, variant) for variant in tied])
    least, most = percent(generation[tied].min()), percent(generation[tied].max())
    amount = f"{most} each" if least == most else f"{least} to {most}"
    return f"{who} tie for the lead{', within sampling error' if simulated else ''}, with {amount}"


def _changed_values(variants: Variants, before: int, after: int) -> list[str]:
    """The parameters that each language settles, whichever of its grammars is held, and settles differently."""
    space, changes = variants.space, []
    old_settings, new_settings = (space.settings[variants.grammars(variant)] for variant in (before, after))
    for position, parameter in enumerate(space.parameters):
        old = set(old_settings[:, position].tolist())
        new = set(new_settings[:, position].tolist())
        if len(old) == len(new) == 1 and old != new and SUSPENDED not in old | new:
            changes.append(f"{parameter.name} from {parameter.spell(old.pop())} to {parameter.spell(new.pop())}")
    return changes


def variant_phrase(variants: Variants, variant: int) -> str:
    """'P3=1', or 'L5 (SVO-V2)', or for a language with several grammars, 'the language of english (611)'."""
    if variants.parameter is not None:
        return "=".join(variants.value(variant))
    grammar = labels_in(variants.space, variants.typed).phrase(variants.space.names[variants.namesake(variant)])
    return f"the language of {grammar}" if len(variants.grammars(variant)) > 1 else grammar


def leading_shares(variants: Variants, shares: Array, *, aliases: bool = True) -> dict[str, Array]:
    """The variants whose share is ever largest, in the space's order and by label, and then all others together."""
    peaks = shares.max(axis=0).round(9)
    by_rank = np.argsort(-peaks, kind="stable").tolist()
    # Whatever the verdict names is shown.
    named = [*leading(shares[0])[:1], *leading(shares[-1])[:_TIED_NAMED]]
    shown = sorted(list(dict.fromkeys([*named, *by_rank]))[:_VARIANTS_SHOWN])
    columns = {_heading(variants, variant, aliases=aliases): shares[:, variant] for variant in shown}
    if len(shown) < len(variants):
        columns[OTHERS] = np.delete(shares, shown, axis=1).sum(axis=1)
    return columns


def _heading(variants: Variants, variant: int, *, aliases: bool) -> str:
    if variants.parameter is not None:
        return variant_phrase(variants, variant)
    grammar, equivalents = variants.namesake(variant), len(variants.grammars(variant)) - 1
    labels = labels_in(variants.space, variants.typed)
    name = (labels.title if aliases else labels.short)(variants.space.names[grammar])
    return f"{name} +{equivalents}" if equivalents else name


def generation_table(variants: Variants, shares: Array) -> Table:
    """The first generations, and an even selection of the rest."""
    evenly = np.linspace(0, len(shares) - 1, _EVENLY_SHOWN).round().astype(int)
    generations = np.union1d(np.arange(min(len(shares), _FIRST_SHOWN)), evenly)
    return share_table(pl.DataFrame({"generation": generations}), variants, shares, rows=generations)


def node_note(nodes: Sequence[str], learning: Mask) -> str:
    """Whom the verdict and its table are about."""
    if learning.sum() == 1:
        return f"These are the shares in {nodes[int(learning.argmax())]}."
    which = "" if learning.all() else " that can change"
    return f"These are means over the {learning.sum():,} communities{which}."


def node_table(variants: Variants, nodes: Sequence[str], last: Array) -> Table:
    """`last` is nodes x grammars."""
    return share_table(pl.DataFrame({"node": nodes}), variants, variants.shares(last), "The last generation")


def share_table(
    labels: pl.DataFrame, variants: Variants, shares: Array, title: str = "", rows: Array | slice = slice(None)
) -> Table:
    """`labels` says what each of the `rows` of `shares` is."""
    leaders = leading_shares(variants, shares, aliases=False)
    columns = {f"share of {name}": values[rows] for name, values in leaders.items()}
    return Table(
        labels.hstack(pl.DataFrame(columns)), title, dict(zip(columns, leaders)), dict.fromkeys(columns, chance)
    )


def legend(variants: Variants, learner: Learner, options: Mapping[str, Any], seed: int | None) -> Note:
    """`options` is the result's `scenario`."""
    heard = counted(options["after"], "sentence") + noise_phrase(options["noise"])
    has_start = learner.starts_from_grammar or options["start"] != "random"
    start = f" from {start_phrase(options['start'])}" if has_start else ""
    adults = "those whom their community listens to" if "nodes" in options else "the generation before"
    teachers = "one speaker among" if options["teachers"] == 1 else "all of" if "nodes" in options else "the whole of"
    parts = [f"Children use {learner.spec}{start}, and hear {heard} from {teachers} {adults}."]
    if learner.speaks_by_weights:
        parts.append("Each adult speaks by its weights, so a share is of all that is said.")
    if learner.speech_errors:
        slips = percent(learner.speech_errors)
        parts.append(f"Speakers err as the children suppose: {slips} of sentences are any form.")
    if seed is None:
        parts.append("The shares are exact, for an infinite population.")
    else:
        children = counted(options["runs"], "child", "children")
        parts.append(f"The shares are simulated, with {children} a generation and seed {seed}.")
    if variants.parameter is None and len(variants) < len(variants.space):
        parts.append("Grammars with one language are counted together; +2 means two more of them.")
    parts.append(f"--format csv gives every generation and {'grammar' if variants.parameter is None else 'value'}.")
    return Note(" ".join(parts))
