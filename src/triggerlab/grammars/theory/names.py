"""A theory's grammars as people type and read them. The spellings are the same whether or not it is listed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triggerlab.core.parameters import (
    SUSPENDED,
    SUSPENDED_MARKS,
    read_setting,
    spell_settings,
    unsuspended,
    written_out,
)
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.reading.lines import plain_text
from triggerlab.grammars.theory.written import WrittenTheory, complete_setting
from triggerlab.support.errors import TriggerlabError

_DIGITS = "0123456789*"  # SUSPENDED picks the last
_NUMBER = re.compile("0|[1-9][0-9]{0,999}")
_POSITIONS = {str(position): position for position in range(10)} | dict.fromkeys(SUSPENDED_MARKS, SUSPENDED)


@dataclass(frozen=True, eq=False)
class GrammarNames:
    written: WrittenTheory

    def values_in(self, text: str) -> dict[int, int] | None:
        """The values that a name, '0110*', a number or 'NS,head=last' fixes, or None if the text is none of these."""
        text, parameters = plain_text(text), self.written.parameters
        if named := self._named(text) or self._described(text):
            if objection := self.written.objection(named):
                raise self.illegal(text, objection)
            return dict(enumerate(named))
        return (
            read_setting(parameters, written_out(parameters, text))
            or self._values_by_position(text)
            or self._values_by_number(text)
        )

    def completed(self, fixed: Mapping[int, int]) -> Setting:
        """As in the file, the parameters that are left out have their defaults or first values, or are suspended."""
        return self.written.completed(fixed)

    def illegal(self, text: str, objection: str) -> TriggerlabError:
        return TriggerlabError(
            f"{text!r} is not a legal grammar of {self.written.source}: {objection}. Change its values."
        )

    def spell(self, setting: Sequence[int]) -> str:
        """One character a parameter, where that is possible: the value itself, or else its position."""
        parameters = self.written.parameters
        if self._spells_by_position:
            digits = "".join(_DIGITS[value] for value in setting)
            misread = self._has_digits_in_values and read_setting(parameters, digits)
            if not misread or tuple(misread.values()) == tuple(setting):
                return digits
        return spell_settings(parameters, np.array([setting]))[0]

    def spells_another(self, name: str) -> bool:
        """Whether a name in the file is also what `spell` calls another legal grammar."""
        fixed = read_setting(self.written.parameters, name) or self._values_by_position(name)
        if not fixed:
            return False
        other = self.completed(fixed)
        return other != self._named(name) and not self.written.objection(other) and self.spell(other) == name

    def _values_by_position(self, text: str) -> dict[int, int] | None:
        """The values in '0110*', where each digit is the position of a value among its parameter's."""
        parameters = self.written.parameters
        if not self._spells_by_position or len(text) != len(parameters) or not set(text) <= _POSITIONS.keys():
            return None
        codes = [_POSITIONS[digit] for digit in text]
        in_range = all(code < len(parameter.values) for code, parameter in zip(codes, parameters))
        return dict(enumerate(codes)) if in_range else None

    def _values_by_number(self, text: str) -> dict[int, int] | None:
        """The values of the grammar that `number grammars` calls this."""
        if not (self.written.numbered and _NUMBER.fullmatch(text)):
            return None
        number, marked = int(text), {}
        for place, parameter in reversed(list(enumerate(self.written.parameters))):
            number, digit = divmod(number, len(parameter.values))
            if digit:
                marked[place] = digit
        setting = complete_setting(self.written.applies, [0] * len(self.written.parameters), marked)
        return None if number or self.written.objection(setting) else dict(enumerate(setting))

    def _described(self, text: str) -> Setting | None:
        """The grammar that output calls 'english but with NS=yes'."""
        name, _, values = text.partition(" but with ")
        parameters, model = self.written.parameters, self._named(name) if values else None
        if not model or not (changes := read_setting(parameters, written_out(parameters, values))):
            return None
        setting = [changes.get(place, value) for place, value in enumerate(unsuspended(parameters, model))]
        for place, applies in enumerate(self.written.applies):
            if place not in changes and not applies.holds(setting):
                setting[place] = SUSPENDED
        return tuple(setting)

    def _named(self, text: str) -> Setting | None:
        named = {grammar.name: grammar.setting for grammar in self.written.named}
        alike = {setting for name, setting in named.items() if name.casefold() == text.casefold()}
        return named.get(text) or (alike.pop() if len(alike) == 1 else None)

    @cached_property
    def _spells_by_position(self) -> bool:
        values = [parameter.values for parameter in self.written.parameters]
        return max(map(len, values)) < len(_DIGITS) and any(len(value) > 1 for each in values for value in each)

    @cached_property
    def _has_digits_in_values(self) -> bool:
        return any(value[0].isdecimal() for parameter in self.written.parameters for value in parameter.values)
