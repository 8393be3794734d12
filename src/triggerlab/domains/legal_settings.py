"""Which settings of some parameters are grammars, given functions that say what is legal and what is suspended.

A hierarchy has few grammars among very many settings, so they are not all tried. One verdict holds for every setting
that differs only in parameters that `legal` did not look at, or that `suspended` says do not apply.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.listed.space import MOST_GRAMMARS, check_size
from triggerlab.support.errors import TooLargeError, TriggerlabError, unknown

Setting: TypeAlias = dict[str, Any]
Values: TypeAlias = Mapping[str, Sequence[Any]]
Legal: TypeAlias = Callable[[Setting], object]
Suspended: TypeAlias = Callable[[Setting], Iterable[str] | None]
Row: TypeAlias = tuple[int, ...]  # each parameter's value, as its position or SUSPENDED
Region: TypeAlias = list[range]  # the settings that have one of these values for each parameter

MOST_SETTINGS = 4 * MOST_GRAMMARS  # up to this many, all may be tried
_FEW_SETTINGS = 256  # these are quicker to try than to reason about


def legal_settings(
    name: str, parameters: Values, legal: Legal | None = None, suspended: Suspended | None = None
) -> list[Row]:
    """Each grammar as a row of `Space.settings`, with the last parameter changing fastest."""
    everything = [range(len(values)) for values in parameters.values()]
    if legal is None and suspended is None:
        check_size(name, grammars=_size(everything))
        return list(product(*everything))
    search = _Search(parameters, legal, suspended)
    # In a space too large to try in full, a search that gets nowhere is stopped early.
    most_tried = math.inf if _size(everything) <= MOST_SETTINGS else MOST_GRAMMARS // 4
    waiting = [everything]
    while waiting:
        region = waiting.pop()
        if _size(region) <= _FEW_SETTINGS:
            search.try_all(region)
        else:
            waiting += search.try_first(region)
        check_size(name, grammars=len(search.first_settings))
        if search.tried > most_tried:
            raise TooLargeError(
                f"{name} has {_size(everything):,} settings, and the limit is {MOST_SETTINGS:,} unless nearly all can "
                "be ruled out unseen. Fix some of its parameters, or write it as a theory file."
            )
    if not search.first_settings:
        raise TriggerlabError(f"No setting of {name} is legal. `legal` must return True for at least one.")
    return sorted(search.first_settings, key=search.first_settings.__getitem__)


def setting_of(parameters: Values, row: Sequence[int]) -> Setting:
    return {name: None if code == SUSPENDED else values[code] for (name, values), code in zip(parameters.items(), row)}


class _Search:
    def __init__(self, parameters: Values, legal: Legal | None, suspended: Suspended | None) -> None:
        self.first_settings: dict[Row, Row] = {}  # each grammar, with the first setting that gives it
        self.tried = 0
        self._parameters, self._legal, self._suspended = parameters, legal, suspended

    def try_all(self, region: Region) -> None:
        choices = [[values[code] for code in codes] for values, codes in zip(self._parameters.values(), region)]
        for row, values in zip(product(*region), product(*choices)):
            setting = dict(zip(self._parameters, values))
            if self._legal is None or self._legal(setting):
                self._add(row, setting)
        self.tried += _size(region)

    def try_first(self, region: Region) -> list[Region]:
        """Judge a region's first setting, and return the parts of the region that this does not settle."""
        row = tuple(codes[0] for codes in region)
        setting = setting_of(self._parameters, row)
        self.tried += 1
        is_legal, consulted = _verdict_and_grounds(self._legal, setting) if self._legal else (True, set())
        if not is_legal:
            return _differing(region, [name in consulted for name in self._parameters])
        grammar = self._add(row, setting)
        # If a suspended parameter's own value matters after all, this finds a grammar that overlaps.
        for place, codes in enumerate(region):
            if grammar[place] == SUSPENDED:
                alone = [range(code, code + 1) for code in row]
                alone[place] = codes[1:]
                self.try_all(alone)
        return _differing(region, [code != SUSPENDED for code in grammar])

    def _add(self, row: Row, setting: Setting) -> Row:
        grammar = row
        if self._suspended and (idle := _idle(self._parameters, self._suspended(setting))):
            grammar = tuple([SUSPENDED if name in idle else code for name, code in zip(self._parameters, row)])
        if self.first_settings.setdefault(grammar, row) > row:
            self.first_settings[grammar] = row
        return grammar


class _WatchedSetting(Mapping[str, Any]):
    """A setting that notes which parameters are looked up."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self.consulted: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        self.consulted.add(name)
        return self._setting[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._setting)

    def __len__(self) -> int:
        return len(self._setting)

    def __repr__(self) -> str:
        return repr(dict(self))


def _verdict_and_grounds(legal: Callable[[Any], object], setting: Setting) -> tuple[bool, Collection[str]]:
    """The verdict on a setting, and the parameters that it rests on."""
    watched = _WatchedSetting(setting)
    try:
        return bool(legal(watched)), watched.consulted
    except (TypeError, AttributeError):  # the function needs a real dict, or will fail in the same way on one
        return bool(legal(setting)), setting.keys()


def _differing(region: Region, matters: list[bool]) -> list[Region]:
    """The settings that differ from the region's first in a parameter that matters, by the first such parameter."""
    parts, agreeing = [], list(region)
    for place, codes in enumerate(region):
        if matters[place] and len(codes) > 1:
            parts.append([*agreeing[:place], codes[1:], *agreeing[place + 1 :]])
            agreeing[place] = codes[:1]
    return parts


def _size(region: Region) -> int:
    return math.prod(map(len, region))


def _idle(parameters: Values, given: Iterable[str] | None) -> set[str]:
    if given and not isinstance(given, Iterable):
        raise TriggerlabError(f"`suspended` must return names of parameters, not {given!r}.")
    idle = {given} if given and isinstance(given, str) else set(given or ())
    if strangers := idle - parameters.keys():
        raise unknown("parameter", min(map(str, strangers)), parameters, "`suspended` must return names of parameters.")
    return idle
