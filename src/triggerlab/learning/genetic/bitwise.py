"""An acceleration for a pair of hypotheses in a space of binary parameters, a whole iteration at a time.

A setting is held as bits, so a mutation flips one and a crossover masks some. A score is drawn at once from its
binomial distribution. Nothing branches, since no processor could predict these choices.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.runs import Batch, Runs, Simulator
from triggerlab.grammars.capabilities import has_tableaux
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.genetic.chain import Breeding, score_chances
from triggerlab.learning.record import NOT_STOPPED, Record, record_for, runs_in
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.interrupts import check_flag
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import below, new_stream, open_stream, random_bits

_FEWEST_PARAMETERS = 4  # in a smaller space a run is over within a few iterations
_MOST_PARAMETERS = 20
_MOST_SAMPLE = 16
_ILLEGAL = -1
_ONE = 2**32  # a chance of 1, when a die is 32 random bits
_LEAST_CHANCE = 1e-3  # a smaller one would be rounded noticeably


class BitwiseTables(NamedTuple):
    parameters: int
    mutation: int  # these two chances are out of _ONE
    crossover: int
    per_parameter: float  # from a die that chose to mutate, to the parameter
    per_cut: float
    starts: Array  # settings
    grammar_of: Array  # for each setting
    score_bounds: Array  # grammars x sample: the score is how many of these a die reaches
    goal: Mask
    stops: bool

    def score(self, setting: int, die: int) -> int:
        grammar = np.uint32(self.grammar_of[np.uint64(setting)])
        score = 0
        for place in range(self.score_bounds.shape[1]):
            score += die >= self.score_bounds[grammar, place]
        return score

    def if_legal(self, setting: int, otherwise: int) -> int:
        return _either(self.grammar_of[np.uint64(setting)] != _ILLEGAL, setting, otherwise)

    def mutate(self, setting: int, die: int) -> int:
        parameter = min(int(die * self.per_parameter), self.parameters - 1)
        return self.if_legal(setting ^ (int(die < self.mutation) << parameter), setting)

    def tail_mask(self, die: int) -> int:
        length = 1 + min(int(die * self.per_cut), self.parameters - 2)
        return _either(die < self.crossover, (1 << length) - 1, 0)

    def is_successful(self, setting: int) -> bool:
        return self.goal[np.uint32(self.grammar_of[np.uint64(setting)])]


def bitwise_simulator(breeding: Breeding, scenario: ListedScenario) -> Simulator | None:
    if not _applies(breeding, scenario):
        return None
    tables = _tables(breeding, scenario)

    def simulate(batch: Batch) -> Runs:
        record = record_for(batch)
        _evolve.for_work(batch.count * (1.0 + batch.sentences) * 10)(tables, batch.key, batch.first, record)
        return runs_in(record, could_stop=tables.stops)

    return simulate


def _applies(breeding: Breeding, scenario: ListedScenario) -> bool:
    space = scenario.space
    binary = not has_tableaux(space) and all(len(space.parameters[each].values) == 2 for each in space.free_parameters)
    return (
        breeding.population == 2
        and breeding.sample <= _MOST_SAMPLE
        and all(chance == 0 or chance >= _LEAST_CHANCE for chance in (breeding.mutation, breeding.crossover))
        and binary
        and _FEWEST_PARAMETERS <= len(space.free_parameters) <= _MOST_PARAMETERS
        and not (space.genes.strings == SUSPENDED).any()
        and not scenario.later
    )


def _tables(breeding: Breeding, scenario: ListedScenario) -> BitwiseTables:
    count = len(scenario.space.free_parameters)
    settings = scenario.space.genes.strings @ (1 << np.arange(count)[::-1])
    grammar_of = np.full(2**count, _ILLEGAL, np.int32)
    grammar_of[settings] = np.arange(len(settings))
    mutation, crossover = round(breeding.mutation * _ONE), round(breeding.crossover * _ONE)
    bounds = score_chances(breeding.sample, scenario).cumsum(axis=1)[:, :-1]
    return BitwiseTables(
        parameters=count,
        mutation=mutation,
        crossover=crossover,
        per_parameter=count / max(mutation, 1),
        per_cut=(count - 1) / max(crossover, 1),
        starts=settings[scenario.starts].astype(np.int64),
        grammar_of=grammar_of,
        score_bounds=np.ascontiguousarray(np.rint(bounds * _ONE), np.int64),
        goal=scenario.goal,
        stops=scenario.stops_at_success,
    )


@kernel
def _evolve(tables: BitwiseTables, key: np.uint64, first: int, record: Record) -> None:
    stream, iteration = new_stream(), 2 * tables.score_bounds.shape[1]
    for run in range(len(record.stopped_at)):
        open_stream(stream, key, first + run)
        one = tables.starts[below(stream, len(tables.starts))]
        other = tables.starts[below(stream, len(tables.starts))]
        heard, stopped_at = 0, NOT_STOPPED
        for checkpoint in range(len(record.checkpoints)):
            until = record.checkpoints[checkpoint]
            while stopped_at == NOT_STOPPED and heard + iteration <= until:
                check_flag(record.stop_flag)
                one, other = _children(tables, one, other, stream)
                heard += iteration
                if tables.stops & tables.is_successful(one) & tables.is_successful(other):
                    stopped_at = heard
            converged = tables.is_successful(one) and tables.is_successful(other)
            held = other if tables.is_successful(one) and not converged else one
            record.grammars[run, checkpoint, 0] = tables.grammar_of[held]
            record.success[run, checkpoint] = converged
        record.stopped_at[run] = stopped_at


@inlined
def _children(tables: BitwiseTables, one: int, other: int, stream: Array) -> tuple[int, int]:
    die, second_die = _two_dice(stream)
    score = tables.score(one, die)
    total = score + tables.score(other, second_die)
    score, total = score + (total == 0), total + 2 * (total == 0)  # with no score at all, they are equally likely

    die, second_die = _two_dice(stream)
    mother = _either(die * total < score * _ONE, one, other)
    father = _either(second_die * total < score * _ONE, one, other)

    die, second_die = _two_dice(stream)
    mother = tables.mutate(mother, die)
    father = tables.mutate(father, second_die)

    swapped = (mother ^ father) & tables.tail_mask(_two_dice(stream)[0])
    return tables.if_legal(mother ^ swapped, mother), tables.if_legal(father ^ swapped, father)


@inlined
def _two_dice(stream: Array) -> tuple[int, int]:
    bits = random_bits(stream)
    return int(np.int64(bits >> np.uint64(32))), int(np.int64(bits & np.uint64(_ONE - 1)))


@inlined
def _either(condition: bool, yes: int, no: int) -> int:
    """By arithmetic, not by a branch."""
    return no ^ ((yes ^ no) & -int(condition))
