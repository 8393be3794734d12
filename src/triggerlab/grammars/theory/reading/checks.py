"""Mistakes that show only when a theory's rules are taken together."""

from collections.abc import Mapping, Sequence

from triggerlab.grammars.theory.conditions import ALWAYS
from triggerlab.grammars.theory.productions import Item, Movement, Production
from triggerlab.grammars.theory.reading.lines import Line
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.errors import check_limits, unknown

MOST_DEPTH = 100
MOST_ITEMS = 10_000  # in one derivation: rules that double their parts soon fill any memory


def check_rules(theory: WrittenTheory, movements: Mapping[str, Sequence[Movement]], lines: Sequence[Line]) -> None:
    if not theory.is_recursive:
        _check_size(theory)
    _check_destinations(theory, lines)
    _check_sites(theory, movements, lines)


def _check_size(theory: WrittenTheory) -> None:
    depth: dict[str, int] = {}
    size: dict[str, int] = {}
    for symbol in theory.bottom_up:
        if not (rules := theory.rules_of[symbol]):
            continue
        depth[symbol] = 1 + max(depth.get(item.symbol, 0) for rule in rules for item in rule.items)
        size[symbol] = max(sum(size.get(item.symbol, 1) for item in rule.items) for rule in rules)
        limits = [(depth[symbol], MOST_DEPTH, f"levels of rules under {rules[0].name}")]
        if theory.longest is None:
            limits.append((size[symbol], MOST_ITEMS, f"items in one {rules[0].name}"))
        check_limits(theory.source, limits, theory.how_to_shrink)


def _check_destinations(theory: WrittenTheory, lines: Sequence[Line]) -> None:
    sites = {site for rule in theory.alternatives for site in rule.sites}
    for rule in theory.alternatives:
        for item in rule.items:
            if item.moves_to and item.moves_to not in sites:
                advice = f"Put <{item.moves_to}> in a rule above, where the item is to be pronounced."
                problem = unknown("landing site", item.moves_to, sorted(sites), advice)
                raise lines[rule.line - 1].error(item.column + len(item.symbol or "_") + 1, str(problem))


def _check_sites(theory: WrittenTheory, movements: Mapping[str, Sequence[Movement]], lines: Sequence[Line]) -> None:
    """Features, barriers and depths are left aside. A site that only they keep empty gets a notice instead."""
    leaving: dict[str, set[str]] = {rule.name: set() for rule in theory.alternatives}  # for sites above each phrase
    mothers: dict[str, list[Production]] = {}
    for rule in theory.alternatives:
        for item in rule.items:
            mothers.setdefault(item.name, []).append(rule)

    def destinations(item: Item) -> set[str]:
        own = {item.moves_to} if item.moves_to else {movement.site for movement in movements.get(item.name, ())}
        return own | leaving.get(item.name, set())

    def arriving(rule: Production) -> set[str]:
        return set().union(*map(destinations, rule.items))

    waiting = list(theory.alternatives)
    while waiting:
        rule = waiting.pop()
        certain = {item.site for item in rule.items if not item.optional and item.condition == ALWAYS}
        onward = {movement.site for site in rule.sites for movement in movements.get(f"<{site}>", ())}
        if more := ((arriving(rule) - certain) | onward) - leaving[rule.name]:
            leaving[rule.name] |= more
            waiting += mothers.get(rule.name, [])
    for rule in theory.alternatives:
        if rule.sites:
            _check_filled(rule, arriving(rule), lines[rule.line - 1])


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
