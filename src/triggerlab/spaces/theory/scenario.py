"""A scenario in a theory whose grammars are never listed. Its goal and its starts are decision diagrams."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from triggerlab.core.diagram import Diagram
from triggerlab.core.environment import Environment
from triggerlab.core.parameters import find_parameter, setting_change
from triggerlab.core.scenario import Scenario
from triggerlab.spaces.theory.best_fit import best_fitting
from triggerlab.spaces.theory.compiled import CompiledTheory, compiled_theory
from triggerlab.spaces.theory.conditions import Setting
from triggerlab.spaces.theory.flat import flattened
from triggerlab.spaces.theory.languages import licensers_of, licensing_more
from triggerlab.spaces.theory.limits import within_node_limit
from triggerlab.spaces.theory.neighbours import farthest_from
from triggerlab.spaces.theory.sets import Grammars
from triggerlab.spaces.theory.space import TheorySpace
from triggerlab.support.arrays import Array, shares
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TriggerlabError


@dataclass(frozen=True, eq=False, kw_only=True)
class TheoryScenario(Scenario):
    """Its `space` numbers the forms that can be heard, and no others."""

    space: TheorySpace
    target: Setting | None  # None with an `input`: whichever grammars license the most of it

    _free_of_noise = ("signal", "goal", "models")

    def __post_init__(self) -> None:
        super().__post_init__()
        space = self.space
        if not space.theory.written.rules:
            raise TriggerlabError(
                f"{space.name} has no rules, and so no forms to learn from. Add rules, or use `show`."
            )
        inputs = [heard for heard in [self.input, *(later for _, later in self.later)] if heard is not None]
        forms = [*space.forms, *space.licensed_among({form: None for heard in inputs for form in heard.weights})]
        if self.target is not None:
            forms += space.weighted_language(self.target)
        object.__setattr__(self, "space", space.with_forms(forms or space.language(space.example)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__}

    # Names

    @property
    def width(self) -> int:
        return len(self.space.parameters)

    @property
    def target_name(self) -> str:
        return "input" if self.target is None else self.space.name_of(self.target)

    def names_of(self, grammars: Array) -> list[str]:
        return self.space.names_of(grammars)

    def short_name(self, grammar: Array, hypothesis: int | None) -> str:
        return "the grammar" if hypothesis is None else f"grammar {hypothesis}"

    def change_phrase(self, before: Array, after: Array) -> str:
        return setting_change(self.space.parameters, before, after)

    def gene_name(self, place: int) -> str:
        return self.space.parameters[place].name

    # What is heard

    @cached_property
    def signal(self) -> Environment:
        if self.input is not None:
            return self.input.environment(self.space.form_numbers)
        assert self.target is not None
        language = self.space.weighted_language(self.target)
        if not language:
            raise TriggerlabError(f"{self.target_name} has no forms, so nothing can be heard. Choose another --target.")
        forms = np.array([self.space.form_numbers[form] for form in language], np.int32)
        return Environment(forms, shares(np.array(list(language.values()), float)))

    @cached_property
    def background(self) -> Environment:
        raise TriggerlabError(f"{self.space.name} has too many grammars to mix all their speech. Leave out --noise.")

    def licensers(self, forms: Array) -> list[Grammars]:
        """For each form number, the settings that derive it, legal or not."""
        space = self.space
        inside = iter(space.licensers([space.forms[form] for form in forms.tolist() if form != space.outside]))
        return [space.sets.nothing if form == space.outside else next(inside) for form in forms.tolist()]

    @cached_property
    def heard(self) -> dict[Grammars, float]:
        """Each different set of licensers among the forms of the `signal`, with its share of what is heard."""
        found: dict[Grammars, float] = {}
        for licensers, chance in zip(self.licensers(self.signal.forms), self.signal.chances.tolist()):
            found[licensers] = found.get(licensers, 0.0) + chance
        return found

    @cached_property
    @within_node_limit
    def content(self) -> Grammars:
        """The grammars that license all of the `signal`."""
        return self.space.sets.intersection(self.heard) & self.space.sets.legal

    @cached_property
    @within_node_limit
    def clean(self) -> bool:
        return not self.noise and (self.input is None or not (self.goal & ~self.content).satisfiable())

    # Success and starts

    @cached_property
    @within_node_limit
    def models(self) -> Grammars:
        """The target, or without one the grammars that license the most input."""
        if self.target is not None:
            return self.space.sets.only(self.target)
        return self.content if self.content.satisfiable() else best_fitting(self.space.sets, self.heard)

    @cached_property
    @within_node_limit
    def goal(self) -> Grammars:
        """The grammars that count as success."""
        if self.target is None or self.success == "grammar":
            return self.models
        space, sets = self.space, self.space.sets
        language = list(space.weighted_language(self.target))
        supersets = sets.intersection(dict.fromkeys(space.licensers(language))) & sets.legal
        if self.success == "superset":
            return supersets
        return supersets & ~licensing_more(space.theory.written, sets, language, supersets)

    @cached_property
    @within_node_limit
    def starts(self) -> Grammars:
        """The grammars that a learner starts from, each as likely. Analyses narrow 'worst' to one of them."""
        sets = self.space.sets
        if self.start in ("random", "worst") or not self.learner.starts_from_grammar:
            return sets.legal
        if self.start == "others":
            if self.goal == sets.legal:
                raise TriggerlabError(f"Every grammar succeeds for {self.target_name}. Use --start random.")
            return sets.legal & ~self.goal
        if self.start == "farthest":
            return farthest_from(sets, self.models)
        return self.space.matching(self.start)

    def running(self, *, starts: Grammars, until: Grammars) -> Self:
        """The same learner, started evenly in one set of grammars, and stopped as a success on entering another."""
        other = copy(self)
        vars(other).update(starts=starts, goal=until, clean=True)
        return other

    # For rules

    @within_node_limit
    def compiled_space(
        self, forms: Array, *, freeze: Sequence[str] = (), parsing: bool = False, crossing: bool = False
    ) -> CompiledTheory:
        sets, licensers = self.space.sets, self.licensers(forms)
        if parsing:
            licensers = [each & sets.legal for each in licensers]
        frozen = [find_parameter(self.space.parameters, name) for name in freeze]
        return compiled_theory(sets, licensers, self.starts, self.goal, frozen=frozen)

    # For learners that draw the parameters in the order of the file

    def legal_diagram(self) -> Diagram:
        sets = self.space.theory.sets_as_declared
        return flattened(sets, [sets.legal])

    @within_node_limit
    def licenser_diagram(self, forms: Array, *, strict: bool = False) -> Diagram:
        """A root for each form number. It is right for legal settings."""
        space, sets = self.space, self.space.theory.sets_as_declared
        licensers = [*licensers_of(space.theory.written, sets, space.forms), sets.nothing]
        wanted = [licensers[form] for form in forms.tolist()]
        return flattened(sets, [each & sets.legal for each in wanted] if strict else wanted)
