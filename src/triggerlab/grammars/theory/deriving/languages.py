"""The three uses of the chart: all the forms, one grammar's language, and the licensers of some forms."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from triggerlab.grammars.theory.conditions import GrammarSet, OneGrammar, Universe
from triggerlab.grammars.theory.deriving.chart import Derived, derive
from triggerlab.grammars.theory.deriving.entries import Weight
from triggerlab.grammars.theory.written import WrittenTheory

WORDLESS = "∅"  # the form of a derivation in which nothing is pronounced
_WORD_START = re.compile(r"[ \[]|\Z")

Set = TypeVar("Set", bound=GrammarSet)


def form_of(text: str) -> str:
    return text.lstrip(" ") or WORDLESS


def all_forms(
    theory: WrittenTheory, universe: Universe[Set], among: Set | None = None, *, most_strings: int | None = None
) -> list[Derived[Set]]:
    """Forms with the grammars that license them. A form comes again for each further weight that it can have."""
    found = derive(theory, universe, among=among, weighted=True, most_strings=most_strings)
    return [derived._replace(texts=list(map(form_of, derived.texts))) for derived in found]


def language_of(theory: WrittenTheory, setting: Sequence[int]) -> dict[str, Weight]:
    """A grammar's forms in alphabetical order, each with the weight of its heaviest derivation."""
    lightest_first = sorted(all_forms(theory, OneGrammar(setting)), key=lambda derived: derived.weight)
    weights = {form: derived.weight for derived in lightest_first for form in derived.texts}
    return dict(sorted(weights.items()))


def licensers_of(theory: WrittenTheory, universe: Universe[Set], forms: Sequence[str]) -> list[Set]:
    """For each form, the settings whose rules derive it, legal or not."""
    nothing = universe.everything & ~universe.everything
    licensers = dict.fromkeys(forms, nothing)
    for texts, grammars, _ in derive(theory, universe, wanted=pieces_of(theory, forms).__contains__):
        for form in filter(licensers.__contains__, map(form_of, texts)):
            licensers[form] = licensers[form] | grammars
    return [licensers[form] for form in forms]


def licensing_more(theory: WrittenTheory, universe: Universe[Set], forms: Sequence[str], among: Set) -> Set:
    """Those `among` some grammars that license a form other than these."""
    known, more = set(forms), among & ~among
    wanted = pieces_of(theory, forms).__contains__
    for texts, grammars, _ in derive(theory, universe, among=among, wanted=wanted, others=True):
        if not known.issuperset(map(form_of, texts)):
            more = more | grammars
    return more


def pieces_of(theory: WrittenTheory, forms: Iterable[str]) -> set[str]:
    """Every run of words and features in these forms, spelled as the chart spells it."""
    pieces, endings = {""}, set()
    for form in forms:
        text = form if form.startswith("[") else f" {form}"
        if len(text) > theory.longest_text:
            continue
        edges = [match.start() for match in _WORD_START.finditer(text)]
        for place, first in enumerate(edges):
            if text[first:] in endings:
                break  # all of its pieces are known
            endings.add(text[first:])
            pieces.update([text[first:last] for last in edges[place + 1 :]])
    return pieces
