"""`reproduce`: each published figure beside ours."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from triggerlab.analyses.noise import NoiseCurves
from triggerlab.commands.shared.loading import load_listed
from triggerlab.commands.shared.options import flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import FIGURE_ENDINGS, Result
from triggerlab.replication.chapters import (
    noise_curves,
    reproduce_genetic,
    reproduce_learnability,
    reproduce_noise,
    reproduce_smoothness,
    reproduce_spaces,
)
from triggerlab.replication.findings import FAILED, MATCH, REMARK, Chapter
from triggerlab.support.errors import TriggerlabError, counted
from triggerlab.support.files import replacing
from triggerlab.views.document import Block, Note, Table
from triggerlab.views.export import delimited

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = ("reproduce", "reproduce --details", "reproduce -o thesis")
OPTIONS = {
    "details": flag("--details", "Every figure, and a remark on each that differs."),
    "output": option(str, "DIR", "Write the tables and figures to this folder.", "--output", "-o"),
}
_SOURCES = (
    "Tables, figures and text are from Turkel (1997), On Triggered Learning; the slides are Marcolli "
    "(2015), Language Acquisition: Parameter Setting. All of our figures are exact. A sampled median "
    "matches if it lies where 99% of samples of its size would."
)


@command(OPTIONS)
def reproduce(*, details: bool = False, output: str | os.PathLike[str] | None = None) -> "Reproduction":
    """Recompute the tables, figures and counts of Turkel (1997) and Marcolli (2015).

    `output` is a folder for the tables and figures.
    """
    folder = None if output is None else _make_folder(Path(output))
    v2, stress = load_listed("v2"), load_listed("stress-qi")
    curves = noise_curves(v2)
    chapters = [
        reproduce_spaces(v2, stress),
        reproduce_learnability(v2),
        reproduce_smoothness(stress, load_listed("stress-qi:syllables=2-7")),
        reproduce_noise(v2, curves),
        reproduce_genetic(v2),
    ]
    notices = (f"Wrote the tables and figures to {folder}",) if folder else ()
    result = Reproduction(chapters=chapters, curves=curves, scenario={"details": details}, notices=notices)
    if folder:
        result.save_all(folder)
    return result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reproduction(Result):
    chapters: list[Chapter]
    curves: NoiseCurves

    @property
    def summary(self) -> pl.DataFrame:
        """A row a published figure. Its status is match, remark or FAILED."""
        return pl.DataFrame([finding for chapter in self.chapters for finding in chapter.findings])

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The thesis's tables, cell by cell beside ours."""
        return {name: table for chapter in self.chapters for name, table in chapter.tables.items()}

    @property
    def figures(self) -> dict[str, "Figure"]:
        """The thesis's Figures 1 to 4, redrawn."""
        from triggerlab.commands.reproduce.figure import thesis_figures

        return thesis_figures(load_listed("stress-qi"), load_listed("v2"), self.curves)

    @property
    def exit_status(self) -> int:
        return int(FAILED in self.summary["status"])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), "tables"]  # in other results, this name is internal

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        counts = Counter(self.summary["status"])
        failures = f"{counts[FAILED]} should match and do not" if counts[FAILED] else "none fails"
        where = "given below" if self.scenario["details"] else "that --details gives"
        verdict = (
            f"Of {counted(counts.total(), 'published figure')}, {counts[MATCH]} match, {counts[REMARK]} differ for "
            f"reasons {where}, and {failures}."
        )
        if self.scenario["details"]:
            remarks = [f"{subject}. {remark}" for each in self.chapters for subject, remark in each.remarks.items()]
            return [verdict, Table(self.summary, shorten="never"), *remarks, Note(_SOURCES)]
        unmatched_first = self.summary.sort(pl.col("status") == MATCH, maintain_order=True)
        return [verdict, Table(unmatched_first, advice="--details gives them all."), Note(_SOURCES)]

    def save_all(self, folder: Path) -> None:
        """Write the summary and each table as CSV, and each figure as PNG, SVG and PDF."""
        from triggerlab.views.figure_style import save_figure

        for name, table in {"summary": self.summary, **self.tables}.items():
            with replacing(folder / f"{name}.csv") as draft:
                draft.write_text(delimited(table), encoding="utf-8", newline="")
        for name, figure in self.figures.items():
            for ending in FIGURE_ENDINGS:
                with replacing(folder / f"{name}{ending}") as draft:
                    save_figure(figure, draft)


def _make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TriggerlabError(f"Cannot make the folder {folder}: {error.strerror}. Name another.") from error
    return folder
