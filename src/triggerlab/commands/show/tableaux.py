"""`show --tableaux`: a tableau for each input, ranked or weighted, ready for a paper."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TextIO

import numpy as np
import polars as pl

from triggerlab.analyses.rankings.marks import contest, solid_rules
from triggerlab.analyses.rankings.strata import fit_forms, fit_winners
from triggerlab.analyses.weighted.harmonic import weigh_forms, weigh_winners
from triggerlab.analyses.weighted.maxent import MaxentFit, Status, fit_maxent, predicted_shares
from triggerlab.commands.shared.loading import InputLike
from triggerlab.commands.shared.tableaux import (
    form_frequencies,
    is_table,
    load_constraint_table,
    model_named,
    notices_of,
    violations_table,
    with_input,
)
from triggerlab.commands.shared.winners import chosen_winners
from triggerlab.commands.show.result import ShowResult
from triggerlab.core.environment import Input
from triggerlab.grammars.rankings.escapes import in_letters
from triggerlab.grammars.rankings.names import SAVED, read_weights
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array, Mask, spans
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, listing, unknown
from triggerlab.views.document import Block, Note, Verbatim
from triggerlab.views.markup import html_page
from triggerlab.views.tableaux import CandidateRow, Cell, PrintedTableau, tableau_text, tableaux_html, tableaux_latex

MOST_PRINTED_CELLS = 1_000_000
_MOST_ASTERISKS = 5
_CANDIDATES_SHOWN = 300
_MODEL_NAMES = {"hg": "Harmonic Grammar", "maxent": "MaxEnt"}


def printed_tableaux(
    space: RankingSpace,
    grammar: Any,
    model: str | None,
    input: InputLike | None,
    form: str | None,
    record: dict[str, Any],
) -> "PrintedTableaux":
    """Without a grammar, it is the one that fits the attested forms; failing those, the one that was saved."""
    words = _words(space, form)
    space, input = with_input(space, input)
    tableaux, heard = space.tableaux, input or space.input
    notices = notices_of(space, heard)
    if is_table(grammar):
        table = load_constraint_table(grammar, ("weight",))
        grammar, notices = table.weights_for(tableaux), (*notices, *table.notices)
        model = model or ("maxent" if table.has("status") else None)  # only a MaxEnt fit writes that column
    if isinstance(grammar, Mapping):
        grammar = ",".join(f"{name}={weight}" for name, weight in grammar.items())
    grammar = None if grammar is None else str(grammar)
    model = model_named(model, ("ot", "hg", "maxent")) if model else _implied_model(space, grammar)
    if grammar is None and heard is None and model != "ot" and tableaux.saved_model != "ot":
        grammar = SAVED
    if grammar is not None and input is not None and model != "maxent":
        raise TriggerlabError("--grammar and --input each say which candidates win. Give one of them.")
    fields: dict[str, Any] = {"space": space, "words": words, "scenario": {**record, "model": model}}
    if model == "ot":
        strata = _fitted_strata(space, input) if grammar is None else [[each] for each in space.find(grammar)]
        return RankedTableaux(strata=strata, notices=notices, **fields)
    observed = form_frequencies(space, heard) if heard else None
    if grammar is not None:
        weights = read_weights(tableaux, grammar)
    elif model == "hg":
        weights = _least_weights(space, input)
    else:
        fit = _likeliest(space, observed)
        weights = fit.weights
        if Status.NOT_IDENTIFIED in fit.statuses:
            notices += ("These weights are one choice among many that fit equally well: `weigh` says which are open.",)
    return WeightedTableaux(weights=weights, model=model, observed=observed, notices=notices, **fields)


def _implied_model(space: RankingSpace, grammar: str | None) -> str:
    if grammar is None or grammar.strip().casefold() == SAVED:
        return space.tableaux.saved_model
    typed_weights = grammar.count("=") > sum(name.count("=") for name in space.constraints)
    return ("maxent" if space.tableaux.saved_model == "maxent" else "hg") if typed_weights else "ot"


def _words(space: RankingSpace, form: str | None) -> Array:
    inputs = list(space.tableaux.inputs)
    if form is None:
        return np.arange(len(inputs))
    for spelling in (form, in_letters(form)):
        if spelling in inputs:
            return np.array([inputs.index(spelling)])
    if form not in space.form_numbers:
        raise unknown(f"input or form of {space.name} spelled", form, inputs)
    return space.word_of[[space.form_numbers[form]]]


def _fitted_strata(space: RankingSpace, input: Input | None) -> list[list[int]]:
    winners = chosen_winners(space, input, None, "attested", naming="--grammar")
    fit, _ = (fit_forms if winners.heard else fit_winners)(space, winners.chosen)
    if fit is None:
        raise TriggerlabError(
            f"No ranking of {space.name} gives every winner: `rank` shows why. Name one with --grammar, or try "
            "--model hg or --model maxent."
        )
    return fit.strata


def _least_weights(space: RankingSpace, input: Input | None) -> Array:
    winners = chosen_winners(space, input, None, "attested", naming="--grammar")
    fit, _ = (weigh_forms if winners.heard else weigh_winners)(space, winners.chosen)
    if fit is None:
        raise TriggerlabError(
            f"No weights for {space.name} give every winner: `weigh --model hg` shows why. Give some with --grammar, "
            "or try --model maxent."
        )
    return fit.weights


def _likeliest(space: RankingSpace, observed: Array | None) -> MaxentFit:
    example = ",".join(f"{name}=1" for name in space.constraints[:2])
    advice = f'Give weights with --grammar, as in "{example}"'
    if observed is None:
        raise TriggerlabError(f"{space.name} has no frequencies to fit. {advice}, or use --input.")
    fit = fit_maxent(space.tableaux, observed)
    if fit.recession:
        raise TriggerlabError(
            f"MaxEnt has no finite optimum for {space.name}. {advice}: `weigh --sigma 10` finds some."
        )
    return fit


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PrintedTableaux(ShowResult):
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
        drawn = [Verbatim(tableau_text(tableau)) for tableau in self._tableaux_of(shown)]
        return [f"In {self.space.name}, {grammar}.", *drawn, Note(f"{key} -o FILE.tex or -o FILE.html is for a paper.")]

    def write(self, stream: TextIO, format: str = "table") -> None:
        if format == "latex":
            print(tableaux_latex(self._tableaux_of(self.words)), file=stream)
        elif format == "html":
            print(
                html_page(f"Tableaux of {self.space.name}", tableaux_html(self._tableaux_of(self.words))), file=stream
            )
        else:
            super().write(stream, format)

    def _tableaux_of(self, words: Array) -> list[PrintedTableau]:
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
