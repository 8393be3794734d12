"""How far an error moves a value. By default it falls as in Praat: through 1, 0.1, 0.01 and 0.001 in equal stages."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from triggerlab.support.arrays import Array

PlasticitySetting: TypeAlias = float | Literal["falling"]
PLASTICITY_MEANING = "how far an error moves a value; falling: 1, 0.1, 0.01 and 0.001, each for a quarter of the run"
PRAAT_SENTENCES = 400_000
_FALLING = (1.0, 0.1, 0.01, 0.001)


class Plasticity(NamedTuple):
    steps: Array  # one a stage
    stage_length: float

    def after(self, heard: int) -> float:
        return self.steps[min(int(heard / self.stage_length), len(self.steps) - 1)]


def steps_of(plasticity: PlasticitySetting) -> tuple[float, ...]:
    return _FALLING if plasticity == "falling" else (float(plasticity),)


def plasticity_over(sentences: int, plasticity: PlasticitySetting) -> Plasticity:
    steps = steps_of(plasticity)
    return Plasticity(np.array(steps), max(sentences, 1) / len(steps))
