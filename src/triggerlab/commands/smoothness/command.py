"""`smoothness`: whether neighbouring grammars have similar languages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from triggerlab.analyses.languages.sampled_smoothness import WholeSpace
from triggerlab.analyses.languages.smoothness import MEASURES, mean_distances, measure_for
from triggerlab.analyses.rankings.smoothness import ranking_smoothness, whole_space_smoothness
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Targets, chosen_seed, seed_notice, space_record
from triggerlab.commands.shared.targets import chosen_targets, target_names
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_tableaux
from triggerlab.grammars.kinds import as_listed, default_targets, require_rules
from triggerlab.grammars.listed.space import Space
from triggerlab.support.errors import counted
from triggerlab.support.specs import read_count
from triggerlab.views.document import MOST_ITEMS, SMALL_TABLE, Block, Note, Table
from triggerlab.views.labels import LABEL, Labels, labels_in
from triggerlab.views.panels import Panels
from triggerlab.views.wording import agreeing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RANKINGS_SAMPLED = 2_000
GRAMMARS_SAMPLED = 400  # of a theory, whose languages take longer to derive

EXAMPLES = (
    "smoothness stress-qi:syllables=2-7",
    "smoothness stress --measure gds --plot smooth.png",
    "smoothness ot-metrics --seed 1",
)
OPTIONS = {
    "measure": option(str, "M", "mdt (the default where forms are words), gds (for stress) or jaccard (any space)."),
    "samples": option(str, "N", "How many grammars to draw, where they are too many to list."),
}
_HEADINGS = {"non_neighbours": "non-neighbours", "non_neighbours_low": "from", "non_neighbours_high": "to"}


@command(OPTIONS)
def smoothness(
    space: SpaceLike,
    *,
    measure: str | None = None,
    target: Targets = None,
    samples: int | str | None = None,
    seed: int | None = None,
) -> "Smoothness":
    """Each grammar's mean distance to its neighbours' languages, beside that to all the others.

    It is exact wherever grammars can be listed. Otherwise `samples` non-neighbours are drawn, and give an interval: by
    default 2,000 rankings, or 400 grammars of a theory.
    """
    loaded = load(space)
    draws = None if samples is None else read_count("--samples", samples)
    measure, names = measure_for(loaded, measure), target_names(target)
    record = {**space_record(loaded), "measure": measure, "target": names or None}
    whole_space = drawn = None
    if loaded.can_be_listed:
        loaded = as_listed(loaded)
        table = _exact_table(loaded, measure, names)
    else:
        drawn = read_count("--seed", chosen_seed(seed))
        if draws is None:
            draws = RANKINGS_SAMPLED if has_tableaux(loaded) else GRAMMARS_SAMPLED
        record["samples"] = draws
        table, whole_space = _sampled_table(loaded, measure, names, draws, drawn)
    labels = labels_in(loaded, names)
    return Smoothness(
        summary=labels.added(table, "grammar"),
        labels=labels,
        whole_space=whole_space,
        ranked=has_tableaux(loaded),
        one_a_language=has_tableaux(loaded) and not chosen_targets(loaded, names),
        scenario=record,
        seed=drawn,
        notices=loaded.notices + (seed_notice(drawn) if drawn is not None and seed is None else ()),
    )


def _sampled_table(
    space: GrammarSpace, measure: str, names: list[str], samples: int, seed: int
) -> tuple[pl.DataFrame, WholeSpace]:
    targets: list[Any] = chosen_targets(space, names) or default_targets(space)
    if has_diagrams(space):
        from triggerlab.analyses.theory.smoothness import theory_smoothness

        require_rules(space)
        return theory_smoothness(space, targets, samples=samples, seed=seed)
    assert has_tableaux(space)
    table = ranking_smoothness(space.rankings, measure, targets, samples=samples, seed=seed)
    return table, whole_space_smoothness(space.rankings, measure, samples=samples, seed=seed)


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
    ranked: bool  # whether the grammars are rankings
    one_a_language: bool  # whether the grammars are a ranking space's default targets
    whole_space: WholeSpace | None = None  #: Where grammars are sampled, the means over all of them.

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        space, measure = self.scenario["space"], self.scenario["measure"]
        sampled = self.whole_space is not None
        verdict = _verdict(
            self.summary, self.labels, space, measure, one_a_language=self.one_a_language, sampled=sampled
        )
        grammar, step = ("ranking", "swaps") if self.ranked else ("grammar", "moves")
        if self.whole_space and not np.isnan(self.whole_space).any():
            verdict += f" {_whole_space_sentence(self.whole_space, grammar, step)}"
        legend = _legend(measure, self.scenario.get("samples"), self.seed, grammar, step)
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
        grammars = "grammars (one for each language)" if one_a_language else "grammars" + " tried" * sampled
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


def _whole_space_sentence(whole_space: WholeSpace, grammar: str, step: str) -> str:
    near, far, unchanged = whole_space
    return (
        f"For a random {grammar} they are {near.mean:.3f} ± {near.margin:.3f} and {far.mean:.3f} ± "
        f"{far.margin:.3f}, and {unchanged.mean:.1%} ± {unchanged.margin:.1%} of {step} change no form."
    )


def _distance_table(summary: pl.DataFrame) -> Table:
    formats = {name: "{:.3f}".format for name, kind in summary.schema.items() if kind.is_float()}
    if summary.height <= SMALL_TABLE:
        return Table(summary, "", _HEADINGS, formats)
    margin = pl.col("non_neighbours") - pl.col("neighbours")
    roughest = summary.sort(margin.round(12), nulls_last=True, maintain_order=True)
    return Table(roughest, "The least smooth", _HEADINGS, formats)


def _legend(measure: str, samples: int | None, seed: int | None, grammar: str, step: str) -> Note:
    method = "The means are exact."
    if samples is not None:
        method = (
            f"The neighbours' mean is exact. The other is from {samples:,} random {grammar}s "
            f"(seed {seed}), with its 95% interval; a grammar is undecided if that covers the neighbours'. "
            f"Unchanged is the share of {step} that change no form."
        )
    meaning = "A grammar is smooth if its neighbours are closer on average than its non-neighbours."
    return Note(f"{meaning} The distance, {measure}, is {MEASURES[measure]}. {method}")
