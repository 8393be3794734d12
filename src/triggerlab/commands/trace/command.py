"""`trace`: one learner, sentence by sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl

from triggerlab.analyses.outcomes import SolvedChain, with_worst_start
from triggerlab.analyses.setting_order import setting_order
from triggerlab.commands.shared.loading import Several, SpaceLike, several
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.study import chosen_seed, plan, seed_notice
from triggerlab.commands.trace import words as view
from triggerlab.core.learner import Event
from triggerlab.learners import tracing
from triggerlab.learners.tla.learner import Tla
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, unknown
from triggerlab.support.specs import read_count
from triggerlab.support.streams import stream_key
from triggerlab.views.document import Block, Note

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_SENTENCES = 1_000
MOST_SENTENCES = 100_000
_COLUMNS = ("sentence", "heard", "held", "tried", "kept", "success", "why")


@command
def trace(
    space: SpaceLike,
    *,
    hear: Several[str] | None = None,
    sentences: int | str | None = None,
    seed: int | None = None,
    **options: Unpack[ScenarioOptions],
) -> "Trace":
    """Follow one simulated learner: what it heard, tried and kept at each sentence, and why.

    `hear` gives the sentences in order. Without it they are drawn, until the learner stops or has heard `sentences`.
    """
    study = plan(space, simulated=True, **options)
    scenario, texts = study.single, several(hear)
    script = _read_forms(scenario.space, texts) if texts else None
    if script is not None and scenario.noise:
        raise TriggerlabError("--hear gives every sentence, so there is none for --noise to change. Leave one out.")
    count = _sentence_count(scenario, sentences, script)
    if scenario.learner.starts_from_grammar:
        scenario = with_worst_start(scenario)
    used = chosen_seed(seed)
    key = stream_key(used, scenario.target_name, scenario.learner.stream_name)
    return Trace(
        followed=scenario,
        events=tracing.trace(scenario.learner, scenario, key, count, script),
        scenario={**study.record, "hear": texts or None, "sentences": count},
        seed=used,
        notices=(*study.notices, *(seed_notice(used) if seed is None else ())),
    )


def _read_forms(space: Any, texts: list[str]) -> Array:
    """Each text is one form, or several with commas or semicolons between them."""
    forms = []
    for text in map(str, texts):
        parts = [text] if text.strip() in space.form_numbers else re.split(";" if ";" in text else ",", text)
        for part in map(str.strip, parts):
            if part not in space.form_numbers:
                advice = f"`show {space.name} --forms` lists them."
                raise unknown(f"form of {space.name} that reads", part, space.form_numbers, advice)
            forms.append(space.form_numbers[part])
    return np.array(forms, np.int32)


def _sentence_count(scenario: Any, asked: int | str | None, script: Array | None) -> int:
    thinned = scenario.learner.thinned_trace
    if asked is not None:
        count = read_count("--sentences", asked, least=1)
        count = count if script is None else min(count, len(script))
    elif script is not None:
        count = len(script)
    else:
        count = scenario.learner.default_sentences if thinned else DEFAULT_SENTENCES
    if count > MOST_SENTENCES and not thinned:
        raise TooLargeError(f"A trace follows at most {MOST_SENTENCES:,} sentences. Use `simulate` for longer runs.")
    return count


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Trace(Result):
    followed: Any  # a ListedScenario or RankingScenario
    events: list[Event]

    @cached_property
    def steps(self) -> pl.DataFrame:
        """A row an event, with a column for each weight or ranking value."""
        columns = {name: [getattr(event, name) for event in self.events] for name in _COLUMNS}
        for name in self.events[0].values:
            columns[f"{self._value_name} {name}"] = [event.values[name] for event in self.events]
        return pl.DataFrame(columns).with_columns(pl.col("tried").replace("", None))

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.steps

    def blocks(self) -> list[Block]:
        last = self.events[-1]
        blocks: list[Block] = [view.verdict(self.followed, self.events, doomed=self._doomed)]
        blocks += view.history(self.steps.select(_COLUMNS))
        if last.values:
            final = np.array([self.followed.space.find(last.kept)])
            details = {name: np.array([number]) for name, number in last.details.items()}
            blocks += view.final_values(last, self._value_name, setting_order(self.followed, final, details))
        heard = counted(last.sentence, "sentence")
        return [*blocks, Note(f"One simulated learner, over {heard}, with seed {self.seed}. `simulate` runs many.")]

    def plot(self) -> "Figure":
        from triggerlab.commands.trace.figure import trace_figure

        return trace_figure(self.followed, self.events, self._value_name)

    @property
    def _value_name(self) -> str:
        return self.followed.learner.value_name

    @cached_property
    def _doomed(self) -> bool:
        """Whether a plain TLA has been left with no way to succeed."""
        scenario, learner, last = self.followed, self.followed.learner, self.events[-1]
        if last.success or not isinstance(scenario, ListedScenario) or scenario.noise or not isinstance(learner, Tla):
            return False
        if not learner.plain or learner.propose != "neighbour":
            return False
        solution = SolvedChain(scenario)
        return not solution.chain.can_reach(solution.goal)[scenario.space.find(last.kept)]
