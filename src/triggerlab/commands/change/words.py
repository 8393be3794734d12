"""A population's history in words and a table. `shares` has a row a generation and a column a variant."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from triggerlab.analyses.change import Variants, leading
from triggerlab.analyses.theory.change import FORMS_SAMPLED, SPEAKERS_HEARD
from triggerlab.commands.shared.conditions import Condition
from triggerlab.core.learner import Learner
from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.capabilities import is_listed
from triggerlab.learning.parameter_weights.learner import ParameterWeightLearner
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import MOST_ITEMS, Block, Note, Table, chance, percent, short_list
from triggerlab.views.labels import LONGEST_HEADING, brief_headings, labels_in
from triggerlab.views.wording import noise_phrase, start_phrase

OTHERS = "all others"
_FIRST_GENERATIONS, _LATER_GENERATIONS = 4, 7  # in the table
_FEW = 4  # variants, or conditions, that a verdict can speak of one by one

_SMALLEST_LEAD = 0.1  # of the population; below it, which language is commonest says little
_SMALLEST_SHOWN = 0.01


def verdict(variants: Variants, shares: Array, runs: int | None) -> str:
    opening = "In simulation, after" if runs else "After"
    return f"{opening} {counted(len(shares) - 1, 'generation')}, {_outcome(variants, shares, runs)}"


def varied_verdict(
    variants: Variants, conditions: Sequence[Condition], histories: Sequence[Array], runs: int | None
) -> str:
    if len(conditions) <= _FEW:
        lines = [f"{each.title}: {verdict(variants, shares, runs)}" for each, shares in zip(conditions, histories)]
        return "\n".join(lines)
    outcomes = Counter(_leader_phrase(variants, shares[-1], runs) for shares in histories)
    parts = [f"{outcome} in {count:,}" for outcome, count in outcomes.most_common()]
    opening = "In simulation, after" if runs else "After"
    generations = counted(len(histories[0]) - 1, "generation")
    return f"{opening} {generations}, of the {len(conditions):,} combinations of values, {short_list(parts)}."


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
        return f"no {variants.kind} dominates: {decline}, and the commonest has {percent(round(last.max(), 12))}."
    if len(leaders) > 1:
        tie = _tie(variants, leaders, last, simulated=runs is not None)
        return f"{tie}." if founder in leaders else f"{decline}, and {tie}."
    if leader in founders:
        leads = "still leads" if len(founders) == 1 else "leads"
        return f"{variant_phrase(variants, leader)} {leads}, going {course(leader)}."
    shifts = _changed_values(variants, founder, leader) if variants.parameter is None else []
    consequence = f" That changes {listing(shifts)}." if shifts else ""
    return f"{decline}, and {variant_phrase(variants, leader)} leads with {percent(last[leader])}.{consequence}"


def _tie(variants: Variants, tied: list[int], generation: Array, *, simulated: bool) -> str:
    who = f"{len(tied)} {variants.kind}s"
    if len(tied) <= _FEW:
        who = short_list([variant_phrase(variants, variant) for variant in tied])
    least, most = percent(generation[tied].min()), percent(generation[tied].max())
    amount = f"{most} each" if least == most else f"{least} to {most}"
    return f"{who} tie for the lead{', within sampling error' if simulated else ''}, with {amount}"


def _changed_values(variants: Variants, before: int, after: int) -> list[str]:
    """The parameters that each language settles, whichever of its grammars is held, and settles differently."""
    space, changes = variants.space, []
    old_settings, new_settings = (variants.spoken.settings[variants.grammars(variant)] for variant in (before, after))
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
    grammar = labels_in(variants.space, variants.typed).phrase(variants.spoken.names[variants.representative(variant)])
    return f"the language of {grammar}" if len(variants.grammars(variant)) > 1 else grammar


def leading_shares(
    variants: Variants, shares: Array, *, aliases: bool = True, most: int = MOST_ITEMS
) -> dict[str, Array]:
    """The variants whose share is ever largest, in the space's order and by label, and then all others together."""
    peaks = shares.max(axis=0).round(9)
    by_rank = np.argsort(-peaks, kind="stable").tolist()
    # Whatever the verdict names is shown.
    named = [*leading(shares[0])[:1], *leading(shares[-1])[: _FEW if shares[-1].max() >= _SMALLEST_LEAD else 0]]
    if len(variants) > most:
        by_rank = [variant for variant in by_rank[:most] if peaks[variant] >= _SMALLEST_SHOWN]
    shown = sorted(list(dict.fromkeys([*named, *by_rank]))[:most])
    columns = {_heading(variants, variant, aliases=aliases): shares[:, variant] for variant in shown}
    if len(shown) < len(variants):
        others = np.delete(shares, shown, axis=1).sum(axis=1)
        columns[OTHERS] = others / (others + shares[:, shown].sum(axis=1))  # so it is exactly 1 if nobody else speaks
    return columns


