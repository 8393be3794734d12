"""Which reader a file needs. It is known by what is in it, whatever its name."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from triggerlab.core.environment import Input
from triggerlab.core.space import GrammarSpace
from triggerlab.domains.catalogue import built_in
from triggerlab.formats.file import File, as_file
from triggerlab.formats.input_table import inputs_from_table, with_heading_as_form
from triggerlab.formats.selection import Criterion, Grouping
from triggerlab.formats.sentences import is_plain_text, read_sentences
from triggerlab.formats.sheets.reading import read_sheets
from triggerlab.formats.sheets.sheet import Row, Sheet
from triggerlab.formats.space_table import NOT_PARAMETERS, space_from_table
from triggerlab.formats.table import FORM_HEADINGS, FormTable, find_header, is_read, no_header, rows_above, table_under
from triggerlab.formats.theory import is_theory, read_theory_file
from triggerlab.formats.treebanks.chat import is_chat, transcripts_in
from triggerlab.formats.treebanks.conllu import is_treebank
from triggerlab.formats.treebanks.reading import mapping_for, read_treebank
from triggerlab.formats.treebanks.sentences import Mapping, Treebank
from triggerlab.grammars.listed.space import Space
from triggerlab.support.errors import TriggerlabError, listing

if TYPE_CHECKING:
    from triggerlab.grammars.rankings.space import RankingSpace
    from triggerlab.grammars.theory.space import TheorySpace


def read_space(path: str | os.PathLike[str]) -> "Space | RankingSpace | TheorySpace":
    """The space in a space file, a theory file, a CUNY CoLAG file, a Praat OTGrammar or an OTSoft file."""
    file = as_file(path)
    with file.adding_notices_to_errors():
        space = _space(file)
    if not file.notices:
        return space
    return replace(space, notices=(*dict.fromkeys(file.notices), *space.notices))


def read_input(
    path: str | os.PathLike[str], space: GrammarSpace | None = None, where: Sequence[Criterion] = ()
) -> Input:
    """What a learner hears, from a table of forms, a treebank, transcripts, a Praat distribution or a CoLAG file.

    A treebank's forms are spelled in the words of `space`, which is `v2` by default.
    """
    parts, notices = read_parts(path, space, where, by=None)
    return replace(parts[""], note=" ".join([*notices, parts[""].note]).strip())


def read_parts(
    path: str | os.PathLike[str], space: GrammarSpace | None, where: Sequence[Criterion], by: Grouping | None
) -> tuple[dict[str, Input], list[str]]:
    """An input for each value of the column or metadata `by`, and the notices about the file as a whole.

    Without `by`, the whole file goes by the value ''.
    """
    is_folder = not isinstance(path, File) and os.path.isdir(path) and bool(transcripts_in(Path(path)))  # noqa: PTH112
    file = File(path, data=b"") if is_folder else as_file(path)
    with file.adding_notices_to_errors():
        if is_folder or _has_trees(file):
            own: Mapping | None = path if isinstance(path, Treebank) else None
            parts = read_treebank(file, own or mapping_for(built_in("v2") if space is None else space, file), where, by)
        elif isinstance(path, Treebank):
            raise TriggerlabError(f"{file} is neither CoNLL-U nor CHAT, so it has no sentences for a function to read.")
        else:
            parts = _parts(file, where, by)
    return parts, list(dict.fromkeys(file.notices))


def _space(file: File) -> "Space | RankingSpace | TheorySpace":
    if is_theory(file):
        return read_theory_file(file)
    if _is_praat(file):
        from triggerlab.formats.praat import read_praat

        return read_praat(file)
    if _has_trees(file):
        raise TriggerlabError(f"{file} is a treebank, not a space. Give it to `corpus`, or after --input.")
    sheets = read_sheets(file)
    if table := _table(file, sheets, _has_parameters):
        return space_from_table(str(file), table)
    from triggerlab.formats.cuny import find_layout, space_from_cuny

    if found := find_layout(sheets[0]):
        return space_from_cuny(str(file), *found)
    from triggerlab.formats.otsoft import has_tableaux, read_otsoft

    if any(map(has_tableaux, sheets)):
        return read_otsoft(file, sheets)
    raise no_header(sheets[0], "`grammar,P1,P2,form`")


def _parts(file: File, where: Sequence[Criterion], by: Grouping | None) -> dict[str, Input]:
    if _is_praat(file):
        from triggerlab.formats.praat import read_praat_input

        _refuse_selection(file, where, by)
        return {"": read_praat_input(file)}
    if is_theory(file):
        raise TriggerlabError(f"{file} is a theory, not an input. Give it as the space, and a grammar as --target.")
    if is_plain_text(file):
        _refuse_selection(file, where, by)
        return {"": read_sentences(file)}
    sheets = read_sheets(file)
    if table := _table(file, sheets, lambda header: not _has_parameters(header)):
        return inputs_from_table(str(file), table, where, by)
    for heading in ("overt", "sentence", "sentence_good"):
        if table := _table(file, sheets, lambda _: True, headings=[heading]):
            return inputs_from_table(str(file), with_heading_as_form(table, heading), where, by)
    from triggerlab.formats.cuny import find_layout, input_from_cuny

    if found := find_layout(sheets[0]):
        _refuse_selection(file, where, by)
        return {"": input_from_cuny(str(file), *found)}
    raise no_header(sheets[0], "`form,weight`")


def _refuse_selection(file: File, where: Sequence[Criterion], by: Grouping | None) -> None:
    if where or by:
        raise TriggerlabError(f"{file} has neither metadata nor headed columns to go by. Leave out --where and --by.")


def _has_trees(file: File) -> bool:
    return (is_treebank(file) or is_chat(file)) and not is_theory(file)


def _is_praat(file: File) -> bool:
    return bool(re.search(rb'\A[^\n]*"ooTextFile|\AooBinaryFile', file.opening))


def _table(
    file: File, sheets: list[Sheet], suits: Callable[[Row], bool], headings: Sequence[str] = FORM_HEADINGS
) -> FormTable | None:
    """The one table in a file. A workbook may hold a space and an input side by side."""
    headed = [(header, sheet) for sheet in sheets if (header := find_header(sheet, headings))]
    found = [(header, sheet) for header, sheet in headed if suits(header)] or headed
    if not found:
        return None
    if len(found) > 1:
        sources = listing([sheet.source for _, sheet in found])
        raise TriggerlabError(f"There are tables of forms in {sources}. Name one, as in {file}:{found[0][1].name}.")
    header, sheet = found[0]
    if len(sheets) > 1:
        file.notices.append(f"Of {len(sheets)} worksheets, only this one was read: {sheet.source}.")
    if unread := [str(row.number) for row in rows_above(header, sheet)]:
        file.notices.append(
            f"In {sheet.source}, nothing above the header in row {header.number} was read. If there are data in "
            f"row {listing(unread, last='or')}, move them below it."
        )
    return table_under(header, sheet)


def _has_parameters(header: Row) -> bool:
    return any(is_read(cell) and cell.casefold() not in NOT_PARAMETERS for cell in header.cells)
