"""Forms as a theory's own `treebank` lines define them.

The lines look at a few cells of a token, and a treebank has few combinations of those. So the lines are tried once
for each combination, and every other token is looked up. The lines are read in `grammars/theory/treebank.py`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from triggerlab.formats.treebanks.sentences import Mapping, Sentence, Skipped, read_features
from triggerlab.grammars.theory.treebank import Properties, TreebankLine, comparable
from triggerlab.support.errors import listing, unknown

# The fields that a test may name, each with its column of a Sentence. Any other name in a test is a feature's.
FIELDS = {"deprel": "relations", "upos": "upos", "xpos": "xpos", "lemma": "lemmas", "form": "spellings"}

_RELATIONS_NAMED = 6
_NO_WORD = Skipped("with no word")


class _Treatment(NamedTuple):
    """What the lines do with a token."""

    gives_form: bool
    as_head: TreebankLine | None  # the line that decides
    as_dependent: TreebankLine | None


class LineMapping(Mapping):
    unit = "head"

    def __init__(self, lines: Sequence[TreebankLine]) -> None:
        self.words = frozenset(part for line in lines for part in line.word.replace("[", " [").split())
        self._lines = lines
        self._heads = [line for line in lines if line.kind == "heads"]
        self._in_order = [line for line in lines if line.kind == "skip"]
        self._in_order += [line for line in lines if line.kind in ("word", "open")]
        tested = {comparable(test.name) for line in lines for test in line.test.comparisons()}
        self._columns = sorted({"relations", *(FIELDS.get(name, "features") for name in tested)})
        self._getters = [attrgetter(column) for column in self._columns]
        self._treatment: Callable[..., _Treatment] = cache(self._try_lines)
        self._seen: dict[str, set[str]] = defaultdict(set)  # each field or feature, with its values
        self._left_out = Counter[str]()

    def forms_of(self, sentence: Sentence) -> list[str | Skipped]:
        treatments = self._treatments(sentence)
        heads = [word for word, each in enumerate(treatments) if each.gives_form] if self._heads else [sentence.root]
        if not heads:
            return []
        dependents: list[list[int]] = [[] for _ in range(len(treatments) + 1)]  # by the head's number, from 1
        for word, head in enumerate(map(int, sentence.heads)):
            dependents[head].append(word)
        return [self._form(head, sentence, treatments, dependents) for head in heads]

    def pass_over(self, sentence: Sentence) -> None:
        self._treatments(sentence)

    def _form(
        self, top: int, sentence: Sentence, treatments: list[_Treatment], dependents: list[list[int]]
    ) -> str | Skipped:
        words: dict[int, str] = {}
        left_out = []
        heads = [top]
        for head in heads:
            if line := treatments[head].as_head:
                if line.kind == "skip":
                    return Skipped(f"by line {line.number}")
                words[head] = line.word
            given = []
            for dependent in dependents[head + 1]:
                line = treatments[dependent].as_dependent
                if line is None or (line.once and line.word in given) or dependent == top:  # heads may run in a circle
                    left_out.append(dependent)
                elif line.kind == "word":
                    words[dependent] = line.word
                    given.append(line.word)
                elif line.kind == "open":
                    heads.append(dependent)
                else:
                    return Skipped(f"by line {line.number}")
        if not words:
            return _NO_WORD
        for dependent in left_out:
            self._left_out[sentence.relations[dependent]] += 1
        return " ".join([words[word] for word in sorted(words)]).replace(" [", "[")

    def _treatments(self, sentence: Sentence) -> list[_Treatment]:
        return list(map(self._treatment, *[column(sentence) for column in self._getters]))

    def _try_lines(self, *cells: str) -> _Treatment:
        written = dict(self._values(dict(zip(self._columns, cells))))
        for name, values in written.items():
            self._seen[name].update(values)
        token: Properties = {comparable(name): set(map(comparable, values)) for name, values in written.items()}
        as_head = (line for line in self._in_order if line.kind != "open" and line.test.passes(token, is_head=True))
        as_dependent = (line for line in self._in_order if line.test.passes(token, is_head=False))
        gives_form = any(line.test.passes(token, is_head=True) for line in self._heads)
        return _Treatment(gives_form, next(as_head, None), next(as_dependent, None))

    def _values(self, cells: dict[str, str]) -> Iterator[tuple[str, list[str]]]:
        """Each field and feature that a token has, with the values that it passes on."""
        for name, values in read_features(cells.get("features", "")).items():
            if comparable(name) not in FIELDS:  # Irish has a feature called Form
                yield name, values.split(",")
        for name, column in FIELDS.items():
            if cells.get(column, "_") != "_":
                general = cells[column].partition(":")[0] if name == "deprel" else cells[column]
                yield name, [cells[column], general]

    def notices(self, source: str) -> list[str]:
        notices = [notice for line in self._lines for notice in self._idle_tests(line, source)]
        if self._left_out:
            counts = [f"{relation} ({count:,})" for relation, count in self._left_out.most_common()]
            total = self._left_out.total()
            notices.append(f"Dependents left out of the forms: {total:,}, as {listing(counts, most=_RELATIONS_NAMED)}.")
        return notices

    def _idle_tests(self, line: TreebankLine, source: str) -> Iterator[str]:
        """A value may be rare. But a line that depends on what was never annotated would give wrong forms."""
        names = {comparable(name): name for name in self._seen}
        for test in line.test.comparisons():
            name = names.get(comparable(test.name))
            if name is None:
                kind = "field" if comparable(test.name) in FIELDS else "feature"
                problem = f"No token of {source} has the {kind} {test.name}."
                if line.test.is_answerable(names):
                    yield f"{line.place}: {problem}"
                    continue
                features = sorted(self._seen.keys() - FIELDS.keys())
                close = get_close_matches(comparable(test.name), {*names, *FIELDS} - {comparable(test.name)}, 1, 0.75)
                advice = f"Its features: {listing(features, most=12) or 'none'}. Test one of those, or lemma= or xpos=."
                if close or kind == "field":
                    advice = f"Did you mean {names.get(close[0], close[0])}?" if close else "Test another field."
                raise line.written.error(test.column, f"{problem} {advice}")
            elif comparable(test.value) not in map(comparable, self._seen[name]):
                yield f"{line.place}: {unknown(f'{name} in {source} called', test.value, sorted(self._seen[name]))}"
