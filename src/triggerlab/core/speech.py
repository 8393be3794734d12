"""The sentences of one run: drawn from an input that may change with time, or given in advance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.core.environment import Environment
from triggerlab.support.alias_tables import AliasTables, alias_table, alias_tables, draw
from triggerlab.support.arrays import Array, offsets_of

_FOR_EVER = 2**63 - 1


class Speech(NamedTuple):
    """A rule hears a form as its position in `forms`, where each stage of the input has its own stretch."""

    forms: Array
    sentences: int  # how many a run hears, unless it stops
    tables: AliasTables  # one for each stage
    ends: Array  # how many sentences have been heard when each stage ends
    scripted: bool  # whether the forms are heard in turn, and not drawn

    def next_form(self, stage: int, heard: int, stream: Array) -> int:
        return heard if self.scripted else draw(self.tables, stage, stream)


def drawn_speech(schedule: Sequence[tuple[int, Environment]], sentences: int) -> Speech:
    beginnings, environments = zip(*schedule)
    ends = np.array([*beginnings[1:], _FOR_EVER], np.int64)
    if len(environments) == 1:
        [only] = environments
        return Speech(np.asarray(only.forms, np.int32), sentences, alias_table(only.chances), ends, False)
    forms = np.concatenate([each.forms for each in environments]).astype(np.int32)
    offsets = offsets_of(np.array([len(each.forms) for each in environments]))
    tables = alias_tables(offsets, np.concatenate([each.chances for each in environments]))
    return Speech(forms, sentences, tables, ends, False)


def scripted_speech(forms: Array) -> Speech:
    return Speech(np.array(forms, np.int32), len(forms), alias_table(np.ones(1)), np.array([_FOR_EVER]), True)
