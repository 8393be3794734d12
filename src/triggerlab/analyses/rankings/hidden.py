"""Whether some ranking gives attested forms whose structure is hidden, and if none does, which forms are to blame.

A few words usually settle it. So the search begins with none, and adds a word only when the ranking that fits those
so far gets it wrong.
"""

from functools import cache

from triggerlab.grammars.rankings.fixed import Ranking
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.survivors import State, Survivors
from triggerlab.support.arrays import Mask


def ranking_or_conflict(space: RankingSpace, wrong: Mask, words: list[int]) -> tuple[Ranking | None, list[int]]:
    """A ranking under which no `wrong` candidate wins for these words; or None, and words of which none is spare."""
    search, chosen = _Search(space, wrong), list[int]()
    while (ranking := search.ranking_for(chosen)) is not None:
        # The first words tend to be the shortest, and make the best examples.
        missed = next((word for word in words if not search.is_right(ranking, word)), None)
        if missed is None:
            return ranking, []
        chosen.append(missed)
    for word in sorted(chosen[:-1], reverse=True):  # the last is needed, since a ranking fitted the others
        rest = [other for other in chosen if other != word]
        if search.ranking_for(rest) is None:
            chosen = rest
    return None, chosen


class _Search:
    def __init__(self, space: RankingSpace, wrong: Mask) -> None:
        refusal = f"Searching the hidden structures of {space.name} takes too long. Give fewer forms."
        self._survivors, self._fixed = Survivors(space.tableaux, refusal), space.tableaux.fixed
        is_wrong, members = wrong.tolist(), self._survivors.members
        self._is_lost = cache(lambda number: all(is_wrong[member] for member in members[number]))
        self._is_won = cache(lambda number: not any(is_wrong[member] for member in members[number]))
        self._hopeless: set[State] = set()

    def ranking_for(self, words: list[int]) -> Ranking | None:
        """Depth first, through the states in which each word still has a right candidate among its survivors."""
        survivors, seen = self._survivors, set()
        waiting: list[tuple[Ranking, State]] = [((), tuple(survivors.everyone[word] for word in sorted(words)))]
        while waiting:
            top, state = waiting.pop()
            state = tuple(number for number in state if not self._is_won(number))
            if not state:
                return self._fixed.completed(top)
            if state not in seen and state not in self._hopeless and not any(map(self._is_lost, state)):
                seen.add(state)
                survivors.budget_for(state)
                waiting += [((*top, constraint), after) for constraint, after in survivors.allowed_narrowings(state)]
        self._hopeless |= seen
        return None

    def is_right(self, ranking: Ranking, word: int) -> bool:
        number = self._survivors.everyone[word]
        for constraint in ranking:
            if self._is_won(number) or self._is_lost(number):
                break
            number = self._survivors[number][constraint]
        return self._is_won(number)
