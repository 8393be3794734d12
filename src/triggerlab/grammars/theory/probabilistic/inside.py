"""The chance of each sentence in up to 64 grammars at once, by the inside algorithm (Baker 1979).

A sentence is parsed once, with the grammars that derive each item as the bits of a word. Chances are then summed only
over the edges that lead to a whole parse, and only in the grammars that have one. They are kept as logarithms, so no
sentence is too long for them.

Spellings may be ambiguous, and a mark may come from a rule of its own. So what is parsed is a lattice, with a path for
each way to read the sentence as words of the rules.
"""

import math
from collections.abc import Hashable, Sequence
from heapq import heappop, heappush
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from triggerlab.grammars.theory.deriving.languages import WORDLESS
from triggerlab.grammars.theory.lexicon import Reader, cuttings
from triggerlab.grammars.theory.probabilistic.mcfg import ROOT, Mcfg
from triggerlab.grammars.theory.probabilistic.normal_form import FIRST, GAP, SECOND, START, BinaryRule, normal_form
from triggerlab.grammars.theory.probabilistic.sums import Equations
from triggerlab.support.arrays import Array, offsets_of
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import helper, kernel

GRAMMARS_AT_ONCE = 64
MOST_TOKENS = 1_000  # in a sentence
MOST_EDGES = 2**24  # in the chart of one sentence

_FIRST_ROOM = 2**12
_TRIES_AN_EDGE = 32
_NONE = -1
_STEPS_A_TOKEN = 2_000


class _Rules(NamedTuple):
    start: int
    symbols: int
    width: int  # twice the most components that a symbol has
    mothers: Array
    pattern_offsets: Array
    patterns: Array
    grammars: Array  # bits, for each rule
    log_weights: Array  # rules x grammars
    # A rule's two daughters meet at some position. An *index* finds the items of a symbol by one of their boundaries.
    use_offsets: Array  # by symbol
    uses: Array  # each a rule, which daughter the symbol is, its boundary, and the index of the other daughter
    index_offsets: Array  # by symbol
    boundaries: Array  # each index's. The last, which is always 0, serves if the daughters do not meet


class _Lattices(NamedTuple):
    """A sentence is a list of stretches, and each different stretch has a small lattice."""

    offsets: Array  # where each sentence's stretches begin
    stretches: Array
    widths: Array  # each stretch's last position
    arc_offsets: Array  # by stretch
    arcs: Array  # each a first position, a last one and a word
    log_chances: Array  # each arc's


