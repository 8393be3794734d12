"""From the text of a theory to a space: listed if it is small enough, and held as decision diagrams if not."""

from dataclasses import replace

from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.listing import listed_space
from triggerlab.grammars.theory.notices import notices_on
from triggerlab.grammars.theory.reading.statements import read_theory
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.errors import TriggerlabError, listing


def theory_space(text: str, name: str) -> Space | TheorySpace:
    return space_of(read_theory(text, name), name)


@within_node_limit
def space_of(written: WrittenTheory, name: str) -> Space | TheorySpace:
    theory = RuleTheory(written)
    if not theory.table.count(theory.table.legal):
        lines = listing([str(ban.line) for ban in theory.written.bans], last="or", most=12)
        raise TriggerlabError(f"{name} has no legal grammar. Loosen or delete the `illegal` on line {lines}.")
    try:
        space = listed_space(theory, name)
    except TriggerlabError as refusal:
        large = unlisted_space(theory, name, str(refusal))
        _refuse_shadowed(theory.written, [each for each in large.aliases if large.spellings.spells_another(each)])
        return replace(large, notices=notices_on(theory, None))
    _refuse_shadowed(theory.written, [each for each, grammar in space.aliases.items() if space.find(each) != grammar])
    return replace(space, notices=notices_on(theory, space))


def unlisted_space(theory: RuleTheory, name: str, reason: str = "") -> TheorySpace:
    return TheorySpace(name=name, theory=theory, description=theory.written.description, why_unlisted=reason)


def _refuse_shadowed(written: WrittenTheory, names: list[str]) -> None:
    """Two grammars would go by each of these names: one from its `grammar` line, and the other from its setting."""
    for grammar in written.named:
        if grammar.name in names:
            raise TriggerlabError(
                f"{written.source}, line {grammar.line}: the name {grammar.name} clashes with another grammar, whose "
                f"setting is spelled {grammar.name}. Rename this one."
            )
