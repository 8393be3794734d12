"""What both mappings need to know about a main clause."""

import re
from typing import NamedTuple

from triggerlab.formats.treebanks.conllu import Sentence

_QUESTION_MARK = re.compile("[?？؟¿‽⁇⁈⁉՞፧\u037e]")
_GREEK = re.compile("[Α-ω]")


class Skipped(NamedTuple):
    reason: str  # follows a count, as in "12 with no subject"


def is_question(sentence: Sentence) -> bool:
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
