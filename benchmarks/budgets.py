"""Whole commands that have a time budget and no peer."""

import tempfile
from contextlib import chdir
from pathlib import Path

from measure import command_cost, python_cost, report

SECONDS = {
    "triggers colag": 5,
    "smoothness colag": 5,
    "typology colag": 5,
    "typology ot-metrics": 3,
    "reproduce -o thesis": 15,
    "report v2 --seed 1 -o v2.html": 5,
    "report colag --seed 1 -o colag.html": 30,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        loading = "import triggerlab; triggerlab.load('colag')"
        costs = {loading: (python_cost(loading), 1)}
        costs |= {job: (command_cost(*job.split(), repeats=2), seconds) for job, seconds in SECONDS.items()}
        page = Path("colag.html").stat().st_size / 1e6
    rows = [{"job": job, **cost._asdict(), "budget (s)": seconds} for job, (cost, seconds) in costs.items()]
    report(f"Time budgets. The page for colag is {page:.1f} MB (budget: 8)", rows)
