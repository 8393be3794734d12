"""The kinds of space: how each is listed, its scenarios and its usual targets. A new kind registers them here."""

from functools import singledispatch

from triggerlab.core.scenario import Scenario
from triggerlab.core.space import Grammar, GrammarSpace
from triggerlab.grammars.capabilities import is_infinite
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import TooLargeError, TriggerlabError


@singledispatch
def as_listed(space: GrammarSpace) -> Space:
    """The same grammars as a table, which every exact analysis takes. Too many are refused."""
    raise NotImplementedError


@singledispatch
def as_parameter_space(space: GrammarSpace) -> Space | TheorySpace:
    """For an analysis that works at any size: a large theory as it is, and any other space listed."""
    return as_listed(space)


@singledispatch
def scenario_type(space: GrammarSpace) -> type[Scenario]:
    raise NotImplementedError


@singledispatch
def default_targets(space: GrammarSpace) -> list[Grammar]:
    """The targets of a study that names none."""
    raise NotImplementedError


@as_listed.register
def _already_listed(space: Space) -> Space:
    return space


@scenario_type.register
def _listed_scenario(space: Space) -> type[Scenario]:
    return ListedScenario


@default_targets.register
def _listed_targets(space: Space) -> list[Grammar]:
    return space.default_targets().tolist()


@as_listed.register
def _listed_rankings(space: RankingSpace) -> Space:
    from triggerlab.grammars.rankings.listed import list_rankings

    return list_rankings(space)


@default_targets.register
def _ranking_targets(space: RankingSpace) -> list[Grammar]:
    return list(space.typology.samples)  # one ranking for each language


@scenario_type.register
def _ranking_scenario(space: RankingSpace) -> type[Scenario]:
    from triggerlab.grammars.rankings.scenario import RankingScenario

    return RankingScenario


@as_listed.register
def _listed_theory(space: TheorySpace) -> Space:
    """A theory that can be listed is listed as it is loaded."""
    require_rules(space)
    require_finite(space)
    raise TooLargeError(
        f"{space.why_unlisted} This needs them listed. Fix some parameters with `illegal` lines, or ask "
        "`learnability`, which works at any size."
    )


@as_parameter_space.register
def _unlisted_theory(space: TheorySpace) -> Space | TheorySpace:
    require_rules(space)
    return space


def require_rules(space: TheorySpace) -> None:
    if not space.theory.written.rules:
        raise TriggerlabError(f"{space.why_unlisted} Add rules, or use `show` to count its grammars.")


def require_finite(space: GrammarSpace) -> None:
    if is_infinite(space):
        raise TooLargeError(space.why_unlisted)


@default_targets.register
def _named_targets(space: TheorySpace) -> list[Grammar]:
    require_finite(space)
    if not space.aliases:
        raise TriggerlabError(
            f'{space.name} has too many grammars to try each as a target. Give one, as in --target "{space.example}", '
            "or name some with `grammar` lines."
        )
    return list(dict.fromkeys(space.aliases.values()))


@scenario_type.register
def _theory_scenario(space: TheorySpace) -> type[Scenario]:
    from triggerlab.grammars.theory.scenario import TheoryScenario

    return TheoryScenario
