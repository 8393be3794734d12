"""Words in a theory's rules that were probably meant as something else."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import pairwise

from triggerlab.grammars.theory.productions import Item, Production
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.errors import unknown

_SHORTEST_MISSPELLING = 4  # shorter names differ by a letter on purpose, as V and VP do
_LIKE_FEATURES = re.compile(r"(?<=.)\[\??[^\W_][^\]]*\]|\[[^\]]*[=,][^\]]*\]")  # NP[sg] or [num=sg], but not O[+WH]

_SIGNED = re.compile(r"\[([-+])([^\]]+)\]")
_MARK = re.compile(r"\[[^\]]*\]")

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
    phrases = list(dict.fromkeys(rule.name for rule in theory.alternatives))
    unused = sorted(set(phrases) - {rule.name for rule in theory.rules})
    uses = Counter(item.name for rule in theory.alternatives for item in rule.items)
    unseen = uses.keys() - {"", *phrases}
    uses.update([*theory.mentioned, *(word for gloss in theory.glosses for word in gloss.words)])
    for rule in theory.alternatives:
        for item in rule.items:
            if item.name in unseen and not _undeclared_features(item.name):
                unseen.remove(item.name)
                # A word that the file has more than once is meant, unless a phrase that is like it goes unused.
                candidates = unused if uses[item.name] > 1 else phrases
                if advice := _other_notation(item.name, phrases) or _misspelling(rule, item.name, candidates, unused):
                    yield rule, item, advice


def doubtful_brackets(theory: WrittenTheory) -> Iterator[tuple[Production, str, str]]:
    """Brackets that look like features but name none, each at its first use, with what to write instead."""
    known = [name for feature, values in theory.features.values_of.items() for name in (feature, *values)]
    seen = set()
    for rule in theory.alternatives:
        for part in rule.parts:
            if (brackets := _undeclared_features(part.name)) and brackets not in seen:
                seen.add(brackets)
                close = get_close_matches(brackets[1:-1].partition("=")[0].casefold(), known, 1)
                advice = "To make it one, add a line such as `feature num: sg, pl`."
                if brackets.startswith("[?"):
                    advice = f"A variable follows its feature, as in [{(known or ['num'])[0]}={brackets[1:]}."
                yield rule, brackets, f"Did you mean {close[0]}?" if close else advice
            for signed in _SIGNED.finditer(part.name):
                brackets, sign, feature = signed.group(0, 1, 2)
                if sign in theory.features.values_of.get(feature, ()) and brackets not in seen:
                    seen.add(brackets)
                    yield rule, brackets, f"Did you mean [{feature}={sign}]?"


def detached_features(theory: WrittenTheory) -> Iterator[tuple[Production, Item, Item]]:
    """A phrase and the mark after it, as in `NP [num]`, where the phrase's own rules have the mark's features."""
    features_of: dict[str, set[str]] = {}
    for rule in theory.alternatives:
        features_of.setdefault(rule.name, set()).update(dict(rule.values))
    for rule in theory.alternatives:
        for phrase, mark in pairwise(rule.items):
            is_bare_mark = mark.values and mark.name.startswith("[") and not (phrase.values or mark.optional)
            if is_bare_mark and features_of.get(phrase.name, set()).issuperset(dict(mark.values)):
                yield rule, phrase, mark


def homophones(theory: WrittenTheory) -> Iterator[tuple[Production, Item, Item]]:
    """Words whose features differ and whose values do not, as D[wh=+] and D[focus=+]. Each pair is given once."""
    first: dict[str, Item] = {}
    reported = set()
    for rule in theory.rules if theory.features.values_of else ():
        for word in (item for item in rule.items if item.values and not item.is_phrase):
            earlier = first.setdefault(word.symbol, word)
            if earlier.values != word.values and word.name not in reported:
                reported.add(word.name)
                yield rule, earlier, word


def strange_word(theory: WrittenTheory, form: str) -> str:
    """If a form has a word or a mark that no rule has, that fact, with the closest ones."""
    marks = {mark for word in theory.words for mark in _MARK.findall(word)}
    for word in form.split():
        stems = [word[: mark.start()] for mark in _MARK.finditer(word)]  # with more and more of its marks
        if theory.words.isdisjoint([word, *stems]) and word[0] not in "[∅":
            with_values = [each for each in sorted(theory.words) if each.startswith(word.partition("[")[0] + "[")]
            return str(unknown("word", word, with_values or sorted(theory.words)))
        for mark in _MARK.findall(word):
            if mark not in marks:
                return str(unknown("word", mark, sorted(marks)))
    return ""


def _undeclared_features(name: str) -> str:
    found = _LIKE_FEATURES.search(name)
    return found[0] if found else ""


def _other_notation(word: str, phrases: list[str]) -> str:
    stem, bracket, mark = word.partition("[")
    if bracket and stem in phrases:
        return f"To add the mark to a whole {stem}, write `{stem} [{mark}`."
    if word[:-1].isalnum() and word[-1] == "?":
        return f"For an optional item, write ({word[:-1]})."
    if word[:-1].isalnum() and word[-1] in "*+":
        stem = word[:-1]
        return f"Write each repeat out, as in ({stem}) ({stem}), or add a rule such as `{stem}s -> {stem} ({stem}s)`."
    return _MEANT.get(word, "")


def _misspelling(rule: Production, word: str, phrases: list[str], unused: list[str]) -> str:
    if word.startswith("["):
        return ""
    # In `Det -> det` or `Noun -> Noun1 | Noun2`, the likeness is meant.
    alike = [symbol for symbol in phrases if symbol != rule.name and _is_slip(word, symbol)]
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
