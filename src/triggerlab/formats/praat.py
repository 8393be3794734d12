"""Praat's OTGrammar as a space, and its PairDistribution and Distributions as input."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from triggerlab.core.environment import Input
from triggerlab.domains.tableau_rows import Candidate, Tableau, notices_on, tableaux_from, with_fixed
from triggerlab.formats.file import as_file
from triggerlab.formats.praat_text import PraatText
from triggerlab.grammars.rankings.escapes import in_letters, without_small_capitals
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.tableaux import MOST_VIOLATIONS, SILENCE, check_tableaux_size
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, counted, listing

# How each decision strategy makes weights of the saved values.
_WEIGHTS = {
    "HarmonicGrammar": lambda values: values,
    "MaximumEntropy": lambda values: values,
    "LinearOT": lambda values: np.maximum(values, 0),
    "PositiveHG": lambda values: np.maximum(values, 1),
    "ExponentialHG": lambda values: np.exp(np.minimum(values, 700)),
    "ExponentialMaximumEntropy": lambda values: np.exp(np.minimum(values, 700)),
}
_RANKED = "OptimalityTheory"
_INPUTS = ("PairDistribution", "Distributions")

_ARROW = re.compile(r"\s*(?:\\->|→)\s*")
_BRACKETED = re.compile(r"\[[^\[\]]*\]")
_LEVEL = re.compile(r"\s*(/[^/]*/|\|[^|]*\||<[^<>]*>|\[[^\[\]]*\])\s*")  # of representation, such as /(S s)/
_BESIDE_BRACKETS = re.compile(r"(?P<first>\[[^\[\]]*\])\s+[^\[\]]+|[^\[\]]+\s(?P<last>\[[^\[\]]*\])")


def read_praat(path: str | os.PathLike[str]) -> RankingSpace:
    """The space of all rankings of the file's constraints. The grammar that was saved is called `file`."""
    stream = PraatText(as_file(path))
    if stream.kind in _INPUTS:
        raise TriggerlabError(
            f"{path} is a Praat {stream.kind}, not tableaux. Give it after --input, with its OTGrammar."
        )
    if stream.kind != "OTGrammar" or stream.version > 2:
        kind = f"{stream.kind} {stream.version or ''}".strip()
        raise _unsupported(stream, f"a Praat {kind}", "Select one OTGrammar")
    strategy = _strategy(stream)
    written_names, values = _constraints(stream)
    names = [in_letters(name) for name in written_names]
    pairs = _fixed_rankings(stream, len(names))
    written = _with_overt_forms(list(_tableaux(stream, len(names))))
    stream.end("tableau")

    given = [_tableau_in_letters(tableau) for tableau in written]
    tableaux = with_fixed(stream.source, tableaux_from(stream.source, names, given, stream.fault), pairs)
    tableaux = replace(
        tableaux,
        saved_values=values if strategy == _RANKED else _WEIGHTS[strategy](values),
        saved_model="ot" if strategy == _RANKED else "maxent" if strategy.endswith("Entropy") else "hg",
        escaped=_escaped(written_names, written),
    )
    return RankingSpace(
        name=Path(path).name,
        description=f"Tableaux from Praat, with the constraints {listing(names, most=16)}.",
        tableaux=tableaux,
        notices=notices_on(stream.source, tableaux, given),
    )


def read_praat_input(path: str | os.PathLike[str]) -> Input:
    """The forms of a PairDistribution, or of a Distributions with one column. A candidate in full names its parse."""
    stream = PraatText(as_file(path))
    if stream.kind not in _INPUTS:
        raise TriggerlabError(
            f"{path} is a Praat {stream.kind}, which does not say how often forms are heard. "
            "After --input, give a PairDistribution or a table of forms."
        )
    rows = list(_pairs(stream) if stream.kind == "PairDistribution" else _distribution(stream))
    stream.end("row")
    weights: dict[str, float] = defaultdict(float)
    parses: dict[tuple[str, str], float] = defaultdict(float)
    for (word, _, weight), (structure, overt) in zip(rows, _split_all([output for _, output, _ in rows])):
        form = _shown(overt) if word is None else f"{_shown(word)} -> {_shown(overt)}"
        weights[form] += weight
        if weight:
            parses[form, "" if structure == overt else _shown(structure)] += weight
    heard = {form: weight for form, weight in weights.items() if weight}
    note = f"{counted(len(heard), 'form')} with a weight, from a Praat {stream.kind}."
    return Input(heard, str(path), note, parses=dict(parses))


def _unsupported(stream: PraatText, feature: str, fix: str) -> TriggerlabError:
    return stream.fault(stream.line, f"{feature} is not supported. {fix} in Praat, and save it again.")


