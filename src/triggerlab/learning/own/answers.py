"""Asking a researcher's rule what it does, and checking the answer."""

import math
from collections.abc import Hashable, Mapping
from fractions import Fraction
from functools import lru_cache
from numbers import Rational, Real
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from triggerlab.core.space import Grammar
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.arrays import Number, number
from triggerlab.support.errors import TriggerlabError

Answer = tuple[tuple[Hashable, Number], ...]  # next states with their positive chances, in a fixed order
AnySpace = TypeVar("AnySpace", Space, TheorySpace)

_TOLERANCE = 1e-9
_ROUNDING = 1e-15
MOST_REMEMBERED = 500_000


class Definition(Protocol):
    """What a researcher writes: see `RuleLearner`."""

    @property
    def name(self) -> str: ...

    @property
    def spec(self) -> str: ...

    def step(self, space: Any, state: Any, form: str) -> Mapping[Any, float | Fraction]: ...

    def begin(self, grammar: str) -> Hashable: ...

    def grammar(self, state: Any) -> str: ...


class CheckedRule(Generic[AnySpace]):
    """A researcher's rule in one space, with grammars and forms as numbers."""

    def __init__(self, rule: Definition, space: AnySpace, *, exact: bool) -> None:
        self.rule, self.exact = rule, exact
        self.space: AnySpace = space
        self.grammar = lru_cache(MOST_REMEMBERED)(self._grammar)

    def begin(self, grammar: Grammar) -> Hashable:
        name = self.name_of(grammar)
        state = self.rule.begin(name)
        try:
            hash(state)
        except TypeError:
            raise self._fault(f"begin({name!r}) gave {state!r}, which cannot be a key. Use tuples, not lists") from None
        if self.grammar(state) != grammar:
            raise self._fault(f"begin({name!r}) gave {state!r}, whose grammar is another. Make the two methods agree")
        return state

    def name_of(self, grammar: Grammar) -> str:
        return self.space.names_of(np.array([grammar]))[0]

    def _grammar(self, state: Hashable) -> Grammar:
        name = self.rule.grammar(state)
        if not isinstance(name, str):
            raise self._fault(
                f"the grammar of the state {state!r} is {name!r}, which is not a name. "
                "Write grammar(self, state) so that it returns one"
            )
        try:
            return self.space.find(name)
        except TriggerlabError as error:
            raise self._fault(f"the state {state!r} holds no grammar. {error}") from error

    def rank(self, state: Hashable) -> tuple[Grammar, str]:
        """An order of states that is the same in every process, as the order of a set is not."""
        return self.grammar(state), repr(state)

    def ask(self, state: Hashable, form: int) -> Answer:
        text = self.space.spell_form(form)
        given = self.rule.step(self.space, state, text)
        if problem := _problem_with(given):
            raise self._fault(f"step for the state {state!r} and the form {text!r} gave {problem}")
        chances = {to: _fraction(chance) if self.exact else float(chance) for to, chance in given.items()}
        possible = [to for to, chance in chances.items() if chance > 0]
        if len(possible) > 1:
            possible.sort(key=self.rank)
        total = sum(chances[to] for to in possible)
        return tuple((to, chances[to] / total) for to in possible)

    def _fault(self, problem: str) -> TriggerlabError:
        sentence = problem if problem.endswith((".", "?")) else f"{problem}."
        return TriggerlabError(f"In {self.rule.name}, {sentence}")


def spell_state(state: Hashable) -> str:
    if isinstance(state, tuple):
        return f"({', '.join(map(spell_state, state))})"
    return str(state)


def _problem_with(given: Any) -> str:
    if not isinstance(given, dict | Mapping):
        return f"{given!r}. Return a dict from next states to chances, such as {{state: 1}} to stay"
    for to, chance in given.items():
        if not isinstance(chance, int | float | Real) or not -_ROUNDING <= float(chance) <= 1 + _TOLERANCE:
            return f"{to!r} the chance {chance!r}. A chance is a number from 0 to 1"
    total = math.fsum(given.values())
    if abs(total - 1) > _TOLERANCE:
        return f"chances that sum to {total:.10g}. Make them sum to 1, counting the chance of staying"
    return ""


@lru_cache(maxsize=4_096, typed=True)
def _fraction(chance: Any) -> Fraction:
    """The fraction that was meant, even by arithmetic such as 1 - 2 / 3."""
    if isinstance(chance, Rational):
        return Fraction(chance)
    simple = Fraction(float(chance)).limit_denominator(10**5)
    return simple if math.isclose(simple, chance, rel_tol=10 * _ROUNDING) else number(chance, exact=True)
