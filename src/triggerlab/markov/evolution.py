"""A vector after any number of steps: a distribution going forward, or a value for each state going backward.

Few steps are taken one by one, skipping those in which nothing moves. Many are taken by squaring a small matrix,
and by Krylov propagation of a large one.
"""

import math
from collections.abc import Callable

import numpy as np

from triggerlab.markov.krylov import STRETCH, Propagator, propagator
from triggerlab.markov.numbers import check_fraction_work, runner
from triggerlab.markov.subchains import MethodFailedError
from triggerlab.markov.transitions import Transitions, entries, staying_given
from triggerlab.support.arrays import is_exact
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import helper, kernel
from triggerlab.support.progress import measuring, tracked

_LARGEST_SQUARED = 1500
_MOST_STEPS = 1_000_000  # one by one, so that rounding stays under 1e-10
_MOST_WORK = 2e10  # transitions followed one by one
_STEPS_BEFORE_KRYLOV = 2048
_WORK_OF_KRYLOV = 1e9
_MOST_STRETCHES = 10  # of Krylov propagation, so that their errors stay under 1e-9 in all
_SETTLED = 1e-10
_APPROXIMATION = (_MOST_STRETCHES + 1) * _SETTLED
_WORK_OF_A_CALL = 10**8  # between two reports of progress

_FEWEST_TO_SKIP = 20  # steps
_MOST_RATE_TO_SKIP = 0.5
_NEGLIGIBLE = 1e-16  # of the least entry

_ALWAYS_SQUARED = 64  # states
_SLOW_BELOW = 1e-290  # arithmetic on numbers much smaller than this is very slow, so large matrices drop them
_UNCHANGED = 1e-14  # relatively, in every entry
_MOST_ENTRIES = 2.5e8  # in all the powers together: 2 GB


