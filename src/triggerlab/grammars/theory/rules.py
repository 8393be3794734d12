"""A written theory at work: what a space, listed or not, asks of its rules."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from triggerlab.core.derivation import Derivation
from triggerlab.core.parameters import free_parameters
from triggerlab.grammars.theory.conditions import OneGrammar
from triggerlab.grammars.theory.deriving.chart import derive
from triggerlab.grammars.theory.deriving.languages import form_of, licensers_of
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.sets.tables import BitTable, DiagramTable, GrammarTable, fits_in_bits
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.arrays import Array
from triggerlab.support.caching import CacheOwner, cached_property

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from triggerlab.grammars.theory.deriving.usage import Landing
    from triggerlab.grammars.theory.sets.changes import Change
    from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets
    from triggerlab.grammars.theory.sets.hidden import HiddenValues


class RuleTheory(CacheOwner):
    """The `Theory` of a space that a theory file defines. Diagrams are made, and their library loaded, on first use."""

    def __init__(self, written: WrittenTheory) -> None:
        self.written = written

    def __getstate__(self) -> dict[str, Any]:
        return {"written": self.written}

    @cached_property
    def sets(self) -> "GrammarSets":
        from triggerlab.grammars.theory.sets.diagrams import GrammarSets

        return GrammarSets(self.written)

    @cached_property
    def known_licensers(self) -> "dict[str, Grammars]":
        """Those of the forms that have been asked about so far."""
        return {}

    @cached_property
    def sets_as_declared(self) -> "GrammarSets":
        """Diagrams that test the parameters in the order of the file, for learners that draw them in that order."""
        from triggerlab.grammars.theory.sets.diagrams import GrammarSets

        return GrammarSets(self.written, range(len(self.written.parameters)))

    @cached_property
    @within_node_limit
    def hidden(self) -> "HiddenValues":
        from triggerlab.grammars.theory.sets.hidden import HiddenValues

        return HiddenValues(self.sets)

    @cached_property
    @within_node_limit
    def changes(self) -> "list[Change]":
        """From each grammar to all its neighbours."""
        from triggerlab.grammars.theory.sets.changes import changes_of

        return changes_of(self.hidden)

    @cached_property
    @within_node_limit
    def moves(self) -> "list[Change]":
        """The changes that a learner may propose."""
        return [change.keeping_defaults() for change in self.changes]

    def proposals(self, grammars: "Grammars") -> "Grammars":
        """The grammars that one move may lead to from these."""
        sources = self.hidden.read(grammars)
        return self.sets.legal & self.sets.union(move.grammars_of(move.destinations(sources)) for move in self.moves)

    @cached_property
    def table(self) -> GrammarTable[Any]:
        return BitTable(self.written) if fits_in_bits(self.written) else DiagramTable(self.hidden)

    @cached_property
    @within_node_limit
    def attested_values(self) -> list[set[int]]:
        """For each parameter, the values that some legal grammar has."""
        return self.table.attested_values()

    @property
    def free_parameters(self) -> list[int]:
        return free_parameters(self.attested_values)

    @cached_property
    @within_node_limit
    def landings(self) -> "list[Landing]":
        from triggerlab.grammars.theory.deriving.usage import landings

        return landings(self.written, self.table.universe, self.table.legal)

    def licenses(self, setting: Sequence[int], form: str) -> bool:
        """By parsing the form, however large the language is."""
        return licensers_of(self.written, OneGrammar(setting), [form]) == [1]

    def derivations(
        self, setting: Sequence[int], forms: Collection[str] | None = None, *, every: bool = True
    ) -> Iterator[Derivation]:
        from triggerlab.grammars.theory.deriving.derivations import derivations_of

        return derivations_of(self.written, list(map(int, setting)), forms, every=every)

    def structures(self, setting: Sequence[int]) -> Iterator[tuple[str, Hashable]]:
        from triggerlab.grammars.theory.deriving.writers import TreeWriter, only_words

        for derived in derive(self.written, OneGrammar(setting), writer=TreeWriter(self.written.drawing)):
            yield from ((form_of(only_words(text)), text) for text in derived.texts)

    def all_structures(self, settings: Array) -> "tuple[csr_array, list[str]]":
        """The same for all the legal grammars at once, in the order given: grammars x structures, and their forms."""
        from triggerlab.grammars.theory.deriving.writers import TreeWriter, only_words

        table = self.table
        found = derive(self.written, table.universe, among=table.legal, writer=TreeWriter(self.written.drawing))
        set_of = np.repeat(np.arange(len(found)), [len(derived.texts) for derived in found])
        rows = np.empty(len(settings), np.int64)
        rows[np.lexsort(settings.T)] = np.lexsort(table.settings.T)
        given = table.columns([derived.grammars for derived in found])[rows][:, set_of].tocsr()
        return given, [form_of(only_words(text)) for derived in found for text in derived.texts]
