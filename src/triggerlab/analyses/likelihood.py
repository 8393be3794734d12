"""The chance that a speaker of each grammar says each of some sentences."""

from collections.abc import Mapping

from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_rules, is_listed

_SENTENCES_AT_ONCE = 2**14


def is_probabilistic(space: GrammarSpace) -> bool:
    return has_rules(space) and space.theory.written.is_probabilistic


def chances_of_forms(space: GrammarSpace, grammar: str) -> dict[str, float]:
    """A grammar's language, if that can be listed, with the chance of each form."""
    weights: Mapping[str, float]
    if has_diagrams(space):
        weights = {form: float(weight) for form, weight in space.weighted_language(space.find(grammar)).items()}
    elif is_listed(space) and space.weights is not None:
        weights = dict(zip(space.language(grammar), space.weights[space.entries_of(space.find(grammar))].tolist()))
    else:
        weights = dict.fromkeys(space.language(grammar), 1.0)
    total = sum(weights.values())
    return {form: weight / total for form, weight in weights.items()}
