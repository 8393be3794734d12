"""Does noise help other learners, and in other spaces?"""

import polars as pl
from matplotlib.ticker import PercentFormatter
from publishing import Kept, print_table, save

import triggerlab as tl
from triggerlab.views.figure_style import BLUE, GREY, new_figure, series, styled

LEVELS = [0, 0.01, 0.02, 0.04, 0.08, 0.12, 0.2, 0.3, 0.5]
LEARNERS = ["tla", "tla:greedy=no", "variational:rate=0.05", "tla:hypotheses=2", "genetic"]
SMALL_SPACES = {"v2": (300, LEARNERS), "stress-qi": (1_000, LEARNERS[:3])}  # sentences and learners
COLAG, COLAG_NOISE, COLAG_SENTENCES = tl.load("colag"), 0.02, 3_000


def colag_chances(targets):
    result = tl.noise(COLAG, target=targets, start="random", noise=[0, COLAG_NOISE], after=COLAG_SENTENCES)
    return result.summary.select("target", "noise", pl.col("probability").round(9))


KEPT = [Kept("noise-colag", COLAG.names, colag_chances)]


def row(space, learner, helped, at_zero, best, best_noise):
    return {
        "space": space,
        "learner": learner,
        "targets helped": f"{helped.sum():,} of {len(helped):,}",
        "mean at 0%": f"{at_zero:.3f}",
        "best mean": f"{best:.3f} at {best_noise:.0%}",
    }


def small_space(axes, space, after, learners):
    result = tl.noise(space, target="all", learner=learners, start="random", noise=LEVELS, after=after, seed=1)
    for learner in learners:
        best = result.best.filter(learner=learner)
        mean = best["at_lowest_noise", "probability", "best_noise"].row(-1)
        yield row(space, learner, best["noise_helps"].head(-1), *mean)
        curve = result.summary.filter(learner=learner).group_by("noise").agg(pl.mean("probability")).sort("noise")
        axes.plot(*curve, label=learner, **series(LEARNERS.index(learner), markers=True))
    axes.set(title=f"{space}, after {after:,} sentences", xlabel="noise", ylabel="mean chance of success")
    axes.set_ylim(0, 1.02)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def colag(axes):
    chances = KEPT[0].rows()
    clean, noisy = (chances.filter(noise=level)["probability"] for level in (0, COLAG_NOISE))
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(clean, noisy - clean, ".", color=BLUE, markersize=2)
    axes.set(title=f"colag, after {COLAG_SENTENCES:,} sentences")
    axes.set(xlabel="each target's chance with no noise", ylabel=f"its gain from {COLAG_NOISE:.0%} noise")
    best = max((clean.mean(), 0), (noisy.mean(), COLAG_NOISE))
    return row("colag", "tla", noisy > clean, clean.mean(), *best)


@styled
def main():
    rows, figure = [], new_figure(10.5, 3.8)
    *panels, last = figure.subplots(1, 3)
    for axes, (space, case) in zip(panels, SMALL_SPACES.items()):
        rows += small_space(axes, space, *case)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    print_table([*rows, colag(last)])
    save("noise", figure)


if __name__ == "__main__":
    main()
