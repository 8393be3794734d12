"""From the text of a theory to a space: listed if it is small enough, and held as decision diagrams if not."""

from dataclasses import replace

from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.theory.limits import within_node_limit
from triggerlab.spaces.theory.listing import listed
from triggerlab.spaces.theory.notices import notices_on
from triggerlab.spaces.theory.reading import read_theory
from triggerlab.spaces.theory.rules import RuleTheory
from triggerlab.spaces.theory.space import TheorySpace
from triggerlab.support.errors import TriggerlabError, listing


@within_node_limit
def theory_space(text: str, name: str) -> Space | TheorySpace:
    theory = RuleTheory(read_theory(text, name))
    if not theory.table.count(theory.table.legal):
        lines = listing([str(ban.line) for ban in theory.written.bans], last="or", most=12)
        raise TriggerlabError(f"{name} has no legal grammar. Loosen or delete the `illegal` on line {lines}.")
    try:
        space = listed(theory, name)
    except TriggerlabError as refusal:
        return replace(unlisted(theory, name, str(refusal)), notices=notices_on(theory, None))
    return replace(space, notices=notices_on(theory, space))


def unlisted(theory: RuleTheory, name: str, reason: str = "") -> TheorySpace:
    return TheorySpace(name=name, theory=theory, description=theory.written.description, why_unlisted=reason)
