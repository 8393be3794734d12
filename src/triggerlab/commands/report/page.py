"""The report's sections put together, with a note on what the page leaves out."""

from collections.abc import Mapping, Sequence

from triggerlab.commands.report import sections
from triggerlab.commands.report.key import key_of, listed_tables
from triggerlab.commands.report.plan import ListedCoverage
from triggerlab.commands.report.sections import optional, readable
from triggerlab.commands.report.targets import details, overview
from triggerlab.support.errors import listing
from triggerlab.views.report.page import Data, Page, Section
from triggerlab.views.wording import target_phrase


def page_of(cover: ListedCoverage, population: list[str | int], runs: int, sentences: int) -> Page:
    # Change goes first, so that a mistake in the population is found before the long work.
    change = sections.change_section(cover, population, asked=True) if population else None
    heat, targets = overview(cover), details(cover)
    unlearnable = sum(each["learnable"] is False for each in targets)
    first = first_target(targets, [each.target == cover.space.aliases.get("english") for each in cover.detailed])
    made = {
        "noise": optional(sections.noise_section, cover),
        "smoothness": optional(sections.smoothness_section, cover),
        "triggers": optional(sections.trigger_section, cover),
        "repairs": optional(sections.repair_section, cover, unlearnable),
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
        key=key_of(cover, listed_tables(cover.space)),
        targets=targets,
        first_target=first,
        aliases={alias: cover.space.names[grammar] for alias, grammar in cover.space.aliases.items()},
        sections={"heat": heat, **{name: readable(section, cover) for name, section in made.items()}},
    )


def first_target(targets: Sequence[Data], are_english: Sequence[bool]) -> int:
    """The page opens on English, which its readers know, or else on a target that is unlearnable."""
    return max(range(len(targets)), key=lambda place: (are_english[place], targets[place]["learnable"] is False))


def omission_notes(made: Mapping[str, Section]) -> list[str]:
    missing = [name for name, section in made.items() if section.omission]
    return [f"Left out, for the reason given in each place: {listing(missing)}."] if missing else []


def _scope(cover: ListedCoverage, made: Mapping[str, Section]) -> list[str]:
    """What the page leaves out."""
    everyone = len(cover.space.default_targets())
    names = [target_phrase(each) for each in cover.detailed]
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
    return notes + omission_notes(made)
