"""How many steps it takes to have reached a goal with a given chance."""

from itertools import count

import numpy as np

from triggerlab.markov.evolution import Evolution
from triggerlab.markov.graph import Components, reachable
from triggerlab.markov.reach import Reach
from triggerlab.markov.transitions import Transitions

_TIE = 1e-14  # chances this close, relatively, are equal but for rounding


def steps_to_confidence(
    transitions: Transitions, components: Components, reach: Reach, confidence: float, start: np.ndarray | None
) -> int | None:
    """No move may leave the goal. Without a start, the chance must hold from every state."""
    chance, sources = reach.probability.astype(float), np.full(transitions.size, True) if start is None else start > 0
    doubt = 0 if reach.certain[sources].all() else _TIE * confidence
    # The chance to spare, which arrivals that are still to come may use up.
    spare = (1 - confidence) - (1 - chance if start is None else start @ (1 - chance))
    if np.min(spare) < -doubt or (confidence == 1 and doubt):
        return None
    on_the_way, tight = reach.possible & ~reach.goal, sources & (spare <= doubt)
    can_linger = (transitions.staying() > 0) | (np.diff(components.bounds) > 1)[components.label]
    if confidence and (reachable(transitions, tight) & on_the_way & can_linger).any():
        return None  # the chance only tends to the confidence
    to_come = Evolution(transitions, chance * on_the_way, forward=False, limit=np.zeros_like)

    def enough(steps: int) -> bool:
        late = to_come.at(steps)
        return bool(np.all((late if start is None else start @ late) <= np.maximum(spare, 0) * (1 + _TIE)))

    if not confidence or enough(0):
        return 0
    most = next(1 << bit for bit in count() if enough(1 << bit))
    too_few = most // 2
    while most - too_few > 1:
        middle = (too_few + most) // 2
        too_few, most = (too_few, middle) if enough(middle) else (middle, most)
    return most
