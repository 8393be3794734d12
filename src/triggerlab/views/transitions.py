"""One entry of a transition matrix in words."""

from fractions import Fraction

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.transitions import Term, Transition
from triggerlab.support.arrays import Number
from triggerlab.support.errors import counted
from triggerlab.views.document import fraction, short_list, spell
from triggerlab.views.labels import labels_of

_LARGEST_DENOMINATOR = 100_000


def simplest(value: Number) -> str:
    """A short fraction if the number is one, to rounding, and otherwise a decimal."""
    if not isinstance(value, float):
        return fraction(Fraction(value), spell)
    near = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
    return str(near) if abs(near - value) <= 1e-14 * value else spell(value)


def arithmetic(solution: SolvedChain, step: Transition) -> str:
    """The sum behind an entry, and what its factors are."""
    source, destination = _names(solution, [step.source, step.destination])
    entry, total = f"P({source} → {destination})", simplest(step.probability)
    if step.source == step.destination:
        return _staying(solution, step.source, f"{entry} = ", total)
    if solution.process.branches is None:
        step_length = counted(solution.process.sentences_a_step, "sentence")
        return f"{entry} = {total}, summed over all that can happen in one step of {step_length}."
    if not step.terms:
        return f"{entry} = 0: from {source}, {solution.scenario.learner.spec} never tries {destination}."
    terms = [term for term in step.terms if len(term.forms)]
    if not terms:
        return f"{entry} = 0: the learner may try {destination}, but no form heard would make it keep the change."
    if len(terms) > 3:
        return f"{entry} = {total}, summed over {counted(len(terms), 'way')} to make the move."
    products = " + ".join(f"{simplest(term.chance)} × {_mass(solution, term)}" for term in terms)
    return f"{entry} = {products} = {total}. {_factors(solution, step, terms)}"


def _mass(solution: SolvedChain, term: Term) -> str:
    heard, branches = solution.scenario.environment, solution.process.branches
    counts = heard.even and branches is not None and branches.rivals is None
    return f"{len(term.forms)}/{len(heard.forms)}" if counts else simplest(term.masses.sum())


def _factors(solution: SolvedChain, step: Transition, terms: list[Term]) -> str:
    space, branches = solution.scenario.space, solution.process.branches
    source, destination = _names(solution, [step.source, step.destination])
    if len(terms) > 1 or not solution.states.are_grammars or branches is None or branches.rivals is not None:
        return "Each product is the chance of trying the move, times the chance of a form that lets it through."
    forms = terms[0].forms.tolist()
    is_licensed = all(step.destination in space.licensers_of(form) for form in forms)
    fails = not any(step.source in space.licensers_of(form) for form in forms)
    which = f"{destination} licenses and {source} does not" if is_licensed and fails else "lets the change through"
    return (
        f"The learner tries {destination} with chance {simplest(terms[0].chance)}, and keeps it on hearing a form "
        f"that {which}: {len(forms):,} of the {counted(len(solution.scenario.environment.forms), 'form')} heard."
    )


def _staying(solution: SolvedChain, state: int, opening: str, total: str) -> str:
    moves = solution.chain.moves
    row = slice(*moves.offsets[state : state + 2])
    chances, names = moves.chances[row], _names(solution, moves.destinations[row].tolist())
    if not names:
        return f"{opening}1: no form heard moves the learner."
    taken = " − ".join(map(simplest, chances)) if len(names) <= 6 else simplest(chances.sum())
    return f"{opening}1 − {taken} = {total}: what is left after the moves to {short_list(names)}."


def _names(solution: SolvedChain, states: list[int]) -> list[str]:
    return labels_of([solution.scenario]).shorts(map(solution.state_name, states))
