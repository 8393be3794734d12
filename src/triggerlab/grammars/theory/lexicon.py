"""Spelling forms as sentences by a theory's `lexicon` lines, and reading sentences back.

A word is spelled by one token or more. The first is for as much of it as has a lexicon: `N[pl]`, or else `N`. Each mark
that is left follows as a token, as in `dog -pl`. A word that no lexicon bears on is spelled as it stands.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from triggerlab.grammars.theory.deriving.languages import WORDLESS
from triggerlab.grammars.theory.written import Lexicon, WrittenTheory
from triggerlab.support.alias_tables import position_of
from triggerlab.support.arrays import Array, offsets_of, rows_of, spans
from triggerlab.support.errors import check_limits
from triggerlab.support.kernels import kernel
from triggerlab.support.streams import as_uniform, seed_word, seed_words, stream_key

MOST_READINGS = 10_000  # of one sentence as a form

_BEFORE_MARK = re.compile(r"(?<=.)(?=\[)")
_NEWLINE = ord("\n")
_STEPS_A_TOKEN = 20


class Words(NamedTuple):
    """Some forms, word by word."""

    vocabulary: list[str]
    numbers: Array  # each word's position in the vocabulary
    seeds: Array  # each word's, for its spelling
    offsets: Array  # where each form's words begin

    @classmethod
    def of(cls, forms: Sequence[str], which: Array, seeds: Array) -> Self:
        """`which` of these forms, each with its seed. A second N is spelled alike whatever the order or the marks."""
        vocabulary: dict[str, int] = {}
        numbers, keys = [], []
        for form in forms:
            seen: Counter[str] = Counter()
            for word in form.split():
                stem = word.partition("[")[0]
                seen[stem] += 1
                numbers.append(vocabulary.setdefault(word, len(vocabulary)))
                keys.append(stream_key(seen[stem], stem))
        places, offsets = spans(offsets_of(np.array([len(form.split()) for form in forms])), which)
        word_seeds = seed_words(seeds[rows_of(offsets)] ^ np.array(keys, np.uint64)[places], 0, 0)
        return cls(list(vocabulary), np.array(numbers, np.int32)[places], word_seeds, offsets)

    def with_marks_joined(self) -> "Words":
        """A mark such as `[+WH]` becomes a part of the word before it."""
        vocabulary, numbers, seeds, offsets = (
            list(self.vocabulary),
            self.numbers.astype(np.int64),
            self.seeds,
            self.offsets,
        )
        are_marks = np.array([word.startswith("[") for word in vocabulary], bool)
        if not are_marks.any():
            return self
        joins = are_marks[numbers]
        joins[offsets[offsets < len(numbers)]] = False
        hosts = np.flatnonzero(~joins)
        marks, words = np.diff(hosts, append=len(numbers)) - 1, numbers[hosts]
        for position in range(1, marks.max(initial=0) + 1):
            marked, count = marks >= position, len(vocabulary)
            pairs, which = np.unique(words[marked] * count + numbers[hosts[marked] + position], return_inverse=True)
            vocabulary += [vocabulary[pair // count] + vocabulary[pair % count] for pair in pairs.tolist()]
            words[marked] = count + which
        return Words(vocabulary, words.astype(np.int32), seeds[hosts], hosts.searchsorted(offsets))


class _Spellings(NamedTuple):
    """A list of spellings for each key."""

    offsets: Array  # where each list begins
    totals: Array  # running totals of the weights, within each list
    starts: Array  # where each spelling begins in the `text`, with a space after it
    text: Array


class Reading(NamedTuple):
    words: tuple[str, ...]
    log2_chance: float  # that these words are spelled so


class Speller:
    """A token's *key* is the word or mark whose lexicon it comes from, or else the token itself."""

    def __init__(self, lexicon: Mapping[str, Lexicon]) -> None:
        self.lexicon = lexicon
        self._numbers: dict[tuple[str, bool], int] = {}  # of the keys, each with whether it has a lexicon
        self._spellings: _Spellings | None = None
        self._numbers_of: dict[str, list[int]] = {}

    def keys_of(self, word: str) -> list[tuple[str, bool]]:
        """Each of a word's tokens: its key, and whether that has a lexicon."""
        parts = parts_of(word)
        heads = (size for size in range(len(parts), 0, -1) if "".join(parts[:size]) in self.lexicon)
        if not (size := next(heads, 0)) and not any(mark in self.lexicon for mark in parts):
            return [(word, False)]
        marks = [(mark, True) if mark in self.lexicon else (_as_token(mark), False) for mark in parts[size or 1 :]]
        return [("".join(parts[: size or 1]), size > 0), *marks]

    def spell(self, words: Words) -> pl.Series:
        """A sentence for each form."""
        keys = [self._numbers_of.get(word) or self._number(word) for word in words.vocabulary]
        if self._spellings is None or len(self._spellings.offsets) <= len(self._numbers):
            self._spellings = self._tabulate()
        key_offsets = offsets_of(np.array(list(map(len, keys))))
        flat_keys = np.array([key for each in keys for key in each], np.int64)
        widest = np.maximum.reduceat(np.diff(self._spellings.starts), self._spellings.offsets[:-1])
        widths = np.bincount(rows_of(key_offsets), widest[flat_keys], len(keys))
        room = np.bincount(words.numbers, minlength=len(keys)) @ widths + len(words.offsets)
        text, write = np.empty(int(room), np.uint8), _write.for_work(len(words.numbers) * _STEPS_A_TOKEN)
        size = write(self._spellings, key_offsets, flat_keys, words.numbers, words.seeds, words.offsets, text)
        lines = pl.Series([text[:size].tobytes()]).cast(pl.String).str.split("\n")[0][:-1]
        return lines.replace("", WORDLESS) if (np.diff(words.offsets) == 0).any() else lines

    def spell_forms(self, forms: pl.Series, seeds: Array) -> pl.Series:
        if not self.lexicon or forms.is_empty():
            return forms
        which = forms.rank("dense").to_numpy().astype(np.int64) - 1
        return self.spell(Words.of(forms.unique().sort().to_list(), which, seeds))

    def _number(self, word: str) -> list[int]:
        numbers = [self._numbers.setdefault(key, len(self._numbers)) for key in self.keys_of(word)]
        return self._numbers_of.setdefault(word, numbers)

    def _tabulate(self) -> _Spellings:
        lists = [self.lexicon[key] if has_lexicon else Lexicon((key,), False, 0) for key, has_lexicon in self._numbers]
        lists = lists or [Lexicon(("",), False, 0)]
        spellings = [f"{spelling} ".encode() for each in lists for spelling in each.spellings]
        return _Spellings(
            offsets=offsets_of(np.array([len(each.spellings) for each in lists])),
            totals=np.concatenate([_weights(each).cumsum() for each in lists]),
            starts=offsets_of(np.array(list(map(len, spellings)))),
            text=np.frombuffer(b"".join(spellings), np.uint8).copy(),
        )


