"""What both mappings need to know about a main clause."""

import re
from typing import NamedTuple

from triggerlab.formats.treebanks.conllu import Sentence, Word

_QUESTION_MARK = re.compile("[?？؟¿‽⁇⁈⁉՞፧\u037e]")
_GREEK = re.compile("[Α-ω]")


class Skipped(NamedTuple):
    reason: str  # follows a count, as in "12 with no subject"


def is_question(sentence: Sentence) -> bool:
    if _QUESTION_MARK.search("".join(sentence.spellings)):
        return True
    # Unicode turns the Greek question mark into a semicolon.
    return ";" in sentence.spellings and bool(_GREEK.search(sentence.root.spelling))


def is_imperative(sentence: Sentence, root: Word, dependents: dict[str, list[int]], *, has_subject: bool) -> bool:
    """By the verb's mood. Some English treebanks mark none, and there it is a bare verb with at most "do" before it."""
    auxiliaries = [sentence.word(position) for position in dependents.get("aux", [])[:1]]
    if any("Imp" in verb.feature("Mood") for verb in (root, *auxiliaries)):
        return True
    if has_subject or root.xpos != "VB" or root.feature("Mood"):
        return False
    return all(word.spelling.casefold() == "do" for word in auxiliaries)


def in_order(labels: dict[int, str]) -> str:
    """The labels of some positions, in the order of the sentence."""
    return " ".join([labels[position] for position in sorted(labels)])
