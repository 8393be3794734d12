"""Which grammars some real input supports, and where learners who hear it end up."""

from typing import NamedTuple

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.guards import coverage, failure_rates
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array


class Support(NamedTuple):
    coverage: Array  # for each grammar, the share of the input that it licenses
    shares: list[Array]  # for each number of sentences, the share of learners that then hold each grammar


def support(scenario: ListedScenario, times: list[int]) -> Support:
    solution = SolvedChain(scenario)
    languages, heard = scenario.space.by_form, scenario.signal
    covered = coverage(languages, heard)
    covered[failure_rates(languages, heard, np.arange(len(covered))) == 0] = 1  # floats may miss it in the last bit
    return Support(covered, [solution.grammar_shares(after).clip(max=1) for after in times])
