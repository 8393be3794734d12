"""Which learner solves the subset problem?"""

from functools import partial

import polars as pl
from matplotlib.ticker import PercentFormatter
from publishing import Kept, print_table, save

import triggerlab as tl
from triggerlab.views.figure_style import BLACK, GREEN, PALE, SKY, new_figure, styled

COLAG = tl.load("colag")
NOISE = {"clean input": 0, "5% noise": 0.05}
LEARNERS = {  # the name of its results: its spec, its start and its sentences
    "tla": ("tla", "random", 10_000),
    "not-greedy": ("tla:greedy=no", "random", 10_000),
    "parsing": ("tla:propose=parsing", "random", 10_000),
    "nearest": ("tla:propose=nearest", "random", 10_000),
    "smallest": ("tla:propose=smallest", "random", 10_000),
    "enumerative": ("enumerative", "random", 10_000),
    "waiting": ("waiting", "WHM=1,ItoC=1,QInv=1", 10_000),
    "bayes": ("bayes", "random", 10_000),
    "ndl": ("ndl", "random", 100_000),
    "genetic": ("genetic", "random", 10_000),
    "expectation": ("expectation", "random", 10_000),
    "variational": ("variational", "random", 100_000),
}
ENDS = {"the target's language": (GREEN, ""), "a superset": (SKY, "//"), "neither": (PALE, "")}


def final_grammars(learner, start, sentences, targets):
    """One run for each target and level of noise. Since the noise varies, no learner is stopped early."""
    vary = {"noise": list(NOISE.values())}
    result = tl.simulate(
        COLAG, target=targets, learner=learner, start=start, vary=vary, runs=1, sentences=sentences, seed=1
    )
    return result.runs.select("target", "noise", "final", pl.col("success").cast(int))


KEPT = [Kept(f"subset-{name}", COLAG.names, partial(final_grammars, *case)) for name, case in LEARNERS.items()]


def shares_of_ends(runs, subsets):
    learned = runs["success"].mean()
    too_large = runs.join(subsets, left_on=["target", "final"], right_on=["subset", "superset"]).height / runs.height
    return learned, too_large, 1 - learned - too_large


@styled
def main():
    subsets = tl.triggers(COLAG, subsets=True).subsets
    rows = [{"learner": learner, "sentences": f"{sentences:,}"} for learner, _, sentences in LEARNERS.values()]
    figure = new_figure(9.5, 4.6)
    for axes, (heard, level) in zip(figure.subplots(1, 2, sharey=True), NOISE.items()):
        shares = [shares_of_ends(kept.rows().filter(noise=level), subsets) for kept in KEPT]
        for row, (learned, too_large, _) in zip(rows, shares):
            row[f"{heard}: learned"], row[f"{heard}: superset"] = f"{learned:.1%}", f"{too_large:.1%}"
        left = pl.Series([0.0] * len(rows))
        for widths, (end, (colour, hatch)) in zip(zip(*shares), ENDS.items()):
            look = {"color": colour, "hatch": hatch, "edgecolor": BLACK, "linewidth": 0.3}
            axes.barh([row["learner"] for row in rows], widths, left=left, label=end, **look)
            left += pl.Series(widths)
        axes.set(title=heard, xlabel="share of the 3,072 targets", xlim=(0, 1), ylim=(len(rows) - 0.4, -0.6))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*axes.get_legend_handles_labels(), title="ends on", loc="outside lower center", ncols=3)
    print_table(rows)
    save("subset", figure)


if __name__ == "__main__":
    main()