class Reader:
    """From sentences to words. `is_word` says which strings could stand in a form, and `marks` are all theirs."""

    def __init__(self, lexicon: Mapping[str, Lexicon], is_word: Callable[[str], bool], marks: Sequence[str]) -> None:
        self._speller, self._is_word = Speller(lexicon), is_word
        self._marks: dict[str, list[tuple[str, float]]] = defaultdict(list)  # by token
        for mark in marks if lexicon else ():
            for token, chance in self._chances(mark) if mark in lexicon else [(_as_token(mark), 0.0)]:
                self._marks[token].append((mark, chance))
        self._readings: dict[str, list[Reading]] = {}

    def stretches(self, sentence: str) -> list[str]:
        """Its tokens, each with any after it that could be its marks. No word is spelled across two of these."""
        if not self._marks:
            return sentence.split()
        stretches: list[str] = []
        for token in sentence.split():
            stretches.append(f"{stretches.pop()} {token}" if stretches and token in self._marks else token)
        return stretches

    def readings(self, stretch: str) -> list[Reading]:
        """All the words that could be spelled so."""
        if stretch not in self._readings:
            self._readings[stretch] = found = []
            tokens = stretch.split()
            for word, chance, size in self._first_words(tokens):
                rests = self.readings(" ".join(tokens[size:])) if tokens[size:] else [Reading((), 0.0)]
                found += [Reading((word, *rest.words), chance + rest.log2_chance) for rest in rests]
                _check_readings(stretch, len(found))
        return self._readings[stretch]

    def forms(self, sentence: str, could_begin: Callable[[str], bool] = lambda _: True) -> dict[str, float]:
        """Those that could be spelled so, each with log2 of the chance of that."""
        if sentence == WORDLESS:
            return {WORDLESS: 0.0}
        forms = {"": 0.0}
        for stretch in self.stretches(sentence):
            longer = (
                (" ".join([form, *words]).lstrip(), chance + more)
                for form, chance in forms.items()
                for words, more in self.readings(stretch)
            )
            forms = {form: chance for form, chance in longer if could_begin(form)}
            _check_readings(sentence, len(forms))
        return forms

    def unknown_words(self, sentence: str) -> list[str]:
        """A word that only lacks its mark, or has the wrong one, is known."""
        stretches = [] if sentence == WORDLESS else self.stretches(sentence)
        tokens = [stretch.partition(" ")[0] for stretch in stretches if not self.readings(stretch)]
        return [token for token in tokens if not (token in self._keys or token in self._marks or self.readings(token))]

    def _first_words(self, tokens: list[str]) -> Iterator[tuple[str, float, int]]:
        """Each word that some tokens could begin with, with log2 of its chance and how many tokens it takes."""
        heads = [((key, True), chance) for key, chance in self._keys.get(tokens[0], ())]
        begun = [(key[0], key, chance) for key, chance in [*heads, ((tokens[0], False), 0.0)]]
        for size, token in enumerate([*tokens[1:], ""], 1):
            for word, head, chance in begun:
                keys = self._speller.keys_of(word)
                if keys[0] == head and len(keys) == size and self._is_word(word):
                    yield word, chance, size
            marks = self._marks.get(token, ())
            begun = [(word + mark, head, chance + more) for word, head, chance in begun for mark, more in marks]
            _check_readings(" ".join(tokens), len(begun))

    @cached_property
    def _keys(self) -> dict[str, list[tuple[str, float]]]:
        """By token: the keys that have it, each with log2 of its chance."""
        found = defaultdict(list)
        for key in self._speller.lexicon:
            for token, chance in self._chances(key):
                found[token].append((key, chance))
        return found

    def _chances(self, key: str) -> Iterator[tuple[str, float]]:
        lexicon = self._speller.lexicon[key]
        weights = _weights(lexicon)
        return zip(lexicon.spellings, map(math.log2, (weights / weights.sum()).tolist()))


