"""What the derivations that succeed make use of: which rules, and which movements.

No words are written, and each derivation is tagged with at most one fact about itself. So the chart stays small
however large the languages are, even if they are infinite.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from triggerlab.grammars.theory.conditions import GrammarSet, Universe
from triggerlab.grammars.theory.deriving.chart import derive
from triggerlab.grammars.theory.deriving.filters import Filter
from triggerlab.grammars.theory.deriving.writers import OPEN, FormWriter, Hole, tag, tags_in
from triggerlab.grammars.theory.limits import StringBudget
from triggerlab.grammars.theory.productions import Item, Production
from triggerlab.grammars.theory.written import WrittenTheory

MOST_STRINGS = 2_000_000  # every load pays for the rules in use

Set = TypeVar("Set", bound=GrammarSet)


class Landing(NamedTuple):
    """One item that can fill one site in the rules of one phrase."""

    site: str
    phrase: str
    item: str  # or "", if nothing can
    phrases_left: list[str]  # those that it can come out of on its way


def users_of_rules(theory: WrittenTheory, universe: Universe[Set]) -> dict[int, Set]:
    """For the number of each alternative, the settings that derive a form with it, if any do."""
    facts = _facts(with_one_word_a_class(theory), universe, None, _RuleTagger())
    users = {int(fact): grammars for fact, grammars in facts}
    return {number: users[first] for number, first in _first_of_class(theory).items() if first in users}


def with_one_word_a_class(theory: WrittenTheory) -> WrittenTheory:
    """Of rules such as `N -> dog` and `N -> cat`, only the first. A `.gr` file has them in thousands."""
    first_of = _first_of_class(theory)
    return replace(theory, rules=tuple(rule for rule in theory.rules if first_of[rule.number] == rule.number))


def _first_of_class(theory: WrittenTheory) -> dict[int, int]:
    """For each alternative, the first that differs from it only in a word that stays in place and is its one item."""
    expansions: dict[int, list[Hashable]] = defaultdict(list)
    for rule in theory.rules:
        word, *others = rule.items
        is_lexical = not (others or word.is_phrase or word.moves or word.moves_to or word.silent or word.optional)
        is_lexical &= word.symbol[:1] not in ("", "[")
        expansions[rule.number].append((rule.symbol, rule.values, rule.condition) if is_lexical else rule.number)
    firsts: dict[tuple[Hashable, ...], int] = {}
    return {number: firsts.setdefault(tuple(each), number) for number, each in expansions.items()}


def landings(theory: WrittenTheory, universe: Universe[Set], among: Set) -> list[Landing]:
    """For each site, in the order of the file, what lands there or passes through it in any of these grammars."""
    sites = {(item.site, rule.name): None for rule in theory.alternatives for item in rule.items if item.site}
    if not sites:
        return []
    left: dict[tuple[str, str, str], set[str]] = {}
    for fact, _ in _facts(theory, universe, among, _MoveTagger()):
        move = _read(fact)
        left.setdefault((move.site, move.landed_in, move.item), set()).add(move.left)
    phrases = list(dict.fromkeys(rule.name for rule in theory.alternatives))
    items = list(dict.fromkeys(item.name or "_" for rule in theory.alternatives for item in rule.items))
    found = []
    for site, phrase in sites:
        movers = [item for item in items if (site, phrase, item) in left]
        for item in movers or [""]:
            found.append(
                Landing(site, phrase, item, [name for name in phrases if name in left.get((site, phrase, item), ())])
            )
    return found


def _facts(
    theory: WrittenTheory, universe: Universe[Set], among: Set | None, tagger: FormWriter
) -> list[tuple[str, Set]]:
    """Each with the grammars that it is true of."""
    found = derive(theory, universe, among=among, wanted=_OneTag(), writer=tagger, most_strings=MOST_STRINGS)
    return [(fact, grammars) for texts, grammars, _ in found for text in texts for fact in tags_in(text)]


class _OneTag(Filter):
    def __init__(self) -> None:
        super().__init__(lambda text: text.count(OPEN) <= 1)

    def pairs(self, lefts: Collection[str], rights: Collection[str], budget: StringBudget) -> Iterator[tuple[str, str]]:
        if "" in lefts:
            yield from (("", right) for right in rights)
        if "" in rights:
            yield from ((left, left) for left in lefts if left)


class _Tagger(FormWriter):
    """A tag stays where it was written, even if its phrase moves."""

    def word(self, word: Item, silent: bool) -> str:
        return ""

    def traces(self, item: Item, site: str, text: str) -> Iterable[str]:
        return (text,)

    def mover(self, text: str) -> str:
        return ""


class _RuleTagger(_Tagger):
    """It may tag any use of a rule."""

    writes_phrases = True

    def phrase(self, rule: Production, text: str, holes: tuple[Hole, ...]) -> Iterable[str]:
        return (text,) if text else (text, tag(str(rule.number)))


class _Move(NamedTuple):
    """One mover. No other is on its way to the same site, so that is enough to follow it up the tree."""

    site: str
    item: str
    left: str = ""  # one phrase that it has come out of
    landed_in: str = ""


class _MoveTagger(_Tagger):
    """It may tag any mover."""

    writes_phrases = True

    def traces(self, item: Item, site: str, text: str) -> Iterable[str]:
        return (text,) if text else (text, _write(_Move(site, item.name or "_")))

    def phrase(self, rule: Production, text: str, holes: tuple[Hole, ...]) -> Iterable[str]:
        if not text or (move := _read(tags_in(text)[0])).landed_in:
            return (text,)
        ways = []
        for hole in holes:
            if hole.site == move.site:
                ways.append(move._replace(landed_in=rule.name))
                if not hole.onward:
                    return map(_write, ways)
                move = move._replace(site=hole.onward)
                break
        ways.append(move)
        if not move.left:
            ways.append(move._replace(left=rule.name))
        return map(_write, ways)


def _read(fact: str) -> _Move:
    return _Move(*fact.split(" "))


def _write(move: _Move) -> str:
    return tag(" ".join(move))
