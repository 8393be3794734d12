"""The fewest default values that make a target learnable in a theory too large to list, and what they cost others.

Nothing here is sampled. A cure harms a target if a greater share of the starts that it leaves is doomed.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple, cast

from triggerlab.analyses.cures import CuresFound, Harm, Score, ScoredCure, default_cure
from triggerlab.analyses.theory.defaults import fewest_defaults
from triggerlab.analyses.theory.outcomes import outcomes_of
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.support.arrays import evenly_spaced
from triggerlab.support.progress import tracked


class Fates(NamedTuple):
    certain: Grammars
    doomed: Grammars


_MOST_CHECKED = 100  # named grammars that are checked for harm, besides the targets
_CERTAIN = Score(certain=True, worst=1.0, mean=1.0)  # a cure leaves only starts that are safe


@within_node_limit
def find_default_cures(scenarios: Sequence[Scenario]) -> CuresFound:
    """The scenarios start at random, and differ only in their targets and inputs."""
    targets = cast("Sequence[TheoryScenario]", scenarios)
    space, sets = targets[0].space, targets[0].space.sets
    asked = {each.target: each for each in targets}

    @cache
    def scenario_of(target: Setting | None) -> TheoryScenario:
        """Those that were not asked about hear their own languages."""
        if target in asked:
            return asked[target]
        return replace(targets[0], space=space.with_forms([]), target=target, given_name="", input=None, later=())

    @cache
    def fates(target: Setting | None) -> Fates:
        outcomes = outcomes_of(scenario_of(target))
        return Fates(outcomes.certain, outcomes.doomed)

    safe = {target: fates(target).certain for target in tracked(asked, len(asked), "Solving")}
    unlearnable = [target for target in asked if (sets.legal & ~safe[target]).satisfiable()]
    named = [setting for setting in dict.fromkeys(space.aliases.values()) if space.weighted_language(setting)]
    unasked = [setting for setting in named if setting not in asked and not targets[0].hears_nothing_from(setting)]
    to_check = [*asked, *evenly_spaced(unasked, min(len(unasked), _MOST_CHECKED))]

    def cure_for(group: list[Setting | None]) -> ScoredCure | None:
        defaults = fewest_defaults(space.theory.hidden, sets.intersection(safe[target] for target in group))
        if defaults is None:
            return None
        starts, harmed = sets.fitting(defaults.values), {}
        others = [target for target in to_check if target not in group]
        for other in others:
            doomed = fates(other).doomed
            share = Fraction(sets.count(doomed & starts), defaults.starts)
            if share > Fraction(sets.count(doomed), space.size):
                harmed[scenario_of(other).target_name] = share
        cure = default_cure(space.parameters, defaults.values, defaults.are_fewest)
        name = asked[group[0]].target_name if len(group) == 1 else None
        return ScoredCure(name, cure, _CERTAIN, None, Harm(sample=len(others), dooms=harmed), defaults.starts)

    groups = [list(asked)] if len(unlearnable) > 1 else []
    groups += [[target] for target in unlearnable]
    cures = [cure_for(group) for group in tracked(groups, len(groups), "Trying cures (default)")]
    return CuresFound(
        unlearnable=dict.fromkeys(asked[target].target_name for target in unlearnable),
        cures=list(filter(None, cures)),
        defaults_only=True,
        all_named_checked=set(named) <= set(to_check),
    )
