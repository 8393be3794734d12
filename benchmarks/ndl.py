"""The No-Defaults Learner on one core, beside the compiled variational baseline that serves as a yardstick."""

from finite_learners import TARGETS, tables
from measure import best_time, command_cost, report
from peers import scalar_learners

import triggerlab as tl

RUNS, SENTENCES = 100, 100_000


def main():
    cost = command_cost("simulate", "colag", "--target", "english", "--learner", "ndl", "--seed", "1")
    space, rows = tl.load("colag"), []
    for target in TARGETS:
        licensed, legal, _, width = tables(space, space.find(target))

        def ours(target=target):
            tl.simulate(space, target=target, learner="ndl", runs=RUNS, sentences=SENTENCES, seed=1, workers=1)

        def baseline(licensed=licensed, legal=legal, width=width):
            scalar_learners.variational(licensed, legal, width, 10, SENTENCES, 0.001)

        ours(), baseline()
        rate, yardstick = RUNS * SENTENCES / best_time(ours), 10 * SENTENCES / best_time(baseline)
        rows.append({"target": target, "a second": int(rate), "baseline": int(yardstick), "ratio": rate / yardstick})
    report(f"ndl on colag, in sentences. A whole command takes {cost.seconds:.1f} s and {cost.megabytes:.0f} MB", rows)


if __name__ == "__main__":
    main()