class Parser:
    """For some of the grammars of an MCFG. `names` are theirs, for refusals."""

    def __init__(self, equations: Equations, grammars: Sequence[int], names: Sequence[str], reader: Reader) -> None:
        mcfg = equations.mcfg
        self._theory, self._reader = mcfg.theory, reader
        sums = [equations.sums(grammar, name) for grammar, name in zip(grammars, names)]
        symbols, rules = normal_form(mcfg, np.array(grammars), sums)
        self._numbers = {symbol: number for number, symbol in enumerate(symbols)}
        self._rules = _tabulate(self._numbers, rules) if rules else None
        with np.errstate(divide="ignore"):
            self._log_totals = np.log2([each.total or 1 for each in sums])
            self._log_wordless = np.log2([sum(each.of_category[_unheard_starts(mcfg), 0]) for each in sums])

    def log2_chances(self, sentences: Sequence[str]) -> Array:
        """Sentences x grammars, and minus infinity where a grammar does not license the sentence."""
        found = np.full((len(sentences), len(self._log_totals)), -np.inf)
        if self._rules:
            lattices = self._lattices(sentences)
            parse = _parse_sentences.for_work(len(lattices.stretches) * _STEPS_A_TOKEN)
            done, room = 0, _FIRST_ROOM
            while (done := parse(self._rules, lattices, room, done, found)) < len(sentences):
                if (room := 4 * room) > MOST_EDGES:
                    raise TooLargeError(
                        f"The sentence that starts ‘{sentences[done][:60]}’ is too ambiguous: its chart has over "
                        f"{MOST_EDGES:,} edges, which is the limit. Leave it out."
                    )
        found /= math.log(2)
        found[[sentence == WORDLESS for sentence in sentences]] = self._log_wordless
        return found - self._log_totals

    def _lattices(self, sentences: Sequence[str]) -> _Lattices:
        split = [self._stretches(sentence) for sentence in sentences]
        flat = [stretch for each in split for stretch in each]
        numbers = {stretch: number for number, stretch in enumerate(dict.fromkeys(flat))}
        widths, arcs = zip(*map(self._lattice, [*numbers, ""]))
        return _Lattices(
            offsets=offsets_of(np.fromiter(map(len, split), np.int64)),
            stretches=np.fromiter(map(numbers.__getitem__, flat), np.int64),
            widths=np.array(widths),
            arc_offsets=offsets_of(np.array(list(map(len, arcs)))),
            arcs=np.array([arc[:3] for each in arcs for arc in each], np.int64).reshape(-1, 3),
            log_chances=np.array([arc[3] for each in arcs for arc in each], float),
        )

    def _stretches(self, sentence: str) -> list[str]:
        """None, if it cannot be a sentence: it has too many words, or a mark that stands apart from its word."""
        stretches, longest = self._reader.stretches(sentence), self._theory.longest
        if longest is not None and sentence.count(" ") >= longest:
            counts = [[len(words) for words, _ in self._reader.readings(each)] or [1] for each in stretches]
            longest += sentence.startswith("[")
            if sum(map(min, counts)) > longest:
                return []
            if sum(map(max, counts)) > longest:
                raise TooLargeError(
                    f"Whether ‘{sentence[:60]}’ is within `longest` depends on which of its tokens are marks. "
                    "Give the marks spellings that no word has."
                )
        return [] if " [" in sentence else stretches

    def _lattice(self, stretch: str) -> tuple[int, list[tuple[int, int, int, float]]]:
        """Its last position, and its arcs. Each path has positions of its own between the first and the last."""
        paths = [
            ([self._numbers[part] for part in parts], chance * math.log(2))
            for words, chance in (self._reader.readings(stretch) if stretch else ())
            for parts in cuttings(self._theory, words)
            if all(part in self._numbers for part in parts)
        ]
        last, inner, arcs = 1 + sum(len(path) - 1 for path, _ in paths), 1, []
        for path, chance in paths:
            positions = pairwise([0, *range(inner, inner := inner + len(path) - 1), last])
            arcs += [(*ends, word, 0.0 if ends[0] else chance) for ends, word in zip(positions, path)]
        return last, arcs


def check_lengths(sentences: Sequence[str], source: str) -> None:
    for sentence in sentences:
        if (tokens := sentence.count(" ") + 1) > MOST_TOKENS:
            raise TooLargeError(
                f"In {source}, the sentence that starts ‘{sentence[:60]}’ has {tokens:,} tokens, and at most "
                f"{MOST_TOKENS:,} are parsed. Leave it out, or if it is several sentences give each a line."
            )


def _unheard_starts(mcfg: Mcfg) -> list[int]:
    return [rule.daughters[0] for rule in mcfg.rules if rule.mother == ROOT and not any(rule.components)]


def _tabulate(numbers: dict[Hashable, int], rules: list[BinaryRule]) -> _Rules:
    width = 2 + 2 * max(rule.pattern.count(GAP) for rule in rules)
    meetings = [_meeting(rule.pattern, width) if len(rule.daughters) == 2 else (width,) for rule in rules]
    daughters = [[numbers[daughter] for daughter in rule.daughters] for rule in rules]
    indexed = sorted(
        {each for pair, meeting in zip(daughters, meetings) if len(pair) == 2 for each in zip(pair, meeting)}
    )
    index_of = {each: index for index, each in enumerate(indexed)}
    uses = sorted(
        (symbol, rule, side, meeting[side], index_of[pair[1 - side], meeting[1 - side]] if len(pair) == 2 else _NONE)
        for rule, (pair, meeting) in enumerate(zip(daughters, meetings))
        for side, symbol in enumerate(pair)
    )
    weights = np.array([rule.weights for rule in rules])
    with np.errstate(divide="ignore"):
        log_weights = np.log(weights)
    indexes, every_symbol = np.array(indexed, np.int64).reshape(-1, 2), np.arange(len(numbers) + 1)
    return _Rules(
        start=numbers[START],
        symbols=len(numbers),
        width=width,
        mothers=np.array([numbers[rule.mother] for rule in rules]),
        pattern_offsets=offsets_of(np.array([len(rule.pattern) for rule in rules])),
        patterns=np.array([side for rule in rules for side in rule.pattern]),
        grammars=((weights > 0).astype(np.int64) << np.arange(weights.shape[1])).sum(axis=1),
        log_weights=log_weights,
        use_offsets=np.searchsorted([use[0] for use in uses], every_symbol),
        uses=np.array([use[1:] for use in uses]),
        index_offsets=indexes[:, 0].searchsorted(every_symbol),
        boundaries=indexes[:, 1].copy(),
    )


