"""The least weights of a Harmonic Grammar, or the pairs that conflict, for a person and as a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from triggerlab.analyses.rankings.strata import Conflict, Fit
from triggerlab.analyses.weighted.harmonic import LeastWeights
from triggerlab.commands.shared.winners import Winners, conflict_sentence, conflict_table
from triggerlab.commands.weigh.result import Weights
from triggerlab.support.errors import TriggerlabError
from triggerlab.views.document import Block, Note, Table, spell
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HarmonicWeights(Weights):
    winners: Winners
    fit: Fit[LeastWeights]

    @property
    def consistent(self) -> bool:
        """Whether some weights give every winner."""
        return self.fit.conflict is None

    @property
    def weights(self) -> dict[str, float]:
        """There are none if the winners conflict."""
        least = self.fit.grammar
        return dict(zip(self.space.constraints, least.weights.tolist())) if least else {}

    @cached_property
    def conflict(self) -> pl.DataFrame | None:
        """Winner-loser pairs that no weights fit; or, where structure is hidden, forms."""
        return conflict_table(self.space, self.fit.conflict) if self.fit.conflict else None

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.conflict is not None:
            yield self.conflict
        else:
            columns = {"constraint": list(self.weights), "weight": list(self.weights.values())}
            yield pl.DataFrame(columns).with_columns(standard_error=pl.lit(None, pl.Float64))

    def blocks(self) -> list[Block]:
        if self.fit.conflict:
            return self._conflict_blocks(self.fit.conflict)
        note = (
            "Each weight is at least 1, and each loser's penalty is at least 1 more than its winner's. "
            "Other weights may have the same sum."
        )
        if self.space.tableaux.fixed:
            note += " A fixed ranking keeps the higher weight at least 1 above the lower."
        if self.fit.grammar and self.fit.grammar.parsed:
            note += " The forms hide their structure, and the sum is the least over all ways to parse them."
        ordered = self.table.drop("standard_error").sort("weight", descending=True, maintain_order=True)
        return [
            f"In {self.space.name}, a Harmonic Grammar gives {self.winners.phrase}. "
            f"The least weights sum to {spell(float(sum(self.weights.values())))}.",
            Table(ordered, most_rows=ordered.height),
            Note(note),
        ]

    def plot(self, ax: Panels = None) -> "Figure":
        from triggerlab.commands.weigh.figure import weights_figure

        if not self.consistent:
            raise TriggerlabError("No weights give every winner, so there are none to draw. Leave out --plot.")
        return weights_figure(ax, self.weights)

    def _conflict_blocks(self, conflict: Conflict) -> list[Block]:
        reason = "weights that favour some of their winners favour another's loser, or leave a tie"
        blocks: list[Block] = [
            f"No weights for {self.space.name} give every winner. {conflict_sentence(self.space, conflict, reason)}",
            Table(self.table, most_rows=self.table.height),
        ]
        if self.winners.varies:
            advice = (
                "Some inputs have several attested outputs, and a Harmonic Grammar gives one. "
                "Try --winners commonest, or --model maxent to match their frequencies."
            )
            blocks.append(Note(advice))
        return blocks
