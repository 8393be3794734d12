"""Doomed and at-risk starts in large hierarchies, from the text of the file, in CPU time.

    python benchmarks/hierarchies.py [--peer SCRIPT.py] [FILE.theory GRAMMAR ...]

With no file the hierarchies are random. A file has binary parameters and named grammars, and no rules: each parameter
that is on is given a word of its own, and every grammar has one more. A peer is any script whose
`verdict(text, grammar)` gives the numbers of `starts`, `doomed` and `at_risk`.
"""

import argparse
import random
import re
import runpy
import tempfile
import time
import warnings
from pathlib import Path

from measure import best_time, python_cost, report


def random_hierarchy(size: int, seed: int) -> str:
    """Most parameters depend on one or two of the few before them. The grammar `target` has about half of them on."""
    chance, lines, is_on = random.Random(seed), [], {}
    for number in range(size):
        earlier = list(is_on)[-12:]
        tests = {name: chance.random() < 0.7 for name in chance.sample(earlier, min(len(earlier), chance.randrange(3)))}
        condition = " and ".join(name if wanted else f"not {name}" for name, wanted in tests.items())
        lines.append(f"parameter P{number}" + (f" ; if {condition}" if tests else ""))
        is_on[f"P{number}"] = all(is_on[name] == wanted for name, wanted in tests.items()) and chance.random() < 0.7
    return "\n".join([*lines, f"grammar target: {', '.join(name for name in is_on if is_on[name])}"])


def with_rules(text: str) -> str:
    names = re.findall(r"(?m)^parameter (\w+)", text)
    return "\n".join([text, "S -> a", *(f"S -> w{name} ; if {name}" for name in names)])


def our_counts(path: Path | str, target: str) -> dict[str, int]:
    from triggerlab.analyses.theory.outcomes import outcomes_of
    from triggerlab.commands.shared.study import plan

    [scenario] = plan(path, simulated=True, target=target).scenarios
    outcomes = outcomes_of(scenario)
    return {name: outcomes.sets.count(getattr(outcomes, name)) for name in ("starts", "doomed", "at_risk")}


def peak_memory(path: Path, target: str, peer: str | None) -> dict[str, float]:
    setup = f"import runpy, sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); "
    calls = {"MB": f"import hierarchies; hierarchies.our_counts({str(path)!r}, {target!r})"}
    if peer:
        text = f"open({str(path)!r}, encoding='utf-8').read()"
        calls["peer's MB"] = f"runpy.run_path({peer!r})['verdict']({text}, {target!r})"
    return {name: python_cost(setup + call, repeats=1).megabytes for name, call in calls.items()}


def times(path: Path, target: str, peer: str | None) -> dict[str, object]:
    counts = our_counts(path, target)
    ours = best_time(lambda: our_counts(path, target), clock=time.process_time)
    row = {"theory": path.stem, "target": target, "grammars": float(counts["starts"]), "seconds": ours}
    if not peer:
        return row
    verdict, text = runpy.run_path(peer)["verdict"], path.read_text(encoding="utf-8")
    assert verdict(text, target) == counts
    theirs = best_time(lambda: verdict(text, target), repeats=2, clock=time.process_time)
    return {**row, "peer": theirs, "ratio": theirs / ours}


def main(folder: Path, file: Path | None, targets: list[str], peer: str | None) -> None:
    if file:
        texts = {file.stem: file.read_text(encoding="utf-8")}
    else:
        texts, targets = {f"random-{size}": random_hierarchy(size, seed=1) for size in (60, 90, 120)}, ["target"]
    jobs = []
    for name, text in texts.items():
        path = folder / f"{name}.theory"
        path.write_text(with_rules(text), encoding="utf-8")
        jobs += [(path, target, peer) for target in targets]
    memory = [peak_memory(*job) for job in jobs]  # before this process has grown
    report("Doomed and at-risk starts", [times(*job) | peaks for job, peaks in zip(jobs, memory)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--peer")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("targets", nargs="*")
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
