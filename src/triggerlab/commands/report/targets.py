"""The report's targets: the verdict on all of them, and each chosen one in detail."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from triggerlab.analyses.learnability import judge_with_heat_rows, reasons_in
from triggerlab.analyses.traps import KINDS, NOUNS, Trap, find_traps
from triggerlab.analyses.verdicts import AT_RISK, DOOMED, SAFE, SUCCESS, TRAP, Family, Verdict
from triggerlab.commands.chain.command import chain
from triggerlab.commands.learnability import words
from triggerlab.commands.learnability.command import learnability
from triggerlab.commands.learnability.reasons import Explanation
from triggerlab.commands.report import charts
from triggerlab.commands.report.coverage import Coverage
from triggerlab.commands.report.diagram import chain_detail, failed_forms
from triggerlab.commands.report.key import TRAP_KINDS, title_of
from triggerlab.commands.report.samples import samples
from triggerlab.commands.report.sections import RUNS
from triggerlab.commands.simulate.command import simulate
from triggerlab.core.learner import NoChainError
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.errors import counted
from triggerlab.support.progress import tracked
from triggerlab.views.document import Block, Note, mean, percent
from triggerlab.views.report.page import EXACT, SAMPLED, Data, Section

if TYPE_CHECKING:
    from triggerlab.grammars.theory.scenario import TheoryScenario

_STATUSES = {True: "learnable", False: "unlearnable", None: "never settled"}
_CURVE_SENTENCES = [10, 30, 100, 300, 1_000, 3_000, 10_000]
_CURVE_RUNS = 200
_MOST_SENTENCES = 20_000_000  # over all the runs of a learner that has no verdict
_FEWEST_RUNS = 5


class Overview(NamedTuple):
    section: Section
    verdicts: Sequence[Verdict]  # on the targets in detail
    refusal: str = ""  # why there are none


def overview_of(cover: Coverage, runs: int | None, sentences: int | None) -> Overview:
    """A learner that has no exact verdict is simulated, with these `runs` and `sentences` if they are given."""
    if cover.is_listed:
        return _heat_map(cover)
    try:
        result = learnability(cover.space, **cover.question, seed=cover.seed)
    except NoChainError as refusal:
        return Overview(_simulation(cover, runs, sentences or cover.learners[0].default_sentences), [], str(refusal))
    tables = result.tables
    blocks: list[Block] = [words.opening(tables), words.summary_table(tables), words.legend(tables, TRAP_KINDS)]
    command = cover.command("learnability", **cover.question, seed=result.seed)
    method = EXACT if result.seed is None else "exact counts, sampled chances"
    if not all(verdict.is_counted for verdict in tables.verdicts):
        method = SAMPLED
    return Overview(Section(blocks, command, method), tables.verdicts)


def _heat_map(cover: Coverage) -> Overview:
    scenarios = cast("list[ListedScenario]", cover.summarised)
    verdicts, rows = zip(*judge_with_heat_rows(scenarios, charts.MOST_HEAT_CELLS, cover.pool))
    targets = [scenario.target for scenario in scenarios]
    detailed = [targets.index(cast(int, scenario.target)) for scenario in cover.detailed]
    learner = cover.learners[0]
    alike = "" if learner.starts_from_grammar else f"{learner.spec} starts from no grammar, so all columns are alike. "
    names = [scenario.target_name for scenario in scenarios]
    section = Section(
        blocks=[words.verdict_sentences(scenarios, verdicts), Note(f"{alike}{words.GLOSSARY} {TRAP_KINDS}")],
        command=cover.command("learnability", **cover.question | {"target": cover.summarised_targets}, pairs=True),
        data=charts.heat_map(cover.listed.names, names, np.array(rows), detailed, cover.call),
    )
    return Overview(section, [verdicts[place] for place in detailed])


def _simulation(cover: Coverage, runs: int | None, sentences: int) -> Section:
    affordable = max(_MOST_SENTENCES // (sentences * len(cover.detailed)), _FEWEST_RUNS)
    options = {**cover.question, "runs": runs or min(RUNS, affordable), "sentences": sentences, "seed": cover.seed}
    result = simulate(cover.space, **options, workers=cover.pool.workers)
    return Section(result.blocks(), cover.command("simulate", **options), SAMPLED)


# One target


def details(cover: Coverage, verdicts: Sequence[Verdict]) -> list[Data]:
    scenarios = tracked(cover.detailed, len(cover.detailed), "Adding detail")
    return [_detail(cover, each, verdicts[place] if verdicts else None) for place, each in enumerate(scenarios)]


def _detail(cover: Coverage, scenario: Scenario, verdict: Verdict | None) -> Data:
    name = scenario.target_name
    target: Data = {"name": cover.labels.short(name), "title": title_of(cover, name), "learnable": None}
    if not cover.is_listed:
        target["setting"] = scenario.target
    if verdict is None:
        return target | {"samples": samples(cover, scenario, None, None)}

    question: dict[str, Any] = cover.question | {"target": cover.labels.typed(name)}
    solution = None
    if cover.is_listed:
        result = chain(cover.space, **question)
        solution, traps = result.solution, find_traps(result.solution)
        explanation = Explanation(scenario, verdict, reasons_in(solution, traps))
        target |= chain_detail(cover, solution, traps, explanation)
        target |= {
            "outlook": " ".join([result.outlook, *result.notices]),
            "command": cover.command("chain", **question),
        }
    else:
        explanation = Explanation(scenario, verdict)
        target |= _set_detail(cover, explanation, question)
    return target | {
        "learnable": verdict.learnable,
        "status": _STATUSES[verdict.learnable] if verdict.is_counted or any(verdict.traps) else "undecided",
        "verdict": words.verdict_sentences([scenario], [verdict]),
        "why": _why(explanation),
        "samples": samples(cover, scenario, explanation.reasons, solution),
    }


def _why(explanation: Explanation) -> str:
    verdict = explanation.verdict
    if verdict.learnable is None:
        return words.verdict_sentences([explanation.scenario], [verdict])
    if not verdict.learnable:
        return explanation.in_brief()
    wait = ""
    if verdict.expected_sentences:
        wait = f", and from a random one it needs {mean(verdict.expected_sentences[0])} sentences on average"
    return f"Nothing traps the learner. It succeeds from every start{wait}."


# With no chain to draw, a target is shown by counts, families of traps and a sampled curve.


def _set_detail(cover: Coverage, explanation: Explanation, question: dict[str, Any]) -> Data:
    from triggerlab.analyses.theory.chances import chances_after, simulated_chances  # which loads the diagrams' library
    from triggerlab.analyses.theory.outcomes import outcomes_of

    scenario = cast("TheoryScenario", explanation.scenario)
    if explanation.verdict.is_counted:
        chances = chances_after(outcomes_of(scenario), _CURVE_SENTENCES, _CURVE_RUNS, cover.seed)
    else:
        chances, _ = simulated_chances(scenario, _CURVE_SENTENCES, _CURVE_RUNS, cover.seed)
    curve = {"after": _CURVE_SENTENCES, "runs": _CURVE_RUNS, "seed": cover.seed}
    return {
        "fateCounts": _fate_counts(explanation),
        "traps": _kinds_and_families(explanation),
        "curves": charts.sampled_curve(_CURVE_SENTENCES, chances),
        "command": "\n".join(cover.command("learnability", **question, **each) for each in ({"traps": True}, curve)),
    }


def _fate_counts(explanation: Explanation) -> list[Data]:
    verdict = explanation.verdict
    if verdict.learnable is None or verdict.certain is None:
        return []
    safe = verdict.certain - verdict.successful
    counts = {SUCCESS: verdict.successful, SAFE: safe, AT_RISK: verdict.at_risk, DOOMED: verdict.doomed}
    counts[TRAP] = sum(kind.grammars for kind in explanation.reasons.traps)
    # A script's numbers are not exact past 2^53, so the counts go as text.
    return [
        {"fate": fate, "count": f"{count:,}", "share": percent(count / verdict.starts), "digits": len(str(count))}
        for fate, count in counts.items()
        if count
    ]


def _kinds_and_families(explanation: Explanation) -> Data:
    if not explanation.verdict.is_counted:
        return _trap_as_proof(explanation)
    traps: list[Data] = []
    for each in explanation.reasons.traps:
        kind = each.nearest.kind
        title, size = f"The nearest {KINDS[kind]}", f"1 of {explanation.number_of(kind)}"
        traps.append({"title": title, "size": size, "fate": TRAP, "paragraphs": [explanation.kind_sentences(each)]})
        traps += [_family(explanation, number, *family) for number, family in enumerate(each.families, 1)]
    heading = "The nearest trap of each kind, and some large families, which may overlap:"
    return {"heading": heading if traps else "There are no traps.", "traps": traps}


def _trap_as_proof(explanation: Explanation) -> Data:
    traps = [
        {
            "title": NOUNS[each.nearest.kind].capitalize(),
            "size": counted(each.grammars, "grammar"),
            "fate": TRAP,
            "paragraphs": [explanation.kind_sentences(each)],
            **failed_forms(each.nearest),
        }
        for each in explanation.reasons.traps
    ]
    return {"heading": f"The traps could not be counted. {'One' if traps else 'None'} was found.", "traps": traps}


def _family(explanation: Explanation, number: int, family: Family, nearest: Trap) -> Data:
    return {
        "title": f"{KINDS[nearest.kind].capitalize()} family {number}",
        "size": counted(family.size, "grammar"),
        "fate": TRAP,
        "paragraphs": [explanation.family_sentences(family), explanation.member_sentence(family, nearest)],
        **failed_forms(nearest),
    }
