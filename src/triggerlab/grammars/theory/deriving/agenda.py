"""The order of the chart's work. Each step is given only the entries that are new to it, and the shortest come first.

If no phrase can contain itself and words are not counted, every step is thus taken just once, from the bottom up.
Otherwise steps are taken again for each number of words, until nothing new turns up.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import chain
from typing import Any

from triggerlab.grammars.theory.deriving.entries import Alike, Group, Joiner, Piece, Shape, merge
from triggerlab.grammars.theory.deriving.semirings import Semiring
from triggerlab.grammars.theory.deriving.writers import FormWriter
from triggerlab.grammars.theory.productions import walk_up
from triggerlab.support.errors import TriggerlabError


class Step:
    """A function that makes groups. Each of its arguments is all the new groups from some other steps."""

    __slots__ = ("arguments", "function")

    def __init__(self, function: Callable[..., Iterable[Group]], *arguments: list["Step"]) -> None:
        self.function, self.arguments = function, arguments


def run(last: Step) -> list[Group]:
    """All that a step ever makes."""
    steps, _ = walk_up(last, lambda step: chain.from_iterable(step.arguments))
    users: dict[Step, list[tuple[int, int]]] = defaultdict(list)  # each a step's rank, and one of its arguments
    for rank, step in enumerate(steps):
        for place, sources in enumerate(step.arguments):
            for source in sources:
                users[source].append((rank, place))

    made: list[Group] = []
    agenda = [(0, rank) for rank, step in enumerate(steps) if not step.arguments]  # a number of words, and a rank
    waiting: dict[tuple[int, int], list[list[Group]]] = {task: [] for task in agenda}
    while agenda:
        task = heappop(agenda)
        step = steps[task[1]]
        by_words: dict[int, list[Group]] = defaultdict(list)
        for group in step.function(*waiting.pop(task)):
            by_words[group.shape.words].append(group)
        for words, groups in by_words.items():
            if step is last:
                made += groups
            for rank, place in users[step]:
                if (words, rank) not in waiting:
                    waiting[words, rank] = [[] for _ in steps[rank].arguments]
                    heappush(agenda, (words, rank))
                waiting[words, rank][place] += groups
    return made


class RepeatedJoin:
    """Joins what is new on each side to all that the other has had, so that every pair is joined once."""

    def __init__(self, joiner: Joiner, could_succeed: Callable[[Shape], bool]) -> None:
        self._joiner, self._could_succeed = joiner, could_succeed
        self._lefts: dict[Shape, Alike] = {}
        self._rights: dict[Shape, Alike] = {}

    def __call__(self, lefts: dict[Shape, Alike], rights: dict[Shape, Alike]) -> Iterator[Group]:
        yield from self._joiner.join(lefts, self._rights, self._could_succeed)
        _remember(lefts, self._lefts)
        if rights:
            yield from self._joiner.join(self._lefts, rights, self._could_succeed)
            _remember(rights, self._rights)


def _remember(new: dict[Shape, Alike], earlier: dict[Shape, Alike]) -> None:
    for shape, alike in new.items():
        plain = shape.without_history()
        earlier[plain] = Alike(earlier[plain].groups + alike.groups) if plain in earlier else alike


class RecursivePhrase:
    """Passes on a phrase's new entries, where rules recur.

    A phrase that contains itself with no further word, as `NP -> (Adj) NP` allows, has endlessly many derivations. If
    going round that cycle changes nothing, it is left out. If it adds to a weight or adds marks, there is no answer.
    """

    def __init__(
        self,
        identity: Hashable,
        semiring: Semiring[Any],
        writer: FormWriter,
        *,
        counts_words: bool,
        is_filtered: bool,
        refusal: Callable[[], TriggerlabError],
    ) -> None:
        self._identity, self._semiring, self._writer = identity, semiring, writer
        self._counts_words, self._is_filtered, self._refusal = counts_words, is_filtered, refusal
        self._known: dict[Shape, dict[Piece, int]] = defaultdict(dict)

    def __call__(self, groups: list[Group]) -> Iterator[Group]:
        for shape, value, pieces in merge(groups, self._semiring):
            state = self._identity, shape.moving
            has_cycled = state in shape.history
            if not self._semiring.counts_repeats:
                known = self._known[shape.without_history()]
                longest = max(map(_length, known), default=0) if has_cycled else 0
                new = self._new_pieces(known, value, pieces)
                if has_cycled and not self._is_filtered and max(map(_length, known)) > longest:
                    raise self._refusal()
                if has_cycled or not self._writer.tells_derivations_apart:
                    pieces = new
            if pieces and has_cycled and self._semiring.is_weighted:
                raise self._refusal()
            if pieces:
                yield Group(
                    shape._replace(history=shape.history | {state}) if self._counts_words else shape, value, pieces
                )

    def _new_pieces(self, known: dict[Piece, int], value: int, pieces: list[Piece]) -> list[Piece]:
        plus, gist = self._semiring.plus, self._writer.gist
        gists = pieces
        if self._writer.writes_phrases:
            gists = [(gist(text), tuple(map(gist, movers))) for text, movers in pieces]
        new = []
        for piece, key in zip(pieces, gists):
            earlier = known.get(key, 0)
            known[key] = total = plus(earlier, value)
            if total != earlier:
                new.append(piece)
        return new


def _length(piece: Piece) -> int:
    text, movers = piece
    return len(text) + sum(map(len, movers))
