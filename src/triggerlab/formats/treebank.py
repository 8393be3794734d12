"""The `v2` forms of the main clauses in a Universal Dependencies treebank (CoNLL-U)."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from conllu import Token, TokenList, parse_token_and_metadata
from conllu.exceptions import ParseException
from conllu.parser import parse_id_value, parse_int_value

from triggerlab.core.environment import Input
from triggerlab.domains.catalogue import built_in
from triggerlab.formats.sheets.sheet import fault
from triggerlab.formats.text import read_text
from triggerlab.support.errors import TriggerlabError, counted, listing
from triggerlab.support.progress import tracked

MOST_TREEBANK_BYTES = 2**29
# Under their usual names, `xpos` and `feats` would be parsed, slowly. The few numbers that occur are parsed once each.
_FIELDS = ("id", "form", "lemma", "upos", "tag", "features", "head", "deprel")
_read_id, _read_head = lru_cache(4096)(parse_id_value), lru_cache(4096)(parse_int_value)
_PARSERS = {"id": lambda cells, place: _read_id(cells[place]), "head": lambda cells, place: _read_head(cells[place])}
_ADVERBIALS = ("advmod", "obl", "advcl")


def read_treebank(path: str | Path) -> Input:
    """Each form, weighted by how many sentences have it."""
    forms, skipped = Counter[str](), Counter[str]()
    for sentence, root in _sentences(path):
        dependents = _dependents(sentence, root)
        if reason := _reason_to_skip(sentence, root, dependents):
            skipped[reason] += 1
        else:
            forms[_form(root, dependents)] += 1
    reasons = listing([f"{count:,} {reason}" for reason, count in skipped.most_common()])
    used, unused = forms.total(), skipped.total()
    note = f"{counted(used + unused, 'sentence')}: {used:,} used, {unused:,} skipped"
    note += f" ({reasons})." if reasons else "."
    if not forms:
        raise TriggerlabError(f"{path} has no main clause to learn from. {note} Use a larger treebank.")
    known = built_in("v2").form_numbers
    outside = sum(count for form, count in forms.items() if form not in known)
    return Input(dict(forms.most_common()), str(path), f"{note} Of those used, {outside:,} outside v2.")


def _reason_to_skip(sentence: TokenList, root: Token, dependents: dict[str, int]) -> str | None:
    if sentence.metadata.get("speaker_role") == "Target_Child":
        return "spoken by the child"
    if re.search("[?？؟]", "".join([word["form"] for word in sentence])):
        return "with a question mark"
    if root["upos"] != "VERB":
        return "with no verb as the root"
    return None if "nsubj" in dependents else "with no subject"


def _dependents(sentence: TokenList, root: Token) -> dict[str, int]:
    """Where the root's first dependent of each kind stands. Subtypes, as in nsubj:pass, are ignored."""
    return {word["deprel"].partition(":")[0]: word["id"] for word in reversed(sentence) if word["head"] == root["id"]}


def _form(root: Token, dependents: dict[str, int]) -> str:
    objects = {"iobj": "O1", "obj": "O2"} if {"iobj", "obj"} <= dependents.keys() else {"obj": "O"}
    labels = {"nsubj": "S", "aux": "Aux", **objects}
    words = {root["id"]: "V"} | {dependents[kind]: label for kind, label in labels.items() if kind in dependents}
    fronted = any(dependents[kind] < min(words) for kind in _ADVERBIALS if kind in dependents)
    clause = " ".join(words[place] for place in sorted(words))
    return f"Adv {clause}" if fronted else clause


def _sentences(path: str | Path) -> Iterator[tuple[TokenList, Token]]:
    """Each sentence with its root."""
    text = read_text(path, most=MOST_TREEBANK_BYTES)
    blocks = list(re.finditer(r"(?:^[^\S\n]*+\S.*\n?)++", text, re.MULTILINE))
    for block in tracked(blocks, len(blocks), "Reading the treebank"):
        try:
            sentence = parse_token_and_metadata(block[0].replace("\ufeff", ""), _FIELDS, _PARSERS)
            if sentence:
                yield sentence, _root(sentence)
        except ParseException as error:
            problem = f"the sentence that starts here is not CoNLL-U ({str(error)[:120]}). Mend or remove it."
            raise fault(path, text.count("\n", 0, block.start()) + 1, problem) from error


def _root(sentence: TokenList) -> Token:
    """The root of a whole tree. The parser itself lets cut and merged sentences pass."""
    if any(len(word) < len(_FIELDS) for word in sentence):
        raise ParseException("a word has too few tab-separated fields")
    words = [word for word in sentence if isinstance(word["id"], int)]  # not ranges or empty nodes
    if [word["id"] for word in words] != list(range(1, len(words) + 1)):
        raise ParseException("its words are not numbered 1, 2, 3 up to an empty line")
    roots = [word for word in words if word["head"] == 0]
    if len(roots) != 1 or not all(word["head"] in range(len(words) + 1) for word in words):
        raise ParseException("it needs one root, and a head for every word")
    return roots[0]
