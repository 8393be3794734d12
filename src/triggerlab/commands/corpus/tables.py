"""The tables of `corpus`: the rows of the whole ones, and the short ones that a person reads."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np
import polars as pl

from triggerlab.analyses.corpus import CorpusFit
from triggerlab.commands.corpus import words
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.core.space import GrammarSpace
from triggerlab.support.arrays import Array
from triggerlab.views.document import MOST_ITEMS, Table, chance, spell

_HEADINGS = {"bits_per_sentence": "bits"}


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
    columns |= {name: number_column(figures, exact=False) for name, figures in _likelihoods(fit).items()}
    return pl.DataFrame(columns).select(pl.lit(fit.heard.source).alias("input"), pl.all())


def _likelihoods(fit: CorpusFit) -> dict[str, Array]:
    return (
        {} if fit.log2_chances is None else {"bits_per_sentence": fit.bits_per_sentence, "perplexity": fit.perplexity}
    )


def likelihood_rows(fit: CorpusFit, grammars: Iterable[int]) -> Iterator[pl.DataFrame]:
    """For each grammar, a row a form in the order of the input. It has minus infinity where the grammar rejects it."""
    assert fit.log2_chances is not None
    columns = {"form": text_column(list(fit.heard.weights)), "weight": fit.weights, "grammars": fit.licensers}
    forms = pl.DataFrame({name: column for name, column in columns.items() if column is not None})
    for grammar in grammars:
        entries, chances = slice(*fit.licensed.indptr[grammar : grammar + 2]), np.full(forms.height, -np.inf)
        chances[fit.licensed.indices[entries]] = fit.log2_chances[entries]
        names = pl.lit(fit.heard.source).alias("input"), pl.lit(fit.grammars[grammar]).alias("grammar")
        yield forms.select(*names, pl.all(), log2_probability=chances)


def likelihood_table(space: GrammarSpace, fit: CorpusFit) -> Table:
    """For one best grammar."""
    grammar = int(fit.best.argmax())
    [rows] = likelihood_rows(fit, [grammar])
    return Table(
        rows.drop("input", "grammar"),
        f"The forms of {fit.heard.source} in {words.grammar_name(space, fit, grammar)}",
        formats={"weight": spell, "log2_probability": words.figure},
        advice="--format csv gives them all, for every grammar.",
    )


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
        *("coverage", "coverage_low", "coverage_high", *_likelihoods(fit)),
        pl.Series("best", [[fit.grammars[grammar] for grammar in best]], pl.List(pl.String)),
        pl.Series("tied", [[fit.grammars[grammar] for grammar in tied]], pl.List(pl.String)),
        pl.Series("agreed", [words.agreed_values(space, fit)], pl.List(pl.String)),
    )


def shown_grammars(fit: CorpusFit, held: dict[str, Array], most: int) -> Array:
    """A few grammars, by coverage: the best, the best with names, and those that learners most often end up with."""
    by_coverage = (
        np.argsort(fit.bits_per_sentence, kind="stable") if _likelihoods(fit) else np.arange(len(fit.grammars))
    )
    by_coverage = by_coverage[np.argsort(-fit.coverage[by_coverage], kind="stable")]
    favourites = np.argsort(-np.max(list(held.values()), axis=0), kind="stable").tolist() if held else []
    queues = [by_coverage[:most].tolist(), favourites[:most], words.named_by_coverage(fit)[:most]]
    in_turn = (grammar for row in zip_longest(*queues) for grammar in row if grammar is not None)
    return by_coverage[np.isin(by_coverage, list(dict.fromkeys(in_turn))[:most])]


def grammar_table(space: GrammarSpace, fit: CorpusFit, held: dict[str, Array]) -> Table:
    """`held` has, under each heading, the share of learners that hold each grammar."""
    shown = shown_grammars(fit, held, MOST_ITEMS).tolist()
    columns = {
        "grammar": text_column([words.grammar_name(space, fit, grammar) for grammar in shown]),
        "coverage": number_column(fit.coverage[shown], fit.exact),
    }
    if fit.sentences is not None:
        columns["95% interval"] = text_column([words.interval(fit, grammar) for grammar in shown])
    columns |= {name: number_column(figures[shown], exact=False) for name, figures in _likelihoods(fit).items()}
    columns["fit"] = text_column(["best" if fit.best[each] else "tied" if fit.tied[each] else "" for each in shown])
    columns |= {label: number_column(shares[shown], fit.exact) for label, shares in held.items()}
    formats = dict.fromkeys(["coverage", *held], chance) | dict.fromkeys(_likelihoods(fit), words.figure)
    return Table(pl.DataFrame(columns), headings=_HEADINGS, formats=formats, total_rows=len(fit.grammars))


def input_table(space: GrammarSpace, fits: list[CorpusFit], best: pl.DataFrame) -> Table:
    """`best` has each fit's `best_row`."""
    columns = {
        "input": text_column(words.short_sources(fits)),
        "heard": best["sentences"],
        "best fit": text_column([words.best_names(space, fit) for fit in fits]),
        "coverage": best["coverage"],
        "95% interval": text_column([words.interval(fit, int(fit.best.argmax())) for fit in fits]),
        **{name: best[name] for name in _likelihoods(fits[0])},
        "best named": text_column([words.best_named(fit) for fit in fits]),
        "fails most on": text_column([words.commonest_miss(fit) for fit in fits]),
    }
    filled = {heading: column for heading, column in columns.items() if column.is_not_null().any()}
    return Table(
        pl.DataFrame(filled),
        headings=_HEADINGS,
        formats={"coverage": chance} | dict.fromkeys(_likelihoods(fits[0]), words.figure),
        advice="-o FILE.tex gives them all, and so does `.best` in Python.",
    )
