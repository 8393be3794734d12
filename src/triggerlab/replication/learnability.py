"""What the thesis and the slides say of the TLA in v2."""

from dataclasses import replace
from fractions import Fraction
from itertools import compress

import numpy as np

from triggerlab.analyses.convergence import pace
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.learners.tla.learner import Tla
from triggerlab.replication.findings import Chapter, expect, published_table, question
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Mask
from triggerlab.support.errors import listing


def reproduce_learnability(v2: Space) -> Chapter:
    solutions = [
        SolvedChain(ListedScenario(space=v2, target=target, learner=Tla(), exact=True)) for target in range(len(v2))
    ]
    possible = np.array([solution.possible for solution in solutions])
    certain = np.array([solution.certain for solution in solutions])
    learnable = np.array([solution.certain.all() for solution in solutions])
    in_floats = [SolvedChain(replace(solution.scenario, exact=False)) for solution in compress(solutions, learnable)]
    slowest = [pace(solution, 0.99).from_slowest or 0 for solution in in_floats]
    chance: Fraction = solutions[v2.find("L5")].success()[v2.find("L1")]
    findings = [
        expect(
            "Text and slides: unlearnable targets", "L3, L5 and L7", listing(v2.names_of(np.flatnonzero(~learnable)))
        ),
        expect("Table 7: doomed pairs", _published_pairs(7), _pairs(v2, ~possible)),
        expect("Table 8: pairs at risk", _published_pairs(8), _pairs(v2, possible & ~certain)),
        expect(
            "Text: sentences for the TLA to converge",
            "within 100 to 200",
            f"99% within {min(slowest)} to {max(slowest)}",
            100 <= max(slowest) <= 200,
        ),
        question("Slides: a path of triggers ensures success", "conjectured", f"L1 to L5: {chance}", chance == 1),
    ]
    remark = (
        f"A path of local triggers from one source does not ensure success, as the slides go on to say: L1 has one to "
        f"L5, and gets there with chance {chance}. A local trigger from every source does ensure it."
    )
    return Chapter(findings, remarks={"The slides on triggers": remark})


def _published_pairs(table: int) -> str:
    rows = published_table("tables6-8").filter(table=table)
    return " ".join(f"{source}→{target}" for source, target in rows.select("start", "target").iter_rows())


def _pairs(space: Space, chosen: Mask) -> str:
    return " ".join(f"{space.names[source]}→{space.names[target]}" for target, source in np.argwhere(chosen))
