"""One learner's history, from the driver's copies of its state on either side of each sentence."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from triggerlab.core.learner import Event, Learner, State, Step
from triggerlab.core.rule import Stop
from triggerlab.core.situation import Situation
from triggerlab.core.speech import scripted_speech
from triggerlab.learning.driver import Driver, driver_for
from triggerlab.learning.needs import check_needs
from triggerlab.learning.snapshots import each_state, states_in
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError
from triggerlab.support.parallel import interruptibly

MOST_SENTENCES = 100_000
MOST_THINNED_EVENTS = 1_000
_MOST_LETTERS = 25_000_000  # in the names of all the states
_EVENTS_AT_ONCE = 500


def trace(learner: Learner, situation: Situation, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
    """Run 0 of the stream `key`, until it stops or has heard `sentences`. Forms given in `hear` are all heard."""
    check_needs(learner, situation.space)
    if sentences > MOST_SENTENCES and not learner.thinned_trace:
        raise TooLargeError(f"A trace follows at most {MOST_SENTENCES:,} sentences. Use `simulate` for longer runs.")
    return interruptibly(lambda: _follow(learner, situation, key, sentences, hear))


def _follow(learner: Learner, situation: Situation, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
    if hear is None:
        driver = driver_for(learner, situation, sentences)
        speech, rule, length = driver.speech, driver.rule, _length(driver, key)
    else:
        speech = scripted_speech(hear)
        rule, length = learner.rule(situation, speech), len(hear)
    stride = -(-length // MOST_THINNED_EVENTS) if learner.thinned_trace else 1
    shown = np.append(np.arange(stride, length, stride), length)
    return list(_events(Driver(learner, situation, speech, rule, Stop.NEVER), key, shown))


def _length(driver: Driver, key: np.uint64) -> int:
    """How many sentences the run hears. A trace shows one, even if the learner has nothing to learn."""
    if driver.stop == Stop.NEVER:
        return driver.speech.sentences
    run = driver.begin(key, 0)
    driver.go_on(run, np.array([driver.speech.sentences]))
    return max(int(run.heard[0]), 1)


def _events(driver: Driver, key: np.uint64, shown: Array) -> Iterator[Event]:
    learner, situation = driver.learner, driver.situation
    run = driver.begin(key, 0)
    for first in range(0, len(shown), _EVENTS_AT_ONCE):
        sentences = shown[first : first + _EVENTS_AT_ONCE]
        checkpoints = np.union1d(sentences - 1, sentences)
        record, snapshots = driver.go_on(run, checkpoints, run.state._fields)
        states = each_state(snapshots, run.state)
        names = _names(driver, states, record.grammars[0])
        _check_size(learner, len(names[0]), len(shown))
        together = states_in(snapshots, run.state, np.s_[0, :])
        values = learner.values(situation, together)
        for sentence, place in zip(sentences.tolist(), checkpoints.searchsorted(sentences).tolist()):
            position = int(snapshots.forms[0, place])
            step = Step(sentence, position, states[place - 1], states[place], driver.rule, driver.speech)
            with np.errstate(over="ignore"):  # it may ask the space, whose bit tricks wrap round on purpose
                tried, why = learner.explain(situation, step)
            event = Event(
                sentence=sentence,
                heard=situation.space.spell_form(step.form),
                held=names[place - 1],
                tried=tried,
                kept=names[place],
                why=why or _plain_reason(names[place - 1], names[place]),
                success=bool(record.success[0, place]),
                values=_row(values, place),
            )
            is_last = sentence == shown[-1]
            yield replace(event, details=_row(learner.details(situation, together), place)) if is_last else event


def _names(driver: Driver, states: list[State], grammars: Array) -> list[str]:
    own = [driver.learner.state_name(driver.situation, state) for state in states]
    return [name or grammar for name, grammar in zip(own, driver.situation.names_of(grammars))]


def _check_size(learner: Learner, letters: int, events: int) -> None:
    if letters * events > _MOST_LETTERS:
        raise TooLargeError(
            f"A trace names every hypothesis at every sentence, so it can follow {learner.spec} "
            f"for at most {_MOST_LETTERS // letters:,}. Lower --sentences, or use `simulate`."
        )


def _row(columns: dict[str, Array], place: int) -> dict[str, float]:
    return {name: float(column[place]) for name, column in columns.items()}


def _plain_reason(held: str, kept: str) -> str:
    return "its grammar stays" if held == kept else "its grammar changes"
