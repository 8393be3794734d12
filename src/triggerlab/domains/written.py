"""The built-in spaces that the files in `theories/` define. The tests check those files for notices."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.listing import listed_space, why_unlistable
from triggerlab.grammars.theory.reading.statements import read_theory
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.space import TheorySpace

FOLDER = Path(__file__).with_name("theories")

# Loading the parser takes longer than solving v2 does, so the parses of its lines are kept. Any other line is parsed.
OUTLINES = FOLDER / "v2-outlines.json"


def shipped_theory(name: str) -> RuleTheory:
    return RuleTheory(read_theory(shipped_text(name), name, json.loads(OUTLINES.read_text(encoding="utf-8"))))


def shipped_text(name: str) -> str:
    return (FOLDER / f"{name}.theory").read_text(encoding="utf-8")


def v2() -> Space:
    """The forms are numbered grammar by grammar, from the shortest clause up. Stored simulations rely on that."""
    space = listed_space(shipped_theory("v2"), "v2")

    def place(form: int) -> tuple[int, bool, bool, int, bool, str]:
        words = space.forms[form].split()
        objects = sum(word.startswith("O") for word in words)
        return space.licensers_of(form).min(), "Adv" in words, "Aux" in words, objects, words[0] != "S", words[0]

    order = sorted(range(len(space.forms)), key=place)
    licensed = space.licensed[:, np.array(order)].sorted_indices()
    return replace(space, forms=[space.forms[form] for form in order], licensed=licensed, description="")


def colag() -> Space:
    return replace(listed_space(shipped_theory("colag"), "colag"), description="")


def clause() -> Space:
    return replace(listed_space(shipped_theory("clause"), "clause"), description="")


def cinque() -> Space:
    return replace(listed_space(shipped_theory("cinque"), "cinque"), description="")


def forty() -> TheorySpace:
    theory = shipped_theory("forty")
    return TheorySpace(name="forty", theory=theory, why_unlisted=why_unlistable(theory, "forty"))
