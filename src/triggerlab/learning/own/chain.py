"""From a researcher's rule to branches, by asking it about every state that can arise and every form heard."""

import threading
import weakref
from collections.abc import Hashable
from copy import copy
from functools import partial

import numpy as np
from scipy.sparse import csc_array

from triggerlab.core.branches import Branches
from triggerlab.core.differences import NOTHING
from triggerlab.core.process import Process, States
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.needs import check_chain_size
from triggerlab.learning.own.answers import Answer, CheckedRule, Definition, spell_state
from triggerlab.support.arrays import Array, offsets_of, rows_of, spans

MOST_QUESTIONS = 3_000_000  # states x forms heard
MOST_FURTHER_STATES = 20_000  # beyond the one that each grammar begins in
MOST_MOVES = 20_000_000
_MOST_REMEMBERED = 50_000_000
_FORMS_TO_SCOUT = 8
_UNASKED = -1

_lock = threading.Lock()
_known: dict[int, "_Answers"] = {}


def rule_process(rule: Definition, scenario: ListedScenario, questions: int | None = None) -> Process:
    """`questions` lowers the limit on pairs of a state and a form."""
    most = MOST_QUESTIONS if questions is None else min(questions, MOST_QUESTIONS)
    with _lock:
        states, branches = _answers_of(rule, scenario).tabulate(scenario.environment.forms, most)
    return Process(states=states, chain=branches.chain(scenario.environment), branches=branches)


def _answers_of(rule: Definition, scenario: ListedScenario) -> "_Answers":
    """They last as long as their learner object, which need not be hashable. Each command has its own."""
    known = _known.get(id(rule))
    if known is None:
        weakref.finalize(rule, _known.pop, id(rule), None)
    if known is None or (known.checked.space, known.checked.exact) != (scenario.space, scenario.exact):
        known = _known[id(rule)] = _Answers(CheckedRule(copy(rule), scenario.space, exact=scenario.exact))
    return known


class _Answers:
    """A rule's answers so far, which other targets and noise levels reuse. States and answers are numbered."""

    def __init__(self, checked: CheckedRule[Space]) -> None:
        self.checked = checked
        self._clear()

    def _clear(self) -> None:
        self.states: list[Hashable] = [self.checked.begin(grammar) for grammar in range(len(self.checked.space))]
        self.numbers = {state: number for number, state in enumerate(self.states)}
        self.answers: dict[Answer, int] = {}
        self.moves: list[tuple[list[int], list[float]]] = []  # each answer's next states and chances
        self.by_form: dict[int, Array] = {}  # for each form, each state's answer
        self.last: tuple[Array, States, Branches] | None = None

    def tabulate(self, forms: Array, most: int) -> tuple[States, Branches]:
        if self.last is None or not np.array_equal(self.last[0], forms) or len(self.last[1]) * len(forms) > most:
            if len(self.by_form) * len(self.states) > _MOST_REMEMBERED:
                self._clear()
            # A few forms lead to most states, so a chain that is too large is found out early.
            self._explore(forms[:: 1 + len(forms) // _FORMS_TO_SCOUT].tolist(), len(forms), most)
            reached = self._explore(forms.tolist(), len(forms), most)
            self.last = forms, self._states(reached), self._branches(reached, forms)
        return self.last[1:]

    def _explore(self, forms: list[int], heard: int, most: int) -> list[int]:
        """The states that these forms can lead to: the first ones, and then the rest in a fixed order."""
        grammars = len(self.checked.space)
        check_size = partial(check_chain_size, self.checked.rule.spec, self.checked.space)
        frontier = list(range(grammars))
        reached, moves = set(frontier), 0
        while frontier:
            further, questions = len(reached) - grammars, len(reached) * heard
            check_size(further, MOST_FURTHER_STATES, "states beyond its first ones")
            check_size(questions, most, "pairs of a state and a form")
            found: set[int] = set()
            for form in forms:
                for answer in self._answers(frontier, form):
                    found.update(self.moves[answer][0])
                    moves += len(self.moves[answer][0])
                check_size(moves, MOST_MOVES, "moves")
            frontier = list(found - reached)
            reached |= found
        further_states = sorted(reached - set(range(grammars)), key=lambda state: self.checked.rank(self.states[state]))
        return [*range(grammars), *further_states]

    def _answers(self, states: list[int], form: int) -> list[int]:
        column = self.by_form.get(form, np.zeros(0, np.int32))
        if len(column) < len(self.states):
            room = max(len(self.states) - len(column), len(column) // 2)
            column = self.by_form[form] = np.append(column, np.full(room, _UNASKED, np.int32))
        answers = column[states].tolist()
        for position, state in enumerate(states):
            if answers[position] == _UNASKED:
                answers[position] = column[state] = self._number(self.checked.ask(self.states[state], form))
        return answers

    def _number(self, answer: Answer) -> int:
        if answer not in self.answers:
            for state, _ in answer:
                if state not in self.numbers:
                    self.checked.grammar(state)  # refuses a state that holds no grammar
                    self.numbers[state] = len(self.states)
                    self.states.append(state)
            self.answers[answer] = len(self.moves)
            self.moves.append(([self.numbers[state] for state, _ in answer], [chance for _, chance in answer]))
        return self.answers[answer]

    def _states(self, reached: list[int]) -> States:
        states, grammars = [self.states[state] for state in reached], len(self.checked.space)
        if len(states) == grammars:
            return States.of_grammars(grammars)
        return States(
            holds=np.array([[self.checked.grammar(state)] for state in states]),
            initial=np.arange(len(states)) < grammars,
            label=lambda state: spell_state(states[state]),
        )

    def _branches(self, reached: list[int], forms: Array) -> Branches:
        """One branch for each source, destination and chance, open to the forms that give just that."""
        used, cells = np.unique([self.by_form[form][reached] for form in forms.tolist()], return_inverse=True)
        moves, cells = [self.moves[answer] for answer in used.tolist()], cells.ravel()
        place = np.empty(len(self.states), np.int64)
        place[reached] = np.arange(len(reached))
        destinations = place[np.concatenate([to for to, _ in moves])]
        chances, chance_of = np.unique(np.concatenate([chance for _, chance in moves]), return_inverse=True)

        move, gathered = spans(offsets_of(np.array([len(to) for to, _ in moves])), cells)
        form, source = np.divmod(rows_of(gathered), len(reached))
        leaves = destinations[move] != source
        shape = len(reached), len(reached), len(chances)
        keys = np.ravel_multi_index((source[leaves], destinations[move[leaves]], chance_of[move[leaves]]), shape)
        keys, branch = np.unique(keys, return_inverse=True)
        source, to, chance = np.unravel_index(keys, shape)
        members = np.ones(len(branch), bool), (branch.astype(np.int32), forms[form[leaves]].astype(np.int32))
        return Branches.gathered(
            len(reached),
            source=source,
            chance=chances[chance],
            accepts=np.arange(len(keys)),
            rejects=np.full(len(keys), NOTHING),
            to=to,
            sets=csc_array(members, shape=(len(keys), self.checked.space.outside + 1)),
        )
