"""What `show --derive` gives: the trees and steps by which a grammar makes its forms."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from triggerlab.commands.show.result import ShowResult, own_spelling, shown_licensing
from triggerlab.core.derivation import Derivation
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import HasRules, has_diagrams, has_parses, has_rules, has_tableaux, is_listed
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.listed import derivations_under
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted
from triggerlab.views.document import Block, DrawnDerivation, Note, Verbatim
from triggerlab.views.labels import labels_in
from triggerlab.views.panels import Panels
from triggerlab.views.trees.text import bracketed, draw_derivation, with_chains
from triggerlab.views.wording import grammar_phrase

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_DRAWN = 20
_MOST_TREES = 40
_SAMPLE = 3
_DERIVATIONS_A_FRAME = 2_000


class _Deriver(NamedTuple):
    """One grammar."""

    name: str
    derivations: Callable[[list[str]], Iterable[Derivation]]  # at least those of these forms
    word_of: Callable[[str], str | None]  # where forms are ways to say a word


def shown_derivations(space: GrammarSpace, grammar: str | None, form: str | None, record: dict[str, Any]) -> ShowResult:
    if not has_parses(space) and not has_tableaux(space):
        raise TriggerlabError(
            f"{space.name} lists its forms and has no rules that derive them. "
            "Use --grammar or --form alone, or a built-in space such as v2."
        )
    if grammar is None:
        raise TriggerlabError(f'--derive follows one grammar. Say which, as in --grammar "{space.example}".')
    if has_rules(space):
        return _by_written_rules(space, grammar, form, record)
    if has_tableaux(space) and not is_listed(space):
        deriver = _by_tableaux(space.rankings, grammar)
    else:
        deriver = _by_rules(as_listed(space), grammar)
    language = space.language(grammar)
    forms = (
        language
        if form is None
        else _forms_meant(deriver, language, form) or _forms_meant(deriver, language, own_spelling(space, form))
    )
    if form is not None and not forms:
        return shown_licensing(space, deriver.name, language, record)
    title = f"In {space.name}, {deriver.name}"
    has_trees = not has_tableaux(space)
    return Derivations(title=title, forms=forms, derive=deriver.derivations, has_trees=has_trees, scenario=record)


def _by_written_rules(space: HasRules, grammar: str, form: str | None, record: dict[str, Any]) -> ShowResult:
    if has_diagrams(space):
        setting = space.find(grammar)
        name = labels_in(space).phrase(space.name_of(setting))
    else:
        listed = as_listed(space)
        setting = listed.settings[listed.find(grammar)].tolist()
        name = grammar_phrase(listed, listed.find(grammar))
    forms = space.language(grammar) if form is None else [form]
    if not forms:
        raise TriggerlabError(f"In {space.name}, {name} has no forms to derive. Choose another grammar, or add rules.")
    if form is not None and not space.theory.licenses(setting, form):
        from triggerlab.commands.show.conditions import shown_rejection

        return shown_rejection(space, name, setting, record)
    derive = partial(space.theory.derivations, setting)
    derive_once = partial(space.theory.derivations, setting, every=False)
    title = f"In {space.name}, {name}"
    return Derivations(title=title, forms=forms, derive=derive, derive_once=derive_once, scenario=record)


def _by_tableaux(space: RankingSpace, grammar: str) -> _Deriver:
    ranking = space.find(grammar)
    return _Deriver(
        name=space.name_of(ranking),
        derivations=lambda forms: derivations_under(space, ranking),
        word_of=lambda form: space.tableaux.inputs[space.word_of[space.form_numbers[form]]],
    )


def _by_rules(space: Space, grammar: str) -> _Deriver:
    number, theory = space.find(grammar), space.theory
    assert theory is not None
    return _Deriver(
        name=grammar_phrase(space, number),
        derivations=lambda forms: theory.derivations(space.settings[number].tolist()),
        word_of=lambda form: None if space.word_of is None else form.split()[0],
    )


def _forms_meant(deriver: _Deriver, language: list[str], text: str) -> list[str]:
    """The form that was typed or, where forms are ways to say a word, those of the word that was."""
    if text in language:
        return [text]
    return [form for form in language if deriver.word_of(form) == text]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Derivations(ShowResult):
    """A row for each step of each derivation, with its trees in brackets."""

    title: str
    forms: list[str]
    derive: Callable[[list[str]], Iterable[Derivation]]
    derive_once: Callable[[list[str]], Iterable[Derivation]] | None = None  # one way for each form
    has_trees: bool = True  # a ranking's steps are lists of candidates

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
                    "needs": "; ".join(stage.reasons),
                    "indexed_trees": " ".join(map(bracketed, with_chains(stage.trees))),
                }
                for number, derivation in batch
                for step, stage in enumerate(derivation.stages, 1)
            )

    def blocks(self) -> list[Block]:
        try:
            return self._every_way()
        except TooLargeError:
            if self.derive_once is None or len(self.forms) > 1:
                raise
            [derivation] = self.derive_once(self.forms)
            opening = f"{self.title} derives ‘{derivation.form}’ in too many ways to count. This is one of them."
            return [opening, self._drawn(derivation)]

    def plot(self, ax: Panels = None) -> "Figure":
        """The last tree of each derivation that is shown, with an arrow for each movement."""
        from triggerlab.views.trees.figure import derivations_figure

        if not self.has_trees:
            raise TriggerlabError("A ranking chooses among candidates, and builds no tree to draw. Use --tableaux.")
        blocks = self.blocks()
        drawn = [block.derivation for block in blocks if isinstance(block, DrawnDerivation)]
        is_part = any(isinstance(block, Note) for block in blocks)
        return derivations_figure(ax, drawn, f"{blocks[0]} Only some are drawn." if is_part else "")

    def _drawn(self, derivation: Derivation) -> Block:
        return DrawnDerivation(derivation) if self.has_trees else Verbatim(draw_derivation(derivation))

    def _every_way(self) -> list[Block]:
        count = len(self.forms)
        chosen = self.forms
        if count > _MOST_DRAWN:
            chosen = [self.forms[(2 * part + 1) * count // (2 * _SAMPLE)] for part in range(_SAMPLE)]
        derivations = self._of(chosen)
        drawn = list(map(self._drawn, islice(derivations, _MOST_TREES)))
        ways = len(drawn) + sum(1 for _ in derivations)
        if ways > len(drawn):
            drawn.append(Note(f"These are {len(drawn)} of {ways:,} derivations. --format csv gives them all."))
        if count == 1:
            return [f"{self.title} derives ‘{self.forms[0]}’ in {counted(ways, 'way')}.", *drawn]
        if len(chosen) < count:
            drawn.append(
                Note(f"These are {len(chosen)} of them. --form chooses another, and --format csv gives them all.")
            )
        return [f"{self.title} derives {counted(count, 'form')}.", *drawn]

    def _of(self, forms: list[str]) -> Iterator[Derivation]:
        wanted = set(forms)
        return (derivation for derivation in self.derive(forms) if derivation.form in wanted)
