"""`smoothness`: whether neighbouring grammars have similar languages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.languages.measures import measure_for
from triggerlab.analyses.languages.smoothness import mean_distances
from triggerlab.analyses.rankings.smoothness import WholeSpace, ranking_smoothness, whole_space_smoothness
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Targets, chosen_seed, seed_notice, space_record
from triggerlab.commands.shared.targets import chosen_targets, target_names
from triggerlab.commands.smoothness import words
from triggerlab.spaces.capabilities import has_tableaux
from triggerlab.spaces.kinds import as_listed
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block
from triggerlab.views.labels import LABEL, Labels, labels_in
from triggerlab.views.panels import Panels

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
        summary=labels.added(_exact(space, measure, names), "grammar"),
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
    summary: pl.DataFrame  #: A row a grammar.
    one_a_language: bool  # whether the grammars are a ranking space's default targets
    whole_space: WholeSpace | None = None  #: Where rankings are sampled, the means over all of them.

    @property
    def _readable(self) -> pl.DataFrame:
        return self.summary.with_columns(grammar=pl.Series(self.labels.shorts(self.summary["grammar"])))

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        space, measure = self.scenario["space"], self.scenario["measure"]
        sampled = self.whole_space is not None
        verdict = words.verdict(self._readable, space, measure, one_a_language=self.one_a_language, sampled=sampled)
        if self.whole_space:
            verdict += f" {words.random_ranking_sentence(self.whole_space)}"
        legend = words.legend(measure, self.scenario.get("samples"), self.seed)
        return [verdict, words.distance_table(self.summary.drop(LABEL)), legend]

    def plot(self, ax: Panels = None) -> "Figure":
        """Each grammar's two mean distances."""
        from triggerlab.commands.smoothness.figure import smoothness_figure

        return smoothness_figure(ax, self._readable, self.scenario["space"], self.scenario["measure"])
