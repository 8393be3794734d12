"""The variational and expectation learners beside compiled one-sentence-at-a-time baselines, on one core, on CoLAG.

Our times are for the whole of `tl.simulate`. The baselines never stop early, so each baseline learner hears as many
sentences as ours do on average.
"""

from functools import partial

import numpy as np
from measure import best_time, command_cost, report
from peers import scalar_learners, scalar_variants

import triggerlab as tl
from triggerlab.learners.catalogue import parse_learner

TARGETS = "english", "french", "german", "japanese"
PEER_SENTENCES = {"variational": 1_000_000, "expectation": 10_000}
# The learner, its runs, and the most sentences a run.
MAIN_JOBS = ("variational:threshold=0", 256, 100_000), ("variational", 100, 1_000_000), ("expectation", 100, 10_000)
OTHER_JOBS = (
    ("variational:threshold=0", 16, 1_000_000),
    ("variational:threshold=0", 1, 1_000_000),
    ("variational:threshold=0", 10_000, 1_000),
    ("variational:penalty=yes", 128, 100_000),
    ("variational:batch=5", 128, 100_000),
)


def peer_rate(space: tl.Space, target: str, spec: str, sentences: int) -> float:
    learner = parse_learner(spec)
    parameters, forms = len(space.parameters), space.forms_of(space.find(target))
    codes = space.settings @ (1 << np.arange(parameters))
    licensed, legal = np.zeros((2**parameters, len(forms)), bool), np.isin(np.arange(2**parameters), codes)
    licensed[codes] = space.licensed[:, forms].toarray()
    if learner.name == "variational" and not learner.penalty and learner.batch == 1:
        peer = partial(scalar_learners.variational, licensed, legal, parameters, rate=learner.rate)
    elif learner.name == "variational":
        settings = {"rate": learner.rate, "penalty": learner.penalty, "batch": learner.batch}
        peer = partial(scalar_variants.variational, licensed, legal, parameters, **settings)
    else:
        peer = partial(scalar_variants.expectation, np.asfortranarray(licensed), parameters, rate=learner.rate)
    peer(1, 1)
    runs = max(1, PEER_SENTENCES[learner.name] // sentences)
    return runs * sentences / best_time(lambda: peer(runs, sentences))


def compare(space: tl.Space, target: str, learner: str, runs: int, sentences: int) -> dict[str, object]:
    ours = partial(
        tl.simulate, space, target=target, learner=learner, runs=runs, sentences=sentences, seed=1, workers=1
    )
    heard = int(ours().runs["sentences"].sum())
    rate, baseline = heard / best_time(ours), peer_rate(space, target, learner, heard // runs)
    return {
        "learner": learner,
        "target": target,
        "runs": runs,
        "sentences a run": heard // runs,
        "millions a second": rate / 1e6,
        "baseline": baseline / 1e6,
        "ratio": rate / baseline,
    }


def main() -> None:
    simulate = "simulate", "colag", "--target", "english", "--workers", "1", "--seed", "1"
    jobs = "--learner variational", "--learner expectation", "--learner expectation --noise 5%"
    report("Whole processes", [{"job": job, **command_cost(*simulate, *job.split())._asdict()} for job in jobs])

    space = tl.load("colag")
    report("Sentences heard", [compare(space, target, *job) for job in MAIN_JOBS for target in TARGETS])
    report("Few runs, short runs, penalty and batch", [compare(space, "english", *job) for job in OTHER_JOBS])


if __name__ == "__main__":
    main()
