"""Chapter 3 of the thesis: Figures 2 to 4."""

import numpy as np
import polars as pl

from triggerlab.analyses.noise import LEVELS, NoiseCurves, solved_curves
from triggerlab.learners.tla.learner import Tla
from triggerlab.replication.findings import Chapter, expect, question
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.errors import listing
from triggerlab.support.parallel import Pool

TIMES = (300, 3_000)
_PEAKS = {"L3": "0.6658 at 11%", "L5": "0.5468 at 11%", "L7": "0.6438 at 12%"}
_NOTICEABLE = 0.01


def noise_curves(v2: Space) -> NoiseCurves:
    scenarios = [ListedScenario(space=v2, target=target, learner=Tla(), start="farthest") for target in range(len(v2))]
    return solved_curves(scenarios, LEVELS, TIMES, Pool(1))


def reproduce_noise(v2: Space, curves: NoiseCurves) -> Chapter:
    soon, late = curves.probability[:, 0], curves.probability[:, 1]
    falling = v2.names_of(np.flatnonzero((np.diff(soon) < 0).all(axis=1)))
    peaks = {name: f"{soon[k].max():.4f} at {LEVELS[curves.best[k, 0]]:.0%}" for k, name in enumerate(v2.names)}
    english, gap = v2.find("L5"), abs(late - soon).max()
    findings = [
        expect("Figure 2: success falls with noise for", "L1, L2, L4, L6 and L8", listing(falling)),
        *(expect(f"Figure 3: peak for {name}", peak, peaks[name]) for name, peak in _PEAKS.items()),
        expect("Figure 4: best noise on average", "8%", f"{LEVELS[curves.overall.best[0, 0]]:.0%}"),
        question("Text: change after 300 sentences", "none noticeable", f"up to {gap:.2f} by 3,000", gap < _NOTICEABLE),
    ]
    remark = (
        f"Chapter 3 says that more data changes nothing noticeable. At 1% noise, L5 rises from {soon[english, 1]:.3f} "
        f"to {late[english, 1]:.3f} by 3,000 sentences, and its best level of noise falls from "
        f"{LEVELS[curves.best[english, 0]]:.0%} to {LEVELS[curves.best[english, 1]]:.0%}."
    )
    table = pl.DataFrame({"noise": LEVELS, **dict(zip(v2.names, soon)), "mean": soon.mean(axis=0)})
    return Chapter(findings, {"figures2-4": table}, {"300 sentences": remark})
