"""What a learner is placed in: a space, what is heard, where it starts and what counts as success.

Each kind of space has a subclass, which works these out in its own way.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Self, TypeVar

import numpy as np

from triggerlab.core.compiled import CompiledSpace
from triggerlab.core.diagram import Diagram
from triggerlab.core.environment import Environment, Input, OwnSpeech, Speakers, mixture
from triggerlab.core.space import Grammar, GrammarSpace
from triggerlab.support.arrays import Array
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TriggerlabError, unknown

STARTS = ("random", "others", "farthest", "worst", "defaults")
SUCCESSES = ("language", "grammar", "superset")
NOISE_MODELS = ("speakers", "foreign")
NO_OTHER_GRAMMARS = "Noise comes from other grammars, and there are none here. Use a larger space, or no noise."
ROUNDING = 1e-13  # sums of chances that are equal on paper may differ in their last bits

Value = TypeVar("Value")


def no_foreign_forms(target: str) -> TriggerlabError:
    return TriggerlabError(f"{target} licenses every form, so no noise is foreign to it. Use --noise-model speakers.")


def no_default_start(space: str) -> TriggerlabError:
    return TriggerlabError(f"No legal grammar of {space} has all its defaults. Change a default, or an `illegal` line.")


def same_at_any_noise(method: Callable[[Any], Value]) -> "cached_property[Value]":
    """A cached property that the levels of a sweep share, since it is worked out in their situation without noise."""

    @wraps(method)
    def shared(situation: "Situation") -> Value:
        return getattr(situation._noiseless, method.__name__) if situation._noiseless else method(situation)

    return cached_property(shared)


@dataclass(frozen=True, eq=False, kw_only=True)
class Situation:
    space: GrammarSpace
    target: Grammar | None  # None with an `input`: whichever grammars license the most of it
    given_name: str = ""  # what the user called the target, for readable output
    start: str = "random"  # one of STARTS, a grammar, or fixed values
    success: str = "language"
    noise: float = 0.0
    noise_model: str = "speakers"  # under "foreign", noise is never a form of the target
    input: Input | None = None
    later: tuple[tuple[int, Input], ...] = ()  # after each rising number of sentences, the input that takes over
    without: Speakers | None = None  # if speakers leave something out. Any `input` must lack it already
    stopping: bool = True  # if not, every learner hears every sentence
    _noiseless: "Situation | None" = field(default=None, init=False, repr=False)  # only `at_noise` hands it on

    def __post_init__(self) -> None:
        if self.success not in SUCCESSES:
            raise unknown("kind of success", self.success, SUCCESSES)
        if self.noise_model not in NOISE_MODELS:
            raise unknown("noise model", self.noise_model, NOISE_MODELS)
        if not 0 <= self.noise <= 1:
            raise TriggerlabError(f"Noise is a share from 0 to 1, such as 0.08 or 8%, not {self.noise:g}.")
        if self.without and self.target is not None and isinstance(self.input, OwnSpeech | None):
            object.__setattr__(self, "input", self.without.speech_of(self.target))

    # What is heard

    def hears_nothing_from(self, grammar: Grammar) -> bool:
        """Whether all its forms have what speakers leave out, so that it cannot be a target."""
        return self.without is not None and self.without.is_silent(grammar)

    @cached_property
    def signal(self) -> Environment:
        """What is heard at first, apart from noise."""
        raise NotImplementedError

    @cached_property
    def last_signal(self) -> Environment:
        """What is heard in the end, apart from noise. Without a target, success is to fit this."""
        if not self.later:
            return self.signal
        _, last = self.later[-1]
        return last.environment(self.space.form_numbers, self.signal.exact)

    @cached_property
    def background(self) -> Environment:
        """What the noise consists of."""
        raise NotImplementedError

    @property
    def noise_notices(self) -> tuple[str, ...]:
        """What the user should know, if the noise is not quite as it is defined."""
        return ()

    @cached_property
    def environment(self) -> Environment:
        """What is heard at first."""
        return self._with_noise(self.signal)

    @cached_property
    def schedule(self) -> list[tuple[int, Environment]]:
        """Each environment in turn, with the number of sentences that come before it."""
        stages = [(0, self.environment)]
        for heard, later in self.later:
            signal = later.environment(self.space.form_numbers, self.signal.exact)
            stages.append((heard, self._with_noise(signal)))
        return stages

    def with_target(self, target: Grammar, given_name: str = "") -> Self:
        """This situation with another target, which does not inherit the name that was given for this one."""
        return replace(self, target=target, given_name=given_name)

    def at_last_stage(self) -> Self:
        """This situation once the input has stopped changing."""
        if not self.later:
            return self
        _, last = self.later[-1]
        return replace(self, input=last, later=(), stopping=False)

    def at_noise(self, level: float) -> Self:
        """This situation at another level of noise, sharing the work that does not depend on it."""
        other = replace(self, noise=level)
        noiseless = replace(self, noise=0.0) if self.noise else self
        object.__setattr__(other, "_noiseless", self._noiseless or noiseless)
        return other

    def _with_noise(self, signal: Environment) -> Environment:
        return mixture(signal, self.background, self.noise) if self.noise else signal

    # When a run may end early

    @cached_property
    def clean(self) -> bool:
        """Whether a successful grammar licenses all that is heard at first."""
        raise NotImplementedError

    @property
    def allows_stopping(self) -> bool:
        """Whether a learner may stop by a rule of its own. Under noise, or if the input will change, none does."""
        return self.stopping and not self.noise and not self.later

    @property
    def stops_at_success(self) -> bool:
        """Whether a learner that holds grammars stops once it succeeds."""
        return self.allows_stopping and self.clean

    @property
    def varies(self) -> bool:
        """Whether the `input` gives some word several outputs, where a grammar has one."""
        return False

    # For rules, which take a grammar as a row of numbers

    def compiled_space(
        self, forms: Array, *, freeze: Sequence[str] = (), parsing: bool = False, crossing: bool = False
    ) -> CompiledSpace:
        """The space as a rule sees it, for these forms. The options prepare what only some rules need."""
        raise NotImplementedError

    @property
    def width(self) -> int:
        """How many numbers make a grammar."""
        raise NotImplementedError

    @property
    def target_name(self) -> str:
        raise NotImplementedError

    def names_of(self, grammars: Array) -> list[str]:
        """The names of some rows, or in a listed space also of some numbers."""
        raise NotImplementedError

    def name_of(self, grammar: Array) -> str:
        return self.names_of(grammar[None])[0]

    def short_name(self, grammar: Array, hypothesis: int | None) -> str:
        """A name for running text. Where names are too long for that, it is 'the ranking' or 'ranking 2', say."""
        return self.name_of(grammar)

    def change_phrase(self, before: Array, after: Array) -> str:
        """A move in words, such as 'changing P3 to 1', or 'raising A above B'."""
        raise NotImplementedError

    def gene_name(self, place: int) -> str:
        """What stands at this place of the strings that a crossover cuts."""
        raise NotImplementedError

    # Where the space has parameters

    def values_of(self, grammars: Array, parameter: int) -> Array:
        """The value of one parameter in each of some grammars, as `Runs` gives them."""
        return grammars[..., parameter]

    def model_settings(self) -> Array:
        """A row for the target, or without one for each grammar that fits the input best, where those are listed."""
        return np.array([] if self.target is None else [self.target])

    def legal_diagram(self) -> Diagram:
        """The legal settings. A parameter that a path skips may have any value, but is not suspended."""
        raise NotImplementedError

    def licenser_diagram(self, forms: Array, *, strict: bool = False) -> Diagram:
        """A set for each form: the grammars that license it.

        Unless `strict`, it may have illegal settings too, and give every value to a suspended parameter.
        """
        raise NotImplementedError

    def trigger_classes(self, forms: Array) -> Array:
        """Parameters x forms: the value that the form is a global trigger for, or AMBIGUOUS or IRRELEVANT."""
        raise NotImplementedError
