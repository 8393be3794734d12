"""`report`: the main analyses on one interactive page."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, TextIO

from triggerlab.commands.report.coverage import Coverage, cover
from triggerlab.commands.report.page import page_of
from triggerlab.commands.shared.loading import SpaceLike, several
from triggerlab.commands.shared.options import OUTPUT, SIMULATION, Option, option
from triggerlab.commands.shared.population import Population
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import Without
from triggerlab.commands.shared.study import Learners, Targets, chosen_seed, seed_notice, space_record
from triggerlab.learning.catalogue import DEFAULT_LEARNER
from triggerlab.support.errors import unknown
from triggerlab.support.files import check_writable, replacing
from triggerlab.support.parallel import Pool
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block, Note
from triggerlab.views.export import format_of
from triggerlab.views.report.page import Page, render

EXAMPLES = (
    "report v2 -o v2.html",
    "report colag --target english --target german -o colag.html",
    "report stress-qi --learner tla --learner variational --seed 1 -o stress.html",
)
OPTIONS = {
    "target": option(list[str], "G", "A target to show in detail; by default all, or a few in a large space."),
    "learner": option(list[str], "SPEC", "The page follows the first, and compares it with any others."),
    "population": option(list[str], "G", "Where language change begins: a grammar, or L5:0.7,L6:0.3."),
    "runs": option(str, "R", "How many learners to simulate for each target; by default 100.", panel=SIMULATION),
    "sentences": option(str, "M", "The most that one hears; by default 10,000 in the comparison.", panel=SIMULATION),
    "output": Option(
        names=("--output", "-o"),
        metavar="FILE",
        help="The .html file to write. The command line requires it.",
        panel=OUTPUT,
        if_missing="A report is a web page. Say where to write it, as in -o report.html.",
    ),
}


@command(OPTIONS)
def report(
    space: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = DEFAULT_LEARNER,
    success: str = "language",
    without: Without = None,
    population: Population | None = None,
    runs: int | str | None = None,
    sentences: int | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    output: str | Path | None = None,
) -> "Report":
    """One self-contained page on a space: a summary of every target, and detail for those in `target`.

    The page follows the first learner exactly. It compares that with any others in simulation, with `runs`
    learners a target who hear at most `sentences`. `population` is where language change begins.
    In a theory too large to list, the page has exact counts where the learner allows them, and simulates the rest.
    """
    if output is not None:
        format_of(output, Report.endings)
        check_writable(output)
    runs = None if runs is None else read_count("--runs", runs, least=1)
    sentences = None if sentences is None else read_count("--sentences", sentences, least=1)
    targets = several(target)
    if isinstance(population, Mapping):
        population = [f"{grammar}:{share}" for grammar, share in population.items()]
    founders = several(population)
    coverage = cover(space, targets, learner, success, several(without), chosen_seed(seed), Pool(workers))
    page = page_of(coverage, founders, runs, sentences)
    options: dict[str, Any] = {"target": targets, "learner": coverage.learners, "success": coverage.success}
    options |= {"without": coverage.without} if without else {}
    options |= {"population": founders, "runs": runs, "sentences": sentences}
    result = Report(
        page=page,
        coverage=coverage,
        options=options,
        scenario={**space_record(coverage.loaded), **options, "learner": [each.spec for each in coverage.learners]},
        seed=coverage.seed,
        notices=coverage.loaded.notices + (seed_notice(coverage.seed) if seed is None else ()),
    )
    if output is None:
        return result
    result.save(output)
    return replace(result, notices=(*result.notices, f"Wrote {output}"))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(Result):
    page: Page
    coverage: Coverage
    options: dict[str, Any]

    endings: ClassVar[dict[str, str]] = {".html": "html", ".htm": "html"}

    def html(self, path: str | Path = "report.html") -> str:
        """The page. `path` is the file that its closing command names."""
        return render(self.page, self.coverage.command("report", **self.options, seed=self.seed, output=path))

    def blocks(self) -> list[Block]:
        return [self.page.verdict, *map(Note, self.page.scope)]

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format == "html":
            stream.write(self.html())
        elif format == "table":
            super().write(stream, format)
        else:
            raise unknown("format of a report called", format, ["html", "table"])

    def save(self, path: str | Path, format: str | None = None) -> None:
        """Write the page. The file is whole or untouched."""
        if (format or format_of(path, self.endings)) != "html":
            raise unknown("format of a report called", str(format), ["html"])
        with replacing(path) as draft:
            draft.write_text(self.html(path), "utf-8", newline="")

    def _repr_html_(self) -> str:
        return f'<iframe title="Report" width="100%" height="720" srcdoc="{html.escape(self.html())}"></iframe>'
