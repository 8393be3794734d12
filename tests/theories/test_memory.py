"""A theory's diagrams take little address space, and are freed with it. Clusters limit that with `ulimit -v`."""

import gc
import subprocess
import sys
import weakref

import pytest
from running import run

import triggerlab as tl
from triggerlab.grammars.theory.loading import theory_space
from triggerlab.grammars.theory.sets import diagrams

LARGE = f"parameter {', '.join(f'P{n}' for n in range(22))}\nS -> a b ; reversed if P0\nS -> c ; if P1"

UNDER_A_LIMIT = """
import resource, sys
import triggerlab as tl
from triggerlab.grammars.theory.loading import theory_space

def analyse():
    space = theory_space(sys.argv[1], "large")
    assert tl.triggers(space, target="P0").summary.height == 22
    return space

analyse()
with open("/proc/self/statm") as sizes:
    limit = int(sizes.read().split()[0]) * resource.getpagesize() + 900 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
for _ in range(20):
    analyse()
kept = []
try:
    while len(kept) < 20:
        kept.append(theory_space(sys.argv[1], "large"))
except MemoryError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_theories_can_be_analysed_in_a_loop_and_too_many_at_once_is_an_error_and_no_abort():
    printed = subprocess.check_output([sys.executable, "-c", UNDER_A_LIMIT, LARGE], text=True)
    assert "no room" in printed


def test_no_cache_keeps_a_theorys_diagrams_alive():
    space = theory_space(LARGE, "large")
    options = {"target": "P0", "runs": 2, "sentences": 2, "seed": 1}
    tl.simulate(space, noise=0.1, start="farthest", **options)
    tl.simulate(space, learner="expectation", **options)
    tl.learnability(space, target="P0", seed=1)
    managers = [weakref.ref(space.theory.sets), weakref.ref(space.theory.sets_as_declared)]
    del space
    gc.collect()
    assert [each() for each in managers] == [None, None]


def test_a_lack_of_memory_is_not_blamed_on_the_nodes(tmp_path, monkeypatch):
    monkeypatch.setattr(diagrams, "_has_room", lambda: False)
    (tmp_path / "large.theory").write_text(LARGE)
    ran = run("show", tmp_path / "large.theory")
    assert ran.status == 1
    assert "ran out of memory" in ran.err


def test_the_stack_is_deep_enough_for_the_most_parameters_and_values():
    values = ", ".join(f"v{n}" for n in range(100))
    space = theory_space("\n".join(f"parameter P{n}: {values}" for n in range(200)), "deep")
    first, last = space.sets.only([0] * 200), space.sets.only([0] * 199 + [1])
    assert space.sets.count((first | last) & space.sets.legal) == 2
