"""Treebanks as earlier releases read them. This serves only to finish a simulation that one of those began."""

from collections.abc import Sequence
from dataclasses import replace

from triggerlab.core.environment import Input
from triggerlab.core.space import GrammarSpace
from triggerlab.formats.file import File
from triggerlab.formats.treebanks.clauses import in_order
from triggerlab.formats.treebanks.reading import mapping_for, read_treebank
from triggerlab.formats.treebanks.sentences import Mapping, Sentence, Skipped
from triggerlab.formats.treebanks.v2 import V2Mapping


def as_read_by(version: str, path: str, space: GrammarSpace) -> Input:
    """Neither release allowed for words that a treebank cannot show, so the input has no vocabulary."""
    file = File(path)
    mapping = _FirstMapping() if version == "0.1.0" else _SecondMapping(mapping_for(space, file))
    [heard] = read_treebank(file, mapping, (), None).values()
    return replace(heard, note=f"{path} is read as triggerlab {version} read it. {heard.note}")


class _FirstMapping(Mapping):
    """That of 0.1.0."""

    unit = "main clause"

    def forms_of(self, sentence: Sentence) -> list[str | Skipped]:
        first = {relation: words[0] for relation, words in sentence.dependents(sentence.root).items()}
        is_question = not set("?？؟").isdisjoint("".join(sentence.spellings))
        if is_question or sentence.upos[sentence.root] != "VERB" or "nsubj" not in first:
            return [Skipped("with a question mark, no verb as the root or no subject")]
        objects = {"iobj": "O1", "obj": "O2"} if {"iobj", "obj"} <= first.keys() else {"obj": "O"}
        names = {"nsubj": "S", "aux": "Aux", **objects}
        labels = {sentence.root: "V"} | {first[relation]: name for relation, name in names.items() if relation in first}
        fronted = any(first[relation] < min(labels) for relation in ("advmod", "obl", "advcl") if relation in first)
        return ["Adv " * fronted + in_order(labels)]


class _SecondMapping(Mapping):
    """That of 0.2.0 is today's, on a sentence with no sign of a clitic, a question particle or a topic marker."""

    unit = "main clause"

    def __init__(self, today: Mapping) -> None:
        self._today = today

    def forms_of(self, sentence: Sentence) -> Sequence[str | Skipped]:
        def at_root_only(column: list[str]) -> list[str]:
            return [cell if word == sentence.root else "_" for word, cell in enumerate(column)]

        plain = sentence._replace(
            spellings=["_" if spelling == "は" else spelling for spelling in sentence.spellings],
            upos=at_root_only(sentence.upos),
            xpos=at_root_only(sentence.xpos),
            features=[cell.replace("PartType=", "Unread=") for cell in sentence.features],
            relations=list(map(self._plain_relation, sentence.relations)),
        )
        return self._today.forms_of(plain)

    def rejected(self, forms: set[str]) -> dict[str, Skipped]:
        return self._today.rejected(forms)

    def _plain_relation(self, relation: str) -> str:
        """Only `outer` counted, and only for `v2`. Any other subtype also keeps a bare `expl` from being a clitic."""
        is_outer = relation.endswith(":outer") and isinstance(self._today, V2Mapping)
        return f"{relation.partition(':')[0]}:{'outer' if is_outer else 'plain'}"
