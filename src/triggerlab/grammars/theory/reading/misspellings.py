"""Words in a theory's rules that were probably meant as something else."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from triggerlab.grammars.theory.written import Item, Production, WrittenTheory

_SHORTEST_MISSPELLING = 4  # shorter names differ by a letter on purpose, as V and VP do

# Other notations, and what Word makes of (C), (R) and (TM).
_MEANT = {
    **dict.fromkeys(["ε", "ϵ", "λ", "Ø", "ø"], "For nothing, write `_`."),
    "/": "Separate alternatives with `|`.",
    **dict.fromkeys(["//", "%", "--"], "A comment starts with #."),
    "+": "Separate items with spaces alone.",
    **dict.fromkeys(["…", "..."], "Write every item out."),
    "©": "Did you mean (C)?",
    "®": "Did you mean (R)?",
    "™": "Did you mean (TM)?",
}


def doubtful_words(theory: WrittenTheory) -> Iterator[tuple[Production, Item, str]]:
    """Each at its first use, with what to write instead."""
    unused = sorted(theory.rules_of.keys() - theory.reachable)
    unseen = theory.words
    uses = Counter(item.symbol for rule in theory.rules for item in rule.items)
    uses.update([*theory.movements, *(word for gloss in theory.glosses for word in gloss.words)])
    for rule in theory.rules:
        for item in rule.items:
            if item.symbol in unseen:
                unseen.remove(item.symbol)
                # A word that the file has more than once is meant, unless a phrase that is like it goes unused.
                phrases = unused if uses[item.symbol] > 1 else list(theory.rules_of)
                if advice := _other_notation(theory, item.symbol) or _misspelling(rule, item.symbol, phrases, unused):
                    yield rule, item, advice


def _other_notation(theory: WrittenTheory, word: str) -> str:
    stem, bracket, feature = word.partition("[")
    if bracket and stem in theory.rules_of:
        return f"To add the feature to a whole {stem}, write `{stem} [{feature}`."
    if word[:-1].isalnum() and word[-1] == "?":
        return f"For an optional item, write ({word[:-1]})."
    if word[:-1].isalnum() and word[-1] in "*+":
        return f"Languages are finite, so write each repeat out, as in ({word[:-1]}) ({word[:-1]})."
    return _MEANT.get(word, "")


def _misspelling(rule: Production, word: str, phrases: list[str], unused: list[str]) -> str:
    if word.startswith("["):
        return ""
    # In `Det -> det` or `Noun -> Noun1 | Noun2`, the likeness is meant.
    alike = [symbol for symbol in phrases if symbol != rule.symbol and _is_slip(word, symbol)]
    meant = alike or get_close_matches(word, unused, 1, 0.75)
    return f"Did you mean {meant[0]}?" if meant else ""


def _is_slip(word: str, symbol: str) -> bool:
    """Whether they differ only in case, or in one letter that is added, dropped, changed or swapped with the next."""
    if _adds_a_capital(word, symbol) or _adds_a_capital(symbol, word):
        return False
    first, second = word.casefold(), symbol.casefold()
    if first == second:
        return True
    if max(len(first), len(second)) < _SHORTEST_MISSPELLING or abs(len(first) - len(second)) > 1:
        return False
    while first[:1] == second[:1]:
        first, second = first[1:], second[1:]
    while first and second and first[-1] == second[-1]:
        first, second = first[:-1], second[:-1]
    is_one_slip = max(len(first), len(second)) == 1 or (len(first) == 2 and first == second[::-1])
    return is_one_slip and (first + second).isalpha()  # numbers and primes tell symbols apart on purpose


def _adds_a_capital(name: str, longer: str) -> bool:
    """As AdvP and EAdv do to Adv, which is how linguists name related things."""
    return (longer[:-1] == name and longer[-1].isupper()) or (longer[1:] == name and longer[:2].isupper())
