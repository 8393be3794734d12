"""Verdicts on theories too large to list. Nothing is kept between runs.

The peers only count, so the ratios are to our counts alone. All derive the forms' conditions with our chart, which is
left out of the times beside AEON.
"""

import random
import re
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from measure import best_time, command_cost, report
from peers.aeon_verdict import aeon_counts, conditions_of, network_of
from peers.plain_verdict import plain_counts

_SHIPPED = files("triggerlab.domains").joinpath("theories/forty.theory").read_text(encoding="utf-8")
FORTY = re.sub(r"(?m)^word .*| *#.*", "", _SHIPPED)  # without glosses, so that a parameter's line has only its name
TARGETS = ("english", "french", "german", "japanese")


def shuffled(text: str, seed: int) -> str:
    """The same theory, with its parameters declared in another order. They must have no values of their own."""
    declarations = re.findall(r"^parameter (.*)\n", text, re.MULTILINE)
    names = ", ".join(declarations).split(", ")
    random.Random(seed).shuffle(names)
    return f"parameter {', '.join(names)}\n" + re.sub(r"^parameter .*\n", "", text, flags=re.MULTILINE)


def extended(constructions: int, seed: int, hierarchy: bool = False) -> str:
    """`forty` and some more kinds of clause. Each has three parameters, and shares others with the rest.

    In a `hierarchy`, one of the three has three values, and applies only where another is set.
    """
    chance = random.Random(seed)
    names = ", ".join(re.findall(r"^parameter (.*)", FORTY, re.MULTILINE)).split(", ")
    lines = [FORTY]
    for each in range(constructions):
        has, last, marked = f"Has{each}", f"Last{each}", f"Marked{each}"
        head, other = chance.sample(names, 2)
        lines += [
            f"parameter {has}, {last}",
            f"parameter {marked}: no, yes, twice ; if {has}" if hierarchy else f"parameter {marked}",
            f"Sentence -> K{each} Phrase{each} Verb ; reversed if {head}",
            f"Phrase{each} -> (Adv) Bare{each} ; reversed if {last} and not {other}",
            f"Bare{each} -> N{each} ; if not {marked}=yes",
            f"Bare{each} -> N{each} M{each} ; reversed if {last} ; if {has}",
        ]
        names += [has, last]
    return "\n".join(lines)


def beside_plain(name: str, path: Path, target: str, *, has_peer: bool = True) -> dict[str, object]:
    import triggerlab as tl
    from triggerlab.analyses.theory.outcomes import outcomes_of
    from triggerlab.commands.shared.study import plan

    def ours() -> dict[str, int]:
        return tl.learnability(path, target=target, seed=1).summary.row(0, named=True)

    def our_counts() -> None:
        [scenario] = plan(path, simulated=True, target=target).scenarios
        outcomes = outcomes_of(scenario)
        for grammars in (outcomes.doomed, outcomes.at_risk, outcomes.supersets, outcomes.local_maxima):
            outcomes.sets.count(grammars)

    def peer() -> dict[str, int]:
        space = tl.load(path)
        return plain_counts(space.theory.written, space.find(target))

    space, found = tl.load(path), ours()
    row = {"theory": name, "parameters": len(space.parameters), "target": target, "seconds": best_time(ours)}
    if not has_peer:
        return row
    assert peer().items() <= found.items()
    counting, plain = best_time(our_counts), best_time(peer)
    return {**row, "counts alone": counting, "plain method": plain, "ratio": plain / counting}


def beside_aeon(name: str, path: Path, target: str) -> dict[str, object]:
    """In CPU time, from the forms' conditions. AEON's `search` leaves out making its network, as ours does not."""
    from triggerlab.analyses.theory.outcomes import outcomes_of
    from triggerlab.commands.shared.study import plan

    times = []
    for _ in range(3):
        [scenario] = plan(path, simulated=True, target=target).scenarios  # with new diagrams
        conditions = conditions_of(scenario)
        scenario.space.sets.free_nodes()  # which empties the cache of operations
        began = time.process_time()
        outcomes = outcomes_of(scenario)
        counts = {"doomed": outcomes.sets.count(outcomes.doomed), "at_risk": outcomes.sets.count(outcomes.at_risk)}
        times.append(time.process_time() - began)
    network = network_of(conditions)
    assert aeon_counts(conditions, network) == counts
    search = best_time(lambda: aeon_counts(conditions, network), clock=time.process_time)
    ours, aeon = min(times), search + best_time(lambda: network_of(conditions), clock=time.process_time)
    return {"theory": name, "target": target, "seconds": ours, "AEON": aeon, "its search": search, "ratio": aeon / ours}


def main(folder: Path) -> None:
    lines = ["learnability forty --target english", "triggers forty --target english", "repair forty --target english"]
    report("Whole commands", [{"command": line, **command_cost(*line.split())._asdict()} for line in lines])

    def saved(name: str, text: str) -> tuple[str, Path]:
        path = folder / f"{name}.theory"
        path.write_text(text, encoding="utf-8")
        return name, path

    rows = [beside_aeon(*saved("forty", FORTY), target) for target in TARGETS]
    rows.append(beside_aeon(*saved("extended", extended(8, seed=1)), "english"))
    report("Doomed and at-risk starts, from the forms' conditions", rows)

    rows = [beside_plain(*saved("forty", FORTY), target) for target in TARGETS]
    rows += [beside_plain(*saved(f"shuffled-{seed}", shuffled(FORTY, seed)), "english") for seed in (1, 2)]
    rows.append(beside_plain(*saved("extended", extended(8, seed=1)), "english"))
    for constructions in (8, 14):
        text = extended(constructions, seed=2, hierarchy=True)
        rows.append(beside_plain(*saved("hierarchy", text), "english", has_peer=False))
    report("A verdict with its traps and 1,000 sampled runs, from the file, in a running Python", rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
