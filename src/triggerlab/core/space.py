"""What every kind of space can do. What only some can is in `grammars/capabilities.py`."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from triggerlab.support.caching import Cache

# A grammar's number in a listed space. Elsewhere it is spelled out, as a ranking or as a setting of the parameters.
Grammar: TypeAlias = int | tuple[int, ...]


class GrammarSpace(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...

    @property
    def notices(self) -> tuple[str, ...]:
        """What the user should know about how its file was read."""

    @property
    def size(self) -> int:
        """How many grammars it has."""

    @property
    def example(self) -> str:
        """A grammar to suggest in a message."""

    @property
    def dimensions(self) -> str:
        """Its size in words, such as '8 grammars, 3 parameters, 72 forms'."""

    @property
    def can_be_listed(self) -> bool:
        """Whether its grammars are few enough for `kinds.as_listed`."""

    @property
    def cache(self) -> Cache:
        """For tables that many scenarios share, and that should be freed with the space."""

    @property
    def forms(self) -> Sequence[str]: ...

    @property
    def form_numbers(self) -> dict[str, int]: ...

    @property
    def outside(self) -> int:
        """The form number that stands for every form that is not in the space."""

    def spell_form(self, form: int) -> str: ...

    def find(self, grammar: str) -> Grammar:
        """The grammar that a person typed."""

    def language(self, grammar: str) -> list[str]: ...

    def licenses(self, grammar: str, form: str) -> bool: ...

    def neighbours(self, grammar: str) -> list[str]: ...

    def proposals(self, grammar: str) -> list[str]: ...
