"""The one algorithm: build each string bottom-up, together with the grammars that derive it.

Its uses differ only in what they give it.

- With all the grammars as its universe, it finds every form and its licensers.
- With one grammar, it finds that grammar's language.
- Told to keep only the pieces of some wanted forms, it finds all the grammars that license each, however many.

A writer can put tags into the strings, so that trees and derivations come out of it too. This file says what each
rule makes of its items, as a network of steps, which `agenda.py` then takes in order.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from itertools import combinations, groupby, product
from math import factorial
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from triggerlab.grammars.theory.conditions import ALWAYS, NEVER, And, GrammarSet, Not, Or, ParameterCondition, Universe
from triggerlab.grammars.theory.deriving.agenda import RecursivePhrase, RepeatedJoin, Step, run
from triggerlab.grammars.theory.deriving.entries import NOTHING, Group, Joiner, Shape, by_shape, merge
from triggerlab.grammars.theory.deriving.filters import Filter
from triggerlab.grammars.theory.deriving.landing import Sites, fill_holes, moving_on
from triggerlab.grammars.theory.deriving.semirings import Chances, HeaviestWeights, Licensers, Semiring, Weight
from triggerlab.grammars.theory.deriving.writers import FormWriter, Hole
from triggerlab.grammars.theory.limits import StringBudget
from triggerlab.grammars.theory.productions import Item, Movement, Production, Values
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing

MOST_STRINGS = 6_000_000  # built on the way, in all
_STRINGS_A_STEP = 10  # as long as setting one up takes

Set = TypeVar("Set", bound=GrammarSet)
Readings: TypeAlias = list[Step]  # together they make all that can stand in an item's place


class Derived(NamedTuple, Generic[Set]):
    """Whole strings, with all the grammars that give each of them this weight."""

    texts: list[str]
    grammars: Set
    weight: Weight


def derive(
    theory: WrittenTheory,
    universe: Universe[Set],
    *,
    among: Set | None = None,
    wanted: Filter | None = None,
    others: bool = False,
    weighted: bool = False,
    writer: FormWriter | None = None,
    most_strings: int | None = None,
) -> list[Derived[Set]]:
    """Every string that some grammar derives, `among` these.

    `wanted` says which pieces to keep. With `others`, the rest are not dropped, but all become one string.
    If `weighted`, a string has the weight of its heaviest derivation or, in a probabilistic theory, their sum.
    """
    if not theory.rules:
        return []
    if theory.is_infinite and (wanted is None or others):
        raise TooLargeError(theory.why_infinite())
    budget = StringBudget(theory.source, most_strings or MOST_STRINGS, theory.how_to_shrink)
    sets = Licensers(universe, universe.everything if among is None else among, budget)
    semiring: Semiring[Set] = sets
    if weighted and theory.is_weighted:
        semiring = Chances(sets) if theory.is_probabilistic else HeaviestWeights(sets)
    with _collector_paused():
        groups = Chart(theory, semiring, writer or FormWriter(), wanted, others, budget).sentences()
        texts = ([text for text, _ in group.pieces] for group in groups)
        return [Derived(each, *case) for each, group in zip(texts, groups) for case in semiring.cases(group.value)]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A chart has millions of tuples. Searching them for cycles would take a third of the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


class Context(NamedTuple):
    """Where a phrase is pronounced, or would be."""

    silent: bool = False
    silent_sites: frozenset[str] = frozenset()  # those above it from which a mover would not be heard

    def inside(self, item: Item) -> "Context":
        return Context(self.silent or item.silent, self.silent_sites)


class Phrase(NamedTuple):
    symbol: str
    context: Context
    values: Values | None = None  # if given, only the nodes that have just these


class Chart:
    def __init__(
        self,
        theory: WrittenTheory,
        semiring: Semiring[Any],
        writer: FormWriter,
        wanted: Filter | None,
        others: bool,
        budget: StringBudget,
    ) -> None:
        self.theory, self.semiring, self.writer, self.budget = theory, semiring, writer, budget
        self.is_filtered = wanted is not None
        bounds = [theory.longest, wanted.most_words if wanted and theory.is_recursive and not others else None]
        most_words = min((bound for bound in bounds if bound is not None), default=None)
        self.counts_words = most_words is not None
        self.takes_one_pass = not (self.counts_words or theory.is_recursive)
        self.joiner = Joiner(semiring, wanted, others, most_words or 0, budget)
        self.sites = Sites(theory)
        self.everywhere = semiring.where(ALWAYS)
        self.phrases: dict[Phrase, Step] = {}
        self.without_rules: list[Phrase] = []  # those whose steps are still to be set up
        self.rule_steps: dict[tuple[str, Context], list[list[Step]]] = {}
        self.item_steps: dict[tuple[Any, ...], Readings] = {}

    def sentences(self) -> list[Group]:
        start = self._phrase(Phrase(self.theory.start, Context()))
        for phrase in self.without_rules:
            rules = self.theory.rules_of[phrase.symbol]
            for rule, steps in zip(rules, self._rules(phrase.symbol, phrase.context)):
                if phrase.values in (None, rule.values):
                    self.phrases[phrase].arguments[0].extend(steps)
        groups = [group for group in run(start) if not group.shape.moving]
        for step in self.phrases.values():  # so that what the steps hold is freed at once, though they form cycles
            step.arguments[0].clear()
        for steps_by_key in self.phrases, self.rule_steps, self.item_steps:
            steps_by_key.clear()
        if self.takes_one_pass:
            return groups
        return merge((Group(Shape(), value, pieces) for _, value, pieces in groups), self.semiring)

    # Phrases and rules

    def _phrase(self, phrase: Phrase) -> Step:
        if phrase not in self.phrases:
            function: Callable[..., Any] = partial(merge, semiring=self.semiring)
            if self.theory.is_recursive:
                function = RecursivePhrase(
                    phrase,
                    self.semiring,
                    self.writer,
                    counts_words=self.counts_words,
                    is_filtered=self.is_filtered,
                    refusal=partial(self._wordless_cycle, phrase.symbol),
                )
            self.phrases[phrase] = Step(function, [])
            self.without_rules.append(phrase)
        return self.phrases[phrase]

    def _rules(self, symbol: str, context: Context) -> list[list[Step]]:
        """For each of a symbol's rules, the steps that make its phrases."""
        if (symbol, context) not in self.rule_steps:
            rules = self.theory.rules_of[symbol]
            values = self.semiring.of_rules(rules)
            steps = [list(self._rule(rule, value, context)) if value else [] for rule, value in zip(rules, values)]
            self.rule_steps[symbol, context] = steps
        return self.rule_steps[symbol, context]

    def _rule(self, rule: Production, value: int, outer: Context) -> Iterator[Step]:
        could_go_on = _ShapeTest(self.sites.could_land, rule).__getitem__
        could_finish = _ShapeTest(self.sites.can_fill, rule).__getitem__
        for sites, context in self._site_choices(rule, outer):
            readings = [sites[item.site] if item.site else self._readings(item, context) for item in rule.items]
            self.budget.spend(len(readings) * _STRINGS_A_STEP)
            join = partial(self._join, len(readings), could_go_on, could_finish)
            sequences = self._orders(rule, value, readings, join)
            yield Step(partial(self._finish, rule, could_finish), sequences)

    def _orders(self, rule: Production, value: int, readings: list[Readings], join: Callable[..., Step]) -> list[Step]:
        """The rule's items side by side, in each order that some grammar gives them."""
        count, where, times = len(readings), self.semiring.where, self.semiring.times
        if count == 1 or rule.reversal == rule.any_order == NEVER:
            return [self._sequence(value, readings, join)]
        fixed = times(value, where(Not(rule.any_order)))
        orders = [
            (times(fixed, where(Not(rule.reversal))), readings),
            (times(fixed, where(rule.reversal)), readings[::-1]),
        ]
        steps = [self._sequence(part, ordered, join) for part, ordered in orders if part]
        share = Fraction(1, factorial(count)) if self.semiring.counts_repeats else 1
        if free := times(value, where(rule.any_order, share)):
            # The orders of some items are those of all but one, and then that one.
            made: dict[tuple[int, ...], list[Step]] = {}
            for first in range(count):
                made[first,] = [Step(partial(self._scale, free), readings[first])]
            for size in range(2, count + 1):
                self.budget.spend(count * size * _STRINGS_A_STEP)
                for some in combinations(range(count), size):
                    rests = {last: tuple(each for each in some if each != last) for last in some}
                    made[some] = [join(size, made[rest], readings[last]) for last, rest in rests.items()]
            steps += made[tuple(range(count))]
        return steps

    def _sequence(self, value: int, readings: list[Readings], join: Callable[..., Step]) -> Step:
        step = Step(partial(self._scale, value), readings[0])
        for size, following in enumerate(readings[1:], 2):
            step = join(size, [step], following)
        return step

    def _join(
        self,
        count: int,
        could_go_on: Callable[[Shape], bool],
        could_finish: Callable[[Shape], bool],
        size: int,
        lefts: list[Step],
        rights: list[Step],
    ) -> Step:
        """The step that adds one more of a rule's `count` items, to make `size` of them."""
        could_succeed, semiring = could_finish if size == count else could_go_on, self.semiring
        join: Callable[..., Any] = partial(self.joiner.join, could_succeed=could_succeed)
        if not self.takes_one_pass:
            join = RepeatedJoin(self.joiner, could_succeed)

        def step(firsts: list[Group], seconds: list[Group]) -> Iterator[Group]:
            could_repeat = size > 2  # before that, no piece can have been made twice
            return join(by_shape(merge(firsts, semiring) if could_repeat else firsts), by_shape(seconds))

        return Step(step, lefts, rights)

    def _scale(self, factor: int, groups: list[Group]) -> list[Group]:
        if factor == self.everywhere:
            return groups
        times = self.semiring.times
        return [Group(shape, scaled, pieces) for shape, value, pieces in groups if (scaled := times(factor, value))]

    def _finish(self, rule: Production, could_finish: Callable[[Shape], bool], groups: list[Group]) -> Iterator[Group]:
        """The finished phrases, with the rule's own landing sites filled."""
        keep, writer, times = self.joiner.keep, self.writer, self.semiring.times
        for shape, alike in groupby(groups, attrgetter("shape")):
            if not could_finish(shape):
                continue
            holes = shape.holes
            finished = shape._replace(moving=moving_on(shape), holes=()) if holes else shape
            is_left = len(shape.moving) > len(holes) and rule.barrier != NEVER  # by something, and not from a site
            unblocked = self.semiring.where(Not(rule.barrier)) if is_left else self.everywhere
            for _, value, pieces in alike:
                if is_left and not (value := times(value, unblocked)):
                    continue
                if holes:
                    pieces = keep(fill_holes(shape, pieces, writer))
                if writer.writes_phrases:
                    pieces = keep(
                        [(each, movers) for text, movers in pieces for each in writer.phrase(rule, text, holes)]
                    )
                if pieces:
                    yield Group(finished, value, pieces)

    # Landing sites

    def _site_choices(self, rule: Production, outer: Context) -> Iterator[tuple[dict[str, Readings], Context]]:
        """The readings of a rule's sites, and the context of its items. Those that would change it are taken apart."""
        if not rule.sites:
            yield {}, outer
            return
        choices = [self._site_readings(item, outer) for item in rule.items if item.site]
        for chosen in product(*choices):
            silent = {site for site, is_silent, _ in chosen if is_silent}
            context = Context(outer.silent, (outer.silent_sites - rule.sites) | silent)
            yield {site: readings for site, _, readings in chosen}, context

    def _site_readings(self, item: Item, outer: Context) -> list[tuple[str, bool, Readings]]:
        """A site is filled for good, or passed through, or not there. A mover is silent if it ends up in silence."""
        ways = [(Hole(item.site), item.condition, outer.silent)]
        for site, condition in _destinations(item.moves).items():
            ways.append((Hole(item.site, site), And.of([item.condition, condition]), site in outer.silent_sites))
        groups: dict[bool, list[Group]] = {False: [], True: []}
        for hole, condition, is_silent in ways:
            if value := self.semiring.where(condition):
                groups[is_silent].append(Group(Shape(holes=(hole,)), value, [(self.writer.site(hole), ())]))
        for value in (self.semiring.where(Not(item.condition)), self.everywhere if item.optional else 0):
            if value:
                groups[item.site in outer.silent_sites].append(Group(Shape(), value, [NOTHING]))
        return [(item.site, is_silent, [_constant(some)]) for is_silent, some in groups.items() if some]

    # Other items

    def _readings(self, item: Item, context: Context) -> Readings:
        key = item.symbol, item.moves_to, item.silent, context
        if key not in self.item_steps:
            self.item_steps[key] = list(self._places(item, context))
        if item.optional:
            return [*self.item_steps[key], _constant([Group(Shape(), self.everywhere, [NOTHING])])]
        return self.item_steps[key]

    def _places(self, item: Item, context: Context) -> Iterator[Step]:
        """The item where it stands, and on its way to each site."""
        if item.moves_to:
            yield self._moving(item, context, item.moves_to, self.everywhere)
            return
        yield self._contents(item, context)
        kinds: list[Values | None] = [None]
        if not all(movement.allows(item.values) for movement in item.moves):  # it depends on the rule that expands it
            kinds = list(dict.fromkeys(rule.values for rule in self.theory.rules_of[item.symbol]))
        for values in kinds:
            movements = tuple(each for each in item.moves if values is None or each.allows(values))
            for site, condition in _destinations(movements).items():
                if allowed := self.semiring.where(condition):
                    yield self._moving(item, context, site, allowed, values)

    def _moving(self, item: Item, context: Context, site: str, allowed: int, values: Values | None = None) -> Step:
        if not self.theory.movers_stay_silent:  # an item that moves is silent only if its landing site is
            context = Context(site in context.silent_sites, context.silent_sites)
        traces, mover, times = self.writer.traces, self.writer.mover, self.semiring.times

        def move(groups: list[Group]) -> Iterator[Group]:
            for shape, value, pieces in groups:
                if site not in shape.moving and (value := times(value, allowed)):
                    moved = [
                        (trace, (*movers, mover(text))) for text, movers in pieces for trace in traces(item, site, text)
                    ]
                    yield Group(shape._replace(moving=(*shape.moving, site)), value, moved)

        return Step(move, [self._contents(item, context, values)])

    def _contents(self, item: Item, context: Context, values: Values | None = None) -> Step:
        writer, inner = self.writer, context.inside(item)
        if item.is_phrase:
            step = self._daughter(item, Phrase(item.symbol, inner, values))
        else:
            is_counted = self.counts_words and not inner.silent and item.symbol[:1] not in ("", "[")
            pieces = self.joiner.keep([(writer.word(item, inner.silent) if item.symbol else "", ())])
            step = _constant([Group(Shape(words=int(is_counted)), self.everywhere, pieces)] if pieces else [])
        if context.silent or not item.silent:
            return step

        def silence(groups: list[Group]) -> Iterator[Group]:
            for shape, value, pieces in groups:
                yield Group(shape, value, [(writer.silent_item(item, text), movers) for text, movers in pieces])

        return Step(silence, [step])

    def _daughter(self, item: Item, phrase: Phrase) -> Step:
        """`probabilistic/mcfg.py` puts variables here instead."""
        return self._phrase(phrase)

    def _wordless_cycle(self, symbol: str) -> TriggerlabError:
        rules = self.theory.rules_of[symbol]
        name, lines = rules[0].name, [str(line) for line in sorted({rule.line for rule in rules})]
        return TooLargeError(
            f"In {self.theory.source}, {name} can contain itself with no further word, which `longest` does not bound. "
            f"Each time round it gains weight or marks. Add a line such as `depth {name}: 2`, or make the rule on line "
            f"{listing(lines, last='or')} add a word."
        )


class _ShapeTest(dict[Shape, bool]):
    """Remembers a test of shapes in one rule. `functools.cache` takes longer to set up than most rules to apply."""

    def __init__(self, test: Callable[[Production, Shape], bool], rule: Production) -> None:
        self._test, self._rule = test, rule

    def __missing__(self, shape: Shape) -> bool:
        passes = self[shape] = not (shape.moving or shape.holes) or self._test(self._rule, shape)
        return passes


def _constant(groups: list[Group]) -> Step:
    return Step(lambda: groups)


def _destinations(movements: tuple[Movement, ...]) -> dict[str, ParameterCondition]:
    """Two `move` lines that allow the same movement are one way to move."""
    sites = dict.fromkeys(movement.site for movement in movements)
    return {site: Or.of([each.condition for each in movements if each.site == site]) for site in sites}
