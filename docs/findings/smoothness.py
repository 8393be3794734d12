"""Are the larger spaces smooth?"""

from dataclasses import replace

import numpy as np
from publishing import print_table, save

import triggerlab as tl
from triggerlab.views.figure_style import GREY, new_figure, series, styled


def without_closed_syllables(stress):
    """`stress` on words of light and long syllables alone, which are the L and H words of `ot-metrics`."""
    kept = np.flatnonzero(["C" not in form for form in stress.forms])
    return replace(
        stress,
        forms=[stress.forms[form] for form in kept],
        licensed=stress.licensed[:, kept],
        word_of=np.unique(stress.word_of[kept], return_inverse=True)[1],
        stress_of=stress.stress_of[kept],
    )


@styled
def main():
    rankings = tl.load("ot-metrics:syllables=2-6")
    shuffled = np.random.default_rng(1).permuted(np.tile(rankings.constraints, (300, 1)), axis=1)
    cases = {
        "stress": tl.smoothness("stress", measure="mdt"),
        "stress (GDS)": tl.smoothness("stress", measure="gds"),
        "colag (Jaccard)": tl.smoothness("colag"),
        "stress, L and H words": tl.smoothness(without_closed_syllables(tl.load("stress")), measure="mdt"),
        "ot-metrics, L and H words": tl.smoothness(rankings, target=map(">>".join, shuffled), samples=500, seed=1),
    }
    rows, figure = [], new_figure(10, 3.6)
    panels = dict(zip(("MDT", "GDS", "Jaccard"), figure.subplots(1, 3)))
    for position, (name, result) in enumerate(cases.items()):
        near, far, smooth = (result.summary[column] for column in ("neighbours", "non_neighbours", "smooth"))
        rows.append(
            {
                "space": name,
                "smooth": f"{smooth.sum():,} of {len(smooth):,}",
                "to neighbours": f"{near.mean():.2f}",
                "to the rest": f"{far.mean():.2f}",
            }
        )
        axes = next((axes for measure, axes in panels.items() if measure in name), panels["MDT"])
        axes.plot(far, near, label=name, alpha=0.5, **{**series(position, markers=True), "linestyle": ""})
    for measure, axes in panels.items():
        top = max(axes.get_xlim()[1], axes.get_ylim()[1])
        axes.plot([0, top], [0, top], color=GREY, linewidth=0.8)
        axes.set(title=f"{measure}: smooth below the line", xlabel="distance to the rest")
        axes.legend(loc="upper left", fontsize=8)
    panels["MDT"].set_ylabel("distance to neighbours")
    print_table(rows)
    save("smoothness", figure)


if __name__ == "__main__":
    main()
