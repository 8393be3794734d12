"""The built-in spaces that are defined by the files in `theories/`."""

from pathlib import Path

from triggerlab.spaces.theory.listing import unlistable
from triggerlab.spaces.theory.reading import read_theory
from triggerlab.spaces.theory.rules import RuleTheory
from triggerlab.spaces.theory.space import TheorySpace


def shipped_theory(name: str) -> RuleTheory:
    path = Path(__file__).with_name("theories") / f"{name}.theory"
    return RuleTheory(read_theory(path.read_text(encoding="utf-8"), name))


def forty() -> TheorySpace:
    theory = shipped_theory("forty")
    return TheorySpace(name="forty", theory=theory, why_unlisted=unlistable(theory, "forty"))
