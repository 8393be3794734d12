"""`generate`: what a learner would hear, or minimal pairs, as files for a model of your own."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, TextIO

import polars as pl

from triggerlab.analyses.likelihood import check_has_chances, is_probabilistic
from triggerlab.analyses.pairs import BAD, DRAWS_SEARCHED, GOOD, Contrast, have_same_words
from triggerlab.analyses.speakers import FORM, SENTENCE, TREE, seeds_of
from triggerlab.commands.generate.speech import (
    Hearing,
    Voices,
    contrasts_of,
    hearing_in_finite_space,
    hearing_in_unlisted_theory,
    neighbours_by_parameter,
    no_grammar,
)
from triggerlab.commands.shared.inputs import Inputs, check_all_heard
from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import OUTPUT, flag, format_option, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import Targets, Without
from triggerlab.commands.shared.study import chosen_seed, seed_notice, space_record
from triggerlab.commands.shared.targets import EVERY_TARGET, chosen_targets, target_names
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_parameters, has_parses, has_tableaux
from triggerlab.support.errors import TriggerlabError, check_limits, counted, listing, unknown
from triggerlab.support.files import check_writable
from triggerlab.support.progress import measuring, tracked
from triggerlab.support.specs import read_count, read_share
from triggerlab.support.streams import stream_key
from triggerlab.views.document import Block, Table
from triggerlab.views.export import ENDINGS, check_rows, format_of
from triggerlab.views.labels import labels_in
from triggerlab.views.wording import noise_phrase

MOST_FILES = 2**12

_SENTENCES_AT_ONCE = 2**15
_SENTENCES_SHOWN = 10
_MOST_ROWS_IN_A_FRAME = 50_000_000

EXAMPLES = (
    "generate clause --grammar german --sentences 1e6 --seed 1 -o train.txt",
    "generate clause --grammar german --pairs -o pairs.jsonl",
    "generate colag --grammar english --noise 5% --trees -o heard.csv",
    "generate base-grammar.gr --grammar all --sentences 20000 -o languages",
)
OPTIONS = {
    "grammar": option(list[str], "G", "Whose sentences to write: a name, alias or setting. Give one or more, or all."),
    "sentences": option(str, "N", "How many for each grammar, or how many pairs for each parameter."),
    "pairs": flag("--pairs", "Minimal pairs: each bad sentence is one of a neighbour in some parameter."),
    "trees": flag("--trees", "Add each sentence's tree, in brackets."),
    "seed": option(int, "S", "Makes a corpus repeatable. Without one, a seed is drawn."),
    "format": format_option("txt"),
    "output": option(
        str,
        "FILE",
        "Write to .txt, with a sentence a line, or to .jsonl, .csv, .parquet or another table. A name with no ending "
        "is a folder, with a file for each grammar in the --format, which is then txt, or jsonl for pairs.",
        "--output",
        "-o",
        panel=OUTPUT,
    ),
}


@command(OPTIONS)
def generate(
    space: SpaceLike,
    *,
    grammar: Targets = None,
    sentences: int | str = 1000,
    pairs: bool = False,
    trees: bool = False,
    input: Inputs = None,
    without: Without = None,
    noise: float | str = 0,
    noise_model: str = "speakers",
    seed: int | None = None,
    format: str | None = None,
    output: str | Path | None = None,
) -> "Generated":
    """Draw what a learner of each grammar would hear, or with `pairs` minimal pairs for each parameter.

    The result's `.table` has them all. They are drawn afresh for each use, so `output` takes any number of them.
    """
    loaded, count, used = load(space), read_count("--sentences", sentences, least=1), chosen_seed(seed)
    names = _grammar_names(loaded, target_names(grammar), has_input=input is not None)
    options: dict[str, Any] = {
        "input": input,
        "without": without,
        "noise": read_share("--noise", noise),
        "noise_model": noise_model.casefold(),
    }
    _check_options(loaded, pairs=pairs, trees=trees, is_mixed=bool(input is not None or without or options["noise"]))
    is_unlisted = has_diagrams(loaded) and is_probabilistic(loaded)
    hearing = (hearing_in_unlisted_theory if is_unlisted else hearing_in_finite_space)(loaded, names, **options)
    grammars = list(hearing.stages)
    contrasts = _contrasts(hearing, used) if pairs else None
    for name in () if pairs else grammars[: None if is_probabilistic(loaded) else 1]:  # refusals come before any file
        check_all_heard(hearing.stages[name]()[-1].before, count)

    result = Generated(
        hearing=hearing,
        grammars=grammars,
        contrasts=contrasts,
        labels=labels_in(hearing.voices.space, names),
        scenario={**space_record(loaded), "grammar": names or None, "sentences": count, "pairs": pairs, "trees": trees}
        | hearing.record,
        seed=used,
        notices=(*hearing.notices, *(seed_notice(used) if seed is None else ())),
    )
    if pairs and (output or format not in (None, "table")):  # the verdict will not be printed
        result = replace(result, notices=(*result.notices, result.verdict))
    if output:
        result.save(output, format)
    return result


def _grammar_names(space: Any, names: list[str], *, has_input: bool) -> list[str]:
    check_has_chances(space)
    has_one = has_parameters(space) and space.size == 1
    names = names or [EVERY_TARGET] * (has_one and not has_input)
    if has_diagrams(space) and names and not chosen_targets(space, names):
        check_limits(space.name, [(space.size, MOST_FILES, "grammars")], "Name those that you want.")
        return [space.name_of(setting) for setting in sorted(space.sets.each(space.sets.legal))]
    if not names and not has_input and not (has_tableaux(space) and space.rankings.input):
        raise no_grammar(space)
    return names


def _check_options(space: GrammarSpace, *, pairs: bool, trees: bool, is_mixed: bool) -> None:
    if pairs and (trees or is_mixed):
        raise TriggerlabError(
            "Minimal pairs come from the grammars alone. Leave out --trees, --input, --without and --noise."
        )
    if pairs and not has_parameters(space):
        raise TriggerlabError(
            f"{space.name} has rankings, and no parameters for pairs to differ in. Leave out --pairs."
        )
    if trees and not has_parses(space):
        raise TriggerlabError(f"{space.name} has forms but no trees. Leave out --trees, or write it as a theory file.")


def _contrasts(hearing: Hearing, seed: int) -> dict[str, dict[str, Contrast | None]]:
    space, names = hearing.voices.space, list(hearing.stages)
    neighbours = [other for name in names for some in neighbours_by_parameter(space, name).values() for other in some]
    voices = Voices(space, [*names, *neighbours])
    return {name: contrasts_of(voices, name, seed) for name in tracked(names, len(names), "Looking for pairs")}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Generated(Result):
    hearing: Hearing
    grammars: list[str]
    contrasts: dict[str, dict[str, Contrast | None]] | None  # with `pairs`: by grammar, and then by parameter

    endings: ClassVar[dict[str, str]] = {**ENDINGS, ".txt": "txt"}

    @property
    def table(self) -> pl.DataFrame:
        """The whole table, as `--format csv` gives it."""
        limits = [(self._rows, _MOST_ROWS_IN_A_FRAME, "rows")]
        check_limits("This table", limits, "Write it to a file, which takes any number.")
        return super().table

    def frames(self) -> Iterator[pl.DataFrame]:
        return self._frames([FORM, SENTENCE, *[TREE] * self.scenario["trees"]])

    def blocks(self) -> list[Block]:
        if self.contrasts is None:
            first = replace(
                self,
                grammars=self.grammars[:1],
                scenario=self.scenario | {"sentences": min(_SENTENCES_SHOWN, self._count)},
            )
            rows, advice = first.table.drop("grammar"), "-o FILE.txt writes them all."
            rows = rows.drop(FORM) if (rows[FORM] == rows[SENTENCE]).all() else rows
            return [self._sentences_verdict(), Table(rows, total_rows=self._rows, advice=advice)]
        first = replace(self, grammars=self.grammars[:1], scenario=self.scenario | {"sentences": 1})
        rows, advice = first.table.drop("grammar", "number"), "-o FILE.jsonl writes them all."
        headings = {GOOD: "good", BAD: "bad"}
        return [
            self._pairs_verdict(),
            *[Table(rows, headings=headings, total_rows=self._rows, advice=advice)] * (rows.height > 0),
        ]

    def write(self, stream: TextIO, format: str = "table") -> None:
        self._check_format(format)
        if format == "txt":
            for frame in self._frames([SENTENCE]):
                stream.write(frame[SENTENCE].str.join("\n").item() + "\n")
        elif format == "jsonl" and self.contrasts is not None:
            stream.writelines(_as_in_blimp(frame).write_ndjson() for frame in self.frames())
        else:
            super().write(stream, format)

    def save(self, path: str | Path, format: str | None = None) -> None:
        """Write a file, or for a name with no ending a folder with one for each grammar. Each is whole or untouched."""
        path = Path(path)
        if not (path.is_dir() or not (path.suffix or path.exists())):
            self._check_format(format := format or format_of(path, self.endings))
            return super().save(path, format)
        format = format or ("txt" if self.contrasts is None else "jsonl")
        ending = next((ending for ending, each in self.endings.items() if each == format), None)
        if ending is None:
            raise unknown("format for a folder", format, self.endings.values())
        check_limits(f"The folder {path}", [(len(self.grammars), MOST_FILES, "files")], "Name fewer grammars.")
        parts = [replace(self, grammars=[name]) for name in self.grammars]
        for part in parts:
            part._check_format(format)
        if not path.is_dir():
            check_writable(path)
            path.mkdir()
        for part, stem in tracked(zip(parts, self._file_names()), len(parts), "Writing files"):
            part.save(path / f"{stem}{ending}", format)
        return None

    @property
    def _count(self) -> int:
        return self.scenario["sentences"]

    @property
    def _rows(self) -> int:
        if self.contrasts is None:
            return self._count * len(self.grammars)
        return self._count * sum(bool(each) for name in self.grammars for each in self.contrasts[name].values())

    def _frames(self, columns: Collection[str]) -> Iterator[pl.DataFrame]:
        if not self._rows:
            yield pl.DataFrame(schema={"grammar": str, "number": int, "parameter": str, GOOD: str, BAD: str})
        with measuring("Drawing", self._rows) as meter:
            for name in self.grammars:
                for frame in self._sentences(name, columns) if self.contrasts is None else self._pairs(name):
                    yield frame.select(pl.lit(self.labels.typed(name)).alias("grammar"), pl.all())
                    meter.advance(frame.height)

    def _sentences(self, name: str, columns: Collection[str]) -> Iterator[pl.DataFrame]:
        assert self.seed is not None
        stages = self.hearing.stages[name]()
        for (before, speaker), last in zip(stages, [*(stage.before for stage in stages[1:]), self._count]):
            for first in range(before, min(last, self._count), _SENTENCES_AT_ONCE):
                end = min(first + _SENTENCES_AT_ONCE, last, self._count)
                yield _numbered(speaker.say(seeds_of(stream_key(self.seed), first, end), columns), first)

    def _pairs(self, name: str) -> Iterator[pl.DataFrame]:
        assert self.contrasts is not None
        for parameter, contrast in self.contrasts[name].items():
            done = 0
            for pairs in contrast.pairs(self._count) if contrast else ():
                yield _numbered(pairs.select(pl.lit(parameter).alias("parameter"), GOOD, BAD), done)
                done += pairs.height

    def _check_format(self, format: str) -> None:
        if format == "txt" and (self.contrasts is not None or self.scenario["trees"]):
            raise TriggerlabError("A .txt file has only a sentence a line. For pairs or trees, write .jsonl or .csv.")
        if format == "txt" and len(self.grammars) > 1:
            raise TriggerlabError("A .txt file has one grammar's sentences. For a file each, give -o a folder's name.")
        check_rows(format, self._rows)

    def _file_names(self) -> list[str]:
        """Any system allows them. They are numbered if two would be alike, even but for case."""
        stems = [re.sub(r"[^\w+=,-]+", "_", self.labels.typed(name).replace("*", "x"))[:200] for name in self.grammars]
        if len({stem.casefold() for stem in stems}) == len(stems):
            return stems
        return [f"{number}-{stem}" for number, stem in enumerate(stems, 1)]

    def _subject(self) -> str:
        if len(self.grammars) > 1:
            return f"each of {counted(len(self.grammars), 'grammar')}"
        return self.labels.phrase(self.grammars[0])

    def _sentences_verdict(self) -> str:
        heard, noise, voices = self.scenario["input"], self.scenario["noise"], self.hearing.voices
        source = (
            f"from {heard}"
            if isinstance(heard, str)
            else f"for {self._subject()}"
            if heard
            else f"of {self._subject()}"
        )
        without = self.scenario.get("without")
        lacking = f" with no {listing(without, last='or')}{' and' if noise else ''}" if without else ""
        verdict = f"{counted(self._count, 'sentence')} {source}{lacking}{noise_phrase(noise)}."
        if is_probabilistic(voices.space) and len(self.grammars) == 1 and not (heard or noise or without):
            verdict += f" The grammar's forms have {voices.mean_words(self.grammars[0]):.5g} words on average."
        return verdict

    def _pairs_verdict(self) -> str:
        assert self.contrasts is not None
        found = {name: self.contrasts[name] for name in self.grammars}
        having = [each for each in found[self.grammars[0]] if any(contrasts[each] for contrasts in found.values())]
        verdict = f"There is no minimal pair for {self._subject()}."
        if having:
            pairs, each_of = counted(self._count, "minimal pair"), "each of " * (len(having) > 1)
            verdict = f"{pairs} for {self._subject()}, in {each_of}{listing(having, most=20)}."
        lacking = self._parameters_where(found, lambda contrast: contrast is None)
        if lacking:
            verdict += (
                f" There is none in {listing(lacking, last='or', most=20)}: no neighbour there has a form that the "
                "grammar rejects, so no test of this kind can show what was learned."
            )
        if unfound := self._parameters_where(found, lambda contrast: contrast is not None and not contrast):
            verdict += f" None turned up in {DRAWS_SEARCHED:,} draws for {listing(unfound, last='or', most=20)}."
        return verdict

    def _parameters_where(
        self, found: dict[str, dict[str, Contrast | None]], holds: Callable[[Contrast | None], bool]
    ) -> list[str]:
        """With several grammars, each is followed by those of which it holds."""
        parameters = []
        for parameter in found[self.grammars[0]]:
            names = [name for name, contrasts in found.items() if holds(contrasts[parameter])]
            if names:
                some = self.labels.listing(names) if len(names) <= 2 else counted(len(names), "grammar")
                parameters.append(parameter if len(names) == len(found) else f"{parameter} (for {some})")
        return parameters


def _numbered(frame: pl.DataFrame, before: int) -> pl.DataFrame:
    return frame.select(pl.int_range(before + 1, before + 1 + frame.height).alias("number"), pl.all())


def _as_in_blimp(pairs: pl.DataFrame) -> pl.DataFrame:
    """With the further fields that BLiMP's own files have (Warstadt et al. 2020), and that its loaders look for."""
    return pairs.with_columns(
        field=pl.lit("syntax"),
        linguistics_term="parameter",
        UID="parameter",
        simple_LM_method=True,
        one_prefix_method=False,
        two_prefix_method=False,
        lexically_identical=have_same_words(pairs),
        pairID=(pl.col("number") - 1).cast(pl.String),
    )
