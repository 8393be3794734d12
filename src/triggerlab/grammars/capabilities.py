"""What a space may be able to do. Code asks here, and never for a space's class.

Rankings of a few constraints, once listed, can do all of these. "Not listed" says nothing about the rest.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Protocol, TypeGuard

from triggerlab.core.derivation import Theory
from triggerlab.core.parameters import Parameter
from triggerlab.core.situation import Situation
from triggerlab.core.space import Grammar, GrammarSpace
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.space import TheorySpace

if TYPE_CHECKING:
    from triggerlab.grammars.theory.scenario import TheoryScenario


class HasParameters(GrammarSpace, Protocol):
    @property
    def parameters(self) -> tuple[Parameter, ...]: ...

    @property
    def free_parameters(self) -> list[int]:
        """The places of those that are not pinned to one value."""

    @property
    def aliases(self) -> Mapping[str, Grammar]:
        """The names that some grammars were given."""

    def setting(self, grammar: str) -> dict[str, str]: ...


class HasTableaux(GrammarSpace, Protocol):
    @property
    def rankings(self) -> RankingSpace:
        """The tableaux, with all their rankings."""


class HasParses(GrammarSpace, Protocol):
    @property
    def theory(self) -> Theory:
        """How each grammar derives its forms."""


class HasRules(HasParameters, Protocol):
    @property
    def theory(self) -> RuleTheory:
        """What its theory file says."""


def is_listed(space: GrammarSpace) -> TypeGuard[Space]:
    """Whether it has a table of every grammar's forms. `kinds.as_listed` makes one where that is possible."""
    return hasattr(space, "licensed")


def has_parameters(space: GrammarSpace) -> TypeGuard[HasParameters]:
    return hasattr(space, "parameters")


def has_tableaux(space: GrammarSpace) -> TypeGuard[HasTableaux]:
    return hasattr(space, "rankings")


def has_parses(space: GrammarSpace) -> TypeGuard[HasParses]:
    return getattr(space, "theory", None) is not None


def has_rules(space: GrammarSpace) -> TypeGuard[HasRules]:
    """Whether a theory file defines it, listed or not."""
    return hasattr(getattr(space, "theory", None), "written")


def has_diagrams(space: GrammarSpace) -> TypeGuard[TheorySpace]:
    """Whether it holds sets of grammars as decision diagrams, in place of a list."""
    return hasattr(type(space), "sets")


def is_infinite(space: GrammarSpace) -> TypeGuard[TheorySpace]:
    """Whether its rules recur without a bound, so that it can parse forms but give no whole language."""
    return has_diagrams(space) and space.theory.written.is_infinite


def numbers_covering(space: GrammarSpace, forms: Iterable[str]) -> Mapping[str, int]:
    """Form numbers that take in all of these forms that the space has, even if its own are too many to number."""
    return (space.with_forms(space.licensed_among(forms)) if has_diagrams(space) else space).form_numbers


def words_of(space: GrammarSpace) -> Iterator[str]:
    """The words of its forms, perhaps with repeats. A space that is written as rules knows them without listing any."""
    if hasattr(space, "words"):
        return iter(sorted(space.words))
    return (word for form in space.forms for word in form.split())


def in_listed_space(situation: Situation) -> TypeGuard[ListedScenario]:
    return is_listed(situation.space)


def in_theory(situation: Situation) -> "TypeGuard[TheoryScenario]":
    return has_diagrams(situation.space)
