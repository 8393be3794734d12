"""The whole tables of `chain`: its moves, its closed classes, its curve, and the terms of one entry."""

import numpy as np
import polars as pl

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.transitions import Transition
from triggerlab.analyses.traps import KINDS, Traps
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Mask, rising_order, rows_of
from triggerlab.support.errors import listing


def transition_table(chain: MarkovChain, states: list[str]) -> pl.DataFrame:
    moves, staying = chain.moves, np.flatnonzero(chain.stay > 0)
    source = np.concatenate([rows_of(moves.offsets), staying])
    destination = np.concatenate([moves.destinations, staying])
    chances = np.concatenate([moves.chances, chain.stay[staying]])
    order = np.argsort(source * chain.size + destination, kind="stable")
    names = text_column(states)
    return pl.DataFrame(
        {
            "source": names.gather(source[order]),
            "destination": names.gather(destination[order]),
            "probability": number_column(chances[order], chain.exact),
        }
    )


def closed_class_table(solution: SolvedChain, traps: Traps, states: list[str]) -> pl.DataFrame:
    """The likeliest first."""
    closed, caught = solution.chain.decomposition.closed, solution.absorption()
    trap_kinds = {number: KINDS[kind] for number, kind in zip(traps.classes.tolist(), traps.kinds)}
    order = rising_order(-caught).tolist()
    return pl.DataFrame(
        {
            "states": [listing([states[state] for state in closed[number]], most=5) for number in order],
            "size": [len(closed[number]) for number in order],
            "kind": [trap_kinds.get(number) or _harmless_kind(solution.goal[closed[number]]) for number in order],
            "probability": number_column(caught[order], solution.chain.exact),
        }
    )


def curve_table(solution: SolvedChain, after: list[int]) -> pl.DataFrame:
    if solution.scenario.start == "worst":  # which start is worst depends on the time
        chances = np.array([solution.probability(count) for count in after])
    else:
        chances = solution.curve(np.array(after))
    return pl.DataFrame({"sentences": after, "probability": number_column(chances, solution.chain.exact)})


def term_table(solution: SolvedChain, step: Transition) -> pl.DataFrame:
    """A row a form: its chance of being heard, times the chance that the move is tried. With none, one row."""
    space, exact = solution.scenario.space, solution.chain.exact
    forms = [space.spell_form(form) for term in step.terms for form in term.forms]
    heard = [mass for term in step.terms for mass in term.masses]
    tried = [term.chance for term in step.terms for _ in term.forms]
    products = [mass * chance for mass, chance in zip(heard, tried)]
    return pl.DataFrame(
        {
            "source": solution.state_name(step.source),
            "destination": solution.state_name(step.destination),
            "form": text_column(forms or [None]),
            "heard": number_column(heard or [None], exact),
            "tried": number_column(tried or [None], exact),
            "probability": number_column(products or [step.probability], exact),
        }
    )


def _harmless_kind(successes: Mask) -> str:
    if successes.all():
        return "success"
    return "success and failure in turn" if successes.any() else "out of reach"
