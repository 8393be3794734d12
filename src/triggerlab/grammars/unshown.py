"""A space as a treebank would show it. A treebank's forms have only some words, so the lack of others is no evidence.

Two kinds of word are left out of the space's own forms: a feature such as [+AGR], and a word that only some grammars
have, such as a particle. Any other word belongs to a construction that is simply never heard.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np
from scipy.sparse import csr_array

from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_tableaux, is_listed
from triggerlab.grammars.listed.space import Space, licensing
from triggerlab.grammars.theory.deriving.languages import WORDLESS
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.productions import Item
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import listing

if TYPE_CHECKING:
    from triggerlab.grammars.theory.sets.diagrams import Grammars

AnySpace = TypeVar("AnySpace", bound=GrammarSpace)


def as_shown_by(space: AnySpace, vocabulary: Collection[str] | None) -> AnySpace:
    """The same grammars, without the words that an input in this vocabulary cannot show. None stands for any word."""
    if vocabulary is None or has_tableaux(space):
        return space
    if is_listed(space):
        return cast(AnySpace, _listed_without(space, _unshown_in_forms(space, vocabulary)))
    assert has_diagrams(space)
    return cast(AnySpace, _theory_without(space, _unshown_in_rules(space, vocabulary)))


def words_in(text: str) -> list[str]:
    """A mark such as [+WH] counts as a word of its own."""
    return text.replace("[", " [").split()


def _is_feature(word: str) -> bool:
    return word.startswith("[")


def _notices(space: GrammarSpace, words: set[str]) -> tuple[str, ...]:
    return (
        *space.notices,
        f"A treebank cannot show {listing(sorted(words), last='or', most=24)}, so the forms of {space.name} are taken "
        "without them.",
    )


def _unshown_in_forms(space: Space, vocabulary: Collection[str]) -> set[str]:
    unshown = set(words_in(" ".join(space.forms))) - {*vocabulary, WORDLESS}
    forms_with: dict[str, list[int]] = {word: [] for word in unshown if not _is_feature(word)}
    for number, form in enumerate(space.forms if forms_with else ()):
        for word in forms_with.keys() & words_in(form):
            forms_with[word].append(number)
    speakers = np.count_nonzero(space.sizes)
    return unshown - {
        word for word, forms in forms_with.items() if len(np.unique(space.by_form[:, forms].indices)) == speakers
    }


def _listed_without(space: Space, words: set[str]) -> Space:
    if not words:
        return space
    shown = [
        " ".join(word for word in words_in(form) if word not in words).replace(" [", "[") or WORDLESS
        for form in space.forms
    ]
    forms, form_of = np.unique(shown, return_inverse=True)
    pairs, shape = space.licensed.tocoo(), (len(space), len(forms))
    # Forms that now look alike are heard as often as they were together.
    used = np.ones(pairs.nnz) if space.weights is None else space.weights
    weights = csr_array((used, (pairs.row, form_of[pairs.col])), shape=shape).data
    return replace(
        space,
        forms=forms.tolist(),
        licensed=licensing(pairs.row, form_of[pairs.col], shape),
        weights=weights if (weights != 1).any() else None,
        notices=_notices(space, words),
    )


@within_node_limit
def _unshown_in_rules(space: TheorySpace, vocabulary: Collection[str]) -> set[str]:
    """A grammar is taken to have a word if the rules that apply in it lead there from the start."""
    written, sets = space.theory.written, space.sets
    users = {written.start: sets.legal}
    for symbol in filter(users.__contains__, reversed(written.bottom_up)):
        for rule in written.rules_of[symbol]:
            applying = users[symbol] & rule.condition.within(sets)
            for item in rule.items:
                if not item.silent:
                    users[item.symbol] = users.get(item.symbol, sets.nothing) | applying
    speakers: dict[str, Grammars] = {}  # S[sg] and S[pl] are one word with two features
    for symbol in written.words & users.keys():
        for word in words_in(symbol):
            speakers[word] = speakers.get(word, sets.nothing) | users[symbol]
    return {word for word in speakers.keys() - vocabulary if _is_feature(word) or speakers[word] != sets.legal}


def _theory_without(space: TheorySpace, words: set[str]) -> TheorySpace:
    if not words:
        return space

    def shown(item: Item) -> Item:
        if item.is_phrase or words.isdisjoint(words_in(item.symbol)):
            return item
        rest = "".join(word for word in words_in(item.symbol) if word not in words)
        return replace(item, symbol=rest) if rest else replace(item, silent=True)

    written = space.theory.written
    rules = tuple(replace(rule, items=tuple(map(shown, rule.items))) for rule in written.rules)
    spoken = written.words | {
        item.symbol for rule in rules for item in rule.items if item.symbol and not item.is_phrase
    }
    return replace(
        space, theory=RuleTheory(replace(written, rules=rules, words=spoken)), notices=_notices(space, words)
    )
