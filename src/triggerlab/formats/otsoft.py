"""Tableau files in OTSoft's layout and its relatives', as text or xlsx.

Row 1 has three ignored cells and then the constraints; an optional row 2 has their abbreviations.
Each later row has an input (blank: as above), a candidate, a frequency and violations (blank: 0).
"""

import math
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from triggerlab.domains.tableau_rows import Candidate, Tableau, notices_on, tableaux_from
from triggerlab.formats.fixed_table import is_fixed_table, with_fixed_table
from triggerlab.formats.sheets.reading import read_sheets
from triggerlab.formats.sheets.sheet import BLANK, Sheet, fault
from triggerlab.formats.sheets.weights import read_weights
from triggerlab.formats.table import MOST_TITLE_ROWS, REMARKS
from triggerlab.formats.tableau_columns import (
    CANDIDATE,
    FIRST_CONSTRAINT,
    FREQUENCY,
    INPUT,
    Columns,
    columns_under,
    heads_frequencies,
    is_out_of_order,
    result_columns,
)
from triggerlab.formats.tableau_sheet import bare_tableaux
from triggerlab.formats.violations import read_violations, violations_in
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.tableaux import SILENCE, check_tableaux_size
from triggerlab.support.errors import TriggerlabError, listing

_OTWORKPLACE_TABLEAUX = ".vt"  # how the name of that worksheet ends; the others are worked out from it


class _Row(NamedTuple):
    input: str  # blank: as above
    candidate: Candidate
    input_weight: float  # NaN if there is none


def has_tableaux(sheet: Sheet) -> bool:
    """Whether a sheet has constraint names from column 4 on, and below them candidates with numbers."""
    if is_fixed_table(sheet):
        return True  # so that the refusal says what it is
    rows = [cells for _, cells in islice(sheet.rows(), MOST_TITLE_ROWS)]
    if len(sheet.columns) < 4 or any(cell.casefold() == "grammar" for cells in rows for cell in cells[:3]):
        return False
    if any(cells[FIRST_CONSTRAINT] and not any(cells[:FIRST_CONSTRAINT]) for cells in rows[:3]):
        return True
    sheet, _ = bare_tableaux(sheet)
    header, *below = (cells for _, cells in islice(sheet.rows(), MOST_TITLE_ROWS))
    if is_out_of_order(header):
        return True  # so that the refusal says how to order them
    first = columns_under(header).first_constraint
    constraints = [column for column in range(first, len(header)) if header[column].casefold() not in REMARKS]
    cells = [cells[column] for cells in below[1:] for column in constraints]
    return 2 * sum(map(_is_word, cells)) < sum(map(bool, cells))


def read_otsoft(path: str | os.PathLike[str], sheets: list[Sheet] | None = None) -> RankingSpace:
    """The space of all rankings of the file's constraints, which go by their abbreviations if they have any."""
    sheets = sheets or read_sheets(path)
    fixed_tables = [sheet for sheet in sheets if is_fixed_table(sheet)]
    sheets = [sheet for sheet in sheets if len(sheet.columns) > FIRST_CONSTRAINT and sheet not in fixed_tables]
    if fixed_tables and not sheets:
        raise TriggerlabError(f"{path} holds fixed rankings. Give it with its tableaux, as in TABLEAUX:fixed={path}.")
    if not sheets:
        raise TriggerlabError(f"{path} has no constraints. Name them in row 1, from the fourth column on.")
    chosen = [sheet for sheet in sheets if sheet.name.casefold().endswith(_OTWORKPLACE_TABLEAUX)]
    chosen = chosen or (list(filter(has_tableaux, sheets)) if len(sheets) > 1 else []) or sheets
    if len(chosen) > 1:
        example = f"{path}:{chosen[0].name}" + (f":fixed={path}:{fixed_tables[0].name}" if fixed_tables else "")
        names = listing([repr(sheet.name) for sheet in chosen])
        raise TriggerlabError(f"{path} has tableaux on the worksheets {names}. Name one, as in {example}.")
    space = _space(Path(path).name, chosen[0])
    if len(sheets) > 1:
        notice = f"Tableaux were read only from {chosen[0].source}. To read another, name it as in {path}:SHEET."
        space = replace(space, notices=(notice, *space.notices))
    for table in fixed_tables:
        space = with_fixed_table(space, table)
    return space


