"""Kernels are compiled through a cache that is never stale and mends itself, or else they run in plain Python."""

import enum
import gc
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core import event
from packaging.requirements import Requirement

from triggerlab.support import compiling
from triggerlab.support.kernels import Kernel, inlined, kernel

CELL = """
import enum
from typing import NamedTuple
import numba
import numpy as np

class Level(enum.IntEnum):
    HIGH = 1

FACTOR, TABLE, PAIR = 2, np.array([3, 4]), (5, 6)

def make_adder(amount):
    return lambda value: value + amount

add = make_adder(7)

def scaled(value, extra=8):
    return FACTOR * value + extra

@numba.njit
def jitted(value):
    return value + PAIR[1]

class Rule(NamedTuple):
    amount: int

    def apply(self, value):
        return scaled(value) + TABLE[0] + add(0) + jitted(0) + Level.HIGH.value + beside.inner.SHIFT + self.other()

    def other(self):
        return self.amount + 9
"""


@kernel
def apply(rule, value):
    return rule.apply(value)


@kernel
def tripled(value):
    return 3 * value


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compiling, "_entries", {})
    return tmp_path


def run_afresh(kernel, *arguments):
    """As in a new process: the result, and whether it had to be compiled."""
    compiling._entries.clear()
    with event.install_recorder("numba:compile") as recorder:
        return kernel.compiled_call(*arguments)(), bool(recorder.buffer)


def run_cell(text):
    """As a notebook does, with no file."""
    names = {"__name__": "__main__", "beside": ModuleType("beside")}
    names["beside"].inner = ModuleType("beside.inner")
    names["beside"].inner.SHIFT = 10
    exec(text, names)
    return names


def test_a_researcher_s_code_is_compiled_once(cache):
    assert run_afresh(apply, run_cell(CELL)["Rule"](1), 1) == (47, True)
    assert run_afresh(apply, run_cell(f"# a comment\n{CELL}UNUSED = 1")["Rule"](2), 1) == (48, False)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 2, np", "= 102, np"),
        ("[3, 4]", "[103, 4]"),
        ("(5, 6)", "(5, 106)"),
        ("adder(7)", "adder(107)"),
        ("extra=8", "extra=108"),
        ("amount + 9", "amount + 109"),
        ("HIGH = 1", "HIGH = 101"),
        ("add = ", "beside.inner.SHIFT = 110; add = "),
    ],
    ids=["global", "array", "behind njit", "closure", "default", "method", "enum", "module"],
)
def test_an_edit_is_never_missed(old, new):
    assert run_afresh(apply, run_cell(CELL)["Rule"](1), 1)[0] == 47
    assert run_afresh(apply, run_cell(CELL.replace(old, new))["Rule"](1), 1)[0] == 147


def test_a_global_that_changes_between_two_calls_is_seen():
    names = run_cell(CELL)
    rule = names["Rule"](1)
    assert apply.compiled(rule, 1) == 47
    names["FACTOR"] += 100
    assert apply.compiled(rule, 1) == 147
    names["TABLE"][0] += 100
    assert apply.compiled(rule, 1) == 247


def test_what_has_no_fingerprint_is_not_stored(cache):
    text = "import numba\n@numba.vectorize\ndef twice(x): return 2 * x\n" + CELL.replace("add(0)", "twice(3)")
    assert run_afresh(apply, run_cell(text)["Rule"](1), 1) == (46, True)
    assert not list(cache.rglob("*.nb?"))


def test_each_signature_and_processor_has_files_of_its_own(cache, monkeypatch):
    """So no two jobs that run at once can write different code to one file."""
    whole = np.ones(2, np.int64)
    for value in (whole, whole.astype(float), whole.astype(float)[::-1]):
        assert tripled.compiled(value).tolist() == [3, 3]
    monkeypatch.setattr(compiling, "_compiler", compiling._compiler.__wrapped__)
    monkeypatch.setattr(compiling.binding, "get_host_cpu_name", lambda: "another")
    assert run_afresh(tripled, whole)[1]
    assert len(list(cache.rglob("*.nbi"))) == len(list(cache.rglob("*.1.nbc"))) == 4


