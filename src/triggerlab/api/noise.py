"""`noise`: success against the level of noise, and the best level."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from triggerlab.algorithms.weights.learner import WeightLearner
from triggerlab.analyses.noise import LEVELS, NoiseCurves, simulated_curves, solved_curves, sweeping_steps
from triggerlab.analyses.outcomes import is_solvable
from triggerlab.analyses.sweep import refuse_if_long, too_many_targets
from triggerlab.api.loading import InputLike, Several, SpaceLike, load_learner, several
from triggerlab.api.result import Result
from triggerlab.api.study import Counts, Learners, Study, Targets, plan, seed_notice, sentence_counts
from triggerlab.support.errors import TriggerlabError, counted, listing
from triggerlab.support.parallel import Pool
from triggerlab.support.specs import read_count, read_share
from triggerlab.support.streams import fresh_seed
from triggerlab.views.document import Block, Note, Table, chance, percent
from triggerlab.views.wording import start_phrase, time_phrase

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MEAN = "(mean)"
_MOST_SIMULATED_UNASKED = 64
_ROWS_SHOWN = 20


def noise(
    space: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = "tla",
    start: str | int | None = None,
    success: str = "language",
    noise: Several[float | str] | None = None,
    noise_model: str = "speakers",
    input: InputLike | None = None,
    after: Counts = 300,
    runs: int | str = 200,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> "Noise":
    """The chance of success `after` some sentences at each level of `noise`, by default 0 to 50% in steps of 1%.

    The start is the farthest, unless a learner has weights or ranking values, which start equal. A learner
    with no exact chain is simulated, with `runs` learners a level.
    """
    learners = [load_learner(each) for each in several(learner)]
    if start is None:
        has_values = any(isinstance(each, WeightLearner) or each.needs_tableaux for each in learners)
        start = "random" if has_values else "farthest"
    study = plan(
        space,
        target=target,
        learner=learners,
        start=start,
        success=success,
        noise_model=noise_model,
        input=input,
        simulated=True,
    )
    levels = sorted({read_share("--noise", level) for level in several(noise)}) or list(LEVELS)
    times, count = sentence_counts(after) or [300], read_count("--runs", runs, least=1)
    drawn = fresh_seed() if seed is None else seed
    groups = [(group, _is_exact(study, group, levels, times[-1])) for group in study.by_learner]
    with Pool(workers, scheduler).holding(study.scenarios[0].space) as pool:
        sample = partial(simulated_curves, runs=count, seed=drawn)
        curves = [(solved_curves if exact else sample)(group, levels, times, pool) for group, exact in groups]
    sampled = any(each.runs for each in curves)
    return Noise(
        study=study,
        levels=levels,
        times=times,
        curves=curves,
        scenario={**study.record, "noise": levels, "after": times, "runs": count if sampled else None},
        seed=drawn if sampled else None,
        notices=(*study.notices, *seed_notice(drawn) * (sampled and seed is None)),
    )


def _is_exact(study: Study, scenarios: list[Any], levels: list[float], after: int) -> bool:
    """Whether one learner's curves can be solved. What would be too long or has no meaning is refused."""
    scenarios[0].at_noise(levels[0])
    exact = is_solvable(scenarios[0].at_noise(levels[-1]))
    if scenarios[0].learner.needs_tableaux and scenarios[0].varies:
        raise TriggerlabError("This input has several outputs for a word, so success is not judged. Give a --target.")
    if not study.chosen and exact:
        refuse_if_long(scenarios, partial(sweeping_steps, levels=len(levels), after=after))
    elif not study.chosen and len(scenarios) > _MOST_SIMULATED_UNASKED:
        raise too_many_targets(scenarios[0])
    return exact


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Noise(Result):
    study: Study
    levels: list[float]
    times: list[int]
    curves: list[NoiseCurves]  # one a learner

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each target and level. Simulated rows have `runs` and a 95% interval."""
        frames = []
        for learner, curves in zip(self.study.learners, self.curves):
            target, after, level = np.indices(curves.probability.shape).reshape(3, -1)
            low, high = (bound.ravel() if curves.runs else None for bound in curves.interval)
            columns = {
                "target": pl.Series(self._targets).gather(target),
                "learner": learner.spec,
                "after": np.array(self.times)[after],
                "noise": np.array(self.levels)[level],
                "probability": curves.probability.ravel(),
                **({"runs": curves.runs, "probability_low": low, "probability_high": high} if self.sampled else {}),
            }
            frames.append(pl.DataFrame(columns).drop(self._unvaried))
        return pl.concat(frames, how="vertical_relaxed")

    @cached_property
    def best(self) -> pl.DataFrame:
        """The best level for each target, and for their mean."""
        rows = []
        for learner, curves in zip(self.study.learners, self.curves):
            parts = [(self._targets, curves), *[([_MEAN], curves.overall)] * (len(self._targets) > 1)]
            for names, part in parts:
                (low, high), helps = part.interval, part.helps
                for (target, time), level in np.ndenumerate(part.best):
                    spot = target, time, level
                    rows.append(
                        {
                            "target": names[target],
                            "learner": learner.spec,
                            "after": self.times[time],
                            "at_lowest_noise": float(part.probability[target, time, 0]),
                            "best_noise": self.levels[level],
                            "probability": float(part.probability[spot]),
                            "probability_low": float(low[spot]),
                            "probability_high": float(high[spot]),
                            "noise_helps": bool(helps[target, time]),
                        }
                    )
        return pl.DataFrame(rows).drop(*self._unvaried, *["probability_low", "probability_high"] * (not self.sampled))

    @property
    def sampled(self) -> bool:
        return self.seed is not None

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        best, lowest = self.best, f"success at {percent(self.levels[0])}"
        if long := best.height > _ROWS_SHOWN:
            gain = pl.col("probability") - pl.col("at_lowest_noise")
            best = best.sort(pl.col("target") != _MEAN, -gain, maintain_order=True)
        headings = {"at_lowest_noise": lowest, "probability": "success there"}
        headings |= {"probability_low": "95% from", "probability_high": "to"}
        formats = {**dict.fromkeys(headings, chance), "best_noise": percent}
        verdicts = [self._verdict(learner.spec, curves) for learner, curves in zip(self.study.learners, self.curves)]
        return [
            "\n".join(verdicts),
            Table(best, "Where noise helps most" * long, headings, formats, _ROWS_SHOWN),
            Note(self._method),
        ]

    def plot(self) -> "Figure":
        """Each target's curve and their mean; with several learners or times, the means alone."""
        from triggerlab.views.figures.noise import noise_figure

        learners = [learner.spec for learner in self.study.learners]
        title = f"Noise in {self.study.space.name}, from {start_phrase(self.scenario['start'])}"
        return noise_figure(self.levels, self.times, self._targets, dict(zip(learners, self.curves)), title)

    @cached_property
    def _targets(self) -> list[str]:
        return [scenario.target_name for scenario in self.study.by_learner[0]]

    @property
    def _unvaried(self) -> list[str]:
        return ["learner"] * (len(self.curves) == 1) + ["after"] * (len(self.times) == 1)

    def _verdict(self, learner: str, curves: NoiseCurves) -> str:
        helped = [name for name, helps in zip(self._targets, curves.helps[:, -1]) if helps]
        overall, count = curves.overall, len(self._targets)
        opening = f"In {self.study.space.name}, {time_phrase(self.times[-1])},"
        if helped:
            which = listing(helped) if len(helped) <= 8 else f"{len(helped):,} of the {count:,} targets"
            opening += f" noise helps {learner} to learn {which}."
        elif len(self.levels) > 1:
            opening += f" noise does not {'clearly ' * bool(curves.runs)}help {learner}."
        else:
            opening += f" {learner} hears {percent(self.levels[0])} noise."
        level, chances = overall.best[0, -1], overall.probability[0, -1]
        subject = f"{'simulated ' * bool(curves.runs)}{'mean ' * (count > 1)}success".capitalize()
        first = f"{percent(chances[0])} at {percent(self.levels[0])} noise"
        if not overall.helps[0, -1]:
            return f"{opening} {subject} is {first}."
        peak = f"{percent(chances[level])} at {percent(self.levels[level])}"
        return f"{opening} {subject} rises from {first} to a peak of {peak}."

    @property
    def _method(self) -> str:
        span = f"{counted(len(self.levels), 'level')} from {percent(self.levels[0])} to {percent(self.levels[-1])}"
        simulated = [learner.spec for learner, curves in zip(self.study.learners, self.curves) if curves.runs]
        how = "The numbers are exact."
        if simulated:
            how = (
                f"The numbers for {listing(simulated)} are simulated, with {self.scenario['runs']:,} runs a level and "
                f"seed {self.seed}. The best of many samples flatters, so noise must help by more than their error."
            )
        stoppers = [
            each.spec for each in self.study.learners if each.name == "genetic" or isinstance(each, WeightLearner)
        ]
        caveat = f" Without noise {listing(stoppers)} stops on converging; with any it hears every sentence."
        return (
            f"Success is the chance of holding a successful grammar, from {start_phrase(self.scenario['start'])}, "
            f"at {span}. {how}{caveat * bool(stoppers)} --format csv gives every level, and --plot draws them."
        )
