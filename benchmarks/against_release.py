"""This checkout against another installation of triggerlab, such as the last release, job by job.

    python benchmarks/against_release.py OTHER/bin/python [WORD...]

Words choose the jobs whose names have them. Each job runs in a process of its own, once to warm up and then timed.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from commands import write_space
from measure import Cost, process_cost, report

ENGLISH = 'tl.simulate("colag", target="english", seed=1, workers=1, '
FORTY = 'tl.simulate("forty", target="english", seed=1, workers=1, '
SETUP = """
from importlib.resources import files
from tempfile import NamedTemporaryFile

def own_copy(name):
    with NamedTemporaryFile("w", suffix=".theory") as file:
        print(files("triggerlab.domains").joinpath(f"theories/{name}.theory").read_text(), file=file, flush=True)
        return tl.load(file.name)

class Reward(tl.WeightLearner):
    def learn(self, child, form, stream):
        child.draw_setting(stream)
        if child.licenses(child.drawn, form):
            for parameter, value in enumerate(child.drawn):
                child.move_toward(parameter, value, self.rate)

def hierarchy():  # of 123,892 grammars, in a new file each time
    lines = ["parameter P1", *(f"parameter P{k} ; if P{k // 2}" for k in range(2, 29)), "S -> a"]
    lines += [*(f"S -> w{k} ; if P{k}" for k in range(1, 29)), "grammar some: P1, P2, P3, P4, P6, P9, P13"]
    with open(path := f"{time.time_ns()}.theory", "w") as file:
        print(*lines, sep="\\n", file=file)
    return path

space = tl.define_space(
    "three values",
    {name: [0, 1, 2] for name in "abcdefg"},
    lambda values: [f"{a}{values[a]} {b}{values[b]}" for a, b in zip("abcdefg", "bcdefga")],
)
"""
METRICS = "WSP,FtNonfinal,Iambic,Parse,FootBin,WFL,WFR,Main-L,Main-R,AFL,AFR,Nonfinal"
WARM_JOBS = {
    **{f"theory file, {name}": f'own_copy("{name}")' for name in ("v2", "colag", "forty")},
    "theory file, a verdict on forty": 'tl.learnability(own_copy("forty"), target="english", seed=1).summary',
    "theory file, derivations in colag": 'tl.show("colag", grammar="german", derive=True).table',
    "every colag target, exactly": 'tl.learnability("colag", workers=1).summary',
    "repair on colag": 'tl.repair("colag", workers=1)',
    "one target of a hierarchy": 'tl.learnability(hierarchy(), target="some", workers=1).text()',
    "tla": ENGLISH + "runs=2_000_000)",
    "tla with memory": ENGLISH + 'learner="tla:memory=3", runs=20_000)',
    "tla on every target": 'tl.simulate("colag", target="all", runs=1_000, seed=1, workers=1)',
    "enumerative": ENGLISH + 'learner="enumerative", runs=20_000)',
    "genetic": ENGLISH + 'learner="genetic", runs=5_000)',
    "genetic, 20 individuals": ENGLISH + 'learner="genetic:population=20", runs=2_000)',
    "variational": ENGLISH + 'learner="variational:threshold=0", runs=256, sentences=400_000)',
    "variational, one run": ENGLISH + 'learner="variational:rate=0.0001", runs=1, sentences=20_000_000)',
    "variational, many values": 'tl.simulate(space, target="1111111", seed=1, workers=1, '
    'learner="variational:threshold=0", runs=64, sentences=200_000)',
    "variational, irrelevant": ENGLISH + 'learner="variational:threshold=0,irrelevant=0", runs=64, sentences=100_000)',
    "variational, ambiguous": ENGLISH + 'learner="variational:threshold=0,ambiguous=0.5", runs=64, sentences=100_000)',
    "variational, input that changes": ENGLISH
    + 'learner="variational:threshold=0", input=["french", "english@50000"], runs=64, sentences=100_000)',
    "variational on forty": FORTY + 'learner="variational", runs=32, sentences=200_000)',
    "tla on forty": FORTY + "runs=2_000)",
    "tla on forty, a million sentences": FORTY + "runs=100, sentences=1_000_000)",
    "expectation": ENGLISH + 'learner="expectation:threshold=0", runs=200)',
    "a learner of one's own": ENGLISH + "learner=Reward(threshold=0), runs=40)",
    "ndl": ENGLISH + 'learner="ndl", runs=50, sentences=100_000)',
    "gla": f'tl.simulate("ot-metrics", target="{METRICS}", learner="gla:plasticity=0.1", runs=200, seed=1, workers=1, '
    "sentences=10_000)",
    "edcd": f'tl.simulate("ot-metrics", target="{METRICS}", learner="edcd", runs=500, seed=1, workers=1)',
}
COMMANDS = (
    "learnability v2",
    "learnability colag --workers 1",
    "show colag",
    "triggers colag",
    "typology ot-metrics",
    "reproduce",
)
LONG_COMMANDS = (  # the harm of each cure is checked on every target, where 0.1.0 checked 16
    "repair colag --workers 1",
    "repair colag --target english --workers 1",
    "repair colag --target english --learner tla:propose=parsing --workers 1",
    "repair 3m.csv --workers 1",
    "report colag --seed 1 -o page.html --workers 1",
)
FIRST_JOBS = (
    "learnability colag",
    "simulate colag --target english --seed 1 --runs 100000",
    "simulate colag --target english --seed 1 --learner genetic",
    "simulate colag --target english --seed 1 --learner variational",
)

TIMER = """
import json, resource, sys, time
import triggerlab as tl
exec(sys.argv[1])
times = []
for _ in range(3):
    began = time.process_time()
    exec(sys.argv[2])
    times.append(time.process_time() - began)
print(json.dumps([min(times[1:]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
"""


def warm_cost(python, name):
    printed = subprocess.run([python, "-c", TIMER, SETUP, WARM_JOBS[name]], capture_output=True, check=True).stdout
    return Cost(*json.loads(printed))


def shell_cost(python, command):
    return process_cost([python, "-m", "triggerlab", *command.split()], repeats=5, cpu=True)


def long_cost(python, command):
    if "3m.csv" in command and not Path("3m.csv").exists():
        write_space(Path("3m.csv"), [5, 5, 2, 2, 2, 2, 2, 2, 2], random.Random(2))
    return process_cost([python, "-m", "triggerlab", *command.split()], repeats=2, cpu=True)


def first_cost(python, command):
    """With no kernel compiled yet."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        cost = process_cost([python, "-m", "triggerlab", *command.split()], repeats=1, cpu=True)
        del os.environ["NUMBA_CACHE_DIR"]
    return cost


def compare(title, cost, jobs, other, words):
    rows = []
    for job in jobs:
        if not words or any(word in f"{title} {job}" for word in words):
            theirs, ours = cost(other, job), cost(sys.executable, job)
            times = {"other (s)": theirs.seconds, "this (s)": ours.seconds, "ratio": theirs.seconds / ours.seconds}
            rows.append({"job": job, **times, "other (MB)": theirs.megabytes, "this (MB)": ours.megabytes})
    if rows:
        report(title, rows)


if __name__ == "__main__":
    other, words = str(Path(sys.argv[1]).absolute()), sys.argv[2:]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        compare("In a running Python, in CPU time on one core", warm_cost, WARM_JOBS, other, words)
        compare("Whole commands, in CPU time", shell_cost, COMMANDS, other, words)
        compare("Long commands, in CPU time", long_cost, LONG_COMMANDS, other, words)
        compare("The first large job after installing, in CPU time", first_cost, FIRST_JOBS, other, words)
