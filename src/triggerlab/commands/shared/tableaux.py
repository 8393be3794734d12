"""What the commands on tableaux have in common: loading them, their attested forms, and a table of pairs."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from triggerlab.commands.shared.loading import InputLike, SpaceLike, is_frame, load, load_input
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.core.environment import Input
from triggerlab.grammars.capabilities import has_tableaux
from triggerlab.grammars.rankings.demotion import FIXED, WinnerLoserPairs
from triggerlab.grammars.rankings.named_parses import with_named_parses
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError, unknown

if TYPE_CHECKING:
    from triggerlab.formats.constraint_table import ConstraintTable

_LARGEST_NUMBER = 1e12
_NAME_OF_A_TABLE = re.compile(r"\.(csv|tsv|tab|txt|jsonl?|parquet|gz|xlsx?(:.+)?)$", re.IGNORECASE)


def load_tableaux(space: SpaceLike, asked: str) -> RankingSpace:
    """`asked` is the command or option that needs constraints."""
    loaded = load(space)
    if not has_tableaux(loaded):
        raise TriggerlabError(
            f"{loaded.name} has parameters, not constraints. `{asked}` takes an OTSoft or Praat file."
        )
    return loaded.rankings


def with_input(space: RankingSpace, input: InputLike | None) -> tuple[RankingSpace, Input | None]:
    """The input, loaded, and the space with a form for each parse that it tells apart."""
    heard = load_input(input, space)
    if heard is None:
        return space, None
    space, [heard] = with_named_parses(space, [heard])
    return space, heard


def model_named(model: str, known: Sequence[str]) -> str:
    name = str(model).strip().casefold()
    if name not in known:
        raise unknown("model", name, known)
    return name


def number_for(label: str, value: object) -> float:
    try:
        if abs(number := float(str(value).replace("−", "-"))) <= _LARGEST_NUMBER:
            return number
    except ValueError:
        pass
    raise TriggerlabError(f"{label} needs a number up to 10^12, such as 2 or 0.5, not {value!r}.")


def is_table(given: object) -> bool:
    """Whether it is a file or a data frame, where weights or priors could also be typed."""
    return (
        isinstance(given, os.PathLike)
        or is_frame(given)
        or (isinstance(given, str) and bool(_NAME_OF_A_TABLE.search(given)))
    )


def load_constraint_table(given: Any, example: Sequence[str]) -> "ConstraintTable":
    from triggerlab.formats.constraint_table import read_constraint_table
    from triggerlab.formats.sheets.frames import file_of

    return read_constraint_table(file_of(given) if is_frame(given) else given, example)


def form_frequencies(space: RankingSpace, heard: Input) -> Array:
    """How often each form of the space is attested. A form that it lacks is refused."""
    if heard is space.input:
        return np.bincount(space.tableaux.form_of, space.tableaux.frequencies)
    attested = {form: weight for form, weight in heard.weights.items() if weight}
    numbers = [space.form_numbers.get(form) for form in attested]
    if None in numbers:
        stranger = list(attested)[numbers.index(None)]
        raise unknown(f"form of {space.name} like", stranger, space.forms, f"Correct it in {heard.source}.")
    return np.bincount(np.array(numbers), list(attested.values()), len(space.forms))


def notices_of(space: RankingSpace, heard: Input | None) -> tuple[str, ...]:
    return (*space.notices, heard.note) if heard and heard.note else space.notices


def violations_table(tableaux: Tableaux, further: Mapping[str, Array] | None = None) -> pl.DataFrame:
    """A row a candidate, with any `further` columns, and then its violations."""
    columns = {
        "input": text_column(tableaux.inputs).gather(tableaux.input_of),
        "candidate": text_column(tableaux.candidates),
        "form": text_column(tableaux.forms).gather(tableaux.form_of),
        **({} if tableaux.frequencies is None else {"frequency": tableaux.frequencies}),
        **(further or {}),
    }
    names = [f"constraint {name}" if name in columns else name for name in tableaux.constraints]
    return pl.DataFrame({**columns, **dict(zip(names, tableaux.violations.T))}, nan_to_null=True)


def pairs_table(tableaux: Tableaux, pairs: WinnerLoserPairs) -> pl.DataFrame:
    """A row a pair. That of a fixed ranking has no winner or loser."""
    winners, losers = pairs.winners.tolist(), pairs.losers.tolist()
    columns = {
        "input": ["(fixed ranking)" if each == FIXED else tableaux.inputs[tableaux.input_of[each]] for each in winners],
        "winner": pl.Series(
            [None if each == FIXED else tableaux.candidates[each] for each in winners], dtype=pl.String
        ),
        "loser": pl.Series([None if each == FIXED else tableaux.candidates[each] for each in losers], dtype=pl.String),
    }
    if (rows := tableaux.rows) is not None:
        for name, candidates in (("winner_row", winners), ("loser_row", losers)):
            columns[name] = pl.Series(
                [None if each == FIXED else int(rows[each]) for each in candidates], dtype=pl.Int64
            )
    columns["prefer_winner"] = [named(tableaux, row) for row in pairs.for_winner]
    columns["prefer_loser"] = [named(tableaux, row) for row in pairs.for_loser]
    return pl.DataFrame(columns).cast({pl.Null: pl.String})


def named(tableaux: Tableaux, chosen: Mask) -> str:
    return ", ".join(tableaux.constraints[constraint] for constraint in np.flatnonzero(chosen))
