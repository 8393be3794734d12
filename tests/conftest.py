import gc

import pytest
from hypothesis import HealthCheck, settings

from triggerlab.support.kernels import Kernel

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Compiling makes millions of objects, and each full collection that they set off would visit every test."""
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture(autouse=True)
def our_kernels_compile(caplog):
    """One that does not would pass most tests, in plain Python."""
    yield
    notices = [record.getMessage() for record in caplog.get_records("call")]
    assert not [notice for notice in notices if notice.startswith("The inner loops run in plain Python")]


@pytest.fixture(params=["plain", "compiled"])
def either_way(request, monkeypatch):
    """Every kernel runs in plain Python, and then every kernel is compiled, however small its job."""
    monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps: getattr(kernel, request.param))
