"""What the rules of all weight learners share: the first weights, the grammar that they hold, and when they stop."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from triggerlab.core.compiled import CompiledSpace
from triggerlab.core.rule import DONE, SAME
from triggerlab.learning.parameter_weights.child import Child
from triggerlab.learning.parameter_weights.choices import Choices
from triggerlab.learning.parameter_weights.draws import new_draw
from triggerlab.learning.parameter_weights.grammars import Grammars
from triggerlab.learning.parameter_weights.stopping import UNSET, Languages, has_changed, new_progress, note_changes
from triggerlab.support.arrays import Array
from triggerlab.support.streams import run_constant


class Update(Protocol):
    """A learner's own part: a NamedTuple of its settings and tables."""

    def learn(self, child: Child, form: int, stream: Array) -> bool:
        """Hear one form, and say whether any weight may have moved."""

    def new_workspace(self, choices: Choices) -> Any:
        """A NamedTuple of arrays for `child.workspace`, or () if it needs none. This one is not compiled."""


class WeightRule(NamedTuple):
    update: Update
    space: CompiledSpace
    choices: Choices
    grammars: Grammars
    languages: Languages
    first_weights: Array
    threshold: float
    may_stop: bool
    memory_size: int

    def hear(self, state: Child, form: int, heard: int, stream: Array) -> int:
        moved = self.update.learn(state, form, stream)
        if moved and has_changed(state.choices, state.progress, state.weights):
            return self.review(state, heard + 1)
        return SAME

    def begin(self, state: Child, stream: Array) -> int:
        self.reset(state, stream)
        return self.review(state, 0)

    def judge(self, state: Child, out: Array) -> bool:
        state.way_to_draw.find_held(state.choices, state.grammars, state.weights, state.tie_break, out)
        return state.space.succeeds(out)

    def reset(self, state: Child, stream: Array) -> None:
        for parameter in range(len(state.weights)):
            for value in range(state.weights.shape[1]):
                state.weights[parameter, value] = self.first_weights[parameter, value]
            state.set_at[parameter] = UNSET
            state.progress.set_to[parameter] = UNSET
            state.had[parameter] = parameter
            state.drawn[parameter] = 0
        for place in range(len(state.memory)):
            state.memory[place] = 0
        state.tie_break[0] = run_constant(stream)

    def review(self, state: Child, heard: int) -> int:
        """Note which parameters are set after this many sentences, and whether that is enough."""
        note_changes(state.choices, state.progress, state.weights, state.set_at, heard)
        state.finished[0] = self.may_stop and self.languages.leaves_one_language(state.choices, state.progress)
        return DONE if state.finished[0] else SAME

    def new_state(self) -> Child:
        parameters, width = len(self.first_weights), self.space.width
        return Child(
            weights=np.zeros(self.first_weights.shape),
            memory=np.zeros(self.memory_size),
            set_at=np.zeros(parameters, np.int64),
            finished=np.zeros(1, bool),
            drawn=np.zeros(parameters, np.int32),
            had=np.zeros(parameters, np.uint32),
            tie_break=np.zeros(1, np.uint64),
            tested=np.zeros(width, np.int32),
            space=self.space,
            choices=self.choices,
            grammars=self.grammars,
            progress=new_progress(self.choices, self.threshold, self.languages.nodes),
            way_to_draw=new_draw(self.choices, self.grammars),
            workspace=self.update.new_workspace(self.choices),
        )
