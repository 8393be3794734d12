"""What the scripts behind findings.md share: a table on stdout, a figure in docs/images, and results that are kept."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy import stats

import triggerlab as tl
from triggerlab.views.document import Table
from triggerlab.views.markup import markdown

IMAGES = Path(__file__).parents[1] / "images"
RESULTS = Path(__file__).parent / "results"
NAMES = {"target": pl.String, "final": pl.String}  # CoLAG's grammars have numbers for names


@dataclass(frozen=True)
class Kept:
    """Results that are slow to compute, and so are kept in a file. Delete it to compute them again.

    A target's rows do not depend on which other targets there are, so the tests can recompute a few of them.
    """

    name: str
    targets: Sequence[str]
    compute: Callable[[Sequence[str]], pl.DataFrame]

    @property
    def path(self):
        return RESULTS / f"{self.name}.csv"

    def rows(self):
        if not self.path.exists():
            self.compute(self.targets).write_csv(self.path)
        return pl.read_csv(self.path, schema_overrides=NAMES)


def some_targets(space, count):
    """Grammars drawn uniformly with a fixed seed, or all of them if there are no more than that."""
    random = np.random.default_rng(1)
    if space.can_be_listed:
        return random.permutation(space.names)[:count].tolist()
    targets = []
    while len(targets) < count:
        setting = ",".join(f"{each.name}={random.choice(each.values)}" for each in space.parameters)
        with suppress(tl.TriggerlabError):  # the setting is illegal
            targets.append(space.name_of(space.find(setting)))
    return targets


def interval(shares):
    """Student's 95% interval for the mean of some targets' shares."""
    margin = stats.t.ppf(0.975, len(shares) - 1) * stats.sem(shares)
    return max(shares.mean() - margin, 0), min(shares.mean() + margin, 1)


def print_table(rows):
    print(markdown(Table(pl.DataFrame(rows), most_rows=len(rows))), end="\n\n")


def save(name, figure):
    figure.savefig(IMAGES / f"{name}.png", dpi=110)
