"""A probabilistic theory as a weighted multiple context-free grammar (Seki et al. 1991), in which nothing moves.

A phrase with movers on their way out of it has several *components*: what is pronounced in place, and then each mover.
A rule says how its daughters' components are strung together into its own. The chart finds these rules: it is run on
one of the theory's rules at a time, with variables in place of the daughters. So it alone knows how things move.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.deriving.agenda import Step, run
from triggerlab.grammars.theory.deriving.chart import MOST_STRINGS, Chart, Context, Phrase
from triggerlab.grammars.theory.deriving.derivations import DerivationWriter
from triggerlab.grammars.theory.deriving.entries import Group, Piece, Shape, merge
from triggerlab.grammars.theory.deriving.semirings import Chances, Licensers
from triggerlab.grammars.theory.deriving.writers import only_words, tag, tags_in
from triggerlab.grammars.theory.limits import StringBudget
from triggerlab.grammars.theory.productions import Item, Production
from triggerlab.grammars.theory.sets.tables import BitTable
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.arrays import Array

ROOT = 0  # the category of whole sentences

_STRINGS_A_RULE = 10  # as long as reading one off takes
_VARIABLE = "\4"
_PART = re.compile(f"{_VARIABLE}([0-9]+) ([0-9]*) ([^{_VARIABLE}]*)")  # a column, and a component or else a word


class Category(NamedTuple):
    phrase: Phrase
    sites: tuple[str, ...]  # those that its movers are on their way to, in alphabetical order
    heard: tuple[bool, ...]  # for each component, whether anything is pronounced in it


class Part(NamedTuple):
    """A word, or one component of a daughter."""

    place: int  # the item's, in the rule as it is written
    component: int
    word: str = ""


class Rule(NamedTuple):
    mother: int
    daughters: dict[int, int]  # categories, by place
    components: tuple[tuple[Part, ...], ...]
    tags: tuple[str | int, ...]  # the derivation, as a `DerivationWriter` has it. A number is a daughter's place
    chance: int  # a row of `Mcfg.chances`


@dataclass(frozen=True, eq=False)
class Mcfg:
    """For some grammars at once. A category's rules stand together, in an order that no parameter bears on."""

    theory: WrittenTheory
    categories: list[Category]
    rules: list[Rule]
    chances: Array  # each different chance that a rule has x grammars
    writer: DerivationWriter

    def chances_in(self, grammar: int | Array) -> Array:
        """Each rule's."""
        return self.chances[:, grammar][self._rows]

    @cached_property
    def _rows(self) -> Array:
        return np.array([rule.chance for rule in self.rules], np.int64)


def mcfg_of(theory: WrittenTheory, settings: Sequence[Setting]) -> Mcfg:
    grammars = BitTable(theory, np.array(settings, np.int16))
    budget = StringBudget(theory.source, MOST_STRINGS, theory.how_to_shrink)
    semiring, writer = Chances(Licensers(grammars, grammars.everything, budget)), _VariableWriter(every=True)
    chart = _RuleChart(theory, semiring, writer, budget)
    rules = chart.find_rules()
    rows = {value: row for row, value in enumerate(dict.fromkeys(rule.chance for rule in rules))}
    chances = np.zeros((len(rows), len(settings)))
    for value, row in rows.items():
        for some, chance in semiring.cases(value):
            chances[row, grammars.members(some)] = chance
    rules = [rule._replace(chance=rows[rule.chance]) for rule in rules]
    return Mcfg(theory, list(chart.numbers), rules, chances, writer)


class _VariableWriter(DerivationWriter):
    def word(self, word: Item, silent: bool) -> str:
        return super().word(word, True) + ("" if silent else f"{_VARIABLE}{word.column}  {word.symbol}")


