"""One target's Markov chain: its state diagram, what stands behind each state and arrow, and its curves."""

from collections.abc import Sequence

import numpy as np

from triggerlab.analyses.convergence import curve_points, curve_starts
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.transitions import transition
from triggerlab.analyses.traps import ListedTrap, Trap, Traps, examine
from triggerlab.analyses.verdicts import DOOMED, SUCCESS, TRAP, Verdict
from triggerlab.commands.learnability.reasons import Explanation
from triggerlab.commands.report.charts import round_for_drawing, sentence_chart
from triggerlab.commands.report.coverage import Coverage
from triggerlab.commands.report.key import setting_of, title_of
from triggerlab.support.arrays import Array, rows_of
from triggerlab.support.errors import counted
from triggerlab.views.document import mean, percent
from triggerlab.views.layout import MOST_STATES_DRAWN, cube_edges, fate_counts, fates, positions
from triggerlab.views.report.page import Data
from triggerlab.views.transitions import arithmetic, simplest
from triggerlab.views.wording import start_phrase

MOST_ARROWS_DRAWN = 400
_FORMS_SHOWN = 12
_TRAPS_SHOWN = 12


def is_drawn(solution: SolvedChain) -> bool:
    return solution.chain.size <= MOST_STATES_DRAWN and len(solution.chain.moves.chances) <= MOST_ARROWS_DRAWN


def chain_detail(cover: Coverage, solution: SolvedChain, traps: Traps, explanation: Explanation) -> Data:
    fate = fates(solution, traps.states)
    detail = {"doomedNote": _doomed_note(solution, explanation.verdict, fate), "curves": _curves(solution)}
    if is_drawn(solution):
        return detail | {"diagram": _diagram(cover, solution, traps, fate, explanation)}
    return detail | {
        "fateBars": _fate_bars(solution, fate),
        "traps": _largest_traps(cover, solution, traps, explanation),
    }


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
    lines = [
        {"label": label, "values": round_for_drawing(solution.curve(sentences, start))}
        for label, start in starts.items()
    ]
    return sentence_chart(sentences, [*lines[:-1], {**lines[-1], "bold": True}], "chance of success")


def _diagram(cover: Coverage, solution: SolvedChain, traps: Traps, fate: Array, explanation: Explanation) -> Data:
    moves, points = solution.chain.moves, positions(solution)
    trap_at = {grammar: trap for trap in examine(solution, traps) for grammar in trap.grammars.tolist()}
    successes = solution.success()
    states = []
    for state, kind in enumerate(fate.tolist()):
        trap = trap_at[state] if kind == TRAP and solution.states.are_grammars else None
        prospect = explanation.trap_sentences(trap) if trap else _prospect(solution, state, kind, successes[state])
        staying = arithmetic(solution, transition(solution, state, state))
        states.append(
            {
                "name": cover.call(solution.state_name(state)),
                "fate": kind,
                "at": round_for_drawing(points[state]),
                "paragraphs": [prospect, staying],
                **_about_grammar(cover, solution, state),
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


def _about_grammar(cover: Coverage, solution: SolvedChain, state: int) -> Data:
    """A state's title and, if it is a grammar, its setting and the forms heard that it fails on."""
    space, heard = solution.scenario.space, solution.scenario.environment
    if not solution.states.are_grammars:
        return {"title": cover.call(solution.state_name(state))}
    failures = np.setdiff1d(heard.forms, space.forms_of(state))
    total = counted(len(heard.forms), "form")
    caption = f"It fails on {len(failures):,} of the {total} heard:" if len(failures) else "It licenses all it hears."
    about = {"title": title_of(cover, space.names[state]), "setting": setting_of(space, state)}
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


def _forms(solution: SolvedChain, caption: str, forms: Array) -> Data:
    spelled = [solution.scenario.space.spell_form(form) for form in forms[:_FORMS_SHOWN].tolist()]
    return _some_forms(caption, spelled, len(forms))


def _some_forms(caption: str, first: Sequence[str], total: int) -> Data:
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


def _largest_traps(cover: Coverage, solution: SolvedChain, traps: Traps, explanation: Explanation) -> Data:
    largest = examine(solution, traps, _TRAPS_SHOWN)
    scope = f"The {len(largest)} largest of {len(traps.kinds):,} traps" if len(traps.kinds) > len(largest) else "Traps"
    return {
        "heading": f"{scope}, and the share of learners that each catches:" if largest else "There are no traps.",
        "traps": [_trap(cover, trap, explanation) for trap in largest],
    }


def _trap(cover: Coverage, trap: ListedTrap, explanation: Explanation) -> Data:
    return {
        "title": cover.call(trap.name) if trap.size == 1 else f"{cover.call(trap.example)} and others",
        "fate": TRAP,
        "setting": setting_of(cover.listed, trap.grammars[0]) if trap.size == 1 else "",
        "size": percent(trap.caught),
        "paragraphs": [explanation.trap_sentences(trap)],
        **failed_forms(trap),
    }


def failed_forms(trap: Trap) -> Data:
    return _some_forms("It fails on:" if trap.failures else "", trap.fails_on[: _FORMS_SHOWN // 2], trap.failures)
