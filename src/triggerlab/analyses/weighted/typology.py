"""The typology of a Harmonic Grammar: every choice of one winner for each input that some weights give.

Languages are extended an input at a time. Each extension adds the rows that make one candidate win, and starts from
the weights of the language so far.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.weighted.simplex import (
    FEASIBLE,
    UNSURE,
    Vertex,
    first_vertex,
    pivot_to_optimum,
    solved,
    too_delicate,
)
from triggerlab.grammars.rankings.demotion import fixed_margins
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, WorkBudget
from triggerlab.support.kernels import kernel
from triggerlab.support.progress import measuring

MOST_STEPS = 6_000_000_000  # a step is a cell of a programme
MOST_WINNERS = 20_000_000  # languages x inputs
_STEPS_A_PROGRAMME = 2_000


class HarmonicTypology(NamedTuple):
    winners: Array  # languages x inputs: a contender that sounds like the language's winner
    weights: Array  # languages x constraints: some that give it


def harmonic_typology(tableaux: Tableaux, name: str) -> HarmonicTypology:
    refusal = (
        f"The weights of {name} give too many languages to list them all. Use fewer inputs or constraints; "
        "`weigh --model hg` tells whether they give one language."
    )
    search = _Search(tableaux, WorkBudget(MOST_STEPS, refusal))
    languages: dict[bytes, Array] = {}
    for winners, weights in search.languages():
        languages.setdefault(tableaux.outcome_of[winners].tobytes(), weights)
        if len(languages) * len(winners) > MOST_WINNERS:
            raise TooLargeError(refusal)
    winners = np.frombuffer(b"".join(languages), tableaux.outcome_of.dtype).reshape(len(languages), -1)
    return HarmonicTypology(winners, np.array(list(languages.values())).round(9))


class _Search:
    def __init__(self, tableaux: Tableaux, budget: WorkBudget) -> None:
        self._violations, self._budget = tableaux.violations, budget
        width = len(tableaux.constraints)
        opening = np.vstack([np.eye(width), fixed_margins(tableaux)])
        self._rows = np.vstack([opening, np.zeros((sum(map(len, tableaux.contenders)), width))])
        self._first_row, (self._root, _) = len(opening), solved(opening, first_vertex(width))
        # A candidate that cannot win even alone is beaten by whichever rival does.
        self._contenders = [
            contenders[[place for place, _ in self._extensions(self._first_row, self._root, contenders)]]
            for contenders in tableaux.contenders
        ]

    def languages(self) -> Iterator[tuple[Array, Array]]:
        """Each choice of winners, with its weights, depth first."""
        winners = np.array([contenders[0] for contenders in self._contenders])
        words = [word for word, contenders in enumerate(self._contenders) if len(contenders) > 1]
        first_rows = self._first_row + np.cumsum([0, *(len(self._contenders[word]) - 1 for word in words)])
        waiting = [
            (0, -1, self._root, 1.0)
        ]  # how many words are settled, the last one's winner, and a share of the work
        with measuring("Extending languages") as meter:
            while waiting:
                depth, place, vertex, share = waiting.pop()
                if depth:
                    contenders = self._contenders[words[depth - 1]]
                    winners[words[depth - 1]] = contenders[place]
                    margins = self._violations[np.delete(contenders, place)] - self._violations[contenders[place]]
                    self._rows[first_rows[depth - 1] : first_rows[depth]] = margins
                if depth == len(words):
                    meter.advance(share)
                    yield winners, vertex.weights
                    continue
                found = self._extensions(first_rows[depth], vertex, self._contenders[words[depth]])
                waiting += [(depth + 1, place, after, share / len(found)) for place, after in reversed(found)]

    def _extensions(self, first_row: int, vertex: Vertex, contenders: Array) -> list[tuple[int, Vertex]]:
        """The contenders that can win together with the rows before `first_row`, each with its vertex."""
        rows, count = self._rows[: first_row + len(contenders) - 1], len(contenders)
        self._budget.spend(count * (rows.size + _STEPS_A_PROGRAMME))
        bases, inverses = np.repeat(vertex.basis[None], count, 0), np.repeat(vertex.inverse[None], count, 0)
        outcomes = np.empty(count, np.int64)
        profiles = self._violations[contenders].astype(float)
        _try_each.for_work(5 * count * rows.size)(rows, profiles, bases, inverses, outcomes)
        if UNSURE in outcomes or FEASIBLE not in outcomes:
            raise too_delicate()
        return [
            (place, Vertex(bases[place], inverses[place])) for place in np.flatnonzero(outcomes == FEASIBLE).tolist()
        ]


@kernel
def _try_each(rows: Array, profiles: Array, bases: Array, inverses: Array, outcomes: Array) -> None:
    """The last rows are filled, for each profile in turn, with its rivals' margins."""
    for winner in range(len(profiles)):
        row = len(rows) - len(profiles) + 1
        for rival in range(len(profiles)):
            if rival != winner:
                for weight in range(rows.shape[1]):
                    rows[row, weight] = profiles[rival, weight] - profiles[winner, weight]
                row += 1
        outcomes[winner] = pivot_to_optimum(rows, bases[winner], inverses[winner])
