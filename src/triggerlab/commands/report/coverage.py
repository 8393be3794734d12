"""What a report covers: which targets get detail, which are only summarised, and the commands that repeat it."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from triggerlab.analyses.outcomes import is_solvable
from triggerlab.analyses.work import A_SECOND, work_of
from triggerlab.commands.shared.loading import LearnerLike, SpaceLike, load, load_learners, load_listed, several
from triggerlab.commands.shared.scenario_options import DEFAULTS
from triggerlab.commands.shared.study import Learners, Targets, plan
from triggerlab.commands.shared.targets import EVERY_TARGET, chosen_targets, target_names
from triggerlab.core.learner import Learner
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import Grammar
from triggerlab.grammars.capabilities import has_diagrams, has_tableaux, in_listed_space
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.learning.catalogue import RANKING_RIVALS, RIVALS, THEORY_RIVALS
from triggerlab.support.arrays import evenly_spaced
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.parallel import Pool
from triggerlab.views.labels import Labels, labels_in

MOST_DETAILED = 64
_MOST_DETAILED_UNASKED = 48
_FEW = 8
_FEW_IN_A_THEORY = 4
_MOST_SUMMARY_WORK = 40 * A_SECOND
_MOST_DETAIL_WORK = 0.2 * A_SECOND  # to solve them once; detail takes many times that
_EXPANDED = re.compile(r'[$`"!]|\\(\\|$)')


@dataclass(frozen=True, eq=False, kw_only=True)
class Coverage:
    """The learner that the page follows is the first of `learners`."""

    loaded: Space | RankingSpace | TheorySpace
    space: Space | TheorySpace  # the same, but listed if it can be
    learners: list[Learner]
    success: str
    without: list[str]
    seed: int
    pool: Pool
    labels: Labels
    typed_space: SpaceLike
    typed_learners: list[LearnerLike]

    detailed: Sequence[Scenario]
    summarised: Sequence[Scenario]  # those and, if it is quick enough, all the other targets
    targets: list[str] | None  # those in detail, as the commands take them
    summarised_targets: list[str] | None
    work: float = 0  # of solving one target's chain

    @property
    def is_listed(self) -> bool:
        return self.space.can_be_listed

    @property
    def listed(self) -> Space:
        return as_listed(self.space)

    def name_of(self, grammar: Grammar) -> str:
        return (
            self.listed.names[grammar] if isinstance(grammar, int) else cast(TheorySpace, self.space).name_of(grammar)
        )

    def call(self, state: str) -> str:
        """For a diagram or a map: its own name, unless that is a long setting."""
        return self.labels.short(state) if "=" in state or self.labels.describes(state) else state

    @property
    def compared(self) -> list[Learner | str]:
        """The learners that were asked for or, if that is one, some well-known rivals too."""
        if len(self.learners) > 1:
            return list(self.learners)
        rivals = RANKING_RIVALS if has_tableaux(self.loaded) else RIVALS if self.is_listed else THEORY_RIVALS
        return [*self.learners, *(each for each in rivals if each != self.learners[0].spec)]

    @property
    def question(self) -> dict[str, Any]:
        """The options that put the page's question to another command."""
        return {"target": self.targets, "learner": self.learners[0], "success": self.success, "without": self.without}

    def command(self, name: str, **options: Any) -> str:
        """The command for these options, with the space and learners as they were typed, and without defaults."""
        typed = {id(learner): spec for learner, spec in zip(self.learners, self.typed_learners)}
        learners = [typed.get(id(learner), learner) for learner in several(options.get("learner"))]
        success = None if options.get("success") == "language" else options.get("success")
        options |= {"learner": None if learners == [DEFAULTS["learner"]] else learners, "success": success}
        return command_line(name, self.typed_space, **options)


def cover(
    space: SpaceLike, target: Targets, learner: Learners, success: str, without: list[str], seed: int, pool: Pool
) -> Coverage:
    loaded, typed, success = load(space), several(learner) or [DEFAULTS["learner"]], success.casefold()
    learners = load_learners(typed)
    choose_targets = _unlisted_targets if has_diagrams(loaded) else _listed_targets
    return Coverage(
        loaded=loaded,
        learners=learners,
        success=success,
        without=without,
        seed=seed,
        pool=pool,
        typed_space=space,
        typed_learners=typed,
        **choose_targets(loaded, target_names(target) or None, learners, success, without),
    )


