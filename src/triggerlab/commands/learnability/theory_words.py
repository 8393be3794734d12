"""The verdict in a theory too large to list, and its reasons, in words that a student can follow."""

from collections.abc import Sequence

import polars as pl

from triggerlab.analyses.theory.chances import Chance
from triggerlab.analyses.theory.traps import ExampleTrap, TrapFamily, TrapKind
from triggerlab.analyses.theory.verdicts import TheoryVerdict
from triggerlab.analyses.traps import ARCHIPELAGO, LOCAL_MAXIMUM, NOUNS, SUPERSET, UNREFUTED
from triggerlab.commands.learnability.words import FORMS_SHOWN, GLOSSARY, ROWS_SHOWN, unlearnable_clause
from triggerlab.commands.shared.study import Study
from triggerlab.grammars.theory.conditions import ALWAYS, differing_values
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.formulas import Family
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Block, Note, Table, percent, whole, without_blanks
from triggerlab.views.glosses import values_in_words
from triggerlab.views.wording import agreeing, errorless_reason, start_phrase, target_phrase, time_phrase

_TARGETS_EXPLAINED = 2
_LONGEST_CONDITION = 8  # tests, in running text
_PLURALS = {LOCAL_MAXIMUM: "local maxima"}
_TRAP_COUNTS = ("supersets", "unrefuted", "local_maxima", "archipelagos")
_COUNTS = ("starts", "doomed", "at_risk", "successful", "traps", *_TRAP_COUNTS)
_KINDS_OF_TRAP = (
    "A superset licenses all the target's forms and all that is heard, an unrefuted grammar only the latter, a local "
    "maximum is any other trap of one grammar, and an archipelago is a trap of several."
)


def summary_blocks(
    study: Study[TheoryScenario], verdicts: Sequence[TheoryVerdict], summary: pl.DataFrame, after: list[int] | None
) -> list[Block]:
    last = after[-1] if after else None
    columns = zip(study.columns, study.by_condition(verdicts))
    opening = "\n".join(verdict_sentences(scenarios, answers, last) for scenarios, answers in columns)
    failed, explained = _failed_and_explained(verdicts)
    reasons = [block for place in explained for block in _reasons(study, place, verdicts[place])]
    if len(explained) < len(failed):
        reasons.append("--traps describes the traps of every target, and --target explains any one as above.")
    return [opening, *_summary_tables(summary, verdicts), *reasons, _legend(study, verdicts, after)]


def trap_blocks(
    study: Study[TheoryScenario], verdicts: Sequence[TheoryVerdict], doomed: pl.DataFrame, traps: pl.DataFrame
) -> list[Block]:
    columns = zip(study.columns, study.by_condition(verdicts))
    blocks: list[Block] = ["\n".join(_exact_verdict(scenarios, answers) for scenarios, answers in columns)]
    if doomed.height:
        space = study.scenarios[0].space
        words = [_family_values(space, family) for verdict in verdicts for family in verdict.doomed_families]
        worded = doomed.with_columns(condition=pl.Series(words))
        formats = {"starts": whole, "share": percent}
        blocks.append(Table(worded, "Doomed starts", {"condition": "every start"}, formats, ROWS_SHOWN))
    if not traps.height:
        return [*blocks, _cut_short(verdicts).strip() or "There are no traps.", Note(GLOSSARY)]
    for place in _failed_and_explained(verdicts)[1]:
        blocks += _largest_families(study, place, verdicts[place])
    shown = traps.drop("condition", "example", "fails_on", "why", "refuted_by", "differences")
    shown.insert_column(shown.columns.index("kind") + 1, traps["differences"])
    headings = {"traps": "of this kind", "grammars": "in this family", "failures": "forms it fails on"}
    headings["differences"] = "an example differs from the target in"
    formats = {"traps": whole, "grammars": whole}
    legend = (
        f"{GLOSSARY} {_KINDS_OF_TRAP} A family is all the grammars that meet a condition, and families may overlap. "
        f"--format csv gives each one's condition, and the forms that its example fails on.{_cut_short(verdicts)}"
    )
    return [*blocks, Table(shown, "Large families of traps", headings, formats, ROWS_SHOWN), Note(legend)]


