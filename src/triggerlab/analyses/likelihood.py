"""The chance that a speaker of each grammar says each sentence of a corpus.

A sentence's chance is the sum, over the forms that could be spelled so, of the form's chance times that of the
spelling. A probabilistic theory whose forms are not listed is parsed instead.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from triggerlab.analyses.corpus import CorpusFit, fit_of_every_grammar, fit_to, theory_fit
from triggerlab.core.environment import Input
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_rules, is_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.deriving.languages import language_of
from triggerlab.grammars.theory.deriving.semirings import Weight
from triggerlab.grammars.theory.lexicon import Reader, reader_of
from triggerlab.grammars.theory.probabilistic.inside import GRAMMARS_AT_ONCE, Parser, check_lengths
from triggerlab.grammars.theory.probabilistic.mcfg import mcfg_of
from triggerlab.grammars.theory.probabilistic.sums import DivergenceError, Equations
from triggerlab.support.arrays import Array, rows_of
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import measuring, tracked

MOST_PARSED = 2**12  # grammars. Of more, the best fit is found on decision diagrams
MOST_COMPARED = 2**8  # grammars that tie there. Of more, only one is scored

_SENTENCES_AT_ONCE = 2**14
_SENTENCES_SAMPLED = 200


def is_probabilistic(space: GrammarSpace) -> bool:
    return has_rules(space) and space.theory.written.is_probabilistic


def check_has_chances(space: GrammarSpace) -> None:
    if has_diagrams(space) and space.theory.written.is_infinite and not is_probabilistic(space):
        why = space.theory.written.why_infinite()
        raise TooLargeError(f"{why} Or add the line `probabilistic`, which gives each of their sentences a chance.")


def chances_of_forms(space: GrammarSpace, grammar: str) -> dict[str, float]:
    """A grammar's language, if that can be listed, with the chance of each form."""
    weights: Mapping[str, float]
    if has_diagrams(space):
        weights = {form: float(weight) for form, weight in space.weighted_language(space.find(grammar)).items()}
    elif is_listed(space) and space.weights is not None:
        weights = dict(zip(space.language(grammar), space.weights[space.entries_of(space.find(grammar))].tolist()))
    else:
        weights = dict.fromkeys(space.language(grammar), 1.0)
    total = sum(weights.values())
    return {form: weight / total for form, weight in weights.items()}


