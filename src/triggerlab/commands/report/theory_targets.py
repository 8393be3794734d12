"""One target of a theory too large to list: the fates of its starts, its traps as conditions, and its curve."""

from triggerlab.analyses.theory.chances import chances_after
from triggerlab.analyses.theory.outcomes import Outcomes
from triggerlab.analyses.theory.traps import TrapFamily, TrapKind
from triggerlab.analyses.theory.verdicts import TheoryVerdict
from triggerlab.analyses.traps import KINDS
from triggerlab.commands.learnability import theory_words
from triggerlab.commands.report.charts import drawn, line_chart
from triggerlab.commands.report.detail import STATUSES, some_forms
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.neighbours import nearest
from triggerlab.support.errors import counted
from triggerlab.views.document import percent
from triggerlab.views.layout import AT_RISK, DOOMED, SAFE, SUCCESS, TRAP
from triggerlab.views.report.page import Data

CURVE_SENTENCES = [10, 30, 100, 300, 1_000, 3_000, 10_000]
CURVE_RUNS = 200
_FORMS_SHOWN = 6


def judged_target(scenario: TheoryScenario, verdict: TheoryVerdict) -> Data:
    return {
        "learnable": verdict.learnable,
        "status": STATUSES[verdict.learnable],
        "verdict": theory_words.verdict_sentences([scenario], [verdict], None),
        "why": theory_words.doomed_sentence(scenario.space, verdict) if verdict.learnable is False else "",
        "fateCounts": _fate_counts(verdict),
        "traps": _traps(scenario, verdict),
    }


def sampled_curve(outcomes: Outcomes, seed: int) -> Data:
    chances = chances_after(outcomes, CURVE_SENTENCES, CURVE_RUNS, seed)
    line = {
        "label": "from a random start, with its 95% interval",
        "values": drawn([each.low if each.value is None else each.value for each in chances]),
        "low": drawn([each.low for each in chances]),
        "high": drawn([each.high for each in chances]),
        "bold": True,
    }
    return line_chart(CURVE_SENTENCES, [line], "sentences heard", "sampled chance of success", logarithmic=True)


@within_node_limit
def telling_starts(outcomes: Outcomes, model: Setting) -> list[tuple[Setting, int]]:
    """For each fate, the start that is most like the target, so that a few differences explain its story."""
    moving = outcomes.starts & ~outcomes.stuck & ~outcomes.scenario.goal
    doomed = moving & outcomes.doomed
    starts = {
        AT_RISK: moving & outcomes.at_risk,
        SAFE: moving & outcomes.certain,
        DOOMED: doomed if doomed.satisfiable() else outcomes.doomed,
    }
    return [(nearest(outcomes.sets, each, model), fate) for fate, each in starts.items() if each.satisfiable()]


def _fate_counts(verdict: TheoryVerdict) -> list[Data]:
    if verdict.learnable is None:
        return []
    trapped = sum(traps.grammars for traps in verdict.traps)
    safe = verdict.starts - verdict.doomed - verdict.at_risk - verdict.successful
    counts = {SUCCESS: verdict.successful, SAFE: safe, AT_RISK: verdict.at_risk}
    counts |= {DOOMED: verdict.doomed, TRAP: trapped}
    # A script's numbers are not exact past 2^53, so the counts go as text.
    return [
        {"fate": fate, "count": f"{count:,}", "share": percent(count / verdict.starts), "digits": len(str(count))}
        for fate, count in counts.items()
        if count
    ]


def _traps(scenario: TheoryScenario, verdict: TheoryVerdict) -> Data:
    traps = []
    for kind in verdict.traps:
        traps.append(_nearest_trap(scenario, verdict, kind))
        traps += [_family(scenario, verdict, kind, number, each) for number, each in enumerate(kind.families, 1)]
    heading = "The nearest trap of each kind, and some large families, which may overlap:"
    return {"heading": heading if traps else "There are no traps.", "traps": traps}


def _nearest_trap(scenario: TheoryScenario, verdict: TheoryVerdict, kind: TrapKind) -> Data:
    return {
        "title": f"The nearest {KINDS[kind.kind]}",
        "size": f"1 of {'' if kind.is_whole else 'at least '}{kind.count:,}",
        "fate": TRAP,
        "paragraphs": [theory_words.trap_sentences(scenario, verdict, kind)],
    }


def _family(scenario: TheoryScenario, verdict: TheoryVerdict, kind: TrapKind, number: int, family: TrapFamily) -> Data:
    example = family.example
    return {
        "title": f"{KINDS[kind.kind].capitalize()} family {number}",
        "size": counted(family.grammars, "grammar"),
        "fate": TRAP,
        "paragraphs": [
            theory_words.family_sentences(scenario, verdict, family),
            theory_words.nearest_member_sentence(scenario, verdict, kind.kind, family),
        ],
        **some_forms(
            "It fails on:" if example.failures else "", example.failures[:_FORMS_SHOWN], len(example.failures)
        ),
    }
