"""The plain TLA's chain (Niyogi and Berwick 1996).

The chance of going from one grammar to another is the chance of proposing it, times the probability of the forms
that it licenses and the first does not. An informed proposal depends on the form as well as on the grammar.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from triggerlab.core.branches import Branches
from triggerlab.core.differences import EVERYTHING, bits_in
from triggerlab.core.environment import Environment
from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.process import States
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.finite.alike_forms import alike_forms, branches_by_class
from triggerlab.learning.needs import check_chain_size
from triggerlab.learning.tla.proposals import cheapest_licensers
from triggerlab.support.arrays import Array, Mask, first_equal_rows, is_exact, number, numbers, rows_of
from triggerlab.support.caching import cached_on_owner

MOST_GRAMMARS_TO_PAIR = 4_096
MOST_COMPARISONS = 10**10  # of a grammar with a licenser
MOST_INFORMED_BRANCHES = 30_000_000


@dataclass(frozen=True)
class Variant:
    """The settings that decide the chain. Learners that differ in no more than a freeze share their later branches."""

    spec: str = field(compare=False)  # for messages
    propose: str
    leniency: float
    memory: int
    hypotheses: int


def proposals(variant: Variant, space: Space, frozen: tuple[int, ...], exact: bool) -> tuple[Array, Array, Array]:
    """Each source, the grammar that it may propose, and the chance of that."""
    if variant.propose != "neighbour":
        return _distant_proposals(variant, space, np.arange(len(space)), frozen, exact)
    source, proposal = rows_of(space.moves.offsets), space.moves.to
    allowed = keep_frozen_values(space, source, proposal, frozen) if frozen else slice(None)
    return source[allowed], proposal[allowed], 1 / numbers(space.moves.odds[allowed], exact)


@cached_on_owner(keep=4)
def plain_branches(space: Space, variant: Variant, frozen: tuple[int, ...], exact: bool) -> Branches:
    source, proposal, chance = proposals(variant, space, frozen, exact)
    branches = _branches(variant, space, np.arange(len(space), dtype=np.int32), source, proposal, chance)
    return replace(branches, error_driven=True)


def lumped_states(scenario: ListedScenario, heard: Environment, frozen: tuple[int, ...]) -> States:
    """Where any grammar may be proposed, those that license the same forms heard act alike, and can share a state."""
    space = scenario.space
    licensed = bits_in(heard, space.by_form)[: len(space)]
    traits = np.column_stack([licensed.view(np.int64), scenario.goal, space.settings[:, frozen]])
    first, state_of = np.unique(first_equal_rows(traits), return_inverse=True)
    return States(holds=first[:, None], state_of=state_of)


def lumped_branches(variant: Variant, space: Space, states: States, frozen: tuple[int, ...]) -> Branches:
    """A state is proposed as often as all its grammars together."""
    _, state_of = states.beginnings()
    source, proposal, chance = _distant_proposals(variant, space, states.holds[:, 0], frozen, exact=False)
    members = np.bincount(state_of)
    return _branches(variant, space, state_of, source, proposal, chance * members[state_of[proposal]])


def _distant_proposals(
    variant: Variant, space: Space, grammars: Array, frozen: tuple[int, ...], exact: bool
) -> tuple[Array, Array, Array]:
    """As `proposals`, among some grammars, where any other may be proposed."""
    check_chain_size(variant.spec, space, len(grammars), MOST_GRAMMARS_TO_PAIR, "grammars, all linked to each other")
    source, proposal = (grammars[places] for places in np.nonzero(~np.eye(len(grammars), dtype=bool)))
    allowed = keep_frozen_values(space, source, proposal, frozen)
    # Among a form's licensers, the chance depends on the form: see `rivals`.
    odds = max(len(space) - 1, 1) if variant.propose == "any" else 1
    return source[allowed], proposal[allowed], np.full(np.count_nonzero(allowed), 1 / number(odds, exact))


def keep_frozen_values(space: Space, source: Array, proposal: Array, frozen: tuple[int, ...]) -> Mask:
    before = space.settings[:, frozen][source]
    after = space.settings[:, frozen][proposal]
    return ((before == after) | (before == SUSPENDED) | (after == SUSPENDED)).all(axis=1)


def _branches(
    variant: Variant, space: Space, state_of: Array, source: Array, proposal: Array, chance: Array
) -> Branches:
    """On a form that the source rejects, a proposal is kept if it accepts the form, or out of leniency."""
    leniency = number(variant.leniency, is_exact(chance))
    accepts = proposal
    if leniency:  # the branches that are left with no chance are dropped
        accepts = np.append(proposal, np.full_like(proposal, EVERYTHING))
        chance = np.append((1 - leniency) * chance, leniency * chance)
        source, proposal = np.tile(source, 2), np.tile(proposal, 2)
    licensers = np.maximum(np.diff(space.by_form.indptr), 1).astype(np.int64)
    return Branches.gathered(
        int(state_of.max()) + 1,
        source=state_of[source],
        chance=chance,
        accepts=accepts,
        rejects=source,
        to=state_of[proposal],
        sets=space.by_form,
        rivals=licensers if variant.propose == "parsing" else None,
    )


def proposals_among(
    variant: Variant, space: Space, licensers: Array, frozen: tuple[int, ...], exact: bool
) -> tuple[Array, Array, Array]:
    """On a form that these grammars license: each source, the grammar that it may propose, and the chance of that."""
    source, proposal, odds = cheapest_licensers(space, variant.propose, licensers)
    allowed = keep_frozen_values(space, source, proposal, frozen) if frozen else slice(None)
    return source[allowed], proposal[allowed], 1 / numbers(odds[allowed], exact)


@cached_on_owner(keep=2)
def informed_branches(space: Space, variant: Variant, forms: Array, frozen: tuple[int, ...], exact: bool) -> Branches:
    classes = alike_forms(space, forms)
    licensers = [space.licensers_of(form) for form in classes.examples.tolist()]
    comparisons = len(space) * sum(map(len, licensers))
    check_chain_size(variant.spec, space, comparisons, MOST_COMPARISONS, "comparisons of grammars")
    parts, count = [], 0
    for each in licensers:
        parts.append(proposals_among(variant, space, each, frozen, exact))
        count += len(parts[-1][0])
        check_chain_size(variant.spec, space, count, MOST_INFORMED_BRANCHES, "possible moves")
    source, to, chance = map(np.concatenate, zip(*parts))
    heard_class = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
    return branches_by_class(len(space), classes, source=source, heard=heard_class, to=to, chance=chance)
