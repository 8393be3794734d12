"""The forms as lanes hear them. Those that act alike, in one stage of the input, are one class."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import distinct_rows
from triggerlab.core.environment import Environment
from triggerlab.core.situation import Situation
from triggerlab.support.alias_tables import alias_table
from triggerlab.support.arrays import Array, offsets_of
from triggerlab.support.streams import advance_lanes
from triggerlab.support.vectors import Generator, Vector, bits_of, choose, look_up, spread

CERTAIN = 2**30  # a chance of 1, as a whole number
ILLEGAL = -1  # in place of the chance that a setting licenses a form
BLOCK = 24  # so many parameters have a bit each in one int32


class FormClasses(NamedTuple):
    # An alias table for each stage, with a power of two of columns.
    column_bits: int  # 0 if each stage has just one class
    keep: Array
    classes: Array  # each column's own, and its alias's

    rates: Array  # the different rates at which weights move, apart from 0
    rates_vary: bool  # with the form or the parameter
    moving: Array  # rates x blocks x classes: a bit for each parameter that moves at that rate

    def draw_class(self, stage: Vector, generator: Generator) -> tuple[Vector, Generator]:
        if not self.column_bits:
            return stage, generator
        bits, generator = advance_lanes(generator)
        column = (stage << self.column_bits) + bits_of(bits >> (32 - self.column_bits))
        bits, generator = advance_lanes(generator)
        kept = bits_of(bits >> 2) < look_up(self.keep, column)
        return look_up(self.classes, choose(kept, column * 2, column * 2 + 1)), generator

    def parameters_moving(self, which_rate: int, block: int, form_class: Vector) -> Vector:
        return look_up(self.moving[which_rate, block], form_class) if self.rates_vary else spread(np.int32(-1))


def classify_forms(situation: Situation, rates: Array, licensers: Array | None = None) -> tuple[FormClasses, Array]:
    """Also gives each form's class. The forms of a class have the same `rates`, and the same `licensers` if given."""
    stages = [heard for _, heard in situation.schedule]
    offsets = offsets_of(np.array([len(heard.forms) for heard in stages]))
    stage_of = np.repeat(np.arange(len(stages)), np.diff(offsets))
    rates_vary = bool((rates != rates[0, 0]).any())
    traits = [stage_of, *([] if licensers is None else [licensers]), *(rates.T if rates_vary else [])]
    _, class_of = distinct_rows(np.column_stack(traits))
    _, examples = np.unique(class_of, return_index=True)

    counts = np.bincount(stage_of[examples])
    column_bits = int(counts.max()).bit_length() if counts.max() > 1 else 0
    keep, classes = [], []
    for heard, own, first, count in zip(stages, np.split(class_of, offsets[1:-1]), offsets_of(counts), counts):
        table = alias_table(np.bincount(own - first, heard.chances, minlength=2**column_bits))
        keep.append(as_whole_chances(table.keep.clip(max=1)))
        classes.append(first + np.column_stack([np.arange(2**column_bits), table.alias]).clip(max=count - 1))

    different = np.setdiff1d(rates[examples], [0])
    forms = FormClasses(
        column_bits=column_bits,
        keep=np.concatenate(keep),
        classes=np.concatenate(classes).astype(np.int32).ravel(),
        rates=different.astype(np.float32),
        rates_vary=rates_vary,
        moving=_bits_by_block(different[:, None, None] == rates[examples].T),
    )
    return forms, class_of


def class_environments(situation: Situation, class_of: Array) -> list[Environment]:
    """For each class, its forms with their shares of it."""
    stages = [heard for _, heard in situation.schedule]
    if class_of.max() + 1 == len(stages):
        return stages
    forms = np.concatenate([heard.forms for heard in stages])
    chances = np.concatenate([heard.chances for heard in stages])
    members = np.split(np.argsort(class_of, kind="stable"), np.bincount(class_of).cumsum()[:-1])
    return [Environment(forms[own], chances[own] / chances[own].sum()) for own in members]


def as_whole_chances(chances: Array) -> Array:
    return np.rint(chances * CERTAIN).astype(np.int32)


def _bits_by_block(flags: Array) -> Array:
    """From a flag for each parameter along the second axis, to a number for each block."""
    places = np.arange(flags.shape[1])
    return np.add.reduceat(flags << places[:, None] % BLOCK, places[::BLOCK], axis=1).astype(np.int32, order="C")
