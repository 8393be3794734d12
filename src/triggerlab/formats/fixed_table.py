"""OTSoft's table of fixed ("a priori") rankings.

It is square, with the constraints on both edges, and has 1 where the row outranks the column.
"""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from triggerlab.core.space import GrammarSpace
from triggerlab.domains.tableau_rows import with_fixed
from triggerlab.formats.sheets.reading import read_sheets
from triggerlab.formats.sheets.sheet import Sheet, fault
from triggerlab.grammars.capabilities import has_tableaux
from triggerlab.grammars.rankings.names import constraint_called
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.tableaux import MOST_CONSTRAINTS
from triggerlab.support.errors import TriggerlabError

_YES, _NO = ("1", "1.0", "x", "true", "yes"), ("", "0", "0.0", "-", "false", "no")


def is_fixed_table(sheet: Sheet) -> bool:
    """Whether the names down the first column are those along the first row."""
    header, *rows = (row.cells for row in islice(sheet.rows(), MOST_CONSTRAINTS + 2))
    return len(rows) > 1 and all(header[1:]) and sorted(header[1:]) == sorted(cells[0] for cells in rows)


def read_fixed_rankings(space: GrammarSpace, path: str | Path) -> RankingSpace:
    """The space with the fixed rankings in a file."""
    if not has_tableaux(space):
        raise TriggerlabError(f"{space.name} has no constraints, so it has no fixed rankings. Leave out fixed={path}.")
    sheets = read_sheets(path)
    return with_fixed_table(space.rankings, next(filter(is_fixed_table, sheets), sheets[0]))


def with_fixed_table(space: RankingSpace, sheet: Sheet) -> RankingSpace:
    def constraint(row: int, name: str) -> int:
        try:
            return constraint_called(space.tableaux, name)
        except TriggerlabError as error:
            layout = f"Fixed rankings are a square table, with constraints of {space.name} on its top and left edges."
            raise fault(sheet.source, row, f"{error} {layout}") from None

    header, *rows = sheet.rows()
    pairs = []
    for number, cells in rows:
        higher = constraint(number, cells[0])
        for heading, cell in zip(header.cells[1:], cells[1:]):
            if cell.casefold() in _YES:
                pairs.append((higher, constraint(header.number, heading)))
            elif cell.casefold() not in _NO:
                problem = f"{cell!r} is under {heading}. Put 1 where the row outranks the column, and 0 elsewhere."
                raise fault(sheet.source, number, problem)
    if not rows:
        raise fault(sheet.source, header.number, "no rows follow. Add one for each constraint, with its name first.")
    return replace(space, tableaux=with_fixed(sheet.source, space.tableaux, pairs))
