"""Does noise help other learners, and in other spaces?"""

import polars as pl
from matplotlib.ticker import PercentFormatter
from publishing import NAMED, publish

import triggerlab as tl
from triggerlab.views.figure_style import new_figure, series, styled

LEVELS = [0, 0.01, 0.02, 0.04, 0.08, 0.12, 0.2, 0.3, 0.5]
FINITE = ["tla", "tla:hypotheses=2", "tla:greedy=no", "genetic"]
CASES = {  # targets, sentences, learners
    "v2": (None, 300, [*FINITE, "variational:rate=0.05"]),
    "stress-qi": ("all", 1_000, ["tla", "tla:greedy=no", "variational:rate=0.05"]),
    "colag": (NAMED, 3_000, ["tla", "tla:greedy=no", "variational:rate=0.05"]),
}


@styled
def main():
    rows, figure = [], new_figure(10, 3.8)
    for axes, (space, (targets, after, learners)) in zip(figure.subplots(1, 3, sharey=True), CASES.items()):
        result = tl.noise(space, target=targets, learner=learners, start="random", noise=LEVELS, after=after, seed=1)
        for learner in learners:
            best = result.best.filter(learner=learner)
            mean, each = best.row(-1, named=True), best.head(-1)
            rows.append(
                {
                    "space": space,
                    "learner": learner,
                    "targets helped": f"{each['noise_helps'].sum()} of {each.height}",
                    "mean at 0%": f"{mean['at_lowest_noise']:.3f}",
                    "best mean": f"{mean['probability']:.3f} at {mean['best_noise']:.0%}",
                }
            )
            curve = result.summary.filter(learner=learner).group_by("noise").agg(pl.mean("probability")).sort("noise")
            axes.plot(*curve, label=learner, **series(CASES["v2"][2].index(learner), markers=True))
        axes.set(title=f"{space}, after {after:,} sentences", xlabel="noise", ylim=(0, 1.02))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.axes[0].set_ylabel("mean chance of success")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    publish("noise", rows, figure)


if __name__ == "__main__":
    main()
