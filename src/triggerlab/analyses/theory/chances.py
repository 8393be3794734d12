"""The chance of success in a theory too large to list. Starts whose fate is known are counted, and the rest sampled.

The long run depends only on where a learner goes next, and not on how long it waits. So a sampled learner hears only
the forms that could move it, in their usual proportions, and a form that is heard once in a billion costs no more
than a common one.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.theory.outcomes import DistantOutcomes, NeighbourOutcomes, Outcomes
from triggerlab.analyses.verdicts import Chance
from triggerlab.core.diagram import Diagram
from triggerlab.core.learner import State
from triggerlab.core.rule import SAME, Rule
from triggerlab.core.runs import Batch
from triggerlab.core.speech import Speech, drawn_speech
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.grammars.theory.sets.flat import flattened, members_among, set_contains
from triggerlab.learning.driver import simulator_for
from triggerlab.simulation.tallies import wilson
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.progress import tracked
from triggerlab.support.streams import new_stream, open_stream, stream_key, uniform

MOST_RUNS = 1_000_000
MOST_SENTENCES = 10**10  # that are heard one by one, over all runs: some minutes
MOST_STEPS_A_RUN = 1_000_000  # a step is a proposal, or a look at one form's licensers
MOST_UNDECIDED = 0.01  # of the runs. Past this there are bounds, and no estimate
_PILOT_RUNS = 16
_RUNS_A_BLOCK = 256
_USUAL_MOVES = 20
_FAILURES_KEPT = 1_000


class TooManySentencesError(TooLargeError):
    """The learners to be sampled would hear too much, however small the diagrams are."""


def exact_chance(share: Fraction) -> Chance:
    return Chance.exactly(_rounded(share))


def sampled_chance(sure: Fraction, unsure: Fraction, runs: int, successes: int, undecided: int = 0) -> Chance:
    """A share of the starts is `sure` to succeed, and the runs are from the share that is `unsure`."""
    low, _ = wilson(successes, runs)
    _, high = wilson(successes + undecided, runs)
    rates = Fraction(successes, runs), Fraction(float(low)), Fraction(float(high))
    value, least, most = (_rounded(sure + unsure * rate) for rate in rates)
    return Chance(value if undecided <= MOST_UNDECIDED * runs else None, least, most, runs, successes, undecided)


def _rounded(share: Fraction) -> float:
    """It is 1 only if it is, however few of very many starts fail."""
    return float(share) if share == 1 else min(float(share), math.nextafter(1, 0))


@within_node_limit
def long_run_chance(outcomes: Outcomes, runs: int, seed: int) -> Chance:
    sets = outcomes.sets
    if outcomes.scenario.start == "worst":
        return _from_worst_start(outcomes, outcomes.doomed, outcomes.certain)
    sure, unsure = _share(outcomes, outcomes.certain), _share(outcomes, outcomes.at_risk)
    if not unsure:
        return exact_chance(sure)
    if isinstance(outcomes, DistantOutcomes):  # each grammar that licenses all the input is as likely an end
        return exact_chance(sure + unsure * Fraction(sets.count(outcomes.must_succeed), sets.count(outcomes.absorbing)))
    assert isinstance(outcomes, NeighbourOutcomes)

    jump_chain = _JumpChain(outcomes, runs, _key(outcomes.scenario, seed))
    ends = [jump_chain.ends(range(min(runs, _PILOT_RUNS)))]
    if (~members_among(sets, jump_chain.known, ends[0])).sum() > _PILOT_RUNS / 4:  # the rest would take long, in vain
        return Chance(None, _rounded(sure), _rounded(sure + unsure))
    firsts = range(_PILOT_RUNS, runs, _RUNS_A_BLOCK)
    for first in tracked(firsts, len(firsts), "Sampling"):
        ends.append(jump_chain.ends(range(first, min(first + _RUNS_A_BLOCK, runs))))
    successes = int(members_among(sets, outcomes.must_succeed, np.concatenate(ends)).sum())
    failures = int(members_among(sets, outcomes.cannot_succeed, np.concatenate(ends)).sum())
    return sampled_chance(sure, unsure, runs, successes, undecided=runs - successes - failures)


@within_node_limit
def chances_after(outcomes: Outcomes, times: list[int], runs: int, seed: int) -> list[Chance]:
    """The chance of holding a successful grammar after each of some rising numbers of sentences."""
    scenario, sets, goal = outcomes.with_all_stages, outcomes.sets, outcomes.scenario.goal
    never = sets.nothing if scenario.later else outcomes.cannot_succeed  # a freeze only takes moves away
    always = goal if outcomes.settles and not scenario.later else sets.nothing
    if scenario.start == "worst":
        return [_from_worst_start(outcomes, never, always)] * len(times)
    unknown = outcomes.starts & ~never & ~always
    sure, unsure = _share(outcomes, always), _share(outcomes, unknown)
    if not unsure:
        return [exact_chance(sure)] * len(times)

    part = replace(scenario, stopping=outcomes.settles).running(starts=unknown, until=goal)
    successes, _ = _simulate(part, times, runs, seed)
    return [sampled_chance(sure, unsure, runs, each) for each in successes]


@within_node_limit
def simulated_chances(
    scenario: TheoryScenario, times: list[int], runs: int, seed: int
) -> tuple[list[Chance], list[Setting]]:
    """The same where no start's fate is known, with the last grammars of the learners that fail."""
    last = scenario.at_last_stage()
    everyone = replace(scenario, stopping=last.clean).running(starts=last.starts, until=last.goal)
    successes, failures = _simulate(everyone, times, runs, seed)
    return [sampled_chance(Fraction(0), Fraction(1), runs, each) for each in successes], failures


