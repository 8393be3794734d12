"""A scenario in a space whose grammars are listed."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np

from triggerlab.core.diagram import Diagram
from triggerlab.core.differences import bits_in, coverage, heard_bits
from triggerlab.core.environment import Environment, mixture
from triggerlab.core.parameters import default_values, find_parameters
from triggerlab.core.scenario import Scenario
from triggerlab.core.situation import NO_OTHER_GRAMMARS, ROUNDING, no_default_start, no_foreign_forms, same_at_any_noise
from triggerlab.grammars.listed.compiled import CompiledList, compiled_list
from triggerlab.grammars.listed.diagrams import legal_diagram, licenser_diagram
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.listed.speakers import all_speakers, community, speaker
from triggerlab.grammars.listed.triggers import form_classes
from triggerlab.support.arrays import Array, Mask, shares
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TriggerlabError

_FEWEST_PAIRS_TO_SHARE_NOISE = 100_000


@dataclass(frozen=True, eq=False, kw_only=True)
class ListedScenario(Scenario):
    space: Space
    target: int | None
    exact: bool = False
    heard: Environment | None = None  # replaces speakers and input alike, as when a population changes
    success_only: bool = False  # if no more is asked, grammars that act alike may share a state

    @property
    def target_name(self) -> str:
        return "input" if self.target is None else self.space.names[self.target]

    @property
    def allows_stopping(self) -> bool:
        return super().allows_stopping and self.heard is None

    def at_noise(self, level: float) -> Self:
        """Where the targets share their noise, too little is left for the levels to share to be worth keeping."""
        noisy = replace(self, noise=level)
        return noisy if noisy.shares_noise else super().at_noise(level)

    def _with_noise(self, signal: Environment) -> Environment:
        if not self.shares_noise:
            return super()._with_noise(signal)
        count = len(self.space)
        return mixture(signal, all_speakers(self.space), self.noise * count / (count - 1))

    @property
    def shares_noise(self) -> bool:
        """Noise from the other speakers is a little more noise from all of them, which is the same for every target."""
        own_speakers = self.input is None and self.heard is None and not self.later
        in_range = 0 < self.noise < 1 - 1 / len(self.space)
        worthwhile = self.space.licensed.nnz >= _FEWEST_PAIRS_TO_SHARE_NOISE and not self.exact
        return self.noise_model == "speakers" and own_speakers and in_range and worthwhile

    @property
    def width(self) -> int:
        return 1

    def compiled_space(
        self, forms: Array, *, freeze: Sequence[str] = (), parsing: bool = False, crossing: bool = False
    ) -> CompiledList:
        space = self.space
        bits = self.licensed_bits(forms)
        frozen = find_parameters(space.parameters, freeze)
        return compiled_list(space, forms, bits, self.starts, self.goal, frozen=frozen, crossing=crossing)

    def values_of(self, grammars: Array, parameter: int) -> Array:
        return self.space.settings[:, parameter][grammars]

    def model_settings(self) -> Array:
        return self.space.settings[copy(self).models]  # on a copy, so that what it caches is freed

    def legal_diagram(self) -> Diagram:
        return legal_diagram(self.space)

    def licenser_diagram(self, forms: Array, *, strict: bool = False) -> Diagram:
        return licenser_diagram(self.space, forms, strict)

    def trigger_classes(self, forms: Array) -> Array:
        return form_classes(self.space)[:, forms]

    def licensed_bits(self, forms: Array) -> Array:
        """For each grammar, a bitset of which of these forms it licenses."""
        if np.array_equal(forms, self.environment.forms):
            return bits_in(self.environment, self.space.by_form)
        return heard_bits(self.space.by_form, forms)

    def change_phrase(self, before: Array, after: Array) -> str:
        return self.space.change_phrase(before[0], after[0])

    def gene_name(self, place: int) -> str:
        space = self.space
        return f"rank {place + 1}" if space.genes.are_orders else space.parameters[space.free_parameters[place]].name

    def names_of(self, grammars: Array) -> list[str]:
        return self.space.names_of(grammars.ravel())

    @same_at_any_noise
    def models(self) -> Mask:
        """The target, or without one the grammars that license the most input."""
        if self.target is not None:
            return self.space.only(self.target)
        covered = coverage(self.space.by_form, self.last_signal)
        if self.exact:
            return covered == covered.max()
        close = covered >= covered.max() * (1 - ROUNDING)
        return close if self.heard is not None else self._exactly_best(close)

    def _exactly_best(self, close: Mask) -> Mask:
        """Of grammars that floats cannot tell apart, those that license the most input when it is in fractions."""
        grammars = np.flatnonzero(close)
        licensed = bits_in(self.last_signal, self.space.by_form)[grammars]
        if (licensed == licensed[0]).all():
            return close
        _, firsts, kind = np.unique(licensed, axis=0, return_index=True, return_inverse=True)
        covered = coverage(self.space.by_form[grammars[firsts]], replace(self, exact=True).last_signal)
        best = close.copy()
        best[grammars] = (covered == covered.max())[kind]
        return best

    @same_at_any_noise
    def goal(self) -> Mask:
        """The grammars that count as success. Among mixed speakers there is no target, so none does."""
        if self.heard is not None:
            return np.zeros(len(self.space), bool)
        return self.models if self.target is None else self.space.successes(self.target, self.success)

    @same_at_any_noise
    def signal(self) -> Environment:
        if self.heard is not None:
            return self.heard
        if self.input is not None:
            return self.input.environment(self.space.form_numbers, self.exact)
        assert self.target is not None
        return speaker(self.space, self.target, self.exact)

    @same_at_any_noise
    def background(self) -> Environment:
        if self.models.all():
            raise TriggerlabError(NO_OTHER_GRAMMARS)
        others = community(self.without.spoken if self.without else self.space, shares(~self.models, self.exact))
        if self.noise_model == "speakers":
            return others
        foreign = ~np.isin(others.forms, self.space.licensed[self.models].indices)
        if not foreign.any():
            raise no_foreign_forms(self.target_name)
        return Environment(others.forms[foreign], others.chances[foreign] / others.chances[foreign].sum())

    @cached_property
    def clean(self) -> bool:
        if self.noise or self.heard is not None:
            return False
        if self.input is None:
            return True
        covered = self.space.by_form[:, self.signal.forms].sum(axis=1)
        return bool((covered[self.goal] == len(self.signal.forms)).all())

    @same_at_any_noise
    def starts(self) -> Mask:
        """The grammars that a learner starts from, each as likely. Analyses narrow 'worst' to one of them."""
        if self.start in ("random", "worst") or not self.learner.starts_from_grammar:
            return np.ones(len(self.space), bool)
        if self.start == "others":
            if self.goal.all():
                raise TriggerlabError(f"Every grammar succeeds for {self.target_name}. Use --start random.")
            return ~self.goal
        if self.start == "farthest":
            return self.distances == self.distances.max()
        if self.start == "defaults":
            if not (starts := self.space.fitting(default_values(self.space.parameters))).any():
                raise no_default_start(self.space.name)
            return starts
        return self.space.matching(self.start)

    @cached_property
    def distances(self) -> Array:
        """How many parameters each grammar has wrong."""
        return reduce(np.minimum, map(self.space.distances, np.flatnonzero(self.models).tolist()))
