"""The built-in spaces. To add one, write a function that builds it and list it here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from triggerlab.core.space import GrammarSpace
from triggerlab.domains import glossary
from triggerlab.spaces.listed.space import Space
from triggerlab.support.errors import TriggerlabError, unknown

if TYPE_CHECKING:
    from triggerlab.spaces.rankings.space import RankingSpace
    from triggerlab.spaces.theory.space import TheorySpace


@dataclass(frozen=True)
class BuiltIn:
    builder: str  # module.function, imported on first use
    summary: str
    source: str
    settings: Mapping[str, str] = field(default_factory=dict)  # each with its default; the builder gets them as text
    notation: str = ""  # how to read its forms
    terms: Mapping[str, str] = field(default_factory=dict)  # what its parameters' glosses take for granted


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
        terms=glossary.WORD_ORDER,
    ),
    "stress-qi": BuiltIn(
        "stress.stress_qi",
        "Word stress that ignores syllable weight",
        "Dresher and Kaye (1990), as in Turkel (1997)",
        {"syllables": "2-9"},
        notation=f"A form is a word's stresses, with {_DIGITS}",
        terms=glossary.STRESS,
    ),
    "stress": BuiltIn(
        "stress.stress",
        "Word stress with heavy syllables and unbounded feet",
        "Our reconstruction of Dresher and Kaye (1990)",
        {"syllables": "2-6"},
        notation="A form is a word of light (L), closed (C) and long (V) syllables, and then its stresses, with "
        + _DIGITS,
        terms=glossary.STRESS,
    ),
    "colag": BuiltIn(
        "written.colag",
        "Clause syntax: word order, questions, topics and null subjects",
        "Our reconstruction of Sakas and Fodor (2012)",
        notation=f"{_CLAUSES} A grammar's number is its 13 values, read as a binary number.",
        terms=glossary.CLAUSES,
    ),
    "forty": BuiltIn(
        "written.forty",
        "CoLAG's clause with noun phrases, case, pronouns and embedding",
        "Our own test of scale, and no claim about language",
        notation=_CLAUSES,
        terms=glossary.CLAUSES_AND_NOUN_PHRASES,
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
    return _built(name, changed)


def entry_of(space: GrammarSpace) -> BuiltIn | None:
    """A built-in space's entry. A user's own has none, even if it has the name of one."""
    entry = SPACES.get(space.name.partition(":")[0])
    return entry if entry and space.description.startswith(entry.summary) else None


@lru_cache(maxsize=16)
def _built(name: str, changed: tuple[tuple[str, str], ...]) -> "Space | RankingSpace | TheorySpace":
    entry = SPACES[name]
    module, _, function = entry.builder.rpartition(".")
    build = getattr(import_module(f"triggerlab.domains.{module}"), function)
    space = build(**{**entry.settings, **dict(changed)})
    spelled = ",".join(f"{key}={text}" for key, text in changed)
    spec = f"{name}:{spelled}" if changed else name
    return replace(space, name=spec, description=f"{entry.summary}. {entry.source}. {space.description}".strip())
