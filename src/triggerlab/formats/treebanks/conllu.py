"""The sentences of a file in CoNLL-U or CoNLL-U Plus."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from triggerlab.formats.file import File
from triggerlab.formats.sheets.sheet import fault
from triggerlab.formats.treebanks.sentences import Sentence
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.support.progress import tracked

_USUAL_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")  # those that are used
_OPTIONAL = ("LEMMA", "XPOS", "FEATS")
_DECLARED_COLUMNS = r"\s*#\s*global\.columns\s*=(.*)"
_FIRST_WORD = rb"^1(\t[^\t\n]+){5}\t\d+\t[a-z][^\t\n]*(\t[^\t\n]+){2}$"
_BLANK_LINES = r"\n[^\S\n]*\n"
_LETTERS_A_PIECE = 2**17
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")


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
    least_width = max(place or 0 for place in places) + 1
    cuts = _cuts(text)
    for start, stop in tracked(pairwise(cuts), len(cuts) - 1, "Reading the treebank"):
        blocks = re.split(_BLANK_LINES, text[start:stop])
        for number, block in enumerate(blocks):
            try:
                sentence = _sentence(block, places, least_width)
            except _DamageError as error:
                rows_before = text.count("\n", 0, start) + sum(each.count("\n") + 2 for each in blocks[:number])
                blank_rows = block[: -len(block.lstrip())].count("\n")
                problem = f"the sentence that starts here is not CoNLL-U ({error}). Correct or remove it."
                raise fault(file, rows_before + blank_rows + 1, problem) from None
            if sentence:
                yield sentence


def _cuts(text: str) -> list[int]:
    """Places between sentences that divide the text into pieces, so that it is never held twice."""
    cuts = [0]
    while (cut := text.find("\n\n", cuts[-1] + _LETTERS_A_PIECE)) >= 0:
        cuts.append(cut)
    return [*cuts, len(text)]


def _column_places(file: File, text: str) -> list[int | None]:
    """Where each column that is used stands. CoNLL-U Plus may reorder them, or leave some out."""
    declared = re.match(_DECLARED_COLUMNS, text)
    names = declared[1].split() if declared else _USUAL_COLUMNS
    if missing := [name for name in _COLUMNS if name not in names and name not in _OPTIONAL]:
        raise TriggerlabError(f"{file} has no {listing(missing, last='or')} column. Use a treebank with whole trees.")
    return [names.index(name) if name in names else None for name in _COLUMNS]


def _sentence(block: str, places: list[int | None], least_width: int) -> Sentence | None:
    comments, lines = _comments_and_lines(block.strip())
    if not lines:
        return None
    # Cutting all the cells at once, and taking every tenth, is twice as quick as cutting each line.
    cells = lines.replace("\n", "\t").split("\t")
    width, left_over = divmod(len(cells), lines.count("\n") + 1)
    if left_over or width < least_width:
        cells, width = _evened(lines, least_width), least_width

    id_place, *other_places = places
    ids = cells[id_place::width]
    if ids != _counting(len(ids)):
        others = [row for row, number in enumerate(ids) if not number.isdigit()]
        for row in reversed(others):
            if _RANGE_OR_EMPTY_NODE.fullmatch(ids[row]):
                del ids[row], cells[row * width : (row + 1) * width]
        if ids != _counting(len(ids)):
            raise _DamageError("its words are not numbered 1, 2, 3 up to an empty line")

    spellings, lemmas, upos, xpos, features, heads, relations = [
        ["_"] * len(ids) if place is None else cells[place::width] for place in other_places
    ]
    if heads.count("0") != 1 or not _possible_heads(len(ids)).issuperset(heads):
        raise _DamageError("it needs one root, and a head for every word")
    return Sentence(comments, heads.index("0"), spellings, lemmas, upos, xpos, features, heads, relations)


def _comments_and_lines(block: str) -> tuple[str, str]:
    end = 0
    while block.startswith("#", end):
        end = block.find("\n", end) + 1 or len(block)
    return block[:end], block[end:]


def _evened(lines: str, width: int) -> list[str]:
    """The first cells of each line, where some lines have more than others."""
    rows = [line.split("\t") for line in lines.split("\n")]
    if any(row[0].startswith("#") for row in rows):
        raise _DamageError("a comment follows a word, with no empty line between them")
    if any(len(row) < width for row in rows):
        raise _DamageError("a word has too few tab-separated fields")
    return [cell for row in rows for cell in row[:width]]


@lru_cache(maxsize=256)
def _counting(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


@lru_cache(maxsize=256)
def _possible_heads(count: int) -> frozenset[str]:
    return frozenset(["0", *_counting(count)])