class Scorer:
    """Fits corpora to one space. They may be of forms, or be spelled by its lexicon."""

    def __init__(self, space: Any) -> None:
        self.space = space
        self._parsers: dict[tuple[bool, tuple[Setting, ...]], list[Parser]] = {}

    def fit(self, heard: Input, *, likelihood: bool, exact: bool) -> CorpusFit:
        space = self.space
        if likelihood:
            check_has_chances(space)
            if heard.sentences and has_rules(space) and space.theory.written.lexicon:
                heard = Input(heard.sentences, heard.source)
        text = Text(space, heard)
        fit = None
        if has_diagrams(space) and is_probabilistic(space) and space.size <= MOST_PARSED:
            try:
                fit = self._parsed_fit(text, exact)
            except DivergenceError:  # its sentences are licensed all the same
                if likelihood:
                    raise
        if fit is None:
            fit = self._coverage(text, exact, best_shown=MOST_COMPARED if likelihood else 1)
        if not likelihood:
            fit = replace(fit, log2_chances=None)
        elif fit.log2_chances is None:
            fit = replace(fit, log2_chances=self._log2_chances(text, fit))
        as_forms = text.as_forms() if text.is_spelled and is_listed(space) else None
        return replace(fit, as_forms=as_forms, unknown=text.unknown_words(np.flatnonzero(fit.unlicensed)))

    def _parsed_fit(self, text: "Text", exact: bool) -> CorpusFit:
        settings = sorted(self.space.sets.each(self.space.sets.legal))
        scores = self._parse(text, settings)
        licensed = csr_array((np.ones(scores.nnz, bool), scores.indices, scores.indptr), shape=scores.shape)
        names = [self.space.name_of(setting) for setting in settings]
        named = {row: name for row, name in enumerate(names) if name in self.space.aliases}
        fit = fit_of_every_grammar(text.heard, names, licensed, named, np.array(settings), exact)
        return replace(fit, log2_chances=scores.data)

    def _coverage(self, text: "Text", exact: bool, best_shown: int) -> CorpusFit:
        space = self.space
        if has_diagrams(space):
            return theory_fit(space, text.heard, exact, text.forms, best_shown)
        if not text.is_spelled:
            return fit_to(space, text.heard, exact)
        forms, sentences, _ = text.spellings(space.form_numbers)
        spells = csr_array((np.ones(len(forms), bool), (forms, sentences)), shape=(len(space.forms), len(text.forms)))
        return fit_to(space, text.heard, exact, space.licensed @ spells)

    def _log2_chances(self, text: "Text", fit: CorpusFit) -> Array:
        """For each entry of `fit.licensed`."""
        space, grammars, sentences = self.space, rows_of(fit.licensed.indptr), fit.licensed.indices
        if not fit.licensed.nnz:
            return np.zeros(0)
        if has_diagrams(space) and is_probabilistic(space):
            return self._parse(text, [space.find(name) for name in fit.grammars])[grammars, sentences]
        if is_listed(space):
            numbers, of_forms = space.form_numbers, _listed_log2_chances(space)
        else:
            numbers = {form: number for number, form in enumerate(set().union(*text.forms))}
            of_forms = _derived_log2_chances(space, fit.grammars, numbers)
        forms, spelled, of_spellings = text.spellings(numbers)
        terms = of_forms.tocsc()[:, forms].tocoo()  # grammars x spellings
        count = fit.licensed.shape[1]
        entries = (grammars * count + sentences).searchsorted(terms.row.astype(np.int64) * count + spelled[terms.col])
        sums = np.full(len(sentences), -np.inf)
        np.logaddexp2.at(sums, entries, terms.data + of_spellings[terms.col])
        return sums

    def _parse(self, text: "Text", settings: Sequence[Setting]) -> csr_array:
        """Grammars x sentences: log2 of the chance, with an entry just where the grammar licenses the sentence."""
        sentences = list(text.heard.weights)
        check_lengths(sentences, text.heard.source)
        if (key := (text.is_spelled, tuple(settings))) not in self._parsers:
            equations = Equations(mcfg_of(self.space.theory.written, settings))
            names, grammars = list(map(self.space.name_of, settings)), range(len(settings))
            batches = [slice(first, first + GRAMMARS_AT_ONCE) for first in grammars[::GRAMMARS_AT_ONCE]]
            self._parsers = {key: [Parser(equations, grammars[each], names[each], text.reader) for each in batches]}
        blocks = []
        with measuring("Parsing", len(sentences) * len(self._parsers[key])) as meter:
            for parser in self._parsers[key]:
                row = []
                for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
                    scores = parser.log2_chances(sentences[first : first + _SENTENCES_AT_ONCE]).T
                    entries = np.nonzero(np.isfinite(scores))
                    row.append(csr_array((scores[entries], entries), shape=scores.shape))
                    meter.advance(scores.shape[1])
                blocks.append(hstack(row, format="csr"))
        return csr_array(vstack(blocks, format="csr"))


