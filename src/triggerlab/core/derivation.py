"""How a theory gets from a setting to a form."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Link:
    """One place in the chain of an item that has moved. All its places but the last are traces."""

    chain: int  # the index that they share, from 1
    step: int  # 0 where the rules put the item, and one more for each movement
    site: str  # the landing site, after step 0


@dataclass(frozen=True)
class Tree:
    label: str
    children: tuple["Tree", ...] = ()
    links: tuple[Link, ...] = ()  # more than one if what moved has no node of its own, but shares its only daughter's


@dataclass(frozen=True)
class Stage:
    """One step of a derivation: what was done, and the trees or words that stand after it."""

    action: str
    trees: tuple[Tree, ...]
    reasons: tuple[str, ...] = ()  # each rule of this step that needed some parameter's value, with that value


@dataclass(frozen=True)
class Derivation:
    form: str
    stages: tuple[Stage, ...]


class Theory(Protocol):
    """The linguistics behind a space. A setting is a row of `Space.settings`."""

    def derivations(self, setting: Sequence[int]) -> Iterable[Derivation]:
        """Each way in which the grammar derives each of its forms."""
        ...

    def structures(self, setting: Sequence[int]) -> Iterable[tuple[str, Hashable]]:
        """Each form with each structure that the grammar gives it. Equal structures compare equal."""
        ...
