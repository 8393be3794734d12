"""From the options that commands share to the scenarios that they stand for."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

from triggerlab.commands.shared.loading import (
    InputLike,
    LearnerLike,
    Several,
    SpaceLike,
    load,
    load_input,
    load_learners,
    several,
)
from triggerlab.commands.shared.targets import chosen_targets
from triggerlab.core.environment import Input
from triggerlab.core.learner import Learner
from triggerlab.core.situation import STARTS
from triggerlab.domains.catalogue import SPACES
from triggerlab.learners.needs import check_needs
from triggerlab.spaces.kinds import as_listed
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.errors import TriggerlabError, counted, listing
from triggerlab.support.specs import read_count, read_share
from triggerlab.support.streams import fresh_seed
from triggerlab.views.document import percent

Targets: TypeAlias = Several[str | int] | None
Learners: TypeAlias = Several[LearnerLike]
Counts: TypeAlias = Several[int | str] | None


@dataclass(frozen=True, eq=False)
class Study:
    """Each target with each learner, the learners varying fastest."""

    space: Space | RankingSpace
    learners: list[Learner]
    scenarios: list[Any]  # ListedScenario; or RankingScenario, in a study that is only simulated
    chosen: bool  # whether the targets were asked for, or are just the default
    record: dict[str, Any]  # for Result.scenario
    notices: tuple[str, ...]

    @property
    def by_learner(self) -> list[list[Any]]:
        """Each learner's scenarios."""
        return [self.scenarios[position :: len(self.learners)] for position in range(len(self.learners))]

    def require_one_learner(self) -> None:
        if len(self.learners) > 1:
            raise TriggerlabError("This command follows one learner. Give --learner once.")

    @property
    def single(self) -> Any:
        """The one scenario, for commands that follow one learner to one target."""
        self.require_one_learner()
        if len(self.scenarios) > 1:
            example = self.scenarios[0].target_name
            raise TriggerlabError(f"This command needs exactly one target, as in --target {example!r}.")
        return self.scenarios[0]


def plan(
    space: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = "tla",
    start: str | int = "random",
    success: str = "language",
    noise: float | str = 0.0,
    noise_model: str = "speakers",
    input: InputLike | None = None,
    exact: bool = False,
    simulated: bool = False,
) -> Study:
    """Check and resolve the shared options. Only a `simulated` study may have rankings that are not listed."""
    loaded, heard, learners = load(space), load_input(input), load_learners(learner)
    names = [str(name) for name in several(target)]
    if heard is None and not names and isinstance(loaded, RankingSpace):
        heard = loaded.input
    start = str(start).strip()
    shared: dict[str, Any] = {
        "start": start.casefold() if start.casefold() in STARTS else start,
        "success": success.casefold(),
        "noise": read_share("--noise", noise),
        "noise_model": noise_model.casefold(),
        "input": heard,
    }
    columns = [_scenarios(loaded, each, names, shared, exact, simulated) for each in learners]
    record = {**space_record(loaded), "target": names or None, "learner": [each.spec for each in learners], **shared}
    return Study(
        space=loaded,
        learners=learners,
        scenarios=[scenario for row in zip(*columns, strict=True) for scenario in row],
        chosen=bool(names) or heard is not None,
        record={**record, "input": heard and heard.source, "exact": exact},
        notices=(*loaded.notices, *_idle_parameters(loaded), *(_input_notices(heard, loaded) if heard else ())),
    )


def space_record(space: Space | RankingSpace) -> dict[str, Any]:
    """For Result.scenario. A user's own space is recorded with the parameters that were read."""
    if type(space) is not Space or space.name.partition(":")[0] in SPACES:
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


def _scenarios(
    space: Space | RankingSpace,
    learner: Learner,
    names: list[str],
    shared: dict[str, Any],
    exact: bool,
    simulated: bool,
) -> list[Any]:
    check_needs(learner, space)
    if isinstance(space, Space):
        pass
    elif simulated and (learner.needs_tableaux or not space.can_be_listed):
        from triggerlab.spaces.rankings.scenario import RankingScenario

        targets = _targets(space, names, shared["input"])
        return [RankingScenario(space=space, target=target, learner=learner, **shared) for target in targets]
    else:
        space = as_listed(space)
    _check_start(space, shared["start"])
    targets = _targets(space, names, shared["input"])
    return [ListedScenario(space=space, target=target, learner=learner, exact=exact, **shared) for target in targets]


def _check_start(space: Space, start: str) -> None:
    try:
        if start not in STARTS:
            space.matching(start)
    except TriggerlabError as error:
        raise TriggerlabError(f"{error} A start may also be {listing(STARTS, last='or')}.") from error


def _targets(space: Space | RankingSpace, names: list[str], heard: Input | None) -> list[Any]:
    if heard is not None and not names:
        return [None]
    if chosen := chosen_targets(space, names):
        return chosen
    if isinstance(space, Space):
        return space.default_targets().tolist()
    return list(space.typology.samples)  # one ranking for each language


def _idle_parameters(space: Space | RankingSpace) -> list[str]:
    """A parameter with one value is probably a stray column, and would quietly change every time."""
    idle = [each.name for each in space.parameters if len(each.values) == 1] if isinstance(space, Space) else []
    if not idle:
        return []
    return [
        f"No two grammars of {space.name} differ in {listing(idle, last='or')}, but learners spend moves on every "
        "parameter. If it is a stray column, start its heading with #."
    ]


def _input_notices(heard: Input, space: Space | RankingSpace) -> tuple[str, ...]:
    notices = [heard.note] if heard.note else []
    if outside := heard.outside(space.form_numbers):
        commonest = [repr(form) for form in sorted(outside, key=lambda form: -outside[form])]
        notices.append(
            f"No grammar of {space.name} licenses {counted(len(outside), 'form')} in {heard.source} "
            f"({percent(sum(outside.values()) / sum(heard.weights.values()))} of what is heard): "
            f"{listing(commonest, most=4)}. Learners still hear them."
        )
    return tuple(notices)
