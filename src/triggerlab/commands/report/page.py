"""The report's sections put together, with a note on what the page leaves out."""

from collections.abc import Mapping
from dataclasses import replace

from triggerlab.commands.report import sections
from triggerlab.commands.report.coverage import Coverage
from triggerlab.commands.report.key import key_of
from triggerlab.commands.report.sections import RUNS, SENTENCES, section_or_reason
from triggerlab.commands.report.targets import Overview, details, overview_of
from triggerlab.commands.shared.targets import is_english
from triggerlab.support.errors import listing
from triggerlab.views.document import with_tables
from triggerlab.views.report.page import Page, Section
from triggerlab.views.wording import target_phrase


def page_of(cover: Coverage, population: list[str | int], runs: int | None, sentences: int | None) -> Page:
    """Where `runs` or `sentences` is not given, each section chooses its own."""
    # Change goes first, so that a mistake in the population is found before the long work.
    change = sections.change_section(cover, population, asked=True) if population else None
    overview = overview_of(cover, runs, sentences)
    targets = details(cover, overview.verdicts)
    unlearnable = [each["learnable"] is False for each in targets]
    # The page opens on English, which its readers know, or else on a target that is unlearnable.
    first = max(range(len(targets)), key=lambda place: (is_english(cover.detailed[place]), unlearnable[place]))

    parts = {}
    if cover.is_listed:
        parts["noise"] = section_or_reason(sections.noise_section, cover)
        parts["smoothness"] = section_or_reason(sections.smoothness_section, cover)
    else:
        parts["noise"] = section_or_reason(sections.escape_section, cover, overview.verdicts, runs or RUNS, sentences)
    parts["triggers"] = section_or_reason(sections.trigger_section, cover)
    if overview.refusal:
        parts["repairs"] = Section(omission=overview.refusal)
    elif not all(verdict.is_counted for verdict in overview.verdicts):
        parts["repairs"] = Section(omission="A cure needs the starts that are safe, and they could not be counted.")
    else:
        parts["repairs"] = section_or_reason(sections.repair_section, cover, sum(unlearnable))
    parts["comparison"] = section_or_reason(sections.comparison_section, cover, runs or RUNS, sentences or SENTENCES)
    if change:
        parts["change"] = change
    elif cover.is_listed:
        founder = cover.labels.typed(cover.detailed[first].target_name)
        parts["change"] = section_or_reason(sections.change_section, cover, founder, False)

    every_part = {"heat" if cover.is_listed else "overview": overview.section, **parts}
    return Page(
        space=cover.space.name,
        description=cover.loaded.description,
        dimensions=cover.space.dimensions,
        learner=cover.learners[0].spec,
        verdict=str(overview.section.blocks[0]),
        scope=[*_scope(cover, overview), *_unsaid(cover), *_omissions(parts)],
        key=key_of(cover),
        targets=targets,
        first_target=first,
        aliases={alias: cover.name_of(grammar) for alias, grammar in cover.space.aliases.items()},
        sections={name: _with_labels(section, cover) for name, section in every_part.items()},
        parameters=[] if cover.is_listed else [{"name": p.name, "values": p.values} for p in cover.space.parameters],
    )


def _with_labels(section: Section, cover: Coverage) -> Section:
    return replace(section, blocks=with_tables(section.blocks, cover.labels.readable))


def _scope(cover: Coverage, overview: Overview) -> list[str]:
    """Which targets the page leaves out."""
    names = listing([target_phrase(each) for each in cover.detailed])
    if not cover.is_listed:
        method = "Its counts are exact, and its chances are sampled where it says so."
        if not all(verdict.is_counted for verdict in overview.verdicts):
            method = "Some moves outgrow the decision diagrams, so the page says what is proved and what is sampled."
        if overview.refusal:
            method = f"There is no exact verdict for {cover.learners[0].spec} here, so its learners are simulated."
        return [
            f"The grammars are too many to list, so the page covers only {names}; --target chooses others. {method} "
            "The map, state diagrams and smoothness are left out."
        ]
    everyone, notes = cover.listed.default_targets().tolist(), []
    if len(everyone) < cover.space.size:
        notes.append(f"Of the {cover.space.size:,} rankings, one for each language is taken as a target.")
    if len(cover.summarised) < len(everyone):
        notes.append(
            f"Solving all {len(everyone):,} targets would take long, so the page covers only {names}. "
            "--target chooses others."
        )
    elif not {scenario.target for scenario in cover.detailed} >= set(everyone):
        notes.append(
            f"The verdict and the map cover all {len(cover.summarised):,} targets. Diagrams, noise, sample learners, "
            f"repairs and the comparison cover only {names}; --target chooses others."
        )
    return notes


def _unsaid(cover: Coverage) -> list[str]:
    if not (speakers := cover.detailed[0].without):
        return []
    exceptions = ", except in language change" if cover.is_listed else ""
    return [f"All that learners hear is {speakers.phrase}{exceptions}. The grammars and their languages stay whole."]


def _omissions(parts: Mapping[str, Section]) -> list[str]:
    missing = [name for name, section in parts.items() if section.omission]
    return [f"Left out, for the reason given in each place: {listing(missing)}."] if missing else []
