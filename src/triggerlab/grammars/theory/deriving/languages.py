"""The three uses of the chart: all the forms, one grammar's language, and the licensers of some forms."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TypeVar

from triggerlab.grammars.theory.conditions import GrammarSet, OneGrammar, Universe
from triggerlab.grammars.theory.deriving.chart import MOST_STRINGS, Derived, derive
from triggerlab.grammars.theory.deriving.filters import PiecesOfForms
from triggerlab.grammars.theory.deriving.semirings import Weight
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked

WORDLESS = "∅"  # the form of a derivation in which nothing is pronounced
MOST_WORDS_PARSED = 200  # with their marks, where rules recur

_FORMS_AT_ONCE = 20_000
_PIECES_AT_ONCE = 50_000  # where rules recur, since any piece may then be a phrase
_STRINGS_A_FORM = 30  # that a search for further forms may build, besides the usual limit

Set = TypeVar("Set", bound=GrammarSet)


def form_of(text: str) -> str:
    return text.lstrip(" ") or WORDLESS


def all_forms(
    theory: WrittenTheory, universe: Universe[Set], among: Set | None = None, *, most_strings: int | None = None
) -> list[Derived[Set]]:
    """Forms with the grammars that license them. A form comes again for each weight that other grammars give it.

    In a probabilistic theory, a grammar's weights fall short of 1 by the chance of the derivations that fail.
    """
    found = derive(theory, universe, among=among, weighted=True, most_strings=most_strings)
    forms = {id(texts): texts for texts, _, _ in found}  # one list may serve several weights
    forms = {key: list(map(form_of, texts)) for key, texts in forms.items()}
    return [derived._replace(texts=forms[id(derived.texts)]) for derived in found]


def language_of(theory: WrittenTheory, setting: Sequence[int]) -> dict[str, Weight]:
    """A grammar's forms in alphabetical order, each with its weight or, in a probabilistic theory, its chance."""
    found = all_forms(theory, OneGrammar(setting))
    if theory.is_probabilistic:
        total = Fraction(sum(derived.weight * len(derived.texts) for derived in found))
        found = [derived._replace(weight=derived.weight / total) for derived in found]
    weights = {form: derived.weight for derived in found for form in derived.texts}
    return {form: weights[form] for form in sorted(weights)}


def licensers_of(theory: WrittenTheory, universe: Universe[Set], forms: Sequence[str]) -> list[Set]:
    """For each form, the settings whose rules derive it, legal or not."""
    licensers = dict.fromkeys(forms, universe.everything & ~universe.everything)
    batches = list(_batches(theory, within_reach(theory, licensers)))
    for batch in tracked(batches, len(batches), "Parsing"):
        for texts, grammars, _ in derive(theory, universe, wanted=PiecesOfForms(batch)):
            licensers.update(dict.fromkeys(filter(licensers.__contains__, map(form_of, texts)), grammars))
    return [licensers[form] for form in forms]


def licensing_more(theory: WrittenTheory, universe: Universe[Set], forms: Sequence[str], among: Set) -> Set:
    """Those `among` some grammars that license a form other than these."""
    known, more = set(forms), among & ~among
    if among == more:
        return more
    wanted, most_strings = PiecesOfForms(within_reach(theory, forms)), MOST_STRINGS + _STRINGS_A_FORM * len(forms)
    for texts, grammars, _ in derive(
        theory, universe, among=among, wanted=wanted, others=True, most_strings=most_strings
    ):
        if not known.issuperset(map(form_of, texts)):
            more = more | grammars
    return more


def within_reach(theory: WrittenTheory, forms: Iterable[str]) -> list[str]:
    """Leaves out forms that are too long for the theory to have, since a long form has very many pieces."""
    if theory.longest is not None:
        forms = [form for form in forms if form.count(" ") - form.startswith("[") < theory.longest]
    if theory.most_words is not None:
        return [form for form in forms if _length(form) <= theory.most_words + 1]
    for form in (forms := list(forms)):
        if _length(form) > MOST_WORDS_PARSED:
            raise TooLargeError(
                f"The form that starts ‘{form[:40]}’ has {_length(form):,} words and marks. Where rules recur, at most "
                f"{MOST_WORDS_PARSED} are parsed. Leave it out, or {theory.add} a line such as `longest 50`."
            )
    return forms


def _length(form: str) -> int:
    return 1 + form.count(" ") + form.count("[")


def _batches(theory: WrittenTheory, forms: list[str]) -> Iterator[list[str]]:
    """Few enough forms at a time that memory does not grow with their number, and those that end alike together."""
    if not theory.is_recursive:
        forms = sorted(forms, key=lambda form: form[::-1]) if len(forms) > _FORMS_AT_ONCE else forms
        yield from (forms[first : first + _FORMS_AT_ONCE] for first in range(0, len(forms), _FORMS_AT_ONCE))
        return
    batch: list[str] = []
    pieces = 0
    for form in sorted(forms, key=_length):
        batch.append(form)
        pieces += _length(form) ** 2 // 2
        if pieces > _PIECES_AT_ONCE:
            yield batch
            batch, pieces = [], 0
    if batch:
        yield batch