def _failed_and_explained(verdicts: Sequence[TheoryVerdict]) -> tuple[list[int], list[int]]:
    """The positions of the verdicts that have reasons to give, and of those that there is room for."""
    failed = [place for place, verdict in enumerate(verdicts) if verdict.learnable is False or verdict.doomed]
    return failed, failed if len(failed) <= _TARGETS_EXPLAINED else failed[:1]


# The verdict


def verdict_sentences(scenarios: Sequence[TheoryScenario], verdicts: Sequence[TheoryVerdict], after: int | None) -> str:
    """For one learner. `after` is the last of the times in the verdicts."""
    exact = _exact_verdict(scenarios, verdicts)
    if len(scenarios) > 1 or (verdicts[0].learnable and after is None):
        return exact
    chance = _chance_clause(verdicts[0].chances[-1])
    return f"{exact} From {start_phrase(scenarios[0].start)}, the chance of success {time_phrase(after)} is {chance}."


def _exact_verdict(scenarios: Sequence[TheoryScenario], verdicts: Sequence[TheoryVerdict]) -> str:
    first, count = scenarios[0], len(scenarios)
    opening, spec = f"In {first.space.name}", first.learner.spec
    doomed, at_risk = sum(each.doomed for each in verdicts), sum(each.at_risk for each in verdicts)
    cases = counted(sum(each.starts for each in verdicts), "start" if count == 1 else "source-target pair")
    losses = f"Of {cases}, {doomed:,} {agreeing(doomed, 'is', 'are')} doomed"
    if any(verdict.learnable is None for verdict in verdicts):
        return f"{opening}, {spec} keeps hearing forms that can move it off a successful grammar. {losses}."
    failed = [scenario.target_name for scenario, verdict in zip(scenarios, verdicts) if not verdict.learnable]
    if not failed:
        subject = target_phrase(first) if count == 1 else f"each of the {count:,} targets"
        origin = "" if first.start in ("random", "worst") else f" from {start_phrase(first.start)}"
        return f"{opening}, {subject} is learnable by {spec}{origin}."
    return f"{opening}, {unlearnable_clause(scenarios, failed)}. {losses} and {at_risk:,} at risk."


def _chance_clause(chance: Chance) -> str:
    between = f"{figure(chance.low)} to {figure(chance.high)}"
    if chance.value is None:
        return f"not known, but is from {between}"
    if not chance.runs:
        return figure(chance.value)
    if not chance.value:
        return f"at most {figure(chance.high)} (a 95% bound: none of {counted(chance.runs, 'sampled run')} succeeded)"
    if not chance.successes:  # the value is then only the share of the starts that are certain, and may be far too low
        return f"from {between} (a 95% interval: none of {counted(chance.runs, 'sampled run')} succeeded)"
    return f"about {figure(chance.value)} (sampled; 95% interval {between})"


def figure(chance: float) -> str:
    """A probability to three digits, however small. It reads 1 only if it is."""
    return ">0.999" if 0.999 < chance < 1 else f"{chance:.3g}"


# The tables


def _summary_tables(summary: pl.DataFrame, verdicts: Sequence[TheoryVerdict]) -> list[Table]:
    """Two tables, since counts of eleven digits do not all fit side by side."""
    labels = summary.columns[: summary.columns.index("learnable")]
    chances = [chance for verdict in verdicts for chance in verdict.chances]
    intervals = list(map(_interval, chances))
    fates = summary.select(*labels, "learnable", "doomed", "at_risk", "probability", interval=pl.Series(intervals))
    formats = {**dict.fromkeys(_COUNTS, whole), "probability": figure}
    headings = {"interval": "95% interval", "successful": "successful grammars"}
    if all(each.runs for each in chances):
        headings["probability"] = "sampled probability"
    elif any(each.runs for each in chances):
        headings["interval"] = "95% interval, if sampled"
    tables = [Table(without_blanks(fates), "", headings, formats, ROWS_SHOWN)]
    if any(verdict.traps for verdict in verdicts):
        traps = summary.select(*labels, "successful", *_TRAP_COUNTS)
        if not any(verdict.count_of(UNREFUTED) for verdict in verdicts):
            traps = traps.drop("unrefuted")
        traps = traps.drop("after", strict=False).unique(maintain_order=True)
        if not all(verdict.all_counted for verdict in verdicts):
            headings = {**headings, "archipelagos": "archipelagos, at least"}
        tables.append(Table(traps, "", headings, formats, ROWS_SHOWN))
    return tables


