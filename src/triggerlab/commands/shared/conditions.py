"""The conditions of a study: each learner at each combination of the values that --vary names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, replace
from itertools import product
from math import prod
from typing import Any, TypeAlias, get_type_hints

import polars as pl

from triggerlab.commands.shared.loading import Several, several
from triggerlab.core.learner import Learner
from triggerlab.core.settings import spell_value
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing, unknown
from triggerlab.support.specs import read_share, read_value

Vary: TypeAlias = Mapping[str, Iterable[object] | object] | Several[str] | None

NOISE = "noise"
MOST_CONDITIONS = 10_000


@dataclass(frozen=True, eq=False)
class Condition:
    given: Learner  # as the user named it; its conditions share their random streams
    learner: Learner  # with the varied settings
    noise: float
    varied: Mapping[str, object]  # a learner has no entry for a setting that it lacks
    contrasts: tuple[str, ...] = ()  # the settings in which it differs from another learner of the same name

    @property
    def title(self) -> str:
        """For a legend: the label, with whatever sets it apart spelled out even if it is the default."""
        spec = _title(self.learner, self.contrasts, self.varied)
        return f"{spec} at noise {self.noise:g}" if NOISE in self.varied else spec

    @property
    def label(self) -> str:
        """Such as 'tla', or 'tla:memory=2 at noise 0.1'."""
        return f"{self.learner.spec} at noise {self.noise:g}" if NOISE in self.varied else self.learner.spec

    @property
    def values_phrase(self) -> str:
        """Such as 'rate=0.1, noise=0.05'."""
        return ", ".join(f"{name}={spell_value(value)}" for name, value in self.varied.items())


def read_conditions(learners: Sequence[Learner], noise: float, vary: Vary) -> list[Condition]:
    """In the order of the learners, and for each with the last name varying fastest."""
    axes = read_axes(vary)
    _check_names(axes, learners)
    if NOISE in axes and noise:
        raise TriggerlabError("--noise and --vary noise=... each set the level of noise. Leave one out.")
    if (count := len(learners) * prod(map(len, axes.values()))) > MOST_CONDITIONS:
        raise TooLargeError(f"--vary makes {count:,} combinations, and the limit is {MOST_CONDITIONS:,}. Give fewer.")
    return [
        replace(condition, contrasts=_contrasts(learner, learners))
        for learner in learners
        for condition in _conditions_of(learner, noise, axes)
    ]


def learner_titles(learners: Sequence[Learner]) -> dict[str, str]:
    """For each spec, what a legend says: 'tla' is 'tla:greedy=yes' where it stands beside 'tla:greedy=no'."""
    return {learner.spec: _title(learner, _contrasts(learner, learners)) for learner in learners}


def _title(learner: Learner, contrasts: Sequence[str], varied: Iterable[str] = ()) -> str:
    """Spelling out several contrasts for every learner would hide the one in which each departs from the defaults."""
    if len(contrasts) <= 1:
        return learner.spec_showing({*contrasts, *varied})
    spec = learner.spec_showing(set(varied))
    return f"{spec} (defaults)" if spec == learner.name else spec


def _contrasts(learner: Learner, learners: Sequence[Learner]) -> tuple[str, ...]:
    own = learner.settings_holder
    same_named = [other.settings_holder for other in learners if other.name == learner.name]
    names = _settings_of(learner).values()
    return tuple(
        name for name in names if any(getattr(other, name, None) != getattr(own, name) for other in same_named)
    )


def varied_values(conditions: Sequence[Condition]) -> dict[str, list[object]]:
    """Each varied name with its values, in the order given."""
    values: dict[str, dict[object, None]] = {}
    for condition in conditions:
        for name, value in condition.varied.items():
            values.setdefault(name, {})[value] = None
    return {name: list(distinct) for name, distinct in values.items()}


def condition_columns(conditions: Sequence[Condition], taken: Iterable[str] = ()) -> pl.DataFrame:
    """A row a condition: the learner as it was given, and a column for each varied name, numeric if its values are.

    A setting whose name is `taken` by another column is called 'setting NAME'.
    """
    taken = {"learner", *taken}
    columns = {"learner": pl.Series([condition.given.spec for condition in conditions])}
    for name, values in varied_values(conditions).items():
        cells = [condition.varied.get(name) for condition in conditions]
        if not all(type(value) in (int, float) for value in values):
            cells = [None if cell is None else spell_value(cell) for cell in cells]
        columns[f"setting {name}" if name in taken else name] = pl.Series(cells, strict=False)
    return pl.DataFrame(columns)


def read_axes(vary: Vary) -> dict[str, list[str]]:
    """Each name, in lower case, with its values as text."""
    pairs = list(vary.items()) if isinstance(vary, Mapping) else [_split(text) for text in several(vary)]
    axes: dict[str, list[str]] = {}
    for name, values in pairs:
        name = name.strip().casefold().replace("-", "_")
        if name in axes:
            raise TriggerlabError(f"--vary names {name} twice. Give all its values at once, as in {name}=A,B,C.")
        texts = values.split(",") if isinstance(values, str) else map(_as_text, several(values))
        axes[name] = [text.strip() for text in texts if text.strip()]
        if not axes[name]:
            raise TriggerlabError(f"--vary {name} needs values, as in --vary {name}=A,B,C.")
    return axes


def _split(text: object) -> tuple[str, object]:
    name, _, values = str(text).partition("=")
    if "=" in values:
        raise TriggerlabError(f"--vary {text} names several settings. Give --vary once for each.")
    return name, values


def _as_text(value: object) -> str:
    return spell_value(tuple(value) if isinstance(value, list) else value)


def _settings_of(learner: Learner) -> dict[str, str]:
    """A learner's settings, by their names in lower case."""
    return {each.name.casefold(): each.name for each in learner.settings_holder.setting_fields() if each.init}


def _check_names(axes: Mapping[str, list[str]], learners: Sequence[Learner]) -> None:
    known = [NOISE, *(name for learner in learners for name in _settings_of(learner))]
    for name in axes:
        if name not in known:
            owners = listing([learner.name for learner in learners], last="or")
            raise unknown(f"setting of {owners} called", name, known, "--vary takes a learner's setting, or noise.")


def _conditions_of(learner: Learner, noise: float, axes: Mapping[str, list[str]]) -> list[Condition]:
    if not axes:
        return [Condition(learner, learner, noise, {})]
    settings, types = _settings_of(learner), get_type_hints(type(learner.settings_holder))
    defaults = {each.name: each.default for each in learner.settings_holder.setting_fields()}
    values: dict[str, list[Any]] = {}
    for key, texts in axes.items():
        if key == NOISE:
            values[NOISE] = [read_share("--vary noise", text) for text in texts]
        elif name := settings.get(key):
            if defaults[name] not in (MISSING, getattr(learner.settings_holder, name)):
                raise TriggerlabError(f"{learner.spec} sets {name}, which --vary also does. Leave it out of one.")
            values[name] = [read_value(f"--vary {name}", text, types[name]) for text in texts]

    conditions = []
    for combination in product(*map(dict.fromkeys, values.values())):
        varied = dict(zip(values, combination))
        changes = {name: value for name, value in varied.items() if name != NOISE}
        conditions.append(Condition(learner, learner.with_settings(**changes), varied.get(NOISE, noise), varied))
    return conditions
