"""The variational learner (Yang 2002), by default with reward only, as in Sakas, Yang and Berwick (2017).

On hearing a form, it draws a grammar by its weights. If that grammar licenses the form, the drawn values are rewarded.
If not, they may be penalised.
"""

from typing import NamedTuple

from triggerlab.learning.parameter_weights.child import Child
from triggerlab.learning.parameter_weights.choices import Choices
from triggerlab.support.arrays import Array
from triggerlab.support.vectors import Vector, choose

LEAD = 0  # where the child's memory keeps its successes less its failures


class VariationalUpdate(NamedTuple):
    rates: Array  # forms x parameters
    penalty: bool
    batch: int

    def learn(self, child: Child, form: int, stream: Array) -> bool:
        child.draw_setting(stream)
        outcome = 1 if child.licenses(child.drawn, form) else -1
        child.memory[LEAD], rewarded, penalised = self.count_toward_batch(child.memory[LEAD], outcome)
        if rewarded:
            for parameter, value in enumerate(child.drawn):
                child.move_toward(parameter, value, self.rates[form, parameter])
        if penalised:
            for parameter, value in enumerate(child.drawn):
                child.move_away(parameter, value, self.rates[form, parameter])
        return rewarded or penalised

    def count_toward_batch(self, lead: Vector, outcome: Vector) -> tuple[Vector, Vector, Vector]:
        """Add 1 for a success or -1 for a failure. It gives the new lead, and whether a reward or a penalty is due.

        It takes numbers for one run, or vectors for several.
        """
        lead = lead + outcome
        ahead, behind = lead == self.batch, lead == -self.batch
        return choose((ahead | behind) ^ True, lead, 0), ahead, behind & self.penalty

    def new_workspace(self, choices: Choices) -> tuple[()]:
        return ()