def _simulate(scenario: TheoryScenario, times: list[int], runs: int, seed: int) -> tuple[list[int], list[Setting]]:
    """How many learners succeed at each time, and where the first of the others end."""
    _check_length(runs, times[-1], "Lower --after or --runs.")
    simulate, key = simulator_for(scenario.learner, scenario, times[-1]), _key(scenario, seed)
    successes = np.zeros(len(times), np.int64)
    failures: list[Setting] = []
    firsts = range(0, runs, _RUNS_A_BLOCK)
    for first in tracked(firsts, len(firsts), "Sampling"):
        count = min(_RUNS_A_BLOCK, runs - first)
        ended = simulate(Batch(key=key, first=first, count=count, sentences=times[-1], checkpoints=np.array(times)))
        successes += ended.success_at.sum(axis=0)
        failures += map(tuple, ended.final[~ended.success][: _FAILURES_KEPT - len(failures)].tolist())
    return successes.tolist(), failures


def _share(outcomes: Outcomes, grammars: Grammars) -> Fraction:
    """Of the starts."""
    return Fraction(outcomes.sets.count(outcomes.starts & grammars), outcomes.sets.count(outcomes.starts))


def _key(scenario: TheoryScenario, seed: int) -> np.uint64:
    return stream_key(seed, scenario.target_name, scenario.learner.stream_name)


def _from_worst_start(outcomes: Outcomes, failing: Grammars, succeeding: Grammars) -> Chance:
    if failing.satisfiable():
        return exact_chance(Fraction(0))
    if succeeding == outcomes.sets.legal:
        return exact_chance(Fraction(1))
    raise no_worst_start(outcomes.scenario)


def no_worst_start(scenario: TheoryScenario) -> TriggerlabError:
    return TriggerlabError(
        f"No start is known to fail for {scenario.target_name}, and {scenario.space.name} has too many to sample each "
        "and find the worst. Use --start random or --start farthest."
    )


