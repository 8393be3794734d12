"""What both mappings need to know about a main clause."""

import re
from typing import NamedTuple

from triggerlab.formats.treebanks.sentences import Sentence

_QUESTION_MARK = re.compile("[?？؟¿‽⁇⁈⁉՞፧\u037e]")
_GREEK = re.compile("[Α-ω]")

# Each is known by its subtype or its features, and by its spelling in the treebanks that give neither.
_CLITIC_SUBTYPES = ("pv", "pass", "impers", "poss", "comp")  # of `expl`
_REFLEXIVES = ("si", "se", "s'", "s’", "sich", "zich", "sig", "seg", "się", "sa", "се", "си", "ся")
_CLITICS = frozenset([*_REFLEXIVES, "mi", "ti", "ci", "c'", "c’", "vi", "ne"])
_QUESTION_SUBTYPES = ("q", "que")
_QUESTION_PARTICLES = frozenset(["か", "吗", "嗎", "czy", "ли"])
_IRISH_PARTICLES = ("an", "ar")  # unless they are relative
_HOSTS_OF_PARTICLES = ("mark", "aux", "advmod", "discourse")


class Clause(NamedTuple):
    """The root's dependents, by the part that they play. A subtype can change that part."""

    dependents: dict[str, list[int]]  # without clitics, or the question particle
    question_particle: int | None
    has_outer_subject: bool  # as in "The reason is that she left", where the root is not the main verb


def main_clause(sentence: Sentence) -> Clause:
    dependents: dict[str, list[int]] = {}
    particle, has_outer_subject = None, False
    for relation, words in sentence.dependents(sentence.root).items():
        for word in words:
            if relation in _HOSTS_OF_PARTICLES and _is_question_particle(sentence, word):
                particle = word
            elif not _is_clitic(sentence, word, relation):
                dependents.setdefault("iobj" if _is_oblique_object(sentence, word) else relation, []).append(word)
            has_outer_subject |= relation in ("nsubj", "csubj") and sentence.subtype(word) in ("outer", "cop")
    if "iobj" in dependents:
        dependents["iobj"].sort()
    return Clause(dependents, particle, has_outer_subject)


def _is_clitic(sentence: Sentence, word: int, relation: str) -> bool:
    """Whether it is a part of the verb, as a reflexive clitic is. UD counts those among the expletives."""
    if relation != "expl":
        return sentence.relations[word] == "aux:clitic"
    if subtype := sentence.subtype(word):
        return subtype in _CLITIC_SUBTYPES
    cases = sentence.feature(word, "Case")
    is_marked = "Yes" in sentence.feature(word, "Reflex") or (bool(cases) and "Nom" not in cases)
    return is_marked or sentence.spellings[word].casefold() in _CLITICS


def _is_oblique_object(sentence: Sentence, word: int) -> bool:
    """An argument with no adposition, as a German dative is."""
    return sentence.relations[word] == "obl:arg" and "case" not in sentence.dependents(word)


def _is_question_particle(sentence: Sentence, word: int) -> bool:
    if sentence.subtype(word) in _QUESTION_SUBTYPES or "Int" in sentence.feature(word, "PartType"):
        return True
    if sentence.upos[word] != "PART":
        return False
    if "Int" in sentence.feature(word, "PronType"):
        return True
    if sentence.relations[word] == "mark:prt":
        return sentence.spellings[word].casefold() in _IRISH_PARTICLES and not sentence.feature(word, "PronType")
    # Japanese かもしれない, "maybe", begins with the particle.
    return sentence.spellings[word].casefold() in _QUESTION_PARTICLES and "fixed" not in sentence.dependents(word)


def has_question_mark(sentence: Sentence) -> bool:
    if _QUESTION_MARK.search("".join(sentence.spellings)):
        return True
    # Unicode turns the Greek question mark into a semicolon.
    return ";" in sentence.spellings and bool(_GREEK.search(sentence.spellings[sentence.root]))


def is_imperative(sentence: Sentence, dependents: dict[str, list[int]], *, has_subject: bool) -> bool:
    """By the verb's mood. Some English treebanks mark none, and there it is a bare verb with at most "do" before it."""
    mood = sentence.feature(sentence.root, "Mood")
    auxiliary = dependents["aux"][0] if "aux" in dependents else None
    if "Imp" in mood or (auxiliary is not None and "Imp" in sentence.feature(auxiliary, "Mood")):
        return True
    if has_subject or mood or sentence.xpos[sentence.root] != "VB":
        return False
    return auxiliary is None or sentence.spellings[auxiliary].casefold() == "do"


def in_order(labels: dict[int, str]) -> str:
    """The labels of some positions, in the order of the sentence."""
    return " ".join([labels[position] for position in sorted(labels)])
