"""Speakers who never use some phrases or words, as in Lightfoot's (1991) question of learning from main clauses.

Their grammars are whole, and so is the space. Only what they say is less.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from triggerlab.core.environment import Input, OwnSpeech
from triggerlab.core.space import Grammar
from triggerlab.grammars.capabilities import has_diagrams, has_rules, is_listed, numbers_covering, words_of
from triggerlab.grammars.listed.space import Space, licensing
from triggerlab.grammars.theory.deriving.languages import WORDLESS
from triggerlab.grammars.theory.listing import listed_space
from triggerlab.grammars.theory.productions import Item
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.grammars.unshown import words_in
from triggerlab.support.arrays import Mask
from triggerlab.support.errors import TriggerlabError, counted, listing, unknown

_NO_RULES = "never said"  # no name in a file has a space, so no rule has this symbol


@dataclass(frozen=True, eq=False)
class SpeakersWithout:
    space: Any
    symbols: tuple[str, ...]
    _speech: dict[Grammar, OwnSpeech | None] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        in_forms = _with_parts(words_of(self.space))
        in_rules = _symbols_of(self.space.theory.written) if has_rules(self.space) else set()
        for symbol in self.symbols:
            if symbol not in in_forms and symbol not in in_rules:
                kind = "phrase or word" if in_rules else "word"
                raise unknown(f"{kind} of {self.space.name} called", symbol, sorted(in_forms | in_rules))
        if in_rules and self.space.theory.written.alternatives[0].name in self.symbols:
            raise self._silence(f"No grammar of {self.space.name} has a form")

    @property
    def phrase(self) -> str:
        return f"without {listing(self.symbols, last='or', most=len(self.symbols))}"

    @cached_property
    def spoken(self) -> Any:
        """The same grammars, with only what these speakers say. If they are listed, the forms keep their numbers."""
        space = self.space
        if has_diagrams(space):
            return replace(space, theory=RuleTheory(_theory_without(space.theory.written, self.symbols)))
        if not is_listed(space):
            return space
        derived = space
        if has_rules(space):
            try:
                derived = listed_space(RuleTheory(_theory_without(space.theory.written, self.symbols)), space.name)
            except TriggerlabError:  # the whole theory was listed, so a part of it can fail only by being empty
                raise self._silence(f"No grammar of {space.name} has a form") from None
        return _renumbered(derived, space, np.array([self.may_say(form) for form in derived.forms]))

    def may_say(self, form: str) -> bool:
        """Whether it has none of the words. A mark such as [+WH] counts alone, and so does the word that bears it."""
        if not any(word in form for word in self._unsaid):
            return True
        return self._unsaid.isdisjoint(_with_parts(form.split()))

    def is_silent(self, grammar: Grammar) -> bool:
        """Whether its speakers have nothing left to say."""
        return self._own_speech(grammar) is None

    def speech_of(self, grammar: Grammar) -> OwnSpeech:
        if speech := self._own_speech(grammar):
            return speech
        raise self._silence(f"{self._name_of(grammar)} has no form", ", or name the targets that you mean")

    def part_of(self, heard: Input) -> Input:
        """Of forms that were heard, those that have none of the words and that some grammar can derive without."""
        kept = {form: weight for form, weight in heard.weights.items() if self.may_say(form)}
        if has_rules(self.space):
            known, sayable = numbers_covering(self.space, kept), self._sayable(kept)
            kept = {form: weight for form, weight in kept.items() if form in sayable or form not in known}
        if not any(kept.values()):
            raise self._silence(f"{heard.source} has no form")
        lost = 1 - sum(kept.values()) / sum(heard.weights.values())
        count = counted(len(heard.weights) - len(kept), "form")
        note = f"{heard.note} --without leaves out {count} of {heard.source}, or {lost:.1%} of it.".strip()
        parses = {pair: weight for pair, weight in heard.parses.items() if pair[0] in kept}
        return Input(kept, f"{heard.source} {self.phrase}", note, heard.vocabulary, parses)

    def _own_speech(self, grammar: Grammar) -> OwnSpeech | None:
        if grammar not in self._speech:
            weights = speech_weights(self.spoken, self._name_of(grammar))
            said = {form: weight for form, weight in weights.items() if self.may_say(form)}
            self._speech[grammar] = OwnSpeech(said, f"the target's forms {self.phrase}") if any(said.values()) else None
        return self._speech[grammar]

    def _name_of(self, grammar: Grammar) -> str:
        return self.space.names[grammar] if isinstance(grammar, int) else self.space.name_of(grammar)

    @cached_property
    def _unsaid(self) -> frozenset[str]:
        """The symbols, and the words that stand only inside them, as a complementiser does in an embedded clause."""
        if not has_rules(self.space):
            return frozenset(self.symbols)
        whole = self.space.theory.written
        return frozenset(_words_said(whole) - _words_said(_theory_without(whole, self.symbols))).union(
            _with_parts(words_of(self.space)).intersection(self.symbols)
        )

    def _sayable(self, forms: Iterable[str]) -> set[str]:
        if has_diagrams(self.space):
            return set(self.spoken.licensed_among(forms))
        return {self.space.forms[form] for form in np.unique(self.spoken.licensed.indices).tolist()}

    def _silence(self, subject: str, other_fix: str = "") -> TriggerlabError:
        return TriggerlabError(f"{subject} {self.phrase}, so nothing would be heard. Leave out less{other_fix}.")


def speech_weights(space: Any, name: str) -> dict[str, float]:
    """What a speaker of this grammar says."""
    if has_diagrams(space):
        return {form: float(weight) for form, weight in space.weighted_language(space.find(name)).items()}
    if not is_listed(space) or space.weights is None:
        return dict.fromkeys(space.language(name), 1.0)
    grammar = space.find(name)
    forms = [space.forms[form] for form in space.forms_of(grammar).tolist()]
    return dict(zip(forms, space.weights[space.entries_of(grammar)].tolist()))


def _theory_without(theory: WrittenTheory, symbols: Sequence[str]) -> WrittenTheory:
    """Each such item becomes a phrase that has no rule. A derivation that needs it fails, and no other changes."""

    def changed(item: Item) -> Item:
        if _names_of(item).isdisjoint(symbols):
            return item
        return replace(item, symbol=_NO_RULES, is_phrase=True)

    rules = tuple(replace(rule, items=tuple(map(changed, rule.items))) for rule in theory.rules)
    return replace(theory, rules=rules)


def _names_of(item: Item) -> set[str]:
    return {item.name} if item.is_phrase else _with_parts([item.symbol])


def _symbols_of(theory: WrittenTheory) -> set[str]:
    return {name for rule in theory.rules for name in {rule.name}.union(*map(_names_of, rule.items))}


def _words_said(theory: WrittenTheory) -> set[str]:
    items = (item for symbol in theory.bottom_up for rule in theory.rules_of[symbol] for item in rule.items)
    return _with_parts(item.symbol for item in items if not item.is_phrase)


def _with_parts(words: Iterable[str]) -> set[str]:
    return {part for word in set(words) - {""} for part in (word, *words_in(word))}


def _renumbered(derived: Space, space: Space, is_said: Mask) -> Space:
    """The forms of `derived` that are said, under their numbers in `space`, which may show fewer words."""
    numbers, shown = space.form_numbers, {*words_in(" ".join(space.forms))}

    def number_of(form: str) -> int:
        if form not in numbers:
            form = " ".join(word for word in words_in(form) if word in shown).replace(" [", "[") or WORDLESS
        return numbers[form]

    pairs = derived.licensed.tocoo()
    kept = is_said[pairs.col]
    rows, columns = pairs.row[kept], np.array(list(map(number_of, derived.forms)))[pairs.col[kept]]
    used = (np.ones(pairs.nnz) if derived.weights is None else derived.weights)[kept]
    shape = len(space), len(space.forms)
    weights = csr_array((used, (rows, columns)), shape=shape).data
    licensed = licensing(rows, columns, shape)
    return replace(space, theory=derived.theory, licensed=licensed, weights=weights if (weights != 1).any() else None)
