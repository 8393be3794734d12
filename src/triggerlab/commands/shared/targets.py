"""The grammars that --target names."""

from collections.abc import Mapping
from typing import cast, overload

from triggerlab.commands.shared.loading import several
from triggerlab.commands.shared.scenario_options import Targets
from triggerlab.core.parameters import grammar_text
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import Grammar, GrammarSpace
from triggerlab.grammars.capabilities import has_parameters, is_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.names import Ranking
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import TriggerlabError

EVERY_TARGET = "all"


def target_names(target: Targets) -> list[str]:
    """Each target as text. A setting may be given as a dict."""
    given = [target] if isinstance(target, Mapping) else several(target)
    return [grammar_text(each) for each in given]


@overload
def chosen_targets(space: Space, target: Targets) -> list[int]: ...
@overload
def chosen_targets(space: RankingSpace, target: Targets) -> list[Ranking]: ...
@overload
def chosen_targets(space: GrammarSpace, target: Targets) -> list[Grammar]: ...
def chosen_targets(space: GrammarSpace, target: Targets) -> list[int] | list[Ranking] | list[Grammar]:
    """The grammars, without repeats; none if the space's default targets are meant."""
    names = target_names(target)
    if EVERY_TARGET in names:
        refuse_clash(space, EVERY_TARGET, "--target all means every grammar")
        if set(names) != {EVERY_TARGET}:
            raise TriggerlabError("--target all already takes every target. Give it alone, or leave it out.")
        return []
    return list(dict.fromkeys(map(space.find, names)))


def refuse_clash(space: GrammarSpace, word: str, meaning: str) -> None:
    """Refuse to use a word of ours in a space where it is also the name of a grammar, in any case."""
    names = [*space.aliases] if has_parameters(space) else []
    if is_listed(space):
        names += space.names
    for name in names:
        if name.casefold() == word:
            raise TriggerlabError(f"{space.name} has a grammar called {name}, but {meaning}. Rename the grammar.")


def is_named(scenario: Scenario) -> bool:
    """Whether the space gives its target an alias. Such targets come first where not all can be shown."""
    return scenario.target in _aliases(scenario).values()


def is_english(scenario: Scenario) -> bool:
    return scenario.target is not None and scenario.target == _aliases(scenario).get("english")


def _aliases(scenario: Scenario) -> Mapping[str, Grammar]:
    return cast("Space | TheorySpace", scenario.space).aliases