@dataclass(frozen=True, eq=False)
class Text:
    """A corpus, as the words of some space."""

    space: Any
    heard: Input

    @cached_property
    def is_spelled(self) -> bool:
        """Where there is a lexicon it is, unless a treebank gave it or more of its tokens are the words of forms."""
        if self.heard.vocabulary is not None or not (has_rules(self.space) and self.space.theory.written.lexicon):
            return False
        sample = list(islice(self.heard.weights, _SENTENCES_SAMPLED))
        readers = (reader_of(self.space.theory.written, spelled=spelled) for spelled in (True, False))
        as_spelled, as_forms = (sum(len(reader.unknown_words(each)) for each in sample) for reader in readers)
        return as_spelled <= as_forms

    @cached_property
    def reader(self) -> Reader:
        has_lost_marks = self.heard.vocabulary is not None and is_listed(self.space)  # which its rules still have
        if has_rules(self.space) and not has_lost_marks:
            return reader_of(self.space.theory.written, spelled=self.is_spelled)
        return Reader({}, {word for form in self.space.forms for word in form.split()}.__contains__, [])

    @cached_property
    def forms(self) -> list[dict[str, float]]:
        """For each sentence, the forms that could be spelled so, each with log2 of the chance of that."""
        if not self.is_spelled:
            return [{form: 0.0} for form in self.heard.weights]
        if not is_listed(self.space):
            return [self.reader.forms(sentence) for sentence in self.heard.weights]
        listed = sorted(self.space.forms)

        def could_begin(words: str) -> bool:
            place = bisect_left(listed, words)
            return place < len(listed) and listed[place].startswith(words)

        return [self.reader.forms(sentence, could_begin) for sentence in self.heard.weights]

    def spellings(self, numbers: Mapping[str, int]) -> tuple[Array, Array, Array]:
        """Each numbered form, with each sentence that could spell it, and log2 of the chance of that spelling."""
        found = [
            (numbers[form], sentence, chance)
            for sentence, forms in enumerate(self.forms)
            for form, chance in forms.items()
            if form in numbers
        ]
        forms, sentences, chances = np.array(found).reshape(-1, 3).T
        return forms.astype(np.int64), sentences.astype(np.int64), chances

    def as_forms(self) -> Input:
        """What a learner hears. A sentence that could be several forms is shared equally among them."""
        weights: dict[str, float] = defaultdict(float)
        for (sentence, weight), forms in zip(self.heard.weights.items(), self.forms):
            known = [form for form in forms if form in self.space.form_numbers] or [sentence]
            for form in known:
                weights[form] += weight / len(known)
        return Input(dict(weights), self.heard.source)

    def unknown_words(self, sentences: Array) -> dict[int, list[str]]:
        """For those of these sentences that have any."""
        texts = list(self.heard.weights)
        found = {number: self.reader.unknown_words(texts[number]) for number in sentences.tolist()}
        return {number: words for number, words in found.items() if words}


def _listed_log2_chances(space: Space) -> csr_array:
    """Grammars x forms."""
    grammars = rows_of(space.licensed.indptr)
    weights = np.ones(len(grammars)) if space.weights is None else space.weights
    with np.errstate(divide="ignore"):  # a table may license a form at a weight of 0
        chances = np.log2(weights) - np.log2(np.bincount(grammars, weights))[grammars]
    if written := space.theory.written if has_rules(space) else None:
        for grammar in np.unique(grammars[weights < np.finfo(float).tiny]).tolist():  # floats have lost their digits
            language = _log2_shares(language_of(written, tuple(space.settings[grammar].tolist())))
            chances[space.entries_of(grammar)] = [language[form] for form in space.language(space.names[grammar])]
    return csr_array((chances, space.licensed.indices, space.licensed.indptr), shape=space.licensed.shape)


def _derived_log2_chances(space: GrammarSpace, names: Sequence[str], numbers: Mapping[str, int]) -> csr_array:
    """Some grammars x some forms, in a space that is not listed."""
    entries = []
    for grammar, name in tracked(enumerate(names), len(names), "Scoring"):
        weights = (
            space.weighted_language(space.find(name)) if has_diagrams(space) else dict.fromkeys(space.language(name), 1)
        )
        entries += [
            (chance, grammar, numbers[form]) for form, chance in _log2_shares(weights).items() if form in numbers
        ]
    chances, grammars, forms = zip(*entries)
    return csr_array((chances, (grammars, forms)), shape=(len(names), len(numbers)))


def _log2_shares(weights: Mapping[str, Weight]) -> dict[str, float]:
    """From exact weights, which may be too small for floats."""
    total = Fraction(sum(weights.values()))
    shares = {weight: weight / total for weight in set(weights.values())}
    logs = {weight: math.log2(share.numerator) - math.log2(share.denominator) for weight, share in shares.items()}
    return {form: logs[weight] for form, weight in weights.items()}
