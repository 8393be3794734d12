"""Whether a learner can work in a space, by what it says that it needs."""

from triggerlab.core.learner import Holding, Learner, NoChainError
from triggerlab.core.parameters import Parameter
from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_parameters, has_tableaux, in_listed_space, is_infinite
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.catalogue import LEARNERS, learner_class
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing


def learners_for(space: GrammarSpace) -> list[str]:
    """The built-in learners that can work in a space."""
    return [name for name in LEARNERS if not unmet_need(learner_class(name)(), space)]


def check_needs(learner: Learner, space: GrammarSpace) -> None:
    """Refuse a learner that cannot work in a space, and name those that can."""
    if lack := unmet_need(learner, space):
        error = TooLargeError if learner.needs_listing else TriggerlabError
        raise error(f"{learner.spec} {lack}. Use {listing(learners_for(space), last='or', most=20)}.")


def listed_situation(learner: Learner, situation: Situation) -> ListedScenario:
    """For a learner's chain, and for a learner that `needs_listing`."""
    if not in_listed_space(situation):
        raise NoChainError(
            f"The chain of {learner.spec} on {situation.space.name} is too large to solve. Use `simulate`."
        )
    return situation


def check_chain_size(spec: str, space: GrammarSpace, count: float, most: int, what: str) -> None:
    """Refuse a learner's chain that has too many of something. Call it before they are made."""
    if count > most:
        raise NoChainError(
            f"The chain of {spec} on {space.name} is too large to solve: it takes over {most:,} {what}. Use `simulate`."
        )


def parameters_in(situation: Situation) -> tuple[Parameter, ...]:
    """For a learner that holds parameter weights."""
    if not has_parameters(situation.space):
        raise TriggerlabError(f"{situation.space.name} has no parameters until its grammars are listed.")
    return situation.space.parameters


def unmet_need(learner: Learner, space: GrammarSpace) -> str:
    if learner.needs_tableaux and not has_tableaux(space):
        return f"needs constraints and their tableaux, as in ot-metrics, but {space.name} has parameters"
    if learner.needs_listing and not space.can_be_listed:
        fault = "has infinite languages" if is_infinite(space) else "is too large for that"
        return f"needs every grammar listed with its language, and {space.name} {fault}"
    if further := learner.further_need(space):
        return f"needs {further}, which {space.name} does not have"
    if learner.holds is Holding.PARAMETER_WEIGHTS and not (has_parameters(space) or space.can_be_listed):
        return f"needs parameters, and {space.name} has too many rankings to give each pair of constraints one"
    return ""
