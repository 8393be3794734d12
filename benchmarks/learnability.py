"""The main job against bare imports, and every CoLAG target against a SciPy script."""

import os
import sys
import time

from measure import best_time, command_cost, process_cost, python_cost, report

IMPORTS = "import polars, scipy.sparse.csgraph, typer, rich.table"


def scipy_script():
    """What a researcher would write. Prints the seconds that the solving took, and the mean success."""
    import numpy as np
    from peers.chain_peers import scipy_direct, scipy_tla_chain

    import triggerlab as tl

    space = tl.load("colag")
    licensed, grammars = space.licensed.toarray(order="F"), np.arange(len(space))  # the faster layout for it
    neighbours = np.repeat(grammars[:, None], len(space.parameters), axis=1)
    neighbours[np.repeat(grammars, np.diff(space.moves.offsets)), space.moves.parameter] = space.moves.to
    began = time.perf_counter()
    by_language = {  # as we do, it solves once for each distinct language
        target: scipy_direct(scipy_tla_chain(licensed, neighbours, target), space.language_of == target).mean()
        for target in np.unique(space.language_of)
    }
    chances = [by_language[language] for language in space.language_of]
    theirs = time.perf_counter() - began
    ours = tl.learnability(space, workers=1).summary["probability"].to_numpy()
    warm = best_time(lambda: tl.learnability(space, workers=1).summary)
    row = {
        "SciPy (s)": theirs,
        "triggerlab (s)": warm,
        "ratio": theirs / warm,
        "largest gap": abs(ours - chances).max(),
    }
    report("Every CoLAG target in a running Python, on one core (target: 10x)", [row])
    return theirs


def main_job():
    costs = [(python_cost(IMPORTS, 1), command_cost("learnability", "v2", repeats=1)) for _ in range(11)]
    bare, ours = (min(each) for each in zip(*costs))
    row = {"imports (s)": bare.seconds, "triggerlab (s)": ours.seconds, "ratio": ours.seconds / bare.seconds}
    report("learnability v2 against bare imports (target: at most 1.3x)", [{**row, "peak MB": ours.megabytes}])


def every_target():
    both = command_cost("learnability", "colag")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    ours = process_cost([sys.executable, "-m", "triggerlab", "learnability", "colag"], 5)
    theirs = scipy_script()
    row = {"SciPy, solving only (s)": theirs, "triggerlab (s)": ours.seconds, "ratio": theirs / ours.seconds}
    row |= {"peak MB": ours.megabytes, "all cores (s)": both.seconds}
    report("The same as a whole command, start-up included, on one core (target: 10x, under 1 GB)", [row])


if __name__ == "__main__":
    main_job()
    every_target()
