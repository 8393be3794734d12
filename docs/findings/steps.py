"""Does a conservative learner's language change in smaller steps?"""

import numpy as np
from publishing import NAMED, publish

import triggerlab as tl
from triggerlab.views.figure_style import new_figure, series, styled

SPACES = {"v2": None, "stress-qi": None, "stress": None, "colag": NAMED}
LEARNERS = {"one parameter": "tla", "any grammar": "tla:propose=any"}
SENTENCES = 300


def jaccard(space):
    licensed = space.licensed.astype(np.float32)
    shared = (licensed @ licensed.T).toarray()
    return 1 - shared / (space.sizes[:, None] + space.sizes - shared)


def changes(space, target, learner):
    """Each change of grammar, with how often a learner from a random start is expected to make it."""
    matrix = tl.chain(space, target=target, learner=learner).markov.matrix
    shares, visits = np.full(len(space), 1 / len(space)), 0
    for _ in range(SENTENCES):
        shares, visits = shares @ matrix, visits + shares
    entries = matrix.tocoo()
    moving = entries.row != entries.col
    return entries.row[moving], entries.col[moving], (visits[entries.row] * entries.data)[moving]


@styled
def main():
    rows, figure, edges = [], new_figure(10, 3.1), np.linspace(0, 1, 21)
    for axes, (name, targets) in zip(figure.subplots(1, len(SPACES), sharey=True), SPACES.items()):
        space, row = tl.load(name), {"space": name}
        distances, targets = jaccard(space), targets or space.names
        for position, (label, learner) in enumerate(LEARNERS.items()):
            counts, moved = 0, 0
            for target in targets:
                source, destination, often = changes(space, target, learner)
                counts += np.histogram(distances[source, destination], edges, weights=often)[0]
                moved += distances[source, destination] @ often
            row[label] = f"{moved / counts.sum():.2f} × {counts.sum() / len(targets):.1f}"
            axes.plot(edges, np.r_[0, counts.cumsum() / counts.sum()], label=label, **series(position))
        rows.append(row)
        axes.set(title=name, xlabel="size of step (Jaccard)")
    figure.axes[0].set_ylabel("share of steps no larger")
    figure.axes[0].legend(title="the TLA may try")
    publish("steps", rows, figure)


if __name__ == "__main__":
    main()
