"""What is heard among the speakers of very many grammars, each of whom draws forms from its own language.

A form's chance depends on the size of every language that has it. That is worked out exactly where the theory has
few enough forms. Elsewhere a sample of the speakers stands for them all.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.deriving.languages import all_forms, language_of, licensers_of
from triggerlab.grammars.theory.deriving.semirings import Weight
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets
from triggerlab.grammars.theory.sets.flat import draw_settings
from triggerlab.support.arrays import shares
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked

SPEAKERS_SAMPLED = 100
FORMS_A_SPEAKER = 10
_FORMS_AT_ONCE = 250
_MOST_STRINGS = 500_000  # in deriving all the forms
_MOST_INTERSECTIONS = 200_000  # in sorting the grammars by the size of their language
_MOST_NODES = 200_000

# Some grammars, and the weight that they give to some forms.
FormClasses: TypeAlias = Mapping[tuple[Grammars, Weight], list[str]]


class Community(NamedTuple):
    chances: Mapping[str, float]  # none, if no speaker has any form
    sampled: bool


@cached_on_owner(keep=1)
@within_node_limit
def every_form(theory: RuleTheory) -> FormClasses | None:
    """All of a theory's forms, if they are few."""
    sets = theory.sets
    try:
        found = all_forms(theory.written, sets, most_strings=_MOST_STRINGS)
    except TooLargeError:
        return None
    licensers: dict[str, Grammars] = {}
    classes: dict[tuple[Grammars, Weight], list[str]] = defaultdict(list)
    for forms, grammars, weight in sorted(found, key=lambda derived: -derived.weight):
        classes[grammars, weight] += forms
        for form in forms:
            licensers[form] = licensers[form] | grammars if form in licensers else grammars
    theory.known_licensers.update(licensers)
    return classes


@cached_on_owner(keep=8)
@within_node_limit
def community(theory: RuleTheory, speakers: Grammars) -> Community:
    """Equally many speakers of each of these legal grammars."""
    sets, classes = theory.sets, every_form(theory)
    by_size = None if classes is None else _by_size(sets, classes, speakers)
    if classes is None or by_size is None:
        return Community(_sampled_speech(theory, speakers), sampled=True)
    speaking = sum(map(sets.count, by_size.values()))
    chances: dict[str, float] = defaultdict(float)
    for (grammars, weight), forms in classes.items():
        chance = sum(sets.count(grammars & alike) / speaking * float(weight / size) for size, alike in by_size.items())
        for form in forms if chance else ():
            chances[form] += chance
    return Community(chances, sampled=False)


def _by_size(sets: GrammarSets, classes: FormClasses, speakers: Grammars) -> dict[Weight, Grammars] | None:
    """The speakers who have any forms, by the total weight of those. None if that takes too long to find."""
    by_size: dict[Weight, Grammars] = {0: speakers}
    for (grammars, weight), forms in classes.items():
        sets.tidy()
        nodes = sum(alike.node_count() for alike in by_size.values())
        if len(classes) * len(by_size) > _MOST_INTERSECTIONS or nodes > _MOST_NODES:
            return None
        refined: dict[Weight, Grammars] = {}
        for size, alike in by_size.items():
            for new_size, part in (size, alike & ~grammars), (size + weight * len(forms), alike & grammars):
                if part.satisfiable():
                    refined[new_size] = refined.get(new_size, sets.nothing) | part
        by_size = refined
    return {size: alike for size, alike in by_size.items() if size}


def _sampled_speech(theory: RuleTheory, speakers: Grammars) -> dict[str, float]:
    """The sample is the same for every seed and in every process, since it is a part of the question."""
    settings = draw_settings(theory.sets, speakers, SPEAKERS_SAMPLED, key=np.uint64(0))
    said = []
    for speaker, setting in enumerate(tracked(settings, SPEAKERS_SAMPLED, "Sampling the speakers of the noise")):
        said += _sentences_of(theory, setting, speaker)
    forms, counts = np.unique(said, return_counts=True)
    parse_apart(theory, forms.tolist())
    return dict(zip(forms.tolist(), (counts / len(said)).tolist()))


def parse_apart(theory: RuleTheory, forms: list[str]) -> None:
    """A few at a time, since forms of many languages have so many pieces that together they may pass the limit."""
    forms = [form for form in forms if form not in theory.known_licensers]
    firsts = range(0, len(forms), _FORMS_AT_ONCE)
    for first in tracked(firsts, len(firsts), "Parsing many speakers' forms"):
        some = forms[first : first + _FORMS_AT_ONCE]
        theory.known_licensers.update(zip(some, licensers_of(theory.written, theory.sets, some)))


@cached_on_owner(keep=4 * SPEAKERS_SAMPLED)  # as a rule every target has the same sample
def _sentences_of(theory: RuleTheory, setting: Setting, seed: int) -> list[str]:
    """Spread evenly through the language in alphabetical order, which varies less than independent draws do."""
    language = language_of(theory.written, setting)
    if not language:
        return []
    forms, totals = list(language), shares(np.array(list(language.values()), float)).cumsum()
    spots = (np.arange(FORMS_A_SPEAKER) + np.random.default_rng(seed).random()) / FORMS_A_SPEAKER
    return [forms[place] for place in totals[:-1].searchsorted(spots, side="right")]
