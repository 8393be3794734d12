"""A space's parameters, or one grammar's values: `show --parameters`, and the part of other views that gives them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from triggerlab.commands.show.result import ShowResult
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import HasParameters, has_parameters, has_rules
from triggerlab.grammars.theory.conditions import ALWAYS
from triggerlab.support.errors import TriggerlabError, counted, listing
from triggerlab.views.document import Block, Table, without_blanks

_MOST_TABULATED = 14  # parameters, beside other tables. More are only named


def shown_parameters(space: GrammarSpace, grammar: str | None) -> ShowResult:
    if not has_parameters(space):
        raise TriggerlabError(f"{space.name} has constraints, and no parameters. Leave out --parameters.")
    record = {"space": space.name, "grammar": grammar}
    return ShownParameters(rows=_rows(space, grammar), scenario=record, notices=space.notices)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownParameters(ShowResult):
    """A row a parameter."""

    rows: pl.DataFrame

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.rows

    def blocks(self) -> list[Block]:
        space, grammar = self.scenario["space"], self.scenario["grammar"]
        opening = f"{space} has {counted(self.rows.height, 'parameter')}."
        if grammar is not None:
            opening += f" These are the values of {grammar}."
        return [opening, Table(without_blanks(self.rows), shorten="never")]


def parameter_table(space: HasParameters) -> Table:
    return Table(without_blanks(_rows(space, None)), shorten="never")


def parameter_summary(space: HasParameters, grammar: str | None = None) -> Block:
    """A table of a few parameters. Of many it is a paragraph, so as to leave room for the grammars or the forms."""
    rows = _rows(space, grammar)
    if rows.height <= (_MOST_TABULATED if grammar is None else _MOST_TABULATED // 2):
        return Table(without_blanks(rows), shorten="never")
    if grammar is None:
        return f"Its parameters: {listing(rows['parameter'].to_list(), most=64)}. --parameters describes each."
    values = [f"{name}={value}" for name, value in rows.select("parameter", "value").rows() if value != "*"]
    return f"Its values: {listing(values, most=64)}. --parameters explains them."


def _rows(space: HasParameters, grammar: str | None) -> pl.DataFrame:
    parameters = space.parameters
    columns: dict[str, Sequence[str | None]] = {"parameter": [parameter.name for parameter in parameters]}
    if grammar is None:
        conditions = space.theory.written.applies if has_rules(space) else [ALWAYS] * len(parameters)
        columns["values"] = [listing(each.values, last="or", most=len(each.values)) for each in parameters]
        columns["applies_if"] = [None if each == ALWAYS else each.spell(parameters) for each in conditions]
    else:
        columns["value"] = list(space.setting(grammar).values())
    columns["meaning"] = [parameter.meaning or None for parameter in parameters]
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
