"""From the options that commands share to a grid of scenarios."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from numbers import Integral
from typing import Any, Generic, Literal, TypeAlias, TypeVar, Unpack, overload

import numpy as np
import polars as pl

from triggerlab.analyses.many_scenarios import refuse_if_long
from triggerlab.analyses.work import work_of
from triggerlab.commands.shared.conditions import (
    NOISE,
    Condition,
    Vary,
    condition_columns,
    learner_titles,
    read_conditions,
    varied_values,
)
from triggerlab.commands.shared.inputs import (
    Schedule,
    Source,
    as_said_by,
    input_notices,
    owners,
    read_sources,
    read_speakers,
    schedules_for,
)
from triggerlab.commands.shared.loading import SpaceLike, load, load_learners, several
from triggerlab.commands.shared.scenario_options import DEFAULTS, ScenarioOptions
from triggerlab.commands.shared.scenario_options import Counts as Counts
from triggerlab.commands.shared.scenario_options import Learners as Learners
from triggerlab.commands.shared.scenario_options import Targets as Targets
from triggerlab.commands.shared.targets import chosen_targets, grammar_text, refuse_clash, target_names
from triggerlab.core.environment import Input
from triggerlab.core.learner import Learner
from triggerlab.core.parameters import default_values
from triggerlab.core.scenario import Scenario
from triggerlab.core.situation import STARTS
from triggerlab.core.space import Grammar, GrammarSpace
from triggerlab.domains.catalogue import SPACES
from triggerlab.grammars.capabilities import has_diagrams, has_parameters, has_rules, has_tableaux, is_listed
from triggerlab.grammars.kinds import as_listed, default_targets, scenario_type
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.named_parses import with_named_parses
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.grammars.unshown import as_shown_by
from triggerlab.learning.needs import check_needs
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.support.specs import read_count, read_share
from triggerlab.support.streams import fresh_seed
from triggerlab.views.labels import Labels, given_names, labels_of
from triggerlab.views.wording import start_phrase

Kind = TypeVar("Kind", bound=Scenario, covariant=True)
Answer = TypeVar("Answer")
_Row: TypeAlias = tuple[Grammar | None, str, Schedule]


@dataclass(frozen=True, eq=False)
class Study(Generic[Kind]):
    """A grid of scenarios, with a row for each target and a column for each condition.

    A condition is a learner, at one combination of whatever varies.
    """

    space: GrammarSpace
    learners: list[Learner]  # as they were given
    conditions: list[Condition]
    grid: Sequence[Sequence[Kind]]
    chosen: bool  # whether the targets were asked for, or are just the default
    record: dict[str, Any]  # for Result.scenario
    notices: tuple[str, ...]

    @cached_property
    def targets(self) -> list[str]:
        return [row[0].target_name for row in self.grid]

    @cached_property
    def grammar_labels(self) -> Labels:
        return replace(labels_of([row[0] for row in self.grid]), learners=learner_titles(self.learners))

    @cached_property
    def varied(self) -> dict[str, list[object]]:
        """Each name that varies, with its values."""
        return varied_values(self.conditions)

    @cached_property
    def scenarios(self) -> list[Kind]:
        """Row by row. A stored simulation numbers its scenarios in this order."""
        return [scenario for row in self.grid for scenario in row]

    @property
    def columns(self) -> list[list[Kind]]:
        """Each condition's scenarios."""
        return self.by_condition(self.scenarios)

    def by_condition(self, answers: Iterable[Answer]) -> list[list[Answer]]:
        """Answers in the order of `scenarios`, as a list for each condition."""
        columns: dict[Condition, list[Answer]] = {condition: [] for condition in self.conditions}
        for condition, answer in zip(self.condition_of, answers, strict=True):
            columns[condition].append(answer)
        return list(columns.values())

    @cached_property
    def condition_of(self) -> list[Condition]:
        """Each scenario's condition."""
        return [condition for _ in self.grid for condition in self.conditions]

    def labels(self, taken: Iterable[str] = ()) -> pl.DataFrame:
        """A row a scenario: its target, learner and varied values. The table's other columns are `taken`."""
        conditions = condition_columns(self.conditions, ["target", "label", *taken])
        row, column = np.indices((len(self.targets), len(self.conditions))).reshape(2, -1)
        return pl.DataFrame({"target": self.targets})[row].hstack(conditions[column])

    def require_one_learner(self) -> None:
        if len(self.learners) > 1:
            raise TriggerlabError("This command follows one learner. Give --learner once.")

    @property
    def single(self) -> Kind:
        """The one scenario, for commands that follow one learner to one target."""
        self.require_one_learner()
        if len(self.targets) > 1:
            raise TriggerlabError(
                f'This command needs exactly one target, as in --target "{self.grammar_labels.typed(self.targets[0])}".'
            )
        return self.scenarios[0]


