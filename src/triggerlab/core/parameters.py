"""Parameters, and settings of them as people type and read them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, listing, unknown
from triggerlab.support.specs import find_joined

SUSPENDED = -1
SUSPENDED_MARKS = ("*", "◇", "_")


@dataclass(frozen=True)
class Parameter:
    name: str
    values: tuple[str, ...] = ("0", "1")
    meaning: str = ""
    default: int | None = None  # the position of its default value, if its theory gives it one

    def code(self, text: str) -> int | None:
        """The value that `text` spells, in any case or by its first letter if that is unambiguous."""
        if text in self.values:
            return self.values.index(text)
        if text in SUSPENDED_MARKS:
            return SUSPENDED
        for length in (None, 1):
            found = [k for k, value in enumerate(self.values) if value[:length].casefold() == text.casefold()]
            if len(found) == 1:
                return found[0]
        return None

    def spell(self, code: int) -> str:
        return "*" if code == SUSPENDED else self.values[code]


def find_parameter(parameters: Sequence[Parameter], name: str) -> int:
    names = [parameter.name for parameter in parameters]
    if name in names:
        return names.index(name)
    for position, candidate in enumerate(names):
        if candidate.casefold() == name.casefold():
            return position
    raise unknown("parameter", name, names)


def find_parameters(parameters: Sequence[Parameter], names: Sequence[str]) -> list[int]:
    """The places of the parameters in a spec's list, such as P1+P3, where a name may have a + of its own."""
    return find_joined(names, partial(find_parameter, parameters))


def unsuspended(parameters: Sequence[Parameter], setting: Sequence[int]) -> list[int]:
    """With the value that each suspended parameter has on coming into play: its default, or else its first."""
    return [(parameter.default or 0) if code == SUSPENDED else code for parameter, code in zip(parameters, setting)]


def default_values(parameters: Sequence[Parameter]) -> dict[int, int]:
    """By place, for the parameters that have one."""
    return {place: parameter.default for place, parameter in enumerate(parameters) if parameter.default is not None}


def free_parameters(values_in_use: Sequence[Collection[int]]) -> list[int]:
    """The parameters in which some two grammars differ, given the values that each one takes. The others are *pinned*.

    A space of one grammar keeps them all, so as to have some.
    """
    free = [parameter for parameter, values in enumerate(values_in_use) if len({*values} - {SUSPENDED}) > 1]
    return free or list(range(len(values_in_use)))


def spell_settings(parameters: Sequence[Parameter], settings: Array) -> list[str]:
    """Each row as '010' or 'LLLN*N' where every value is one character, and otherwise as 'head=first,subject=null'."""
    brief = all(len(value) == 1 for parameter in parameters for value in parameter.values)
    columns = []
    for parameter, codes in zip(parameters, settings.T):
        label = "" if brief else f"{parameter.name}="
        spellings = [label + value for value in (*parameter.values, "*")]  # SUSPENDED picks the last
        columns.append(np.array(spellings, object)[codes])
    separator = "" if brief else ","
    return list(map(separator.join, zip(*columns)))


def setting_change(parameters: Sequence[Parameter], before: Array, after: Array) -> str:
    """A move in words, such as 'changing P3 to 1'."""
    changed = np.flatnonzero((before != after) & (before != SUSPENDED) & (after != SUSPENDED)).tolist()
    values = [f"{parameters[place].name} to {parameters[place].spell(after[place])}" for place in changed]
    return f"changing {listing(values, most=4)}"


def grammar_text(grammar: object) -> str:
    """A grammar as people type it. In a dict from parameters to values, None stands for a suspended one."""
    if not isinstance(grammar, Mapping):
        return str(grammar)
    return ",".join(f"{parameter}={'*' if value is None else value}" for parameter, value in grammar.items())


def read_setting(parameters: Sequence[Parameter], text: str) -> dict[int, int] | None:
    """The value that `text` fixes for each parameter that it names, or None if it is not a setting at all."""
    if "=" not in text:
        codes = [parameter.code(letter) for parameter, letter in zip(parameters, text)]
        fixed = {position: code for position, code in enumerate(codes) if code is not None}
        return fixed if len(fixed) == len(text) == len(parameters) else None
    fixed = {}
    for pair in filter(str.strip, text.split(",")):
        name, _, value = (part.strip() for part in pair.partition("="))
        position = find_parameter(parameters, name)
        parameter = parameters[position]
        code = parameter.code(value)
        if code is None:
            raise TriggerlabError(f"{parameter.name} can be {listing(parameter.values, last='or')}, not {value!r}.")
        if fixed.setdefault(position, code) != code:
            raise TriggerlabError(f"{text!r} gives {parameter.name} two values. Keep one.")
    return fixed


def written_out(parameters: Sequence[Parameter], text: str) -> str:
    """A theory's 'NS and not OPT' or 'NS,not OPT' as 'NS=yes,OPT=no'. Text that gives no values stays as it is."""
    parts = [part for part in map(str.strip, re.split(r",|\sand\s", text)) if part]
    names = {parameter.name.casefold() for parameter in parameters}
    if len(parts) == 1 and parts[0].removeprefix("not ").strip().casefold() not in names:
        return parts[0]
    return ",".join(part if "=" in part else _with_value(parameters, part) for part in parts)


def _with_value(parameters: Sequence[Parameter], text: str) -> str:
    """A bare name means the second of two values, and with `not` the first."""
    parameter = parameters[find_parameter(parameters, text.removeprefix("not ").strip())]
    if len(parameter.values) > 2:
        choices = listing([f"{parameter.name}={value}" for value in parameter.values], last="or")
        raise TriggerlabError(f"{parameter.name} has {len(parameter.values)} values. Say which: {choices}.")
    return f"{parameter.name}={parameter.values[0 if text.startswith('not ') else 1]}"
