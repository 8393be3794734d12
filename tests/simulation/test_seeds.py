"""One seed gives one result on every CPU. Another process imitates an old one, which has no wide vectors and no FMA."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from running import run

TESTS = Path(__file__).parents[1]
EACH_RUN = "--runs 8 --sentences 30 --each --seed 1 --format csv"
JOBS = [
    f"simulate forty --target english --learner tla --learner tla:propose=parsing --learner genetic {EACH_RUN}",
    f"simulate forty --target english --learner tla:propose=nearest --start farthest {EACH_RUN}",
    f"simulate stress-qi --learner tla --learner tla:greedy=no --start worst {EACH_RUN}",
    f"simulate stress-qi --target 7 --learner bayes --learner genetic --learner expectation --noise 0.1 {EACH_RUN}",
    f"simulate '{TESTS / 'tableaux' / 'vary.txt'}' --learner gla --learner maxent {EACH_RUN}",
    "change v2 --population L5:0.5,L8:0.5 --learner variational --runs 8 --after 20 --generations 3 --seed 1",
    # These have no seed, but choose among targets and traps that are tied.
    "learnability stress-qi",
    "noise stress-qi",
]
SCRIPT = "import json, sys; from running import run; print(json.dumps([run(job).out for job in sys.argv[1:]]))"
COMPILED = (
    "simulate colag --target english --learner variational --runs 64 --sentences 2e4 --each --seed 1 --format csv"
)


def on_an_old_cpu(jobs, compiled):
    old = {
        "NUMBA_DISABLE_JIT": str(int(not compiled)),
        "NPY_DISABLE_CPU_FEATURES": " ".join(np.show_config("dicts")["SIMD Extensions"].get("found", [])),
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
    }
    if platform.machine() in ("x86_64", "AMD64"):
        old |= {"OPENBLAS_CORETYPE": "Nehalem", "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4"}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, *jobs], env=os.environ | old, cwd=TESTS)
    return dict(zip(jobs, json.loads(printed)))


# Compiling every job anew would take minutes. The contract tests hold compiled kernels to the bits of plain ones.
@pytest.mark.parametrize(("jobs", "compiled"), [(JOBS, False), ([COMPILED], True)], ids=["plain", "compiled"])
def test_an_old_cpu_prints_the_same(jobs, compiled):
    for job, there in on_an_old_cpu(jobs, compiled).items():
        here = run(job)
        assert here.status == 0, here.err
        assert here.out == there, job
