"""`smoothness`: whether neighbouring grammars have similar languages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.languages.measures import MEASURES, measure_for
from triggerlab.analyses.languages.smoothness import mean_distances
from triggerlab.analyses.rankings.smoothness import WholeSpace, ranking_smoothness, whole_space_smoothness
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.loading import SpaceLike, load, load_listed, several
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import breakable, text_column
from triggerlab.commands.shared.study import Targets, chosen_seed, seed_notice, space_record
from triggerlab.commands.shared.targets import chosen_targets
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.errors import counted, listing
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block, Note, Table
from triggerlab.views.wording import agreeing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROWS_SHOWN = 48
_ROWS_SAMPLED = 12
_HEADINGS = {"non_neighbours": "non-neighbours", "non_neighbours_low": "from", "non_neighbours_high": "to"}


@command
def smoothness(
    space: SpaceLike,
    *,
    measure: str | None = None,
    target: Targets = None,
    samples: int | str = 2000,
    seed: int | None = None,
) -> "Smoothness":
    """Each grammar's mean distance to its neighbours' languages, beside that to all the others.

    It is exact wherever grammars can be listed. Otherwise `samples` non-neighbours are drawn, and give an interval.
    """
    loaded = load(space)
    measure, draws = measure_for(loaded, measure), read_count("--samples", samples)
    target = [str(name) for name in several(target)] or None
    record = {**space_record(loaded), "measure": measure, "target": target}
    one_a_language = isinstance(loaded, RankingSpace) and not chosen_targets(loaded, target)
    if isinstance(loaded, Space) or loaded.can_be_listed:
        return Smoothness(
            summary=_exact(load_listed(loaded), measure, target),
            one_a_language=one_a_language,
            scenario=record,
            notices=loaded.notices,
        )
    drawn = read_count("--seed", chosen_seed(seed))
    return Smoothness(
        summary=ranking_smoothness(loaded, measure, chosen_targets(loaded, target) or None, samples=draws, seed=drawn),
        whole_space=whole_space_smoothness(loaded, measure, samples=draws, seed=drawn),
        one_a_language=one_a_language,
        scenario={**record, "samples": draws},
        seed=drawn,
        notices=loaded.notices + (seed_notice(drawn) if seed is None else ()),
    )


def _exact(space: Space, measure: str, target: Targets) -> pl.DataFrame:
    grammars = np.array(chosen_targets(space, target) or space.default_targets())
    distances = mean_distances(space, measure, grammars)
    return pl.DataFrame(
        {
            "grammar": text_column(space.names).gather(grammars),
            "neighbours": number_column(distances.neighbours, False),
            "non_neighbours": number_column(distances.non_neighbours, False),
            "smooth": pl.Series(distances.smooth).scatter(np.flatnonzero(~distances.defined), None),
        }
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Smoothness(Result):
    summary: pl.DataFrame  # a row a grammar
    one_a_language: bool  # whether the grammars are a ranking space's default targets
    whole_space: WholeSpace | None = None  # where rankings are sampled: the means over all of them

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        summary, measure = self.summary.with_columns(breakable("grammar")), self.scenario["measure"]
        formats = {name: "{:.3f}".format for name in summary.columns if summary.schema[name].is_float()}
        table = Table(summary, "", _HEADINGS, formats, _ROWS_SHOWN)
        if summary.height > _ROWS_SHOWN:
            margin = pl.col("non_neighbours") - pl.col("neighbours")
            roughest = summary.sort(margin.round(12), nulls_last=True, maintain_order=True)
            table = Table(roughest, "The least smooth", _HEADINGS, formats, _ROWS_SAMPLED)
        method = "The means are exact."
        if self.seed is not None:
            method = (
                f"The neighbours' mean is exact. The other is from {self.scenario['samples']:,} random rankings "
                f"(seed {self.seed}), with its 95% interval; a grammar is undecided if that covers the neighbours'. "
                "Unchanged is the share of swaps that change no form."
            )
        meaning = "A grammar is smooth if its neighbours are closer on average than its non-neighbours."
        return [
            self._verdict + self._typical,
            table,
            Note(f"{meaning} The distance, {measure}, is {MEASURES[measure]}. {method}"),
        ]

    def plot(self) -> "Figure":
        """Each grammar's two mean distances."""
        from triggerlab.commands.smoothness.figure import smoothness_figure

        return smoothness_figure(self.summary, self.scenario["space"], self.scenario["measure"])

    @property
    def _verdict(self) -> str:
        summary, name = self.summary, self.scenario["space"]
        judged = summary.drop_nulls(["neighbours", "non_neighbours"])
        if judged.is_empty():
            return f"In {name}, smoothness is undefined: no grammar here has both neighbours and non-neighbours."
        smooth, rough = int(judged["smooth"].sum()), judged.filter(~pl.col("smooth"))["grammar"].to_list()
        if summary.height == 1:
            claim = f"{judged['grammar'][0]} is {'smooth' if smooth else 'not smooth' if rough else 'undecided'}"
        elif smooth == summary.height:
            claim = f"all {smooth:,} grammars{self._selection} are smooth"
        else:
            claim = f"{smooth:,} of {summary.height:,} grammars{self._selection} {agreeing(smooth, 'is', 'are')} smooth"
            if rough:
                named = listing(rough) if sum(map(len, rough)) < 40 else f"{len(rough):,}"
                claim += f"; {named} {agreeing(len(rough), 'is', 'are')} not"
            if unsure := summary["smooth"].null_count():
                claim += f"; {counted(unsure, 'is', 'are')} {'undefined' if self.seed is None else 'undecided'}"
        near, far = judged.select("neighbours", "non_neighbours").mean().row(0)
        means = f"The mean distance is {near:.3f} to neighbours and {far:.3f} to the rest."
        return f"By {self.scenario['measure']} in {name}, {claim}. {means}"

    @property
    def _typical(self) -> str:
        if self.whole_space is None:
            return ""
        near, far, unchanged = self.whole_space
        return (
            f" For a random ranking they are {near.mean:.3f} ± {near.margin:.3f} and {far.mean:.3f} ± "
            f"{far.margin:.3f}, and {unchanged.mean:.1%} ± {unchanged.margin:.1%} of swaps change no form."
        )

    @property
    def _selection(self) -> str:
        return " (one for each language)" if self.one_a_language else ""