def _space(name: str, sheet: Sheet) -> RankingSpace:
    sheet, notices = bare_tableaux(sheet)
    columns, long_names, short_names, body = _split(sheet)
    constraints = _constraints(body, columns, short_names)
    if results := [constraints.pop(column) for column in result_columns(long_names) if column in constraints]:
        notices.append(f"In {body.source}, the results of an earlier fit are not read: {listing(results)}.")
    check_tableaux_size(body.source, constraints=len(constraints), candidates=len(body))
    given = [_tableau(body, rows) for rows in _grouped(body, list(_rows(body, columns, constraints)), notices)]
    names = list(constraints.values())
    tableaux = tableaux_from(body.source, names, given, partial(fault, body.source))
    return RankingSpace(
        name=name,
        description=f"Tableaux in OTSoft's format, with the constraints {listing(names, most=16)}.",
        tableaux=replace(
            tableaux, long_names=tuple(long_names[column] or short_names[column] for column in constraints)
        ),
        notices=(
            *_on_frequencies(body, long_names[FREQUENCY]),
            *notices,
            *notices_on(body.source, tableaux, given),
        ),
    )


def _on_frequencies(body: Sheet, heading: str) -> list[str]:
    if not heading or heads_frequencies(heading):
        return []
    advice = "If it is a constraint, put a column of frequencies before it, which may be blank."
    return [f"In {body.source}, the third column, {heading!r}, is read as the frequencies. {advice}"]


# The header


def _split(sheet: Sheet) -> tuple[Columns, list[str], list[str], Sheet]:
    """The layout, each column's name and abbreviation, and the rows below them."""
    header, *below = (row.cells for row in islice(sheet.rows(), 2))
    if is_out_of_order(header):
        raise sheet.fault(0, "the columns must be the input, the candidate, the frequency and then the constraints.")
    if header[CANDIDATE] and not any(map(_is_word, header[FIRST_CONSTRAINT:])):
        raise sheet.fault(0, "this looks like a candidate. Above it, name the constraints from the fourth column on.")
    if header[FREQUENCY] and not any(header[:FREQUENCY]) and not heads_frequencies(header[FREQUENCY]):
        problem = f"{header[FREQUENCY]!r} stands over the frequencies. Begin the constraints in the fourth column"
        raise sheet.fault(0, f"{problem}, after the input, the candidate and the frequency, which may be blank.")
    columns = columns_under(header)
    if not (below and _abbreviates(below[0], header, columns)):
        return columns, header, header, sheet.only(slice(1, None))
    return columns, header, [short or long for short, long in zip(below[0], header)], sheet.only(slice(2, None))


def _abbreviates(row: list[str], header: list[str], columns: Columns) -> bool:
    """Whether row 2 names the constraints again. Its first cells may hold anything, as in OTSoft."""
    if all(row[column] in ("", header[column]) for column in (INPUT, CANDIDATE)):
        return True
    under_constraints = zip(row[columns.first_constraint :], header[columns.first_constraint :])
    cells = [cell for cell, heading in under_constraints if cell and heading.casefold() not in REMARKS]
    return len(cells) > 1 and all(map(_is_word, cells))


def _is_word(cell: str) -> bool:
    return math.isnan(violations_in(cell))


def _constraints(body: Sheet, columns: Columns, names: list[str]) -> dict[int, str]:
    """Each constraint's column and name."""
    constraints = {}
    for column, name in enumerate(names[columns.first_constraint :], columns.first_constraint):
        if not name and len(filled := np.flatnonzero(body.columns[column] != BLANK)):
            raise body.fault(filled[0], f"column {column + 1} has no constraint above it. Name one, or clear the cell.")
        if name and name.casefold() not in REMARKS and column != columns.input_weight:
            constraints[column] = name
    if not constraints:
        raise TriggerlabError(f"{body.source} has no constraints. Name them in row 1, from the fourth column on.")
    return constraints


# The candidates


def _rows(body: Sheet, columns: Columns, constraints: dict[int, str]) -> Iterator[_Row]:
    """An input, or an overt form with its frequency, may stand on a row of its own, above what belongs to it."""
    violations = read_violations(body, constraints)
    judged = np.any([body.columns[column] != BLANK for column in constraints], axis=0).tolist()
    words, names = _texts(body, INPUT), _texts(body, CANDIDATE)
    structures, overt_forms = _texts(body, columns.hidden), _texts(body, columns.overt)
    frequencies, input_weights = _numbers(body, columns.frequency), _numbers(body, columns.input_weight)
    is_parse = [bool(structure and not name) for structure, name in zip(structures, names)]
    word, name, frequency, input_weight = "", "", 0.0, math.nan
    for row, number in enumerate(body.numbers.tolist()):
        has_frequency = not math.isnan(frequencies[row])
        word = words[row] or word
        input_weight = input_weight if math.isnan(input_weights[row]) else input_weights[row]
        if names[row] or words[row] or not is_parse[row]:
            name, frequency = names[row], 0.0
        frequency = frequencies[row] if has_frequency else frequency
        if row + 1 < len(body) and not (judged[row] or structures[row]):
            heads_parses = bool(name) and is_parse[row + 1]
            heads_tableau = bool(words[row]) and not (name or has_frequency or words[row + 1])
            if heads_parses or heads_tableau:
                continue
        if not name:
            advice = f"Name it in the second column ({SILENCE} if it is silent), or delete the row."
            raise body.fault(row, f"the candidate is blank. {advice}")
        candidate = Candidate(number, structures[row] or name, violations[row], overt_forms[row] or name, frequency)
        yield _Row(word, candidate, input_weight)
        word, frequency, input_weight = "", 0.0, math.nan


