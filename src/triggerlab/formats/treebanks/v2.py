"""A declarative main clause as a form like those of `v2`, such as 'Adv S Aux V O'. The mapping is our own."""

from triggerlab.core.space import GrammarSpace
from triggerlab.formats.treebanks.clauses import has_question_mark, in_order, is_imperative, main_clause
from triggerlab.formats.treebanks.sentences import Mapping, Sentence, Skipped
from triggerlab.grammars.capabilities import numbers_covering

_LABELS = {"nsubj": "S", "aux": "Aux", "iobj": "O", "obj": "O"}
_DITRANSITIVE = _LABELS | {"iobj": "O1", "obj": "O2"}
_ADVERBIALS = frozenset(["advmod", "obl", "advcl"])
_OUTSIDE_THE_CLAUSE = frozenset(["punct", "cc", "discourse", "vocative", "reparandum"])


class V2Mapping(Mapping):
    unit = "main clause"
    words = frozenset(["S", "Aux", "V", "O", "O1", "O2", "Adv"])
    needs_universal_relations = True

    def __init__(self, space: GrammarSpace) -> None:
        self._space = space

    def forms_of(self, sentence: Sentence) -> list[str | Skipped]:
        return [form_of(sentence)]

    def rejected(self, forms: set[str]) -> dict[str, Skipped]:
        """A space that always has a subject says nothing about where the other words stand when it is left out."""
        subjectless = {form for form in forms if "S" not in form.split()}
        if numbers_covering(self._space, subjectless).keys() & subjectless:
            return {}
        return dict.fromkeys(subjectless, Skipped("with no subject"))


def form_of(sentence: Sentence) -> str | Skipped:
    if has_question_mark(sentence):
        return Skipped("with a question mark")
    if sentence.upos[sentence.root] != "VERB":
        return Skipped("with no verb as the root")
    dependents, question_particle, has_outer_subject = main_clause(sentence)
    if question_particle is not None:
        return Skipped("with a question particle")
    if has_outer_subject:
        return Skipped("with an outer subject")
    if "nsubj" not in dependents:
        # None of these has a null subject.
        if "csubj" in dependents or "expl" in dependents:
            return Skipped("with an expletive or a clause for a subject")
        if is_imperative(sentence, dependents, has_subject=False):
            return Skipped("in the imperative")

    labels = {sentence.root: "V"}
    two_objects = "iobj" in dependents and "obj" in dependents
    for relation, label in (_DITRANSITIVE if two_objects else _LABELS).items():
        if relation in dependents:
            labels[dependents[relation][0]] = label

    first = min(labels)
    fronted = {relation for relation, words in dependents.items() if words[0] < first}
    if fronted & _ADVERBIALS:
        return f"Adv {in_order(labels)}"
    if fronted - _OUTSIDE_THE_CLAUSE:
        return Skipped("starting with something that a form cannot show")  # or they would pass for verb-first
    return in_order(labels)
