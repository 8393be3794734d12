"""What a result says to a person, apart from how it is drawn: paragraphs, tables, trees and verbatim text."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

import numpy as np
import polars as pl

from triggerlab.core.derivation import Derivation

Shown = TypeVar("Shown", covariant=True)

MOST_ROWS = 64  # a table with more is long, and only its start is shown
SMALL_TABLE = 16  # rows. A larger one may be shortened, so what matters most should be sorted to its top
MOST_ITEMS = 8  # in a list

_ROWS_OF_A_LONG_TABLE = 24
_MOST_KEYS = 3
_LONGEST_LIST = 80  # characters
_LONGEST_FRACTION = 15  # characters


class Medium(Protocol[Shown]):
    """How a terminal, a page or a paper shows each kind of block."""

    def paragraph(self, text: str) -> Shown: ...

    def table(self, table: "Table") -> Shown: ...

    def verbatim(self, text: str) -> Shown: ...

    def note(self, text: str) -> Shown: ...

    def derivation(self, drawn: "DrawnDerivation") -> Shown: ...


@dataclass(frozen=True)
class Table:
    """It shortens itself, and says so. On a screen it has the lines that the rest of its document leaves.

    One that an option asked for is shortened only `if long`, which is past MOST_ROWS. A paper always has every row.
    """

    frame: pl.DataFrame
    title: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)  # by default, the column's name with spaces
    formats: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)  # by default, `spell`
    most_rows: int | None = None  # set by a screen that has no room for more
    total_rows: int | None = None  # if `frame` is only the start of the table. MOST_ROWS rows are enough
    left_out: tuple[str, ...] = ()  # columns of the whole table that a paper should not have either
    shorten: Literal["to fit", "if long", "never"] = "to fit"
    evenly: bool = False  # whether it keeps an even selection of its rows, with the last, and not just the first ones
    advice: str = "--format csv gives them all."  # on how to see the rows that are left out
    labels: Mapping[str, Callable[[str], str]] = field(default_factory=dict)  # for columns that hold names

    def shown_in(self, medium: Medium[Shown]) -> Shown:
        return medium.table(self)

    @property
    def header(self) -> list[str]:
        return [self.headings.get(name, name.replace("_", " ")) for name in self.frame.columns]

    @property
    def numeric(self) -> list[bool]:
        return [kind.is_numeric() or name in self.formats for name, kind in self.frame.schema.items()]

    @property
    def is_long(self) -> bool:
        return self._all_rows > MOST_ROWS

    @property
    def gives_way(self) -> bool:
        """Whether it gives up rows so that its document fits a screen."""
        return self.most_rows is None and (self.shorten == "to fit" or (self.shorten == "if long" and self.is_long))

    @property
    def rows_shown(self) -> int:
        if self.most_rows is not None:
            return min(self.most_rows, self.frame.height)
        is_cut = self.is_long and self.shorten != "never"
        return min(_ROWS_OF_A_LONG_TABLE, self.frame.height) if is_cut else self.frame.height

    @property
    def cells(self) -> list[list[str]]:
        """Those of the rows that are shown."""
        last = self.frame.height if self.evenly else self.rows_shown
        return self.spell_rows(self.frame[np.linspace(0, last - 1, self.rows_shown).round().astype(int)])

    def spell_rows(self, rows: pl.DataFrame) -> list[list[str]]:
        spellers = [self.formats.get(name) or self.labels.get(name, spell) for name in self.frame.columns]
        return [
            ["" if value is None else speller(value) for speller, value in zip(spellers, row)]
            for row in rows.iter_rows()
        ]

    @property
    def omission(self) -> str:
        shown, total = self.rows_shown, self._all_rows
        return f"{shown:,} of {total:,} rows. {self.advice}" if total > shown else ""

    @property
    def _all_rows(self) -> int:
        return self.total_rows or self.frame.height


@dataclass(frozen=True)
class Verbatim:
    """Lines whose spacing matters, such as a tree."""

    text: str

    def shown_in(self, medium: Medium[Shown]) -> Shown:
        return medium.verbatim(self.text)


@dataclass(frozen=True)
class Note:
    """Small print: what a column means, or how the numbers were got."""

    text: str

    def shown_in(self, medium: Medium[Shown]) -> Shown:
        return medium.note(self.text)


@dataclass(frozen=True)
class DrawnDerivation:
    """Its steps, and its last tree with an arrow for each movement wherever a medium can draw one."""

    derivation: Derivation
    every_tree: bool = True  # whether text has a tree for each step

    def shown_in(self, medium: Medium[Shown]) -> Shown:
        return medium.derivation(self)


Block: TypeAlias = str | Table | Verbatim | Note | DrawnDerivation


def shown_in(block: Block, medium: Medium[Shown]) -> Shown:
    return medium.paragraph(block) if isinstance(block, str) else block.shown_in(medium)


def tables_in(blocks: Iterable[Block]) -> list[Table]:
    return [block for block in blocks if isinstance(block, Table)]


def with_tables(blocks: Iterable[Block], change: Callable[[Table], Table]) -> list[Block]:
    """The same document, with each of its tables changed."""
    return [change(block) if isinstance(block, Table) else block for block in blocks]


def key_count(rows: Sequence[Sequence[str]]) -> int:
    """How many columns it takes, from the first, to tell the rows apart. A table in parts repeats them."""
    distinct = (count for count in range(1, _MOST_KEYS) if len({tuple(row[:count]) for row in rows}) == len(rows))
    return next(distinct, _MOST_KEYS)


def short_list(items: Iterable[str], total: int | None = None, *, last: str = "and") -> str:
    """'a, b and c', or as many as fill a line and then 'and 40 more'.

    With `total`, the items may come one by one, and only the first few are taken.
    """
    if total is None:
        total = len(items := list(items))
    shown = list(islice(items, MOST_ITEMS))
    while len(shown) > 1 and (len(", ".join(shown)) > _LONGEST_LIST or len(shown) == MOST_ITEMS < total):
        shown.pop()
    # Semicolons keep apart items that are lists themselves, such as 'english but with NS=yes and OPT=no'.
    are_lists = any(re.search(r",\D| and | with ", item) for item in shown)
    parts = [*shown, f"{total - len(shown):,} more"] if total > len(shown) else shown
    if len(parts) < 2:
        return "".join(parts)
    if are_lists:
        return f"{'; '.join(parts[:-1])}; {last} {parts[-1]}"
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}"


def fraction(value: str | Fraction, decimal: Callable[[float], str]) -> str:
    """An exact number. One too long to read is given as a decimal, and is in full in the whole table."""
    number = Fraction(value)
    if max(abs(number.numerator), number.denominator) < 10**_LONGEST_FRACTION and len(str(number)) <= _LONGEST_FRACTION:
        return str(number)
    if number < 1 and float(number) in (0, 1):  # too near to be told apart as a float
        return "<1e-300" if float(number) == 0 else ">0.9999"
    rounded = decimal(float(number))
    return rounded if rounded.startswith(">") else f"≈{rounded}"


def spell(value: Any) -> str:
    """A cell for a person: yes or no, and numbers to about four digits."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    if 0.9999 < value < 1:
        return ">0.9999"
    return f"{value:,.0f}" if 1_000 <= abs(value) < 1e15 else f"{value:.4g}"