def _meeting(pattern: tuple[int, ...], nowhere: int) -> tuple[int, ...]:
    """A boundary of the first daughter, and one of the second, that are at the same position."""
    for place, (before, after) in enumerate(pairwise(pattern), 1):
        if {before, after} == {FIRST, SECOND}:
            end, beginning = 2 * pattern[:place].count(before) - 1, 2 * pattern[:place].count(after)
            return (end, beginning) if before == FIRST else (beginning, end)
    return nowhere, nowhere


@kernel
def _parse_sentences(rules: _Rules, lattices: _Lattices, room: int, done: int, found: Array) -> int:
    """Carry on until all are parsed or a chart outgrows its room, and return how many are done.

    An item is a symbol with the boundaries of its components. It is finished once all the shorter ones are, and those
    of earlier symbols. An edge is a way to make an item, from a rule and one or two finished items, or from an arc.
    """
    most_items = room // 2
    items = np.zeros((most_items + 1, rules.width + 2), np.int32)  # the boundaries, a 0, and the symbol
    grammars = np.zeros(most_items + 1, np.int64)
    table, table_places = np.full(room, _NONE, np.int32), np.zeros(most_items + 1, np.int32)
    edges = np.empty((room, 4), np.int32)  # an item, a rule or an arc, and the daughters
    entries = np.empty((room, 3), np.int32)  # an item in an index, the entry before it, and its position in `latest`
    latest = np.full(0, _NONE, np.int32)  # indexes x positions: the last entry
    agenda = [0]
    for sentence in range(done, len(lattices.offsets) - 1):
        agenda.clear()
        item_count = edge_count = entry_count = last = tries = 0
        whole = _NONE
        for stretch in lattices.stretches[lattices.offsets[sentence] : lattices.offsets[sentence + 1]]:
            for arc in range(lattices.arc_offsets[stretch], lattices.arc_offsets[stretch + 1]):
                if item_count == most_items:
                    return sentence
                items[item_count] = 0
                items[item_count, 0], items[item_count, 1] = last + lattices.arcs[arc, 0], last + lattices.arcs[arc, 1]
                items[item_count, -1], grammars[item_count] = lattices.arcs[arc, 2], -1
                _set_edge(edges, edge_count, item_count, arc, _NONE, _NONE)
                heappush(agenda, _priority(rules, items, item_count) * room + item_count)
                item_count, edge_count = item_count + 1, edge_count + 1
            last += lattices.widths[stretch]
        if len(latest) < len(rules.boundaries) * (last + 1):
            latest = np.full(len(rules.boundaries) * (last + 1), _NONE, np.int32)

        while agenda:
            item = heappop(agenda) & (room - 1)
            symbol = items[item, -1]
            if symbol == rules.start and items[item, 0] == 0 and items[item, 1] == last:
                whole = item
            for use in range(rules.use_offsets[symbol], rules.use_offsets[symbol + 1]):
                rule, side, index = rules.uses[use, 0], rules.uses[use, 1], rules.uses[use, 3]
                is_unary, own = index == _NONE, grammars[item] & rules.grammars[rule]
                entry = 0 if is_unary else latest[index * (last + 1) + items[item, rules.uses[use, 2]]]
                while own and entry != _NONE:
                    other = item if is_unary else entries[entry, 0]
                    entry = _NONE if is_unary else entries[entry, 1]
                    first, second = (item, other) if side == FIRST else (other, item)
                    tries += 1
                    if item_count == most_items or edge_count == room or tries > _TRIES_AN_EDGE * room:
                        return sentence
                    if not (own & grammars[other] and _combine(rules, rule, items, first, second, item_count)):
                        continue
                    place = _find(items, table, item_count)
                    if table[place] == _NONE:
                        table[place], table_places[item_count], grammars[item_count] = item_count, place, 0
                        heappush(agenda, _priority(rules, items, item_count) * room + item_count)
                        item_count += 1
                    grammars[table[place]] |= own & grammars[other]
                    _set_edge(edges, edge_count, table[place], rule, first, _NONE if is_unary else second)
                    edge_count += 1
            for index in range(rules.index_offsets[symbol], rules.index_offsets[symbol + 1]):
                if entry_count == room:
                    return sentence
                place = index * (last + 1) + items[item, rules.boundaries[index]]
                entries[entry_count, 0], entries[entry_count, 1], entries[entry_count, 2] = item, latest[place], place
                latest[place] = entry_count
                entry_count += 1

        if whole != _NONE:
            _sum_chances(rules, lattices, grammars[:item_count], edges[:edge_count], whole, found[sentence])
        for item in range(item_count):
            table[table_places[item]] = _NONE
        for entry in range(entry_count):
            latest[entries[entry, 2]] = _NONE
    return len(lattices.offsets) - 1


