"""Finite Markov chains, in floats or fractions. Nothing here knows about language."""

from triggerlab.markov.chain import MarkovChain
from triggerlab.markov.graph import Decomposition
from triggerlab.markov.reach import Reach
from triggerlab.markov.transitions import Transitions

__all__ = ["Decomposition", "MarkovChain", "Reach", "Transitions"]