def _heading(variants: Variants, variant: int, *, aliases: bool) -> str:
    if variants.parameter is not None:
        return variant_phrase(variants, variant)
    grammar, equivalents = variants.representative(variant), len(variants.grammars(variant)) - 1
    labels = labels_in(variants.space, variants.typed)
    name = (labels.title if aliases else labels.short)(variants.spoken.names[grammar])
    return f"{name} +{equivalents}" if equivalents else name


def generation_table(variants: Variants, shares: Array) -> Block:
    """The first generations, and an even selection of the rest. Languages with long names get a row each."""
    evenly = np.linspace(0, len(shares) - 1, _LATER_GENERATIONS).round().astype(int)
    generations = np.union1d(np.arange(min(len(shares), _FIRST_GENERATIONS)), evenly)
    if not _are_long(leading_shares(variants, shares, aliases=False)):
        return share_blocks(pl.DataFrame({"generation": generations}), variants, shares, rows=generations)[0]
    leaders = leading_shares(variants, shares, aliases=False, most=_FEW + 2)
    fewer = np.union1d(generations[:2], evenly[::3]).tolist()
    columns = {f"{generation:,}": [each[generation] for each in leaders.values()] for generation in fewer}
    frame = pl.DataFrame({variants.kind: list(leaders), **columns})
    return Table(frame, "Shares, by generation", formats=dict.fromkeys(columns, chance), shorten="never")


def node_note(nodes: Sequence[str], learning: Mask) -> str:
    """Whom the verdict and its table are about."""
    if learning.sum() == 1:
        return f"These are the shares in {nodes[int(learning.argmax())]}."
    which = "" if learning.all() else " that can change"
    return f"These are means over the {learning.sum():,} communities{which}."


def node_blocks(variants: Variants, nodes: Sequence[str], last: Array) -> list[Block]:
    """`last` is nodes x grammars."""
    return share_blocks(pl.DataFrame({"node": nodes}), variants, variants.shares(last), "The last generation")


def share_blocks(
    labels: pl.DataFrame, variants: Variants, shares: Array, title: str = "", rows: Array | slice = slice(None)
) -> list[Block]:
    """A table, and the key to any headings that are too long. `labels` says what each of the `rows` of `shares` is."""
    leaders = leading_shares(variants, shares, aliases=False)
    if _are_long(leaders):
        leaders = leading_shares(variants, shares, aliases=False, most=_FEW)
    headings, key = brief_headings(list(leaders))
    columns = {f"share of {name}": values[rows] for name, values in leaders.items()}
    frame = labels.hstack(pl.DataFrame(columns))
    return [Table(frame, title, dict(zip(columns, headings)), dict.fromkeys(columns, chance)), *key]


def _are_long(names: Iterable[str]) -> bool:
    return max(map(len, names)) > LONGEST_HEADING


def legend(variants: Variants, learner: Learner, options: Mapping[str, Any], seed: int | None) -> Note:
    """`options` is the result's `scenario`."""
    heard = counted(options["after"], "sentence") + noise_phrase(options["noise"])
    has_start = learner.starts_from_grammar or options["start"] != "random"
    start = f" from {start_phrase(options['start'])}" if has_start else ""
    adults = "those whom their community listens to" if "nodes" in options else "the generation before"
    teachers = "one speaker among" if options["teachers"] == 1 else "all of" if "nodes" in options else "the whole of"
    parts = [f"Children use {learner.spec}{start}, and hear {heard} from {teachers} {adults}."]
    if isinstance(learner, ParameterWeightLearner):
        parts.append("Each adult speaks by its weights, so a share is of all that is said.")
    if learner.speech_errors:
        slips = percent(learner.speech_errors)
        parts.append(f"Speakers err as the children suppose: {slips} of sentences are any form.")
    if seed is None:
        parts.append("The shares are exact, for an infinite population.")
    else:
        children = counted(options["runs"], "child", "children")
        parts.append(f"The shares are simulated, with {children} a generation and seed {seed}.")
    if not is_listed(variants.space):
        parts.append(_unlisted_method(variants))
    elif variants.parameter is None and len(variants) < len(variants.spoken.names):
        parts.append("Grammars with one language are counted together; +2 means two more of them.")
    parts.append(f"--format csv gives every generation and {'grammar' if variants.parameter is None else 'value'}.")
    return Note(" ".join(parts))


def _unlisted_method(variants: Variants) -> str:
    sample = (
        f"Where a generation has many grammars, its speech is a sample of {FORMS_SAMPLED:,} sentences from "
        f"{SPEAKERS_HEARD} speakers."
    )
    if variants.parameter is not None:
        return sample
    return f"{sample} The commonest languages are counted whole; +2 means two more grammars that someone held."
