"""Speech for a rule in plain Python, where drawing forms one at a time would take longer than learning from them."""

import numpy as np

from triggerlab.core.speech import Speech
from triggerlab.support.alias_tables import draw_many
from triggerlab.support.arrays import Array
from triggerlab.support.streams import run_constant

_BLOCK = 256


class PlainSpeech:
    """Forms are drawn in blocks. Each depends only on the run, the stage and the block's number."""

    def __init__(self, speech: Speech) -> None:
        self.ends = speech.ends.tolist()
        self._speech = speech
        self._stage = -1
        self._forms: list[int] = []

    def next_form(self, stage: int, heard: int, stream: Array) -> int:
        if self._speech.scripted:
            return heard
        block, place = divmod(heard, _BLOCK)
        if place == 0 or stage != self._stage:
            generator = np.random.default_rng([int(run_constant(stream)), block])
            self._forms = draw_many(self._speech.tables, stage, generator.random(_BLOCK)).tolist()
            self._stage = stage
        return self._forms[place]
