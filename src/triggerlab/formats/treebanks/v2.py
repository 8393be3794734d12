"""A declarative main clause as a form like those of `v2`, such as 'Adv S Aux V O'. The mapping is our own."""

from triggerlab.formats.treebanks.clauses import Skipped, in_order, is_imperative, is_question
from triggerlab.formats.treebanks.conllu import Sentence

WORDS = frozenset(["S", "V", "O", "O1", "O2", "Aux", "Adv"])

_ADVERBIALS = ("advmod", "obl", "advcl")
_OUTSIDE_THE_CLAUSE = ("punct", "cc", "discourse", "vocative", "reparandum")


def form_of(sentence: Sentence) -> str | Skipped:
    if is_question(sentence):
        return Skipped("with a question mark")
    root = sentence.root
    if root.upos != "VERB":
        return Skipped("with no verb as the root")
    dependents = sentence.dependents(root)
    if "nsubj:outer" in sentence.relations or "csubj:outer" in sentence.relations:
        subjects = dependents.get("nsubj", []) + dependents.get("csubj", [])
        if any(sentence.word(position).subtype == "outer" for position in subjects):
            return Skipped("with an outer subject")  # "The reason is that she left": the root is not the main verb
    if "nsubj" not in dependents:
        # None of these has a null subject.
        if "csubj" in dependents or "expl" in dependents:
            return Skipped("with an expletive or a clause for a subject")
        if is_imperative(sentence, root, dependents, has_subject=False):
            return Skipped("in the imperative")

    labels = {root.position: "V"}
    two_objects = "iobj" in dependents and "obj" in dependents
    objects = {"iobj": "O1", "obj": "O2"} if two_objects else {"iobj": "O", "obj": "O"}
    for relation, label in {"nsubj": "S", "aux": "Aux", **objects}.items():
        if relation in dependents:
            labels[dependents[relation][0]] = label

    first = min(labels)
    fronted = [relation for relation, positions in dependents.items() if positions[0] < first]
    if any(relation in _ADVERBIALS for relation in fronted):
        return f"Adv {in_order(labels)}"
    if any(relation not in _OUTSIDE_THE_CLAUSE for relation in fronted):
        return Skipped("starting with something that a form cannot show")  # or they would pass for verb-first
    return in_order(labels)
