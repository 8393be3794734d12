"""How often a treebank has each form of a space."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from triggerlab.core.environment import Input
from triggerlab.core.space import GrammarSpace
from triggerlab.formats.file import File
from triggerlab.formats.selection import Criterion
from triggerlab.formats.treebanks import colag, v2
from triggerlab.formats.treebanks.clauses import Skipped
from triggerlab.formats.treebanks.conllu import Sentence, read_sentences
from triggerlab.grammars.capabilities import numbers_covering, words_of
from triggerlab.support.errors import TriggerlabError, counted, listing, unknown

_MAPPINGS = {"V": (v2.form_of, v2.WORDS), "Verb": (colag.form_of, colag.WORDS)}
_ROLE, _CHILD = "speaker_role", "Target_Child"  # as in CHILDES
_SPOKEN_BY_CHILD = re.compile(rf"#\s*{_ROLE}\s*=\s*{_CHILD}\s*$", re.MULTILINE)


def read_treebank(file: File, space: GrammarSpace, where: Sequence[Criterion], by: str | None) -> dict[str, Input]:
    """Each form, weighted by how many sentences have it, for each value of the metadata `by`.

    The space's words decide how a clause is spelled.
    """
    form_of, words = _mapping(file, space)
    counts = Counter(_outcomes(file, form_of, where, by))
    # A space that always has a subject says nothing about where the other words stand when it is left out.
    subjectless = {form for _, form in counts if isinstance(form, str) and "S" not in form.split()}
    needs_subjects = form_of is v2.form_of and not numbers_covering(space, subjectless).keys() & subjectless

    forms, skipped = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for (part, outcome), count in counts.items():
        if isinstance(outcome, Skipped):
            skipped[part][outcome.reason] += count
        elif needs_subjects and outcome in subjectless:
            skipped[part]["with no subject"] += count
        else:
            forms[part][outcome] += count

    if not forms:
        advice = "Select more of it." if where else "Use a larger treebank."
        note = _note(Counter(), sum(skipped.values(), Counter()))
        raise TriggerlabError(f"{file} has no main clause to learn from. {note} {advice}")
    if empty := [repr(part) for part in skipped if part not in forms]:
        file.notices.append(f"No clause of {file} could be used where {by} is {listing(empty, last='or')}.")
    return {
        part: Input(dict(used.most_common()), str(file), _note(used, skipped[part]), words)
        for part, used in forms.items()
    }


def _note(forms: Counter[str], skipped: Counter[str]) -> str:
    used, unused = forms.total(), skipped.total()
    note = f"{counted(used + unused, 'sentence')}: {used:,} used, {unused:,} skipped"
    reasons = [f"{count:,} {reason}" for reason, count in skipped.most_common()]
    return f"{note} ({listing(reasons, most=len(reasons))})." if reasons else f"{note}."


def _mapping(file: File, space: GrammarSpace) -> tuple[Callable[[Sentence], str | Skipped], frozenset[str]]:
    """The one that spells the verb as the space does, with all the words that it can give."""
    for word in words_of(space):
        if word in _MAPPINGS:
            return _MAPPINGS[word]
    raise TriggerlabError(
        f"{file} is a treebank, which gives forms such as 'S V O' or 'DEC S Verb O1', but no form of {space.name} "
        "has the word V or Verb. Use a word-order space with those words, or a table of forms."
    )


def _outcomes(
    file: File, form_of: Callable[[Sentence], str | Skipped], where: Sequence[Criterion], by: str | None
) -> Iterator[tuple[str, str | Skipped]]:
    """Each sentence's value of `by`, with its form or why it has none."""
    keys = [condition.key for condition in where] + ([by] if by else [])
    child_is_asked_for = by == _ROLE or any(condition.asks_for(_CHILD) for condition in where)
    known: set[str] = set()
    for sentence in read_sentences(file):
        part = ""
        if keys:
            metadata = sentence.metadata
            known.update(metadata)
            part = metadata.get(by, "") if by else ""
            if not all(condition.holds(metadata.get(condition.key, "")) for condition in where):
                yield part, Skipped("not selected")
                continue
        if _CHILD in sentence.comments and not child_is_asked_for and _SPOKEN_BY_CHILD.search(sentence.comments):
            yield part, Skipped("spoken by the child")
        else:
            yield part, form_of(sentence)
    for key in keys:
        if key not in known:
            raise unknown(f"metadata in {file} called", key, sorted(known))
