"""How many steps it takes to have reached a goal with a given chance."""

import numpy as np

from triggerlab.markov.evolution import Evolution
from triggerlab.markov.graph import Components, reachable
from triggerlab.markov.reach import Reach
from triggerlab.markov.transitions import Transitions
from triggerlab.support.errors import TooLargeError

_TIE = 1e-14  # chances this close, relatively, are equal but for rounding
_SHARE_OF_ERROR = 1e-3  # of the chance to spare, that an approximate evolution may be off by


def steps_to_confidence(
    transitions: Transitions, components: Components, reach: Reach, confidence: float, start: np.ndarray | None
) -> int | None:
    """No move may leave the goal. Without a start, the chance must hold from every state."""
    chance = reach.probability.astype(float)
    sources = np.full(transitions.size, True) if start is None else start > 0
    doubt = 0 if reach.certain[sources].all() else _TIE * confidence
    never = 1 - chance if start is None else start @ (1 - chance)
    spare = (1 - confidence) - never  # which arrivals that are still to come may use up
    if np.min(spare) < -doubt or (confidence == 1 and doubt):
        return None
    on_the_way = reach.possible & ~reach.goal
    nothing_to_spare = sources & (spare <= doubt)
    in_a_cycle = (np.diff(components.bounds) > 1)[components.label]
    can_linger = (transitions.staying() > 0) | in_a_cycle
    if confidence and (reachable(transitions, nothing_to_spare) & on_the_way & can_linger).any():
        return None  # the chance only tends to the confidence
    to_come = Evolution(transitions, chance * on_the_way, forward=False, limit=np.zeros_like)
    allowed = np.maximum(spare, 0) * (1 + _TIE)

    def enough(steps: int) -> bool:
        late = to_come.at(steps)
        return bool(np.all((late if start is None else start @ late) <= allowed))

    if not confidence or enough(0):
        return 0
    most = 1
    while not enough(most):  # this ends: past 1e307 steps, `at` gives the limit of zero or refuses
        most *= 2
    too_few = most // 2
    while most - too_few > 1:
        middle = (too_few + most) // 2
        if enough(middle):
            most = middle
        else:
            too_few = middle
    at_stake = allowed if start is not None else allowed[on_the_way].min()
    if to_come.error > _SHARE_OF_ERROR * at_stake:
        raise TooLargeError(
            f"A confidence of {confidence:.15g} is too close to the chance of ever succeeding to be found on a chain "
            "this large and slow. Ask for a lower one."
        )
    return most
