import threading
from itertools import count, islice

import pytest

from triggerlab.support.errors import TriggerlabError
from triggerlab.support.parallel import Pool


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_map_keeps_the_order(workers):
    assert list(Pool(workers).map(pow, 2, range(50))) == [2**k for k in range(50)]


def test_unordered_does_not_wait_for_a_slow_task():
    released = threading.Event()
    outcomes = Pool(2).unordered(lambda event, task: task if task else event.wait(60), released, range(20))
    assert sorted(islice(outcomes, 19)) == list(range(1, 20))
    released.set()
    assert list(outcomes) == [True]


def test_tasks_are_drawn_only_as_there_is_room():
    tasks = count()
    assert list(islice(Pool(2).map(max, 0, tasks), 10)) == list(range(10))
    assert next(tasks) <= 14


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(Pool(2).map(divmod, 1, [1, 0, 2]))


@pytest.mark.parametrize("options", [{"workers": 0}, {"workers": 10**6}, {"workers": 2, "scheduler": "cluster"}])
def test_senseless_pools_are_refused(options):
    with pytest.raises(TriggerlabError, match="--workers"):
        Pool(**options)
