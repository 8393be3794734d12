"""What a result says to a person, apart from how it is drawn: paragraphs, tables and verbatim text."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Protocol, TypeAlias, TypeVar

import polars as pl

Shown = TypeVar("Shown", covariant=True)

_LONGEST_FRACTION = 15  # characters


class Medium(Protocol[Shown]):
    """How a terminal, a page or a paper shows each kind of block."""

    def paragraph(self, text: str) -> Shown: ...

    def table(self, table: "Table") -> Shown: ...

    def verbatim(self, text: str) -> Shown: ...

    def note(self, text: str) -> Shown: ...


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame
    title: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)  # by default, the column's name with spaces
    formats: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)  # by default, `spell`
    most_rows: int = 50
    total_rows: int | None = None  # if `frame` is only the start of the table
    left_out: tuple[str, ...] = ()  # columns of the whole table that a paper should not have either

    def shown_in(self, medium: Medium[Shown]) -> Shown:
        return medium.table(self)

    @property
    def header(self) -> list[str]:
        return [self.headings.get(name, name.replace("_", " ")) for name in self.frame.columns]

    @property
    def numeric(self) -> list[bool]:
        return [kind.is_numeric() or name in self.formats for name, kind in self.frame.schema.items()]

    @property
    def cells(self) -> list[list[str]]:
        return self.spelled(self.frame.head(self.most_rows))

    def spelled(self, rows: pl.DataFrame) -> list[list[str]]:
        spellers = [self.formats.get(name, spell) for name in self.frame.columns]
        return [
            ["" if value is None else speller(value) for speller, value in zip(spellers, row)]
            for row in rows.iter_rows()
        ]

    @property
    def omission(self) -> str:
        total = self.total_rows or self.frame.height
        shown = min(self.most_rows, self.frame.height)
        return f"{shown:,} of {total:,} rows. --format csv gives them all." if total > shown else ""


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


Block: TypeAlias = str | Table | Verbatim | Note


def shown_in(block: Block, medium: Medium[Shown]) -> Shown:
    return medium.paragraph(block) if isinstance(block, str) else block.shown_in(medium)


def tables_in(blocks: Iterable[Block]) -> list[Table]:
    return [block for block in blocks if isinstance(block, Table)]


def with_tables(blocks: Iterable[Block], change: Callable[[Table], Table]) -> list[Block]:
    """The same document, with each of its tables changed."""
    return [change(block) if isinstance(block, Table) else block for block in blocks]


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


def halves(median: float) -> str:
    """A median of whole numbers."""
    return f"{median:,.1f}".removesuffix(".0")


def without_blanks(frame: pl.DataFrame) -> pl.DataFrame:
    """The columns that have something to show."""
    return frame.select(column.name for column in frame if column.null_count() < frame.height)
