"""The online learner for Maximum Entropy grammars, as in Praat.

The learner draws its own candidate with a chance proportional to exp(-penalty), and on an error it follows the
perceptron rule. Where structure is not hidden, that is stochastic gradient ascent on the log-likelihood.
"""

from dataclasses import dataclass

from triggerlab.core.settings import setting
from triggerlab.learning.hg import Hg
from triggerlab.learning.rankings.learner import NOISE_MEANING


@dataclass(frozen=True, kw_only=True)
class Maxent(Hg):
    """Draw a candidate by its MaxEnt probability; on an error, move each weight by the difference in violations."""

    name = "maxent"
    source = "Maximum Entropy grammar, as in Praat"
    draws = True

    noise: float = setting(0.0, NOISE_MEANING)
    negative: bool = setting(True, "no: a weight below 0 counts as 0")