def reader_of(theory: WrittenTheory, *, spelled: bool) -> Reader:
    """Unless `spelled`, it reads forms."""
    marks = sorted({part for word in theory.words for part in parts_of(word) if part.startswith("[")})
    return Reader(theory.lexicon if spelled else {}, lambda word: any(cuttings(theory, [word])), marks)


def cuttings(theory: WrittenTheory, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each way to make some words of a form out of the words and marks that the rules have."""
    if not words:
        yield ()
        return
    parts = parts_of(words[0])
    for size in range(1, len(parts) + 1):
        if (first := "".join(parts[:size])) in theory.words:
            rest = filter(None, ["".join(parts[size:]), *words[1:]])
            yield from ((first, *others) for others in cuttings(theory, list(rest)))


def parts_of(word: str) -> list[str]:
    """Its stem, and then its marks."""
    return _BEFORE_MARK.split(word)


def _as_token(mark: str) -> str:
    """`[pl]` is `-pl`. A mark that has a sign keeps it, so `[+WH]` is `+WH`."""
    inside = mark.removeprefix("[").removesuffix("]")
    return inside if inside.startswith(("+", "-")) else f"-{inside}"


def _weights(lexicon: Lexicon) -> Array:
    ranks = np.arange(1, len(lexicon.spellings) + 1)
    return 1 / ranks if lexicon.is_zipfian else np.ones(len(ranks))


def _check_readings(text: str, count: int) -> None:
    advice = "Let fewer words share a spelling."
    check_limits(f"‘{text[:60]}’", [(count, MOST_READINGS, "readings as a form")], advice)


@kernel
def _write(
    spellings: _Spellings, key_offsets: Array, keys: Array, words: Array, seeds: Array, offsets: Array, text: Array
) -> int:
    """A line for each form. It returns how many bytes they take."""
    size = 0
    for form in range(len(offsets) - 1):
        for word in range(offsets[form], offsets[form + 1]):
            seed = seeds[word]
            for key in keys[key_offsets[words[word]] : key_offsets[words[word] + 1]]:
                spelling, end = spellings.offsets[key], spellings.offsets[key + 1]
                if end - spelling > 1:
                    spelling += position_of(spellings.totals[spelling:end], as_uniform(seed))
                    seed = seed_word(seed, 0, 0)
                for letter in range(spellings.starts[spelling], spellings.starts[spelling + 1]):
                    text[size] = spellings.text[letter]
                    size += 1
        size -= offsets[form + 1] > offsets[form]  # the last space
        text[size] = _NEWLINE
        size += 1
    return size