@overload
def plan(
    space: SpaceLike, *, exact: bool = ..., vary: Vary = ..., **options: Unpack[ScenarioOptions]
) -> Study[ListedScenario]: ...
@overload
def plan(
    space: SpaceLike, *, simulated: Literal[True], vary: Vary = ..., **options: Unpack[ScenarioOptions]
) -> Study[Scenario]: ...
def plan(
    space: SpaceLike,
    *,
    exact: bool = False,
    simulated: bool = False,
    vary: Vary = None,
    **options: Unpack[ScenarioOptions],
) -> Study[Scenario]:
    """Check and resolve the shared options. Only a `simulated` study may have grammars that are not listed."""
    given = DEFAULTS | options
    loaded = load(space)
    learners = load_learners(given["learner"])
    sources = read_sources(given["input"], loaded)
    if sources and all(source.heard.vocabulary for source in sources):
        loaded = as_shown_by(loaded, sources[0].heard.vocabulary)
    names = target_names(given["target"]) or owners(sources)
    if not names and (own := _own_input(loaded)) and not _opens_with_input(sources):
        sources.insert(0, Source(own))
    if has_tableaux(loaded) and any(source.heard.parses for source in sources):
        loaded, sources = _hearing_parses(loaded, sources)
    speakers_in = cache(partial(read_speakers, given["without"]))
    sources = as_said_by(speakers := speakers_in(loaded), sources)
    noise = read_share("--noise", given["noise"])
    conditions = read_conditions(learners, noise, vary)
    shared: dict[str, Any] = {
        "start": _read_start(given["start"]),
        "success": given["success"].casefold(),
        "noise": noise,
        "noise_model": given["noise_model"].casefold(),
    }

    if shared["start"] in STARTS:
        refuse_clash(loaded, shared["start"], f"--start {shared['start']} means {start_phrase(shared['start'])}")
    if shared["start"] == "defaults" and not (has_parameters(loaded) and default_values(loaded.parameters)):
        raise TriggerlabError(
            f"No parameter of {loaded.name} has a default. Give --start the values themselves or, in a theory file, "
            "end a parameter's line with a default, as in `; default no`."
        )

    columns = []
    rows_in = cache(partial(_rows, names=names, sources=sources))
    for condition in conditions:
        check_needs(condition.learner, loaded)
        served = loaded if simulated and _needs_no_list(loaded, condition.learner) else as_listed(loaded)
        columns.append(_scenarios(served, condition, rows_in(served), shared | {"without": speakers_in(served)}, exact))

    record = {**space_record(loaded), "target": names or None, "learner": [each.spec for each in learners], **shared}
    record |= {"input": _input_record(columns[0], sources), "exact": exact}
    if speakers:
        record["without"] = list(speakers.symbols)
    if varied := varied_values(conditions):
        record["vary"] = varied
    notices = [*loaded.notices, *_idle_parameters(loaded), *input_notices(sources, loaded)]
    notices += dict.fromkeys(notice for column in columns for notice in column[0].noise_notices)
    if speakers:
        notices.append(f"All that is heard is {speakers.phrase}. The grammars and their languages stay whole.")
    if len(sources) > 1 or any(source.first_sentence > 1 for source in sources):
        notices.append(_hearing_notice(record["input"]))
    return Study(
        space=loaded,
        learners=learners,
        conditions=conditions,
        grid=list(zip(*columns, strict=True)),
        chosen=bool(names) or _opens_with_input(sources),
        record=record,
        notices=tuple(notices),
    )


def plan_for_verdicts(
    space: SpaceLike,
    *,
    exact: bool = False,
    vary: Vary = None,
    time: int | None = None,
    **options: Unpack[ScenarioOptions],
) -> Study[Scenario]:
    """As `plan`, for `analyses.learnability`: a theory too large to list stays as it is, and any other space is listed.

    Unless the targets were chosen, it is refused if solving them all up to that `time` would take long.
    """
    loaded = load(space)
    if has_diagrams(loaded):
        return plan(loaded, simulated=True, vary=vary, **options)
    study = plan(loaded, exact=exact, vary=vary, **options)
    if not study.chosen:
        refuse_if_long(study.scenarios, partial(work_of, after=time))
    return study


def space_record(space: GrammarSpace) -> dict[str, Any]:
    """For Result.scenario. A user's own table is recorded with the columns that were read as parameters."""
    is_built_in = space.name.partition(":")[0] in SPACES
    if is_built_in or has_tableaux(space) or has_rules(space) or not has_parameters(space):
        return {"space": space.name}
    return {"space": space.name, "parameters": [parameter.name for parameter in space.parameters]}


def sentence_counts(after: Counts) -> list[int]:
    """The values of --after, rising and without repeats."""
    return sorted({read_count("--after", count) for count in several(after)})


