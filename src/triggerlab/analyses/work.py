"""How much work an exact answer takes, for deciding what is done unasked.

Work is a count of multiplications, from the sizes of a chain. It is never timed, so a command makes the same choices
on every machine. A core does roughly a billion a second.
"""

import math
from dataclasses import replace

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.grammars.listed.scenario import ListedScenario

A_SECOND = 1e9
_MATRIX_SPEEDUP = 20  # of dense matrix products over loops
_PASSES_A_SOLUTION = 20  # over the moves: to build them, find their components and solve the small ones
_MOST_PASSES = 5_000  # before iteration or a Krylov method has the answer


def work_of(scenario: ListedScenario, after: int | None = None) -> float:
    """The work of one scenario's chance of success, after some sentences or in the long run."""
    solution = SolvedChain(replace(scenario))  # a copy, so that what it caches is freed
    chain, branches = solution.chain, solution.process.branches
    a_pass = chain.size + len(chain.moves.chances)
    phases, late = solution.phases_within(after)
    early = sum(phase.steps for phase in phases)

    building = _PASSES_A_SOLUTION * a_pass
    if branches:
        heard = scenario.signal if scenario.shares_noise else scenario.environment
        building += len(branches.to) * math.ceil(len(heard.forms) / 64)
    if after is None:
        size = solution.largest_component
        by_passes, by_matrices = size * a_pass, size**3 / _MATRIX_SPEEDUP
    else:
        by_passes, by_matrices = late * a_pass, late.bit_length() * chain.size**3 / _MATRIX_SPEEDUP
    return building + early * a_pass + min(by_passes, by_matrices, _MOST_PASSES * a_pass)
