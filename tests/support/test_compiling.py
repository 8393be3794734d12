"""The cache of compiled kernels is never stale, and mends itself."""

import importlib
import inspect
import pkgutil
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numba
import pytest

from triggerlab.support.compiling import Compiled
from triggerlab.support.kernels import inlined

FACTOR = 2.0


@inlined
def scaled(value):
    return FACTOR * value


class Offset(NamedTuple):
    amount: float

    def added_to(self, value):
        return self.amount + scaled(value)


def shifted(offset, value):
    return offset.added_to(value)


def tripled(value):
    return 3 * value * FACTOR


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("triggerlab.support.fingerprints._is_ours", lambda function: True)
    return tmp_path


def test_a_changed_constant_is_not_taken_from_the_cache(cache, monkeypatch):
    assert Compiled(tripled)(1.0) == 6
    monkeypatch.setitem(globals(), "FACTOR", 5.0)
    assert Compiled(tripled)(1.0) == 15


def test_a_constant_behind_a_method_and_a_helper_is_in_the_fingerprint(monkeypatch):
    from triggerlab.support.fingerprints import Ingredients

    before = Ingredients(shifted, [Offset]).fingerprint
    assert Ingredients(shifted, [Offset]).fingerprint == before
    monkeypatch.setitem(globals(), "FACTOR", 5.0)
    assert Ingredients(shifted, [Offset]).fingerprint != before


@pytest.mark.parametrize("ending", [".nbi", ".nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[::-1]])
def test_a_damaged_file_is_replaced(cache, ending, damage):
    Compiled(tripled)(1.0)
    [path] = Path(cache).rglob(f"*{ending}")
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    assert Compiled(tripled)(2.0) == 12
    assert path.read_bytes() != damaged


def test_methods_of_one_name_take_equally_many_arguments():
    """Numba is told of a method by its name, once for all classes."""
    counts = defaultdict(dict)
    for package in ("core", "spaces", "learners"):
        root = importlib.import_module(f"triggerlab.{package}")
        for found in pkgutil.walk_packages(root.__path__, f"{root.__name__}."):
            for kind in vars(importlib.import_module(found.name)).values():
                if isinstance(kind, type) and issubclass(kind, tuple) and kind.__module__ == found.name:
                    for name, method in vars(kind).items():
                        if inspect.isfunction(method) and not name.startswith("_"):
                            counts[name][kind.__name__] = method.__code__.co_argcount
    assert "hear" in counts
    assert {name: found for name, found in counts.items() if len(set(found.values())) > 1} == {}
