"""A space whose grammars can be listed.

Grammars and forms are numbered. Nothing here assumes binary parameters or that every setting is legal.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csc_array, csr_array

from triggerlab.core.derivation import Theory
from triggerlab.core.forms import NumberedForms
from triggerlab.core.parameters import (
    SUSPENDED,
    Parameter,
    default_values,
    free_parameters,
    read_setting,
    setting_change,
    spell_settings,
    written_out,
)
from triggerlab.grammars.listed.genes import Genes, genes_of
from triggerlab.grammars.listed.moves import Moves, keeping_defaults, moves_between
from triggerlab.support.arrays import Array, Mask, first_equal
from triggerlab.support.caching import Cache, CacheOwner, fields_of
from triggerlab.support.errors import TriggerlabError, as_typed, check_limits, counted, listing, unknown

MOST_GRAMMARS = 2**20
MOST_PARAMETERS = 200
MOST_VALUES = 1_000
MOST_PAIRS = 50_000_000


class Spellings(Protocol):
    """The further ways in which a theory file lets people type a grammar."""

    def values_in(self, text: str) -> dict[int, int] | None: ...

    def completed(self, fixed: Mapping[int, int]) -> tuple[int, ...]: ...


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Space(NumberedForms, CacheOwner):
    """Grammars, each a setting of the parameters with a language of forms."""

    name: str
    parameters: tuple[Parameter, ...]  #: Each has a `name` and its `values`.
    settings: Array  # grammars x parameters, int16: a value's position, or SUSPENDED
    names: Sequence[str]  #: Every grammar's name.
    forms: Sequence[str]  #: Every form that some grammar licenses.
    licensed: csr_array  # grammars x forms, from `licensing`
    weights: Array | None = None  # how often a speaker uses each stored entry of `licensed`
    aliases: Mapping[str, int] = field(default_factory=dict)
    description: str = ""
    notices: tuple[str, ...] = ()  # what the user should know about how its file was read
    theory: Theory | None = None
    spellings: Spellings | None = None
    word_of: Array | None = None  # where forms are ways to say a word: each form's word, numbered
    stress_of: Array | None = None  # forms x syllables, int8: 2 main, 1 secondary, 0 none or past the end
    moves_pick_pinned: bool = False  # only for a simulation that began before 0.3.0
    _handed_on: Cache = field(default_factory=Cache)  # by `replace`, for results that depend on only a few fields

    def __len__(self) -> int:
        return len(self.settings)

    def __repr__(self) -> str:
        return f"<Space {self.name}: {self.dimensions}>"

    @property
    def size(self) -> int:
        return len(self)

    @property
    def dimensions(self) -> str:
        parts = {"grammar": len(self), "parameter": len(self.parameters), "form": len(self.forms)}
        return ", ".join(counted(count, noun) for noun, count in parts.items())

    @property
    def can_be_listed(self) -> bool:
        return True

    @property
    def example(self) -> str:
        """A grammar to suggest in a message."""
        return "english" if "english" in self.aliases else self.names[0]

    # By name, for people and for their own learners

    def language(self, grammar: str) -> list[str]:
        """The forms that a grammar licenses."""
        return [self.forms[form] for form in self.forms_of(self.find(grammar))]

    def licenses(self, grammar: str, form: str) -> bool:
        """Whether a grammar licenses a form."""
        forms, wanted = self.forms_of(self.find(grammar)), self.form_numbers.get(form, -1)
        place = forms.searchsorted(wanted)
        return bool(place < len(forms) and forms[place] == wanted)

    def neighbours(self, grammar: str) -> list[str]:
        """The grammars that differ from this one in exactly one parameter."""
        return self.names_of(np.sort(self.changes.ends_from(self.find(grammar))))

    def proposals(self, grammar: str) -> list[str]:
        """The neighbours that a move may propose: those in which what comes into play has its default."""
        return self.names_of(np.sort(self.moves.ends_from(self.find(grammar))))

    def setting(self, grammar: str) -> dict[str, str]:
        """A grammar's value for each parameter, with '*' where it is suspended."""
        return {p.name: p.spell(code) for p, code in zip(self.parameters, self.settings[self.find(grammar)])}

    def find(self, grammar: str | int) -> int:
        """The number of the grammar with this name, alias or setting. An integer is read as a name."""
        text = str(grammar).strip()
        if text in self._numbers:
            return self._numbers[text]
        found = np.flatnonzero(self.matching(text))
        if len(found) > 1 and self.spellings and not self.has_own_names:
            completed = self.spellings.completed(self._values_in(text))
            has_first_values = (self.settings[found] == completed).all(axis=1)
            found = found[has_first_values] if has_first_values.any() else found
        if len(found) > 1:
            raise TriggerlabError(
                f"{text!r} fits {len(found):,} grammars of {self.name} ({listing(self.names_of(found[:9]))}). "
                "Give every parameter a value, or use a name."
            )
        return int(found[0])

    def matching(self, text: str) -> Mask:
        """The grammar with this name or alias, or all that have these values, as in 'P3=0'."""
        named = self._numbers.get(text, self._folded_numbers.get(text.casefold().replace("−", "-")))
        if named is not None:
            return self.only(named)
        fits = self.fitting(self._values_in(text))
        if not fits.any():
            raise TriggerlabError(
                f"{text!r} is not a legal setting in {self.name}. `show {as_typed(self.name)}` lists them."
            )
        return fits

    def _values_in(self, text: str) -> dict[int, int]:
        if self.spellings:
            fixed = self.spellings.values_in(text)
        else:
            fixed = read_setting(self.parameters, written_out(self.parameters, text) if self.theory else text)
        if not fixed:
            raise unknown(
                f"grammar of {self.name} called", text, self._numbers, f"`show {as_typed(self.name)}` lists them."
            )
        return fixed

    # By number

    def names_of(self, grammars: Array) -> list[str]:
        return [self.names[grammar] for grammar in grammars.tolist()]

    def aliases_of(self, grammar: int) -> list[str]:
        return [alias for alias, number in self.aliases.items() if number == grammar]

    def plain_name(self, grammar: int) -> str:
        """Its alias, if it has one and its own name is only a number or a setting."""
        name, aliases = self.names[grammar], self.aliases_of(grammar)
        return aliases[0] if aliases and (name.isdigit() or name == self.spell(grammar)) else name

    def spell(self, grammar: int) -> str:
        return spell_settings(self.parameters, self.settings[[grammar]])[0]

    def change_phrase(self, before: int, after: int) -> str:
        return setting_change(self.parameters, self.settings[before], self.settings[after])

    def fitting(self, fixed: Mapping[int, int]) -> Mask:
        """The grammars that have these values of these parameters, or suspend them."""
        columns = self.settings[:, list(fixed)]
        return ((columns == list(fixed.values())) | (columns == SUSPENDED)).all(axis=1)

    def only(self, grammar: int) -> Mask:
        return np.arange(len(self)) == grammar

    def entries_of(self, grammar: int) -> slice:
        """Where a grammar's forms stand in `licensed.indices` and `weights`."""
        return slice(*self.licensed.indptr[grammar : grammar + 2])

    def forms_of(self, grammar: int) -> Array:
        return self.licensed.indices[self.entries_of(grammar)]

    def licensers_of(self, form: int) -> Array:
        return self.by_form.indices[slice(*self.by_form.indptr[form : form + 2])]

    def distances(self, grammar: int) -> Array:
        """In how many parameters each grammar differs from this one."""
        setting = self.settings[grammar]
        return ((self.settings != setting) & (self.settings != SUSPENDED) & (setting != SUSPENDED)).sum(axis=1)

    def shared_forms(self, grammar: int) -> Array:
        """How many of this grammar's forms each grammar licenses."""
        return np.bincount(self.by_form[:, self.forms_of(grammar)].indices, minlength=len(self))

    def successes(self, target: int, success: str) -> Mask:
        """The grammars that count as having learned a target, for each kind of success."""
        if success == "grammar":
            return self.only(target)
        if success == "language":
            return self.language_of == self.language_of[target]
        return self.shared_forms(target) == self.sizes[target]

    def default_targets(self) -> Array:
        return np.flatnonzero(self.sizes)  # a theory's rules may leave a grammar with no forms

    @cached_property
    def sizes(self) -> Array:
        """How many forms each language has."""
        return np.diff(self.licensed.indptr)

    @cached_property
    def free_parameters(self) -> list[int]:
        """Those that a move picks from."""
        if self.moves_pick_pinned:
            return list(range(len(self.parameters)))
        greatest = self.settings.max(axis=0)
        least = np.where(self.settings == SUSPENDED, greatest, self.settings).min(axis=0)
        return free_parameters(np.column_stack([least, greatest]).tolist())

    @cached_property
    def changes(self) -> Moves:
        """From each grammar to all its neighbours."""
        return self._handed_on.call(moves_between, self.settings, len(self.free_parameters))

    @cached_property
    def moves(self) -> Moves:
        """The changes that a learner may propose."""
        defaults = default_values(self.parameters)
        return keeping_defaults(self.changes, self.settings, defaults) if defaults else self.changes

    @cached_property
    def genes(self) -> Genes:
        """What a crossover cuts and joins."""
        return genes_of(self.settings[:, self.free_parameters])

    @cached_property
    def by_form(self) -> csc_array:
        """`licensed` by columns, with an empty one for the `outside` form."""
        columns = self.licensed.tocsc()
        offsets = np.append(columns.indptr, columns.indptr[-1:])
        return csc_array((columns.data, columns.indices, offsets), shape=(len(self), self.outside + 1))

    @cached_property
    def language_of(self) -> Array:
        """For each grammar, the first one with the same language."""
        return self._handed_on.call(first_equal, self.licensed.indptr, self.licensed.indices)

    @cached_property
    def class_of(self) -> Array:
        """For each form, the first one with the same licensers."""
        return first_equal(self.by_form.indptr, self.by_form.indices)

    @property
    def has_own_names(self) -> bool:
        """Whether every grammar was given a name, as in `v2`. Part of a setting is then taken for a slip."""
        return not self.names[0].isdecimal() and self.names[0] != self.spell(0)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {**self.aliases, **{name: number for number, name in enumerate(self.names)}}

    @cached_property
    def _folded_numbers(self) -> dict[str, int]:
        folded: dict[str, set[int]] = {}
        for name, number in self._numbers.items():
            folded.setdefault(name.casefold(), set()).add(number)
        return {name: found.pop() for name, found in folded.items() if len(found) == 1}

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what a cluster's worker can work out faster than it can receive it."""
        return fields_of(self)


def licensing(grammars: Array, forms: Array, shape: tuple[int, int]) -> csr_array:
    """The `licensed` matrix for (grammar, form) pairs, in any order and with any repeats."""
    pairs = np.asarray(grammars, np.int32), np.asarray(forms, np.int32)
    return csr_array((np.ones(len(forms), bool), pairs), shape=shape)


def check_size(source: str, *, grammars: int = 0, parameters: int = 0, values: int = 0, pairs: int = 0) -> None:
    """Refuse a space past the limits. Call it as soon as any of the counts is known."""
    limits = (
        (grammars, MOST_GRAMMARS, "grammars"),
        (parameters, MOST_PARAMETERS, "parameters"),
        (values, MOST_VALUES, "values of one parameter"),
        (pairs, MOST_PAIRS, "grammar-form pairs"),
    )
    check_limits(source, limits, "Use a subspace.")
