"""Landing sites: which of them a mover could still reach, and filling those of a rule."""

from triggerlab.grammars.theory.conditions import ALWAYS
from triggerlab.grammars.theory.deriving.entries import Piece, Shape
from triggerlab.grammars.theory.deriving.writers import HOLE, FormWriter
from triggerlab.grammars.theory.productions import Production
from triggerlab.grammars.theory.written import WrittenTheory

_MOST_PATHS = 32


class Sites:
    """It lets the chart drop a piece as soon as its movers are bound to fail. To be too generous only costs time."""

    def __init__(self, theory: WrittenTheory) -> None:
        # For each symbol, the sets of landing sites that can be within reach above it together.
        self._above: dict[str, list[frozenset[str]]] = {symbol: [] for symbol in theory.rules_of}
        self._above[theory.start].append(frozenset())
        while self._pass_down(theory) and theory.is_recursive:
            pass

    def could_land(self, rule: Production, shape: Shape) -> bool:
        """Whether each mover could have a site to itself, in this rule or above it."""
        sites = set(shape.moving)
        return len(sites) == len(shape.moving) and self._are_above(rule, sites - rule.sites)

    def can_fill(self, rule: Production, shape: Shape) -> bool:
        """Whether each hole of a whole phrase gets a mover, and those that go further could land higher up."""
        arriving, leaving = set(shape.moving), moving_on(shape)
        is_one_to_a_site = len(arriving) == len(shape.moving) and len(set(leaving)) == len(leaving)
        are_filled = all(hole.site in arriving for hole in shape.holes)
        return is_one_to_a_site and are_filled and self._are_above(rule, set(leaving))

    def _are_above(self, rule: Production, sites: set[str]) -> bool:
        return any(sites <= above for above in self._above[rule.symbol])

    def _pass_down(self, theory: WrittenTheory) -> bool:
        """Whether any symbol gains a set."""
        gained = False
        for symbol in reversed(theory.bottom_up):
            if len(self._above[symbol]) > _MOST_PATHS:
                self._above[symbol] = [frozenset().union(*self._above[symbol])]
            for rule in theory.rules_of[symbol]:
                reachable = (
                    [rule.sites] if rule.barrier == ALWAYS else [each | rule.sites for each in self._above[symbol]]
                )
                for known in (self._above[item.symbol] for item in rule.items if item.is_phrase):
                    for sites in reachable:
                        if not any(sites <= other for other in known):
                            known.append(sites)
                            gained = True
        return gained


def moving_on(shape: Shape) -> tuple[str, ...]:
    """Where a phrase's movers are going once its holes are filled: first those that pass them by."""
    filled = [hole.site for hole in shape.holes]
    return (
        *(site for site in shape.moving if site not in filled),
        *(hole.onward for hole in shape.holes if hole.onward),
    )


def fill_holes(shape: Shape, pieces: list[Piece], writer: FormWriter) -> list[Piece]:
    """Each hole gets the mover that was on its way there, or its trace if it moves on."""
    moving = list(shape.moving)
    for site, onward in shape.holes:
        at = moving.index(site)
        del moving[at]
        if onward:
            moving.append("")  # it is for a site strictly above
            pieces = [
                (text.replace(HOLE, writer.later_trace(movers[at]), 1), (*movers[:at], *movers[at + 1 :], movers[at]))
                for text, movers in pieces
            ]
        else:
            pieces = [(text.replace(HOLE, movers[at], 1), movers[:at] + movers[at + 1 :]) for text, movers in pieces]
    return pieces
