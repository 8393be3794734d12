"""Inputs that say which parse was heard, as a Praat pair does when it gives a candidate in full.

Such a form no longer hides its structure: each of its parses becomes a form of its own, in the space and in the input.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from triggerlab.core.environment import Input
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.errors import TriggerlabError, unknown


def with_named_parses(space: RankingSpace, inputs: Sequence[Input]) -> tuple[RankingSpace, list[Input]]:
    """The space and the inputs, with a form for each parse wherever an input chooses among several."""
    parsed = {
        space.form_numbers[form]
        for heard in inputs
        for form, structure in heard.parses
        if structure and _chooses(space, form, structure, heard.source)
    }
    if not parsed or not space.hears_parses:
        return space, list(inputs)
    return _space_showing(space, parsed), [_input_showing(space, parsed, heard) for heard in inputs]


def _chooses(space: RankingSpace, form: str, structure: str, source: str) -> bool:
    """Whether the form has another parse. One that it lacks is refused, unless the tableaux give it no structure."""
    if form not in space.form_numbers:
        return False
    number, (offsets, parses) = space.form_numbers[form], space.tableaux.parses
    structures = {space.tableaux.candidates[each] for each in parses[offsets[number] : offsets[number + 1]].tolist()}
    if structure not in structures and structures != {space.forms[number].rpartition(" -> ")[2]}:
        raise unknown(f"parse of ‘{form}’ in {space.name} like", structure, sorted(structures), f"Correct {source}.")
    return len(structures) > 1


def _space_showing(space: RankingSpace, parsed: set[int]) -> RankingSpace:
    tableaux = space.tableaux
    names = [
        _in_full(space.forms[form], structure) if form in parsed else space.forms[form]
        for form, structure in zip(tableaux.form_of.tolist(), tableaux.candidates)
    ]
    overt_of = dict(zip(names, tableaux.form_of.tolist()))
    numbers = {name: number for number, name in enumerate(overt_of)}
    return replace(
        space,
        tableaux=replace(tableaux, forms=list(numbers), form_of=np.array([numbers[name] for name in names], np.int32)),
        stress_of=None if space.stress_of is None else space.stress_of[list(overt_of.values())],
    )


def _input_showing(space: RankingSpace, parsed: set[int], heard: Input) -> Input:
    weights: dict[str, float] = defaultdict(float)
    for (form, structure), weight in (heard.parses or {(form, ""): n for form, n in heard.weights.items()}).items():
        number = space.form_numbers.get(form)
        if number not in parsed:
            weights[form] += weight
        elif structure:
            weights[_in_full(space.forms[number], structure)] += weight
        elif weight:
            raise TriggerlabError(
                f"‘{form}’ is heard with its parse named, and in {heard.source} without. Name it always or never."
            )
    return replace(heard, weights=dict(weights), parses={})


def _in_full(form: str, structure: str) -> str:
    word, _, overt = form.rpartition(" -> ")
    return f"{word} -> {structure}" if overt in structure else f"{form} {structure}"
