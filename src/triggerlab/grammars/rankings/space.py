"""A space whose grammars are the total orders of some constraints (Prince and Smolensky 1993).

It never lists them unless asked to, so it serves any number of constraints.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import factorial

import numpy as np
from scipy.sparse import csr_array

from triggerlab.core.environment import Input
from triggerlab.core.forms import NumberedForms
from triggerlab.grammars.listed.space import licensing
from triggerlab.grammars.rankings.evaluation import Contests, contests_of, winners_under
from triggerlab.grammars.rankings.names import Ranking, read_ranking, spell_ranking
from triggerlab.grammars.rankings.spellings import FormNumbers
from triggerlab.grammars.rankings.survivors import Typology, typology_of
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, offsets_of
from triggerlab.support.caching import CacheOwner
from triggerlab.support.errors import TriggerlabError, counted, listing

MOST_LISTED_CONSTRAINTS = 8
_MOST_LISTED_IF_FIXED = 20  # constraints, so that a ranking's place in dictionary order fits in 64 bits


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankingSpace(NumberedForms, CacheOwner):
    """Every ranking of some constraints that keeps the fixed ones. A ranking's language is its winners' overt forms."""

    name: str
    tableaux: Tableaux
    description: str = ""
    notices: tuple[str, ...] = ()  # what the user should know about how its file was read
    stress_of: Array | None = None  # as in Space; only where winners that tie sound alike
    hears_parses: bool = True  # those that an input names. Simulations that 0.2.0 began did not

    def __repr__(self) -> str:
        return f"<RankingSpace {self.name}: {self.dimensions}>"

    @property
    def constraints(self) -> tuple[str, ...]:
        """Their names, in the order of the tableaux."""
        return self.tableaux.constraints

    @property
    def forms(self) -> Sequence[str]:
        """Every candidate's overt form, whether or not it can win."""
        return self.tableaux.forms

    @cached_property
    def form_numbers(self) -> dict[str, int]:
        return FormNumbers(self.forms, self.forms)

    @property
    def word_of(self) -> Array:
        return self.tableaux.word_of

    @property
    def size(self) -> int:
        """How many rankings keep the fixed ones. It is soon too large for `len`."""
        return self.tableaux.fixed.count

    @property
    def example(self) -> str:
        """A grammar to suggest in a message."""
        return self.name_of(range(len(self.constraints)))

    @property
    def dimensions(self) -> str:
        width, tableaux = len(self.constraints), self.tableaux
        rankings = counted(self.size, "ranking") if width <= 15 or tableaux.fixed else f"{width}! rankings"
        parts = {"constraint": width, "input": len(tableaux.inputs), "candidate": len(tableaux.candidates)}
        if tableaux.fixed:
            parts["fixed ranking"] = len(tableaux.fixed.pairs)
        return ", ".join([rankings, *(counted(count, noun) for noun, count in parts.items())])

    @cached_property
    def input(self) -> Input | None:
        """The frequencies that came with the tableaux, if any did."""
        frequencies = self.tableaux.frequencies
        if frequencies is None or not frequencies.any():
            return None
        weights = np.bincount(self.tableaux.form_of, frequencies).tolist()
        return Input({form: weight for form, weight in zip(self.forms, weights) if weight}, source=self.name)

    @property
    def can_be_listed(self) -> bool:
        return len(self.constraints) <= _MOST_LISTED_IF_FIXED and self.size <= factorial(MOST_LISTED_CONSTRAINTS)

    @property
    def rankings(self) -> "RankingSpace":
        return self

    def with_escapes(self) -> "RankingSpace":
        """The same space, with its constraints and forms spelled as in its Praat file."""
        escaped = self.tableaux.escaped
        constraints = tuple(escaped.get(name, name) for name in self.constraints)
        forms = [escaped.get(form, form) for form in self.forms]
        return replace(self, tableaux=replace(self.tableaux, constraints=constraints, forms=forms))

    # By name

    def find(self, grammar: str) -> Ranking:
        """The ranking typed as 'A>>B>>C' or 'A,B,C'."""
        ranking = read_ranking(self.tableaux, str(grammar))
        missing = [name for constraint, name in enumerate(self.constraints) if constraint not in ranking]
        if missing:
            raise TriggerlabError(f"{grammar!r} leaves out {listing(missing, most=16)}. Rank every constraint.")
        return ranking

    def language(self, grammar: str) -> list[str]:
        """The forms that a ranking licenses."""
        return [self.forms[form] for form in self.forms_of(self.find(grammar))]

    def licenses(self, grammar: str, form: str) -> bool:
        """Whether the form is that of a winner under the ranking."""
        return self.form_numbers.get(form, self.outside) in self.forms_of(self.find(grammar))

    def winners(self, grammar: str) -> dict[str, list[str]]:
        """Each input's optimal candidates, with their hidden structure."""
        tableaux, [winners] = self.tableaux, self.winners_of([self.find(grammar)])
        return {
            word: [tableaux.candidates[k] for k in tableaux.tied(won)] for word, won in zip(tableaux.inputs, winners)
        }

    def neighbours(self, grammar: str) -> list[str]:
        """The rankings that are one adjacent swap away."""
        return self.names_of(self.neighbours_of(np.array(self.find(grammar))))

    def proposals(self, grammar: str) -> list[str]:
        """The neighbours that a move may propose, which here are all of them."""
        return self.neighbours(grammar)

    # By number

    def name_of(self, ranking: Iterable[int]) -> str:
        return spell_ranking(self.tableaux, ranking)

    def names_of(self, rankings: Array) -> list[str]:
        return [self.name_of(ranking) for ranking in np.asarray(rankings).tolist()]

    def neighbours_of(self, ranking: Array) -> Array:
        return swaps_of(ranking[None])[0, self.tableaux.fixed.allow_swaps(ranking)]

    def winners_of(self, rankings: Array | Sequence[Ranking]) -> Array:
        """Rankings x inputs: the optimal candidate; of several that tie, their leader."""
        return winners_under(self.contests, np.asarray(rankings))

    def forms_of(self, ranking: Ranking) -> Array:
        return self.languages_of(self.winners_of([ranking])).indices

    def languages_of(self, winners: Array) -> csr_array:
        """Rows x forms: the language of each row of winners."""
        rows, width = winners.shape
        won = np.ones(winners.size, bool), winners.ravel(), offsets_of(np.full(rows, width))
        languages = csr_array(won, shape=(rows, len(self.tableaux.candidates))) @ self.sounds
        languages.sort_indices()
        return languages

    @cached_property
    def sounds(self) -> csr_array:
        """Candidates x forms: what is heard when a leader wins."""
        tableaux = self.tableaux
        return licensing(tableaux.leader_of, tableaux.form_of, (len(tableaux.candidates), len(self.forms)))

    @cached_property
    def contests(self) -> Contests:
        return contests_of(self.tableaux)

    @cached_property
    def typology(self) -> Typology:
        return typology_of(self.tableaux, self.name)


def swaps_of(rankings: Array) -> Array:
    """Rankings x swaps x constraints: swap k exchanges places k and k + 1."""
    width = rankings.shape[1]
    places, swap = np.tile(np.arange(width), (width - 1, 1)), np.arange(width - 1)
    places[swap, swap], places[swap, swap + 1] = swap + 1, swap
    return rankings[:, places]
