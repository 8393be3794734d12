"""A finite learner in an environment: a Markov chain whose states hold grammars."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from triggerlab.core.branches import Branches
from triggerlab.core.environment import Environment
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Array, Mask


@dataclass(frozen=True, eq=False, kw_only=True)
class States:
    holds: Array  # states x hypotheses: the grammars that each state holds
    initial: Mask | None = None  # where a learner may begin: one state for each row of `holds`; all, if None
    needs_all: bool = False  # whether success needs every hypothesis to succeed, or any one
    label: Callable[[int], str] | None = None  # names for states that the grammars held do not tell apart
    state_of: Array | None = None  # if grammars that act alike are lumped: each one's state, which `holds` the first

    @classmethod
    def of_grammars(cls, count: int) -> "States":
        return cls(holds=np.arange(count)[:, None])

    def __len__(self) -> int:
        return len(self.holds)

    @property
    def are_grammars(self) -> bool:
        """Whether state g is just grammar g."""
        return self.holds.shape[1] == 1 and self.initial is None and self.state_of is None

    def succeeding(self, goal: Mask) -> Mask:
        if self.are_grammars:
            return goal
        return goal[self.holds].sum(axis=1) >= (self.holds.shape[1] if self.needs_all else 1)

    def beginning(self, start: Array) -> Array:
        """The distribution over states when each hypothesis is drawn from `start`; or, for a mask, its support."""
        if self.are_grammars:
            return start
        if self.state_of is not None:
            return np.bincount(self.state_of, start, len(self)).astype(start.dtype)
        drawn = start[self.holds].prod(axis=1, dtype=start.dtype)
        return drawn if self.initial is None else drawn * self.initial

    def beginnings(self) -> tuple[Array, Array]:
        """Each row of hypotheses that a learner may begin with, and its state."""
        if self.state_of is not None:
            return np.arange(len(self.state_of))[:, None], self.state_of
        states = np.arange(len(self)) if self.initial is None else np.flatnonzero(self.initial)
        return self.holds[states], states

    def entries(self) -> Array:
        """For each grammar, the state of a learner that starts with it as every hypothesis."""
        held, states = self.beginnings()
        alike = (held == held[:, :1]).all(axis=1)
        return states[alike][np.argsort(held[alike, 0])]

    def outcomes(self, goal: Mask) -> Array:
        """The one grammar that each state ends up speaking: its first that agrees with the verdict on the state."""
        if self.holds.shape[1] == 1:
            return self.holds[:, 0]
        agrees = goal[self.holds] == self.succeeding(goal)[:, None]
        return self.holds[np.arange(len(self)), agrees.argmax(axis=1)]


@dataclass(frozen=True, eq=False)
class Phase:
    """Some steps that follow another chain than the later ones do."""

    chain: MarkovChain
    steps: int
    judged: bool = True  # whether a success counts before they are over
    branches: Branches | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Process:
    states: States
    chain: MarkovChain
    initial_phase: Phase | None = None
    sentences_a_step: int = 1
    branches: Branches | None = None  # what `chain` was built from, if the learner hears one form a step
    # If it hears several: the chain of a step whose sentences come from these environments in turn.
    chain_hearing: Callable[[Sequence[Environment]], MarkovChain] | None = None