def whole(count: int | str) -> str:
    """A count, even one so large that its column holds it as text."""
    return f"{int(count):,}"


def chance(value: Any) -> str:
    """A probability to four places. It reads 0 or 1 only if it is; a short fraction stays one."""
    if isinstance(value, str | Fraction):
        return fraction(value, chance)
    if value in (0, 1):
        return f"{value:.0f}"
    if value < 0.0001:
        return f"{value:.1e}"
    return ">0.9999" if value > 0.9999 else f"{value:.4f}"


def percent(value: Any) -> str:
    """A share in running text, never rounded to 0% or 100%."""
    share = float(value)
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 else f"{100 * share:.1f}".removesuffix(".0") + "%"


def mean(value: Any) -> str:
    """A mean number of sentences."""
    if isinstance(value, str | Fraction):
        return fraction(value, mean)
    return f"{value:,.1f}" if value < 1e9 else f"{value:.3g}"


def rate(value: float) -> str:
    """A simulated share, to three places. It reads 0 or 1 only if it is."""
    return f"{value:.3f}" if 0.001 <= value <= 0.999 or value in (0, 1) else chance(value)


def median(sentences: float) -> str:
    """A median number of sentences. Between two whole numbers, it is the later: by then half have succeeded."""
    return f"{math.ceil(sentences):,}"


def without_blanks(frame: pl.DataFrame) -> pl.DataFrame:
    """The columns that have something to show."""
    return frame.select(column.name for column in frame if column.null_count() < frame.height)
