"""One target in detail: its state diagram, what stands behind each state and arrow, and its curves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from triggerlab.analyses.convergence import curve_points, curve_starts
from triggerlab.analyses.learnability import Verdict, verdict_on
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.transitions import transition
from triggerlab.analyses.traps import Trap, Traps, examine, find_traps
from triggerlab.commands.learnability.words import trap_sentences, verdict_sentence, why_unlearnable
from triggerlab.commands.report.charts import drawn, sentence_chart
from triggerlab.commands.report.key import setting_of, title_of
from triggerlab.commands.trace.command import Trace
from triggerlab.commands.trace.words import PROSPECTS
from triggerlab.core.learner import Event
from triggerlab.support.arrays import Array, rows_of
from triggerlab.support.errors import counted
from triggerlab.views.document import mean, percent
from triggerlab.views.labels import Labels
from triggerlab.views.layout import (
    DOOMED,
    MOST_STATES_DRAWN,
    SAFE,
    SUCCESS,
    TRAP,
    cube_edges,
    fate_counts,
    fates,
    positions,
)
from triggerlab.views.report.page import Data
from triggerlab.views.transitions import arithmetic, simplest
from triggerlab.views.wording import start_phrase

MOST_ARROWS_DRAWN = 400
_FORMS_SHOWN = 12
_TRAPS_SHOWN = 12
STATUSES = {True: "learnable", False: "unlearnable", None: "never settled"}


def is_drawn(solution: SolvedChain) -> bool:
    return solution.chain.size <= MOST_STATES_DRAWN and len(solution.chain.moves.chances) <= MOST_ARROWS_DRAWN


def target_detail(solution: SolvedChain, outlook: str, labels: Labels) -> Data:
    scenario, traps = solution.scenario, find_traps(solution)
    verdict, fate = verdict_on(solution, traps), fates(solution, traps.states)
    return {
        "name": labels.short(scenario.target_name),
        "title": title_of(scenario.space, scenario.space.find(scenario.target_name), labels),
        "learnable": verdict.learnable,
        "status": STATUSES[verdict.learnable],
        "verdict": verdict_sentence([scenario], [verdict], None),
        "why": why_unlearnable(solution) if verdict.learnable is False else _why_learnable(solution, verdict),
        "outlook": outlook,
        "doomedNote": _doomed_note(solution, verdict, fate),
        "curves": _curves(solution),
        "diagram": _diagram(solution, traps, fate, labels) if is_drawn(solution) else None,
        "fateBars": None if is_drawn(solution) else _fate_bars(solution, fate),
        "traps": None if is_drawn(solution) else _largest_traps(solution, traps),
    }


def sample_history(solution: SolvedChain, events: Sequence[Event]) -> Data:
    """A trace, with the place in the diagram of each state that it names."""
    states = {solution.state_name(state): state for state in range(solution.chain.size)} if is_drawn(solution) else {}
    if states and not solution.scenario.learner.starts_from_grammar:
        events = list(_in_states(solution, events))
    steps = [
        {
            **{key: getattr(event, key) for key in ("sentence", "heard", "held", "tried", "kept", "why")},
            "moved": event.kept != event.held,
            "states": [states.get(name) for name in (event.held, event.tried, event.kept)],
        }
        for event in events
        if event.sentence
    ]
    return {"steps": steps}


def sample_ending(trace: Trace, fate: int | None) -> str:
    """The trace's verdict. Where that cannot tell what lies ahead, the `fate` of the start may."""
    ahead = {SAFE: PROSPECTS["certain"], DOOMED: PROSPECTS["never"], TRAP: PROSPECTS["never"]}
    if trace.events[-1].success or fate not in ahead or ahead[fate] in trace.verdict:
        return trace.verdict
    return f"{trace.verdict} {ahead[fate]}"


def _in_states(solution: SolvedChain, events: Sequence[Event]) -> Iterator[Event]:
    """Such a learner's trace names its grammars and not its states. Each form leads it along one arrow, or none."""
    moves, state = solution.chain.moves, int(solution.entries[0])
    for event in events:
        form, held = solution.scenario.space.form_numbers[event.heard], state
        for destination in moves.destinations[slice(*moves.offsets[held : held + 2])].tolist():
            if any(form in term.forms for term in transition(solution, held, destination).terms):
                state = destination
        yield replace(event, held=solution.state_name(held), kept=solution.state_name(state))


def _why_learnable(solution: SolvedChain, verdict: Verdict) -> str:
    if verdict.learnable is None:
        return verdict_sentence([solution.scenario], [verdict], None)
    wait = f"{mean(verdict.expected_sentences[0])} sentences on average"
    return f"Nothing traps the learner. It succeeds from every start, and from a random one it needs {wait}."


def _doomed_note(solution: SolvedChain, verdict: Verdict, fate: Array) -> str:
    """Why the figure does not show as many doomed as the verdict counts."""
    if verdict.learnable is not False:
        return ""
    if not solution.states.are_grammars:
        return "The verdict counts starts, and the figure shows every state that a learner can be in."
    outside, inside = int((fate == DOOMED).sum()), int((fate == TRAP).sum())
    if not inside:
        return ""
    return (
        f"A start in a trap is doomed too, so the verdict counts {verdict.doomed:,} doomed: "
        f"{inside:,} trapped already, and {outside:,} not yet."
    )


