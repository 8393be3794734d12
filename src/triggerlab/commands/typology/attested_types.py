"""From --attested to types of language, each with its count and the grammars that it stands for."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from triggerlab.analyses.attested import Dominating, Licensing, SameLanguage, Type
from triggerlab.commands.shared.loading import DataFrame
from triggerlab.core.space import GrammarSpace
from triggerlab.formats.amounts import read_attested
from triggerlab.formats.sheets.frames import file_of
from triggerlab.grammars.capabilities import has_parameters, has_rules, has_tableaux, numbers_covering, words_of
from triggerlab.grammars.rankings.names import read_constraints
from triggerlab.grammars.theory.reading.conditions import typed_condition
from triggerlab.grammars.theory.reading.lines import plain_text
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, TriggerlabError, check_limits, unknown

AttestedLike: TypeAlias = str | os.PathLike[str] | DataFrame | Mapping[str, float]

MOST_TYPES = 1_000


class Attested(NamedTuple):
    source: str
    names: list[str]
    types: list[Type]
    counts: Array
    notices: list[str]


def read_types(space: GrammarSpace, attested: AttestedLike) -> Attested:
    """The rows of one type are added up, however it is spelled."""
    if isinstance(attested, Mapping):
        attested = pl.DataFrame({"type": list(map(str, attested)), "count": list(map(str, attested.values()))})
    rows = read_attested(Path(attested) if isinstance(attested, str | os.PathLike) else file_of(attested))
    texts, reader = rows.texts["type"], _TypeReader(space)
    check_limits(rows.source, [(len(set(texts)), MOST_TYPES, "types")], "Merge some of them.")

    meanings: dict[str, Type] = {}
    names: dict[Type, str] = {}
    counts: dict[Type, float] = {}
    for text, count, number in zip(texts, rows.amounts.tolist(), rows.numbers.tolist()):
        try:
            each = meanings[text] = meanings.get(text) or reader.read(text)
        except TooLargeError:
            raise
        except TriggerlabError as error:
            problem = f"{text!r} is no form, condition or grammar of {space.name}. {error}"
            raise TriggerlabError(f"{rows.source}, row {number}: {problem}") from None
        names.setdefault(each, each.form if isinstance(each, Licensing) else text)
        counts[each] = counts.get(each, 0) + count
    if not any(counts.values()):
        raise TriggerlabError(f"No type in {rows.source} has a count above 0. Add one.")
    if len(counts) < 2:
        raise TriggerlabError(f"{rows.source} has one type, so every prediction fits it. Add its rivals, even with 0.")
    return Attested(rows.source, list(names.values()), list(names), np.array(list(counts.values())), rows.notices)


class _TypeReader:
    def __init__(self, space: GrammarSpace) -> None:
        self.space = space

    def read(self, text: str) -> Type:
        """A string of the space's words that no grammar licenses is still a form, unless it is something else."""
        if has_tableaux(self.space):
            return self._among_rankings(text)
        if has_rules(self.space):
            text = self.space.theory.written.features.spell_form(plain_text(text))
        if text in numbers_covering(self.space, [text]):
            return Licensing(text)
        try:
            return self._condition_or_grammar(text)
        except TriggerlabError:
            words = [self._spelling(word) for word in text.split()]
            if all(words):
                return Licensing(" ".join(words))
            if any(words):
                raise unknown("word", text.split()[words.index("")], self._words) from None
            raise

    def _condition_or_grammar(self, text: str) -> Type:
        assert has_parameters(self.space)
        try:
            theory = self.space.theory.written.text if has_rules(self.space) else ""
            return typed_condition(text.replace(",", " and "), self.space.parameters, theory)
        except TriggerlabError:
            if not self._names_a_grammar(text):
                if get_close_matches(text, self.space.aliases, cutoff=0.8):
                    raise unknown("grammar", text, self.space.aliases) from None
                raise
        return SameLanguage(self.space.find(text))

    def _names_a_grammar(self, text: str) -> bool:
        """`find` would also take a few values, and fill in the rest."""
        assert has_parameters(self.space)
        mentioned = {word.casefold() for word in text.replace(",", " ").replace("=", " ").split()}
        if " but with " not in text and any(each.name.casefold() in mentioned for each in self.space.parameters):
            return False
        try:
            self.space.find(text)
        except TriggerlabError:
            return False
        return True

    def _among_rankings(self, text: str) -> Type:
        assert has_tableaux(self.space)
        rankings = self.space.rankings
        if text in rankings.form_numbers:
            return Licensing(rankings.forms[rankings.form_numbers[text]])
        if not any(mark in text for mark in (">>", "≫", ",")):
            raise unknown("form", text, rankings.forms, "A condition is written as A>>B and C>>D.")
        chains = [read_constraints(rankings.tableaux, part) for part in text.split(" and ")]
        if min(map(len, chains)) < 2:
            raise TriggerlabError("A condition is written as A>>B and C>>D.")
        if len(chains) == 1 and len(chains[0]) == len(rankings.constraints):
            return SameLanguage(self.space.find(text))
        return Dominating(tuple(sorted({pair for chain in chains for pair in pairwise(chain)})))

    def _spelling(self, word: str) -> str:
        """Empty if the space has no such word. A theory's words may take marks, as in V[+fin]."""
        is_known = word in self._words or word.partition("[+")[0] in self._words
        return word if is_known else self._folded.get(word.casefold(), "")

    @cached_property
    def _words(self) -> set[str]:
        return set(words_of(self.space))

    @cached_property
    def _folded(self) -> dict[str, str]:
        """The words that only one spelling has in any letter case."""
        spellings: dict[str, list[str]] = {}
        for word in self._words:
            spellings.setdefault(word.casefold(), []).append(word)
        return {folded: words[0] for folded, words in spellings.items() if len(words) == 1}
