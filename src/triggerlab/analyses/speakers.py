"""Speakers, who say a sentence for each seed: what a learner hears, as text.

A sentence's seed depends on its number and on nothing else. So a longer corpus begins with a shorter one, and all
grammars make the same choices as far as their rules allow.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
import polars as pl

from triggerlab.core.derivation import Tree
from triggerlab.grammars.theory.deriving.derivations import surface_trees
from triggerlab.grammars.theory.lexicon import Speller
from triggerlab.grammars.theory.probabilistic.drawing import Drawer
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.streams import as_uniform, seed_words

FORM, SENTENCE, TREE = "form", "sentence", "tree"

_MOST_REDRAWS = 10_000


class Speaker(Protocol):
    def say(self, seeds: Array, columns: Collection[str]) -> pl.DataFrame:
        """A row for each seed, with those of FORM, SENTENCE and TREE that are asked for, in that order."""


def seeds_of(key: np.uint64, first: int, end: int) -> Array:
    """Those of the sentences with these numbers."""
    return seed_words(key, np.arange(first, end), 0)


def pick(totals: Array, seeds: Array, purpose: int) -> Array:
    """A position for each seed, given running totals of weights. Picks for different purposes are independent."""
    return totals[:-1].searchsorted(as_uniform(seed_words(seeds, purpose, 3)) * totals[-1], side="right")


class FormSpeaker:
    """It has a list of forms. Those with the same words stand together, so other word orders get the same words."""

    def __init__(
        self, weights: Mapping[str, float], speller: Speller, trees_of: Callable[[list[str]], Mapping[str, str]]
    ) -> None:
        heard = pl.DataFrame({FORM: list(weights), "weight": np.fromiter(weights.values(), float)})
        heard = heard.filter(pl.col("weight") > 0).sort(pl.col(FORM).str.split(" ").list.sort().list.join(" "), FORM)
        self.forms, self._totals = heard[FORM], heard["weight"].to_numpy().cumsum()
        self._speller, self._trees_of = speller, trees_of
        self._trees: dict[str, str | None] = {}

    def choose(self, seeds: Array) -> pl.Series:
        return self.forms.gather(pick(self._totals, seeds, 0))

    def say(self, seeds: Array, columns: Collection[str]) -> pl.DataFrame:
        forms = self.choose(seeds)
        said = {FORM: forms, SENTENCE: self._speller.spell_forms(forms, seeds) if SENTENCE in columns else forms}
        if TREE in columns:
            if new := [form for form in forms.unique() if form not in self._trees]:
                self._trees |= dict.fromkeys(new) | dict(self._trees_of(new))
            said[TREE] = pl.Series([self._trees[form] for form in forms], dtype=pl.String)
        return pl.DataFrame({name: column for name, column in said.items() if name in columns})


@dataclass(frozen=True, eq=False)
class RuleSpeaker:
    """It has one grammar of a probabilistic theory."""

    drawer: Drawer
    grammar: int
    speller: Speller

    def say(self, seeds: Array, columns: Collection[str]) -> pl.DataFrame:
        words, said = self.drawer.words(self.grammar, seeds), {}
        if FORM in columns:
            said[FORM] = Speller({}).spell(words)
        if SENTENCE in columns:
            said[SENTENCE] = said[FORM] if said and not self.speller.lexicon else self.speller.spell(words)
        if TREE in columns:
            tree_of = cache(self._tree_of)
            said[TREE] = pl.Series(list(map(tree_of, self.drawer.derivations(self.grammar, seeds))), dtype=pl.String)
        return pl.DataFrame(said)

    def _tree_of(self, derivation: str) -> str:
        mcfg = self.drawer.mcfg
        return in_brackets(surface_trees(mcfg.theory, self.drawer.settings[self.grammar], mcfg.writer, derivation))


@dataclass(frozen=True, eq=False)
class Community:
    """Each sentence comes from one of some speakers. A community within another needs a `purpose` of its own."""

    speakers: Sequence[Speaker]
    shares: Sequence[float]
    purpose: int

    def say(self, seeds: Array, columns: Collection[str]) -> pl.DataFrame:
        chosen = pick(np.cumsum(self.shares), seeds, self.purpose)
        said = [self.speakers[speaker].say(seeds[chosen == speaker], columns) for speaker in np.unique(chosen).tolist()]
        return pl.concat(said)[chosen.argsort(kind="stable").argsort()]


@dataclass(frozen=True, eq=False)
class ForeignSpeaker:
    """It tries again until it has a form that the target does not license."""

    speaker: Speaker
    are_licensed: Callable[[list[str]], Mask]
    refusal: TriggerlabError

    def say(self, seeds: Array, columns: Collection[str]) -> pl.DataFrame:
        seeds, waiting, in_vain = seeds.copy(), np.arange(len(seeds)), 0
        while in_vain < _MOST_REDRAWS:
            tried = len(waiting)
            waiting = waiting[self.are_licensed(self.speaker.say(seeds[waiting], [FORM])[FORM].to_list())]
            if not len(waiting):
                return self.speaker.say(seeds, columns)
            in_vain = in_vain + tried if len(waiting) == tried else 0
            seeds[waiting] = seed_words(seeds[waiting], 1, 1)
        raise self.refusal


def in_brackets(trees: Sequence[Tree]) -> str:
    """As in the Penn Treebank, since a word's marks have square brackets."""
    return " ".join(map(_in_brackets, trees))


def _in_brackets(tree: Tree) -> str:
    label = tree.label.replace("(", "-LRB-").replace(")", "-RRB-").replace(" ", "_")
    return f"({label} {in_brackets(tree.children)})" if tree.children else label
