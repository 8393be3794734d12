"""The kinds of space: how each is listed, and its scenarios while it is not. A new kind registers both here."""

from functools import singledispatch

from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.space import RankingSpace


@singledispatch
def as_listed(space: GrammarSpace) -> Space:
    """The same grammars as a table, which every exact analysis takes. Too many are refused."""
    raise NotImplementedError


@singledispatch
def scenario_type(space: GrammarSpace) -> type[Scenario]:
    raise NotImplementedError


@as_listed.register
def _already_listed(space: Space) -> Space:
    return space


@scenario_type.register
def _listed_scenario(space: Space) -> type[Scenario]:
    return ListedScenario


@as_listed.register
def _listed_rankings(space: RankingSpace) -> Space:
    from triggerlab.spaces.rankings.listed import list_rankings

    if "listing" not in vars(space):
        vars(space)["listing"] = list_rankings(space)
    return vars(space)["listing"]


@scenario_type.register
def _ranking_scenario(space: RankingSpace) -> type[Scenario]:
    from triggerlab.spaces.rankings.scenario import RankingScenario

    return RankingScenario