def _strategy(stream: PraatText) -> str:
    token = stream.token() if stream.version >= 1 else f"<{_RANKED}>"
    if token not in [f"<{strategy}>" for strategy in (_RANKED, *_WEIGHTS)]:
        raise stream.damage(f"a decision strategy such as <{_RANKED}>", token)
    if stream.version >= 2 and (leak := stream.number("the leak")):
        raise _unsupported(stream, f"a leak of {leak:g}", "Set the leak to 0")
    return token[1:-1]


def _constraints(stream: PraatText) -> tuple[list[str], Array]:
    count = stream.count("the number of constraints")
    check_tableaux_size(stream.source, constraints=count)
    names, values = [], []
    for _ in range(count):
        names.append(without_small_capitals(stream.text("a constraint's name")))
        name = in_letters(names[-1])
        values.append(stream.number(f"the ranking value of {name}"))
        stream.number(f"the disharmony of {name}")  # the noise of Praat's last evaluation, no part of a grammar
        if stream.version >= 2 and (plasticity := stream.number(f"the plasticity of {name}")) != 1:
            raise _unsupported(stream, f"a plasticity of {plasticity:g} for {name} alone", "Set it to 1")
    return names, np.array(values)


def _fixed_rankings(stream: PraatText, width: int) -> list[tuple[int, int]]:
    def constraint() -> int:
        number = stream.count("a constraint's number in a fixed ranking", 1)
        if number > width:
            raise stream.damage(f"a constraint's number, from 1 to {width}", str(number))
        return number - 1

    return [(constraint(), constraint()) for _ in range(stream.count("the number of fixed rankings"))]


def _tableaux(stream: PraatText, width: int) -> Iterator[Tableau]:
    total = 0
    for _ in range(stream.count("the number of tableaus", 1)):
        word, count = stream.text("an input"), stream.count("the number of candidates", 1)
        total += count
        check_tableaux_size(stream.source, constraints=width, candidates=total)
        candidates = []
        for _ in range(count):
            name, line = stream.text("a candidate"), stream.line
            violations = [stream.number("violations", -MOST_VIOLATIONS, MOST_VIOLATIONS) for _ in range(width)]
            candidates.append(Candidate(line, name, np.array(violations), name))
        yield Tableau(word, candidates)


def _pairs(stream: PraatText) -> Iterator[tuple[str | None, str, float]]:
    for _ in range(stream.count("the number of pairs", 1)):
        yield stream.text("an input"), stream.text("an output"), stream.number("a weight, 0 or more", 0)


def _distribution(stream: PraatText) -> Iterator[tuple[str | None, str, float]]:
    """A row is an overt form alone, or an input, an arrow and an output."""
    if (columns := stream.count("the number of columns", 1)) > 1:
        raise _unsupported(stream, f"a Distributions with {columns} columns", "Remove all columns but one")
    stream.text("the column's label")
    for _ in range(stream.count("the number of rows", 1)):
        *word, output = _ARROW.split(stream.text("a form"), maxsplit=1)
        yield word[0] if word else None, output, stream.number("a weight, 0 or more", 0)


def _with_overt_forms(tableaux: list[Tableau]) -> list[Tableau]:
    parts = iter(_split_all([candidate.name for tableau in tableaux for candidate in tableau.candidates]))
    for tableau in tableaux:
        for place, (candidate, (structure, overt)) in enumerate(zip(tableau.candidates, parts)):
            tableau.candidates[place] = candidate._replace(name=structure, overt=overt)
    return tableaux


def _split_all(outputs: list[str]) -> list[tuple[str, str]]:
    """Each output's structure and overt form. Brackets beside plain text count only if every output has them."""
    beside = [match for output in outputs if (match := _BESIDE_BRACKETS.fullmatch(output))]
    if len(beside) == len(outputs) and not any(map(_ARROW.search, outputs)):
        return [(match[0], match["first"] or match["last"]) for match in beside]
    return [_split(output) for output in outputs]


def _split(output: str) -> tuple[str, str]:
    """The overt form is the part in square brackets, wherever it stands; failing that, the part before an arrow."""
    parts = _ARROW.split(output)
    if len(parts) > 1 and all(parts):
        bracketed = [place for place, part in enumerate(parts) if _BRACKETED.fullmatch(part)]
        overt = parts.pop(bracketed[0] if bracketed else 0)
        return " → ".join(parts), overt
    bracketed_levels = [level for level in _LEVEL.findall(output) if level.startswith("[")]
    if len(bracketed_levels) == 1 and not _LEVEL.sub("", output):
        return output, bracketed_levels[0]
    return output, output


def _shown(text: str) -> str:
    return in_letters(text) or SILENCE


def _tableau_in_letters(tableau: Tableau) -> Tableau:
    candidates = [each._replace(name=_shown(each.name), overt=_shown(each.overt)) for each in tableau.candidates]
    return Tableau(_shown(tableau.input), candidates)


def _escaped(names: list[str], written: list[Tableau]) -> dict[str, str]:
    forms = [f"{word} -> {candidate.overt}" for word, candidates in written for candidate in candidates]
    return {in_letters(text): text for text in [*names, *forms] if "\\" in text}
