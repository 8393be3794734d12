"""How does the genetic learner scale, beside the others?"""

import numpy as np
from publishing import publish

import triggerlab as tl
from triggerlab.simulation.tallies import wilson
from triggerlab.views.figure_style import new_figure, series, styled

SPACES = ["v2", "stress-qi", "stress", "colag"]
LEARNERS = ["genetic", "tla", "tla:hypotheses=4", "variational"]
TARGETS, RUNS, SENTENCES = 48, 20, 200_000


@styled
def main():
    spaces = [tl.load(name) for name in SPACES]
    runs = []
    for space in spaces:
        targets = np.random.default_rng(1).permutation(space.names)[:TARGETS]
        runs.append(tl.simulate(space, target=targets, learner=LEARNERS, runs=RUNS, sentences=SENTENCES, seed=1).runs)
    rows, figure, sizes = [], new_figure(9, 3.8), [len(space) for space in spaces]
    sureness, speed = figure.subplots(1, 2)
    for position, learner in enumerate(LEARNERS):
        mine = [each.filter(learner=learner) for each in runs]
        rates = [each["success"].mean() for each in mine]
        medians = [each.filter("success")["sentences"].median() for each in mine]
        cells = [f"{rate:.0%} in {'over ' * (m == SENTENCES)}{m:,.0f}" for rate, m in zip(rates, medians)]
        rows.append({"learner": learner, **{f"{name} ({n:,})": cell for name, n, cell in zip(SPACES, sizes, cells)}})
        look = series(position, markers=True)
        sureness.plot(sizes, rates, label=learner, **look)
        low, high = wilson([each["success"].sum() for each in mine], [each.height for each in mine])
        sureness.vlines(sizes, low, high, color=look["color"])
        speed.plot(sizes, medians, **look)
    sureness.set(ylabel=f"success within {SENTENCES:,} sentences", ylim=(0, 1.03))
    speed.set(ylabel="median sentences, if successful", yscale="log")
    for axes in (sureness, speed):
        axes.set(xscale="log", xlabel="grammars")
        axes.set_xticks(sizes, [f"{size:,}\n{name}" for size, name in zip(sizes, SPACES)])
    figure.legend(loc="outside lower center", ncols=4)
    publish("scaling", rows, figure)


if __name__ == "__main__":
    main()
