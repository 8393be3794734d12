"""From --network and --population to who listens to whom, and what each community speaks at first."""

import os
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array, diags_array

from triggerlab.commands.shared.loading import DataFrame, is_frame, is_grammar, several
from triggerlab.commands.shared.population import Population, read_population
from triggerlab.commands.shared.targets import EVERY_TARGET
from triggerlab.core.space import Grammar
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError, as_typed, listing, unknown

if TYPE_CHECKING:
    from triggerlab.formats.amounts import Rows

TableLike: TypeAlias = str | os.PathLike[str] | DataFrame
MOST_SHARES = 50_000_000


class Communities(NamedTuple):
    nodes: list[str]  # none if there is no network, and so just one community
    listening: csr_array  # listeners x speakers: each row sums to 1, or is empty
    grammars: list[Grammar]  # those that anyone was given
    founders: Array  # nodes x these grammars
    notices: tuple[str, ...]

    @property
    def learning(self) -> Mask:
        """The nodes that listen to someone. The others, such as a foreign source, only speak."""
        return self.listening.sum(axis=1) > 0


def read_communities(
    space: Space | TheorySpace, population: Population | TableLike, network: TableLike | None
) -> Communities:
    tables, typed = _tables_and_grammars(space, population)
    nodes, listening, notices = _network(network) if network is not None else ([], csr_array(np.ones((1, 1))), [])
    speakers = read_population(space, typed) if typed or not tables else {}
    tabled = [[space.find(grammar) for grammar in rows.texts["grammar"]] for rows in tables]
    grammars = list(dict.fromkeys(chain(speakers, *tabled)))
    if len(nodes) * len(grammars) > MOST_SHARES:
        raise TooLargeError(f"{len(nodes):,} nodes with {len(grammars):,} grammars are too many. Use fewer nodes.")

    column_of = {grammar: column for column, grammar in enumerate(grammars)}
    founders = np.zeros((listening.shape[0], len(grammars)))
    default = np.array([speakers.get(grammar, 0.0) for grammar in grammars])
    for rows, named in zip(tables, tabled):
        notices += rows.notices
        columns = [column_of[grammar] for grammar in named]
        if "node" in rows.texts:
            np.add.at(founders, (_node_numbers(rows, nodes), columns), rows.amounts)
        else:
            np.add.at(default, columns, rows.amounts)

    unnamed = ~founders.any(axis=1)
    if unnamed.any() and not default.any():
        who = listing([nodes[node] for node in np.flatnonzero(unnamed)]) if nodes else "the population"
        raise TriggerlabError(
            f"No grammar has a share in {who}. Add rows, or give a default with a second --population, as in "
            f"--population {as_typed(space.example)}."
        )
    if default.any() and not unnamed.any():
        notices.append("Every node has rows of its own, so the default population was not used.")
    founders[unnamed] = default
    return Communities(nodes, listening, grammars, founders / founders.sum(axis=1, keepdims=True), tuple(notices))


def _tables_and_grammars(
    space: Space | TheorySpace, population: Population | TableLike
) -> tuple[list["Rows"], Population]:
    if isinstance(population, Mapping):
        return [], population
    given = several(population)
    files = [each for each in given if _is_table(space, each)]
    if not files:
        return [], given
    from triggerlab.formats.amounts import read_speakers

    return [read_speakers(_path(each)) for each in files], [each for each in given if not _is_table(space, each)]


def _is_table(space: Space | TheorySpace, given: object) -> bool:
    if isinstance(given, str):
        from triggerlab.formats.file import split_sheet

        is_file = os.path.isfile(split_sheet(given)[0])  # noqa: PTH113
        return is_file and given != EVERY_TARGET and not is_grammar(given, space)
    return isinstance(given, os.PathLike) or is_frame(given)


def _path(table: TableLike) -> os.PathLike[str]:
    from triggerlab.formats.sheets.frames import file_of

    return Path(table) if isinstance(table, str | os.PathLike) else file_of(table)


def _network(network: TableLike) -> tuple[list[str], csr_array, list[str]]:
    from triggerlab.formats.amounts import read_network

    rows = read_network(_path(network))
    nodes = list(dict.fromkeys([*rows.texts["listener"], *rows.texts["speaker"]]))
    number_of = {node: number for number, node in enumerate(nodes)}
    ends = tuple([number_of[node] for node in rows.texts[heading]] for heading in ("listener", "speaker"))
    weights = csr_array((rows.amounts, ends), shape=(len(nodes), len(nodes)))
    totals = weights.sum(axis=1)
    if not totals.any():
        raise TriggerlabError(f"Every weight in {rows.source} is 0, so no child hears anything. Give some above 0.")
    notices = list(rows.notices)
    if not totals.all():
        fixed = listing([nodes[node] for node in np.flatnonzero(totals == 0)])
        notices.append(f"{rows.source} gives {fixed} nobody to listen to, so the shares there never change.")
    return nodes, csr_array(diags_array(1 / np.where(totals, totals, 1)) @ weights), notices


def _node_numbers(rows: "Rows", nodes: list[str]) -> list[int]:
    if not nodes:
        raise TriggerlabError(f"{rows.source} gives shares by node. Say who hears whom with --network FILE.")
    number_of = {node: number for number, node in enumerate(nodes)}
    for node in rows.texts["node"]:
        if node not in number_of:
            raise unknown("node of the network called", node, nodes, f"Correct it in {rows.source}.")
    return [number_of[node] for node in rows.texts["node"]]
