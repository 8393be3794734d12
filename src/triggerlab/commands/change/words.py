"""A population's history in words and a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from triggerlab.core.parameters import SUSPENDED
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Note, Table, chance, percent
from triggerlab.views.wording import grammar_phrase, noise_phrase, start_phrase

_FIRST_SHOWN = 4
_EVENLY_SHOWN = 7

_SMALLEST_LEAD = 0.1  # of the population; below it, which language is commonest says little


def verdict(space: Space, history: Array, *, simulated: bool) -> str:
    """`history` has a row a generation and a column a grammar."""
    first, last = history[0], history[-1]
    founder, heir = int(first.argmax()), int(last.argmax())
    generations = counted(len(history) - 1, "generation")
    opening = f"In simulation, after {generations}" if simulated else f"After {generations}"
    kin = space.language_of == space.language_of[founder]
    if _share(last, space.language_of == space.language_of[heir]) < _SMALLEST_LEAD:
        return (
            f"{opening}, no language dominates. {grammar_phrase(space, founder)} has gone from "
            f"{percent(first[founder])} of the population to {percent(last[founder])}, and no grammar has more than "
            f"{percent(last[heir])}."
        )
    if kin[heir]:
        return (
            f"{opening}, the language of {grammar_phrase(space, founder)} still leads, going from "
            f"{percent(_share(first, kin))} of the population to {percent(_share(last, kin))}."
        )
    shifts = [
        f"{parameter.name} from {parameter.spell(was)} to {parameter.spell(now)}"
        for parameter, was, now in zip(space.parameters, space.settings[founder], space.settings[heir])
        if was != now and SUSPENDED not in (was, now)
    ]
    return (
        f"{opening}, {grammar_phrase(space, founder)} has gone from {percent(first[founder])} of the population to "
        f"{percent(last[founder])}, and {grammar_phrase(space, heir)} leads with {percent(last[heir])}. "
        f"That changes {listing(shifts, most=5)}."
    )


def _share(generation: Array, grammars: Array) -> float:
    """Exactly 1 if nobody else speaks, whatever the rounding."""
    inside = generation[grammars].sum()
    return inside / (inside + generation[~grammars].sum())


def share_table(space: Space, history: Array, leaders: Array) -> Table:
    """The first generations, and an even selection of the rest."""
    evenly = np.linspace(0, len(history) - 1, _EVENLY_SHOWN).round().astype(int)
    generations = np.union1d(np.arange(min(len(history), _FIRST_SHOWN)), evenly)
    columns = {f"share of {space.names[grammar]}": history[generations, grammar] for grammar in leaders}
    headings = dict(zip(columns, space.names_of(leaders)))
    if len(leaders) < len(space):
        columns["all others"] = np.delete(history[generations], leaders, axis=1).sum(axis=1)
    return Table(pl.DataFrame({"generation": generations, **columns}), "", headings, dict.fromkeys(columns, chance))


def legend(options: Mapping[str, Any], seed: int | None) -> Note:
    """`options` is the result's `scenario`."""
    heard = counted(options["after"], "sentence") + noise_phrase(options["noise"])
    if seed is None:
        method = "exact, for an infinite population"
    else:
        method = f"simulated, with {counted(options['runs'], 'child', 'children')} a generation and seed {seed}"
    return Note(
        f"Children use {options['learner'][0]} from {start_phrase(options['start'])}, and hear {heard} from the whole "
        f"of the generation before. The shares are {method}. --format csv gives every generation and grammar."
    )
