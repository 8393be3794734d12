"""Chapter 2 of the thesis: Table 5."""

import numpy as np
import polars as pl

from triggerlab.analyses.languages.smoothness import Distances, mean_distances
from triggerlab.replication.findings import Chapter, expect, published_table, question
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array

_ROUNDING = 0.5 + 1e-9
_GDS_TOLERANCE = 0.75
_GDS_SCALE = 100 / 8


def reproduce_smoothness(stress: Space, shorter: Space) -> Chapter:
    """`stress` has words of 2 to 9 syllables, as the text says, and `shorter` of 2 to 7."""
    table = published_table("table5")
    printed = {measure: table.select(f"^{measure}_.*$").to_numpy() for measure in ("mdt", "gds")}
    measured = mean_distances(stress, "mdt"), mean_distances(shorter, "mdt"), mean_distances(stress, "gds")
    stated, short, gds = (_cells(each) * scale for each, scale in zip(measured, (100, 100, _GDS_SCALE)))
    cells = printed["mdt"].size
    as_stated, as_shorter = (int((abs(ours - printed["mdt"]) <= _ROUNDING).sum()) for ours in (stated, short))
    close = int((abs(gds - printed["gds"]) <= _GDS_TOLERANCE).sum())
    smooth = int(np.all([each.smooth for each in measured], axis=0).sum())
    findings = [
        question("Table 5: MDT, 2 to 9 syllables", f"{cells} cells", f"{as_stated} equal", as_stated == cells),
        expect("Table 5: MDT, 2 to 7 syllables", f"{cells} cells", f"{as_shorter} equal", as_shorter == cells),
        expect("Table 5: MDT means, 2 to 7 syllables", "69 and 86", _means(short)),
        expect("Table 5: GDS, as 100 × GDS / 8", f"{cells} cells", f"{close} within {_GDS_TOLERANCE}", close == cells),
        expect("Text: grammars that are smooth", 48, smooth),
    ]
    ours = {
        f"our_{name}_{side}": values[:, column]
        for name, values in {"mdt_2_to_7": short, "mdt_2_to_9": stated, "gds": gds}.items()
        for column, side in enumerate(("neighbours", "non_neighbours"))
    }
    remarks = {
        "Table 5, MDT": (
            f"The text says words of 2 to 9 syllables, which match {as_stated} of the {cells} cells (means "
            f"{_means(stated)}). Words of 2 to 7 syllables match {as_shorter} (means {_means(short)}). Either way, "
            f"{smooth} of the {len(stress)} grammars are smooth."
        ),
        "Table 5, GDS": (
            "The thesis prints GDS as a percentage, but does not say of what. 100 × GDS / 8, over 2 to 9 syllables, "
            f"is within {abs(gds - printed['gds']).max():.2f} of every cell."
        ),
    }
    return Chapter(findings, {"table5": table.hstack(pl.DataFrame(ours))}, remarks)


def _cells(distances: Distances) -> Array:
    return np.column_stack([distances.neighbours, distances.non_neighbours])


def _means(cells: Array) -> str:
    return " and ".join(f"{mean:.0f}" for mean in cells.mean(axis=0))
