"""Landing sites: which a moving item could still reach, and filling those of a rule."""

from triggerlab.spaces.theory.deriving.pieces import Group, Shape
from triggerlab.spaces.theory.deriving.spelling import HOLE
from triggerlab.spaces.theory.written import Production, WrittenTheory

_MOST_PATHS = 32


class Sites:
    def __init__(self, theory: WrittenTheory) -> None:
        # For each symbol, the sets of landing sites that can stand above it together.
        above: dict[str, set[frozenset[str]]] = {symbol: set() for symbol in theory.rules_of}
        above[theory.start].add(frozenset())
        for symbol in reversed(theory.bottom_up):
            if len(above[symbol]) > _MOST_PATHS:
                above[symbol] = {frozenset().union(*above[symbol])}  # too generous, which only costs time
            for rule in theory.rules_of[symbol]:
                for item in rule.items:
                    if item.symbol in above:
                        above[item.symbol].update(sites | rule.sites for sites in above[symbol])
        self._above = above

    def could_land(self, rule: Production, moving: tuple[str, ...]) -> bool:
        """Whether each moving item could have a site to itself, in this rule or above it."""
        sites = set(moving)
        return len(sites) == len(moving) and self._stand_above(rule, sites - rule.sites)

    def can_fill(self, rule: Production, shape: Shape) -> bool:
        """Whether each site of a whole phrase gets an item, and the other moving items could land higher up."""
        moving, holes = set(shape.moving), set(shape.holes)
        return holes <= moving and self._stand_above(rule, moving - holes)

    def _stand_above(self, rule: Production, sites: set[str]) -> bool:
        return any(sites <= above for above in self._above[rule.symbol])


def filled(group: Group) -> Group:
    """The pieces with each of their holes filled by the item that was on its way there."""
    (moving, holes, weight), grammars, pieces = group
    for site in holes:
        place = moving.index(site)
        moving = moving[:place] + moving[place + 1 :]
        pieces = [(text.replace(HOLE, texts[place], 1), texts[:place] + texts[place + 1 :]) for text, texts in pieces]
    return Group(Shape(moving, (), weight), grammars, pieces)
