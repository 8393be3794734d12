"""The syntax of CoLAG (Sakas and Fodor 2012), in our reconstruction: which clauses there are, and their structure.

Each rule yields its options, each with the grammars that allow it. So a clause is built once,
however many grammars share it.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from triggerlab.domains.colag.phrases import FIXED, HCP, HIP, SP, Phrase, merge, unpronounced, word
from triggerlab.support.arrays import Mask

OBJECTS = ((), ("O1",), ("O1", "O2"))
NEGATIONS = ("", "Not", "Never")
TRACE, SILENCE = "t", "∅"


class Grammars(NamedTuple):
    """The parameters other than word order. Each says which of many grammars set it to 1."""

    OPT: Mask
    NS: Mask
    NT: Mask
    WHM: Mask
    PI: Mask
    TM: Mask
    VtoI: Mask
    ItoC: Mask
    AH: Mask
    QInv: Mask


class Verbs(NamedTuple):
    finite: str = ""  # Aux, Verb, or nothing if the verb stays in the VP with no Aux
    raised: bool = False  # whether the finite word is C


class Items(NamedTuple):
    """What stands in each place that a subject or complement can take. A PP is written 'P O3'."""

    subject: str
    complements: tuple[str, ...]
    topic: str = ""


class Clause(NamedTuple):
    force: str
    negation: str
    verbs: Verbs
    items: Items
    unmoved: Items  # before anything is fronted or silent


def clauses(g: Grammars) -> Iterator[tuple[Clause, Mask]]:
    """Every clause, with the grammars that allow it."""
    everyone = g.OPT | ~g.OPT
    for objects, pp, adverb in product(OBJECTS, ((), ("P O3",)), ((), ("Adv",))):
        complements = (*objects, *pp, *adverb)
        for negation in NEGATIONS:
            yield Clause("IMP", negation, Verbs(), Items("", complements), Items("", complements)), everyone
        for force, unmoved, arrangements in _clause_types(g, ("S", *complements), everyone):
            verb_options = [(negation, *option) for negation in NEGATIONS for option in _verbs(g, force, negation)]
            for items, arranging in arrangements:
                for negation, verbs, inflecting in verb_options:
                    yield Clause(force, negation, verbs, items, unmoved), arranging & inflecting


def _clause_types(
    g: Grammars, items: tuple[str, ...], everyone: Mask
) -> Iterator[tuple[str, Items, Iterator[tuple[Items, Mask]]]]:
    """A declarative, a yes/no question and each wh-question, with the ways to arrange its items."""
    plain = Items(items[0], items[1:])
    yield "DEC", plain, _null_subjects(g, _topics(g, items, everyone))
    yield "Q", plain, _null_subjects(g, iter([(plain, everyone)]))
    for wh in items:
        asked = tuple(f"{item}[+WH]" if item == wh else item for item in items)
        yield "Q", Items(asked[0], asked[1:]), _null_subjects(g, _topics(g, asked, ~g.WHM))


def _verbs(g: Grammars, force: str, negation: str) -> Iterator[tuple[Verbs, Mask]]:
    raising = g.ItoC | g.QInv if force == "Q" else g.ItoC
    for raised, allowed in (False, ~raising), (True, raising):
        yield Verbs("Aux", raised), allowed
        yield Verbs("Verb", raised), allowed & g.VtoI
    if negation != "Not":
        yield Verbs(), ~raising & g.AH


def _topics(g: Grammars, items: tuple[str, ...], free: Mask) -> Iterator[tuple[Items, Mask]]:
    """Each choice of topic. Any grammar may front a wh-item, but only the `free` ones may do otherwise."""
    yield Items(items[0], items[1:]), free & g.OPT
    for item in items:
        is_wh = item.endswith("[+WH]")
        for moved, gap, moving in _movements(g, item):
            subject, *complements = (gap if other == item else other for other in items)
            allowed = moving if is_wh else moving & free
            marked = moved.replace("P ", "P[+WA] ") if moved.startswith("P ") else f"{moved}[+WA]"
            yield Items(subject, tuple(complements), moved), allowed & ~g.TM
            yield Items(subject, tuple(complements), marked), allowed & g.TM
            if not is_wh:
                yield Items(subject, tuple(complements), SILENCE), allowed & g.NT


def _movements(g: Grammars, item: str) -> Iterator[tuple[str, str, Mask]]:
    """What moves when an item is fronted, and what it leaves behind."""
    if item.startswith("P "):
        yield item, TRACE, ~g.PI
        yield item.removeprefix("P "), f"P {TRACE}", g.PI
    else:
        yield item, TRACE, g.PI | ~g.PI


def _null_subjects(g: Grammars, arrangements: Iterator[tuple[Items, Mask]]) -> Iterator[tuple[Items, Mask]]:
    for items, allowed in arrangements:
        yield items, allowed
        if items.subject == "S" and (dropping := allowed & g.NS).any():
            yield items._replace(subject=SILENCE), dropping


def structure(force: str, negation: str, verbs: Verbs, items: Items) -> Phrase:
    if force == "IMP":
        return _verb_phrase("Verb", items.complements, negation)
    particle = "ka" if force == "Q" and not verbs.raised else ""
    below_topic = _below_topic(particle, negation, verbs, items.subject, items.complements)
    return merge("CP", _item(items.topic), below_topic, FIXED) if items.topic else below_topic


@cache
def _below_topic(particle: str, negation: str, verbs: Verbs, subject: str, complements: tuple[str, ...]) -> Phrase:
    complementiser = verbs.finite if verbs.raised else particle
    inflected = _inflected(verbs, complements, negation)
    return merge("C'", _item(complementiser) if complementiser else None, _sentence(subject, inflected), HCP)


@cache
def _sentence(subject: str, inflected: Phrase) -> Phrase:
    return merge("IP", _item(subject), inflected, SP)


@cache
def _inflected(verbs: Verbs, complements: tuple[str, ...], negation: str) -> Phrase:
    head = _item(TRACE if verbs.raised else verbs.finite) if verbs.finite else None
    return merge("I'", head, _verb_phrase(TRACE if verbs.finite == "Verb" else "Verb", complements, negation), HIP)


@cache
def _verb_phrase(verb: str, complements: tuple[str, ...], negation: str = "") -> Phrase:
    if negation:
        return merge("NegP", _item(negation), _verb_phrase(verb, complements), HIP)
    if not complements:
        return _item(verb)
    return merge("VP", _verb_phrase(verb, complements[:-1]), _item(complements[-1]), HIP)


@cache
def _item(text: str) -> Phrase:
    if " " in text:
        preposition, noun = text.split()
        return merge("PP", _item(preposition), _item(noun), HIP)
    return unpronounced(text) if text in (TRACE, SILENCE) else word(text)
