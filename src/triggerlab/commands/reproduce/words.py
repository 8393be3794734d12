"""The comparison with the published figures, for a person."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from triggerlab.replication.findings import FAILED, MATCH, REMARK, Chapter
from triggerlab.support.errors import counted
from triggerlab.views.document import Block, Note, Table

_SOURCES = (
    "Tables, figures and text are from Turkel (1997), On Triggered Learning; the slides are Marcolli "
    "(2015), Language Acquisition: Parameter Setting. All of our figures are exact. A sampled median "
    "matches if it lies where 99% of samples of its size would."
)


def reproduction_blocks(summary: pl.DataFrame, chapters: Sequence[Chapter]) -> list[Block]:
    counts = Counter(summary["status"])
    failures = f"{counts[FAILED]} should match and do not" if counts[FAILED] else "none fails"
    verdict = (
        f"Of {counted(counts.total(), 'published figure')}, {counts[MATCH]} match, {counts[REMARK]} differ for "
        f"reasons given below, and {failures}."
    )
    remarks = [f"{subject}. {remark}" for chapter in chapters for subject, remark in chapter.remarks.items()]
    return [verdict, Table(summary, most_rows=counts.total()), *remarks, Note(_SOURCES)]