def _unlisted_targets(
    space: SpaceLike, target: list[str] | None, learners: list[Learner], success: str, without: list[str]
) -> dict[str, Any]:
    """The targets that were asked for, or else the first few that the theory names."""
    study = plan(space, target=target, learner=learners, simulated=True, success=success, without=without)
    everyone = study.columns[0]
    scenarios = everyone if target else everyone[:_FEW_IN_A_THEORY]
    _check_number(len(scenarios))
    names = target if len(scenarios) == len(everyone) else [each.target_name for each in scenarios]
    return {
        "space": study.space,
        "labels": study.grammar_labels,
        "detailed": scenarios,
        "summarised": scenarios,
        "targets": names,
        "summarised_targets": names,
    }


def _listed_targets(
    space: SpaceLike, target: list[str] | None, learners: list[Learner], success: str, without: list[str]
) -> dict[str, Any]:
    """Those that were asked for, or else as many as are quick to solve."""
    loaded = load(space)
    listed = load_listed(loaded)
    chosen, everyone = chosen_targets(listed, target), listed.default_targets().tolist()
    if target and not chosen:  # --target all
        chosen = everyone
    _check_number(len(chosen))
    example = listed.names[(chosen or everyone)[0]]
    first = plan(loaded, target=example, learner=learners, simulated=True, success=success, without=without).scenarios[
        0
    ]
    if not (in_listed_space(first) and is_solvable(first)):
        spec = learners[0].spec
        raise TriggerlabError(
            f"A report follows its first learner's exact chain, and {spec} has none on {listed.name}. "
            f"Give --learner {DEFAULTS['learner']} --learner {spec} to compare the two, or use `simulate`."
        )
    work = work_of(first)
    detailed = chosen or _default_detail(listed, everyone, work)
    affordable = work * len(np.unique(listed.language_of[everyone])) <= _MOST_SUMMARY_WORK
    summarised = list(dict.fromkeys([*everyone, *detailed])) if affordable else detailed
    labels = labels_in(listed, target or ())

    def scenario_of(grammar: int) -> ListedScenario:
        return replace(first, target=grammar, given_name=labels.given.get(listed.names[grammar], ""))

    def as_options(grammars: list[int]) -> list[str] | None:
        if grammars != everyone:
            return [labels.typed(listed.names[grammar]) for grammar in grammars]
        # Without a target, a tableau file's own winners would be heard.
        return [EVERY_TARGET] if has_tableaux(loaded) and loaded.rankings.input else None

    return {
        "space": listed,
        "labels": labels,
        "detailed": list(map(scenario_of, detailed)),
        "summarised": list(map(scenario_of, summarised)),
        "targets": as_options(detailed),
        "summarised_targets": as_options(summarised),
        "work": work,
    }


def _check_number(targets: int) -> None:
    if targets > MOST_DETAILED:
        raise TooLargeError(
            f"A report gives detail for at most {MOST_DETAILED} targets, and this is {targets:,}. "
            "Choose fewer, or leave out --target."
        )


def _default_detail(space: Space, everyone: list[int], work: float) -> list[int]:
    """Every target if they are few and quick; otherwise those with aliases, or else an even selection."""
    all_are_quick = len(everyone) <= _MOST_DETAILED_UNASKED and work * len(everyone) <= _MOST_DETAIL_WORK
    if len(everyone) <= _FEW or all_are_quick:
        return everyone
    with_aliases = list(dict.fromkeys(space.aliases.values()))
    return with_aliases[:_FEW] or evenly_spaced(everyone, _FEW // 2)


# The words that repeat a result: a command line or, for objects made in Python, a call.


@dataclass(frozen=True)
class _Variable:
    """Stands in a call for an object that has no spelling."""

    name: str

    def __repr__(self) -> str:
        return self.name


def command_line(command: str, space: SpaceLike, **options: object) -> str:
    """Options that are None or empty are left out, and True is a flag."""
    given = {name: [_spell(name, each) for each in several(value)] for name, value in options.items()}
    first = _spell("space", space)
    if any(isinstance(each, _Variable) for values in ([first], *given.values()) for each in values):
        keywords = [f"{name}={each[0] if len(each) == 1 else each!r}" for name, each in given.items() if each]
        return f"triggerlab.{command}({', '.join([repr(first), *keywords])})"
    flags = {name: "-o" if name == "output" else f"--{name}" for name in given}
    words = ["triggerlab", command, f"./{first}" if str(first).startswith("-") else str(first)]
    for name, values in given.items():
        for value in values:
            words += [flags[name]] if value is True else [flags[name], str(value)]
    return " ".join(map(_quote, words))


def _quote(word: str) -> str:
    """Double quotes serve in cmd.exe as well as in a POSIX shell, unless the word has something that they expand."""
    posix = shlex.quote(word)
    return word if posix == word else posix if _EXPANDED.search(word) else f'"{word}"'


def _spell(name: str, value: object) -> str | int | float | _Variable:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value if isinstance(value, str | int | float) else _Variable(name)
