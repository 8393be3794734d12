"""How every kind of space numbers its forms."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING


class NumberedForms:
    if TYPE_CHECKING:

        @property
        def forms(self) -> Sequence[str]: ...

    @property
    def outside(self) -> int:
        """The form number that stands for every form that is not in the space."""
        return len(self.forms)

    @cached_property
    def form_numbers(self) -> dict[str, int]:
        return {form: number for number, form in enumerate(self.forms)}

    def spell_form(self, form: int) -> str:
        return "(outside the space)" if form == self.outside else self.forms[form]
