"""Telling apart learners that have one name, such as two versions of a script's."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from triggerlab.core.learner import Learner
from triggerlab.core.settings import Settings


class Loaded(NamedTuple):
    learner: Learner
    script: str | None  # such as 'old.py:Mine', if that is how it was given


def distinct_learners(given: Sequence[Loaded]) -> list[Learner]:
    """Each learner once, and each under a spec of its own, which labels its rows and its random streams."""
    distinct: list[Loaded] = []
    for each in given:
        if any(_is_repeat(each, earlier) for earlier in distinct):
            logging.getLogger("triggerlab").warning(f"The learner {each.learner.spec} is given twice, and used once.")
        else:
            distinct.append(each)

    totals = Counter(each.learner.spec for each in distinct)
    seen: Counter[str] = Counter()
    learners = []
    for learner, script in distinct:
        seen[learner.spec] += 1
        if totals[learner.spec] == 1:
            learners.append(learner)
        else:
            learners.append(_with_name(learner, script or f"{learner.name} ({seen[learner.spec]})"))
    return learners


def _is_repeat(one: Loaded, other: Loaded) -> bool:
    if one.learner.spec != other.learner.spec:
        return False
    if one.script and other.script:  # a script makes new classes each time it is run
        return Path(one.script).resolve() == Path(other.script).resolve()
    return _are_alike(one.learner.settings_holder, other.learner.settings_holder)


def _are_alike(one: Settings, other: Settings) -> bool:
    """Objects may differ in more than their settings."""
    try:
        return type(one) is type(other) and vars(one) == vars(other)
    except ValueError:  # arrays, which do not say whether they are equal
        return False


def _with_name(learner: Learner, name: str) -> Learner:
    """The name goes in a subclass, so that it outlasts a change of settings."""
    kind = type(learner)
    subclass = type(kind.__name__, (kind,), {"name": name, "__doc__": kind.__doc__, "__module__": kind.__module__})
    return subclass(**{field.name: getattr(learner, field.name) for field in fields(learner) if field.init})
