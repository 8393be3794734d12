"""Drawing a probabilistic theory's sentences from the top down.

A phrase takes each rule in proportion to the sum of all the derivations that begin with it. So no draw fails, and every
sentence has just its chance. Under `longest`, the number of words is drawn first, and is shared out on the way down.

Each phrase has a seed of its own, which comes from its mother's and from its place in the rule as it is written. What
is drawn thus does not depend on the order of the words, and a phrase can be drawn again for each of its components.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.deriving.writers import tag
from triggerlab.grammars.theory.lexicon import Words
from triggerlab.grammars.theory.probabilistic.mcfg import ROOT, Mcfg, Rule, mcfg_of
from triggerlab.grammars.theory.probabilistic.sums import MOST_MEAN_PHRASES, Equations, Sums
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.alias_tables import position_of
from triggerlab.support.arrays import Array, offsets_of
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.kernels import helper, kernel
from triggerlab.support.streams import as_uniform, seed_word

MOST_WORDS = 2**22  # in a sentence that is drawn

_TAGS, _IN_PLACE = 0, 1  # a rule's templates. Those of its movers follow
_WORD = -1  # in place of a category
_STEPS_A_SENTENCE = 500


class _Templates(NamedTuple):
    """What is the same in all grammars. A template is a list of parts."""

    first: Array  # each rule's first template
    offsets: Array  # where each template's parts begin
    parts: Array  # for each: a category and one of its templates, or _WORD and which; its place; which daughter it is
    term_of: Array  # each rule's
    daughters: Array  # each term's


class _Choices(NamedTuple):
    """What one grammar has of its own."""

    offsets: Array  # where each category's rules begin
    rules: Array
    totals: Array  # words x those rules: running totals of their sums, within each category
    lengths: Array  # running totals for the number of words in a sentence
    of_category: Array
    of_daughters: Array


class Drawer:
    """For some grammars of a theory, which go by their position."""

    def __init__(self, theory: WrittenTheory, settings: Sequence[Setting], names: Sequence[str]) -> None:
        self.mcfg, self.settings, self.names = mcfg_of(theory, settings), settings, names
        self.equations = Equations(self.mcfg)
        self._mothers = np.array([rule.mother for rule in self.mcfg.rules], np.int64)
        self._last: tuple[int, _Choices] | None = None

    def sums(self, grammar: int) -> Sums:
        """A grammar whose sentences cannot be drawn, though it has some, is refused."""
        sums = self.equations.sums(grammar, self.names[grammar])
        if sums.total and not self.equations.longest and sums.mean_uses is None:
            raise TriggerlabError(
                f"The sentences of grammar {self.names[grammar]} of {self.mcfg.theory.source} have no finite mean "
                f"length, or one of over {MOST_MEAN_PHRASES:,} phrases. Lower the weight of the rules that recur, or "
                f"{self.mcfg.theory.add} a line such as `longest 50`."
            )
        return sums

    def mean_words(self, grammar: int) -> float:
        sums = self.sums(grammar)
        if self.equations.longest:
            return float(sums.of_category[ROOT] @ np.arange(self.equations.longest + 1)) / sums.total
        return float(self.equations.words @ sums.mean_uses)  # type: ignore[operator]

    def words(self, grammar: int, seeds: Array) -> Words:
        """The sentence for each seed."""
        return self._draw(grammar, seeds, _IN_PLACE).with_marks_joined()

    def derivations(self, grammar: int, seeds: Array) -> list[str]:
        """Those of the same sentences, as `mcfg.writer` reads them."""
        tags = self._draw(grammar, seeds, _TAGS)
        texts = np.array([tag(each) for each in tags.vocabulary], object)[tags.numbers]
        return ["".join(texts[first:end]) for first, end in pairwise(tags.offsets.tolist())]

    def _draw(self, grammar: int, seeds: Array, template: int) -> Words:
        if self._last is None or self._last[0] != grammar:
            self._last = grammar, self._choices(grammar)
        (templates, vocabularies), choices = self._templates, self._last[1]
        draw = _draw_sentences.for_work(len(seeds) * _STEPS_A_SENTENCE)
        offsets, done = np.zeros(len(seeds) + 1, np.int64), 0
        numbers, word_seeds = np.empty(16 * len(seeds) + 256, np.int32), np.empty(16 * len(seeds) + 256, np.uint64)
        while (done := draw(templates, choices, template, seeds, done, offsets, numbers, word_seeds)) < len(seeds):
            if len(numbers) - offsets[done] > MOST_WORDS:
                raise TooLargeError(
                    f"Grammar {self.names[grammar]} of {self.mcfg.theory.source} drew a sentence of over "
                    f"{MOST_WORDS:,} words. To bound them, {self.mcfg.theory.add} a line such as `longest 200`."
                )
            numbers, word_seeds = np.tile(numbers, 2), np.tile(word_seeds, 2)
        return Words(vocabularies[template], numbers[: offsets[-1]], word_seeds[: offsets[-1]], offsets)

    def _choices(self, grammar: int) -> _Choices:
        sums, chances = self.sums(grammar), self.mcfg.chances_in(grammar)
        rules = np.flatnonzero(chances * sums.weights[self.equations.term_of])
        offsets = offsets_of(np.bincount(self._mothers[rules], minlength=self.equations.size))
        totals = np.ascontiguousarray(sums.of_daughters[self.equations.term_of[rules], 0].T * chances[rules])
        for first, end in pairwise(np.unique(offsets).tolist()):
            totals[:, first:end] = totals[:, first:end].cumsum(axis=1)
        return _Choices(offsets, rules, totals, sums.of_category[ROOT].cumsum(), sums.of_category, sums.of_daughters)

    @cached_property
    def _templates(self) -> tuple[_Templates, tuple[list[str], list[str]]]:
        return _templates_of(self.mcfg, self.equations)


def _templates_of(mcfg: Mcfg, equations: Equations) -> tuple[_Templates, tuple[list[str], list[str]]]:
    """With the tags and the words that they number."""
    tags: dict[str, int] = {}
    words: dict[str, int] = {}

    def daughter(rule: Rule, place: int, template: int) -> tuple[int, ...]:
        return rule.daughters[place], template, place, list(rule.daughters).index(place)

    def literal(text: str, numbers: dict[str, int], place: int = 0) -> tuple[int, ...]:
        return _WORD, numbers.setdefault(text, len(numbers)), place, 0

    templates = []
    for rule in mcfg.rules:
        templates.append(
            [daughter(rule, each, _TAGS) if isinstance(each, int) else literal(each, tags) for each in rule.tags]
        )
        templates += [
            [
                literal(word, words, place) if word else daughter(rule, place, _IN_PLACE + part)
                for place, part, word in parts
            ]
            for parts in rule.components
        ]
    first = offsets_of(np.array([1 + len(rule.components) for rule in mcfg.rules]))
    offsets = offsets_of(np.array([len(template) for template in templates]))
    parts = np.array([part for template in templates for part in template], np.int64)
    return _Templates(first, offsets, parts, equations.term_of, equations.daughters), (list(tags), list(words))


@kernel
def _draw_sentences(
    templates: _Templates,
    choices: _Choices,
    wanted: int,
    seeds: Array,
    done: int,
    offsets: Array,
    numbers: Array,
    word_seeds: Array,
) -> int:
    """Carry on until all are drawn or there is no more room, and return how many are done."""
    room, counts_words = len(numbers), len(choices.lengths) > 1
    stack, stack_seeds = np.empty((room, 3), np.int64), np.empty(room, np.uint64)
    sizes = np.zeros(templates.daughters.shape[1], np.int64)
    for sentence in range(done, len(seeds)):
        size = position_of(choices.lengths, as_uniform(seed_word(seeds[sentence], 0, 1)))
        stack[0, 0], stack[0, 1], stack[0, 2], stack_seeds[0] = ROOT, wanted, size, seeds[sentence]
        height, written = 1, offsets[sentence]
        while height:
            height -= 1
            category, which, size, seed = stack[height, 0], stack[height, 1], stack[height, 2], stack_seeds[height]
            if category == _WORD:
                numbers[written], word_seeds[written] = which, seed
                written += 1
                continue
            first, end = choices.offsets[category], choices.offsets[category + 1]
            rule = choices.rules[first + position_of(choices.totals[size, first:end], as_uniform(seed))]
            if counts_words:
                _share_out(templates, choices, templates.term_of[rule], size, seed, sizes)
            template = templates.first[rule] + which
            first, end = templates.offsets[template], templates.offsets[template + 1]
            if written + height + end - first > room:
                return sentence
            for part in range(end - 1, first - 1, -1):
                stack[height, 0], stack[height, 1] = templates.parts[part, 0], templates.parts[part, 1]
                stack[height, 2] = sizes[templates.parts[part, 3]]
                stack_seeds[height] = seed_word(seed, templates.parts[part, 2], 0)
                height += 1
        offsets[sentence + 1] = written
    return len(seeds)


@helper
def _share_out(templates: _Templates, choices: _Choices, term: int, words: int, seed: Any, sizes: Array) -> None:
    """Give each of a term's daughters its number of words."""
    for place in range(len(sizes)):
        daughter = templates.daughters[term, place]
        point = as_uniform(seed_word(seed, place, 2)) * choices.of_daughters[term, place, words]
        for size in range(words + 1):
            weight = choices.of_category[daughter, size] * choices.of_daughters[term, place + 1, words - size]
            if weight > 0:  # rounding may carry the point past the last size that is possible
                sizes[place] = size
            point -= weight
            if point < 0:
                break
        words -= sizes[place]