def _check_length(runs: int, sentences: int, advice: str) -> None:
    if runs * sentences > MOST_SENTENCES:
        raise TooManySentencesError(
            f"{runs:,} runs of {sentences:,} sentences are past the limit of {MOST_SENTENCES:,} sentences. {advice}"
        )


class _Triggers(NamedTuple):
    """The forms heard in the end. One stands for all that have the same licensers."""

    movers: Diagram  # for each, the grammars that it could move
    forms: Array  # positions in the speech
    chances: Array


class _JumpChain:
    """Follows learners from the starts at risk, until they hold a grammar whose fate is known."""

    def __init__(self, outcomes: NeighbourOutcomes, runs: int, key: np.uint64) -> None:
        self.outcomes, self.key = outcomes, key
        self.early = sum(phase.sentences for phase in outcomes.phases)
        _check_length(runs, self.early, "Let the input change sooner, or lower --runs.")
        self.known = outcomes.must_succeed | outcomes.cannot_succeed | outcomes.oscillating
        part = outcomes.with_all_stages.running(starts=outcomes.at_risk, until=self.known)
        self.speech = drawn_speech(part.schedule, self.early)
        self.rule = part.learner.rule(part, self.speech)
        self.triggers = self._triggers()
        self.follow = _follow.for_work(runs * (self.early + _USUAL_MOVES * len(self.triggers.forms)) * part.width)

    def ends(self, runs: range) -> Array:
        """The last grammar of each of these runs. Its fate is not `known` if the run went on too long."""
        ends = np.zeros((len(runs), self.outcomes.scenario.width), np.int32)
        learner = self.rule, self.rule.new_state(), new_stream()
        totals = np.zeros(len(self.triggers.forms))
        self.follow(*learner, self.speech, self.early, self.triggers, totals, self.key, runs.start, ends)
        return ends

    def _triggers(self) -> _Triggers:
        scenario = self.outcomes.scenario
        last_stage = scenario.signal.forms
        first_position = len(self.speech.forms) - len(last_stage)
        position_of = {each: first_position + place for place, each in enumerate(scenario.licensers(last_stage))}
        return _Triggers(
            movers=flattened(self.outcomes.sets, self.outcomes.moves.moved_by_each()),
            forms=np.array([position_of[each] for each in scenario.heard], np.int64),
            chances=np.array(list(scenario.heard.values())),
        )


@kernel
def _follow(
    rule: Rule[State],
    state: State,
    stream: Array,
    speech: Speech,
    early: int,
    triggers: _Triggers,
    totals: Array,
    key: np.uint64,
    first: int,
    ends: Array,
) -> None:
    """Every one of the `early` sentences is heard, since a freeze or an input lasts for a number of them."""
    for row in range(len(ends)):
        open_stream(stream, key, first + row)
        rule.begin(state, stream)
        stage = 0
        for heard in range(early):
            while speech.ends[stage] <= heard:
                stage += 1
            rule.hear(state, speech.next_form(stage, heard, stream), heard, stream)

        steps = 0
        while not rule.judge(state, ends[row]) and steps < MOST_STEPS_A_RUN:
            _add_up(triggers, ends[row], totals)
            steps += len(totals)
            has_moved = False
            while not has_moved and steps < MOST_STEPS_A_RUN:
                has_moved = rule.hear(state, _draw_form(triggers, totals, stream), early, stream) != SAME
                steps += 1


@inlined
def _add_up(triggers: _Triggers, grammar: Array, totals: Array) -> None:
    """The running total of the chances of the forms that could move a grammar."""
    total = 0.0
    for form in range(len(totals)):
        if set_contains(triggers.movers, form, grammar):
            total += triggers.chances[form]
        totals[form] = total


@inlined
def _draw_form(triggers: _Triggers, totals: Array, stream: Array) -> int:
    """The first form whose running total is above a uniform spot, by bisection."""
    spot = uniform(stream) * totals[-1]
    low, high = 0, len(totals) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if spot < totals[middle] else (middle + 1, high)
    return triggers.forms[low]
