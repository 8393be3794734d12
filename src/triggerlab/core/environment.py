"""What a learner hears: an `Input` of forms as text, and in a space an `Environment`, a distribution over them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from triggerlab.support.arrays import Array, Number, is_exact, number, numbers, shares
from triggerlab.support.errors import TriggerlabError

_LEAST_CHANCE = float(np.finfo(float).tiny)  # below this, floats lose digits and then become 0


@dataclass(frozen=True, eq=False)
class Environment:
    """Form numbers, in rising order, and the positive chance of hearing each: floats, or fractions."""

    forms: Array
    chances: Array
    parts: tuple[tuple[Number, "Environment"], ...] = ()  # if it is a mixture: each share and what it is of
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)  # for mixtures to reuse work on parts

    @property
    def exact(self) -> bool:
        return is_exact(self.chances)

    @cached_property
    def even(self) -> bool:
        return bool((self.chances == self.chances[0]).all())

    def sample(self, random: np.random.Generator, count: int) -> Array:
        """Some sentences, for code that is not a kernel."""
        return self.forms[self._totals.searchsorted(random.random(count) * self._totals[-1])]

    @cached_property
    def _totals(self) -> Array:
        return np.cumsum(self.chances)

    @classmethod
    def of(cls, weights: Array) -> "Environment":
        """From a weight for every form number."""
        forms = np.flatnonzero(weights > 0).astype(np.int32)
        return cls(forms, weights[forms] / weights[forms].sum())


def mixture(main: Environment, other: Environment, share: float) -> Environment:
    """`other` takes this share of the sentences, and `main` the rest."""
    minor = number(share, main.exact)
    if other not in main.memo:  # a sweep mixes the same two at every level
        main.memo[other] = _align(main, other)
    forms, main_chances, other_chances = main.memo[other]
    if not main.exact and share and share * other.chances.min() < _LEAST_CHANCE:
        raise TriggerlabError(f"Noise of {share:.3g} is too rare for floating point. Raise it, or use 0.")
    heard = (1 - minor) * main_chances + minor * other_chances
    if not heard.all():
        forms, heard = forms[heard > 0], heard[heard > 0]
    return Environment(forms, heard / heard.sum(), parts=((1 - minor, main), (minor, other)))


def _align(main: Environment, other: Environment) -> tuple[Array, Array, Array]:
    """The forms that either has, and their chances in each."""
    chances = np.zeros((2, max(main.forms[-1], other.forms[-1]) + 1), main.chances.dtype)
    chances[0, main.forms], chances[1, other.forms] = main.chances, other.chances
    forms = np.flatnonzero((chances > 0).any(axis=0)).astype(np.int32)
    return forms, chances[0, forms], chances[1, forms]


@dataclass(frozen=True, eq=False)
class Input:
    """Forms as text with how often each is heard, before any space is chosen."""

    weights: Mapping[str, float]
    source: str = "the input"
    note: str = ""  # what was used and what was skipped, for the reader
    vocabulary: frozenset[str] | None = None  # if it can show only some words, as a treebank can
    # If it names hidden structure: the same weights, by form and parse. A parse that is not named is "".
    parses: Mapping[tuple[str, str], float] = field(default_factory=dict)
    sentences: Mapping[str, float] = field(default_factory=dict)  # if it spells its forms too: the same, by spelling

    def __post_init__(self) -> None:
        values = np.fromiter(self.weights.values(), float)
        if not (np.isfinite(values) & (values >= 0)).all() or not values.any():
            raise TriggerlabError(f"The weights in {self.source} must be finite, none below 0 and some above 0.")

    def outside(self, form_numbers: Mapping[str, int]) -> dict[str, float]:
        """The forms that the space lacks, with their weights."""
        return {form: weight for form, weight in self.weights.items() if weight and form not in form_numbers}

    def environment(self, form_numbers: Mapping[str, int], exact: bool = False) -> Environment:
        """Forms that the space lacks are heard too, under the number after its last form."""
        outside = len(form_numbers)
        places = np.array([form_numbers.get(form, outside) for form in self.weights])
        weights = numbers(np.fromiter(self.weights.values(), float), exact)
        heard = np.zeros(outside + 1, weights.dtype)
        np.add.at(heard, places, weights)
        if not heard[:outside].any():
            raise TriggerlabError(
                f"No form in {self.source} belongs to this space: it starts with {next(iter(self.weights))!r}, and "
                f"the space's forms look like {next(iter(form_numbers))!r}. `show SPACE --forms` lists them. "
                f"{self.note}".strip()
            )
        if not exact:
            _check_range(heard[heard > 0], self.source)
        return Environment.of(heard)


@dataclass(frozen=True, eq=False)
class OwnSpeech(Input):
    """What the target's own speakers say, if they leave something out."""


class Speakers(Protocol):
    """Speakers who say only a part of their languages."""

    @property
    def symbols(self) -> tuple[str, ...]:
        """The phrases and words that they never use."""

    @property
    def phrase(self) -> str: ...

    @property
    def spoken(self) -> Any:
        """The space, with only those parts for languages."""

    def may_say(self, form: str) -> bool: ...

    def is_silent(self, grammar: Any) -> bool: ...

    def speech_of(self, grammar: Any) -> OwnSpeech: ...


def _check_range(weights: Array, source: str) -> None:
    """A form whose chance underflows would never be heard, and may be the only way out of a trap."""
    if weights.min() / weights.sum() < _LEAST_CHANCE:
        raise TriggerlabError(
            f"The weights in {source} run from {weights.min():.3g} to {weights.max():.3g}, too wide a range for "
            "floating point. Bring them within a factor of 1e300, or add --exact where the command has it."
        )


@dataclass(frozen=True, eq=False)
class Mixture(Input):
    """An input that is made of others, as a bilingual child's is. Each takes its share, whatever its file counts."""

    parts: tuple[tuple[float, Input], ...] = ()

    @classmethod
    def of(cls, parts: Sequence[tuple[float, Input]], source: str) -> Self:
        weights: dict[str, float] = defaultdict(float)
        for share, part in parts:
            total = sum(part.weights.values())
            for form, weight in part.weights.items():
                weights[form] += share * (weight / total)
        return cls(dict(weights), source, parts=tuple(parts))

    def environment(self, form_numbers: Mapping[str, int], exact: bool = False) -> Environment:
        """From the parts, since `weights` has been rounded."""
        part_shares = shares(np.array([share for share, _ in self.parts]), exact)
        heard = np.zeros(len(form_numbers) + 1, part_shares.dtype)
        for share, (_, part) in zip(part_shares, self.parts):
            environment = part.environment(form_numbers, exact)
            heard[environment.forms] += share * environment.chances
        return Environment.of(heard)
