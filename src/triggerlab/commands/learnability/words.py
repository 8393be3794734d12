"""The learnability verdict and its reasons, in words that a student can follow."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from triggerlab.analyses.learnability import Times, Verdict
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import KINDS, SUPERSET, UNREFUTED, Trap, examine, find_traps
from triggerlab.commands.learnability.tables import LearnabilityTables, over_targets
from triggerlab.commands.shared.varied_words import varied_verdict
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import first_least, rising_order
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Block, Note, Table, chance, mean, percent, without_blanks
from triggerlab.views.labels import labels_in, labels_of
from triggerlab.views.wording import (
    agreeing,
    equivalents_remark,
    form_list,
    grammar_list,
    noise_phrase,
    setting_phrase,
    start_phrase,
    stopping_remark,
    target_phrase,
    time_phrase,
    trap_kind,
    trap_reason,
)

ROWS_SHOWN = 64
FORMS_SHOWN = 3
_HARDEST_SHOWN = 12
_TRAPS_SHOWN = 16
_TARGETS_NAMED = 8
_TARGETS_EXPLAINED = 6
_TRAPS_EXPLAINED = 2
_STARTS_NAMED = 6
_FORMATS = {"probability": chance, "expected_sentences": mean}
_HEADINGS = {"expected_sentences": "sentences if successful"}

GLOSSARY = (
    "A target is learnable if the learner is certain to reach it from every start. A trap is a grammar, or a group "
    "of them, that a learner never leaves. A start is doomed if it can never succeed, and at risk if it may fail."
)


def verdict(tables: LearnabilityTables, verdicts: Sequence[Verdict]) -> str:
    """A sentence or two for each learner."""
    study, after = tables.study, tables.times[-1]
    if study.varied:
        successes = over_targets(tables.outcomes(verdicts))["probability"]
        return varied_verdict(study, successes.to_list(), f"success {time_phrase(after)}")
    columns = zip(study.columns, study.by_condition(verdicts))
    return "\n".join(verdict_sentence(scenarios, answers, after) for scenarios, answers in columns)


def verdict_sentence(scenarios: Sequence[ListedScenario], verdicts: Sequence[Verdict], after: int | None) -> str:
    """For one learner. `after` is the last of the times in the verdicts."""
    first, count = scenarios[0], len(scenarios)
    success = percent(np.mean([float(verdict.probabilities[-1]) for verdict in verdicts]))
    chances = f"From {start_phrase(first.start)}, {success} of learners succeed {time_phrase(after)}"
    chances += f", averaged over the {count:,} targets." if count > 1 else "."
    opening = f"In {first.space.name}{noise_phrase(first.noise)}"
    if any(verdict.learnable is None for verdict in verdicts):
        return f"{opening}, {first.learner.spec} keeps hearing forms that can unsettle it. {chances}"
    failed = [scenario.target_name for scenario, verdict in zip(scenarios, verdicts) if not verdict.learnable]
    by, remark = f"by {first.learner.spec}", stopping_remark(first)
    if count == 1:
        remark = equivalents_remark(replace(first)) + remark  # on a copy, whose caches are freed afterwards
    if not failed:
        subject = target_phrase(first) if count == 1 else f"each of the {count:,} targets"
        return f"{opening}, {subject} is learnable {by}." + ("" if after is None else f" {chances}") + remark
    return f"{opening}, {unlearnable_clause(scenarios, failed)}. {_losses(verdicts)} {chances}{remark}"


def unlearnable_clause(scenarios: Sequence[Scenario], failed: list[str]) -> str:
    count, by = len(scenarios), f"by {scenarios[0].learner.spec}"
    if count == 1:
        return f"{target_phrase(scenarios[0])} is unlearnable {by}"
    if len(failed) == count:
        return f"neither target is learnable {by}" if count == 2 else f"none of the {count:,} targets is learnable {by}"
    subject = (
        listing(labels_of(scenarios).shorts(failed)) if len(failed) <= _TARGETS_NAMED else f"{len(failed):,} targets"
    )
    rest = count - len(failed)
    others = agreeing(rest, "target is", f"{rest:,} targets are")
    return f"{subject} {agreeing(len(failed), 'is', 'are')} unlearnable {by}; the other {others} learnable"


def _losses(verdicts: Sequence[Verdict]) -> str:
    doomed = sum(verdict.doomed for verdict in verdicts)
    at_risk = sum(verdict.at_risk for verdict in verdicts)
    noun = "start" if len(verdicts) == 1 else "source-target pair"
    cases = counted(sum(verdict.sources for verdict in verdicts), noun)
    return f"Of {cases}, {doomed:,} {agreeing(doomed, 'is', 'are')} doomed and {at_risk:,} at risk."


def summary_blocks(tables: LearnabilityTables, verdicts: Sequence[Verdict], summary: pl.DataFrame) -> list[Block]:
    study = tables.study
    if not study.varied:
        by_learner = {each.title: answers for each, answers in zip(study.conditions, study.by_condition(verdicts))}
        return [summary_table(summary, verdicts), *fate_tables(by_learner), *reasons(study.scenarios, verdicts)]
    if len(study.targets) == 1:
        return [Table(_main_columns(summary), "", _HEADINGS, _FORMATS, ROWS_SHOWN)]
    means = _main_columns(over_targets(tables.outcomes(verdicts)))
    title = f"Means over the {len(study.targets):,} targets. --format csv gives each target"
    return [Table(means, title, {**_HEADINGS, "learnable": "targets learnable"}, _FORMATS, ROWS_SHOWN)]


def _main_columns(summary: pl.DataFrame) -> pl.DataFrame:
    return without_blanks(summary.drop(pl.selectors.starts_with("caught_by")))


def summary_table(summary: pl.DataFrame, verdicts: Sequence[Verdict]) -> Table:
    shown = _main_columns(summary)
    if shown.height <= ROWS_SHOWN:
        return Table(shown, "", _HEADINGS, _FORMATS, ROWS_SHOWN)
    chances = [float(each) for verdict in verdicts for each in verdict.probabilities]
    return Table(shown[rising_order(np.array(chances))], "The hardest targets", _HEADINGS, _FORMATS, _HARDEST_SHOWN)


def pair_blocks(tables: LearnabilityTables, verdicts: Sequence[Verdict]) -> list[Block]:
    worst = tables.study.record["start"] == "worst"
    counts = [len(tables.times) * (1 if worst else each.sources) for each in verdicts]
    first_pairs = pl.concat(tables.pair_frames(_filling_the_screen(counts)))
    return [Table(first_pairs, "", _HEADINGS, _FORMATS, ROWS_SHOWN, sum(counts))]


def trap_blocks(tables: LearnabilityTables, verdicts: Sequence[Verdict]) -> list[Block]:
    counts = [sum(each.traps) for each in verdicts]
    if not any(counts):
        return ["There are no traps."]
    first_traps = pl.concat(tables.trap_frames(_filling_the_screen(counts), ROWS_SHOWN, FORMS_SHOWN))
    after_trap, settings = first_traps.columns.index("trap") + 1, first_traps["setting"]
    shown = without_blanks(
        first_traps.select(pl.exclude("failures", "setting", "refuted_by")).insert_column(after_trap, settings)
    )
    return [Table(shown, formats=_FORMATS, most_rows=_TRAPS_SHOWN, total_rows=sum(counts))]


def _filling_the_screen(counts: list[int]) -> list[int]:
    """The first scenarios that have rows, given how many each has."""
    before = np.cumsum(counts) - counts
    return np.flatnonzero((np.array(counts) > 0) & (before < ROWS_SHOWN)).tolist()


def fate_tables(by_learner: Mapping[str, Sequence[Verdict]]) -> list[Table]:
    """How much each kind of trap catches, unless `reasons` explains every trap."""
    everyone = [verdict for verdicts in by_learner.values() for verdict in verdicts]
    failed = sum(verdict.learnable is False for verdict in everyone)
    if failed <= _TARGETS_EXPLAINED and all(sum(verdict.traps) <= _TRAPS_EXPLAINED for verdict in everyone):
        return []
    frame = pl.DataFrame(
        {
            "learner": learner,
            "kind": name,
            "traps": sum(verdict.traps[kind] for verdict in verdicts),
            "probability": np.mean([float(verdict.caught[kind]) for verdict in verdicts]),
        }
        for learner, verdicts in by_learner.items()
        for kind, name in enumerate(KINDS)
        if kind != UNREFUTED or any(verdict.traps[kind] for verdict in everyone)
    )
    if len(by_learner) == 1:
        frame = frame.drop("learner")
    return [Table(frame, "What catches the rest", {"probability": "share of learners"}, _FORMATS)]


def reasons(scenarios: Sequence[ListedScenario], verdicts: Sequence[Verdict]) -> list[str]:
    """Why each unlearnable target is so; of many, only the hardest."""
    failed = [position for position, verdict in enumerate(verdicts) if verdict.learnable is False]
    if len(failed) > _TARGETS_EXPLAINED:
        failed = [failed[first_least([verdicts[position].probabilities[-1] for position in failed])]]
    explained = [replace(scenarios[position]) for position in failed]  # copies, whose caches are freed afterwards
    if all(scenario.learner is scenarios[0].learner for scenario in scenarios):
        return [why_unlearnable(SolvedChain(scenario)) for scenario in explained]
    return [f"{scenario.learner.spec}: {why_unlearnable(SolvedChain(scenario))}" for scenario in explained]


def legend(shown: str, start: str, times: Times) -> Note:
    """What the columns mean, in the table that is `shown`: summary, pairs or traps."""
    opening = f"{GLOSSARY} Probability is the exact chance of"
    origin = "" if shown == "pairs" else f" from {start_phrase(start)}"
    if shown == "traps":
        return Note(f"{opening} ending in the trap {time_phrase(None)}{origin}.")
    when = time_phrase(None) if times == [None] else "after that many sentences"
    return Note(
        f"{opening} holding a successful grammar {when}{origin}. "
        "Sentences are the mean until first success, among learners that ever succeed."
    )


def why_unlearnable(solution: SolvedChain, name: str = "") -> str:
    """A paragraph on one target's largest traps, and the starts that they threaten. `name` is what to call it."""
    traps, space = find_traps(solution), solution.scenario.space
    sentences = [trap_sentences(solution, trap) for trap in examine(solution, traps, _TRAPS_EXPLAINED)]
    if (more := len(traps.kinds) - _TRAPS_EXPLAINED) > 0:
        sentences.append(f"There {agreeing(more, 'is', 'are')} {counted(more, 'more trap')}.")
    if not sentences:
        sentences.append("Nothing traps the learner, but it does not stay with a successful grammar.")
    sources = np.flatnonzero(solution.scenario.starts)
    possible, certain = solution.possible[solution.entries[sources]], solution.certain[solution.entries[sources]]
    doomed, at_risk = sources[~possible], sources[possible & ~certain]
    if len(doomed):
        sentences.append(f"Doomed: {grammar_list(space, doomed, _STARTS_NAMED)}.")
    if 0 < len(at_risk) <= _STARTS_NAMED:
        chances = solution.success()[solution.entries[at_risk]]
        odds = [percent(value) if isinstance(value, float) else chance(value) for value in chances]
        named = [
            f"{start} ({each} succeed)" for start, each in zip(labels_in(space).shorts(space.names_of(at_risk)), odds)
        ]
        sentences.append(f"At risk: {listing(named)}.")
    elif len(at_risk):
        sentences.append(f"At risk: {grammar_list(space, at_risk, _STARTS_NAMED)}.")
    return f"Why not {name or target_phrase(solution.scenario)}? {' '.join(sentences)}"


def trap_sentences(solution: SolvedChain, trap: Trap) -> str:
    space = solution.scenario.space
    values = setting_phrase(space, trap.grammars)
    if len(trap.grammars) > 1:
        name = f"The group of {grammar_list(space, trap.grammars, 4)}" + (f" (all with {values})" if values else "")
    else:
        name = labels_in(space).short(trap.name)
        name += f" ({values})" if values and "=" not in name else ""
    opening = f"{name} is {trap_kind(trap)} that catches {percent(trap.caught)} of learners"
    if trap.kind in (SUPERSET, UNREFUTED) or not len(trap.failures):
        return f"{opening}: {trap_reason(space, trap)}."
    heard = counted(len(solution.scenario.environment.forms), "form")
    failures = f"{len(trap.failures):,} of the {heard} heard ({form_list(space, trap.failures, FORMS_SHOWN)})"
    subject = "It fails" if len(trap.grammars) == 1 else "One or another of them fails"
    return f"{opening}. {subject} on {failures}, but {trap_reason(space, trap)}."