def _curves(solution: SolvedChain) -> Data:
    sentences = curve_points(solution)
    others = curve_starts(solution) if solution.scenario.learner.starts_from_grammar else {}
    starts = {**others, f"from {start_phrase(solution.scenario.start)}": solution.start()}
    lines = [{"label": label, "values": drawn(solution.curve(sentences, start))} for label, start in starts.items()]
    return sentence_chart(sentences, [*lines[:-1], {**lines[-1], "bold": True}], "chance of success")


def _diagram(solution: SolvedChain, traps: Traps, fate: Array, labels: Labels) -> Data:
    moves, points = solution.chain.moves, positions(solution)
    trap_at = {grammar: trap for trap in examine(solution, traps) for grammar in trap.grammars.tolist()}
    successes = solution.success()
    states = []
    for state, kind in enumerate(fate.tolist()):
        trap = trap_at[state] if kind == TRAP and solution.states.are_grammars else None
        prospect = trap_sentences(solution, trap) if trap else _prospect(solution, state, kind, successes[state])
        staying = arithmetic(solution, transition(solution, state, state))
        states.append(
            {
                "name": solution.state_name(state),
                "fate": kind,
                "at": drawn(points[state]),
                "paragraphs": [prospect, staying],
                **_about_grammar(solution, state, labels),
            }
        )
    ends = zip(rows_of(moves.offsets).tolist(), moves.destinations.tolist())
    return {"states": states, "arrows": [_arrow(solution, *pair) for pair in ends], "edges": cube_edges(solution)}


def _prospect(solution: SolvedChain, state: int, fate: int, success: float) -> str:
    if fate == SUCCESS and solution.settles:
        return "A learner that gets here has succeeded."
    if not solution.possible[state]:
        return "No learner that is here ever succeeds."
    chance, weighted = (values[state] for values in solution.first_success)
    wait = f"{mean(weighted / chance if chance else 0)} sentences on average"
    if solution.certain[state]:
        return f"From here, every learner succeeds, after {wait}."
    return f"From here, {percent(success)} of learners succeed in the long run. Those that do first need {wait}."


def _about_grammar(solution: SolvedChain, state: int, labels: Labels) -> Data:
    """A state's title and, if it is a grammar, its setting and the forms heard that it fails on."""
    space, heard = solution.scenario.space, solution.scenario.environment
    if not solution.states.are_grammars:
        return {"title": solution.state_name(state)}
    failures = np.setdiff1d(heard.forms, space.forms_of(state))
    total = counted(len(heard.forms), "form")
    caption = f"It fails on {len(failures):,} of the {total} heard:" if len(failures) else "It licenses all it hears."
    about = {"title": title_of(space, state, labels), "setting": setting_of(space, state)}
    return about | _forms(solution, caption, failures)


def _arrow(solution: SolvedChain, source: int, destination: int) -> Data:
    step = transition(solution, source, destination)
    forms = np.array(list(dict.fromkeys(form for term in step.terms for form in term.forms.tolist())), int)
    return {
        "ends": [source, destination],
        "chance": float(f"{step.probability:.3g}"),
        "label": simplest(step.probability),
        "paragraphs": [arithmetic(solution, step)],
        **_forms(solution, "The forms that make this move:" if len(forms) else "", forms),
    }


def _forms(solution: SolvedChain, caption: str, forms: Array, most: int = _FORMS_SHOWN) -> Data:
    spelled = [solution.scenario.space.spell_form(form) for form in forms[:most].tolist()]
    return some_forms(caption, spelled, len(forms))


def some_forms(caption: str, first: Sequence[str], total: int) -> Data:
    more = total - len(first)
    return {"caption": caption, "forms": first, "more": f"and {more:,} more" if more else ""}


def _fate_bars(solution: SolvedChain, fate: Array) -> Data:
    """For a chain too large to draw: the fates at each distance from the target."""
    counts = fate_counts(solution, fate)
    size = f"{counted(solution.chain.size, 'state')} and {counted(len(solution.chain.moves.chances), 'arrow')}"
    return {
        "note": f"With {size}, the diagram is left out. The bars count the states at each distance from the target.",
        "counts": counts.T.tolist(),
        "totals": [f"{total:,}" for total in counts.sum(axis=1).tolist()],
    }


def _largest_traps(solution: SolvedChain, traps: Traps) -> Data:
    largest = examine(solution, traps, _TRAPS_SHOWN)
    scope = f"The {len(largest)} largest of {len(traps.kinds):,} traps" if len(traps.kinds) > len(largest) else "Traps"
    return {
        "heading": f"{scope}, and the share of learners that each catches:" if largest else "There are no traps.",
        "traps": [_trap(solution, trap) for trap in largest],
    }


def _trap(solution: SolvedChain, trap: Trap) -> Data:
    name = trap.name if len(trap.grammars) == 1 else f"{solution.scenario.space.names[trap.grammars[0]]} and others"
    return {
        "title": name,
        "fate": TRAP,
        "setting": setting_of(solution.scenario.space, trap.grammars[0]) if len(trap.grammars) == 1 else "",
        "size": percent(trap.caught),
        "paragraphs": [trap_sentences(solution, trap)],
        **_forms(solution, "It fails on:" if len(trap.failures) else "", trap.failures, _FORMS_SHOWN // 2),
    }
