"""`smoothness`: whether neighbouring grammars have similar languages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.languages.smoothness import MEASURES, mean_distances, measure_for
from triggerlab.analyses.rankings.smoothness import WholeSpace, ranking_smoothness, whole_space_smoothness
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Targets, chosen_seed, seed_notice, space_record
from triggerlab.commands.shared.targets import chosen_targets, target_names
from triggerlab.grammars.capabilities import has_tableaux
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.errors import counted
from triggerlab.support.specs import read_count
from triggerlab.views.document import MOST_ITEMS, SMALL_TABLE, Block, Note, Table
from triggerlab.views.labels import LABEL, Labels, labels_in
from triggerlab.views.panels import Panels
from triggerlab.views.wording import agreeing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = (
    "smoothness stress-qi:syllables=2-7",
    "smoothness stress --measure gds --plot smooth.png",
    "smoothness ot-metrics --seed 1",
)
OPTIONS = {
    "measure": option(str, "M", "mdt (the default where forms are words), gds (for stress) or jaccard (any space)."),
    "samples": option(str, "N", "How many non-neighbours to draw, where rankings are too many to list."),
}
_HEADINGS = {"non_neighbours": "non-neighbours", "non_neighbours_low": "from", "non_neighbours_high": "to"}


@command(OPTIONS)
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
    draws = read_count("--samples", samples)
    if loaded.can_be_listed or not has_tableaux(loaded):
        return _of_listed(as_listed(loaded), measure, target)
    return _of_sampled(loaded.rankings, measure, target, draws, seed)


def _of_listed(space: Space, measure: str | None, target: Targets) -> "Smoothness":
    measure, names = measure_for(space, measure), target_names(target)
    labels = labels_in(space, names)
    return Smoothness(
        summary=labels.added(_exact_table(space, measure, names), "grammar"),
        labels=labels,
        one_a_language=has_tableaux(space) and not chosen_targets(space, names),
        scenario={**space_record(space), "measure": measure, "target": names or None},
        notices=space.notices,
    )


def _of_sampled(
    space: RankingSpace, measure: str | None, target: Targets, samples: int, seed: int | None
) -> "Smoothness":
    measure, names = measure_for(space, measure), target_names(target)
    rankings = chosen_targets(space, names) or None
    drawn = read_count("--seed", chosen_seed(seed))
    return Smoothness(
        summary=Labels().added(ranking_smoothness(space, measure, rankings, samples=samples, seed=drawn), "grammar"),
        whole_space=whole_space_smoothness(space, measure, samples=samples, seed=drawn),
        one_a_language=rankings is None,
        scenario={**space_record(space), "measure": measure, "target": names or None, "samples": samples},
        seed=drawn,
        notices=space.notices + (seed_notice(drawn) if seed is None else ()),
    )


def _exact_table(space: Space, measure: str, target: Targets) -> pl.DataFrame:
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
    summary: pl.DataFrame  #: A row a grammar.
    one_a_language: bool  # whether the grammars are a ranking space's default targets
    whole_space: WholeSpace | None = None  #: Where rankings are sampled, the means over all of them.

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        space, measure = self.scenario["space"], self.scenario["measure"]
        sampled = self.whole_space is not None
        verdict = _verdict(
            self.summary, self.labels, space, measure, one_a_language=self.one_a_language, sampled=sampled
        )
        if self.whole_space:
            verdict += f" {_random_ranking_sentence(self.whole_space)}"
        legend = _legend(measure, self.scenario.get("samples"), self.seed)
        return [verdict, _distance_table(self.summary.drop(LABEL)), legend]

    def plot(self, ax: Panels = None) -> "Figure":
        """Each grammar's two mean distances."""
        from triggerlab.commands.smoothness.figure import smoothness_figure

        return smoothness_figure(ax, self.summary, self.labels, self.scenario["space"], self.scenario["measure"])


def _verdict(
    summary: pl.DataFrame, labels: Labels, space: str, measure: str, *, one_a_language: bool, sampled: bool
) -> str:
    judged = summary.drop_nulls(["neighbours", "non_neighbours"])
    if judged.is_empty():
        return f"In {space}, smoothness is undefined: no grammar here has both neighbours and non-neighbours."
    if summary.height == 1:
        state = {True: "smooth", False: "not smooth", None: "undecided"}[summary["smooth"][0]]
        claim = f"{labels.short(summary['grammar'][0])} is {state}"
    else:
        grammars = "grammars (one for each language)" if one_a_language else "grammars"
        claim = _counts_clause(summary, labels, grammars, "undecided" if sampled else "undefined")
    # Rounding first keeps a tie such as 0.6875 from going by the order of the sum.
    near, far = judged.select(pl.col("neighbours", "non_neighbours").mean().round(12)).row(0)
    return f"By {measure} in {space}, {claim}. The mean distance is {near:.3f} to neighbours and {far:.3f} to the rest."


def _counts_clause(summary: pl.DataFrame, labels: Labels, grammars: str, neither: str) -> str:
    smooth = int(summary["smooth"].sum())
    if smooth == summary.height:
        return f"all {smooth:,} {grammars} are smooth"
    clauses = [f"{smooth:,} of {summary.height:,} {grammars} {agreeing(smooth, 'is', 'are')} smooth"]
    if rough := summary.filter(~pl.col("smooth"))["grammar"].to_list():
        named = labels.listing(rough) if len(rough) <= MOST_ITEMS else f"{len(rough):,}"
        clauses.append(f"{named} {agreeing(len(rough), 'is', 'are')} not")
    if unsure := summary["smooth"].null_count():
        clauses.append(f"{counted(unsure, 'is', 'are')} {neither}")
    return "; ".join(clauses)


def _random_ranking_sentence(whole_space: WholeSpace) -> str:
    near, far, unchanged = whole_space
    return (
        f"For a random ranking they are {near.mean:.3f} ± {near.margin:.3f} and {far.mean:.3f} ± "
        f"{far.margin:.3f}, and {unchanged.mean:.1%} ± {unchanged.margin:.1%} of swaps change no form."
    )


def _distance_table(summary: pl.DataFrame) -> Table:
    formats = {name: "{:.3f}".format for name, kind in summary.schema.items() if kind.is_float()}
    if summary.height <= SMALL_TABLE:
        return Table(summary, "", _HEADINGS, formats)
    margin = pl.col("non_neighbours") - pl.col("neighbours")
    roughest = summary.sort(margin.round(12), nulls_last=True, maintain_order=True)
    return Table(roughest, "The least smooth", _HEADINGS, formats)


def _legend(measure: str, samples: int | None, seed: int | None) -> Note:
    method = "The means are exact."
    if samples is not None:
        method = (
            f"The neighbours' mean is exact. The other is from {samples:,} random rankings "
            f"(seed {seed}), with its 95% interval; a grammar is undecided if that covers the neighbours'. "
            "Unchanged is the share of swaps that change no form."
        )
    meaning = "A grammar is smooth if its neighbours are closer on average than its non-neighbours."
    return Note(f"{meaning} The distance, {measure}, is {MEASURES[measure]}. {method}")
