"""How often a treebank, or a set of transcripts, has each form of a space."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from triggerlab.core.environment import Input
from triggerlab.core.space import GrammarSpace
from triggerlab.formats.file import File
from triggerlab.formats.selection import Criterion, Grouping
from triggerlab.formats.treebanks.chat import is_chat, read_utterances
from triggerlab.formats.treebanks.colag import ColagMapping
from triggerlab.formats.treebanks.conllu import read_sentences
from triggerlab.formats.treebanks.lines import LineMapping
from triggerlab.formats.treebanks.sentences import Mapping, Sentence, Skipped
from triggerlab.formats.treebanks.v2 import V2Mapping
from triggerlab.grammars.capabilities import has_rules, words_of
from triggerlab.support.errors import TriggerlabError, counted, listing, unknown

_ROLE, _CHILD = "speaker_role", "Target_Child"  # as in CHILDES
_SPOKEN_BY_CHILD = re.compile(rf"#\s*{_ROLE}\s*=\s*{_CHILD}\s*$", re.MULTILINE)


@dataclass
class _Tally:
    """What became of the sentences of one part of a file."""

    sentences: int = 0
    unread: Counter[str | Skipped] = field(default_factory=Counter)  # those that give no unit, by reason
    units: Counter[str | Skipped] = field(default_factory=Counter)  # by form, or by why there is none

    @property
    def forms(self) -> dict[str, int]:
        return {form: count for form, count in self.units.most_common() if isinstance(form, str)}

    def note(self, unit: str) -> str:
        if unit == "main clause":
            return _account("sentence", self.sentences, self.unread + self.units)
        of_units = _account(unit, self.units.total(), self.units)
        if unit == "form":
            of_units = f"They give {counted(self.units.total(), 'form')}."
        return f"{_account('sentence', self.sentences, self.unread)} {of_units}"


def read_treebank(file: File, mapping: Mapping, where: Sequence[Criterion], by: Grouping | None) -> dict[str, Input]:
    """Each form, weighted by how often it is found, for each value of the metadata `by`."""
    if Path(file).is_dir() or is_chat(file):
        sentences = read_utterances(file, needs_universal_relations=mapping.needs_universal_relations)
    else:
        sentences = read_sentences(file)
    tallies = _tally(file, sentences, mapping, where, by)
    rejected = mapping.rejected({form for tally in tallies.values() for form in tally.forms})
    for tally in tallies.values():
        for form in rejected.keys() & tally.forms:
            tally.units[rejected[form]] += tally.units.pop(form)
    if any(tally.units or tally.unread[Skipped(f"with no {mapping.unit}")] for tally in tallies.values()):
        file.notices += mapping.notices(str(file))

    used = {part: tally for part, tally in tallies.items() if tally.forms}
    if not used:
        whole = _Tally()
        for tally in tallies.values():
            whole = _Tally(whole.sentences + tally.sentences, whole.unread + tally.unread, whole.units + tally.units)
        advice = "Select more of it." if where else "Use a larger treebank, with a tree for each sentence."
        if mapping.unit == "head" and whole.unread[Skipped("with no tree")] < whole.sentences:
            advice = "Check the `treebank` lines against it."
        lacking = "main clause" if mapping.unit == "main clause" else "form"
        raise TriggerlabError(f"{file} has no {lacking} to learn from. {whole.note(mapping.unit)} {advice}")
    if by and (empty := [part for part in by.in_order(tallies) if part not in used]):
        count = counted(sum(tallies[part].sentences for part in empty), "sentence")
        values = listing(list(map(repr, empty)), last="or")
        file.notices.append(f"Nothing in {file} could be used where {by.key} is {values} ({count}).")
    return {
        part: Input(used[part].forms, str(file), used[part].note(mapping.unit), mapping.words)
        for part in (by.in_order(used) if by else used)
    }


def mapping_for(space: GrammarSpace, file: File) -> Mapping:
    """A theory's own `treebank` lines, or else the built-in mapping that spells the verb as the space does."""
    if has_rules(space) and space.theory.written.treebank:
        return LineMapping(space.theory.written.treebank)
    without_marks = (word.partition("[")[0] for word in words_of(space))
    for word in chain(words_of(space), without_marks):
        if word in ("V", "Verb"):
            return V2Mapping(space) if word == "V" else ColagMapping()
    raise TriggerlabError(
        f"{file} is a treebank, which gives forms such as 'S V O' or 'DEC S Verb O1', but no form of {space.name} "
        "has the word V or Verb. Say how to read it with `treebank` lines in a theory file, or give a table of forms."
    )


def _tally(
    file: File, sentences: Iterable[Sentence], mapping: Mapping, where: Sequence[Criterion], by: Grouping | None
) -> dict[str, _Tally]:
    """For each value of `by`."""
    keys = [condition.key for condition in where] + ([by.key] if by else [])
    child_is_asked_for = (by and by.key == _ROLE) or any(condition.asks_for(_CHILD) for condition in where)
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    known: set[str] = set()
    for sentence in sentences:
        metadata = sentence.metadata if keys else {}
        known.update(metadata)
        tally = tallies[by.part_of(metadata.get(by.key, "")) if by else ""]
        tally.sentences += 1
        if where and not all(condition.holds(metadata.get(condition.key, "")) for condition in where):
            reason = "not selected"
        elif _CHILD in sentence.comments and not child_is_asked_for and _SPOKEN_BY_CHILD.search(sentence.comments):
            reason = "spoken by the child"
        elif not sentence.heads:
            reason = "with no tree"
        elif outcomes := mapping.forms_of(sentence):
            for outcome in outcomes:
                tally.units[outcome] += 1
            continue
        else:
            reason = f"with no {mapping.unit}"
        tally.unread[Skipped(reason)] += 1
        mapping.pass_over(sentence)
    for key in keys:
        if key not in known:
            raise unknown(f"metadata in {file} called", key, sorted(known))
    return tallies


def _account(noun: str, total: int, outcomes: Counter[str | Skipped]) -> str:
    skipped = {why.reason: count for why, count in outcomes.most_common() if isinstance(why, Skipped)}
    unused = sum(skipped.values())
    note = f"{counted(total, noun)}: {total - unused:,} used, {unused:,} skipped"
    reasons = [f"{count:,} {reason}" for reason, count in skipped.items()]
    return f"{note} ({listing(reasons, most=len(reasons))})." if reasons else f"{note}."
