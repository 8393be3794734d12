"""The built-in learners, and specs such as `tla:greedy=no,propose=any`.

To add a learner, write its class and list it here.
"""

from dataclasses import MISSING
from importlib import import_module
from typing import Any, TypeVar, get_type_hints

from triggerlab.core.learner import Learner
from triggerlab.core.settings import Settings
from triggerlab.support.errors import TriggerlabError, unknown
from triggerlab.support.specs import read_value, split_spec

Configurable = TypeVar("Configurable", bound=Settings)

# Each is imported on first use, so one learner's job does not load the others.
LEARNERS = {
    "tla": "tla.learner.Tla",
    "enumerative": "enumerative.Enumerative",
    "genetic": "genetic.learner.Genetic",
    "variational": "variational.learner.Variational",
    "expectation": "expectation.Expectation",
    "waiting": "waiting.learner.Waiting",
    "bayes": "bayes.Bayes",
    "ndl": "ndl.learner.Ndl",
    "edcd": "edcd.Edcd",
    "gla": "gla.Gla",
    "hg": "hg.Hg",
    "maxent": "maxent.Maxent",
}
FULL_NAMES = {
    "tla": "The Triggering Learning Algorithm",
    "ndl": "The No-Defaults Learner",
    "edcd": "Error-Driven Constraint Demotion",
    "gla": "The Gradual Learning Algorithm",
}
DEFAULT_LEARNER = "tla"
EXAMPLE_SPEC = "tla:greedy=no"
# What a report compares a learner with, in a space of parameters, of constraints, and too large to list.
RIVALS = ("tla", "tla:greedy=no", "genetic", "variational")
RANKING_RIVALS = ("tla", "edcd", "gla")
THEORY_RIVALS = ("tla", "genetic", "variational", "expectation")


def learner_class(name: str) -> type[Learner]:
    if name not in LEARNERS:
        raise unknown("learner", name, LEARNERS, "`triggerlab learners` describes them.")
    module, _, kind = LEARNERS[name].rpartition(".")
    return getattr(import_module(f"triggerlab.learning.{module}"), kind)


def parse_learner(spec: str) -> Learner:
    name, settings = split_spec(spec)
    return configure(learner_class(name.casefold()), settings)


def configure(kind: type[Configurable], settings: dict[str, str]) -> Configurable:
    """A learner of this class, with its settings read from text."""
    known, types = {each.name.casefold(): each.name for each in kind.setting_fields()}, get_type_hints(kind)
    values: dict[str, Any] = {}
    for key, text in settings.items():
        if not known:
            raise TriggerlabError(f"{kind.name} has no settings. Leave out {key}={text}.")
        if key not in known:
            raise unknown(f"setting of {kind.name} called", key, known.values())
        name = known[key]
        values[name] = read_value(f"{kind.name}:{name}", text, types[name])
    for each in kind.setting_fields():
        if each.init and each.name not in values and each.default is MISSING and each.default_factory is MISSING:
            raise TriggerlabError(f"{kind.name} has no default for {each.name}. Set it, as in :{each.name}=VALUE.")
    return kind(**values)
