"""The finite learners on one core, against baselines that take one learner and one sentence at a time.

Our times include preparing each target (its chain or its bitsets). The baselines' tables are made beforehand.
"""
# ruff: noqa: NPY002
# Numba compiles NumPy's global generator, as the other baselines use it.

import numba
import numpy as np
from measure import best_time, command_cost, report
from peers import scalar_learners

import triggerlab as tl
from triggerlab.core.runs import Batch
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.catalogue import parse_learner
from triggerlab.learning.driver import simulator_for

TARGETS = ("english", "french", "german", "japanese")
SENTENCES = 10_000
BASELINE_RUNS = 2_000


@numba.njit
def plain_genetic(licensed, legal, goal, parameters, runs, sentences):
    """The default genetic learner, on the tables that `scalar_learners` takes."""
    starts, heard = np.flatnonzero(legal), 0
    for _ in range(runs):
        held = np.random.choice(starts, 2)
        for _ in range(sentences // 8):
            heard += 8
            scores = np.zeros(2)
            for k in range(2):
                for _ in range(4):
                    scores[k] += licensed[held[k], np.random.randint(licensed.shape[1])]
            parents = held.copy()
            for k in range(2):
                first = np.random.random() < (scores[0] / scores.sum() if scores.sum() else 0.5)
                parents[k] = held[0 if first else 1]
                if np.random.random() < 0.25:
                    mutant = parents[k] ^ 1 << np.random.randint(parameters)
                    parents[k] = mutant if legal[mutant] else parents[k]
            tail = (1 << np.random.randint(1, parameters)) - 1 if np.random.random() < 0.5 else 0
            for k in range(2):
                child = parents[k] & ~tail | parents[1 - k] & tail
                held[k] = child if legal[child] else parents[k]
            if goal[held[0]] and goal[held[1]]:
                break
    return heard


def tables(space, target):
    """A binary space by bit codes: what each licenses of the target's forms, and whether it is legal or succeeds."""
    width = len(space.parameters)
    codes = space.settings @ (1 << np.arange(width)[::-1])
    licensed = np.zeros((2**width, space.sizes[target]), bool)
    legal, goal = np.zeros((2, 2**width), bool)
    licensed[codes], legal[codes] = space.by_form[:, space.forms_of(target)].toarray(), True
    goal[codes] = space.language_of == space.language_of[target]
    return licensed, legal, goal, width


def our_pace(space, target, spec, runs):
    def job():
        scenario = ListedScenario(space=space, target=target, learner=parse_learner(spec))
        batch = Batch(key=np.uint64(1), first=0, count=runs, sentences=SENTENCES, checkpoints=np.zeros(0, np.int64))
        return simulator_for(scenario.learner, scenario, SENTENCES)(batch)

    heard = job().sentences.mean()
    return runs / best_time(job), heard


def against(baseline, space, spec, runs):
    rows = []
    for name in TARGETS:
        target = space.find(name)
        arguments = (*tables(space, target), BASELINE_RUNS, SENTENCES)
        their_mean = baseline(*arguments) / BASELINE_RUNS
        theirs = BASELINE_RUNS / best_time(lambda arguments=arguments: baseline(*arguments))
        ours, our_mean = our_pace(space, target, spec, runs)
        rows.append(
            {
                "target": name,
                "learners a second": round(ours),
                "baseline": round(theirs),
                "ratio": ours / theirs,
                "mean sentences": round(our_mean),
                "baseline's": round(their_mean),
            }
        )
    report(f"{spec} on colag, {runs:,} runs of at most {SENTENCES:,} sentences", rows)


def main():
    space = tl.load("colag")
    against(scalar_learners.tla, space, "tla", 100_000)
    against(plain_genetic, space, "genetic", 2_000)
    rows = []
    for spec in ("tla", "tla:memory=3", "tla:hypotheses=4", "tla:propose=any", "enumerative", "genetic:population=20"):
        pace, _ = our_pace(space, space.find("english"), spec, 1_000)
        cost = command_cost("simulate", "colag", "--target", "english", "--learner", spec, "--seed", "1", repeats=2)
        rows.append(
            {"learner": spec, "learners a second": round(pace), "command, s": cost.seconds, "MB": cost.megabytes}
        )
    report("1,000 runs on colag's English, and the whole `simulate` command", rows)


if __name__ == "__main__":
    main()
