"""Minimal pairs: a sentence of a grammar, beside one that a neighbour in some parameter has and the grammar rejects."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from triggerlab.analyses.speakers import SENTENCE, FormSpeaker, Speaker, seeds_of
from triggerlab.grammars.theory.lexicon import Speller, Words
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.kernels import kernel

GOOD, BAD = "sentence_good", "sentence_bad"
DRAWS_SEARCHED = 2**14  # for a first pair
MOST_TOKENS = 200  # in a bad sentence that must be parsed

_FIRST_DRAWS = 2**8
_EDIT = 2**20  # the cost of replacing a word
_GAP = _EDIT + 1  # of adding or dropping one, since a model prefers a shorter sentence whatever it has learned


class Contrast:
    """The pairs for one grammar and parameter. `draw` has a GOOD and a BAD sentence for each seed."""

    def __init__(
        self,
        draw: Callable[[Array], pl.DataFrame],
        are_licensed: Callable[[list[str]], Mask] | None,
        key: np.uint64,
        *,
        prefers_same_words: bool = False,
    ) -> None:
        self._draw, self._are_licensed, self._key = draw, are_licensed, key
        self._first = next((pairs for pairs in self._batches(DRAWS_SEARCHED) if pairs.height), None)
        # A parameter that moves words may change which rules are drawn too, and such a pair would not be minimal.
        self._keeps_words = prefers_same_words and self._first is not None and have_same_words(self._first).any()

    def __bool__(self) -> bool:
        return self._first is not None

    def pairs(self, wanted: int) -> Iterator[pl.DataFrame]:
        for pairs in self._batches():
            pairs = (pairs.filter(have_same_words(pairs)) if self._keeps_words else pairs).head(wanted)
            yield pairs
            if not (wanted := wanted - pairs.height):
                return

    def _batches(self, most: float = np.inf) -> Iterator[pl.DataFrame]:
        first = 0
        while first < most:
            end = first + min(max(first, _FIRST_DRAWS), DRAWS_SEARCHED)
            pairs = self._draw(seeds_of(self._key, first, end))
            if self._are_licensed:
                pairs = pairs.filter(pl.col(GOOD) != pl.col(BAD), pl.col(BAD).str.count_matches(" ") < MOST_TOKENS)
                pairs = pairs.filter(~self._are_licensed(pairs[BAD].to_list()))
            yield pairs
            first = end


def have_same_words(pairs: pl.DataFrame) -> pl.Series:
    return pairs[GOOD].str.split(" ").list.sort() == pairs[BAD].str.split(" ").list.sort()


def same_draws(own: Speaker, neighbours: Speaker) -> Callable[[Array], pl.DataFrame]:
    """For a probabilistic theory."""

    def draw(seeds: Array) -> pl.DataFrame:
        return pl.DataFrame(
            {GOOD: own.say(seeds, [SENTENCE])[SENTENCE], BAD: neighbours.say(seeds, [SENTENCE])[SENTENCE]}
        )

    return draw


def nearest_forms(language: "Language", bad: Mapping[str, float], speller: Speller) -> Callable[[Array], pl.DataFrame]:
    """For any other space: a bad form is drawn by its weight, and the good one is the language's nearest to it."""
    speaker = FormSpeaker(bad, speller, lambda _: {})

    def draw(seeds: Array) -> pl.DataFrame:
        bad_forms = speaker.choose(seeds)
        good_forms = bad_forms.replace_strict({form: language.nearest(form) for form in bad_forms.unique()})
        return pl.DataFrame({GOOD: speller.spell_forms(good_forms, seeds), BAD: speller.spell_forms(bad_forms, seeds)})

    return draw


class Language:
    def __init__(self, forms: Sequence[str]) -> None:
        self._forms = sorted(forms)
        self._nearest: dict[str, str] = {}
        # Where each form is one word, as a pattern of stress is, its letters are compared.
        self._split: Callable[[str], list[str]] = str.split if any(" " in form for form in forms) else list

    def nearest(self, form: str) -> str:
        """Of the forms with the same words, or else of them all, one with the fewest edits of whole words.

        Among those, it is the first that adds and drops the fewest.
        """
        if form not in self._nearest:
            words, numbers = self._words, self._numbers
            candidates = np.array(self._by_words.get(tuple(sorted(self._split(form))), ()))
            candidates = candidates if len(candidates) else np.arange(len(self._forms))
            wanted = np.array([numbers.get(word, -1) for word in self._split(form)])
            find = _fewest_edits.for_work(len(candidates) * len(wanted) ** 2)
            self._nearest[form] = self._forms[find(wanted, candidates, words.numbers, words.offsets)]
        return self._nearest[form]

    @cached_property
    def _words(self) -> Words:
        spaced = [" ".join(self._split(form)) for form in self._forms]
        return Words.of(spaced, np.arange(len(spaced)), np.zeros(len(spaced), np.uint64))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self._words.vocabulary)}

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[int]]:
        found = defaultdict(list)
        for number, form in enumerate(self._forms):
            found[tuple(sorted(self._split(form)))].append(number)
        return found


@kernel
def _fewest_edits(wanted: Array, candidates: Array, words: Array, offsets: Array) -> int:
    """The candidate that is nearest in Levenshtein's distance. None of them is the form that is wanted."""
    nearest, fewest = candidates[0], (len(words) + len(wanted)) * _GAP
    edits = np.empty(len(wanted) + 1, np.int64)  # from the candidate's words so far to each beginning of the other
    for candidate in candidates:
        if abs(offsets[candidate + 1] - offsets[candidate] - len(wanted)) * _GAP >= fewest:
            continue
        for place in range(len(edits)):
            edits[place] = place * _GAP
        for word in words[offsets[candidate] : offsets[candidate + 1]]:
            before, edits[0] = edits[0], edits[0] + _GAP
            for place in range(1, len(edits)):
                replacing, before = before + _EDIT * (word != wanted[place - 1]), edits[place]
                edits[place] = min(replacing, before + _GAP, edits[place - 1] + _GAP)
        if edits[-1] < fewest:
            nearest, fewest = candidate, edits[-1]
        if fewest == _EDIT:
            break
    return nearest
