"""The cache of compiled kernels is never stale, and mends itself."""

import importlib
import inspect
import pkgutil
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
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
    monkeypatch.setattr("triggerlab.support.fingerprints.is_ours", lambda function: True)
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


def test_numba_is_left_as_it_was_for_a_researcher_s_own_code():
    level = numba.config.OPT
    assert Compiled(shifted)(Offset(1.0), 2.0) == 5
    assert numba.config.OPT is level


class Everything(NamedTuple):
    flag: bool
    nothing: None
    word: str
    table: np.ndarray
    pair: tuple
    offset: Offset
    small: np.int8
    empty: tuple
    out: np.ndarray


def read_everything(given):
    rows, columns = given.table.shape
    given.out[0] = given.table[rows - 1, columns - 2] + given.table.size
    given.out[1] = given.pair[0][1] + given.pair[1]
    given.out[2] = given.offset.added_to(given.small)
    given.out[3] = given.flag + 2 * (given.word == "yes") + 4 * (given.nothing is None) + len(given.empty)


@pytest.mark.parametrize("view", [np.s_[:, :], np.s_[::-2, 1:]])
def test_every_kind_of_field_is_read_by_reference(view):
    table = np.arange(20, dtype=np.int16).reshape(5, 4)[view]
    pair = np.array([0.5, 1.5], np.float32), 7
    given = Everything(True, None, "yes", table, pair, Offset(0.25), np.int8(-3), (), np.zeros(4))
    Compiled(read_everything)(given)
    assert given.out.tolist() == [table[-1, -2] + table.size, 8.5, -5.75, 7]


def test_methods_of_one_name_take_equally_many_arguments():
    """Numba is told of a method by its name, once for all classes."""
    counts = defaultdict(dict)
    for package in ("core", "grammars", "learning"):
        root = importlib.import_module(f"triggerlab.{package}")
        for found in pkgutil.walk_packages(root.__path__, f"{root.__name__}."):
            for kind in vars(importlib.import_module(found.name)).values():
                if isinstance(kind, type) and issubclass(kind, tuple) and kind.__module__ == found.name:
                    for name, method in vars(kind).items():
                        if inspect.isfunction(method) and not name.startswith("_"):
                            counts[name][kind.__name__] = method.__code__.co_argcount
    assert "hear" in counts
    assert {name: found for name, found in counts.items() if len(set(found.values())) > 1} == {}
