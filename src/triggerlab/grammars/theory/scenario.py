"""A scenario in a theory whose grammars are never listed. Its goal and its starts are decision diagrams."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from triggerlab.core.diagram import Diagram
from triggerlab.core.environment import Environment, Input
from triggerlab.core.parameters import default_values, find_parameters, setting_change
from triggerlab.core.scenario import Scenario
from triggerlab.core.situation import NO_OTHER_GRAMMARS, no_default_start, no_foreign_forms
from triggerlab.grammars.theory.compiled import CompiledTheory, compiled_theory
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.deriving.languages import licensing_more
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.sets.best_fit import best_fitting
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.grammars.theory.sets.flat import flattened, reordered
from triggerlab.grammars.theory.sets.neighbours import farthest_from
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.grammars.theory.speakers import FORMS_A_SPEAKER, SPEAKERS_SAMPLED, Community, community, every_form
from triggerlab.grammars.theory.triggers import form_classes
from triggerlab.support.arrays import Array, shares
from triggerlab.support.caching import cached_on_owner, cached_property, fields_of
from triggerlab.support.errors import TooLargeError, TriggerlabError


@dataclass(frozen=True, eq=False, kw_only=True)
class TheoryScenario(Scenario):
    """Its `space` numbers the forms that can be heard, and no others."""

    space: TheorySpace
    target: Setting | None  # None with an `input`: whichever grammars license the most of it
    given_starts: Grammars | None = None  # in place of those that `start` describes
    until: Grammars | None = None  # in place of the goal. A learner is stopped as a success on entering it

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
            if space.theory.written.is_infinite:
                raise TooLargeError(
                    f"{space.why_unlisted} As it is, learners can hear an --input FILE, with no --target."
                )
            forms += space.weighted_language(self.target)
        object.__setattr__(self, "space", space.with_forms(forms or space.language(space.example)))
        if self.noise:
            noisy = replace(self, noise=0).other_speakers.chances
            object.__setattr__(self, "space", space.with_forms([*self.space.forms, *noisy]))

    def __getstate__(self) -> dict[str, Any]:
        return fields_of(self)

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
        return self.space.parameters[self.space.free_parameters[place]].name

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
    @within_node_limit
    def background(self) -> Environment:
        chances = self.other_speakers.chances
        if not chances:
            raise TriggerlabError(f"No other grammar of {self.space.name} was found to have forms. Leave out --noise.")
        if self.noise_model == "foreign":
            own = (licensers & self.models for licensers in self.space.licensers(list(chances)))
            chances = {form: chances[form] for form, each in zip(chances, own) if not each.satisfiable()}
        if not chances:
            raise no_foreign_forms(self.target_name)
        return Input(chances, "the noise").environment(self.space.form_numbers)

    @property
    def other_speakers(self) -> Community:
        others = self.space.sets.legal & ~self.models
        if not others.satisfiable():
            raise TriggerlabError(NO_OTHER_GRAMMARS)
        if self.without:
            spoken = self.without.spoken
            return community(spoken.theory, *reordered(self.space.sets, [others], spoken.sets))
        return community(self.space.theory, others)

    @property
    def noise_notices(self) -> tuple[str, ...]:
        if not (self.noise and self.other_speakers.sampled):
            return ()
        return (
            f"{self.space.name} has too many forms to mix the speech of all its grammars. So the noise is a fixed "
            f"sample, of {FORMS_A_SPEAKER} sentences from each of {SPEAKERS_SAMPLED} other grammars. The intervals "
            "leave out the error of that sample.",
        )

    def at_noise(self, level: float) -> Self:
        """Nothing is handed on, since noise numbers more forms. The theory remembers the dear parts."""
        return replace(self, noise=level)

    def licensers(self, forms: Array) -> list[Grammars]:
        """For each form number, the settings that derive it, legal or not."""
        space = self.space
        inside = iter(space.licensers([space.forms[form] for form in forms.tolist() if form != space.outside]))
        return [space.sets.nothing if form == space.outside else next(inside) for form in forms.tolist()]

    @cached_property
    def heard(self) -> dict[Grammars, float]:
        """Each different set of licensers among the forms of the `signal`, with its share of what is heard."""
        return self._by_licensers(self.signal)

    def _by_licensers(self, environment: Environment) -> dict[Grammars, float]:
        found: dict[Grammars, float] = {}
        for licensers, chance in zip(self.licensers(environment.forms), environment.chances.tolist()):
            found[licensers] = found.get(licensers, 0.0) + chance
        return found

    @cached_property
    @within_node_limit
    def consistent(self) -> Grammars:
        """The grammars that license all of the `signal`."""
        return self.space.sets.intersection(self.heard) & self.space.sets.legal

    @cached_property
    @within_node_limit
    def including_target(self) -> Grammars:
        """The grammars that license all of the `signal`, and the target's other forms too."""
        if self.target is None or self.input is None:
            return self.consistent
        return self.consistent & successes(self.space.theory, self.target, "superset")

    @cached_property
    @within_node_limit
    def clean(self) -> bool:
        if self.until is not None:
            return True
        return not self.noise and (self.input is None or not (self.goal & ~self.consistent).satisfiable())

    # Success and starts

    @cached_property
    @within_node_limit
    def models(self) -> Grammars:
        """The target, or without one the grammars that license the most input."""
        if self.target is not None:
            return self.space.sets.only(self.target)
        sets, heard = self.space.sets, self._by_licensers(self.last_signal)
        content = sets.intersection(heard) & sets.legal
        return content if content.satisfiable() else best_fitting(sets, heard)

    @cached_property
    @within_node_limit
    def goal(self) -> Grammars:
        """The grammars that count as success."""
        if self.until is not None:
            return self.until
        if self.target is None or self.success == "grammar":
            return self.models
        return successes(self.space.theory, self.target, self.success)

    @cached_property
    @within_node_limit
    def starts(self) -> Grammars:
        """The grammars that a learner starts from, each as likely. Analyses narrow 'worst' to one of them."""
        sets = self.space.sets
        if self.given_starts is not None:
            return self.given_starts
        if self.start in ("random", "worst") or not self.learner.starts_from_grammar:
            return sets.legal
        if self.start == "others":
            if self.goal == sets.legal:
                raise TriggerlabError(f"Every grammar succeeds for {self.target_name}. Use --start random.")
            return sets.legal & ~self.goal
        if self.start == "farthest":
            return _farthest(self.space.theory, self.models)
        if self.start == "defaults":
            if not (starts := sets.fitting(default_values(self.space.parameters))).satisfiable():
                raise no_default_start(self.space.name)
            return starts
        return self.space.matching(self.start)

    def running(self, *, starts: Grammars, until: Grammars) -> Self:
        """This scenario with its learners started evenly in one set of grammars, and stopped on entering another."""
        return replace(self, given_starts=starts, until=until)

    # For rules

    @within_node_limit
    def compiled_space(
        self, forms: Array, *, freeze: Sequence[str] = (), parsing: bool = False, crossing: bool = False
    ) -> CompiledTheory:
        sets, licensers = self.space.sets, self.licensers(forms)
        if parsing:
            licensers = [each & sets.legal for each in licensers]
        frozen = find_parameters(self.space.parameters, freeze)
        return compiled_theory(sets, licensers, self.starts, self.goal, free=self.space.free_parameters, frozen=frozen)

    # For learners that draw the parameters in the order of the file

    def legal_diagram(self) -> Diagram:
        return _legal_as_declared(self.space.theory)

    @within_node_limit
    def licenser_diagram(self, forms: Array, *, strict: bool = False) -> Diagram:
        """A root for each form number. It is right for legal settings."""
        legal, licensers = self.space.sets.legal, self.licensers(forms)
        return self.diagram_as_declared([each & legal for each in licensers] if strict else licensers)

    def diagram_as_declared(self, roots: Sequence[Grammars]) -> Diagram:
        return _as_declared(self.space.theory, tuple(roots))

    def trigger_classes(self, forms: Array) -> Array:
        return form_classes(self.space, [self.space.forms[form] for form in forms.tolist()])

    @property
    @within_node_limit
    def language_tests(self) -> list[Grammars]:
        """Grammars that are alike in belonging or not to each of these sets have one language.

        With few forms, they are the forms' licensers, and the converse holds too. With too many, grammars are known to
        be alike only if they have the target's language, or have the same rules.
        """
        theory, sets = self.space.theory, self.space.sets
        if (classes := every_form(theory)) is not None:
            licensers = (theory.known_licensers[form] for forms in classes.values() for form in forms)
            return list(dict.fromkeys(licensers))
        own = sets.nothing if self.target is None else successes(theory, self.target, "language")
        return [own, *dict.fromkeys(condition.within(sets) & ~own for condition in theory.written.conditions)]


# A study asks for these again for each learner and each level of noise.


@cached_on_owner(keep=16)
def successes(theory: RuleTheory, target: Setting, success: str) -> Grammars:
    """The grammars that have just the target's language, or for 'superset' all of it."""
    space, sets = TheorySpace(name=theory.written.source, theory=theory), theory.sets
    language = list(space.weighted_language(target))
    supersets = space.supersets_of(language)
    if success == "superset":
        return supersets
    return supersets & ~licensing_more(theory.written, sets, language, supersets)


@cached_on_owner(keep=16)
def _farthest(theory: RuleTheory, grammars: Grammars) -> Grammars:
    return farthest_from(theory.sets, grammars)


@cached_on_owner(keep=1)
@within_node_limit
def _legal_as_declared(theory: RuleTheory) -> Diagram:
    return flattened(theory.sets_as_declared, [theory.sets_as_declared.legal])


@cached_on_owner(keep=4)
@within_node_limit
def _as_declared(theory: RuleTheory, roots: tuple[Grammars, ...]) -> Diagram:
    return flattened(theory.sets_as_declared, reordered(theory.sets, roots, theory.sets_as_declared))
