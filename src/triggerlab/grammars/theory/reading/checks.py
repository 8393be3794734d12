"""Mistakes that show only when a theory's rules are taken together."""

from collections.abc import Sequence
from graphlib import CycleError

from triggerlab.grammars.theory.reading.lines import Line
from triggerlab.grammars.theory.written import Item, Production, WrittenTheory
from triggerlab.support.errors import check_limits, unknown

MOST_DEPTH = 100
MOST_ITEMS = 10_000  # in one derivation: rules that double their parts soon fill any memory


def check_rules(theory: WrittenTheory, lines: Sequence[Line]) -> None:
    _check_finite(theory, lines)
    _check_size(theory)
    _check_destinations(theory, lines)
    _check_sites(theory, lines)


def _check_finite(theory: WrittenTheory, lines: Sequence[Line]) -> None:
    try:
        _ = theory.bottom_up
    except CycleError as error:
        cycle = error.args[1][::-1]
        rule, item = next(
            (rule, item) for rule in theory.rules_of[cycle[-2]] for item in rule.items if item.symbol == cycle[-1]
        )
        problem = (
            f"{item.symbol} can contain itself ({' -> '.join(cycle)}), and languages must be finite. "
            f"Give the inner one a name and rules of its own, such as Inner{item.symbol}."
        )
        raise lines[rule.line - 1].error(item.column, problem) from None


def _check_size(theory: WrittenTheory) -> None:
    depth: dict[str, int] = {}
    size: dict[str, int] = {}
    for symbol in theory.bottom_up:
        rules = theory.rules_of[symbol]
        depth[symbol] = 1 + max(depth.get(item.symbol, 0) for rule in rules for item in rule.items)
        size[symbol] = max(sum(size.get(item.symbol, 1) for item in rule.items) for rule in rules)
        limits = [
            (depth[symbol], MOST_DEPTH, f"levels of rules under {symbol}"),
            (size[symbol], MOST_ITEMS, f"items in one {symbol}"),
        ]
        check_limits(theory.source, limits, "Use fewer levels of embedding.")


def _check_destinations(theory: WrittenTheory, lines: Sequence[Line]) -> None:
    sites = {site for rule in theory.rules for site in rule.sites}
    for rule in theory.rules:
        for item in rule.items:
            if item.moves_to and item.moves_to not in sites:
                advice = f"Put <{item.moves_to}> in a rule above, where the item is to be pronounced."
                problem = unknown("landing site", item.moves_to, sorted(sites), advice)
                raise lines[rule.line - 1].error(item.column + len(item.symbol or "_") + 1, str(problem))


def _check_sites(theory: WrittenTheory, lines: Sequence[Line]) -> None:
    leaving: dict[str, set[str]] = {}  # the sites that something inside each symbol may be on its way to

    def destinations(item: Item) -> set[str]:
        own = {item.moves_to, *(movement.site for movement in theory.movements_of(item))} - {""}
        return own | leaving.get(item.symbol, set())

    for symbol in theory.bottom_up:
        leaving[symbol] = set()
        for rule in theory.rules_of[symbol]:
            arriving = set().union(*map(destinations, rule.items))
            _check_filled(rule, arriving, lines[rule.line - 1])
            leaving[symbol] |= arriving - {item.site for item in rule.items if not item.optional}


def _check_filled(rule: Production, arriving: set[str], line: Line) -> None:
    seen = set()
    for item in (item for item in rule.items if item.site):
        site = item.site
        if site in seen:
            raise line.error(item.column - 1, f"<{site}> stands twice in one alternative. Rename one of them.")
        if site not in arriving:
            advice = f"Write X>{site} for an item X beside it or inside its sisters, or add `move X to {site}`."
            raise line.error(item.column - 1, f"Nothing moves to <{site}>. {advice}")
        seen.add(site)
