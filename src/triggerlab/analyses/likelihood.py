"""The chance that a speaker of each grammar says each sentence of a corpus.

A sentence's chance is the sum, over the forms that could be spelled so, of the form's chance times that of the spelling.
A probabilistic theory whose forms are not listed is parsed instead.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack, vstack

from triggerlab.analyses.corpus import CorpusFit, fit_of_every_grammar, fit_to, theory_fit
from triggerlab.core.environment import Input
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_rules, is_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.lexicon import Reader, reader_of
from triggerlab.grammars.theory.probabilistic.inside import GRAMMARS_AT_ONCE, Parser, check_lengths
from triggerlab.grammars.theory.probabilistic.mcfg import mcfg_of
from triggerlab.grammars.theory.probabilistic.sums import DivergenceError, Equations
from triggerlab.support.arrays import Array, offsets_of, rows_of
from triggerlab.support.progress import measuring

MOST_PARSED = 2**12  # grammars. Of more, the best fit is found on decision diagrams, and only a few are scored

_SENTENCES_AT_ONCE = 2**14
_SENTENCES_SAMPLED = 200


def is_probabilistic(space: GrammarSpace) -> bool:
    return has_rules(space) and space.theory.written.is_probabilistic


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
        if likelihood and heard.sentences and has_rules(space) and space.theory.written.lexicon:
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
            fit = self._spelled_fit(text, exact) if text.is_spelled else fit_to(space, heard, exact)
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

    def _spelled_fit(self, text: "Text", exact: bool) -> CorpusFit:
        if not is_listed(self.space):
            return theory_fit(self.space, text.heard, exact, text.forms)
        spelling, _ = text.spelling(self.space.form_numbers)
        return fit_to(self.space, text.heard, exact, self.space.licensed @ spelling.astype(bool))

    def _log2_chances(self, text: "Text", fit: CorpusFit) -> Array:
        space, entries = self.space, (rows_of(fit.licensed.indptr), fit.licensed.indices)
        if not fit.licensed.nnz:
            return np.zeros(0)
        if has_diagrams(space) and is_probabilistic(space):
            return self._parse(text, [space.find(name) for name in fit.grammars])[entries]
        if is_listed(space):
            numbers, chances = space.form_numbers, _chances_in(space)
        else:
            numbers = {form: number for number, form in enumerate(sorted(set().union(*text.forms)))}
            languages = (chances_of_forms(space, name) for name in fit.grammars)
            chances = csr_array([[language.get(form, 0) for form in numbers] for language in languages])
        spelling, log2_scales = text.spelling(numbers)
        with np.errstate(divide="ignore"):  # a table may license a form at a weight of 0
            return np.log2((chances @ spelling).sorted_indices()[entries]) + log2_scales[fit.licensed.indices]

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
        """Where there is a lexicon it is, unless more of its tokens are known as the words of forms."""
        if not (has_rules(self.space) and self.space.theory.written.lexicon):
            return False
        sample = list(islice(self.heard.weights, _SENTENCES_SAMPLED))
        readers = (reader_of(self.space.theory.written, spelled=spelled) for spelled in (True, False))
        as_spelled, as_forms = (sum(len(reader.unknown_words(each)) for each in sample) for reader in readers)
        return as_spelled <= as_forms

    @cached_property
    def reader(self) -> Reader:
        if has_rules(self.space):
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

    def spelling(self, numbers: Mapping[str, int]) -> tuple[csc_array, Array]:
        """Forms x sentences: the chance of each spelling. Each column is scaled by the power of 2 that is given for it."""
        known = [{numbers[form]: each[form] for form in each if form in numbers} for each in self.forms]
        scales = np.array([max(each.values(), default=0.0) for each in known])
        offsets = offsets_of(np.array(list(map(len, known))))
        forms = np.fromiter((form for each in known for form in each), np.int64)
        log2_chances = np.fromiter((chance for each in known for chance in each.values()), float)
        entries = np.exp2(log2_chances - scales[rows_of(offsets)]), forms, offsets
        return csc_array(entries, shape=(len(numbers), len(known))), scales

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


def _chances_in(space: Space) -> csr_array:
    """Grammars x forms."""
    grammars = rows_of(space.licensed.indptr)
    weights = np.ones(len(grammars)) if space.weights is None else space.weights
    entries = weights / np.bincount(grammars, weights)[grammars], space.licensed.indices, space.licensed.indptr
    return csr_array(entries, shape=space.licensed.shape)
