"""The plain TLA's chain (Niyogi and Berwick 1996).

The chance of going from one grammar to another is the chance of proposing it, times the probability of the forms
that it licenses and the first does not.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from triggerlab.core.branches import Branches
from triggerlab.core.guards import EVERYTHING
from triggerlab.core.learner import NoChainError
from triggerlab.core.parameters import SUSPENDED
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, number, numbers, rows_of

MOST_GRAMMARS_TO_PAIR = 4_096


class Variant(NamedTuple):
    """The settings that decide the chain."""

    spec: str
    propose: str
    leniency: float
    memory: int
    hypotheses: int


def proposals(variant: Variant, space: Space, frozen: tuple[int, ...], exact: bool) -> tuple[Array, Array, Array]:
    """Each source, the grammar that it may propose, and the chance of that."""
    if variant.propose == "neighbour":
        source, proposal, odds = rows_of(space.moves.offsets), space.moves.to, space.moves.odds
    elif len(space) <= MOST_GRAMMARS_TO_PAIR:
        source, proposal = np.nonzero(~np.eye(len(space), dtype=bool))
        odds = np.full(len(source), len(space) - 1 if variant.propose == "any" else 1)
    else:
        raise NoChainError(
            f"{variant.spec} links every pair of grammars, which is exact only up to {MOST_GRAMMARS_TO_PAIR:,} "
            "of them. Use `simulate`."
        )
    before = space.settings[:, frozen][source]
    after = space.settings[:, frozen][proposal]
    allowed = ((before == after) | (before == SUSPENDED) | (after == SUSPENDED)).all(axis=1)
    return source[allowed], proposal[allowed], 1 / numbers(odds[allowed], exact)


@lru_cache(maxsize=4)
def plain_branches(variant: Variant, space: Space, frozen: tuple[int, ...], exact: bool) -> Branches:
    """On a form that the source rejects, a proposal is kept if it accepts the form, or out of leniency."""
    source, proposal, chance = proposals(variant, space, frozen, exact)
    leniency = number(variant.leniency, exact)
    ways = [(1 - leniency, proposal), (leniency, np.full_like(proposal, EVERYTHING))]
    ways = [(share, accepts) for share, accepts in ways if share]
    licensers = np.maximum(np.diff(space.by_form.indptr), 1).astype(np.int64)
    return Branches.gathered(
        len(space),
        source=np.tile(source, len(ways)),
        chance=np.concatenate([share * chance for share, _ in ways]),
        accepts=np.concatenate([accepts for _, accepts in ways]),
        rejects=np.tile(source, len(ways)),
        to=np.tile(proposal, len(ways)),
        sets=space.by_form,
        rivals=licensers if variant.propose == "parsing" else None,
    )
