"""What all of `show`'s results share, and the plainest of them: whether a form is licensed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, ClassVar, TextIO

import polars as pl

from triggerlab.commands.shared.result import Result
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_rules
from triggerlab.grammars.theory.judgements import is_licensed_without_bounds
from triggerlab.grammars.theory.reading.misspellings import strange_word
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.views.document import Block, Note
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

THEORY = "theory"
_MOST_COMPARED = 20_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShowResult(Result):
    """Where the space has a theory file, that file can be written out."""

    theory_text: str | None = None

    endings: ClassVar[dict[str, str]] = {**Result.endings, ".theory": THEORY}

    def plot(self, ax: Panels = None) -> "Figure":
        raise TriggerlabError("Only a derivation has a figure. Give a --grammar and a --form that it licenses.")

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format != THEORY:
            super().write(stream, format)
        elif self.theory_text is None:
            raise TriggerlabError(
                f"{self.scenario['space']} is not written as rules, so it has no theory file. "
                "To save its languages, use --forms -o FILE.csv."
            )
        else:
            stream.write(self.theory_text)

    @property
    def _lines_at_fault(self) -> list[int]:
        return []

    def _repr_html_(self) -> str:
        """What is said of a whole theory comes with its text."""
        if self.theory_text is None or self.scenario.get("grammar") or self.scenario.get("form"):
            return super()._repr_html_()
        from triggerlab.views.highlighting import theory_html
        from triggerlab.views.markup import folded, without_mathjax

        lines = folded("The theory, line by line", theory_html(self.theory_text, self._lines_at_fault))
        return super()._repr_html_() + without_mathjax(lines)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownAnswer(ShowResult):
    answer: str
    rows: pl.DataFrame
    advice: str = ""

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.rows

    def blocks(self) -> list[Block]:
        return [self.answer, Note(self.advice)] if self.advice else [self.answer]


def shown_unlicensed(
    space: GrammarSpace, rows: pl.DataFrame, others: Sequence[str], record: dict[str, Any]
) -> ShowResult:
    """For a form that no grammar licenses. It may be a slip for one of the `others`."""
    answer = f"No grammar of {space.name} licenses ‘{record['form']}’."
    return ShownAnswer(answer=answer, rows=rows, advice=advice_on(space, record["form"], others), scenario=record)


def shown_licensing(space: GrammarSpace, grammar: str, language: Sequence[str], record: dict[str, Any]) -> ShowResult:
    """Whether one grammar licenses the form, in a space that has no rules to say why."""
    form = own_spelling(space, record["form"])
    rows = pl.DataFrame({"grammar": [record["grammar"]], "licensed": [form in language], "form": [form]})
    if form not in space.form_numbers:
        return shown_unlicensed(space, rows, language, record)
    verb = "licenses" if form in language else "does not license"
    advice = "--form alone gives the grammars that do." if form not in language else ""
    return ShownAnswer(answer=f"In {space.name}, {grammar} {verb} ‘{form}’.", rows=rows, advice=advice, scenario=record)


def own_spelling(space: GrammarSpace, form: str) -> str:
    """As the space spells it, since a form of tableaux may be typed in several ways."""
    return space.forms[space.form_numbers[form]] if form in space.form_numbers else form


def advice_on(space: GrammarSpace, form: str, others: Sequence[str]) -> str:
    """A word that is unknown, a bound that is passed, or else the forms that are close."""
    if has_rules(space) and (problem := strange_word(space.theory.written, form)):
        return problem
    if has_rules(space) and is_licensed_without_bounds(space.theory, form):
        return f"Some grammar would, but for {space.theory.written.bounds}."
    close = [f"‘{each}’" for each in get_close_matches(form, others[:_MOST_COMPARED])]
    return f"Did you mean {listing(close, last='or')}?" if close else ""
