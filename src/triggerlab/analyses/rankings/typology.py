"""The factorial typology: every language that some ranking gives, exactly, without listing the rankings."""

import numpy as np
import polars as pl

from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array, rows_of

_LARGEST_COUNT = 2**63 - 1


def ranking_typology(space: RankingSpace) -> pl.DataFrame:
    """A row a language, from the one that most rankings give.

    `grammars` counts its rankings, `share` is their share of all, `sample` is one of them, and `forms` lists
    the language. Past 20 constraints the counts outgrow a 64-bit integer, and are given as text to stay exact.
    """
    typology, size = space.typology, space.size
    return pl.DataFrame(
        {
            "language": np.arange(1, len(typology.counts) + 1),
            "grammars": typology.counts if size <= _LARGEST_COUNT else [str(count) for count in typology.counts],
            "share": [count / size for count in typology.counts],
            "sample": [space.name_of(sample) for sample in typology.samples],
            "forms": forms_of_languages(space, typology.winners),
        }
    )


def forms_of_languages(space: RankingSpace, winners: Array) -> pl.Series:
    """For each row of winners, the list of its forms."""
    languages = space.languages_of(winners)
    forms = pl.Series(space.forms, dtype=pl.String).gather(languages.indices)
    rows = pl.DataFrame({"language": rows_of(languages.indptr), "forms": forms})
    return rows.group_by("language", maintain_order=True).agg("forms")["forms"]
