"""How does the genetic learner scale, beside the others?"""

from functools import partial

import numpy as np
import polars as pl
from publishing import Kept, interval, print_table, save, some_targets

import triggerlab as tl
from triggerlab.views.figure_style import new_figure, series, styled

SPACES = {name: tl.load(name) for name in ("v2", "stress-qi", "stress", "colag")}
TARGETS, RUNS, SENTENCES = 48, 16, 200_000
LEARNERS = {
    "genetic, stopped from outside": {"learner": "genetic", "sentences": SENTENCES},
    # Where the noise is varied, even over one level, no learner is stopped.
    "genetic, left to run": {"learner": "genetic", "sentences": 20_000, "vary": {"noise": [0]}},
    "tla": {"learner": "tla", "sentences": SENTENCES},
    "tla:hypotheses=4, stopped from outside": {"learner": "tla:hypotheses=4", "sentences": SENTENCES},
    "variational": {"learner": "variational", "sentences": SENTENCES},
}


def summaries(space, targets):
    frames = []
    for label, options in LEARNERS.items():
        summary = tl.simulate(space, target=targets, runs=RUNS, seed=1, **options).summary
        frames.append(summary.select("target", pl.lit(label).alias("learner"), "success", "median_sentences"))
    return pl.concat(frames)


KEPT = [
    Kept(f"scaling-{name}", some_targets(space, TARGETS), partial(summaries, space)) for name, space in SPACES.items()
]


def median_time(rows):
    """That of the median target, or NaN if most targets have none."""
    times = rows["median_sentences"]
    return times.median() if times.null_count() < len(times) / 2 else np.nan


@styled
def main():
    table, figure, sizes = [], new_figure(9, 4.2), [len(space) for space in SPACES.values()]
    sureness, speed = figure.subplots(1, 2)
    for position, learner in enumerate(LEARNERS):
        by_space = [kept.rows().filter(learner=learner) for kept in KEPT]
        shares, times = [rows["success"].mean() for rows in by_space], [median_time(rows) for rows in by_space]
        cells = [
            f"{share:.0%}" if np.isnan(time) else f"{share:.0%} in {time:,.0f}" for share, time in zip(shares, times)
        ]
        table.append({"learner": learner, **{f"{name} ({n:,})": cell for name, n, cell in zip(SPACES, sizes, cells)}})
        look = series(position, markers=True)
        sureness.plot(sizes, shares, label=learner, **look)
        sureness.vlines(sizes, *zip(*(interval(rows["success"]) for rows in by_space)), color=look["color"])
        speed.plot(sizes, times, **look)
    sureness.set(ylabel="share of runs that succeed", ylim=(-0.02, 1.03))
    speed.set(ylabel="median sentences, if successful", yscale="log")
    for axes in (sureness, speed):
        axes.set(xscale="log", xlabel="grammars")
        axes.set_xticks(sizes, [f"{size:,}\n{name}" for size, name in zip(sizes, SPACES)])
    figure.legend(loc="outside lower center", ncols=3)
    print_table(table)
    save("scaling", figure)


if __name__ == "__main__":
    main()
