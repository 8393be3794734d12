"""The numbers behind the page's charts, with their labels already in words."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from triggerlab.analyses.noise import NoiseCurves
from triggerlab.analyses.verdicts import Chance
from triggerlab.simulation.tables import pool_targets
from triggerlab.support.arrays import Array
from triggerlab.views.document import percent
from triggerlab.views.labels import Labels
from triggerlab.views.report.page import Data

MOST_HEAT_CELLS = 256  # along each side
_LONGEST_LINEAR_AXIS = 1_000


def round_for_drawing(values: ArrayLike) -> list[float]:
    """Numbers with no more digits than a drawing needs."""
    return [float(f"{value:.5g}") for value in np.asarray(values, float).tolist()]


def line_chart(x: ArrayLike, lines: Sequence[Data], across: str, up: str, **look: object) -> Data:
    """Shares against `x`. Each line has a `label` and `values`, and perhaps `bold`, or a band from `low` to `high`."""
    return {"x": np.asarray(x).tolist(), "lines": list(lines), "across": across, "up": up, **look}


def sentence_chart(sentences: Array, lines: Sequence[Data], up: str) -> Data:
    long = bool(sentences[-1] > _LONGEST_LINEAR_AXIS)
    return line_chart(sentences, lines, "sentences heard", up, logarithmic=long)


def sampled_curve(sentences: Sequence[int], chances: Sequence[Chance]) -> Data:
    line = {
        "label": "from a random start, with its 95% interval",
        "values": round_for_drawing([float(each.low if each.value is None else each.value) for each in chances]),
        "low": round_for_drawing([float(each.low) for each in chances]),
        "high": round_for_drawing([float(each.high) for each in chances]),
        "bold": True,
    }
    return line_chart(sentences, [line], "sentences heard", "sampled chance of success", logarithmic=True)


def heat_map(
    sources: Sequence[str], targets: Sequence[str], rows: Array, detailed: Sequence[int], call: Callable[[str], str]
) -> Data:
    """`rows` has a row a target, already binned over sources. `detailed` are the places of those that can be chosen."""
    height, width = _bin_width(len(targets)), _bin_width(len(sources))
    # A target that can be chosen is never averaged with others.
    alone = np.array(detailed)
    firsts = np.unique([*range(0, len(targets), height), *alone, *(alone[alone + 1 < len(targets)] + 1)])
    cells = np.add.reduceat(rows, firsts) / np.diff(firsts, append=len(targets))[:, None]
    sizes = f"{width:,} sources" + (f", and in an unnamed row over up to {height:,} targets" if height > 1 else "")
    return {
        "columns": _run_names(sources, range(0, len(sources), width), call),
        "rows": _run_names(targets, firsts.tolist(), call),
        "values": cells.round(3).tolist(),
        "labels": [[percent(value) for value in row] for row in np.minimum(cells, 1).tolist()],
        "rowOfTarget": firsts.searchsorted(alone).tolist(),
        "averaging": f"A cell is the mean over {sizes}." if width > 1 else "",
    }


def noise_curves(levels: Sequence[float], curves: NoiseCurves, start: str) -> list[Data]:
    """One for each target. `start` is in words."""
    help_it = "clearly help it" if curves.runs else "help it"

    def peak(chance: float, level: float) -> str:
        return f"Of the {len(levels)} levels tried, its best is {percent(chance)}, at {percent(level)} noise."

    lows, highs = (bound[:, 0] for bound in curves.interval)
    parts = zip(curves.probability[:, 0], lows, highs, curves.best[:, 0], curves.helps[:, 0])
    return [
        {
            "values": round_for_drawing(chances),
            **({"low": round_for_drawing(low), "high": round_for_drawing(high)} if curves.runs else {}),
            "labels": [percent(value) for value in chances],
            "learners": f"{curves.runs:,} simulated learners" if curves.runs else "learners",
            "start": start,
            "best": peak(chances[best], levels[best]) if helps else f"Noise does not {help_it}.",
        }
        for chances, low, high, best, helps in parts
    ]


def noise_chart(levels: Sequence[float], targets: list[Data], mean: Data | None) -> Data:
    return {"levels": list(levels), "labels": [percent(level) for level in levels], "targets": targets, "mean": mean}


def smoothness_chart(summary: pl.DataFrame, labels: Labels) -> Data | None:
    judged = summary.drop_nulls(["neighbours", "non_neighbours"])
    if judged.is_empty():
        return None
    return {
        "names": labels.titles(judged["grammar"]),
        "x": round_for_drawing(judged["neighbours"]),
        "y": round_for_drawing(judged["non_neighbours"]),
        "smooth": list(judged["smooth"]),
    }


def comparison_chart(checkpoints: pl.DataFrame) -> Data:
    learners = pool_targets(checkpoints.filter(pl.col("after") > 0), "learner", "after").partition_by("learner")
    lines = [
        {
            "label": rows["learner"][0],
            "values": round_for_drawing(rows["success"]),
            "low": round_for_drawing(rows["success_low"]),
            "high": round_for_drawing(rows["success_high"]),
        }
        for rows in learners
    ]
    # Where no learner succeeds, a lower top would let the bands fill the frame.
    look = {"logarithmic": True, "lowestTop": 0.1}
    return line_chart(learners[0]["after"], lines, "sentences heard", "simulated success", **look)


def progress_chart(development: pl.DataFrame) -> Data:
    """Each learner's mean over all the values of all the targets."""
    means = development.group_by("learner", "sentences", maintain_order=True).agg(pl.col("mean").mean())
    learners = means.filter(pl.col("sentences") > 0).partition_by("learner")
    lines = [{"label": rows["learner"][0], "values": round_for_drawing(rows["mean"])} for rows in learners]
    up = "the target's values that are held"
    return line_chart(learners[0]["sentences"], lines, "sentences heard", up, logarithmic=True)


def change_chart(shares: Mapping[str, Array]) -> Data:
    lines = [{"label": label, "values": round_for_drawing(values)} for label, values in shares.items()]
    return line_chart(np.arange(len(lines[0]["values"])), lines, "generation", "share of the population")


def _bin_width(count: int) -> int:
    return math.ceil(count / MOST_HEAT_CELLS)


def _run_names(names: Sequence[str], firsts: Sequence[int], call: Callable[[str], str]) -> list[str]:
    """Names for the runs that begin at these positions."""
    ends = [(first, following - 1) for first, following in pairwise([*firsts, len(names)])]
    return [
        call(names[first]) if first == last else f"{call(names[first])} to {call(names[last])}" for first, last in ends
    ]
