"""The built-in spaces. To add one, write a function that builds it and list it here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.listed.space import Space
from triggerlab.support.errors import TriggerlabError, unknown

if TYPE_CHECKING:
    from triggerlab.grammars.rankings.space import RankingSpace
    from triggerlab.grammars.theory.space import TheorySpace


@dataclass(frozen=True)
class BuiltIn:
    builder: str  # module.function, imported on first use
    summary: str
    source: str
    settings: Mapping[str, str] = field(default_factory=dict)  # each with its default; the builder gets them as text
    notation: str = ""  # how to read its forms
    terms: Mapping[str, str] = field(default_factory=dict)  # what its parameters' glosses take for granted


# The linguistic terms that the parameters' glosses use, for a reader who has not met them.
_PHRASE_TERMS = {
    "head": "The word that a phrase is built around, as a verb phrase is around its verb.",
    "complement": "The phrase that a head takes as its partner, such as a verb's object.",
    "finite": "The finite verb or auxiliary is the one that shows tense.",
}
_WORD_ORDER_TERMS = {
    "specifier": "The phrase at the edge of a larger one, outside its head and complement. Here it is the subject.",
    **_PHRASE_TERMS,
    "verb second": "The finite verb follows exactly one phrase, of any kind, as in German main clauses.",
}
_CLAUSE_TERMS = {
    **_PHRASE_TERMS,
    "I and C": "Two heads above the verb. I holds tense or an auxiliary, and C is at the top of the clause.",
    "VP and PP": "A verb phrase, and a phrase of a preposition with its object.",
    "topic": "A phrase that is moved to the front of its clause.",
    "wh-item": "A question word such as ‘who’, or a phrase that has one.",
    "stranded": "A preposition is stranded if its object moves without it, as in ‘Who did you talk to?’",
    "affix hopping": "Tense joins a verb that has not moved, as in ‘She never sings’.",
}
_NOUN_PHRASE_TERMS = {
    **_CLAUSE_TERMS,
    "embedded clause": "A clause inside another. A complementizer, such as ‘that’, introduces it.",
    "clitic": "An unstressed pronoun that leans on the verb, as in French ‘je le vois’.",
    "copula": "The verb ‘be’, where it joins a subject to an adjective.",
    "expletive": "A subject that refers to nothing, as in ‘it rains’.",
    "accusative and ergative": "Cases that mark a transitive verb's object and its subject, or agent.",
    "classifier": "A word that must stand with a numeral, and that depends on the kind of thing counted.",
}
_EMBEDDING_TERMS = {
    **_PHRASE_TERMS,
    "T and C": "Two heads above the verb. T holds tense or an auxiliary, and C is at the top of the clause.",
    "embedded clause": _NOUN_PHRASE_TERMS["embedded clause"],
    "wh-word": "A question word, such as ‘what’.",
}
_STRESS_TERMS = {
    "foot": "A group of syllables, one of which is strong and so is stressed. That one is its head.",
    "binary and unbounded": "A binary foot has at most two syllables, and an unbounded one has any number.",
    "word tree": "The grouping of a word's feet. Its strong foot has the main stress.",
    "iterative": "Feet are built across the whole word, and not just once.",
    "extrametrical": "A syllable at the edge of a word is extrametrical if it is left out of every foot.",
    "quantity": "Whether a syllable is heavy or light. Where feet are sensitive to it, heavy syllables attract stress.",
    "nucleus and rime": "A syllable's vowel, and that vowel with any consonants after it.",
}

_DIGITS = (
    "a digit for each syllable: 2 is main stress, 1 secondary and 0 none. So 20100 has main stress on the first of "
    "five syllables, and secondary on the third."
)
_CLAUSES = "A form is a mark of its kind of sentence, such as DEC, and then its words."

SPACES = {
    "v2": BuiltIn(
        "written.v2",
        "Word order from two X-bar parameters and verb second",
        "Gibson and Wexler (1994), as in Turkel (1997)",
        notation="A form is an order of words. A name such as SVO-V2 gives the base order, without (-) or with (+) "
        "verb second.",
        terms=_WORD_ORDER_TERMS,
    ),
    "stress-qi": BuiltIn(
        "stress.stress_qi",
        "Word stress that ignores syllable weight",
        "Dresher and Kaye (1990), as in Turkel (1997)",
        {"syllables": "2-9"},
        notation=f"A form is a word's stresses, with {_DIGITS}",
        terms=_STRESS_TERMS,
    ),
    "stress": BuiltIn(
        "stress.stress",
        "Word stress with heavy syllables and unbounded feet",
        "Our reconstruction of Dresher and Kaye (1990)",
        {"syllables": "2-6"},
        notation="A form is a word of light (L), closed (C) and long (V) syllables, and then its stresses, with "
        + _DIGITS,
        terms=_STRESS_TERMS,
    ),
    "colag": BuiltIn(
        "written.colag",
        "Clause syntax: word order, questions, topics and null subjects",
        "Our reconstruction of Sakas and Fodor (2012)",
        notation=f"{_CLAUSES} A grammar's number is its 13 values, read as a binary number.",
        terms=_CLAUSE_TERMS,
    ),
    "forty": BuiltIn(
        "written.forty",
        "CoLAG's clause with noun phrases, case, pronouns and embedding",
        "Our own test of scale, and no claim about language",
        notation=_CLAUSES,
        terms=_NOUN_PHRASE_TERMS,
    ),
    "clause": BuiltIn(
        "written.clause",
        "Verb movement, verb second and long questions, with agreement",
        "Our own example of a theory of the clause",
        notation="A form is an order of words. Brackets after a word give its number, or its agreement.",
        terms=_EMBEDDING_TERMS,
    ),
    "cinque": BuiltIn(
        "written.cinque",
        "The order of demonstrative, numeral, adjective and noun",
        "Cinque (2005)",
        notation="A form is the order of the words in one noun phrase.",
    ),
    "ot-metrics": BuiltIn(
        "ot_metrics.ot_metrics",
        "Word stress from rankings of 12 constraints",
        "Tesar and Smolensky (2000)",
        {"syllables": "standard"},
    ),
}


def built_in(name: str, settings: Mapping[str, str] | None = None) -> "Space | RankingSpace | TheorySpace":
    """A built-in space. Asking again gives the same object, with all that it has worked out."""
    if name not in SPACES:
        raise unknown("space", name, SPACES, "`triggerlab spaces` describes them.")
    defaults, settings = SPACES[name].settings, settings or {}
    for key, text in settings.items():
        if not defaults:
            raise TriggerlabError(f"{name} has no settings. Leave out {key}={text}.")
        if key not in defaults:
            raise unknown(f"setting of {name} called", key, defaults)
    changed = tuple((key, text) for key, text in settings.items() if text != defaults[key])
    return _build(name, changed)


def entry_of(space: GrammarSpace) -> BuiltIn | None:
    """A built-in space's entry. A user's own has none, even if it has the name of one."""
    entry = SPACES.get(space.name.partition(":")[0])
    return entry if entry and space.description.startswith(entry.summary) else None


@lru_cache(maxsize=16)
def _build(name: str, changed: tuple[tuple[str, str], ...]) -> "Space | RankingSpace | TheorySpace":
    entry = SPACES[name]
    module, _, function = entry.builder.rpartition(".")
    build = getattr(import_module(f"triggerlab.domains.{module}"), function)
    space = build(**{**entry.settings, **dict(changed)})
    spelled = ",".join(f"{key}={text}" for key, text in changed)
    spec = f"{name}:{spelled}" if changed else name
    return replace(space, name=spec, description=f"{entry.summary}. {entry.source}. {space.description}".strip())
