"""Whether grammars that share a form also share its structure (Turkel 1997, chapter 2).

A form is strongly equivalent in some grammars if one structure for it is common to them all, and
weakly equivalent if they agree only on how it sounds.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Protocol, TypeGuard

import numpy as np
from scipy.sparse import csc_array, csr_array

from triggerlab.core.derivation import Theory
from triggerlab.grammars.capabilities import has_parses, has_rules, has_tableaux
from triggerlab.grammars.listed.space import Space, licensing
from triggerlab.support.arrays import Array, Mask, rows_of
from triggerlab.support.progress import tracked


@dataclass(frozen=True, eq=False)
class Structures:
    space: Space
    given: csr_array  # grammars x structures
    form_of: Array  # each structure's form

    @cached_property
    def strong(self) -> Mask:
        """The forms that are strongly equivalent in all the grammars that license them."""
        givers = np.bincount(self.given.indices, minlength=len(self.form_of))
        common = givers == np.diff(self.space.by_form.indptr)[self.form_of]
        return np.bincount(self.form_of[common], minlength=len(self.space.forms)) > 0

    def strong_with(self, target: int) -> csc_array:
        """Grammars x the target's forms: where a grammar gives the form a structure that the target does."""
        own, forms = self.given[[target]].indices, self.space.forms_of(target)
        alike = self._by_structure[:, own]
        places = forms.searchsorted(self.form_of[own])[rows_of(alike.indptr)]
        return licensing(alike.indices, places, (len(self.space), len(forms))).tocsc()

    @cached_property
    def _by_structure(self) -> csc_array:
        return self.given.tocsc()


class _ParsesWords(Protocol):
    def parses(self, settings: Sequence[Sequence[int]]) -> tuple[Sequence[Hashable], Array]:
        """The parses that occur, and grammars x words: the one that each grammar gives each word."""


def has_structures(space: Space) -> bool:
    """Tableaux have them only if some candidates sound alike."""
    if has_tableaux(space):
        return len(space.rankings.tableaux.candidates) > len(space.rankings.forms)
    return has_parses(space)


def structures_in(space: Space) -> Structures:
    assert space.theory is not None
    listed = space  # asking for a capability hides the others from the type checker
    if has_rules(space):
        given, forms = space.theory.all_structures(listed.settings)
        return Structures(listed, given, np.array([space.form_numbers[form] for form in forms]))
    if _parses_words(space.theory):
        return _word_structures(space, space.theory)
    numbers: dict[tuple[str, Hashable], int] = defaultdict(count().__next__)
    entries, offsets = array("i"), [0]
    for setting in tracked(space.settings.tolist(), len(space), "Building structures"):
        entries.extend(map(numbers.__getitem__, space.theory.structures(setting)))
        offsets.append(len(entries))
    given = licensing(rows_of(np.array(offsets)), np.asarray(entries), (len(space), len(numbers)))
    return Structures(space, given, np.array([space.form_numbers[form] for form, _ in numbers]))


def _parses_words(theory: Theory) -> TypeGuard[_ParsesWords]:
    return hasattr(theory, "parses")


def _word_structures(space: Space, theory: _ParsesWords) -> Structures:
    """The structures of all words at once. A language has one form a word, in the order of the words."""
    parses, chosen = theory.parses(space.settings.tolist())
    pairs = space.licensed.indices.astype(np.int64) * len(parses) + chosen.ravel()
    distinct, structure_of = np.unique(pairs, return_inverse=True)
    given = licensing(rows_of(space.licensed.indptr), structure_of, (len(space), len(distinct)))
    return Structures(space, given, distinct // len(parses))
