from fractions import Fraction

import numpy as np
import pytest
from running import run
from saving import write

import triggerlab as tl

HEARD = {"S V O": 50, "Adv S V": 20, "S Aux V": 25, "O V S": 4, "V V": 1}


def plain_tla(space, heard):
    """The TLA's matrix in fractions, read straight from its definition."""
    matrix = np.zeros((len(space), len(space)), object)
    for row, source in enumerate(space.names):
        for other in space.neighbours(source):
            mended = sum(n for form, n in heard.items() if space.licenses(other, form) > space.licenses(source, form))
            matrix[row, space.find(other)] = Fraction(mended, sum(heard.values()) * len(space.parameters))
        matrix[row, row] = 1 - matrix[row].sum()
    return matrix


def test_coverage_and_probability_follow_the_definitions():
    space = tl.load("v2")
    covered = [Fraction(sum(n for form, n in HEARD.items() if space.licenses(g, form)), 100) for g in space.names]
    held = np.linalg.matrix_power(plain_tla(space, HEARD), 5).sum(axis=0) / 8
    exact = tl.corpus(HEARD, after=5, exact=True).summary
    assert exact.rows() == [(name, str(share), str(p)) for name, share, p in zip(space.names, covered, held)]
    long = np.linalg.matrix_power(plain_tla(space, HEARD).astype(float), 300).mean(axis=0)
    assert tl.corpus(HEARD).summary["probability"].to_list() == pytest.approx(long, abs=1e-12)


def test_a_whole_language_is_covered_exactly():
    assert tl.corpus(dict.fromkeys(tl.load("v2").language("L6"), 0.1)).summary["coverage"][5] == 1


def test_the_command_names_the_best_fit_and_what_is_outside(tmp_path):
    path = write(tmp_path, "form,count\n" + "".join(f"{form},{n}\n" for form, n in HEARD.items()))
    ran = run("corpus --plot", tmp_path / "fit.svg", path)
    assert ran.prose.startswith("L5 (SVO-V2) fits")
    assert "it licenses 95% of what is heard" in ran.prose
    assert "'V V'" in ran.err
    assert "Where learners end up" in (tmp_path / "fit.svg").read_text()
    assert list(run("corpus --format csv", path).rows[0]) == ["grammar", "coverage", "probability"]


def test_the_forms_can_be_saved_and_heard_again(tmp_path):
    result = tl.corpus(HEARD, forms=True)
    assert result.forms.select("form", "grammars", "best_fit").rows()[-2:] == [("O V S", 5, False), ("V V", 0, False)]
    result.save(tmp_path / "forms.csv")
    assert tl.corpus(tmp_path / "forms.csv").summary.equals(result.summary)


def test_learners_and_times_each_get_their_rows():
    summary = tl.corpus(HEARD, learner=["tla", "tla:greedy=no"], after=[0, 9], start="L1").summary
    assert summary.drop("grammar").group_by("learner", "after").sum()["probability"].to_list() == pytest.approx([1] * 4)
    assert summary.filter(after=0, grammar="L1")["probability"].to_list() == [1, 1]


def test_a_share_that_rounds_to_one_is_not_called_certain():
    assert "Over 99.9% of tla learners" in tl.corpus({"S V O": 1}).verdict
