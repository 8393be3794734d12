"""A tableau for each input, ranked or weighted, ready for a paper."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TextIO

import numpy as np
import polars as pl

from triggerlab.analyses.rankings.marks import contest, solid_rules
from triggerlab.analyses.weighted.maxent import predicted_shares
from triggerlab.commands.shared.tableaux import violations_table
from triggerlab.commands.show.result import Shown
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.arrays import Array, Mask, spans
from triggerlab.support.errors import TooLargeError, counted, listing
from triggerlab.views.document import Block, Note, Verbatim
from triggerlab.views.markup import html_page
from triggerlab.views.tableaux import CandidateRow, Cell, PrintedTableau, tableau_text, tableaux_html, tableaux_latex

MOST_PRINTED_CELLS = 1_000_000
_MOST_ASTERISKS = 5
_CANDIDATES_SHOWN = 300
_MODEL_NAMES = {"hg": "Harmonic Grammar", "maxent": "MaxEnt"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PrintedTableaux(Shown):
    """As data, a row a candidate."""

    space: RankingSpace
    words: Array

    def tableau(self, word: int) -> PrintedTableau:
        raise NotImplementedError

    @property
    def winning(self) -> Mask:
        raise NotImplementedError

    @property
    def _caption(self) -> tuple[str, str]:
        """Which grammar it is, and how to read the tableaux."""
        raise NotImplementedError

    @property
    def _further_columns(self) -> dict[str, Array]:
        return {}

    def frames(self) -> Iterator[pl.DataFrame]:
        candidates, _ = spans(self.space.tableaux.offsets, self.words)
        yield violations_table(self.space.tableaux, {"winner": self.winning, **self._further_columns})[candidates]

    def blocks(self) -> list[Block]:
        sizes = np.diff(self.space.tableaux.offsets)[self.words]
        shown = self.words[: max(1, int((sizes.cumsum() <= _CANDIDATES_SHOWN).sum()))]
        grammar, key = self._caption
        if len(shown) < len(self.words):
            key += (
                f" These are the first {len(shown):,} of {len(self.words):,}: --form chooses one, and a file has all."
            )
        drawn = [Verbatim(tableau_text(tableau)) for tableau in self._printed(shown)]
        return [f"In {self.space.name}, {grammar}.", *drawn, Note(f"{key} -o FILE.tex or -o FILE.html is for a paper.")]

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format == "latex":
            print(tableaux_latex(self._printed(self.words)), file=stream)
        elif format == "html":
            print(html_page(f"Tableaux of {self.space.name}", tableaux_html(self._printed(self.words))), file=stream)
        else:
            super().write(stream, format)

    def _printed(self, words: Array) -> list[PrintedTableau]:
        candidates = int(np.diff(self.space.tableaux.offsets)[words].sum())
        if candidates * len(self.space.constraints) > MOST_PRINTED_CELLS:
            raise TooLargeError(
                f"{counted(candidates, 'candidate')} are too many to print. Use --form, or --format csv."
            )
        return [self.tableau(word) for word in words.tolist()]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankedTableaux(PrintedTableaux):
    strata: list[list[int]]

    @cached_property
    def _order(self) -> list[int]:
        return [constraint for stratum in self.strata for constraint in stratum]

    @cached_property
    def winning(self) -> Mask:
        return np.isin(self.space.tableaux.leader_of, self.space.winners_of([tuple(self._order)]))

    def tableau(self, word: int) -> PrintedTableau:
        tableaux = self.space.tableaux
        candidates = tableaux.candidates_of(word)
        violations = tableaux.violations[candidates][:, self._order]
        rows, fates = [], zip(*contest(violations))
        for candidate, marks, (wins, fatal, after, shaded) in zip(candidates, violations.tolist(), fates):
            cells = [
                Cell(_marks(count, after if column == fatal else None), column >= shaded)
                for column, count in enumerate(marks)
            ]
            rows.append(CandidateRow(tableaux.candidates[candidate], cells, wins))
        heading = CandidateRow(
            tableaux.inputs[word], [Cell(tableaux.constraints[constraint]) for constraint in self._order]
        )
        return PrintedTableau([heading], rows, solid_rules(self.strata))

    @property
    def _caption(self) -> tuple[str, str]:
        names = [", ".join(self.space.constraints[constraint] for constraint in stratum) for stratum in self.strata]
        order = " >> ".join(f"{{{each}}}" if len(stratum) > 1 else each for each, stratum in zip(names, self.strata))
        key = "☞ marks a winner and ! a fatal violation. Shaded cells make no difference."
        if len(self.strata) < len(self._order):
            key += " Dashed rules part the constraints of one stratum."
        return f"{order} gives these tableaux", key


def _marks(count: float, fatal_after: float | None) -> str:
    """Asterisks, with ! after the first that is too many; or a number where asterisks would not do."""
    bang = "" if fatal_after is None else "!"
    if count not in range(_MOST_ASTERISKS + 1) or (fatal_after or 0) < 0:
        return _number(count) + bang
    harmless = int(count) if fatal_after is None else int(fatal_after) + 1
    return "*" * harmless + bang + "*" * (int(count) - harmless)


def _number(value: float) -> str:
    return f"{round(value, 3) + 0:.12g}" if abs(value) >= 0.01 or not value else f"{value:.2g}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WeightedTableaux(PrintedTableaux):
    weights: Array
    model: str
    observed: Array | None  # each form's frequency

    @cached_property
    def harmonies(self) -> Array:
        return -(self.space.tableaux.violations @ self.weights) + 0.0  # adding 0 makes -0 plain 0

    @cached_property
    def winning(self) -> Mask:
        tableaux = self.space.tableaux
        best = np.maximum.reduceat(self.harmonies, tableaux.offsets[:-1])[tableaux.input_of]
        return np.isclose(self.harmonies, best, rtol=1e-12, atol=1e-9)

    @cached_property
    def _further_columns(self) -> dict[str, Array]:
        """A form's observed share stands beside the first of its parses."""
        tableaux, columns = self.space.tableaux, {"harmony": self.harmonies}
        if self.model == "maxent":
            columns["predicted"] = predicted_shares(tableaux, self.weights)
        if self.model == "maxent" and self.observed is not None:
            totals = np.bincount(tableaux.word_of, self.observed)[tableaux.word_of]
            offsets, parses = tableaux.parses
            columns["observed"] = np.full(len(tableaux.candidates), np.nan)
            columns["observed"][parses[offsets[:-1]]] = self.observed / np.where(totals, totals, np.nan)
        return columns

    def tableau(self, word: int) -> PrintedTableau:
        tableaux, order = self.space.tableaux, np.argsort(-self.weights, kind="stable")
        shares = {name: column for name, column in self._further_columns.items() if name != "harmony"}
        rows = []
        for candidate in tableaux.candidates_of(word).tolist():
            marks = [_number(count) if count else "" for count in tableaux.violations[candidate, order].tolist()]
            parts = ["" if np.isnan(column[candidate]) else f"{column[candidate]:.3f}" for column in shares.values()]
            cells = [Cell(text) for text in (*marks, _number(self.harmonies[candidate]), *parts)]
            rows.append(CandidateRow(tableaux.candidates[candidate], cells, self.winning[candidate]))
        names = [*(tableaux.constraints[constraint] for constraint in order), "H", *shares]
        weights = [*map(_number, self.weights[order]), *[""] * (1 + len(shares))]
        headings = [
            CandidateRow(tableaux.inputs[word], list(map(Cell, names))),
            CandidateRow("weight", list(map(Cell, weights))),
        ]
        return PrintedTableau(headings, rows, [True] * len(names))

    @property
    def _caption(self) -> tuple[str, str]:
        weights = [f"{name} {_number(weight)}" for name, weight in zip(self.space.constraints, self.weights)]
        key = "H is harmony: minus the weighted sum of the violations. ☞ marks the highest."
        if self.model == "maxent" and len(self.space.forms) < len(self.harmonies):
            key += " An overt form's observed share stands beside the first of its parses."
        return f"the {_MODEL_NAMES[self.model]} weights {listing(weights, most=16)} give these tableaux", key
