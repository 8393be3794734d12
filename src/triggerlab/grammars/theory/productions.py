"""A theory's phrase-structure rules, as its file writes them and as they are expanded for use.

An *alternative* is a `Production` just as it is written, with its variables. Expanding the alternatives gives plain
context-free rules, which the chart and anything else that derives forms can take as they stand:

- Each way to give values to an alternative's variables is a rule of its own.
- A phrase gets a `symbol` for each set of values that an item asks of it, and for each depth at which it can stand.
  The rules of that symbol are those that agree with the item. There are none if it would be too deep.
- A word's `symbol` is the word as it is pronounced, with its values.
- Each item has the `move` lines that could apply to it, and each rule the condition under which it is a barrier.

Conditions on parameters, optional items and orders are not expanded. Nor is `longest`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

from triggerlab.grammars.theory.conditions import ALWAYS, NEVER, ParameterCondition

# Each is a feature and its value, in the order in which the features are declared. A variable starts with "?".
Values: TypeAlias = tuple[tuple[str, str], ...]

Node = TypeVar("Node")


class Movement(NamedTuple):
    """What a `move` line allows one symbol, or whatever has landed at one site."""

    site: str
    condition: ParameterCondition
    values: Values = ()  # only a node that has these may move
    mover: str = ""  # as the line writes it
    line: int = 0

    def allows(self, values: Values) -> bool:
        return set(self.values) <= set(values)


@dataclass(frozen=True)
class Item:
    """One place in a rule. With neither a `symbol` nor a `site`, it is `_`."""

    symbol: str = ""  # a word, or the left side of some rules
    name: str = ""  # the same without its features, as `draw`, `hide` and `depth` know it
    values: Values = ()
    is_phrase: bool = False  # once expanded
    site: str = ""  # if the item is a landing site, its name
    condition: ParameterCondition = ALWAYS  # under which the site is there
    moves_to: str = ""  # where it must move
    moves: tuple[Movement, ...] = ()  # once expanded: where it may move or, from a site, move on
    optional: bool = False
    silent: bool = False
    column: int = 0

    def conditions(self) -> list[ParameterCondition]:
        return [self.condition, *(movement.condition for movement in self.moves)]


@dataclass(frozen=True)
class Production:
    """One alternative of a line, or one of the rules that it is expanded to."""

    number: int  # the alternative's, among those of the file
    text: str  # the alternative as it is written, for messages
    line: int
    symbol: str
    name: str  # the symbol without its features
    values: Values  # those of the left side. Once expanded, those of the node, which has its item's too
    items: tuple[Item, ...]
    condition: ParameterCondition = ALWAYS
    reversal: ParameterCondition = NEVER
    any_order: ParameterCondition = NEVER
    barrier: ParameterCondition = NEVER  # once expanded
    weight: Fraction = Fraction(1)

    def __str__(self) -> str:
        return self.text

    @property
    def parts(self) -> "tuple[Production | Item, ...]":
        """Its left side and its items, each of which has a name and values."""
        return self, *self.items

    @cached_property
    def sites(self) -> frozenset[str]:
        return frozenset(item.site for item in self.items if item.site)

    def conditions(self) -> Iterator[ParameterCondition]:
        """All that bear on what it derives."""
        yield self.condition
        if len(self.items) > 1:
            yield from (self.reversal, self.any_order)
        yield self.barrier
        for item in self.items:
            yield from item.conditions()


def spell_values(values: Values) -> str:
    """As a word is pronounced with them, such as '[pl.past]'."""
    return f"[{'.'.join(value for _, value in values)}]" if values else ""


def agree(first: Values, second: Values) -> bool:
    """Whether they have the same value for every feature that both mention."""
    others = dict(second)
    return all(others.get(feature, value) == value for feature, value in first)


def walk_up(root: Node, parts_of: Callable[[Node], Iterable[Node]]) -> tuple[list[Node], list[Node]]:
    """All that a root leads to, each after its parts unless they lead back to it; and one such cycle, if any."""
    order: list[Node] = []
    cycle: list[Node] = []
    seen, path = {root}, {root: iter(parts_of(root))}
    while path:
        node = next(reversed(path))
        for part in path[node]:
            if part not in seen:
                seen.add(part)
                path[part] = iter(parts_of(part))
                break
            if not cycle and part in path:
                cycle = list(path)[list(path).index(part) :]
        else:
            order.append(path.popitem()[0])
    return order, cycle
