"""What can fill each of a theory's landing sites: `show --sites`, and the table of them that `show` gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from triggerlab.commands.show.result import ShowResult
from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import HasParameters, has_rules
from triggerlab.grammars.theory.conditions import OneGrammar
from triggerlab.grammars.theory.deriving.usage import Landing, landings
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, listing
from triggerlab.views.document import Block, Note, Table, without_blanks

_MOST_NAMES = 8  # in a cell of the short table
_MOST_PARAMETERS_BESIDE_A_TABLE = 10


def shown_sites(space: GrammarSpace, grammar: str | None, record: dict[str, Any]) -> ShowResult:
    """In any legal grammar, or in one."""
    if not (has_rules(space) and any(rule.sites for rule in space.theory.written.alternatives)):
        raise TriggerlabError(f"{space.name} has no rules with landing sites. Leave out --sites.")
    if grammar is None:
        return ShownSites(landings=space.theory.landings, scenario=record, notices=space.notices)
    values = zip(space.parameters, space.setting(grammar).values())
    setting = [SUSPENDED if value == "*" else parameter.values.index(value) for parameter, value in values]
    found = landings(space.theory.written, OneGrammar(setting), OneGrammar.everything)
    return ShownSites(landings=found, scenario=record, notices=space.notices)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownSites(ShowResult):
    """A row for each item that can fill each site, and one with no item for a site that nothing can fill."""

    landings: list[Landing]

    def frames(self) -> Iterator[pl.DataFrame]:
        rows = [(site, phrase, item or None, ", ".join(left) or None) for site, phrase, item, left in self.landings]
        yield pl.DataFrame(rows, dict.fromkeys(["site", "phrase", "item", "from_inside"], pl.String), orient="row")

    def blocks(self) -> list[Block]:
        sites = {(each.site, each.phrase): bool(each.item) for each in self.landings}
        space, grammar, filled = self.scenario["space"], self.scenario["grammar"], sum(sites.values())
        where = space if grammar is None else f"{grammar} of {space}"
        rows = self.table.with_columns(site="<" + pl.col("site") + ">", item=pl.col("item").fill_null("nothing"))
        some = "all" if filled == len(sites) > 2 else f"{filled:,} of"
        return [
            f"In {where}, {some} {counted(len(sites), 'landing site')} can be filled.",
            Table(without_blanks(rows), headings={"phrase": "in", "item": "filled by"}, shorten="if long"),
            Note(
                "Only derivations that succeed count. An item that stops at a site and moves on counts as filling it."
            ),
        ]


def site_summary(space: HasParameters) -> list[Block]:
    """A row for each name of a site, in whichever rules it stands. Nothing if there are no sites.

    Where the parameters take most of the screen, the sites are only named.
    """
    if not has_rules(space):
        return []
    if len(space.parameters) > _MOST_PARAMETERS_BESIDE_A_TABLE:
        sites = dict.fromkeys(f"<{site}>" for rule in space.theory.written.alternatives for site in sorted(rule.sites))
        return [f"Its landing sites: {listing(list(sites))}. --sites says what can fill each."] if sites else []
    try:
        found = space.theory.landings
    except TooLargeError:
        return [Note("It is too large to work out what can fill each landing site. Try --sites with --grammar.")]
    with_sites = {landing.phrase for landing in found}
    rows = []
    for site in dict.fromkeys(landing.site for landing in found):
        own = [landing for landing in found if landing.site == site and landing.item]
        items = dict.fromkeys(landing.item for landing in own)
        left = dict.fromkeys(name for landing in own for name in landing.phrases_left)
        clauses_first = sorted(left, key=lambda name: name not in with_sites)  # to leave one of those is telling
        rows.append((f"<{site}>", _first_few(list(items)) or "nothing", _first_few(clauses_first)))
    table = pl.DataFrame(rows, ["landing_site", "filled_by", "from_inside"], orient="row")
    return [Table(table, advice="--sites gives them all.")] if rows else []


def _first_few(names: list[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[: _MOST_NAMES // 2])} and {len(names) - _MOST_NAMES // 2:,} more"
