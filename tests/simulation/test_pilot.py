import time
from types import SimpleNamespace

import numpy as np
import pytest

from triggerlab.simulation.pilot import time_of_batch

SECONDS_A_SENTENCE = 1e-6


@pytest.mark.parametrize(
    ("stops_at", "seconds", "qualifier"),
    [(None, 2e5, "about"), (1_000, 2e-3, "about"), (10**9, 2e5, "up to")],
    ids=["never stops", "stops soon", "stops late"],
)
def test_a_pilot_foretells_long_runs_from_short_ones(monkeypatch, stops_at, seconds, qualifier):
    spent = [0.0]
    monkeypatch.setattr(time, "thread_time", lambda: spent[0])

    def simulator(batch):
        heard = min(batch.sentences, stops_at or batch.sentences)
        spent[0] += batch.count * heard * SECONDS_A_SENTENCE
        return SimpleNamespace(timed_out=np.full(batch.count, stops_at is not None and heard < stops_at))

    assert time_of_batch(simulator, runs=2, sentences=10**11) == (pytest.approx(seconds), qualifier)
    assert spent[0] < 1
