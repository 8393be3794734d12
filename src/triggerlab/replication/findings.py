"""A published figure beside ours.

The tables in `thesis/` are the figures printed in William J. Turkel, On Triggered Learning (MA thesis,
University of British Columbia, 1997).
"""

from dataclasses import dataclass, field
from importlib.resources import files

import polars as pl

MATCH, REMARK, FAILED = "match", "remark", "FAILED"


@dataclass(frozen=True)
class Finding:
    item: str
    published: str
    ours: str
    status: str


@dataclass(frozen=True)
class Chapter:
    """What one part of the sources comes to."""

    findings: list[Finding]
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)  # by file name, published beside ours
    remarks: dict[str, str] = field(default_factory=dict)  # by subject


def expect(item: str, published: object, ours: object, agrees: bool | None = None) -> Finding:
    """A figure that should match: by default, to the letter."""
    agrees = str(published) == str(ours) if agrees is None else agrees
    return Finding(item, str(published), str(ours), MATCH if agrees else FAILED)


def question(item: str, published: object, ours: object, agrees: bool) -> Finding:
    """A figure that is known not to follow from the stated method. A remark explains it."""
    return Finding(item, str(published), str(ours), MATCH if agrees else REMARK)


def published_table(name: str) -> pl.DataFrame:
    return pl.read_csv((files("triggerlab.replication") / "thesis" / f"{name}.csv").read_bytes())
