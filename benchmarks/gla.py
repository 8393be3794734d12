"""The online learners of ranking values and weights beside Praat's, in CPU time, on stress systems of ot-metrics."""

import sys
import time

import numpy as np
from measure import best_time, command_cost, python_cost, report
from peers.praat_peer import praat_gla

import triggerlab as tl

SENTENCES = 10_000
RUNS = 200
SPEC = "gla:plasticity=0.1"
LEARNERS = {  # each with Praat's decision strategy and update rule
    SPEC: ("OptimalityTheory", "Symmetric all"),
    f"{SPEC},update=magri": ("OptimalityTheory", "Weighted all up, high down (2012)"),
    "hg:plasticity=0.1": ("LinearOT", "Symmetric all"),
    "maxent:plasticity=0.1": ("MaximumEntropy", "Symmetric all"),
}
LANGUAGES = 5
PEER = """
import sys; sys.path.insert(0, {folder!r})
from peers.praat_peer import praat_gla
praat_gla({forms!r}, {sentences})()
"""


def compare(space: tl.RankingSpace, number: int, target: str, spec: str, praat: tuple[str, str]) -> dict[str, object]:
    def ours() -> object:
        return tl.simulate(space, target=target, learner=spec, runs=RUNS, sentences=SENTENCES, seed=1, workers=1)

    ours()
    rate = RUNS * SENTENCES / best_time(ours, clock=time.process_time)
    forms = space.language(target)
    # Each call of Praat's goes on from the last, so every timing needs a new learner.
    peers = [praat_gla(forms, SENTENCES, *praat) for _ in range(3)]
    peer_rate = SENTENCES / min(best_time(peer, repeats=1, clock=time.process_time) for peer in peers)
    return {"language": number, "forms a second": int(rate), "Praat": int(peer_rate), "ratio": rate / peer_rate}


def main() -> None:
    space = tl.load("ot-metrics")
    assert isinstance(space, tl.RankingSpace)
    samples = space.names_of(np.array(space.typology.samples))
    target = samples[0]
    simulate = (
        "simulate",
        "ot-metrics",
        "--learner",
        SPEC,
        "--sentences",
        str(SENTENCES),
        "--target",
        target,
        "--workers",
        "1",
        "--seed",
        "1",
    )
    costs = {
        "typology ot-metrics": command_cost("typology", "ot-metrics"),
        f"simulate, {RUNS} learners": command_cost(*simulate, "--runs", str(RUNS)),
        "Praat, 1 learner": python_cost(
            PEER.format(folder=sys.path[0], forms=space.language(target), sentences=SENTENCES)
        ),
    }
    report("Whole processes", [{"job": job, **cost._asdict()} for job, cost in costs.items()])

    chosen = np.geomspace(1, len(samples), LANGUAGES).round().astype(int).tolist()
    for spec, praat in LEARNERS.items():
        rows = [compare(space, number, samples[number - 1], spec, praat) for number in chosen]
        report(f"{spec}, {SENTENCES:,} forms a learner, from the commonest language to the rarest", rows)


if __name__ == "__main__":
    main()
