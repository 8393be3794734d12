"""Which grammars of two spaces correspond.

Grammars correspond if they have the same name, or if no shared parameter tells them apart. Where the spaces share no
parameter, those without a name in common correspond if they have the same language.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing

ParameterSpace: TypeAlias = Space | TheorySpace
Pair: TypeAlias = tuple[str | None, str | None]  # the names of two grammars. One with no counterpart has None

MOST_PAIRINGS = 2**30
MOST_ROWS = 100_000
_PAIRINGS_AT_ONCE = 2**22


class SharedParameter(NamedTuple):
    name: str
    place: int  # among the first space's parameters
    twin: int  # among the second's
    equal: Mask  # the first's values x the second's, each followed by SUSPENDED, which agrees with anything


@dataclass(frozen=True, eq=False)
class Matching:
    """From the grammars of the first space to those of the second. Names and values are compared in any case."""

    first: ParameterSpace
    second: ParameterSpace

    @cached_property
    def reversed(self) -> "Matching":
        return Matching(self.second, self.first)

    @cached_property
    def shared(self) -> list[SharedParameter]:
        twins = {parameter.name.casefold(): place for place, parameter in enumerate(self.second.parameters)}
        return [
            SharedParameter(parameter.name, place, twin, self._equal_values(parameter, self.second.parameters[twin]))
            for place, parameter in enumerate(self.first.parameters)
            if (twin := twins.get(parameter.name.casefold())) is not None
        ]

    @cached_property
    def by_name(self) -> dict[str, str]:
        """The grammars that have a name in common. Names such as L5 count only where parameters can't decide."""
        ours, theirs = (_given_names(space, own=not self.shared) for space in (self.first, self.second))
        return {grammar: theirs[name] for name, grammar in ours.items() if name in theirs}

    def counterparts(self, grammar: str) -> list[str]:
        """The one with its name comes first. A theory that is not listed gives just one."""
        named = [self.by_name[grammar]] if grammar in self.by_name else []
        if named and not (self.shared and isinstance(self.second, Space)):
            return named
        if self.shared:
            return list(dict.fromkeys([*named, *self._agreeing(grammar)]))
        return [other for other in self._speaking_alike(grammar) if other not in self.reversed.by_name]

    def has_counterpart(self, ours: Array, theirs: Array) -> Mask:
        """For each of some grammars of a listed space, whether it corresponds to any of some in another.

        This is for traps, which seldom have names. Without a shared parameter they go by language alone.
        """
        if not self.shared:
            return np.isin(self._language_numbers[0][ours], self._language_numbers[1][theirs])
        blocks = np.array_split(ours, 1 + len(ours) * len(theirs) // _PAIRINGS_AT_ONCE)
        return np.concatenate(
            [self._agree(self._values[block], self._excluded[theirs]).any(axis=1) for block in blocks]
        )

    # By parameters. Each value of the first space's shared parameters has a bit.

    def _equal_values(self, first: Parameter, second: Parameter) -> Mask:
        ours = [value.casefold() for value in first.values]
        theirs = [value.casefold() for value in second.values]
        if not set(ours) & set(theirs):
            raise TriggerlabError(
                f"{first.name} is {listing(ours, last='or')} in {self.first.name} but "
                f"{listing(theirs, last='or')} in {self.second.name}. Spell its values alike, or rename it in one."
            )
        equal = np.ones((len(ours) + 1, len(theirs) + 1), bool)
        equal[:SUSPENDED, :SUSPENDED] = np.equal.outer(ours, theirs)
        return equal

    def _agreeing(self, grammar: str) -> list[str]:
        setting = _setting_of(self.first, grammar)
        if isinstance(self.second, Space):
            agree = self._agree(self._bits_of_values(np.array([setting])), self._excluded)
            return self.second.names_of(np.flatnonzero(agree))
        fixed = {}
        for _, place, twin, equal in self.shared:
            if setting[place] != SUSPENDED:
                if not equal[setting[place], :SUSPENDED].any():
                    return []
                fixed[twin] = int(equal[setting[place]].argmax())
        plainest = self.second.plainest(fixed)
        return [] if plainest is None else [self.second.name_of(plainest)]

    @cached_property
    def _values(self) -> Array:
        assert isinstance(self.first, Space)
        return self._bits_of_values(self.first.settings)

    def _bits_of_values(self, settings: Array) -> Array:
        return _packed(settings[:, [place]] == np.arange(len(equal) - 1) for _, place, _, equal in self.shared)

    @cached_property
    def _excluded(self) -> Array:
        """For each grammar of the second space, the values that it contradicts."""
        assert isinstance(self.second, Space)
        return _packed(~equal[:SUSPENDED].T[self.second.settings[:, twin]] for _, _, twin, equal in self.shared)

    @staticmethod
    def _agree(values: Array, excluded: Array) -> Mask:
        return np.bitwise_or.reduce(values[:, None] & excluded, axis=2) == 0

    # By language

    def _speaking_alike(self, grammar: str) -> list[str]:
        if isinstance(self.second, TheorySpace):
            speaker = self.second.with_language(self.first.language(grammar))
            return [] if speaker is None else [self.second.name_of(speaker)]
        return self._speakers.get(frozenset(self.first.language(grammar)), [])

    @cached_property
    def _speakers(self) -> dict[frozenset[str], list[str]]:
        """The second space's grammars, by language."""
        assert isinstance(self.second, Space)
        names, by_first = self.second.names, defaultdict(list)
        for name, first in zip(names, self.second.language_of.tolist()):
            by_first[first].append(name)
        return {frozenset(self.second.language(names[first])): speakers for first, speakers in by_first.items()}

    @cached_property
    def _language_numbers(self) -> tuple[Array, Array]:
        """For each space's grammars, the first grammar of the second space that has their language, or else -1."""
        assert isinstance(self.first, Space)
        assert isinstance(self.second, Space)
        alike = map(self._speaking_alike, self.first.names)
        return np.array([self.second.find(each[0]) if each else -1 for each in alike]), self.second.language_of


def pairs_for(matching: Matching, targets: Sequence[str]) -> list[Pair]:
    """The pairs for some targets, each a grammar of the first space or, failing that, of the second."""
    ours, theirs = [], []
    for target in targets:
        try:
            ours.append(_name_of(matching.first, target))
        except TriggerlabError:
            theirs.append(_name_of(matching.second, target))
    return _pairs(matching, ours, theirs)


def named_pairs(matching: Matching) -> list[Pair]:
    """The pairs for each space's named grammars."""
    first, second = (list(_given_names(space, own=False).values()) for space in (matching.first, matching.second))
    return _pairs(matching, first, second)


def every_pair(matching: Matching) -> list[Pair]:
    """Of two listed spaces, in their order. The grammars with no counterpart come last."""
    first, second = matching.first, matching.second
    assert isinstance(first, Space)
    assert isinstance(second, Space)
    if len(first) * len(second) > MOST_PAIRINGS:
        raise TooLargeError(
            f"{first.name} and {second.name} have too many grammars to match them all. Choose some with --target."
        )
    pairs = _pairs(matching, first.names, [])
    matched = {other for _, other in pairs}
    pairs += [(None, other) for other in second.names if other not in matched]
    return sorted(pairs, key=lambda pair: (pair[0] is None, pair[1] is None))


def _pairs(matching: Matching, ours: Iterable[str], theirs: Iterable[str]) -> list[Pair]:
    def each_pair() -> Iterator[Pair]:
        for grammar in ours:
            yield from ((grammar, other) for other in _or_none(matching.counterparts(grammar)))
        for other in theirs:
            yield from ((grammar, other) for grammar in _or_none(matching.reversed.counterparts(other)))

    pairs: dict[Pair, None] = {}
    for pair in each_pair():
        pairs[pair] = None
        if len(pairs) > MOST_ROWS:
            raise TooLargeError(f"Over {MOST_ROWS:,} pairs of grammars correspond. Choose some with --target.")
    return list(pairs)


def _or_none(grammars: list[str]) -> Sequence[str | None]:
    return grammars or [None]


def _given_names(space: ParameterSpace, *, own: bool) -> dict[str, str]:
    """The grammar that each alias stands for, and with `own` each name that is more than a setting or a number."""
    names = {alias.casefold(): _name_of(space, alias) for alias in space.aliases}
    if own and isinstance(space, Space) and space.has_own_names:
        names |= {name.casefold(): name for name in space.names if name.casefold() not in names}
    return names


def _name_of(space: ParameterSpace, typed: str) -> str:
    return space.names_of(np.array([space.find(typed)]))[0]


def _setting_of(space: ParameterSpace, grammar: str) -> Sequence[int]:
    return space.settings[space.find(grammar)].tolist() if isinstance(space, Space) else space.find(grammar)


def _packed(columns: Iterable[Mask]) -> Array:
    """Rows of truth values, side by side, as rows of 64-bit words."""
    octets = np.packbits(np.hstack(list(columns)), axis=1)
    return np.pad(octets, [(0, 0), (0, -octets.shape[1] % 8)]).view(np.uint64)
