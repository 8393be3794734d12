"""A theory as a listed space, if its grammars and forms are few enough."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from triggerlab.core.parameters import spell_settings
from triggerlab.grammars.listed.space import MOST_GRAMMARS, MOST_PAIRS, Space
from triggerlab.grammars.theory.deriving.chart import Derived
from triggerlab.grammars.theory.deriving.languages import all_forms, language_of
from triggerlab.grammars.theory.names import GrammarNames
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.arrays import Array, rows_of
from triggerlab.support.errors import TooLargeError, TriggerlabError

_MANY_GRAMMARS = 2**13
_LANGUAGES_SAMPLED = 5


def why_unlistable(theory: RuleTheory, name: str) -> str:
    """Why a theory cannot be listed, as far as that shows before any form is derived."""
    if not theory.written.rules:
        return f"{name} has no rules, and so no forms."
    if theory.written.is_infinite:
        return theory.written.why_infinite()
    size = theory.table.count(theory.table.legal)
    if size > MOST_GRAMMARS:
        return f"{name} has {size:,} grammars, and at most {MOST_GRAMMARS:,} can be listed."
    return ""


def listed_space(theory: RuleTheory, name: str) -> Space:
    """If the theory cannot be listed, the error gives the reason."""
    written, table = theory.written, theory.table
    if reason := why_unlistable(theory, name):
        raise TooLargeError(reason)
    size = table.count(table.legal)
    too_many_pairs = TooLargeError(f"{name} has over {MOST_PAIRS:,} grammar-form pairs, too many to list.")
    if size > _MANY_GRAMMARS and size * _typical_language_size(written, table.settings) > 2 * MOST_PAIRS:
        raise too_many_pairs
    found = all_forms(written, table.universe, table.legal)
    if sum(len(derived.texts) * table.count(derived.grammars) for derived in found) > MOST_PAIRS:
        raise too_many_pairs
    if not found:
        raise TriggerlabError(f"No grammar of {name} has any form.")

    order, names, aliases = _names(written, table.settings)
    forms = sorted({form for derived in found for form in derived.texts})
    licensed, weights = _languages(theory, found, forms, order)
    return Space(
        name=name,
        description=written.description,
        parameters=written.parameters,
        settings=table.settings[order],
        names=names,
        aliases=aliases,
        forms=forms,
        licensed=licensed,
        weights=weights,
        theory=theory,
        spellings=GrammarNames(written),
    )


def _typical_language_size(theory: WrittenTheory, settings: Array) -> float:
    """A sample saves deriving every form of a theory that is far past the limit."""
    sample = np.random.default_rng(0).choice(settings, _LANGUAGES_SAMPLED)
    return float(np.median([len(language_of(theory, setting)) for setting in sample.tolist()]))


def _languages(
    theory: RuleTheory, found: Sequence[Derived[Any]], forms: list[str], order: Array
) -> tuple[csr_array, Array | None]:
    numbers = {form: number for number, form in enumerate(forms)}
    form_of = np.array([numbers[form] for derived in found for form in derived.texts], np.int32)
    set_of = np.repeat(np.arange(len(found)), [len(derived.texts) for derived in found])
    weight_of = np.array([derived.weight for derived in found], float)[set_of]
    by_form = np.argsort(form_of, kind="stable")
    sets = theory.table.columns([derived.grammars for derived in found])[order]
    entries = sets[:, set_of[by_form]].tocsr()
    entries.sort_indices()
    licensed, offsets = form_of[by_form][entries.indices], entries.indptr
    weights = weight_of[by_form][entries.indices] if theory.written.is_weighted else None
    if weights is not None and theory.written.is_probabilistic:
        speakers = rows_of(offsets)
        weights /= np.bincount(speakers, weights)[speakers]
    return csr_array((np.ones(len(licensed), bool), licensed, offsets), shape=(len(order), len(forms))), weights


def _names(theory: WrittenTheory, settings: Array) -> tuple[Array, list[str], dict[str, int]]:
    """The grammars' order, their names and their aliases.

    A file that names every grammar gives the order and the names. Otherwise its names are aliases.
    """
    rows = {
        grammar.name: int(np.flatnonzero((settings == grammar.setting).all(axis=1))[0])
        for grammar in theory.named
        if not theory.objections[grammar.name]
    }
    first_names: dict[int, str] = {}
    for name, row in rows.items():
        first_names.setdefault(row, name)
    if len(first_names) == len(settings):
        place = {row: place for place, row in enumerate(first_names)}
        aliases = {name: place[row] for name, row in rows.items() if name != first_names[row]}
        return np.array(list(first_names)), list(first_names.values()), aliases
    names = _numbers(theory, settings) if theory.numbered else spell_settings(theory.parameters, settings)
    return np.arange(len(settings)), names, rows


def _numbers(theory: WrittenTheory, settings: Array) -> list[str]:
    """Each setting read as a number, with a digit for each parameter. Where one is suspended, its digit is 0."""
    numbers = np.zeros(len(settings), object)
    for parameter, digits in zip(theory.parameters, np.maximum(settings, 0).T):
        numbers = numbers * len(parameter.values) + digits.astype(object)
    return list(map(str, numbers))
