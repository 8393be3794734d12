"""CUNY's own CoLAG files, which have no header and repeat a sentence once for each of its trees."""

import re
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from triggerlab.core.environment import Input
from triggerlab.domains.catalogue import built_in
from triggerlab.domains.written import shipped_theory
from triggerlab.formats.sheets.sheet import Sheet, distinct
from triggerlab.formats.table import MOST_TITLE_ROWS
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.space import Space, licensing
from triggerlab.grammars.listed.speakers import community
from triggerlab.support.arrays import Array, rows_of, shares
from triggerlab.support.errors import TriggerlabError, counted

_BITS = 13  # CoLAG's parameters
_MOST_LONE_GRAMMARS = 8  # more rows than this with one sentence a "grammar" are CUNY's list of sentences
_NUMBER = ("a number", "[0-9]{1,9}")
_GRAMMAR = (f"a grammar's number or {_BITS} bits", f"[0-9]{{1,{_BITS}}}")
_FORCE = ("DEC, Q or IMP", "DEC|Q|IMP")
_WORDS = ("a sentence", ".+")


class CunyLayout(NamedTuple):
    cells: tuple[tuple[str, str], ...]  # what each leading cell is, and its pattern
    form: tuple[int, ...]  # the columns that make up the form


_LAYOUTS = (
    CunyLayout((_GRAMMAR, _NUMBER, _FORCE, _WORDS), (2, 3)),
    CunyLayout((_GRAMMAR, _FORCE, _WORDS), (1, 2)),
    CunyLayout((_GRAMMAR, _NUMBER, _NUMBER, ("nothing", "")), (1,)),
)


def find_layout(sheet: Sheet) -> tuple[CunyLayout, Sheet] | None:
    """The layout of the first rows that start with a number, and the rows below any titles."""
    rows = [cells for _, cells in islice(sheet.rows(), MOST_TITLE_ROWS + 1)]
    numbered = [cells for cells in rows if cells[0][:1].isdecimal()]
    for layout in _LAYOUTS:
        wide_enough = len(sheet.columns) > max(2, *layout.form)
        if wide_enough and any(_resembles(layout, cells) for cells in numbered[:2]):
            first = next(n for n, cells in enumerate(rows) if _is_sentence(layout, cells))
            return layout, sheet.only(slice(first, None))
    return None


def space_from_cuny(name: str, layout: CunyLayout, sheet: Sheet) -> Space:
    for column, (meaning, pattern) in enumerate(layout.cells[: len(sheet.columns)]):
        texts, rows, _ = sheet.labels(column)
        for text, row in zip(texts, rows):
            if not re.fullmatch(pattern, text):
                raise sheet.fault(row, f"column {column + 1} of this CoLAG file needs {meaning}, not {text!r}.")
    numbers, grammar_of = _grammars(sheet)
    rows, form_of = distinct(*(sheet.columns[column] for column in layout.form))
    bits = (numbers[:, None] >> np.arange(_BITS)[::-1]) & 1
    form_parts = [sheet.texts_at(column, rows) for column in layout.form]
    colag = shipped_theory("colag").written
    languages = {grammar.name: int("".join(map(str, grammar.setting)), 2) for grammar in colag.named}
    space = Space(
        name=name,
        parameters=colag.parameters,
        settings=bits.astype(np.int16),
        names=list(map(str, numbers.tolist())),
        forms=[" ".join(parts) for parts in zip(*form_parts)],
        licensed=licensing(grammar_of, form_of, (len(numbers), len(rows))),
        aliases={alias: int(numbers.searchsorted(n)) for alias, n in languages.items() if n in numbers},
        description="A CUNY CoLAG file.",
    )
    return _with_sentences(space) if len(layout.form) == 1 else space


def input_from_cuny(name: str, layout: CunyLayout, sheet: Sheet) -> Input:
    """What speakers of the file's grammars say. As in the space, a sentence counts once however many trees it has."""
    space = space_from_cuny(name, layout, sheet)
    heard = community(space, shares(np.ones(len(space))))
    speakers = f"grammar {space.names[0]}" if len(space) == 1 else f"{len(space):,} grammars in equal shares"
    note = f"{counted(len(space.forms), 'CoLAG sentence')} of {speakers}. A sentence with several trees counts once."
    return Input(dict(zip(space.forms, heard.chances.tolist())), name, note)


def _is_sentence(layout: CunyLayout, cells: list[str]) -> bool:
    """A row with one wrong cell is a damaged sentence, not a title."""
    return cells[0].isdecimal() or _resembles(layout, cells) or _misfits(layout, cells) <= 1


def _resembles(layout: CunyLayout, cells: list[str]) -> bool:
    """A force in its place is enough, so that a fault in another cell is reported as such."""
    if _FORCE in layout.cells:
        return bool(re.fullmatch(_FORCE[1], cells[layout.cells.index(_FORCE)]))
    return not _misfits(layout, cells)


def _misfits(layout: CunyLayout, cells: list[str]) -> int:
    """How many of a row's cells are not what the layout has there."""
    return sum(not re.fullmatch(pattern, cell) for (_, pattern), cell in zip(layout.cells, cells))


def _grammars(sheet: Sheet) -> tuple[Array, Array]:
    """The grammars' numbers in rising order, and which of them each row has."""
    texts, rows, which = sheet.labels(0)
    binary = any(len(text) == _BITS for text in texts)
    if not binary and len(texts) == len(sheet) > _MOST_LONE_GRAMMARS:
        raise TriggerlabError(
            f"{sheet.source} has a new number in every row, so it seems to number sentences, not grammars. "
            "Use the space `colag`, or a file that starts each row with a grammar."
        )
    for text, row in zip(texts, rows):
        if not (re.fullmatch(f"[01]{{{_BITS}}}", text) if binary else int(text) < 2**_BITS):
            raise sheet.fault(
                row,
                f"{text} is not a CoLAG grammar. Write every one as {_BITS} bits with its leading zeros, "
                f"or every one as a number below {2**_BITS:,}.",
            )
    numbers, places = np.unique([int(text, 2 if binary else 10) for text in texts], return_inverse=True)
    return numbers, places.astype(np.int32)[which]


def _with_sentences(space: Space) -> Space:
    """Spell out sentence ids if they agree with `colag`, which numbers its forms as CUNY does."""
    colag = as_listed(built_in("colag"))
    ids = np.array(list(map(int, space.forms)))
    places = {name: place for place, name in enumerate(colag.names)}
    if ids.max() < len(colag.forms) and places.keys() >= set(space.names):
        grammars = np.array([places[name] for name in space.names])[rows_of(space.licensed.indptr)]
        claimed = licensing(grammars, ids[space.licensed.indices], colag.licensed.shape)
        if claimed.multiply(colag.licensed).nnz == space.licensed.nnz:
            return replace(space, forms=[colag.forms[number] for number in ids])
    return replace(space, description="A CUNY CoLAG file whose sentence ids are not those of `colag`.")
