"""What a space may be able to do. Code asks here, and never for a space's class.

Rankings of a few constraints, once listed, can do all of these. "Not listed" says nothing about the rest.
"""

from collections.abc import Iterator
from typing import Protocol, TypeGuard

from triggerlab.core.derivation import Theory
from triggerlab.core.parameters import Parameter
from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.space import RankingSpace


class HasParameters(GrammarSpace, Protocol):
    @property
    def parameters(self) -> tuple[Parameter, ...]: ...


class HasTableaux(GrammarSpace, Protocol):
    @property
    def rankings(self) -> RankingSpace:
        """The tableaux, with all their rankings."""


class HasParses(GrammarSpace, Protocol):
    @property
    def theory(self) -> Theory:
        """How each grammar derives its forms."""


def is_listed(space: GrammarSpace) -> TypeGuard[Space]:
    """Whether it has a table of every grammar's forms. `kinds.as_listed` makes one where that is possible."""
    return hasattr(space, "licensed")


def has_parameters(space: GrammarSpace) -> TypeGuard[HasParameters]:
    return hasattr(space, "parameters")


def has_tableaux(space: GrammarSpace) -> TypeGuard[HasTableaux]:
    return hasattr(space, "rankings")


def has_parses(space: GrammarSpace) -> TypeGuard[HasParses]:
    return getattr(space, "theory", None) is not None


def words_of(space: GrammarSpace) -> Iterator[str]:
    """The words of its forms, perhaps with repeats. A space that is written as rules knows them without listing any."""
    if hasattr(space, "words"):
        return iter(sorted(space.words))
    return (word for form in space.forms for word in form.split())


def in_listed_space(situation: Situation) -> TypeGuard[ListedScenario]:
    return is_listed(situation.space)
