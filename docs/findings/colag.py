"""For what share of CoLAG's source-target pairs does the TLA succeed, and what catches the rest?"""

import numpy as np
import polars as pl
from publishing import Kept, print_table, save

import triggerlab as tl
from triggerlab.views.figure_style import BLACK, GREEN, ORANGE, PALE, SKY, new_figure, styled

COLAG = tl.load("colag")
ENDS = {
    "probability": "the target's language",
    "caught_by_superset": "a superset",
    "caught_by_archipelago": "an archipelago",
    "caught_by_local_maximum": "a local maximum",
}


def verdicts(targets):
    summary = tl.learnability(COLAG, target=targets).summary
    return summary.select("target", "doomed", "at_risk", pl.col(ENDS).round(9))


KEPT = [Kept("ends-colag", COLAG.names, verdicts)]


@styled
def main():
    summary = KEPT[0].rows().sort("probability", "caught_by_superset")
    pairs, doomed, at_risk = summary.height**2, summary["doomed"].sum(), summary["at_risk"].sum()
    fates = {"certain": pairs - doomed - at_risk, "at risk": at_risk, "doomed": doomed}
    rows = [{"outcome": f"pairs that are {fate}", "share": f"{count / pairs:.1%}"} for fate, count in fates.items()]
    rows += [{"outcome": f"learners that end in {end}", "share": f"{summary[k].mean():.1%}"} for k, end in ENDS.items()]

    figure = new_figure(8, 3.8)
    axes, groups = figure.subplots(), np.array([summary[column] for column in ENDS]).reshape(len(ENDS), 64, -1)
    look = {"colors": [GREEN, SKY, ORANGE, PALE], "hatch": ["", "//", "..", "xx"], "edgecolor": BLACK, "linewidth": 0.3}
    axes.stackplot(np.linspace(0, summary.height, 64), groups.mean(axis=2), labels=ENDS.values(), **look)
    axes.set(xlabel="targets, from hardest to easiest (means of 48)", ylabel="share of learners")
    axes.margins(0)
    figure.legend(title="ends in", loc="outside right center", reverse=True)
    print_table(rows)
    save("colag", figure)


if __name__ == "__main__":
    main()
