"""The sentences of a file in CoNLL-U or CoNLL-U Plus.

A treebank has millions of words and few of them matter here, so each stays a list of its cells until it is asked for.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from triggerlab.formats.file import File
from triggerlab.formats.sheets.sheet import fault
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.support.progress import tracked

_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")  # two more follow, which are not used
_OPTIONAL = ("LEMMA", "XPOS", "FEATS")
_DECLARED_COLUMNS = r"\s*#\s*global\.columns\s*=(.*)"
_FIRST_WORD = rb"^1(\t[^\t\n]+){5}\t\d+\t[a-z][^\t\n]*(\t[^\t\n]+){2}$"
_BLANK_LINES = r"\n[^\S\n]*\n"
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")


class Word(NamedTuple):
    position: int  # in its sentence, from 0
    spelling: str
    upos: str
    xpos: str
    features: str
    relation: str  # without its subtype
    subtype: str

    def feature(self, name: str) -> list[str]:
        """Its values of a feature such as PronType, which may be several or none."""
        _, _, rest = f"|{self.features}".partition(f"|{name}=")
        return rest.partition("|")[0].split(",") if rest else []


class Sentence(NamedTuple):
    """A whole tree, by columns."""

    comments: list[str]
    ids: Sequence[str]
    spellings: Sequence[str]
    lemmas: Sequence[str]
    upos: Sequence[str]
    xpos: Sequence[str]
    features: Sequence[str]
    heads: Sequence[str]
    relations: Sequence[str]

    @property
    def metadata(self) -> dict[str, str]:
        """The comments that read `# key = value`."""
        pairs = (comment[1:].partition("=") for comment in self.comments)
        return {key.strip(): value.strip() for key, equals, value in pairs if equals}

    @property
    def root(self) -> Word:
        return self.word(self.heads.index("0"))

    def word(self, position: int) -> Word:
        relation, _, subtype = self.relations[position].partition(":")
        tags = self.upos[position], self.xpos[position], self.features[position]
        return Word(position, self.spellings[position], *tags, relation, subtype)

    def dependents(self, word: Word) -> dict[str, list[int]]:
        """Where a word's dependents stand, by their relation without its subtype, in the order of the sentence."""
        own = self.ids[word.position]
        found: dict[str, list[int]] = {}
        for position, head in enumerate(self.heads):
            if head == own:
                found.setdefault(self.relations[position].partition(":")[0], []).append(position)
        return found


class _DamageError(Exception):
    """What is wrong with a sentence, before its row is known."""


def is_treebank(file: File) -> bool:
    if file.ending in (".conllu", ".conllup") or re.match(_DECLARED_COLUMNS.encode(), file.opening):
        return True
    opening = file.opening.replace(b"\r", b"\n")
    return b"\t0\troot\t" in opening and bool(re.search(_FIRST_WORD, opening, re.MULTILINE))


def read_sentences(file: File) -> Iterator[Sentence]:
    text = file.text.replace("\ufeff", "")  # files that were joined end to end have several byte-order marks
    places = _column_places(file, text)
    blocks = re.split(_BLANK_LINES, text)
    del text
    for number, block in enumerate(tracked(blocks, len(blocks), "Reading the treebank")):
        try:
            if sentence := _sentence(block, places):
                yield sentence
        except _DamageError as error:
            rows_before = sum(earlier.count("\n") + 2 for earlier in blocks[:number])
            blank_rows = block[: -len(block.lstrip())].count("\n")
            problem = f"the sentence that starts here is not CoNLL-U ({error}). Mend or remove it."
            raise fault(file, rows_before + blank_rows + 1, problem) from None


def _column_places(file: File, text: str) -> list[int | None]:
    """Where each of the usual columns stands. CoNLL-U Plus may reorder them, or leave some out."""
    declared = re.match(_DECLARED_COLUMNS, text)
    names = declared[1].split() if declared else _COLUMNS
    if missing := [name for name in _COLUMNS if name not in names and name not in _OPTIONAL]:
        raise TriggerlabError(f"{file} has no {listing(missing, last='or')} column. Use a treebank with whole trees.")
    return [names.index(name) if name in names else None for name in _COLUMNS]


def _sentence(block: str, places: list[int | None]) -> Sentence | None:
    lines = block.strip().split("\n")
    comments = [line for line in lines if line[:1] == "#"]
    rows = [line.split("\t") for line in lines if line[:1] != "#"]
    if not rows or rows == [[""]]:
        return None
    sentence = _by_columns(comments, rows, places)
    if sentence.ids != _counting(len(rows)):
        words = [row for row, number in zip(rows, sentence.ids) if not _RANGE_OR_EMPTY_NODE.fullmatch(number)]
        sentence = _by_columns(comments, words, places)
        if sentence.ids != _counting(len(words)):
            raise _DamageError("its words are not numbered 1, 2, 3 up to an empty line")
    if sentence.heads.count("0") != 1 or not _possible_heads(len(sentence.ids)).issuperset(sentence.heads):
        raise _DamageError("it needs one root, and a head for every word")
    return sentence


def _by_columns(comments: list[str], rows: list[list[str]], places: list[int | None]) -> Sentence:
    columns = list(zip(*rows))  # as many as the shortest row has
    try:
        return Sentence(comments, *[("_",) * len(rows) if place is None else columns[place] for place in places])
    except IndexError:
        raise _DamageError("a word has too few tab-separated fields") from None


@lru_cache(maxsize=256)
def _counting(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(1, count + 1)))


@lru_cache(maxsize=256)
def _possible_heads(count: int) -> frozenset[str]:
    return frozenset(["0", *_counting(count)])
