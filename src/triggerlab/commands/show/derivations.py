"""What `show --derive` gives: the trees and steps by which a grammar makes its forms."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import polars as pl

from triggerlab.commands.shared.result import Result
from triggerlab.core.derivation import Derivation
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.listed import derivations_under
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.errors import TriggerlabError, counted, unknown
from triggerlab.views.document import Block, Note, Verbatim
from triggerlab.views.trees import bracketed, draw_derivation
from triggerlab.views.wording import grammar_phrase

_MOST_DRAWN = 20
_SAMPLE = 3
_DERIVATIONS_A_FRAME = 2_000


def derived(space: Space | RankingSpace, grammar: str | None, form: str | None, record: dict[str, Any]) -> Result:
    if isinstance(space, Space) and space.theory is None:
        raise TriggerlabError(
            f"{space.name} lists its forms and has no rules that derive them. Use --grammar or "
            "--form alone, or a built-in space such as v2."
        )
    if grammar is None:
        example = space.names[0] if isinstance(space, Space) else space.name_of(range(len(space.constraints)))
        raise TriggerlabError(f"--derive follows one grammar. Say which, as in --grammar {example!r}.")
    name, derive = _derivations_of(space, grammar)
    forms = space.language(grammar)
    if form is not None:
        forms = _meant(space, name, forms, form)
    return Derivations(title=f"In {space.name}, {name}", forms=forms, derive=derive, scenario=record)


def _derivations_of(space: Space | RankingSpace, grammar: str) -> tuple[str, Callable[[], Iterable[Derivation]]]:
    if isinstance(space, RankingSpace):
        ranking = space.find(grammar)
        return space.name_of(ranking), lambda: derivations_under(space, ranking)
    number, theory = space.find(grammar), space.theory
    assert theory is not None
    return grammar_phrase(space, number), lambda: theory.derivations(space.settings[number].tolist())


def _meant(space: Space | RankingSpace, grammar: str, language: list[str], text: str) -> list[str]:
    """The form that was typed or, where forms are ways to say a word, those of the word that was."""
    if text in language:
        return [text]
    if isinstance(space, RankingSpace):
        words = [space.tableaux.inputs[space.word_of[space.form_numbers[form]]] for form in language]
    else:
        words = [form.split()[0] for form in language] if space.word_of is not None else []
    if found := [form for form, word in zip(language, words) if word == text]:
        return found
    raise unknown(f"form of {grammar} spelled", text, language, "--grammar alone lists its forms.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Derivations(Result):
    """A row for each step of each derivation, with its trees in brackets."""

    title: str
    forms: list[str]
    derive: Callable[[], Iterable[Derivation]]

    def frames(self) -> Iterator[pl.DataFrame]:
        numbered = enumerate(self._of(self.forms), 1)
        while batch := list(islice(numbered, _DERIVATIONS_A_FRAME)):
            yield pl.DataFrame(
                {
                    "derivation": number,
                    "form": derivation.form,
                    "step": step,
                    "action": stage.action,
                    "trees": " ".join(map(bracketed, stage.trees)),
                }
                for number, derivation in batch
                for step, stage in enumerate(derivation.stages, 1)
            )

    def blocks(self) -> list[Block]:
        count = len(self.forms)
        chosen = self.forms
        if count > _MOST_DRAWN:
            chosen = [self.forms[(2 * part + 1) * count // (2 * _SAMPLE)] for part in range(_SAMPLE)]
        drawn: list[Block] = [Verbatim(draw_derivation(derivation)) for derivation in self._of(chosen)]
        if count == 1:
            return [f"{self.title} derives ‘{self.forms[0]}’ in {counted(len(drawn), 'way')}.", *drawn]
        if len(chosen) < count:
            drawn.append(
                Note(f"These are {len(chosen)} of them. --form chooses another, and --format csv gives them all.")
            )
        return [f"{self.title} derives {counted(count, 'form')}.", *drawn]

    def _of(self, forms: list[str]) -> Iterator[Derivation]:
        wanted = set(forms)
        return (derivation for derivation in self.derive() if derivation.form in wanted)