class _RuleChart(Chart):
    """A daughter stands for each category that its phrase is known to have. If it gains one, the rule runs again."""

    def __init__(
        self, theory: WrittenTheory, semiring: Chances[int], writer: DerivationWriter, budget: StringBudget
    ) -> None:
        super().__init__(theory, semiring, writer, None, False, budget)
        self.counts_words, self.takes_one_pass = False, True  # `longest` is left to the sums
        self.start = Phrase(theory.start, Context())
        self.numbers = {Category(Phrase("", Context()), (), (True,)): ROOT}
        self.categories_of: dict[Phrase, list[Category]] = {}
        self.values_of: dict[Phrase, list[int]] = {}  # those of its rules
        # A task is a phrase, and the position of one of its rules.
        self.waiting: dict[tuple[Phrase, int], None] = {}
        self.users: dict[Phrase, dict[tuple[Phrase, int], None]] = defaultdict(dict)
        self.task = self.start, 0

    def find_rules(self) -> list[Rule]:
        found: dict[tuple[Phrase, int], list[Rule]] = {}
        self._meet(self.start)
        while self.waiting:
            self.task, _ = self.waiting.popitem()
            found[self.task] = list(self._run(*self.task))
        categories = list(self.numbers)

        def order(position: int, rule: Rule) -> tuple[object, ...]:
            """The order of the words comes last, so that grammars which differ only in that make the same choices."""
            daughters = [(place, *_sort_key(categories[daughter])) for place, daughter in rule.daughters.items()]
            words = sorted(part for component in rule.components for part in component if part.word)
            tags = list(map(str, rule.tags))
            return rule.mother, position, daughters, words, sorted(tags), tags, rule.components

        placed = [(position, rule) for (_, position), rules in found.items() for rule in rules]
        return [*self._root_rules(), *(rule for _, rule in sorted(placed, key=lambda pair: order(*pair)))]

    def _root_rules(self) -> Iterator[Rule]:
        for heard in (False, True):
            if start := self.numbers.get(Category(self.start, (), (heard,))):
                yield Rule(ROOT, {0: start}, ((Part(0, 0),) * heard,), (0,), self.everywhere)

    def _meet(self, phrase: Phrase) -> None:
        if phrase not in self.categories_of:
            rules = self.theory.rules_of[phrase.symbol]
            self.categories_of[phrase], self.values_of[phrase] = [], self.semiring.of_rules(rules)
            for position, (rule, value) in enumerate(zip(rules, self.values_of[phrase])):
                if value and phrase.values in (None, rule.values):
                    self.waiting[phrase, position] = None

    def _run(self, phrase: Phrase, position: int) -> Iterator[Rule]:
        production, value = self.theory.rules_of[phrase.symbol][position], self.values_of[phrase][position]
        steps = list(self._rule(production, value, phrase.context))
        for shape, chance, pieces in run(Step(partial(merge, semiring=self.semiring), steps)):
            self.budget.spend(len(pieces) * _STRINGS_A_RULE)
            yield from (self._read_off(phrase, production, shape, piece, chance) for piece in pieces)

    def _read_off(self, phrase: Phrase, production: Production, shape: Shape, piece: Piece, chance: int) -> Rule:
        text, movers = piece
        place_of = {str(item.column): place for place, item in enumerate(production.items)}
        texts = [only_words(text), *(mover for _, mover in sorted(zip(shape.moving, movers)))]
        components = tuple(
            tuple(Part(place_of[column], int(component or 0), word) for column, component, word in _PART.findall(each))
            for each in texts
        )
        daughters: dict[int, int] = {}
        tags: list[str | int] = []
        for written in tags_in(text):
            if daughter := _PART.fullmatch(written):
                daughters[place_of[daughter[1]]] = int(daughter[2])
            tags.append(place_of[daughter[1]] if daughter else written)
        mother = Category(phrase, tuple(sorted(shape.moving)), tuple(map(bool, components)))
        if mother not in self.numbers:
            self.numbers[mother] = len(self.numbers)
            self.categories_of[phrase].append(mother)
            self.waiting = self.users[phrase] | self.waiting  # last of all, by when it may have gained more
        return Rule(self.numbers[mother], dict(sorted(daughters.items())), components, tuple(tags), chance)

    def _readings(self, item: Item, context: Context) -> list[Step]:
        self.item_steps.clear()  # two items with one symbol have different variables
        return super()._readings(item, context)

    def _daughter(self, item: Item, phrase: Phrase) -> Step:
        self._meet(phrase)
        self.users[phrase][self.task] = None
        variable, groups = f"{_VARIABLE}{item.column}", []
        for category in self.categories_of[phrase]:
            text, *movers = (f"{variable} {component} " * heard for component, heard in enumerate(category.heard))
            piece = tag(f"{variable} {self.numbers[category]} ") + text, tuple(movers)
            groups.append(Group(Shape(moving=category.sites), self.everywhere, [piece]))
        return Step(lambda: groups)


def _sort_key(category: Category) -> tuple[object, ...]:
    (_, (silent, silent_sites), values), sites, heard = category
    return sites, heard, values or (), silent, sorted(silent_sites)
