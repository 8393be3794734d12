"""A main clause as a form like those of CoLAG, such as 'Q O1[+WH] Aux S Verb'. The mapping is our own.

It goes by UD's features, and by spellings for the treebanks that have none.
"""

from triggerlab.formats.treebanks.clauses import has_question_mark, in_order, is_imperative, main_clause
from triggerlab.formats.treebanks.sentences import Mapping, Sentence, Skipped

_CONSTITUENTS = ("S", "Aux", "Verb", "O1", "O2", "O3", "P", "Adv", "Not", "Never")
_CLAUSAL = frozenset(["ccomp", "xcomp", "csubj"])
_NEGATIONS = {"not": "Not", "n't": "Not", "n’t": "Not", "never": "Never"}
_WH_WORDS = ("what", "who", "whom", "whose", "which", "where", "when", "why", "how")
_JAPANESE_TOPIC = "は"
_KOREAN_TOPIC = ("은", "는")  # written as part of the word, whose XPOS then ends in JX


class ColagMapping(Mapping):
    unit = "main clause"
    words = frozenset(["DEC", "Q", "IMP", *_CONSTITUENTS, "ka", "[+WH]", "[+WA]"])
    needs_universal_relations = True

    def forms_of(self, sentence: Sentence) -> list[str | Skipped]:
        return [form_of(sentence)]


def form_of(sentence: Sentence) -> str | Skipped:
    if sentence.upos[sentence.root] != "VERB":
        return Skipped("with no verb as the root")
    dependents, question_particle, has_outer_subject = main_clause(sentence)
    if not _CLAUSAL.isdisjoint(dependents):
        return Skipped("with a clause for an argument")
    if has_outer_subject:
        return Skipped("with an outer subject")
    question = question_particle is not None or has_question_mark(sentence)
    labels = {sentence.root: "Verb"}
    if question_particle is not None:
        labels[question_particle] = "ka"

    def label(name: str, candidates: list[int], adpositions: dict[int, int] | None = None) -> None:
        """Give the name to the first wh-phrase among some words, or else to the first topic, or else to the first."""
        questioned = [word for word in candidates if _is_wh_phrase(sentence, word)] if question else []
        topics = [word for word in candidates if _is_marked_topic(sentence, word)]
        chosen = min(questioned or topics or candidates)
        labels[chosen] = f"{name}[+WH]" if questioned else name
        if adpositions:
            labels[adpositions[chosen]] = "P"
        if chosen in topics:  # CoLAG marks a prepositional phrase on its P
            labels[adpositions[chosen] if adpositions else chosen] += "[+WA]"

    subjects = dependents.get("expl") or dependents.get("nsubj")
    if subjects:
        label("S", subjects)
    objects = [dependents[relation][0] for relation in ("iobj", "obj") if relation in dependents]
    for name, word in zip(("O1", "O2"), objects):
        label(name, [word])

    adpositions = _adpositions(sentence) if "obl" in dependents else {}
    # An Irish `obl:prep` is a preposition and its object in one word, which shows nothing of their order.
    obliques = [word for word in dependents.get("obl", []) if sentence.subtype(word) != "prep"]
    if governed := [word for word in obliques if word in adpositions]:
        label("O3", governed, adpositions)
    adverbials = [word for word in obliques if word not in adpositions]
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
    """For each word that has a `case`, the first that is no topic marker."""
    cases = [word for word, relation in enumerate(sentence.relations) if relation.startswith("case")]
    return {
        int(sentence.heads[word]) - 1: word for word in reversed(cases) if sentence.spellings[word] != _JAPANESE_TOPIC
    }


def _is_marked_topic(sentence: Sentence, word: int) -> bool:
    if sentence.spellings[word].endswith(_KOREAN_TOPIC):
        return sentence.xpos[word].casefold().endswith("jx")
    if _JAPANESE_TOPIC not in sentence.spellings:
        return False
    return any(sentence.spellings[marker] == _JAPANESE_TOPIC for marker in sentence.dependents(word).get("case", []))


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
    if "Neg" in sentence.feature(word, "Polarity") or sentence.subtype(word) == "neg":
        return "Not"
    return "Never" if "Neg" in sentence.feature(word, "PronType") else ""
