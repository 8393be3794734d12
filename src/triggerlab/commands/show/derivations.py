"""What `show --derive` gives: the trees and steps by which a grammar makes its forms."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from triggerlab.commands.shared.result import Result
from triggerlab.core.derivation import Derivation
from triggerlab.core.space import GrammarSpace
from triggerlab.spaces.capabilities import has_parses, has_tableaux, is_listed
from triggerlab.spaces.kinds import as_listed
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


class _Deriver(NamedTuple):
    """One grammar."""

    name: str
    derivations: Callable[[], Iterable[Derivation]]
    word_of: Callable[[str], str | None]  # where forms are ways to say a word


def derived(space: GrammarSpace, grammar: str | None, form: str | None, record: dict[str, Any]) -> Result:
    if not has_parses(space) and not has_tableaux(space):
        raise TriggerlabError(
            f"{space.name} lists its forms and has no rules that derive them. "
            "Use --grammar or --form alone, or a built-in space such as v2."
        )
    if grammar is None:
        raise TriggerlabError(f'--derive follows one grammar. Say which, as in --grammar "{_example(space)}".')
    if has_tableaux(space) and not is_listed(space):
        deriver = _by_tableaux(space.rankings, grammar)
    else:
        deriver = _by_rules(as_listed(space), grammar)
    forms = space.language(grammar)
    if form is not None:
        forms = _meant(deriver, forms, form)
    title = f"In {space.name}, {deriver.name}"
    return Derivations(title=title, forms=forms, derive=deriver.derivations, scenario=record)


def _example(space: GrammarSpace) -> str:
    if has_tableaux(space):
        return space.rankings.name_of(range(len(space.rankings.constraints)))
    return as_listed(space).names[0]


def _by_tableaux(space: RankingSpace, grammar: str) -> _Deriver:
    ranking = space.find(grammar)
    return _Deriver(
        name=space.name_of(ranking),
        derivations=lambda: derivations_under(space, ranking),
        word_of=lambda form: space.tableaux.inputs[space.word_of[space.form_numbers[form]]],
    )


def _by_rules(space: Space, grammar: str) -> _Deriver:
    number, theory = space.find(grammar), space.theory
    assert theory is not None
    return _Deriver(
        name=grammar_phrase(space, number),
        derivations=lambda: theory.derivations(space.settings[number].tolist()),
        word_of=lambda form: None if space.word_of is None else form.split()[0],
    )


def _meant(deriver: _Deriver, language: list[str], text: str) -> list[str]:
    """The form that was typed or, where forms are ways to say a word, those of the word that was."""
    if text in language:
        return [text]
    if found := [form for form in language if deriver.word_of(form) == text]:
        return found
    raise unknown(f"form of {deriver.name} spelled", text, language, "--grammar alone lists its forms.")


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
