"""A table with a row for each constraint: the weights that `weigh` wrote, or the mean and spread of a prior."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from triggerlab.formats.file import as_file
from triggerlab.formats.sheets.reading import read_sheets
from triggerlab.formats.sheets.weights import read_numbers
from triggerlab.formats.table import FormTable, find_header, table_under
from triggerlab.grammars.rankings.names import constraint_called
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.errors import TriggerlabError, listing

_LARGEST_NUMBER = 1e12
_NAME_HEADINGS = ("constraint", "constraints")
_VARIANCES = ("sigma2", "sigma^2", "sigma²", "variance")
_INFINITIES = ("inf", "infinity", "∞")
_KNOWN = ("weight", "mu", "sigma", "standard_error", "status")


@dataclass(frozen=True)
class ConstraintTable:
    table: FormTable
    names: list[str]
    notices: list[str]

    def has(self, heading: str) -> bool:
        return heading in self.table.columns

    def numbers(self, heading: str) -> list[float]:
        """NaN where a cell is blank."""
        if not self.has(heading):
            raise self.table.fault(f"no column is headed `{heading}`. Use a header like constraint,{heading}.")
        body, column = self.table.body, self.table.columns[heading]
        for row, name in enumerate(self.names):
            if body.text_at(column, row).casefold().lstrip("+-−") in _INFINITIES:
                fix = "Fit again with a prior, such as --sigma 10" if heading == "weight" else "Leave it blank"
                raise body.fault(row, f"the {heading} of {name} is infinite. {fix}.")
        numbers = read_numbers(body, column)
        if (too_large := np.abs(numbers) > _LARGEST_NUMBER).any():
            raise body.fault(too_large.argmax(), f"the {heading} is too large. Use numbers up to 10^12.")
        return numbers.tolist()

    def fault(self, row: int, problem: str) -> TriggerlabError:
        return self.table.body.fault(row, problem)

    def weights_for(self, tableaux: Tableaux) -> dict[str, float]:
        """Every constraint must have one."""
        weights: dict[str, float] = {}
        for row, (name, weight) in enumerate(zip(self.names, self.numbers("weight"))):
            try:
                name = tableaux.constraints[constraint_called(tableaux, name)]
            except TriggerlabError as error:
                raise self.fault(row, str(error)) from None
            if name in weights:
                raise self.fault(row, f"{name} has a row already. Keep one.")
            if np.isnan(weight):
                raise self.fault(row, f"the weight of {name} is blank. Fill it in.")
            weights[name] = weight
        if missing := [name for name in tableaux.constraints if name not in weights]:
            raise self.table.fault(f"no row below is for {listing(missing)}. Give every constraint a weight.")
        return weights


def read_constraint_table(path: str | os.PathLike[str], example: Sequence[str]) -> ConstraintTable:
    """`example` has the headings to suggest after `constraint`."""
    file = as_file(path)
    with file.adding_notices_to_errors():
        headed = [(header, sheet) for sheet in read_sheets(file) if (header := find_header(sheet, _NAME_HEADINGS))]
        if not headed:
            raise TriggerlabError(
                f"No row of {file} could be the header. Give one, as in constraint,{','.join(example)}."
            )
        if len(headed) > 1:
            first = f"{file}:{headed[0][1].name}"
            raise TriggerlabError(f"Several sheets of {file} have a table of constraints. Name one, as in {first}.")
        table = table_under(*headed[0])
        if variance := next((heading for heading in _VARIANCES if heading in table.columns), None):
            raise table.fault(
                f"`{variance}` is a variance. Give `sigma`, which is its root, or for the MaxEnt Grammar Tool's the "
                "root of half of it."
            )
        heading = next(heading for heading in _NAME_HEADINGS if heading in table.columns)
        names, rows, which = table.body.labels(table.columns[heading])
        if "" in names:
            raise table.body.fault(rows[names.index("")], "the constraint is blank. Fill it in, or remove the row.")
    unused = [repr(table.heading(column)) for column in table.others([heading, *_KNOWN])]
    notices = [f"In {table.body.source}, not used: {listing(unused)}."] if unused else []
    return ConstraintTable(table, [names[each] for each in which.tolist()], [*file.notices, *notices])
