"""`trace`: one learner, sentence by sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import numpy as np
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
from triggerlab.core.learner import Event
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, in_listed_space, numbers_covering
from triggerlab.learning import tracing
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, as_typed, unknown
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
        scenario, script = _read_script(scenario, texts)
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


def _read_script(scenario: Scenario, texts: Sequence[str]) -> tuple[Scenario, Array]:
    """The scenario in which the sentences of --hear are heard, and their numbers there."""
    if scenario.noise:
        raise TriggerlabError("--hear gives every sentence, so there is none for --noise to change. Leave one out.")
    if scenario.without:
        raise TriggerlabError("--hear gives every sentence, so there is none for --without to drop. Leave one out.")
    if scenario.later or (scenario.input is not None and scenario.target is not None):
        raise TriggerlabError("--hear gives every sentence, so none would come from --input. Leave one out.")
    forms = [form for text in texts for form in _forms_in(text, scenario.space)]
    space = scenario.space
    if has_diagrams(space):  # it numbers only the forms that may be heard
        scenario = replace(scenario, space=space.with_forms([*space.forms, *forms]))
    return scenario, np.array([scenario.space.form_numbers[form] for form in forms], np.int32)


def _forms_in(text: str, space: GrammarSpace) -> list[str]:
    """One form, or several with commas or semicolons between them."""
    if text.strip() in numbers_covering(space, [text.strip()]):
        return [text.strip()]
    forms = [" ".join(part.split()) for part in re.split(";" if ";" in text else ",", text)]
    known = numbers_covering(space, forms)
    for form in forms:
        if form not in known and has_diagrams(space):
            advice = f"`show {as_typed(space.name)} --grammar G --forms` lists those of a grammar."
            raise TriggerlabError(f"No grammar of {space.name} licenses {form!r}. {advice}")
        if form not in known:
            raise unknown(
                f"form of {space.name} that reads", form, known, f"`show {as_typed(space.name)} --forms` lists them."
            )
    return forms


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
        steps, is_scripted = self.steps.select(_COLUMNS), bool(self.scenario["hear"])
        return words.trace_blocks(self.followed, self.events, steps, self.seed, is_scripted=is_scripted)

    def plot(self, ax: Panels = None) -> "Figure":
        from triggerlab.commands.trace.figure import trace_figure

        return trace_figure(ax, self.followed, self.events)
