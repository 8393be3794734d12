"""The chain of a TLA with informed proposals, which depend on the form as well as on the grammar."""

import numpy as np

from triggerlab.core.branches import Branches
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.finite.alike_forms import alike_forms, branches_by_class
from triggerlab.learning.needs import check_chain_size
from triggerlab.learning.tla.chain import Variant, keep_frozen_values
from triggerlab.learning.tla.informed import cheapest_licensers
from triggerlab.support.arrays import Array, numbers
from triggerlab.support.caching import cached_on_owner

MOST_COMPARISONS = 10**10  # of a grammar with a licenser
MOST_BRANCHES = 30_000_000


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
        check_chain_size(variant.spec, space, count, MOST_BRANCHES, "possible moves")
    source, to, chance = map(np.concatenate, zip(*parts))
    heard_class = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
    return branches_by_class(len(space), classes, source=source, heard=heard_class, to=to, chance=chance)
