"""How often a treebank has each form of a space."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from triggerlab.core.environment import Input
from triggerlab.core.space import GrammarSpace
from triggerlab.formats.file import File
from triggerlab.formats.selection import Condition
from triggerlab.formats.treebanks import colag, v2
from triggerlab.formats.treebanks.clauses import Skipped
from triggerlab.formats.treebanks.conllu import Sentence, read_sentences
from triggerlab.spaces.capabilities import words_of
from triggerlab.support.errors import TriggerlabError, counted, listing, unknown

_CHILD = "Target_Child"  # a speaker_role in CHILDES


def read_treebank(file: File, space: GrammarSpace, where: Sequence[Condition] = ()) -> Input:
    """Each form, weighted by how many sentences have it. The space's words decide how a clause is spelled."""
    form_of = _mapping(file, space)
    outcomes = Counter(_outcomes(file, form_of, where))
    forms = Counter({form: count for form, count in outcomes.items() if isinstance(form, str)})
    skipped = Counter({skip.reason: count for skip, count in outcomes.items() if isinstance(skip, Skipped)})

    # A space that always has a subject says nothing about where the other words stand when it is left out.
    subjectless = [form for form in forms if "S" not in form.split()] if form_of is v2.form_of else []
    if not any(form in space.form_numbers for form in subjectless):
        for form in subjectless:
            skipped["with no subject"] += forms.pop(form)

    used, unused = forms.total(), skipped.total()
    reasons = listing([f"{count:,} {reason}" for reason, count in skipped.most_common()], most=len(skipped))
    note = f"{counted(used + unused, 'sentence')}: {used:,} used, {unused:,} skipped"
    note += f" ({reasons})." if reasons else "."
    if not forms:
        advice = "Select more of it." if where else "Use a larger treebank."
        raise TriggerlabError(f"{file} has no main clause to learn from. {note} {advice}")
    return Input(dict(forms.most_common()), str(file), note)


def _mapping(file: File, space: GrammarSpace) -> Callable[[Sentence], str | Skipped]:
    words = words_of(space)
    if not words & {"V", "Verb"}:
        raise TriggerlabError(
            f"{file} is a treebank, which gives forms such as 'S V O' or 'DEC S Verb O1', but no form of {space.name} "
            "has the word V or Verb. Use a word-order space with those words, or a table of forms."
        )
    return colag.form_of if len(words & colag.WORDS) > len(words & v2.WORDS) else v2.form_of


def _outcomes(
    file: File, form_of: Callable[[Sentence], str | Skipped], where: Sequence[Condition]
) -> Iterator[str | Skipped]:
    """Each sentence's form, or why it has none."""
    child_is_asked_for = any(condition.asks_for(_CHILD) for condition in where)
    keys: set[str] = set()
    for sentence in read_sentences(file):
        metadata = sentence.metadata if where or _CHILD in "".join(sentence.comments) else {}
        keys.update(metadata)
        if where and not all(condition.holds(metadata.get(condition.key, "")) for condition in where):
            yield Skipped("not selected")
        elif metadata.get("speaker_role") == _CHILD and not child_is_asked_for:
            yield Skipped("spoken by the child")
        else:
            yield form_of(sentence)
    for condition in where:
        if condition.key not in keys:
            raise unknown(f"metadata in {file} called", condition.key, sorted(keys), "Change --where.")