class Evolution:
    """`at` may be asked in increasing order, or as in a bisection. `limit` gives a vector's long-run average."""

    def __init__(
        self, transitions: Transitions, vector: np.ndarray, *, forward: bool, limit: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._transitions = transitions
        self._first = vector
        self._forward = forward
        self._limit_of = limit
        self._leaving = transitions.leaving()
        self._stay = staying_given(self._leaving)
        self._work = len(transitions.chances) + transitions.size  # of one step
        self._known = {0: vector}
        self._powers = _Powers(transitions)
        self._propagators: list[Propagator] = []
        self._can_propagate = True
        self._settled_at = math.inf

    def at(self, steps: int) -> np.ndarray:
        if steps > self._powers.most_steps:
            return self._past_underflow()
        begun = max(known for known in self._known if known <= steps)
        earlier = self._known[begun]
        vector = self._advance(earlier, begun, steps)
        self._known = {begun: earlier, steps: vector}
        if is_exact(vector):
            return vector
        if self._forward:
            return np.clip(vector, 0, 1)
        return np.clip(vector, self._first.min(), self._first.max())

    @property
    def error(self) -> float:
        """The most that an answer so far may be off by in a backward entry, apart from rounding."""
        is_approximate = bool(self._propagators) or self._settled_at < math.inf
        return _APPROXIMATION * float(abs(self._first).max()) if is_approximate else 0.0

    def _past_underflow(self) -> np.ndarray:
        """Over so many steps, paths too rare for floating point could matter, unless the chain has settled before."""
        most = self._powers.most_steps
        self._note_if_settled(self.at(most), most)
        if self._settled_at > most:
            raise TooLargeError(
                f"This chain has not settled after {most:.0e} steps, and floating point cannot follow it further. "
                "Ask for fewer steps or for the long run, or make the rarest transitions likelier."
            )
        return self._limit

    def _advance(self, vector: np.ndarray, begun: int, end: int) -> np.ndarray:
        steps = end - begun
        if is_exact(vector):
            steps_in_all = float(min(end, _MOST_WORK))
            check_fraction_work(
                self._transitions.chances, 2.0 * self._work * steps_in_all, steps_in_all, f"Step {end:,.15g}"
            )
            return self._take_steps(vector, steps)
        if len(vector) <= _LARGEST_SQUARED:
            if self._is_worth_squaring(steps):
                return self._powers.apply(vector, steps, forward=self._forward)
            return self._take_steps(vector, steps)
        if self._can_propagate and end > max(8 * _STEPS_BEFORE_KRYLOV, _WORK_OF_KRYLOV / self._work):
            try:
                return self._propagate_to(end)
            except MethodFailedError:
                self._can_propagate = False
        return self._step_until_settled(vector, begun, end)

    def _is_worth_squaring(self, steps: int) -> bool:
        size = self._transitions.size
        if size <= _ALWAYS_SQUARED or steps > _MOST_STEPS:
            return True
        squaring = self._powers.squarings_for(steps) * size**3 / 20  # matrix products are quick for their size
        applying = steps.bit_length() * size**2
        return squaring + applying < steps * self._work

    def _take_steps(self, vector: np.ndarray, steps: int) -> np.ndarray:
        step = runner(_step, vector, steps * self._work)
        calls = range(0, steps, _WORK_OF_A_CALL // self._work + 1)
        vector = vector.copy()
        for done in tracked(calls, len(calls), "Following the chain"):
            count = min(calls.step, steps - done)
            if not is_exact(vector) and count >= _FEWEST_TO_SKIP and 0 < self._rate <= _MOST_RATE_TO_SKIP:
                vector = self._skip_idle_steps(vector, count)
            else:
                step(self._transitions, self._stay, vector, count, self._forward)
        return vector

    def _skip_idle_steps(self, vector: np.ndarray, steps: int) -> np.ndarray:
        """Uniformization (Jensen 1953). If no state moves with a chance above r, a step is r of a step of a livelier
        chain, and 1 - r of staying. So the answer is a binomial mixture of that chain's vectors, with no subtraction.
        """
        lively = self._transitions._replace(chances=self._transitions.chances / self._rate)
        weights = _binomial(steps, self._rate)
        tails = np.cumsum(weights[::-1])[::-1]
        mix = _mix_steps.for_work(steps * self._rate * self._work)
        return mix(lively, 1 - self._leaving / self._rate, vector, weights, tails, self._forward)

    @cached_property
    def _rate(self) -> float:
        return float(self._leaving.max())

    def _step_until_settled(self, vector: np.ndarray, begun: int, end: int) -> np.ndarray:
        most = int(min(_MOST_STEPS, _MOST_WORK / self._work))
        # A job that is too long unless the chain settles gets only a short trial.
        trial = min(most, max(_STEPS_BEFORE_KRYLOV, most // 20))
        last = end if end <= most else trial
        with measuring("Following the chain", last - begun) as meter:
            while begun < last and begun < self._settled_at:
                steps = min(last - begun, max(begun, 64), 10 * _WORK_OF_A_CALL // self._work + 1)
                vector = self._take_steps(vector, steps)
                begun += steps
                meter.advance(steps)
                if (end - begun) * self._work > _WORK_OF_KRYLOV / 4:
                    self._note_if_settled(vector, begun)
        if begun < end < self._settled_at:
            raise TooLargeError(
                f"This chain of {len(vector):,} states has not settled, and cannot be followed exactly for "
                f"{end:,.15g} steps. Ask for at most {most:,}, or for the long run."
            )
        return vector if begun == end else self._limit

    def _propagate_to(self, steps: int) -> np.ndarray:
        reached = self._propagators[-1].end if self._propagators else _STEPS_BEFORE_KRYLOV
        stretches = math.ceil(math.log(steps / reached, STRETCH))
        with measuring("Following the chain", max(stretches, 1)) as meter:
            while reached < steps < self._settled_at:
                self._propagate_from(reached)
                reached *= STRETCH
                meter.advance()
        if steps >= self._settled_at:
            return self._limit
        return next(each for each in self._propagators if steps <= each.end).at(steps)

    def _propagate_from(self, begun: int) -> None:
        """Cover one more stretch of steps, unless the chain has settled."""
        if self._propagators:
            vector = self._propagators[-1].at(begun)
        else:
            vector = self._step_until_settled(self._first, 0, begun)
        self._note_if_settled(vector, begun)
        if begun >= self._settled_at:
            return
        if len(self._propagators) == _MOST_STRETCHES:
            raise MethodFailedError
        self._propagators.append(propagator(self._transitions, vector, begun, norm=self._norm, forward=self._forward))

    def _note_if_settled(self, vector: np.ndarray, steps: int) -> None:
        """No step takes a vector farther from its limit, so one that is there stays there."""
        if self._norm(vector - self._limit) <= _SETTLED:
            self._settled_at = min(self._settled_at, steps)

    def _norm(self, vector: np.ndarray) -> float:
        """The norm that no step increases, as a share of the first vector's."""
        measure = np.sum if self._forward else np.max
        return float(measure(abs(vector)) / (measure(abs(self._first)) or 1))

    @cached_property
    def _limit(self) -> np.ndarray:
        return self._limit_of(self._first)


def _binomial(count: int, chance: float) -> np.ndarray:
    """The chance of each number of successes, by ratios outward from the likeliest, so that none overflows."""
    successes, mode = np.arange(count), int((count + 1) * chance)
    ratios = (count - successes) / (successes + 1) * (chance / (1 - chance))
    with np.errstate(under="ignore"):
        weights = np.concatenate([np.cumprod(1 / ratios[:mode][::-1])[::-1], [1.0], np.cumprod(ratios[mode:])])
    return weights / math.fsum(weights)


@kernel
def _step(transitions: Transitions, stay: np.ndarray, vector: np.ndarray, steps: int, forward: bool) -> None:
    spare = vector.copy()
    for _ in range(steps):
        _step_once(transitions, stay, vector, spare, forward)


@kernel
def _mix_steps(
    transitions: Transitions,
    stay: np.ndarray,
    vector: np.ndarray,
    weights: np.ndarray,
    tails: np.ndarray,
    forward: bool,
) -> np.ndarray:
    """The sum of weights[k] times the vector after k steps, until the `tails` of the weights can change no entry."""
    total, spare = np.zeros(len(vector)), vector.copy()
    greatest = 0.0  # that any entry can become
    for entry in vector:
        greatest = greatest + abs(entry) if forward else max(greatest, abs(entry))
    for steps in range(len(weights)):
        if tails[steps] < _NEGLIGIBLE and _is_complete(total, vector, tails[steps] * greatest):
            break
        for state in range(len(vector)):
            total[state] += weights[steps] * vector[state]
        if steps + 1 == len(weights) or not tails[steps + 1]:
            break
        _step_once(transitions, stay, vector, spare, forward)
    return total


@helper
def _is_complete(total: np.ndarray, vector: np.ndarray, to_come: float) -> bool:
    """Whether even the least entry has all its digits. If a step has reached no new state, no later one will."""
    for state in range(len(total)):
        if to_come > _NEGLIGIBLE * abs(total[state]) and (total[state] or vector[state]):
            return False
    return True


@helper
def _step_once(
    transitions: Transitions, stay: np.ndarray, vector: np.ndarray, spare: np.ndarray, forward: bool
) -> None:
    offsets, destinations, chances = transitions.offsets, transitions.destinations, transitions.chances
    for state in range(len(stay)):
        spare[state] = stay[state] * vector[state]
    for state in range(len(stay)):
        share = vector[state]
        if not forward:
            total = spare[state]
            for entry in entries(offsets, state):
                total += chances[entry] * vector[np.uint32(destinations[entry])]
            spare[state] = total
        elif share:
            for entry in entries(offsets, state):
                spare[np.uint32(destinations[entry])] += share * chances[entry]
    for state in range(len(stay)):
        vector[state] = spare[state]


class _Powers:
    """The matrices of 1, 2, 4 ... steps, each made when it is first needed."""

    def __init__(self, transitions: Transitions) -> None:
        self._transitions = transitions
        self._powers: list[np.ndarray] = []
        self._converged = False
        is_small = transitions.size <= _ALWAYS_SQUARED
        self._least_entry = 0.0 if is_small else _SLOW_BELOW
        # A step may lose an entry too small to keep for each state. Over this many steps, that is under 1e-12 in all.
        self.most_steps = 10**307 if is_small else 10**274

    def squarings_for(self, steps: int) -> int:
        """How many more squarings these steps may need."""
        return 0 if self._converged else max(steps.bit_length() - len(self._powers), 0)

    def apply(self, vector: np.ndarray, steps: int, *, forward: bool) -> np.ndarray:
        squarings = self.squarings_for(steps)
        for _ in tracked(range(squarings), squarings, "Following the chain"):
            self._add_power()
            if self._converged:
                break
        last = len(self._powers) - 1
        for bit in range(steps.bit_length()):
            if steps >> bit & 1:
                power = self._powers[min(bit, last)]
                vector = vector @ power if forward else power @ vector
        return vector

    def _add_power(self) -> None:
        if not self._powers:
            self._powers.append(self._transitions.as_dense() + np.diag(self._transitions.staying()))
            return
        power = self._powers[-1]
        if len(self._powers) * power.size > _MOST_ENTRIES:
            raise TooLargeError(
                f"This chain of {len(power):,} states has not settled after 2^{len(self._powers) - 1} steps, and "
                "cannot be followed further. Ask for fewer steps, or for the long run."
            )
        square = power @ power
        # Left alone, the rounding in a row's sum would double with each squaring.
        square /= square.sum(axis=1, keepdims=True)
        square[square < self._least_entry] = 0
        # An exit still in use doubles its entry, however rare it is, so it is never taken for convergence.
        self._converged = bool((abs(square - power) <= _UNCHANGED * power).all())
        self._powers.append(square)
