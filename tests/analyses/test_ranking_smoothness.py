from dataclasses import replace

import numpy as np
import pytest
from sample_tableaux import from_marks, overt, random_marks

import triggerlab as tl
from triggerlab.analyses.languages.smoothness import mean_distances
from triggerlab.analyses.rankings.smoothness import ranking_smoothness, whole_space_smoothness
from triggerlab.grammars.kinds import as_listed


def stress_with_six_constraints():
    space = tl.load("ot-metrics:syllables=2-3")
    kept = [0, 1, 2, 3, 9, 10]
    marks = np.ascontiguousarray(space.tableaux.violations[:, kept])
    marks[:, 5] = 10 * marks[:, 5] + space.tableaux.violations[:, 7]  # so that no winners tie
    marks[:, 2] = 10**4 * marks[:, 2] + np.arange(len(marks))
    tableaux = replace(space.tableaux, constraints=tuple("ABCDEF"), violations=marks)
    return replace(space, tableaux=tableaux)


@pytest.mark.parametrize("measure", ["mdt", "jaccard", "gds"])
def test_samples_agree_with_the_listed_space(measure):
    space = stress_with_six_constraints() if measure == "gds" else from_marks(random_marks(5, 5, 8), overt=overt)
    listed = as_listed(space)
    exact = mean_distances(listed, measure, listed.default_targets())
    sampled = ranking_smoothness(space, measure, samples=3_000, seed=1)
    assert sampled["neighbours"].to_numpy() == pytest.approx(exact.neighbours)
    margins = (sampled["non_neighbours_high"] - sampled["non_neighbours"]).to_numpy()
    assert (np.abs(sampled["non_neighbours"].to_numpy() - exact.non_neighbours) < 2 * margins).all()
    assert (margins < 0.05 * exact.non_neighbours).all()
    everyone, whole = mean_distances(listed, measure), whole_space_smoothness(space, measure, samples=500, seed=1)
    assert abs(whole.neighbours.mean - everyone.neighbours.mean()) < 2 * whole.neighbours.margin
    assert abs(whole.non_neighbours.mean - everyone.non_neighbours.mean()) < 2 * whole.non_neighbours.margin


def test_most_swaps_change_no_stress():
    unchanged = whole_space_smoothness(tl.load("ot-metrics"), "mdt", samples=1_000, seed=1).unchanged
    assert unchanged.mean == pytest.approx(0.85, abs=0.02)


@pytest.mark.parametrize(("samples", "message"), [(5, "at least 100"), (10**9, "at most 100,000")])
def test_limits(samples, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.smoothness("ot-metrics", samples=samples)
