"""A learner's rule: how it begins, what it does on hearing one form, and which grammar it holds.

A rule is a NamedTuple of settings and tables, which never change, with the four methods below. What does change is
its *state*, a NamedTuple of arrays. Numba compiles the methods as they stand, so they use loops and numbers,
and make no new arrays. All their chance comes from `stream`: see `support/streams.py`.
"""

from enum import IntEnum
from typing import Protocol, TypeVar

from triggerlab.support.arrays import Array

State = TypeVar("State")

# What `begin` and `hear` tell the driver.
SAME = 0  # there is nothing new to judge
CHANGED = 1  # the learner may now hold another grammar
DONE = 2  # by its own rule, it has finished learning
STUCK = 3  # no form that it may hear can change it again


class Stop(IntEnum):
    """What ends a run before its last sentence."""

    NEVER = 0
    AT_SUCCESS = 1
    WHEN_DONE = 2


class Rule(Protocol[State]):
    def new_state(self) -> State:
        """Empty arrays, for `begin` to fill. This one is not compiled."""

    def begin(self, state: State, stream: Array) -> int:
        """Set all of the state, which an earlier run may have used."""

    def hear(self, state: State, form: int, heard: int, stream: Array) -> int:
        """Learn from one form, after `heard` earlier sentences."""

    def judge(self, state: State, out: Array) -> bool:
        """Write the grammar that the learner holds to `out`, and say whether it succeeds. It changes nothing."""
