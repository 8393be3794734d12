"""`report`: the main analyses on one interactive page."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, TextIO

from triggerlab.commands.report import sections
from triggerlab.commands.report.plan import Coverage, cover
from triggerlab.commands.report.sections import optional
from triggerlab.commands.report.targets import details, overview
from triggerlab.commands.shared.loading import SpaceLike, several
from triggerlab.commands.shared.population import Population
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import Learners, Targets, chosen_seed, seed_notice, space_record
from triggerlab.support.errors import listing, unknown
from triggerlab.support.files import check_writable, replacing
from triggerlab.support.parallel import Pool
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block, Note
from triggerlab.views.export import format_of
from triggerlab.views.report.page import Page, Section, render
from triggerlab.views.wording import target_phrase

_RUNS, _SENTENCES = 100, 10_000


@command
def report(
    space: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = "tla",
    success: str = "language",
    population: Population | None = None,
    runs: int | str = _RUNS,
    sentences: int | str = _SENTENCES,
    seed: int | None = None,
    workers: int | None = None,
    output: str | Path | None = None,
) -> "Report":
    """One self-contained page on a space: a summary of every target, and detail for those in `target`.

    The page follows the first learner exactly. It compares that with any others in simulation, with `runs`
    learners a target who hear at most `sentences`. `population` is where language change begins.
    """
    if output is not None:
        format_of(output, Report.endings)
        check_writable(output)
    budget = read_count("--runs", runs, least=1), read_count("--sentences", sentences, least=1)
    targets = several(target)
    coverage = cover(space, targets, learner, success, chosen_seed(seed), Pool(workers))
    if isinstance(population, Mapping):
        population = [f"{grammar}:{share}" for grammar, share in population.items()]
    founders = several(population)
    options: dict[str, Any] = {"target": targets, "learner": coverage.learners, "success": coverage.success}
    options |= {"population": founders, "runs": budget[0], "sentences": budget[1]}
    result = Report(
        page=_page(coverage, founders, *budget),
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
        defaults = {"runs": _RUNS, "sentences": _SENTENCES}
        options = {name: value for name, value in self.options.items() if value != defaults.get(name)}
        return render(self.page, self.coverage.command("report", **options, seed=self.seed, output=path))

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


def _page(cover: Coverage, population: list[str | int], runs: int, sentences: int) -> Page:
    # Change goes first, so that a mistake in the population is found before the long work.
    change = sections.change_section(cover, population, asked=True) if population else None
    heat, targets = overview(cover), details(cover)
    unlearnable = [position for position, each in enumerate(targets) if each["learnable"] is False]
    english = cover.space.aliases.get("english")
    favourites = [position for position, each in enumerate(cover.detailed) if each.target == english]
    first = [*favourites, *unlearnable, 0][0]
    made = {
        "noise": optional(sections.noise_section, cover),
        "smoothness": optional(sections.smoothness_section, cover),
        "triggers": optional(sections.trigger_section, cover),
        "repairs": optional(sections.repair_section, cover, len(unlearnable)),
        "comparison": optional(sections.comparison_section, cover, runs, sentences),
        "change": change or optional(sections.change_section, cover, targets[first]["name"], False),
    }
    return Page(
        space=cover.space.name,
        description=cover.loaded.description,
        dimensions=cover.space.dimensions,
        learner=cover.learners[0].spec,
        verdict=str(heat.blocks[0]),
        scope=_scope(cover, made),
        targets=targets,
        first_target=first,
        sections={"heat": heat, **made},
    )


def _scope(cover: Coverage, made: Mapping[str, Section]) -> list[str]:
    """What the page leaves out."""
    everyone, names = len(cover.space.default_targets()), [target_phrase(each) for each in cover.detailed]
    notes = []
    if everyone < len(cover.space):
        notes.append(f"Of the {len(cover.space):,} rankings, one for each language is taken as a target.")
    if len(cover.summarised) < everyone:
        notes.append(
            f"Solving all {everyone:,} targets would take long, so the page covers only {listing(names)}. "
            "--target chooses others."
        )
    elif not cover.is_whole:
        notes.append(
            f"The verdict and the map cover all {len(cover.summarised):,} targets. Diagrams, noise, sample learners, "
            f"repairs and the comparison cover only {listing(names)}; --target chooses others."
        )
    if missing := [name for name, section in made.items() if section.omission]:
        notes.append(f"Left out, for the reason given in each place: {listing(missing)}.")
    return notes
