"""How simulated learners stand on each parameter as they hear more sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtrit

from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.core.runs import Batch, Runs, Simulator
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import has_parameters, has_tableaux
from triggerlab.simulation.tallies import wilson
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError

_GRAIN = 2.0**-26  # multiples of this add up exactly, so a mean does not depend on how the runs were shared out
_POINTS_A_DECADE = 8
_MOST_POINTS = 60
_EVEN_POINTS = 20


class _TargetValue(NamedTuple):
    """One parameter, and the value that the target has."""

    place: int
    parameter: Parameter
    code: int


def development_points(limit: int, changes: list[int]) -> list[int]:
    """Round numbers of sentences up to the limit, close enough for a linear axis or a logarithmic one."""
    decades = np.log10(limit)
    spaced = 10 ** np.arange(0, decades, max(1 / _POINTS_A_DECADE, decades / _MOST_POINTS))
    points = {0, *changes, *(_round(count) for count in spaced)}
    points |= {_round(count) for count in np.linspace(0, limit, _EVEN_POINTS + 1)}
    for change in changes:
        points |= {_round(change + count) for count in spaced[::2] if count < change}
    return sorted({point for point in points if point < limit} | {limit})


def _round(count: float) -> int:
    """To two significant digits."""
    return round(float(f"{count:.2g}"))


def check_can_develop(scenario: Scenario) -> None:
    space = scenario.space
    if scenario.learner.needs_tableaux:
        return
    if not has_parameters(space):
        raise TriggerlabError(
            f"--development follows parameters or ranking values, and {scenario.learner.spec} has neither in "
            f"{space.name}. Use --after for its success over time."
        )
    if scenario.target is None and not space.can_be_listed:
        raise TriggerlabError("--development follows the target's values. Give a --target as well as the --input.")


def observe_development(scenario: Scenario, simulator: Simulator, batch: Batch) -> tuple[Runs, Array]:
    """The runs, and for each curve and checkpoint the sum of its values and the sum of their squares."""
    runs = simulator(replace(batch, values=True))
    if scenario.learner.needs_tableaux:
        curves: Iterable[Array] = runs.values_at.values()
    else:
        curves = (_curve(scenario, target, runs) for target in _target_values(scenario))
    sums = [_sums(curve) for curve in curves]
    return runs, np.reshape(sums, (len(sums), 2, len(batch.checkpoints)))


def development_table(scenario: Scenario, checkpoints: Sequence[int], runs: int, sums: Array) -> pl.DataFrame:
    """A row for each parameter and checkpoint, with the mean over the runs and its 95% interval."""
    learner, space = scenario.learner, scenario.space
    total, squares = sums[:, 0].ravel(), sums[:, 1].ravel()
    low, high = _mean_interval(total, squares, runs) if learner.value_name else wilson(total, runs)
    values: Sequence[str | None]
    if learner.needs_tableaux and has_tableaux(space):
        names = list(space.rankings.constraints)
        values = [None] * len(names)
    else:
        targets = _target_values(scenario)
        names = [target.parameter.name for target in targets]
        values = [target.parameter.values[target.code] for target in targets]
        low, high = low.clip(0, 1), high.clip(0, 1)
    curve_of = np.arange(len(names)).repeat(len(checkpoints))
    columns = {
        "sentences": np.tile(np.array(checkpoints, np.int64), len(names)),
        "parameter": pl.Series(names, dtype=pl.String).gather(curve_of),
        "value": pl.Series(values, dtype=pl.String).gather(curve_of),
        "mean": total / runs,
        "low": low,
        "high": high,
    }
    return pl.DataFrame(columns, nan_to_null=True)


def _target_values(scenario: Scenario) -> list[_TargetValue]:
    """A parameter that is suspended in the target has no value to aim at, and a pinned one has no other."""
    space, target = scenario.space, scenario.model_settings()[0].tolist()
    assert has_parameters(space)
    places = [place for place in space.free_parameters if target[place] != SUSPENDED]
    return [_TargetValue(place, space.parameters[place], target[place]) for place in places]


def _curve(scenario: Scenario, target: _TargetValue, runs: Runs) -> Array:
    """Runs x checkpoints: the weight of the target's value, or whether it is held."""
    weights = [runs.values_at.get(f"{target.parameter.name}={value}") for value in target.parameter.values]
    own, given = weights[target.code], [each for each in weights if each is not None]
    if own is not None:
        return own
    if given:  # of two values, only one has its weight reported
        return 1 - np.sum(given, axis=0)
    assert runs.grammar_at is not None
    return scenario.values_of(runs.grammar_at, target.place) == target.code


def _sums(curve: Array) -> list[Array]:
    if curve.dtype == bool:
        return [curve.sum(axis=0, dtype=float)] * 2
    values = curve.astype(float)
    return [(np.rint(power / _GRAIN) * _GRAIN).sum(axis=0) for power in (values, values**2)]


def _mean_interval(total: Array, squares: Array, runs: int) -> tuple[Array, Array]:
    """Student's interval. One run has none."""
    if runs == 1:
        return np.full_like(total, np.nan), np.full_like(total, np.nan)
    mean = total / runs
    spread = squares / runs - mean**2
    spread[spread < _GRAIN * (1 + abs(mean))] = 0  # what is left is rounding
    margin = stdtrit(runs - 1, 0.975) * np.sqrt(spread / (runs - 1))
    return mean - margin, mean + margin
