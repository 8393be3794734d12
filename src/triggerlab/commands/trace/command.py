"""`trace`: one learner, sentence by sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import polars as pl

from triggerlab.analyses.outcomes import with_worst_start
from triggerlab.commands.shared.inputs import check_all_heard
from triggerlab.commands.shared.loading import Several, SpaceLike, several
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.study import chosen_seed, plan, seed_notice
from triggerlab.commands.trace import words
from triggerlab.commands.trace.script import scripted
from triggerlab.core.learner import Event
from triggerlab.core.scenario import Scenario
from triggerlab.learners import tracing
from triggerlab.spaces.capabilities import in_listed_space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.specs import read_count
from triggerlab.support.streams import stream_key
from triggerlab.views.document import Block
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_SENTENCES = 1_000
_COLUMNS = ("sentence", "heard", "held", "tried", "kept", "success", "why")

EXAMPLES = (
    "trace v2 --target L5 --seed 1",
    'trace v2 --target L5 --start L1 --hear "S V O" --hear "Adv S V"',
    "trace v2 --target german --learner variational --plot weights.png",
)
OPTIONS = {
    "hear": option(list[str], "FORM", "The sentences to hear, in order: repeat it, or put commas between them."),
    "sentences": option(str, "M", "The most sentences to follow: 1,000, or a slow learner's own default."),
}


@command(OPTIONS)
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
    texts = [str(text) for text in several(hear)]
    study = plan(space, simulated=True, **options)
    scenario, script = study.single, None
    if texts:
        scenario, script = scripted(scenario, texts)
    count = _sentence_count(scenario, sentences, script)
    if in_listed_space(scenario) and scenario.learner.starts_from_grammar:
        scenario = with_worst_start(scenario)
    elif scenario.start == "worst" and scenario.learner.starts_from_grammar:
        raise TriggerlabError("Finding the worst start needs an exact chain. Use --start farthest, or a grammar.")
    used = chosen_seed(seed)
    key = stream_key(used, scenario.target_name, scenario.learner.stream_name)
    return Trace(
        followed=scenario,
        events=tracing.trace(scenario.learner, scenario, key, count, script),
        scenario={**study.record, "hear": texts or None, "sentences": count},
        seed=used,
        labels=study.grammar_labels,
        notices=(*study.notices, *(seed_notice(used) if seed is None else ())),
    )


def _sentence_count(scenario: Scenario, asked: int | str | None, script: Array | None) -> int:
    learner = scenario.learner
    limit = None if asked is None else read_count("--sentences", asked, least=1)
    if script is not None:
        if limit is not None and limit < len(script):
            raise TriggerlabError(
                f"--hear gives {len(script):,} sentences, and --sentences {limit} would drop some. Leave out "
                "--sentences, or give fewer to --hear."
            )
        return len(script)
    last_change = max((before for before, _ in scenario.later), default=0)
    if limit is None:
        return max(learner.default_sentences if learner.thinned_trace else DEFAULT_SENTENCES, 2 * last_change)
    check_all_heard(last_change, limit)
    return limit


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Trace(Result):
    followed: Scenario
    events: list[Event]

    @cached_property
    def steps(self) -> pl.DataFrame:
        """A row an event, with a column for each weight or ranking value."""
        columns = {name: [getattr(event, name) for event in self.events] for name in _COLUMNS}
        for name in self.events[0].values:
            columns[f"{self.followed.learner.value_name} {name}"] = [event.values[name] for event in self.events]
        return pl.DataFrame(columns).with_columns(pl.col("tried").replace("", None))

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.steps

    def blocks(self) -> list[Block]:
        return words.trace_blocks(self.followed, self.events, self.steps.select(_COLUMNS), self.seed)

    def plot(self, ax: Panels = None) -> "Figure":
        from triggerlab.commands.trace.figure import trace_figure

        return trace_figure(ax, self.followed, self.events)