def _texts(body: Sheet, column: int | None) -> list[str]:
    if column is None:
        return [""] * len(body)
    texts, _, which = body.labels(column)
    return [texts[place] for place in which.tolist()]


def _numbers(body: Sheet, column: int | None) -> list[float]:
    return [math.nan] * len(body) if column is None else read_weights(body, column).tolist()


def _grouped(body: Sheet, rows: list[_Row], notices: list[str]) -> list[list[_Row]]:
    """Each tableau's rows. Where every row names its input they may come in any order, as in maxent.ot."""
    runs = list(_runs(body, rows))
    if all(row.input for row in rows):
        runs_of: dict[str, list[list[_Row]]] = {}
        for run in runs:
            runs_of.setdefault(run[0].input, []).append(run)
        scattered = {word: its for word, its in runs_of.items() if len(its) > 1 and not _are_tableaux(its)}
        if doubtful := [word for word, its in scattered.items() if all(len(_names(run)) > 1 for run in its)]:
            notices.append(
                f"In {body.source}, the rows of {listing(doubtful)} stand apart, and are read as one tableau. "
                "If they are homophones, give each its own name."
            )
        for first, *others in scattered.values():
            for run in others:
                first += run
                run.clear()
    return [trial for run in runs if run for trial in _trials(run)]


def _runs(body: Sheet, rows: list[_Row]) -> Iterator[list[_Row]]:
    """An input begins a run of rows, unless the row above names it too."""
    run: list[_Row] = []
    for row in rows:
        if not run and not row.input:
            raise fault(
                body.source, row.candidate.row, "the first candidate has no input. Give it in the first column."
            )
        if run and row.input not in ("", run[-1].input):
            yield run
            run = []
        run.append(row)
    if run:
        yield run


def _are_tableaux(runs: list[list[_Row]]) -> bool:
    """Whether each run of one input is whole, being a trial or a homophone: it has rivals, and one of them recurs."""
    names = [_names(run) for run in runs]
    return all(len(each) > 1 for each in names) and bool(set.intersection(*names))


def _names(rows: list[_Row]) -> set[str]:
    return {row.candidate.name for row in rows}


def _trials(rows: list[_Row]) -> list[list[_Row]]:
    """Where every row names its input, each candidate may be given several times, once for each trial."""
    if not all(row.input for row in rows) or len(_names(rows)) == len(rows):
        return [rows]
    trials: dict[int, list[_Row]] = {}
    times = Counter[object]()
    for row in rows:
        times[row.candidate.identity] += 1
        trials.setdefault(times[row.candidate.identity], []).append(row)
    return list(trials.values()) if len(set(times.values())) == 1 else [rows]


def _tableau(body: Sheet, rows: list[_Row]) -> Tableau:
    candidates = _counting_forms_once([row.candidate for row in rows])
    weights = list(dict.fromkeys(row.input_weight for row in rows if not math.isnan(row.input_weight)))
    if len(weights) > 1:
        problem = f"this input is heard with the weights {weights[0]:g} and {weights[1]:g}. Give its rows one weight."
        raise fault(body.source, rows[0].candidate.row, problem)
    if weights and (total := sum(candidate.frequency for candidate in candidates)):
        candidates = [each._replace(frequency=weights[0] * each.frequency / total) for each in candidates]
    return Tableau(rows[0].input, candidates)


def _counting_forms_once(candidates: list[Candidate]) -> list[Candidate]:
    """A frequency that is repeated on each parse of an overt form is that form's, and stays with the first.

    A row that repeats the first exactly is no other parse. It is left as it is, to be pointed out.
    """
    if len({candidate.overt for candidate in candidates}) == len(candidates):
        return candidates
    parses: dict[str, list[int]] = {}
    for place, candidate in enumerate(candidates):
        parses.setdefault(candidate.overt, []).append(place)
    for first, *others in parses.values():
        if all(candidates[other].frequency == candidates[first].frequency for other in others):
            for other in others:
                if candidates[other].identity != candidates[first].identity:
                    candidates[other] = candidates[other]._replace(frequency=0.0)
    return candidates
