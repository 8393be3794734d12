"""What `learnability` says to a person: the verdict, its reason, a table, and a line or two of definitions."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from triggerlab.analyses.verdicts import Chance, Verdict
from triggerlab.commands.learnability.reasons import Explanation, has_name
from triggerlab.commands.learnability.tables import LearnabilityTables, over_targets
from triggerlab.commands.shared.targets import is_english, is_named
from triggerlab.commands.shared.varied_words import varied_verdict
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import has_tableaux
from triggerlab.support.arrays import Number, rising_order
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import (
    MOST_ITEMS,
    MOST_ROWS,
    Block,
    Note,
    Table,
    chance,
    mean,
    percent,
    whole,
    without_blanks,
)
from triggerlab.views.labels import labels_of
from triggerlab.views.wording import (
    agreeing,
    kinship_phrase,
    speech_phrase,
    start_phrase,
    stopping_remark,
    target_phrase,
    time_phrase,
)

GLOSSARY = (
    "A trap is a grammar, or a group of them, that a learner never leaves. A start is doomed if it can never succeed, "
    "and at risk if it may fail."
)
_UNCOUNTED = (
    "Where the moves outgrow the decision diagrams, traps and doomed starts are not counted, and more learners may "
    "succeed later than were sampled."
)

_FAMILIES = "Large families of traps, which may overlap, each by its nearest grammar"

_FEW_ROWS = 3  # these leave room for two reasons
_MOST_ROWS_IN_ORDER = 12  # more may not fit on a screen, so the most telling come first

# The summary's columns that a person is shown, and how.
_PRINTED = ("learnable", "probability", "interval", "traps", "expected_sentences", "doomed", "at_risk")
_HEADINGS = {"expected_sentences": "sentences if successful", "interval": "95% interval"}
_FORMATS = {"probability": chance, "expected_sentences": mean, "traps": whole, "doomed": whole, "at_risk": whole}


def blocks(tables: LearnabilityTables, shown: str) -> list[Block]:
    """For the table that is `shown`: summary, pairs or traps."""
    if shown == "pairs":
        return [opening(tables), _pair_table(tables), legend(tables)]
    table = summary_table(tables) if shown == "summary" else _trap_table(tables)
    return [opening(tables), *_reasons(tables, shown), table, legend(tables)]


def legend(tables: LearnabilityTables, ending: str = "--help defines the rest.") -> Note:
    verdicts = tables.verdicts
    sentences = [GLOSSARY]
    if not all(verdict.is_counted for verdict in verdicts):
        sentences.append(_UNCOUNTED)
    if any(verdict.is_counted and not verdict.all_counted for verdict in verdicts):
        sentences.append("The search for archipelagos was cut short, so there may be more traps than are given.")
    if any(each.undecided or each.value is None for verdict in verdicts for each in verdict.chances):
        wavers = any(verdict.can_waver for verdict in verdicts)
        cause = "go in and out of success for ever" if wavers else "wander for too long to be followed to their end"
        sentences.append(
            f"Some learners {cause}, and the interval allows for either fate. "
            "Use --after for the chance after a number of sentences."
        )
    return Note(" ".join([*sentences, ending]))


# The verdict


def opening(tables: LearnabilityTables) -> str:
    """A few sentences for each learner."""
    study, after = tables.study, tables.times[-1]
    chances = [verdict.chances[-1] for verdict in tables.verdicts]
    if study.varied and all(map(_has_estimate, chances)) and not any(each.cut_off for each in chances):
        measure = "success" if all(each.is_exact for each in chances) else "sampled success"
        successes = over_targets(tables.outcomes)["probability"].to_list()
        return varied_verdict(study, successes, f"{measure} {time_phrase(after)}")
    columns = zip(study.columns, study.by_condition(tables.verdicts))
    return "\n".join(verdict_sentences(scenarios, verdicts, after) for scenarios, verdicts in columns)


def verdict_sentences(scenarios: Sequence[Scenario], verdicts: Sequence[Verdict], after: int | None = None) -> str:
    """For one learner. `after` is the last of the times in the verdicts."""
    first = scenarios[0]
    place = f"In {first.space.name}{speech_phrase(first)}"
    chances = _chance_sentence(first, [verdict.chances[-1] for verdict in verdicts], after)
    if not all(verdict.is_counted for verdict in verdicts):
        return " ".join(filter(None, [f"{place}, {_uncounted_sentences(scenarios, verdicts)}", chances]))
    if any(verdict.is_unsettled for verdict in verdicts):
        sentences = [f"{place}, {first.learner.spec} keeps hearing forms that can unsettle it.", chances]
        return " ".join(filter(None, sentences))

    failed = [scenario.target_name for scenario, verdict in zip(scenarios, verdicts) if not verdict.learnable]
    if failed:
        sentences = [f"{place}, {_unlearnable_clause(scenarios, failed)}.", _losses(verdicts), chances]
    else:
        subject = target_phrase(first) if len(scenarios) == 1 else f"each of the {len(scenarios):,} targets"
        is_limited = first.learner.starts_from_grammar and first.start not in ("random", "worst")
        origin = f" from {start_phrase(first.start)}" if is_limited else ""
        sentences = [f"{place}, {subject} is learnable by {first.learner.spec}{origin}."]
        sentences += [] if after is None else [chances]
    if len(scenarios) == 1:
        sentences.append(_other_successes(first, verdicts[0]))
    return " ".join(filter(None, sentences)) + stopping_remark(first)


def _uncounted_sentences(scenarios: Sequence[Scenario], verdicts: Sequence[Verdict]) -> str:
    """Where some target has, at best, a trap as proof."""
    by = f"by {scenarios[0].learner.spec}"
    if len(scenarios) == 1:
        target = target_phrase(scenarios[0])
        if verdicts[0].learnable is None:
            return f"it is not known whether {target} is learnable {by}: no trap was found, but there may be one."
        return f"{target} is unlearnable {by}. One trap proves it, but the theory is too tangled to count them all."
    answers = [verdict.learnable for verdict in verdicts]
    failed, uncounted = answers.count(False), sum(not verdict.is_counted for verdict in verdicts)
    clauses = [f"{failed:,} of the {len(verdicts):,} targets {agreeing(failed, 'is', 'are')} proved unlearnable {by}"]
    clauses += [f"{answers.count(True):,} proved learnable"] * (True in answers)
    clauses += [f"{answers.count(None):,} undecided"] * (None in answers)
    return f"{listing(clauses)}. For {counted(uncounted, 'target')}, the theory is too tangled to count the traps."


def _unlearnable_clause(scenarios: Sequence[Scenario], failed: list[str]) -> str:
    count, by = len(scenarios), f"by {scenarios[0].learner.spec}"
    if count == 1:
        return f"{target_phrase(scenarios[0])} is unlearnable {by}"
    if len(failed) == count:
        return f"neither target is learnable {by}" if count == 2 else f"none of the {count:,} targets is learnable {by}"
    subject = labels_of(scenarios).listing(failed) if len(failed) <= MOST_ITEMS else f"{len(failed):,} targets"
    rest = count - len(failed)
    others = agreeing(rest, "target is", f"{rest:,} targets are")
    return f"{subject} {agreeing(len(failed), 'is', 'are')} unlearnable {by}; the other {others} learnable"


def _losses(verdicts: Sequence[Verdict]) -> str:
    doomed = sum(verdict.doomed or 0 for verdict in verdicts)
    at_risk = sum(verdict.at_risk or 0 for verdict in verdicts)
    noun = "start" if len(verdicts) == 1 else "source-target pair"
    cases = counted(sum(verdict.starts for verdict in verdicts), noun)
    return f"Of {cases}, {doomed:,} {agreeing(doomed, 'is', 'are')} doomed and {at_risk:,} at risk."


def _chance_sentence(scenario: Scenario, chances: Sequence[Chance], after: int | None) -> str:
    """There is none for several targets, unless each has an estimate for the same time."""
    if len(chances) == 1:
        share, qualification = chance_phrases(chances[0])
    elif all(map(_has_estimate, chances)) and len({each.cut_off for each in chances}) == 1:
        average = np.mean([float(each.value or 0) for each in chances])
        is_exact = all(each.is_exact for each in chances)
        share = percent(average) if is_exact else f"about {_three_digits(average)}"
        qualification = f"{'' if is_exact else ' (sampled)'}, averaged over the {len(chances):,} targets"
    else:
        return ""
    when = time_phrase(chances[0].cut_off or after)
    return f"From {start_phrase(scenario.start)}, {share} of learners succeed {when}{qualification}."


def chance_phrases(chance: Chance) -> tuple[str, str]:
    """The share of learners that succeed and, to end the sentence, how well it is known."""
    if chance.is_exact:
        return percent(chance.value), ""
    between = f"{_three_digits(chance.low)} to {_three_digits(chance.high)}"
    if chance.value is None:
        return between, " (no closer figure is known)"
    if not chance.successes:
        share = between if chance.low else f"at most {_three_digits(chance.high)}"
        return share, f" (a 95% interval: none of {counted(chance.runs, 'sampled run')} succeeded)"
    return f"about {_three_digits(chance.value)}", f" (sampled; 95% interval {between})"


def _has_estimate(chance: Chance) -> bool:
    """If no run succeeded, the value is only the share of the starts that are safe, and may be far too low."""
    return chance.is_exact or (chance.value is not None and chance.successes > 0)


def _three_digits(share: Number) -> str:
    """A percentage, however small. It reads 100% only if it is."""
    return "over 99.9%" if 0.999 < share < 1 else f"{100 * float(share):.3g}%"


def _other_successes(scenario: Scenario, verdict: Verdict) -> str:
    others = verdict.successful - 1
    if not others or scenario.target is None or has_tableaux(scenario.space):
        return ""
    which = agreeing(others, "the one other grammar", f"any of the {others:,} other grammars")
    return f"Ending on {which} {kinship_phrase(scenario)} counts as success."


# The reasons


def _reasons(tables: LearnabilityTables, shown: str) -> list[str]:
    """In full for a single target. Of several, the most telling get a paragraph each."""
    study, verdicts = tables.study, tables.verdicts
    failed = [place for place, verdict in enumerate(verdicts) if verdict.learnable is False or verdict.doomed]
    if study.varied or not failed:
        return []
    if len(verdicts) == 1:
        explanation = Explanation(study.scenarios[0], verdicts[0])
        return explanation.by_families() if shown == "traps" else explanation.in_full()

    def interest(place: int) -> tuple[bool, bool, int, int]:
        scenario, verdict = study.scenarios[place], verdicts[place]
        return is_english(scenario), is_named(scenario), verdict.doomed or 0, verdict.at_risk or 0

    chosen = sorted(failed, key=interest, reverse=True)[: 2 if len(verdicts) <= _FEW_ROWS else 1]
    paragraphs = []
    for place in sorted(chosen):
        scenario = study.scenarios[place]
        learner = f"{scenario.learner.spec}: " if len(study.learners) > 1 else ""
        paragraphs.append(learner + Explanation(scenario, verdicts[place]).in_brief())
    if len(chosen) < len(failed) and len(study.targets) > 1:
        paragraphs[-1] += " --target explains any other."
    return paragraphs


# The tables


def summary_table(tables: LearnabilityTables) -> Table:
    study = tables.study
    chances = [each for verdict in tables.verdicts for each in verdict.chances]
    if study.varied and len(study.targets) > 1 and all(each.is_exact for each in chances):
        title = f"Means over the {len(study.targets):,} targets. --format csv gives each target"
        means = without_blanks(over_targets(tables.outcomes))
        return Table(means, title, {**_HEADINGS, "learnable": "targets learnable"}, _FORMATS)

    summary, headings, formats = tables.summary, dict(_HEADINGS), dict(_FORMATS)
    if not all(each.is_exact for each in chances):
        summary = summary.with_columns(interval=pl.Series(list(map(_interval, chances))))
        formats["probability"] = _figure
        if all(each.runs for each in chances):
            headings["probability"] = "sampled probability"
        else:
            headings["interval"] = "95% interval, if sampled"
    labels = summary.columns[: summary.columns.index("learnable")]
    shown = without_blanks(summary.select(*labels, *(name for name in _PRINTED if name in summary.columns)))
    if shown.height == 1 and "interval" in shown.columns and tables.verdicts[0].learnable is False:
        shown = shown.drop("doomed", "at_risk", strict=False)  # the verdict has them, and they would not fit
    if study.varied or len(study.targets) <= _MOST_ROWS_IN_ORDER:
        return Table(shown, "", headings, formats)

    shown = shown.drop("expected_sentences", strict=False)  # to leave room for long names
    hardest_first = shown[rising_order(np.array([float(each.low) for each in chances]))]
    named = [scenario.target_name for scenario in study.columns[0] if is_named(scenario)]
    if not 0 < len(named) < len(study.targets):
        return Table(hardest_first, "The hardest targets first", headings, formats)
    named_first = hardest_first.sort(~pl.col("target").is_in(named), maintain_order=True)
    return Table(named_first, "The named targets first, and then the hardest", headings, formats)


def _interval(chance: Chance) -> str:
    between = f"{_figure(chance.low)} to {_figure(chance.high)}"
    if chance.runs:
        return between
    return "exact" if chance.is_exact else f"surely {between}"


def _figure(chance: Number) -> str:
    """A probability to three digits, however small. It reads 1 only if it is."""
    return ">0.999" if 0.999 < chance < 1 else f"{float(chance):.3g}"


def _pair_table(tables: LearnabilityTables) -> Table:
    worst = tables.study.record["start"] == "worst"
    counts = [len(tables.times) * (1 if worst else each.starts) for each in tables.verdicts]
    first_pairs = pl.concat(tables.pair_frames(_first_with_rows(counts)))
    return Table(first_pairs, "", _HEADINGS, _FORMATS, total_rows=sum(counts), shorten="if long")


def _trap_table(tables: LearnabilityTables) -> Block:
    """A row a trap or, if they are not listed, a row a family."""
    counts = [sum(each.traps) for each in tables.verdicts]
    if not any(counts):
        return "There are no traps." if all(each.all_counted for each in tables.verdicts) else "No trap was found."
    if tables.is_listed:
        traps, total = pl.concat(tables.trap_frames(_first_with_rows(counts), MOST_ROWS)), sum(counts)
        labels, columns, title = traps.columns[: traps.columns.index("trap")], _trap_columns(tables, traps), ""
    else:
        traps, total = pl.concat(tables.trap_frames()), None
        labels, columns = traps.columns[: traps.columns.index("kind")], ["kind", "differences", "grammars", "failures"]
        title = _FAMILIES if any(each.is_counted for each in tables.verdicts) else ""
    if len(tables.study.targets) == 1:
        labels.remove("target")
    headings = {"example": "trap", "differences": "differs from the target in", "failures": "forms it fails on"}
    headings["probability"] = "share caught"
    formats = {"probability": chance, "grammars": whole}
    names = {"example": tables.study.grammar_labels.short}
    return Table(traps.select(*labels, *columns), title, headings, formats, total_rows=total, labels=names)


def _trap_columns(tables: LearnabilityTables, traps: pl.DataFrame) -> list[str]:
    """Those that say something about these listed traps."""
    if has_tableaux(tables.study.space):
        return ["trap", "kind", "probability", "failures"]
    has_names = all(has_name(tables.study.grammar_labels, name) for name in traps["example"])
    has_groups = bool((traps["grammars"] > 1).any())
    return [*["example"] * has_names, "kind", "differences", *["grammars"] * has_groups, "probability", "failures"]


def _first_with_rows(counts: list[int]) -> list[int]:
    """Enough scenarios to fill a table, given how many rows each has."""
    before = np.cumsum(counts) - counts
    return np.flatnonzero((np.array(counts) > 0) & (before < MOST_ROWS)).tolist()
