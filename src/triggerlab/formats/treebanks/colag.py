"""A main clause as a form like those of CoLAG, such as 'Q O1[+WH] Aux S Verb'. The mapping is our own.

It goes by UD's features, and by English spellings for the treebanks that have none.
"""

from triggerlab.formats.treebanks.clauses import Skipped, in_order, is_imperative, is_question
from triggerlab.formats.treebanks.conllu import Sentence, Word

WORDS = frozenset(["DEC", "Q", "IMP", "S", "Verb", "O1", "O2", "O3", "P", "Aux", "Adv", "Not", "Never"])

_CLAUSAL = ("ccomp", "xcomp", "csubj")
_NEGATIONS = {"not": "Not", "n't": "Not", "n’t": "Not", "never": "Never"}
_WH_WORDS = ("what", "who", "whom", "whose", "which", "where", "when", "why", "how")


def form_of(sentence: Sentence) -> str | Skipped:
    root = sentence.root
    if root.upos != "VERB":
        return Skipped("with no verb as the root")
    dependents = sentence.dependents(root)
    if any(relation in dependents for relation in _CLAUSAL):
        return Skipped("with a clause for an argument")
    question = is_question(sentence)

    def words(relation: str) -> list[Word]:
        return [sentence.word(position) for position in dependents.get(relation, [])]

    labels = {root.position: "Verb"}

    def label(name: str, candidates: list[Word]) -> Word | None:
        """Give the name to the first wh-phrase among the candidates, or else to the first of them."""
        marked = [word for word in candidates if _is_wh_phrase(sentence, word)] if question else []
        chosen = min(marked or candidates, default=None)
        if chosen:
            labels[chosen.position] = f"{name}[+WH]" if marked else name
        return chosen

    subject = label("S", words("expl") or words("nsubj"))
    for name, word in zip(("O1", "O2"), words("iobj")[:1] + words("obj")[:1]):
        label(name, [word])

    obliques = words("obl")
    cases = {word: sentence.dependents(word).get("case") for word in obliques}
    if oblique := label("O3", [word for word in obliques if cases[word]]):
        labels[min(cases[oblique] or ())] = "P"

    adverbs = words("advmod")
    negations = [word for word in adverbs if _negation(word)]
    if negations:
        labels[negations[0].position] = _negation(negations[0])
    label("Adv", [word for word in adverbs if word not in negations] + [word for word in obliques if not cases[word]])

    if not question and is_imperative(sentence, root, dependents, has_subject=subject is not None):
        return f"IMP {in_order(labels)}"  # CoLAG's imperatives have no Aux, so "do" is left out
    if "aux" in dependents:
        labels[dependents["aux"][0]] = "Aux"
    return f"{'Q' if question else 'DEC'} {in_order(labels)}"


def _is_wh_phrase(sentence: Sentence, word: Word) -> bool:
    """As in "what", "which book", "how many books" and "whose book"."""
    heads = [word]
    while heads:
        head = heads.pop()
        dependents = sentence.dependents(head)
        determiners = map(sentence.word, dependents.get("det", []))
        if any(map(_is_wh_word, [head, *determiners])):
            return True
        for relation in ("advmod", "amod", "nmod"):
            heads += map(sentence.word, dependents.get(relation, []))
    return False


def _is_wh_word(word: Word) -> bool:
    return word.spelling.casefold() in _WH_WORDS or "Int" in word.feature("PronType")


def _negation(word: Word) -> str:
    """'Not', 'Never' or nothing."""
    if spelled := _NEGATIONS.get(word.spelling.casefold()):
        return spelled
    if "Neg" in word.feature("Polarity"):
        return "Not"
    return "Never" if "Neg" in word.feature("PronType") else ""
