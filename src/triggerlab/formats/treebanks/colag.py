"""A main clause as a form like those of CoLAG, such as 'Q O1[+WH] Aux S Verb'. The mapping is our own.

It goes by UD's features, and by English spellings for the treebanks that have none.
"""

from triggerlab.formats.treebanks.clauses import Skipped, in_order, is_imperative, is_question
from triggerlab.formats.treebanks.conllu import Sentence

_CLAUSAL = frozenset(["ccomp", "xcomp", "csubj"])
_NEGATIONS = {"not": "Not", "n't": "Not", "n’t": "Not", "never": "Never"}
_WH_WORDS = ("what", "who", "whom", "whose", "which", "where", "when", "why", "how")


def form_of(sentence: Sentence) -> str | Skipped:
    if sentence.upos[sentence.root] != "VERB":
        return Skipped("with no verb as the root")
    dependents = sentence.dependents(sentence.root)
    if not _CLAUSAL.isdisjoint(dependents):
        return Skipped("with a clause for an argument")
    question = is_question(sentence)
    labels = {sentence.root: "Verb"}

    def label(name: str, candidates: list[int]) -> int:
        """Give the name to the first wh-phrase among some words, or else to the first of them."""
        marked = [word for word in candidates if _is_wh_phrase(sentence, word)] if question else []
        chosen = min(marked or candidates)
        labels[chosen] = f"{name}[+WH]" if marked else name
        return chosen

    subjects = dependents.get("expl") or dependents.get("nsubj")
    if subjects:
        label("S", subjects)
    objects = [dependents[relation][0] for relation in ("iobj", "obj") if relation in dependents]
    for name, word in zip(("O1", "O2"), objects):
        label(name, [word])

    adpositions = _adpositions(sentence) if "obl" in dependents else {}
    if governed := [word for word in dependents.get("obl", []) if word in adpositions]:
        labels[adpositions[label("O3", governed)]] = "P"
    adverbials = [word for word in dependents.get("obl", []) if word not in adpositions]
    negated = False
    for word in dependents.get("advmod", []):
        negation = _negation(sentence, word)
        if not negation:
            adverbials.append(word)
        elif not negated:
            labels[word], negated = negation, True
    if adverbials:
        label("Adv", adverbials)

    if not question and is_imperative(sentence, dependents, has_subject=bool(subjects)):
        return f"IMP {in_order(labels)}"  # CoLAG's imperatives have no Aux, so "do" is left out
    if "aux" in dependents:
        labels[dependents["aux"][0]] = "Aux"
    return f"{'Q' if question else 'DEC'} {in_order(labels)}"


def _adpositions(sentence: Sentence) -> dict[int, int]:
    """For each word that has a `case`, the first."""
    cases = [word for word, relation in enumerate(sentence.relations) if relation.startswith("case")]
    return {int(sentence.heads[word]) - 1: word for word in reversed(cases)}


def _is_wh_phrase(sentence: Sentence, word: int) -> bool:
    """As in "what", "which book", "how many books" and "whose book"."""
    heads = [word]
    while heads:
        head = heads.pop()
        dependents = sentence.dependents(head)
        if any(_is_wh_word(sentence, each) for each in [head, *dependents.get("det", [])]):
            return True
        for relation in ("advmod", "amod", "nmod"):
            heads += dependents.get(relation, [])
    return False


def _is_wh_word(sentence: Sentence, word: int) -> bool:
    return sentence.spellings[word].casefold() in _WH_WORDS or "Int" in sentence.feature(word, "PronType")


def _negation(sentence: Sentence, word: int) -> str:
    """'Not', 'Never' or nothing."""
    if spelled := _NEGATIONS.get(sentence.spellings[word].casefold()):
        return spelled
    if "Neg" in sentence.feature(word, "Polarity"):
        return "Not"
    return "Never" if "Neg" in sentence.feature(word, "PronType") else ""
