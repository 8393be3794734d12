"""The variational and expectation learners beside compiled one-sentence-at-a-time baselines, on one core, on CoLAG.

Our times are for the whole of `tl.simulate`. The baselines never stop early, so each baseline learner hears as many
sentences as ours do on average. They take only binary, listed spaces, so other jobs are set beside their rate on CoLAG.
"""

from functools import partial

import numpy as np
from measure import best_time, command_cost, report
from peers import scalar_learners, scalar_variants

import triggerlab as tl
from triggerlab.learning.catalogue import parse_learner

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


class SupersetSubset(tl.WeightLearner):
    """Dey and Sakas's learner, as in docs/how-to/own-learner.md."""

    illegal = "redraw"

    def tables(self, space, forms):
        return {"subset": [{"OPT": 0, "NS": 0, "NT": 0, "WHM": 1}.get(each.name, -1) for each in space.parameters]}

    def learn(self, child, form, stream):
        child.draw_setting(stream)
        if not child.licenses(child.drawn, form):
            return
        for parameter, value in enumerate(child.drawn):
            subset = self.subset[parameter]
            if subset < 0 or value == subset:
                child.move_toward(parameter, value, self.rate)
            elif child.would_license(parameter, subset, form):
                child.move_toward(parameter, subset, self.rate)
            else:
                child.move_toward(parameter, value, 0.2)


def three_valued() -> tl.Space:
    """Seven parameters in a ring, with a form for the values of each two that are adjacent."""
    pairs = list(zip("abcdefg", "bcdefga"))
    values = {name: [0, 1, 2] for name, _ in pairs}
    return tl.define_space("three-valued", values, lambda own: [f"{a}{own[a]} {b}{own[b]}" for a, b in pairs])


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


def our_rate(space: object, target: str, learner: object, runs: int, sentences: int) -> tuple[float, int]:
    """Sentences a second, and sentences a run."""
    ours = partial(
        tl.simulate, space, target=target, learner=learner, runs=runs, sentences=sentences, seed=1, workers=1
    )
    heard = int(ours().runs["sentences"].sum())
    return heard / best_time(ours), heard // runs


def beside_colag(job: str, space: object, target: str, learner: object, runs: int, sentences: int) -> dict[str, object]:
    rate, length = our_rate(space, target, learner, runs, sentences)
    baseline = peer_rate(tl.load("colag"), "english", "variational", length)
    return {"job": job, "millions a second": rate / 1e6, "baseline": baseline / 1e6, "ratio": rate / baseline}


def compare(space: tl.Space, target: str, learner: str, runs: int, sentences: int) -> dict[str, object]:
    rate, length = our_rate(space, target, learner, runs, sentences)
    baseline = peer_rate(space, target, learner, length)
    return {
        "learner": learner,
        "target": target,
        "runs": runs,
        "sentences a run": length,
        "millions a second": rate / 1e6,
        "baseline": baseline / 1e6,
        "ratio": rate / baseline,
    }


def main() -> None:
    simulate = "simulate", "colag", "--target", "english", "--workers", "1", "--seed", "1"
    jobs = "--learner variational", "--learner expectation", "--learner expectation --noise 5%"
    report("Whole processes", [{"job": job, **command_cost(*simulate, *job.split())._asdict()} for job in jobs])
    on_forty = "simulate", "forty", *simulate[2:]
    jobs = "--learner variational", "--learner expectation", "--learner tla", "--learner tla --noise 5%"
    report("The same on forty", [{"job": job, **command_cost(*on_forty, *job.split())._asdict()} for job in jobs])

    space = tl.load("colag")
    report("Sentences heard", [compare(space, target, *job) for job in MAIN_JOBS for target in TARGETS])
    report("Few runs, short runs, penalty and batch", [compare(space, "english", *job) for job in OTHER_JOBS])

    forty, many = tl.load("forty"), three_valued()
    rows = [
        *(beside_colag(f"variational on forty, {name}", forty, name, "variational", 64, 300_000) for name in TARGETS),
        beside_colag("variational, three values", many, many.names[100], "variational:threshold=0", 64, 100_000),
        beside_colag("variational:irrelevant=0 on colag", space, "english", "variational:irrelevant=0", 20, 100_000),
        beside_colag("a WeightLearner on colag", space, "english", SupersetSubset(threshold=0), 20, 100_000),
    ]
    report("Beside the variational baseline on CoLAG's English", rows)


if __name__ == "__main__":
    main()
