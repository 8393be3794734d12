import math
from fractions import Fraction
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_spaces import languages, random_space, reference, syllable_rankings
from scipy.sparse import csr_array

import triggerlab as tl
from triggerlab.analyses.languages import overlap
from triggerlab.analyses.languages.smoothness import mean_distances, stress_distance
from triggerlab.grammars.kinds import as_listed


def check_by_definition(space, measure, distance, grammars=None):
    found, forms = mean_distances(space, measure, grammars), languages(space)
    for row, name in enumerate(space.names if grammars is None else space.names_of(grammars)):
        near = space.neighbours(name)
        groups = near, [other for other in space.names if other not in (name, *near)]
        means = [
            mean(distance(forms[name], forms[other]) for other in group) if group else math.nan for group in groups
        ]
        assert [found.neighbours[row], found.non_neighbours[row]] == pytest.approx(means, abs=1e-12, nan_ok=True)
        assert found.smooth[row] == (means[0] < means[1])


@given(st.integers(0, 10**6), st.booleans())
def test_jaccard_follows_its_definition(seed, chosen):
    space = random_space(seed)
    grammars = np.array([len(space) - 1, 0]) if chosen else None
    check_by_definition(space, "jaccard", lambda a, b: Fraction(len(a ^ b), len(a | b)), grammars)


def test_blocks_add_up_to_the_whole(monkeypatch):
    monkeypatch.setattr(overlap, "_CELLS_A_BLOCK", 100)
    check_by_definition(tl.load("stress-qi"), "jaccard", lambda a, b: Fraction(len(a ^ b), len(a | b)))


def test_mdt_counts_a_word_with_tied_forms_once():
    def differing_words(first, second):
        return Fraction(len({form.split()[0] for form in first ^ second}), 2)

    space = as_listed(syllable_rankings())
    assert space.sizes.max() == 3
    check_by_definition(space, "mdt", differing_words)


def test_gds_follows_its_definition():
    def gds(first, second):
        pairs = [(a.split()[1], b.split()[1]) for a, b in zip(sorted(first), sorted(second))]
        apart = [abs(a.index("2") - b.index("2")) + sum({x, y} == {"0", "1"} for x, y in zip(a, b)) for a, b in pairs]
        return Fraction(sum(apart), len(apart))

    check_by_definition(tl.load("stress:syllables=3-4"), "gds", gds, np.array([0, 77, 215]))


def test_the_worked_example_of_gds():
    assert stress_distance(np.array([0, 2, 1, 0, 1, 0, 1, 0]), np.array([1, 0, 1, 0, 1, 0, 2, 0])) == 6


@pytest.mark.parametrize(
    ("measure", "spec", "scale", "error"), [("mdt", "2-7", 100, 0.5), ("gds", "2-9", 100 / 8, 0.75)]
)
def test_table_5(measure, spec, scale, error):
    found, table = mean_distances(tl.load(f"stress-qi:syllables={spec}"), measure), reference("thesis-table5")
    for column in "neighbours", "non_neighbours":
        printed = [int(row[f"{measure}_{column}"]) for row in table]
        assert scale * getattr(found, column) == pytest.approx(printed, abs=error + 1e-9)
    assert found.smooth.all()


@pytest.mark.parametrize("density", [0.01, 0.6], ids=["sparse", "dense and merged"])
def test_shared_counts_are_a_matrix_product(density):
    members = np.tile(np.random.default_rng(0).random((300, 40)) < density, 3)
    rows = np.arange(0, 300, 2)
    expected = members[rows].astype(int) @ members.T
    assert (np.vstack(list(overlap.shared_counts(csr_array(members), rows))) == expected).all()


def test_too_many_languages_are_refused_but_one_target_is_not(monkeypatch):
    monkeypatch.setattr(overlap, "MOST_STEPS", 1_000)
    with pytest.raises(tl.TooLargeError, match="--target"):
        tl.smoothness("stress-qi")
    assert tl.smoothness("stress-qi", target=1).summary["smooth"].to_list() == [True]
