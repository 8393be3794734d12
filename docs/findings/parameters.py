"""What happens as the parameters go from 3 to 13 to 40?"""

from functools import partial

import polars as pl
from matplotlib.ticker import PercentFormatter
from publishing import Kept, interval, print_table, save, some_targets

import triggerlab as tl
from triggerlab.views.figure_style import new_figure, series, styled

SPACES = {name: tl.load(name) for name in ("v2", "colag", "forty")}
TARGETS = {name: some_targets(SPACES[name], count) for name, count in {"v2": 8, "colag": 48, "forty": 20}.items()}
RUNS = {"v2": 25, "colag": 4, "forty": 5}
SENTENCES = {"tla": 10**6, "genetic": 10**6, "variational": 10**6, "expectation": 10**4}
AIMS = {"language": "the target's language", "superset": "it or a superset"}


def verdicts(name, targets):
    summary = tl.learnability(SPACES[name], target=targets, seed=1).summary
    return summary.select("target", pl.col("learnable").cast(int), "doomed", "traps", pl.col("probability").round(9))


def successes(name, targets):
    frames = []
    for learner, sentences in SENTENCES.items():
        options = {"target": targets, "learner": learner, "runs": RUNS[name], "sentences": sentences, "seed": 1}
        by_aim = {aim: tl.simulate(SPACES[name], success=aim, **options).summary for aim in AIMS}
        shares = {aim: summary["success"] for aim, summary in by_aim.items()}
        frames.append(by_aim["language"].select("target", "learner", **shares))
    return pl.concat(frames)


VERDICTS = {name: Kept(f"verdicts-{name}", TARGETS[name], partial(verdicts, name)) for name in SPACES}
SUCCESSES = {name: Kept(f"successes-{name}", TARGETS[name], partial(successes, name)) for name in SPACES}
KEPT = [*VERDICTS.values(), *SUCCESSES.values()]


def verdict_row(name):
    space, rows = SPACES[name], VERDICTS[name].rows()
    grammars = len(space) if space.can_be_listed else space.size
    return {
        "space": name,
        "grammars": f"{grammars:,}",
        "targets learnable": f"{rows['learnable'].sum()} of {rows.height}",
        "starts doomed": f"{rows['doomed'].mean() / grammars:.1%}",
        "traps, for the median target": f"{rows['traps'].median():,.0f}",
        "learners that succeed": f"{rows['probability'].mean():.1%}",
    }


@styled
def main():
    print_table([verdict_row(name) for name in SPACES])
    table, figure = [], new_figure(9, 3.8)
    panels, counts = figure.subplots(1, 2, sharey=True), [len(space.parameters) for space in SPACES.values()]
    for position, learner in enumerate(SENTENCES):
        by_space = [kept.rows().filter(learner=learner) for kept in SUCCESSES.values()]
        cells = [f"{rows['language'].mean():.0%} / {rows['superset'].mean():.0%}" for rows in by_space]
        table.append({"learner": learner, **dict(zip(SPACES, cells))})
        places, look = [count + (position - 1.5) / 2 for count in counts], series(position, markers=True)
        for axes, aim in zip(panels, AIMS):
            axes.plot(places, [rows[aim].mean() for rows in by_space], label=learner, **look)
            axes.vlines(places, *zip(*(interval(rows[aim]) for rows in by_space)), color=look["color"])
    for axes, aim in zip(panels, AIMS.values()):
        axes.set(title=f"Runs that reach {aim}", xlabel="parameters", ylim=(-0.02, 1.03))
        axes.set_xticks(counts, [f"{count}\n{name}" for count, name in zip(counts, SPACES)])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    print_table(table)
    save("parameters", figure)


if __name__ == "__main__":
    main()
