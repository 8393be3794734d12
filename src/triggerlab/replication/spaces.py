"""Chapter 1 of the thesis: the two spaces, and the counts that its text gives for them."""

import numpy as np
import polars as pl

from triggerlab.core.derivation import Derivation
from triggerlab.replication.findings import Chapter, Finding, expect, published_table
from triggerlab.spaces.listed.space import Space
from triggerlab.support.errors import listing

_FOOTNOTE_8 = {2: "24.00", 3: "5.33", 4: "3.43", 5: "2.82", 6: "2.67", 7: "2.67", 8: "2.67", 9: "2.67"}


def reproduce_spaces(v2: Space, stress: Space) -> Chapter:
    languages, neighbours = _table_2(v2), _table_4(stress)
    lengths, licensers = np.array([len(form) for form in stress.forms]), np.diff(stress.by_form.indptr)[:-1]
    means = (f"{licensers[lengths == length].mean():.2f}" for length in _FOOTNOTE_8)
    findings = [
        _all_rows("Table 2: languages of v2", languages),
        expect("Text: triggers in v2", 72, len(v2.forms)),
        _all_rows("Table 4: settings and neighbours", neighbours),
        expect("Text: triggers in stress-qi", 114, len(stress.forms)),
        expect("Figure 1: five syllables in grammar 1", "20000", figure_1(stress).form),
        expect("Footnote 8: grammars a trigger, 2 to 9 syllables", " ".join(_FOOTNOTE_8.values()), " ".join(means)),
        expect("Text: grammars that give 20000", "1, 3, 4, 10 and 14", _licensers(stress, "20000")),
        expect("Text: grammars that give 2101010", "7", _licensers(stress, "2101010")),
    ]
    return Chapter(findings, {"table2": languages, "table4": neighbours})


def figure_1(stress: Space) -> Derivation:
    assert stress.theory
    derivations = stress.theory.derivations(stress.settings[stress.find("1")].tolist())
    return next(derivation for derivation in derivations if len(derivation.form) == 5)


def _table_2(v2: Space) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "grammar": name,
            "published": f"{''.join(map(str, setting))}: {', '.join(sorted(forms.split(', ')))}",
            "ours": f"{v2.spell(v2.find(name))}: {', '.join(sorted(v2.language(name)))}",
        }
        for name, *setting, forms in published_table("table2").iter_rows()
    )


def _table_4(stress: Space) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "grammar": name,
            "published": f"{setting}: {neighbours}",
            "ours": f"{stress.spell(stress.find(name))}: {' '.join(stress.neighbours(name))}",
        }
        for name, setting, neighbours in published_table("table4").iter_rows()
    )


def _all_rows(item: str, table: pl.DataFrame) -> Finding:
    equal = int((table["published"] == table["ours"]).sum())
    return expect(item, f"{table.height} rows", f"{equal} equal", equal == table.height)


def _licensers(space: Space, form: str) -> str:
    return listing(space.names_of(space.licensers_of(space.form_numbers[form])))
