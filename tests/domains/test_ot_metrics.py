import numpy as np
import pytest

import triggerlab as tl


@pytest.fixture(scope="module")
def praat_grammar():
    praat = pytest.importorskip("parselmouth.praat")
    settings = "equal", "FtNonfinal", "no", "no", "no", "Nonfinal", "yes", "no", "no"
    return praat.call, praat.call("Create metrics grammar", *settings)


def rows(tableaux):
    return sorted(
        (tableaux.inputs[word].strip("|"), name.strip("/"), tableaux.forms[form].split("[")[-1].strip("]"), marks)
        for word, name, form, marks in zip(
            tableaux.input_of, tableaux.candidates, tableaux.form_of, tableaux.violations.tolist()
        )
    )


def test_size_and_typology():
    space = tl.load("ot-metrics")
    assert (len(space.tableaux.inputs), len(space.tableaux.candidates)) == (62, 15_344)
    assert len(space.typology.counts) == 2_830
    assert sum(space.typology.counts) == 479_001_600


def test_a_candidate_worked_by_hand():
    tableaux = tl.load("ot-metrics").tableaux
    row = tableaux.candidates.index("H (L H1) (L2) L")
    assert tableaux.forms[tableaux.form_of[row]] == "H L H1 L2 L"
    assert dict(zip(tableaux.constraints, tableaux.violations[row])) == {
        **{"WSP": 1, "FtNonfinal": 2, "Iambic": 0, "Parse": 2, "FootBin": 1, "WFL": 1},
        **{"WFR": 1, "Main-L": 1, "Main-R": 2, "AFL": 4, "AFR": 3, "Nonfinal": 0},
    }
    assert tl.load("ot-metrics").stress_of[tableaux.form_of[row]].tolist() == [0, 0, 2, 1, 0, 0, 0]


def test_other_lengths():
    assert tl.load("ot-metrics:syllables=2-3").tableaux.inputs[3:5] == ["H H", "L L L"]
    with pytest.raises(tl.TooLargeError, match="up to 6 syllables"):
        tl.load("ot-metrics:syllables=2-7")


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_candidates_equal_praats(praat_grammar, command, tmp_path):
    call, grammar = praat_grammar
    call(grammar, command, str(path := tmp_path / "metrics.OTGrammar"))
    ours, theirs = tl.load("ot-metrics").tableaux, tl.load(path).tableaux
    assert ours.constraints == theirs.constraints
    assert rows(ours) == rows(theirs)


def test_winners_equal_praats(praat_grammar):
    (call, grammar), space, rng = praat_grammar, tl.load("ot-metrics"), np.random.default_rng(1)
    for _ in range(10):
        ranking = rng.permutation(12)
        for place, constraint in enumerate(ranking):
            where = [call(grammar, "Get constraint", k + 1) for k in range(12)].index(space.constraints[constraint])
            call(grammar, "Set ranking", where + 1, 100 - place, 100 - place)
        for word, winners in space.winners(space.name_of(ranking)).items():
            assert call(grammar, "Input to output", f"|{word}|", 0).split("/")[1] in winners