@pytest.mark.parametrize("ending", [".nbi", ".nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[::-1]])
def test_a_damaged_file_is_replaced(cache, ending, damage):
    tripled.compiled(1.0)
    [path] = Path(cache).rglob(f"*{ending}")
    path.write_bytes(damage(path.read_bytes()))
    assert run_afresh(tripled, 2.0) == (6, True)
    assert run_afresh(tripled, 2.0) == (6, False)


def test_a_cache_that_cannot_be_used_does_no_harm(cache):
    tripled.compiled(1.0)
    [path] = Path(cache).rglob("*.nbi")
    path.unlink()
    path.mkdir()
    assert run_afresh(tripled, 2.0) == (6, True)


class Offset(NamedTuple):
    amount: float

    def apply(self, value):
        return self.amount + value

    def table(self):
        return 1


class Everything(NamedTuple):
    flag: bool
    nothing: None
    word: str
    table: np.ndarray
    pair: tuple
    offsets: tuple
    small: np.int8
    empty: tuple

    def apply(self, first, second):
        """Offset has a method of this name too, with fewer arguments, and one with the name of a field here."""
        return self.offsets[0].apply(first) + second * self.offsets[1].table()


@kernel
def read_everything(given):
    rows, columns = given.table.shape
    return (
        given.table[rows - 1, columns - 2] + given.table.size,
        given.pair[0][1] + given.pair[1],
        given.apply(given.small, second=10),
        given.flag + 2 * (given.word == "yes") + 4 * (given.nothing is None) + len(given.empty),
    )


@pytest.mark.parametrize(("view", "word"), [(np.s_[:, :], "yes"), (np.s_[::-2, 1:], "no")])
def test_every_kind_of_field_is_read_and_each_class_has_its_own_names(view, word):
    table = np.arange(20, dtype=np.int16).reshape(5, 4)[view]
    pair = np.array([0.5, 1.5], np.float32), 7
    given = Everything(True, None, word, table, pair, (Offset(0.25), Offset(0.5)), np.int8(-3), ())
    assert read_everything.compiled_call(given)() == (table[-1, -2] + table.size, 8.5, 7.25, 5 + 2 * (word == "yes"))


def test_a_view_of_an_argument_outlives_it():
    tail, _ = kernel(lambda values: (values[1:], 0)).compiled(np.arange(10**6))
    gc.collect()
    np.zeros(10**6).fill(-1)
    assert np.array_equal(tail, np.arange(1, 10**6))


class Rows(NamedTuple):
    rows: np.ndarray

    def total(self, count):
        total = 0.0
        for row in range(count):
            total += first_or_error(self.rows[row % 2])
        return total


@inlined
def first_or_error(row):
    if row[0] < 0:
        raise ValueError
    return row[0]


def test_no_references_are_counted_in_a_kernel(cache):
    """Counting them would make a rule up to 150 times slower."""
    assert kernel(lambda rows: rows.total(4)).compiled(Rows(np.ones((2, 2)))) == 4
    [entry] = compiling._entries.values()
    [code] = entry.inspect_llvm().values()
    assert "@NRT_decref(" in code  # as the arguments are given back to Python
    assert "call void @NRT_incref(" not in code


def test_a_kernel_that_cannot_be_compiled_runs_in_plain_python_and_says_so_once(caplog):
    @kernel
    def count_distinct(values):
        return len(enum.Enum("Values", [str(value) for value in set(values)]))

    assert [count_distinct.compiled(np.array([1, 2, 2], kind)) for kind in (int, float)] == [2, 2]
    [notice] = caplog.messages
    assert "far more slowly, because Numba cannot compile count_distinct" in notice
    caplog.clear()


# Jumps, the driver, bits, and each kind of lane.
JOBS = """
import triggerlab as tl

three = tl.define_space("three", {"a": [0, 1, 2], "b": [0, 1]}, lambda values: [f"a{values['a']}", f"b{values['b']}"])
jobs = [
    ("v2", "L5", "tla", 6_000),
    ("v2", "L5", "tla:memory=2", 20),
    ("colag", "english", "genetic", 20),
    ("v2", "L5", "variational:rate=0.1", 20),
    ("v2", "L5", "variational:rate=0.1", 1),
    (three, "11", "variational:rate=0.1", 20),
    ("forty", "english", "variational:rate=0.1", 3),
]
for space, target, learner, runs in jobs:
    result = tl.simulate(space, target=target, learner=learner, runs=runs, sentences=60, seed=1, workers=1)
    print(result.runs.tail(20).write_csv())
"""


@pytest.mark.parametrize(
    ("before", "variables", "cause"),
    [
        ("", {"NUMBA_DISABLE_JIT": "1"}, "NUMBA_DISABLE_JIT is set"),
        ("import sys; sys.modules['numba'] = None", {}, "Numba cannot be loaded"),
    ],
    ids=["disabled", "missing"],
)
def test_without_numba_the_results_are_the_same(before, variables, cause, monkeypatch, capsys):
    command = [sys.executable, "-c", before + JOBS]
    ran = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)
    [notice] = ran.stderr.splitlines()
    assert f"far more slowly, because {cause}" in notice

    monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps: kernel.compiled)
    exec(JOBS, {})
    assert ran.stdout == capsys.readouterr().out


@pytest.mark.parametrize(("machine", "allowed"), [("x86_64", ["0.62.1"]), ("arm64", ["0.62.1", "0.63.0"])])
def test_an_intel_mac_gets_a_numba_that_has_a_wheel_for_it(machine, allowed):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    mac, versions = {"sys_platform": "darwin", "platform_machine": machine}, ["0.62.1", "0.63.0"]
    for requirement in map(Requirement, project["dependencies"]):
        if requirement.name == "numba" and (not requirement.marker or requirement.marker.evaluate(mac)):
            versions = list(requirement.specifier.filter(versions))
    assert versions == allowed
