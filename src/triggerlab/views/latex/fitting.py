"""How a table's columns share the line. Lengths are in ems of the document's own type size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

LINE = 32.5  # the narrowest of the standard classes' lines: article's 360 pt, at 11 pt
_LONGEST_PIECE = 16  # characters; a longer word may break anywhere
_COMFORTABLE = 9.0  # wrapped text that is narrower than this is hard to read
_BREAKS = re.compile(r"(?<=[ ,;/_≫])(?! )")

# Computer Modern's widths, rounded up. Other type faces for text are rarely wider.
_WIDTHS = {
    **dict.fromkeys("il.,:;!'‘’[]|·", 0.28),
    **dict.fromkeys(" fj-", 0.34),
    **dict.fromkeys("rstI()", 0.4),
    **dict.fromkeys("acegoz0123456789*/_“”–", 0.5),
    **dict.fromkeys("bdhknpquvxyJS", 0.56),
    **dict.fromkeys("mM%", 0.92),
    **dict.fromkeys("W→≫…—∞", 1.2),
}
_WIDE = 0.8  # capitals, signs and whatever else


class Size(NamedTuple):
    command: str
    scale: float  # how wide its letters are
    gap: float  # between columns


SIZES = (Size("", 1.0, 1.2), Size(r"\small", 0.93, 0.9), Size(r"\footnotesize", 0.86, 0.7))
_LAST_RESORT = Size(r"\scriptsize", 0.8, 0.55)  # only to keep a table in one piece


@lru_cache(maxsize=4096)
def width_of(text: str) -> float:
    return sum(_WIDTHS.get(character, _WIDE) for character in text)


def pieces_of(text: str) -> list[str]:
    """The parts between which a line may break."""
    words = _BREAKS.split(text)
    return [piece for word in words for piece in (list(word) if len(word) > _LONGEST_PIECE else [word])]


def lines_of(text: str, width: float) -> list[str]:
    """As a line of this width would hold it."""
    lines = [""]
    for piece in pieces_of(text):
        if lines[-1] and width_of(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _widest_piece(text: str) -> float:
    return max(width_of(piece.rstrip()) for piece in pieces_of(text))


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[str]
    numeric: bool
    whole: float  # the width at which no cell wraps
    least: float  # the narrowest that reads well

    @classmethod
    def of(cls, heading: str, cells: Sequence[str], numeric: bool) -> "Column":
        distinct, heading_word = set(cells), _widest_piece(heading)
        whole = max([heading_word, *map(width_of, distinct)])
        if numeric and whole < LINE / 3:
            return cls(heading, cells, numeric, whole, whole)
        least = max([heading_word, min(whole, _COMFORTABLE), *map(_widest_piece, distinct)])
        return cls(heading, cells, numeric, whole, least)


@dataclass(frozen=True)
class Layout:
    """Some columns that fit a line."""

    columns: list[Column]
    size: Size
    widths: list[float]  # in ems of that size


def layouts(columns: list[Column], key_count: int) -> list[Layout]:
    """One layout if it can be done. Otherwise the columns are dealt out, each part behind the first few, the keys."""
    for size in SIZES:
        if sum(column.whole for column in columns) <= _room(columns, size):
            return [_layout(columns, size)]
    for size in (*SIZES[1:], _LAST_RESORT):
        if _fits(columns, size):
            return [_layout(columns, size)]
    while key_count > 1 and sum(column.least for column in columns[:key_count]) > 0.6 * LINE:
        key_count -= 1
    keys = columns[:key_count]
    parts = [list(keys)]
    for column in columns[key_count:]:
        if len(parts[-1]) > key_count and not _fits([*parts[-1], column], SIZES[-1]):
            parts.append(list(keys))
        parts[-1].append(column)
    return [_layout(part, SIZES[-1]) for part in parts]


def _room(columns: list[Column], size: Size) -> float:
    return (LINE - size.gap * (len(columns) - 1)) / size.scale


def _fits(columns: list[Column], size: Size) -> bool:
    return sum(column.least for column in columns) <= _room(columns, size)


def _layout(columns: list[Column], size: Size) -> Layout:
    """Spare room goes to cells that would wrap, and then to headings that would."""
    widths, room = [column.least for column in columns], _room(columns, size)
    widths = _widened(widths, [column.whole for column in columns], room)
    widths = _widened(widths, [max(column.whole, width_of(column.heading)) for column in columns], room)
    return Layout(columns, size, widths)


def _widened(widths: list[float], wanted: list[float], room: float) -> list[float]:
    """Those that lack least are served first, and none takes more than an equal share of what is left."""
    widths, spare = list(widths), max(room - sum(widths), 0)
    lacking = sorted(range(len(widths)), key=lambda position: wanted[position] - widths[position])
    for served, position in enumerate(lacking):
        grown = min(wanted[position], widths[position] + spare / (len(lacking) - served))
        spare -= grown - widths[position]
        widths[position] = grown
    return widths
