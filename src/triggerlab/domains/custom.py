"""A space from a researcher's own function: parameters, which settings are legal, and each setting's forms."""

import math
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
from scipy.sparse import csr_array

from triggerlab.core.parameters import SUSPENDED_MARKS, Parameter, grammar_text, spell_settings
from triggerlab.domains.legal_settings import Setting, Values, legal_settings, setting_of
from triggerlab.grammars.listed.moves import overlapping_pair
from triggerlab.grammars.listed.space import Space, check_size
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError

NameOrSetting: TypeAlias = str | Setting  # a setting may be text or a dict


def define_space(
    name: str,
    parameters: Values,
    forms: Callable[[Setting], Iterable[str] | Mapping[str, float]],
    *,
    legal: Callable[[Setting], object] | None = None,
    suspended: Callable[[Setting], Iterable[str] | None] | None = None,
    names: Callable[[Setting], object] | Mapping[str, NameOrSetting] | None = None,
    aliases: Mapping[str, NameOrSetting] | None = None,
) -> Space:
    """A space with a grammar for each legal setting. A setting is a dict from each parameter to its value.

    Args:
        name: What to call the space in results.
        parameters: Each parameter's values, such as `{"head": ["first", "last"], "null": [False, True]}`.
        forms: A setting's forms, or a mapping from each form to how often it is used.
        legal: Whether a setting is a grammar. By default all are.
        suspended: The names of the parameters that do not apply in a setting.
            `forms` and `names` get None as the value of each.
        names: A setting's name, or a mapping from names to settings such as `"head=last,null=True"`.
            A grammar with no name goes by its setting.
        aliases: More names, each with the name or setting of its grammar. A setting may be text or a dict.
    """
    described = _read_parameters(name, parameters)
    rows = legal_settings(name, parameters, legal, suspended)
    codes = np.array(rows, np.int16)
    spelled = spell_settings(described, codes)
    if overlap := overlapping_pair(codes):
        raise TriggerlabError(
            f"In {name}, no parameter tells {spelled[overlap[0]]} from {spelled[overlap[1]]}. "
            "Whether a parameter is suspended must depend only on parameters that are not."
        )
    languages = ((label, forms(setting_of(parameters, row))) for label, row in zip(spelled, rows))
    texts, licensed, weights = _gather_languages(name, languages)
    if callable(names):
        labels = [str(names(setting_of(parameters, row))).strip() for row in rows]
        renamings: Mapping[str, NameOrSetting] = {}
    else:
        labels, renamings = spelled, names or {}
    space = Space(
        name=name, parameters=described, settings=codes, names=labels, forms=texts, licensed=licensed, weights=weights
    )
    return with_names(space, renamings, aliases or {})


def with_names(space: Space, names: Mapping[str, NameOrSetting], aliases: Mapping[str, NameOrSetting]) -> Space:
    """The space with these names and aliases, each given with a setting or an earlier name."""
    labels = list(space.names)
    for label, grammar in names.items():
        number = space.find(grammar_text(grammar))
        if labels[number] != space.names[number]:
            raise TriggerlabError(f"{labels[number]!r} and {label!r} name one grammar. Make one of them an alias.")
        labels[number] = str(label).strip()
    space = replace(space, names=labels)
    extra = [(str(alias).strip(), space.find(grammar_text(grammar))) for alias, grammar in aliases.items()]
    owners: dict[str, int] = {}
    for label, number in [*zip(labels, range(len(labels))), *extra]:
        if not label:
            raise TriggerlabError(f"In {space.name}, {space.spell(number)} has an empty name. Give it one.")
        if owners.setdefault(label, number) != number:
            raise TriggerlabError(
                f"In {space.name}, {label!r} names both {space.spell(owners[label])} and {space.spell(number)}. "
                "Give each grammar a name of its own."
            )
    return replace(space, aliases=dict(extra))


def _read_parameters(name: str, parameters: Values) -> tuple[Parameter, ...]:
    if not isinstance(parameters, Mapping) or not parameters:
        raise TriggerlabError(f"{name} needs parameters with their values, such as {{'head': ['first', 'last']}}.")
    check_size(name, parameters=len(parameters))
    return tuple(_parameter(name, parameter, values) for parameter, values in parameters.items())


def _parameter(source: str, name: str, values: Sequence[Any]) -> Parameter:
    if not isinstance(name, str) or not name.strip():
        raise TriggerlabError(f"In {source}, a parameter's name must be text, not {name!r}.")
    if isinstance(values, str) or not isinstance(values, Sequence) or not values:
        raise TriggerlabError(f"In {source}, {name} needs a list of values, such as [0, 1], not {values!r}.")
    check_size(source, values=len(values))
    texts = tuple(str(value).strip() for value in values)
    if len(set(texts)) < len(texts):
        raise TriggerlabError(f"In {source}, {name} has a value twice: {values!r}. Keep one.")
    if None in values or {"", *SUSPENDED_MARKS} & set(texts):
        raise TriggerlabError(
            f"In {source}, {name} has a value that is empty or marks a suspended parameter: {values!r}. "
            "Rename it, or use `suspended`."
        )
    return Parameter(name, texts)


def _gather_languages(source: str, languages: Iterable[tuple[str, Any]]) -> tuple[list[str], csr_array, Array | None]:
    """The forms in order of appearance, the `licensed` matrix, and its weights if any differ from 1."""
    numbers: dict[str, int] = {}
    columns, weights, offsets = array("i"), array("d"), [0]
    for label, given in languages:
        language = _language(source, label, given, len(columns))
        row = sorted((numbers.setdefault(form, len(numbers)), weight) for form, weight in language.items())
        columns.extend(number for number, _ in row)
        weights.extend(weight for _, weight in row)
        offsets.append(len(columns))
    entries = np.ones(len(columns), bool), np.array(columns, np.int32), np.array(offsets, np.int32)
    licensed = csr_array(entries, shape=(len(offsets) - 1, len(numbers)))
    used = np.array(weights)
    return list(numbers), licensed, used if (used != 1).any() else None


def _language(source: str, label: str, given: Any, earlier: int) -> dict[str, float]:
    where = f"In {source}, the grammar {label}"
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TriggerlabError(f"{where} got {given!r} from `forms`. Return a list of forms, such as ['S V', 'S V O'].")
    language: dict[str, float] = {}
    for count, form in enumerate(given, 1):
        if not isinstance(form, str) or not form.strip():
            raise TriggerlabError(f"{where} has the form {form!r}. A form is text that is not empty, such as 'S V O'.")
        weight: Any = given[form] if isinstance(given, Mapping) else 1.0
        if not (isinstance(weight, float | Real) and 0 <= float(weight) < math.inf):
            raise TriggerlabError(f"{where} gives {form!r} the weight {weight!r}. Use a finite number, 0 or more.")
        text = normalize("NFC", form.strip())  # as in files, so that an --input table's accents match
        if language.setdefault(text, float(weight)) != float(weight):
            raise TriggerlabError(f"{where} gives {text!r} two weights. Keep one.")
        if count % 100_000 == 0:  # a generator may never end
            check_size(source, pairs=earlier + count)
    check_size(source, pairs=earlier + len(language))
    if not any(language.values()):
        raise TriggerlabError(f"{where} has no form that is ever used. Give it one, or rule it out with `legal`.")
    return language