def _interval(chance: Chance) -> str:
    between = f"{figure(chance.low)} to {figure(chance.high)}"
    if chance.runs:
        return between
    return f"surely {between}" if chance.value is None else "exact"


def _legend(study: Study[TheoryScenario], verdicts: Sequence[TheoryVerdict], after: list[int] | None) -> Note:
    chances = [chance for verdict in verdicts for chance in verdict.chances]
    when = "after that many sentences" if after else time_phrase(None)
    parts = [
        f"{GLOSSARY} {_KINDS_OF_TRAP} The counts are exact.{_cut_short(verdicts)}",
        f"Probability is the chance of holding a successful grammar {when} from {start_phrase(study.record['start'])}.",
    ]
    if runs := max(chance.runs for chance in chances):
        sampled = "the starts that may or may not have succeeded by then" if after else "the starts at risk"
        parts.append(f"It is sampled from {counted(runs, 'run')} that begin among {sampled}; the others are counted.")
    if any(chance.undecided or chance.value is None for chance in chances):
        wavers = any(verdict.can_waver for verdict in verdicts)
        cause = "go in and out of success for ever" if wavers else "wander for too long to be followed to their end"
        parts.append(
            f"Some learners {cause}, and the interval allows for either fate. "
            "Use --after for the chance after a number of sentences."
        )
    return Note(" ".join(parts))


def _cut_short(verdicts: Sequence[TheoryVerdict]) -> str:
    if all(verdict.all_counted for verdict in verdicts):
        return ""
    return " The search for archipelagos was cut short, so there may be more than are given."


# The reasons


def _reasons(study: Study[TheoryScenario], place: int, verdict: TheoryVerdict) -> list[str]:
    """A paragraph on the starts that are doomed, and one on each kind of trap."""
    scenario = study.scenarios[place]
    question = f"{_learner_prefix(study, scenario)}Why not {target_phrase(scenario)}?"
    opening = f"{question} {doomed_sentence(scenario.space, verdict)}"
    return [opening, *(trap_sentences(scenario, verdict, traps) for traps in verdict.traps)]


def _largest_families(study: Study[TheoryScenario], place: int, verdict: TheoryVerdict) -> list[str]:
    """A paragraph on one family of each kind of trap."""
    scenario = study.scenarios[place]
    return [
        f"{_learner_prefix(study, scenario)}One family of {_plural(traps.kind)} has "
        f"{counted(family.grammars, 'grammar')}. " + family_sentences(scenario, verdict, family)
        for traps in verdict.traps
        for family in traps.families[:1]
    ]


def _learner_prefix(study: Study[TheoryScenario], scenario: TheoryScenario) -> str:
    return f"{scenario.learner.spec}: " if len(study.conditions) > 1 else ""


def _plural(kind: int) -> str:
    return _PLURALS.get(kind, f"{NOUNS[kind]}s")


def _model_phrase(scenario: TheoryScenario) -> str:
    return "a best fit to the input" if scenario.target is None else target_phrase(scenario)


def _family_values(space: TheorySpace, family: Family) -> str:
    values = {number: family.example[number] for number in family.condition.mentioned()}
    return values_in_words(space.parameters, values) or "whatever its values"


