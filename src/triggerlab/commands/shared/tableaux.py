"""What the commands on tableaux have in common: loading them, their attested forms, and a table of pairs."""

import numpy as np
import polars as pl

from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.core.environment import Input
from triggerlab.spaces.capabilities import has_tableaux
from triggerlab.spaces.rankings.demotion import FIXED, WinnerLoserPairs
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.spaces.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError, unknown


def load_tableaux(space: SpaceLike, asked: str) -> RankingSpace:
    """`asked` is the command or option that needs constraints."""
    loaded = load(space)
    if not has_tableaux(loaded):
        raise TriggerlabError(
            f"{loaded.name} has parameters, not constraints. `{asked}` takes an OTSoft or Praat file."
        )
    return loaded.rankings


def form_frequencies(space: RankingSpace, heard: Input) -> Array:
    """How often each form of the space is attested. A form that it lacks is refused."""
    if outside := heard.outside(space.form_numbers):
        raise unknown(f"form of {space.name} like", next(iter(outside)), space.forms, f"Mend it in {heard.source}.")
    attested = {form: weight for form, weight in heard.weights.items() if weight}
    return np.bincount([space.form_numbers[form] for form in attested], list(attested.values()), len(space.forms))


def notices_of(space: RankingSpace, heard: Input | None) -> tuple[str, ...]:
    return (*space.notices, heard.note) if heard and heard.note else space.notices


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
    return pl.DataFrame(columns)


def named(tableaux: Tableaux, chosen: Mask) -> str:
    return ", ".join(tableaux.constraints[constraint] for constraint in np.flatnonzero(chosen))
