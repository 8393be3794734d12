"""Phrases that several commands use, so that one thing is always said in one way."""

from collections.abc import Sequence

import numpy as np

from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import has_tableaux, in_listed_space
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import MOST_ITEMS, percent
from triggerlab.views.labels import labels_in, labels_of

_STARTS = {
    "random": "a random start",
    "others": "a random start that does not already succeed",
    "farthest": "the farthest start",
    "worst": "the worst start",
    "defaults": "the default values",
}


def grammar_phrase(space: Space, grammar: int) -> str:
    """'L5 (SVO-V2)', or 'english (611)'."""
    return labels_in(space).phrase(space.names[grammar])


def target_phrase(scenario: Scenario) -> str:
    if scenario.target is None:
        return "the best fit to the input"
    return labels_of([scenario]).phrase(scenario.target_name)


def setting_phrase(space: Space, grammars: Array) -> str:
    """'P1=1, P2=1, P3=1'. Of several grammars, the values that they share. A ranking is its own description."""
    if has_tableaux(space):
        return ""
    settings = space.settings[grammars]
    shared = np.flatnonzero((settings == settings[0]).all(axis=0)).tolist()
    return ", ".join(f"{space.parameters[k].name}={space.parameters[k].spell(settings[0, k])}" for k in shared)


def kinship_phrase(scenario: Scenario) -> str:
    """Why a grammar that is not the target counts as success, to follow 'another grammar'."""
    return "with the same language" if scenario.success == "language" else "whose language includes the target's"


def equivalents_remark(scenario: Scenario) -> str:
    """To follow a verdict on one target, if other grammars count as success too."""
    if scenario.target is None or not in_listed_space(scenario) or has_tableaux(scenario.space):
        return ""
    others = np.flatnonzero(scenario.goal & ~scenario.models)
    if not len(others):
        return ""
    named = grammar_list(scenario.space, others, 4, last="or")
    return f" Ending on another grammar {kinship_phrase(scenario)} ({named}) counts as success."


def start_phrase(start: str) -> str:
    return _STARTS.get(start, f"the start {start}")


def time_phrase(after: int | None) -> str:
    return "in the long run" if after is None else f"after {counted(after, 'sentence')}"


def noise_phrase(noise: float) -> str:
    return f" with {percent(noise)} noise" if noise else ""


def speech_phrase(scenario: Scenario) -> str:
    """How what is heard differs from the usual, such as ' with no Embedded in the input'."""
    if not scenario.without:
        return noise_phrase(scenario.noise)
    lacking = f" with no {listing(scenario.without.symbols, last='or')} in the input"
    return f"{lacking} and{noise_phrase(scenario.noise)}" if scenario.noise else lacking


def stopping_remark(scenario: Scenario) -> str:
    """To follow a verdict, if its learner keeps a successful grammar only because its run is ended there."""
    if not (scenario.learner.stopped_from_outside and scenario.stops_at_success):
        return ""
    spec = scenario.learner.spec
    return f" Here {spec} is stopped from outside at its first success; left to run, it could lose it again."


def grammar_list(space: Space, grammars: Array, most: int = MOST_ITEMS, last: str = "and") -> str:
    first = grammars if len(grammars) <= most else grammars[: most - 1]
    return labels_in(space).listing(space.names_of(first), len(grammars), last=last)


def some_of(first: Sequence[str], total: int) -> str | None:
    """For a cell of a table: 'a, b, and 40 more', or None if there are none."""
    more = [f"and {total - len(first):,} more"] if total > len(first) else []
    return ", ".join([*first, *more]) or None


def agreeing(count: int, singular: str, plural: str) -> str:
    return singular if count == 1 else plural
