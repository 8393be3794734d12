"""Does a conservative learner's language change in smaller steps?"""

from functools import partial
from itertools import product

import numpy as np
import polars as pl
from publishing import Kept, print_table, save

import triggerlab as tl
from triggerlab.views.figure_style import new_figure, series, styled

SPACES = {name: tl.load(name) for name in ("v2", "stress-qi", "stress", "colag")}
NAMED = ["english", "french", "german", "japanese"]
LEARNERS = {"one parameter": "tla", "any grammar": "tla:propose=any"}
SENTENCES = 300
EDGES = np.linspace(0, 1, 21)
BINS = [f"to {edge:.2f}" for edge in EDGES[1:]]


def jaccard(space):
    licensed = space.licensed.astype(np.float32)
    shared = (licensed @ licensed.T).toarray()
    return 1 - shared / (space.sizes[:, None] + space.sizes - shared)


def changes(space, target, learner):
    """Each change of grammar, with how often a learner from a random start is expected to make it."""
    matrix = tl.chain(space, target=target, learner=learner).markov.matrix
    forward = matrix.T.tocsr()
    shares, visits = np.full(len(space), 1 / len(space)), 0
    for _ in range(SENTENCES):
        shares, visits = forward @ shares, visits + shares
    entries = matrix.tocoo()
    moving = entries.row != entries.col
    return entries.row[moving], entries.col[moving], (visits[entries.row] * entries.data)[moving]


def step_sizes(space, targets):
    """For each target and learner: how many steps it is expected to make of each size, and how far they go in all."""
    distances, rows = jaccard(space), []
    for target, (label, learner) in product(targets, LEARNERS.items()):
        source, destination, often = changes(space, target, learner)
        sizes = distances[source, destination]
        counts = np.histogram(sizes, EDGES, weights=often)[0]
        rows.append({"target": target, "learner": label, "distance": sizes @ often, **dict(zip(BINS, counts))})
    return pl.DataFrame(rows).with_columns(pl.col(pl.Float64).round(9))


KEPT = [
    Kept("steps-stress", SPACES["stress"].names, partial(step_sizes, SPACES["stress"])),
    Kept("steps-colag", NAMED, partial(step_sizes, SPACES["colag"])),
]


@styled
def main():
    tables = {name: step_sizes(SPACES[name], SPACES[name].names) for name in ("v2", "stress-qi")}
    tables |= {kept.name.removeprefix("steps-"): kept.rows() for kept in KEPT}
    rows, figure = [], new_figure(10, 3.1)
    for axes, (name, table) in zip(figure.subplots(1, len(tables), sharey=True), tables.items()):
        row = {"space": name}
        for position, label in enumerate(LEARNERS):
            means = table.filter(learner=label).mean()
            counts = means[BINS].to_numpy()[0]
            row[label] = f"{means['distance'][0] / counts.sum():.2f} × {counts.sum():.1f}"
            axes.plot(EDGES, np.r_[0, counts.cumsum() / counts.sum()], label=label, **series(position))
        rows.append(row)
        axes.set(title=name, xlabel="size of step (Jaccard)")
    figure.axes[0].set_ylabel("share of steps no larger")
    figure.axes[0].legend(title="the TLA may try")
    print_table(rows)
    save("steps", figure)


if __name__ == "__main__":
    main()
