"""Forms as people type them for a ranking space."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from triggerlab.grammars.rankings.escapes import in_letters
from triggerlab.grammars.rankings.tableaux import SILENCE

_ARROW = re.compile(r"\s*(?:->|→)\s*")


class FormNumbers(dict[str, int]):
    """Each form's number. A form is also found in Praat's escapes, with any arrow, or by an output that is unique."""

    def __init__(self, forms: Sequence[str], among: Sequence[str]) -> None:
        """`among` are all the forms of the tableaux, including those that never win."""
        super().__init__({form: number for number, form in enumerate(forms)})
        self._among = among

    def __missing__(self, form: str) -> int:
        return self._respelled[_plain(form)]

    def __contains__(self, form: object) -> bool:
        return super().__contains__(form) or (isinstance(form, str) and _plain(form) in self._respelled)

    def get(self, form: str, default: Any = None) -> Any:
        try:
            return self[form]
        except KeyError:
            return default

    @cached_property
    def _respelled(self) -> dict[str, int]:
        outputs = Counter(_output(form) for form in self._among)
        by_output = {_output(form): number for form, number in self.items() if outputs[_output(form)] == 1}
        return by_output | {_plain(form): number for form, number in self.items()}


def _plain(form: str) -> str:
    return " -> ".join(part or SILENCE for part in _ARROW.split(in_letters(form).strip()))


def _output(form: str) -> str:
    return _plain(form).partition(" -> ")[2] or _plain(form)