@helper
def _set_edge(edges: Array, edge: int, item: int, rule: int, first: int, second: int) -> None:
    edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3] = item, rule, first, second


@helper
def _priority(rules: _Rules, items: Array, item: int) -> int:
    length = 0
    for boundary in range(0, rules.width, 2):
        length += int(items[item, boundary + 1] - items[item, boundary])
    return length * rules.symbols + int(items[item, -1])


@helper
def _combine(rules: _Rules, rule: int, items: Array, first: int, second: int, new: int) -> bool:
    """Whether the daughters stand as the rule's pattern has them. If so, row `new` of the items is their mother."""
    of_first = of_second = written = position = 0
    is_open = False
    for side in rules.patterns[rules.pattern_offsets[rule] : rules.pattern_offsets[rule + 1]]:
        if side == GAP:
            written, is_open = written + 2, False
            continue
        daughter, boundary = (first, of_first) if side == FIRST else (second, of_second)
        of_first, of_second = of_first + 2 * (side == FIRST), of_second + 2 * (side == SECOND)
        if items[daughter, boundary] < position or (is_open and items[daughter, boundary] > position):
            return False
        if not is_open:
            items[new, written], is_open = items[daughter, boundary], True
        items[new, written + 1] = position = items[daughter, boundary + 1]
    for boundary in range(written + 2, rules.width):
        items[new, boundary] = 0
    items[new, -1] = rules.mothers[rule]
    return True


@helper
def _find(items: Array, table: Array, item: int) -> int:
    """Where the hash table has an equal item, or else where it is to go."""
    code = 0
    for column in range(items.shape[1]):
        code = (code + int(items[item, column])) * 0x2545F491 & 0xFFFFFFFF
        code ^= code >> 15
    place = code & (len(table) - 1)
    while table[place] != _NONE:
        column = 0
        while column < items.shape[1] and items[table[place], column] == items[item, column]:
            column += 1
        if column == items.shape[1]:
            break
        place = (place + 1) & (len(table) - 1)
    return place


@helper
def _sum_chances(rules: _Rules, lattices: _Lattices, grammars: Array, edges: Array, whole: int, found: Array) -> None:
    """An edge comes after all the edges of its daughters, so one pass down finds those that count, and one up sums."""
    wanted = np.zeros(len(grammars), np.int64)  # the grammars in which each item is a part of a whole parse
    wanted[whole] = grammars[whole]
    for edge in range(len(edges) - 1, -1, -1):
        if wanted[edges[edge, 0]] and edges[edge, 2] != _NONE:
            for daughter in edges[edge, 2:]:
                if daughter != _NONE:
                    wanted[daughter] |= _having(rules, grammars, edges, edge) & wanted[edges[edge, 0]]
    licensers = [grammar for grammar in range(len(found)) if grammars[whole] >> grammar & 1]
    rows = np.cumsum(wanted != 0) - 1
    sums = np.full((rows[-1] + 1, len(licensers)), -math.inf)
    for edge in range(len(edges)):
        item, rule, first, second = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        if not wanted[item]:
            continue
        if first == _NONE:
            sums[rows[item]] = lattices.log_chances[rule]
            continue
        having = _having(rules, grammars, edges, edge) & wanted[item]
        for column, grammar in enumerate(licensers):
            if having >> grammar & 1:
                chance = rules.log_weights[rule, grammar] + sums[rows[first], column]
                chance += 0.0 if second == _NONE else sums[rows[second], column]
                sums[rows[item], column] = _log_sum(sums[rows[item], column], chance)
    for column, grammar in enumerate(licensers):
        found[grammar] = sums[rows[whole], column]


@helper
def _having(rules: _Rules, grammars: Array, edges: Array, edge: int) -> Any:
    """The grammars that have an edge."""
    having = rules.grammars[edges[edge, 1]] & grammars[edges[edge, 2]]
    return having if edges[edge, 3] == _NONE else having & grammars[edges[edge, 3]]


@helper
def _log_sum(first: float, second: float) -> float:
    if first == -math.inf:
        return second
    return max(first, second) + math.log1p(math.exp(-abs(first - second)))
