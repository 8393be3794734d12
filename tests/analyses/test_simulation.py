import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import Dice

import triggerlab as tl
from triggerlab.analyses.simulated import tally_runs
from triggerlab.core.runs import Batch
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.simulation.scheduling import RunQueue, Span, gaps, paced_tasks, share_done
from triggerlab.simulation.tallies import Histogram, wilson
from triggerlab.support.parallel import Pool
from triggerlab.support.streams import stream_key

counts = st.lists(st.integers(0, 9) | st.integers(0, 10**15), max_size=30)


@given(counts, counts)
def test_merged_histograms_give_the_exact_median(some, more):
    merged = Histogram.of(np.array(some, np.int64)).merge(Histogram.of(np.array(more, np.int64)))
    assert merged.median == (np.median(some + more) if some + more else None)
    assert np.repeat(merged.values, merged.counts).tolist() == sorted(some + more)


@pytest.mark.parametrize(("won", "runs"), [(0, 1), (1, 1), (0, 20), (81, 263), (1, 29), (1000, 1000)])
def test_wilson_agrees_with_scipy(won, runs):
    from scipy.stats import binomtest

    low, high = wilson(won, runs)
    assert (low, high) == pytest.approx(binomtest(won, runs).proportion_ci(method="wilson"), abs=1e-14)
    assert low <= won / runs <= high


@given(
    st.lists(st.integers(1, 3_000), min_size=1, max_size=6), st.sampled_from([1, 64]), st.integers(1, 9), st.randoms()
)
def test_tasks_cover_each_run_once_at_any_pace(sizes, unit, cores, random):
    queues = [RunQueue(batch_runs=unit, most_runs=0.5), RunQueue(batch_runs=1, most_runs=200)]
    for scenario, runs in enumerate(sizes):
        queues[scenario % 2].add([Span(scenario, 0, runs)])
    seen = [np.zeros(runs, int) for runs in sizes]
    for task in paced_tasks(queues, cores):
        queues[task.queue].record(task.runs, 10 ** random.uniform(-5, 1))
        for scenario, first, runs in task.spans:
            seen[scenario][first : first + runs] += 1
    assert all((times == 1).all() for times in seen)
    assert share_done(queues) == 1


def test_one_target_is_shared_among_cores_though_it_fits_one_batch():
    queue = RunQueue(batch_runs=128, most_runs=2)
    queue.add([Span(0, 0, 100)])
    assert [task.runs for task in paced_tasks([queue], cores=2)] == [50, 50]


def test_gaps():
    assert list(gaps(3, 20, [Span(3, 10, 5), Span(3, 2, 8)])) == [Span(3, 0, 2), Span(3, 15, 5)]


@pytest.mark.parametrize("workers", [1, 3])
def test_tallies_equal_those_of_one_whole_batch(workers):
    scenarios = [ListedScenario(space=tl.load("v2"), target=target, learner=Dice()) for target in (0, 4)]
    options = {"runs": 90_001, "sentences": 70, "checkpoints": [5], "seed": 8}
    for scenario, tally in zip(scenarios, tally_runs(scenarios, pool=Pool(workers), **options)):
        assert "goal" not in vars(scenario)
        key = stream_key(8, scenario.target_name, "dice")
        whole = Dice().accelerated(scenario, 70)(Batch(key=key, first=0, count=90_001, sentences=70, checkpoints=[5]))
        assert (tally.successes, tally.timed_out) == (whole.success.sum(), whole.timed_out.sum())
        assert tally.successes_at.tolist() == [whole.success_at.sum()]
        assert tally.sentences.median == np.median(whole.sentences[whole.success])
