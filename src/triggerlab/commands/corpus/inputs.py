"""The inputs that `corpus` fits one by one: files, the files in folders, and parts of files."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triggerlab.commands.shared.loading import InputLike, is_frame, load_input
from triggerlab.core.environment import Input
from triggerlab.core.space import GrammarSpace
from triggerlab.formats.file import ending_of
from triggerlab.formats.reading import read_parts
from triggerlab.formats.selection import read_condition, read_grouping
from triggerlab.formats.sheets.frames import file_of
from triggerlab.formats.treebanks.chat import transcripts_in
from triggerlab.formats.treebanks.sentences import Treebank
from triggerlab.support.errors import TriggerlabError, listing

_TREEBANKS = (".conllu", ".conllup")
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".pairdistribution", ".distributions")
_NOT_DATA = ("readme", "license", "licence")


def load_corpora(
    given: list[InputLike], space: GrammarSpace, where: Sequence[str], by: str | None
) -> tuple[list[Input], list[str]]:
    """Each input, with a `source` that no other has, and notices about how they were read."""
    if not given:
        raise TriggerlabError("There is nothing to fit. Give a file or a folder.")
    sources: list[InputLike] = []
    notices = []
    for each in given:
        if isinstance(each, str | os.PathLike) and Path(each).is_dir():
            used, left_out = _files_in(Path(each))
            sources += [replace(each, path=path) for path in used] if isinstance(each, Treebank) else used
            if left_out:
                notices.append(f"In {each}, these were not read: {listing([path.name for path in left_out])}.")
        else:
            sources.append(each)
    inputs: list[Input] = []
    for source in sources:
        parts, about_file = _parts(source, space, where, by, alone=len(sources) == 1)
        inputs += parts
        notices += about_file
    inputs = _told_apart(inputs)
    return inputs, notices + _notes(inputs)


def _files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that hold data, in it or below it, and the others. Its transcripts are one input, under its name."""
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    files = [path for path in files if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)]
    # Beside a treebank, a .txt file is its raw text.
    transcripts = set(transcripts_in(folder))
    has_treebanks = bool(transcripts) or any(ending_of(path) in _TREEBANKS for path in files)
    endings = _TREEBANKS + _TABLES + (() if has_treebanks else (".txt",))

    def holds_data(path: Path) -> bool:
        return ending_of(path) in endings and not any(word in _NOT_DATA for word in path.name.casefold().split("."))

    used = [folder] * bool(transcripts) + [path for path in files if holds_data(path)]
    if not used:
        raise TriggerlabError(
            f"{folder} has no file that ends in .conllu, .cha, .csv, .xlsx or the like. Name each file."
        )
    return used, [path for path in files if not holds_data(path) and path not in transcripts]


def _parts(
    source: InputLike, space: GrammarSpace, where: Sequence[str], by: str | None, *, alone: bool
) -> tuple[list[Input], list[str]]:
    if by is None:
        heard = load_input(source, space, where)
        assert heard
        return [heard], []
    file = file_of(source) if is_frame(source) else source
    if not isinstance(file, str | os.PathLike):
        raise TriggerlabError("Only a file or a data frame has anything for `by` to split by. Leave it out.")
    parts, notices = read_parts(file, space, [read_condition(text) for text in where], read_grouping(by))
    prefix = "" if alone else f"{file}: "
    return [
        replace(heard, source=prefix + (value or f"(no {read_grouping(by).key})")) for value, heard in parts.items()
    ], notices


def _told_apart(inputs: list[Input]) -> list[Input]:
    """Dicts and frames have no names, so they are numbered."""
    uses = Counter(heard.source for heard in inputs)
    return [
        replace(heard, source=f"{heard.source} {number}") if uses[heard.source] > 1 else heard
        for number, heard in enumerate(inputs, 1)
    ]


def _notes(inputs: list[Input]) -> list[str]:
    """Each note once, after the inputs that it is about."""
    sources = defaultdict(list)
    for heard in inputs:
        if heard.note:
            sources[heard.note].append(heard.source)
    if len(inputs) == 1:
        return list(sources)
    return [f"{listing(names, most=4)}: {note}" for note, names in sources.items()]
