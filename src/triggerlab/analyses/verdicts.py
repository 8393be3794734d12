"""A verdict on one target, and the reasons for it. They are the same whichever algorithm finds them.

What only a list of the grammars can tell is None in a theory too large to list.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, TypeVar

from triggerlab.analyses.traps import Trap
from triggerlab.core.parameters import Parameter
from triggerlab.grammars.theory.conditions import GrammarSet, ParameterCondition, Setting, Test
from triggerlab.support.arrays import Number

Times: TypeAlias = Sequence[int | None]  # rising numbers of sentences, or just None for the long run
Set = TypeVar("Set", bound=GrammarSet)

LONG_RUN: Times = (None,)
FATES = ("success", "safe", "at risk", "doomed", "trap")
SUCCESS, SAFE, AT_RISK, DOOMED, TRAP = range(len(FATES))
FEW = 4  # how many starts are named, and how many conditions are given for a set of grammars


class Sampling(NamedTuple):
    """For a chance that cannot be had exactly."""

    runs: int = 1_000
    seed: int = 0


@dataclass(frozen=True)
class Chance:
    """It is exact if there were no `runs` and it has a `value`. With neither, `low` and `high` are certain bounds."""

    value: Number | None
    low: Number  # of a 95% interval
    high: Number
    runs: int = 0
    successes: int = 0
    undecided: int = 0  # runs whose fate was not found. `low` counts them as failures, and `high` as successes
    cut_off: int | None = None  # if the long run was asked for but is out of reach, it is after so many sentences

    @classmethod
    def exactly(cls, value: Number) -> "Chance":
        return cls(value, value, value)

    @property
    def is_exact(self) -> bool:
        return self.value is not None and not self.runs


class Family(NamedTuple):
    """All the grammars of some set that meet a condition."""

    condition: ParameterCondition
    values: dict[int, int]  # those that the condition asks for, by parameter
    size: int


@dataclass(frozen=True)
class TrapKind:
    """The traps of one kind."""

    nearest: Trap  # to the target
    grammars: int  # in all of them
    families: Sequence[tuple[Family, Trap]] = ()  # if they are not listed: a few large ones, each with its nearest


@dataclass(frozen=True)
class Reasons:
    model: Setting  # the target, or one best fit to the input
    forms: int  # how many are heard in the end
    traps: list[TrapKind]  # the kinds of which there are any
    # Single values, each of which dooms every start that has it, and how many starts have one of them.
    dooming_values: list[Family] = field(default_factory=list)
    doomed_by_values: int = 0
    # The same, but if the starts are not listed, a condition may be longer.
    doomed_families: list[Family] = field(default_factory=list)
    # The names of the starts that are DOOMED, and AT_RISK, if they are FEW.
    few_starts: dict[int, list[str]] = field(default_factory=dict)
    # For AT_RISK, SAFE and DOOMED, the nearest to the target that has somewhere to go.
    nearest_starts: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdict:
    """One target, over the scenario's starts. All but the `chances` is exact.

    Where a theory outgrows its diagrams, the starts and traps are not counted. It then has at most one trap, as proof.
    """

    learnable: bool | None  # None where the input keeps a successful learner from settling, or there is no proof
    chances: list[Chance]  # one a time
    starts: int
    doomed: int | None
    at_risk: int | None
    successful: int  # grammars
    traps: list[int]  # how many there are of each of `traps.KINDS`
    all_counted: bool = True  # if not, there may be more archipelagos
    can_waver: bool = False  # whether a chance is unknown because learners go in and out of success for ever
    caught: list[Number] | None = None  # the chance of ending in each kind of trap
    expected_sentences: list[Number | None] | None = None  # one a time, among the learners that ever succeed
    reasons: Reasons | None = None  # if they were found along the way. `learnability.explain` always has them

    @property
    def is_counted(self) -> bool:
        return self.doomed is not None

    @property
    def is_unsettled(self) -> bool:
        """Whether some learners can succeed, but the input keeps them from settling."""
        return self.learnable is None and self.is_counted and self.doomed != self.starts

    @property
    def certain(self) -> int | None:
        """How many starts are sure to succeed."""
        return None if self.doomed is None or self.at_risk is None else self.starts - self.doomed - self.at_risk

    @property
    def all_traps(self) -> int | None:
        return sum(self.traps) if self.is_counted else None


def dooming_values(
    parameters: Sequence[Parameter],
    starts: Set,
    doomed: Set,
    having: Callable[[int, int], Set],
    count: Callable[[Set], int],
) -> tuple[list[Family], int]:
    """A few values that doom every start that has them, the commonest first, and how many starts they doom.

    The sets of grammars may be masks or diagrams.
    """
    hopeful, candidates = starts & ~doomed, []
    for position, parameter in enumerate(parameters):
        for code in range(len(parameter.values)):
            holders = having(position, code)
            if not count(hopeful & holders):
                candidates.append((Family(Test(position, code), {position: code}, count(doomed & holders)), holders))

    chosen: list[Family] = []
    unexplained = doomed
    for family, holders in sorted(candidates, key=lambda each: -each[0].size):
        if len(chosen) < FEW and count(unexplained & holders):
            chosen.append(family)
            unexplained = unexplained & ~holders
    return chosen, count(doomed) - count(unexplained)