def chosen_seed(seed: int | None) -> int:
    """The seed that was given, as a plain int, or else a fresh one."""
    if seed is None:
        return fresh_seed()
    if not isinstance(seed, Integral):
        raise TriggerlabError(f"The seed must be an integer, not {seed!r}.")
    return int(seed)


def seed_notice(seed: int) -> tuple[str, ...]:
    return (f"The seed was {seed}; --seed {seed} repeats this result.",)


def one_count(after: Counts) -> int:
    """The value of --after, for commands that take just one."""
    counts = sentence_counts(after)
    if len(counts) != 1:
        raise TriggerlabError("This command takes one number of sentences. Give --after once.")
    return counts[0]


def _own_input(space: GrammarSpace) -> Input | None:
    """The frequencies that a file of tableaux came with."""
    return space.rankings.input if has_tableaux(space) and not is_listed(space) else None


def _hearing_parses(space: Any, sources: list[Source]) -> tuple[Any, list[Source]]:
    """A space of rankings, listed or not, with a form for each parse that the sources tell apart."""
    rankings, inputs = with_named_parses(space.rankings, [source.heard for source in sources])
    sources = [replace(source, heard=heard) for source, heard in zip(sources, inputs)]
    return as_listed(rankings) if is_listed(space) else rankings, sources


def _read_start(start: str | int) -> str:
    text = grammar_text(start).strip()
    return text.casefold() if text.casefold() in STARTS else text


def _needs_no_list(space: GrammarSpace, learner: Learner) -> bool:
    """Whether a simulation takes the space as it is. Otherwise its grammars are listed first, which is quicker."""
    return not space.can_be_listed or (learner.needs_tableaux and not is_listed(space))


def _scenarios(
    space: GrammarSpace, condition: Condition, rows: Sequence[_Row], shared: dict[str, Any], exact: bool
) -> list[Scenario]:
    """One condition's scenario for each target."""
    choices = {**shared, "space": space, "learner": condition.learner, "noise": condition.noise}
    if NOISE in condition.varied:
        choices["stopping"] = False  # under noise no learner stops, and a curve must keep to one rule
    if is_listed(space):
        choices["exact"] = exact
    if condition.learner.starts_from_grammar and (is_listed(space) or has_diagrams(space)):
        _check_start(space, shared["start"], condition.learner)
    kind = scenario_type(space)
    return [
        kind(target=target, given_name=name, input=heard.input, later=heard.later, **choices)
        for target, name, heard in rows
    ]


def _check_start(space: Space | TheorySpace, start: str, learner: Learner) -> None:
    try:
        if start not in STARTS:
            space.matching(start)
    except TriggerlabError as error:
        if "=" in start and ":" in start:
            raise TriggerlabError(
                f"{learner.spec} starts from one grammar, and has no weights for --start {start} to share out. "
                "Leave out the shares, and every run begins with those values."
            ) from error
        raise TriggerlabError(f"{error} A start may also be {listing(STARTS, last='or')}.") from error


def _rows(space: GrammarSpace, names: list[str], sources: Sequence[Source]) -> list[_Row]:
    """Each target, with the name that was given for it and what its learners hear."""
    targets: Sequence[Grammar | None] = [None]
    if names or not _opens_with_input(sources):
        targets = chosen_targets(space, names) or default_targets(space)
    else:
        refuse_clash(space, "input", "results call the target that when it is the best fit to an --input")
    given: dict[Grammar | None, str] = {space.find(text): text for text in given_names(space, names).values()}
    called = [given.get(target, "") for target in targets]
    return list(zip(targets, called, schedules_for(targets, sources, space)))


def _opens_with_input(sources: Sequence[Source]) -> bool:
    return any(source.first_sentence == 1 for source in sources)


def _input_record(scenarios: Sequence[Scenario], sources: Sequence[Source]) -> str | dict[str, str] | None:
    """What is heard, in words: for each target that has an input, if they differ."""
    if not owners(sources):
        return Schedule(scenarios[0].input, scenarios[0].later).phrase if sources else None
    return {each.target_name: Schedule(each.input, each.later).phrase for each in scenarios if each.input or each.later}


def _hearing_notice(heard: str | dict[str, str]) -> str:
    if isinstance(heard, str):
        return f"Learners hear {heard}."
    return " ".join(f"Learners of {target} hear {phrase}." for target, phrase in heard.items())


def _idle_parameters(space: GrammarSpace) -> list[str]:
    """A parameter with one value is probably a stray column."""
    parameters = space.parameters if has_parameters(space) else ()
    idle = [each.name for each in parameters if len(each.values) == 1]
    if not idle:
        return []
    return [
        f"No two grammars of {space.name} differ in {listing(idle, last='or')}. "
        "If it is a stray column, start its heading with #."
    ]
