"""A sentence of a treebank or a transcript, and what it is to turn one into forms.

A treebank has millions of words and few of them matter here, so a sentence is kept as columns of plain text.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from triggerlab.support.errors import TriggerlabError


@dataclass(eq=False)
class Token:
    """One word of a sentence, with CoNLL-U's names for its fields."""

    id: int  #: Its place in the sentence, from 1.
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: dict[str, str]
    deprel: str
    head: "Token | None" = field(default=None, repr=False)  #: None for the root.
    dependents: "list[Token]" = field(default_factory=list, repr=False)  #: In the order of the sentence.


class Sentence(NamedTuple):
    """A whole tree, by columns, which are empty for an utterance that has none. A word is its position, from 0."""

    comments: str
    root: int
    spellings: list[str]
    lemmas: list[str]
    upos: list[str]
    xpos: list[str]
    features: list[str]
    heads: list[str]  # as written, so from 1
    relations: list[str]

    @property
    def metadata(self) -> dict[str, str]:
        """The comments that read `# key = value`."""
        pairs = [comment[1:].partition("=") for comment in self.comments.split("\n")]
        return {key.strip(): value.strip() for key, equals, value in pairs if equals}

    @property
    def tokens(self) -> list[Token]:
        """The same tree word by word, which is slower to make and easier to use."""
        columns = self.spellings, self.lemmas, self.upos, self.xpos, map(read_features, self.features), self.relations
        tokens = [Token(number, *cells) for number, cells in enumerate(zip(*columns), 1)]
        for token, head in zip(tokens, self.heads):
            if head != "0":
                token.head = tokens[int(head) - 1]
                token.head.dependents.append(token)
        return tokens

    def feature(self, word: int, name: str) -> list[str]:
        """A word's values of a feature such as PronType, which may be several or none."""
        if name not in self.features[word]:
            return []
        _, _, rest = f"|{self.features[word]}".partition(f"|{name}=")
        return rest.partition("|")[0].split(",") if rest else []

    def subtype(self, word: int) -> str:
        """Of its relation: 'pass' for `nsubj:pass`, and nothing for `nsubj`."""
        return self.relations[word].partition(":")[2]

    def dependents(self, word: int) -> dict[str, list[int]]:
        """By their relation without its subtype, in the order of the sentence."""
        heads, own = self.heads, str(word + 1)
        found: dict[str, list[int]] = {}
        dependent = -1
        for _ in range(heads.count(own)):
            dependent = heads.index(own, dependent + 1)
            relation, _, _ = self.relations[dependent].partition(":")
            found.setdefault(relation, []).append(dependent)
        return found


def read_features(cell: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in cell.split("|"))
    return {name: values for name, equals, values in pairs if equals}


class Skipped(NamedTuple):
    reason: str  # follows a count, as in "12 with no subject"


class Mapping:
    """One way to turn the sentences of one file into forms."""

    unit = "form"  # what a sentence may have several of, or "main clause" if it has just one
    words: frozenset[str] | None = None  # all that its forms can have, if that is known
    needs_universal_relations = False

    def forms_of(self, sentence: Sentence) -> Sequence[str | Skipped]:
        """For each unit of the sentence, its form or why it has none."""
        raise NotImplementedError

    def pass_over(self, sentence: Sentence) -> None:
        """Take note of a sentence that is not selected."""

    def rejected(self, forms: set[str]) -> dict[str, Skipped]:
        """Those of a whole file's forms that are not to be used after all."""
        return {}

    def notices(self, source: str) -> list[str]:
        """What the user should know once the whole file is read. It may refuse the file instead."""
        return []


@dataclass(frozen=True)
class Treebank(Mapping):
    """A treebank or some CHAT transcripts, to be read by a function of your own. It serves wherever an input does.

    The function takes a sentence, which has `.tokens` and `.metadata`. It returns or yields that sentence's forms.
    """

    path: str | os.PathLike[str]
    function: Callable[[Sentence], Iterable[str] | str | None]

    def __post_init__(self) -> None:
        if not (isinstance(self.path, str | os.PathLike) and callable(self.function)):
            raise TriggerlabError("Give a file and then a function, as in Treebank('en.conllu', noun_phrases).")

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)

    def forms_of(self, sentence: Sentence) -> list[str]:
        given = self.function(sentence)
        if given is None:
            return []
        forms = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        for form in forms:
            if not isinstance(form, str) or not form.strip():
                raise TriggerlabError(
                    f"For the sentence {' '.join(sentence.spellings)!r:.80} of {self}, the function gave {form!r:.60}. "
                    "A form is text, such as 'Adj N'. Give None for a sentence that has no form."
                )
        return [" ".join(form.split()) for form in forms]