def doomed_sentence(space: TheorySpace, verdict: TheoryVerdict) -> str:
    families = verdict.doomed_families
    if not families:
        return "No start is doomed, but a learner may move into a trap."
    if families[0].condition == ALWAYS:
        return "Every start is doomed."
    short = [each for each in families if len(list(each.condition.tests())) <= _LONGEST_CONDITION]
    if not short:
        return "No short condition marks out the doomed starts; --traps gives longer ones."
    sentence = f"Any start is doomed {'; or '.join(_family_values(space, each) for each in short)}."
    if len(short) < len(families):
        return sentence
    if verdict.doomed_in_families == verdict.doomed:
        return f"{sentence} No other start is."
    return f"{sentence} That accounts for {percent(verdict.doomed_in_families / verdict.doomed)} of the doomed starts."


def trap_sentences(scenario: TheoryScenario, verdict: TheoryVerdict, traps: TrapKind) -> str:
    """How many traps there are of one kind, and why the one that is most like the target holds a learner."""
    space, example = scenario.space, traps.example
    number = ("" if traps.is_whole else "at least ") + counted(traps.count, NOUNS[traps.kind], _plural(traps.kind))
    changes = differing_values(example.grammar, verdict.model)
    grammar = f"{_model_phrase(scenario)} but {values_in_words(space.parameters, changes)}"
    if traps.kind == ARCHIPELAGO:
        grammar = f"a group of {example.size:,} grammars that includes {grammar}"
    which = "It" if traps.count == 1 else "The nearest"
    opening = f"There {agreeing(traps.count, 'is', 'are')} {number}. {which} is {grammar}"
    reason = trap_reason(space, traps.kind, example)
    if traps.kind in (SUPERSET, UNREFUTED):
        return f"{opening}: {reason}."
    forms = listing([f"‘{form}’" for form in example.failures], most=FORMS_SHOWN)
    subject = "One or another of them fails" if traps.kind == ARCHIPELAGO else "It fails"
    heard = counted(verdict.forms, "form")
    return f"{opening}. {subject} on {len(example.failures):,} of the {heard} heard ({forms}), but {reason}."


def family_sentences(scenario: TheoryScenario, verdict: TheoryVerdict, family: TrapFamily) -> str:
    """A family's whole condition: the values that are not the target's, those that are, and the free ones."""
    parameters, example, model = scenario.space.parameters, family.example.grammar, _model_phrase(scenario)
    fixed = family.condition.mentioned()
    unlike = {number: example[number] for number in fixed if example[number] != verdict.model[number]}
    alike = [parameters[number].name for number in fixed if number not in unlike]
    sentences = [f"Unlike {model}, its grammars are set {values_in_words(parameters, unlike)}."] if unlike else []
    if alike:
        sentences.append(f"They agree with {model} on {listing(alike, most=len(alike))}.")
    if free := len(parameters) - len(fixed):
        sentences.append(
            f"The other {agreeing(free, 'parameter', f'{free} parameters')} may have any value that the theory allows."
        )
    return " ".join(sentences)


def nearest_member_sentence(scenario: TheoryScenario, verdict: TheoryVerdict, kind: int, family: TrapFamily) -> str:
    """Why the grammar of a family that is most like the target holds a learner."""
    changes, fixed = differing_values(family.example.grammar, verdict.model), family.condition.mentioned()
    further = {number: value for number, value in changes.items() if number not in fixed}
    which = f", which is also set {values_in_words(scenario.space.parameters, further)}" if further else ""
    reason = trap_reason(scenario.space, kind, family.example)
    return f"Take the one nearest to {_model_phrase(scenario)}{which}: {reason}."


def trap_reason(space: TheorySpace, kind: int, example: ExampleTrap) -> str:
    """Why no learner leaves a trap, as a clause."""
    if kind in (SUPERSET, UNREFUTED):
        return errorless_reason(example.refuting_form)
    if kind == ARCHIPELAGO:
        changing = listing([space.parameters[parameter].name for parameter in example.changing])
        return f"a learner only changes {changing} back and forth, since no other change mends any error"
    if not example.neighbours:
        return "it has no neighbour to move to"
    if example.neighbours == 1:
        return "its one neighbour licenses no form that it fails on"
    return f"none of its {example.neighbours:,} neighbours licenses any form that it fails on"
