"""A fit as rows of data, and as tables for a person."""

import numpy as np
import polars as pl

from triggerlab.analyses.corpus import CorpusFit
from triggerlab.commands.corpus import words
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.core.space import GrammarSpace
from triggerlab.support.arrays import Array
from triggerlab.views.document import Table, chance

_GRAMMARS_SHOWN = 16
_NAMED_SHOWN = 6


def grammar_rows(fit: CorpusFit) -> pl.DataFrame:
    low, high = fit.interval
    columns = {
        "grammar": text_column(fit.grammars),
        "coverage": number_column(fit.coverage, fit.exact),
        "coverage_low": number_column(low, exact=False),
        "coverage_high": number_column(high, exact=False),
        "best": fit.best,
        "tied": fit.tied,
    }
    return pl.DataFrame(columns).select(pl.lit(fit.heard.source).alias("input"), pl.all())


def form_rows(fit: CorpusFit) -> pl.DataFrame:
    columns = {
        "form": text_column(list(fit.heard.weights)),
        "weight": fit.weights,
        "share": fit.weights / fit.weights.sum(),
        "grammars": fit.licensers,
        "best_fit": fit.in_best,
    }
    rows = pl.DataFrame({name: column for name, column in columns.items() if column is not None})
    rows = rows.sort("weight", descending=True, maintain_order=True)
    return rows.select(pl.lit(fit.heard.source).alias("input"), pl.all())


def best_row(space: GrammarSpace, fit: CorpusFit) -> pl.DataFrame:
    best, tied = np.flatnonzero(fit.best).tolist(), np.flatnonzero(fit.tied).tolist()
    leader = grammar_rows(fit)[best[0] if best else 0]
    return leader.select(
        "input",
        pl.lit(fit.sentences, pl.Float64).cast(pl.Int64, strict=False).alias("sentences"),
        pl.lit(bool(fit.complete.any())).alias("generated"),
        *("coverage", "coverage_low", "coverage_high"),
        pl.Series("best", [[fit.grammars[grammar] for grammar in best]], pl.List(pl.String)),
        pl.Series("tied", [[fit.grammars[grammar] for grammar in tied]], pl.List(pl.String)),
        pl.Series("agreed", [words.agreed_values(space, fit)], pl.List(pl.String)),
    )


def shown_grammars(fit: CorpusFit, held: dict[str, Array]) -> Array:
    """The best grammars, by coverage, and among them the best with names and any that learners often end up with."""
    by_coverage = np.argsort(-fit.coverage, kind="stable")
    favourites = []
    if held:
        most_held = np.max(list(held.values()), axis=0)
        favourites = np.argsort(-most_held, kind="stable")[: _GRAMMARS_SHOWN // 2].tolist()
    named = words.named_by_coverage(fit)[:_NAMED_SHOWN]
    shown = list(dict.fromkeys([*favourites, *named, *by_coverage[:_GRAMMARS_SHOWN].tolist()]))[:_GRAMMARS_SHOWN]
    return by_coverage[np.isin(by_coverage, shown)]


def grammar_table(space: GrammarSpace, fit: CorpusFit, held: dict[str, Array]) -> Table:
    """`held` has, under each heading, the share of learners that hold each grammar."""
    shown = shown_grammars(fit, held).tolist()
    columns = {
        "grammar": text_column([words.grammar_name(space, fit, grammar) for grammar in shown]),
        "coverage": number_column(fit.coverage[shown], fit.exact),
    }
    if fit.sentences is not None:
        columns["95% interval"] = text_column([words.interval(fit, grammar) for grammar in shown])
    columns["fit"] = text_column(["best" if fit.best[each] else "tied" if fit.tied[each] else "" for each in shown])
    columns |= {label: number_column(shares[shown], fit.exact) for label, shares in held.items()}
    formats = dict.fromkeys(["coverage", *held], chance)
    return Table(pl.DataFrame(columns), formats=formats, total_rows=len(fit.grammars))


def input_table(space: GrammarSpace, fits: list[CorpusFit], best: pl.DataFrame) -> Table:
    """`best` has each fit's `best_row`."""
    columns = {
        "input": text_column(words.short_sources(fits)),
        "heard": best["sentences"],
        "best fit": text_column([words.best_names(space, fit) for fit in fits]),
        "coverage": best["coverage"],
        "95% interval": text_column([words.interval(fit, int(fit.best.argmax())) for fit in fits]),
        "best named": text_column([words.best_named(fit) for fit in fits]),
        "fails most on": text_column([words.commonest_miss(fit) for fit in fits]),
    }
    filled = {heading: column for heading, column in columns.items() if column.is_not_null().any()}
    return Table(pl.DataFrame(filled), formats={"coverage": chance}, most_rows=200)
