"""Finite Markov chains, in floats or fractions. Nothing here knows about language."""

from triggerlab.markov.chain import MarkovChain
from triggerlab.markov.graph import Decomposition
from triggerlab.markov.moves import Moves
from triggerlab.markov.reach import Reach

__all__ = ["Decomposition", "MarkovChain", "Moves", "Reach"]
