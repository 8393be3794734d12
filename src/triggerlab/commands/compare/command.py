"""`compare`: what a change of theory does to the languages, and to learnability."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from triggerlab.analyses.comparison import Side, solve_side
from triggerlab.analyses.many_scenarios import refuse_if_long
from triggerlab.analyses.matching import Matching, Pair, ParameterSpace, every_pair, named_pairs, pairs_for
from triggerlab.analyses.verdicts import Sampling
from triggerlab.commands.compare import words
from triggerlab.commands.compare.tables import comparison_table, form_frames
from triggerlab.commands.shared.columns import as_floats
from triggerlab.commands.shared.inputs import Inputs
from triggerlab.commands.shared.loading import SpaceLike, is_grammar, load, load_learners
from triggerlab.commands.shared.options import SIMULATION, argument, flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result, whole_table
from triggerlab.commands.shared.scenario_options import ScenarioOptions, Without
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Learners, Targets, chosen_seed, plan_for_verdicts, seed_notice
from triggerlab.commands.shared.targets import EVERY_TARGET, chosen_targets, target_names
from triggerlab.grammars.capabilities import in_listed_space, is_listed
from triggerlab.grammars.kinds import as_parameter_space, require_finite
from triggerlab.learning.catalogue import DEFAULT_LEARNER
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block
from triggerlab.views.labels import Labels, labels_in
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = (
    "compare v2 v2-with-null-subjects.csv",
    "compare clause mine.theory --target german --forms",
    "compare stress-qi:syllables=2-5 stress-qi",
)
OPTIONS = {
    "a": argument("A", "The space before the change."),
    "b": argument("B", "The space after it."),
    "forms": flag("--forms", "A row for each form that a grammar gains or loses."),
    "runs": option(str, "R", "In a theory too large to list: how many learners to sample.", panel=SIMULATION),
}
_BEST_FIT = "input"  # what results call the target, where an input stands in for it


@command(OPTIONS)
def compare(
    a: SpaceLike,
    b: SpaceLike,
    *,
    target: Targets = None,
    forms: bool = False,
    learner: Learners = DEFAULT_LEARNER,
    start: str | int = "random",
    success: str = "language",
    input: Inputs = None,
    without: Without = None,
    exact: bool = False,
    runs: int | str = Sampling().runs,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
) -> "Comparison | FormChanges":
    """What B does to the grammars of A: the forms that they gain and lose, and the traps.

    Grammars correspond if they have the same name, or agree on the parameters that the spaces share. If those share
    none, grammars correspond by name, or else by language. A `target` is a grammar of A, or failing that of B.
    In a theory too large to list, the targets are by default the named grammars.
    """
    matching = Matching(as_parameter_space(load(a)), as_parameter_space(load(b)))
    spaces = matching.first, matching.second
    names = target_names(target)
    if EVERY_TARGET in names and not any(chosen_targets(space, names) for space in spaces):
        names = []
    record: dict[str, Any] = {"space": [space.name for space in spaces], "target": target_names(target) or None}
    if forms:
        notices = matching.first.notices + matching.second.notices
        pairs = _pairs(matching, names)
        return FormChanges(matching=matching, pairs=pairs, typed=names, scenario=record, notices=notices)

    options: ScenarioOptions = {"learner": load_learners(learner), "start": start, "success": success, "input": input}
    options["without"] = without
    targets = names or (_targets_of_input(matching.first, options) if input else [])
    pairs = [(_BEST_FIT, _BEST_FIT)] if targets == [_BEST_FIT] and not names else _pairs(matching, targets)
    if exact and not all(map(is_listed, spaces)):
        raise TooLargeError("Fractions need the grammars listed, and there are too many. Leave out --exact.")

    studies = {}
    for side, (space, column) in enumerate(zip(spaces, zip(*pairs))):
        if wanted := list(dict.fromkeys(filter(None, column))):
            options["target"] = (
                None if wanted == [_BEST_FIT] and not names else list(map(labels_in(space).typed, wanted))
            )
            studies[side] = study = plan_for_verdicts(space, exact=exact, **options)
            study.require_one_learner()
            if not targets:
                refuse_if_long([each for each in study.scenarios if in_listed_space(each)])

    sampling, pool = Sampling(read_count("--runs", runs, least=1), chosen_seed(seed)), Pool(workers, scheduler)
    sides = [
        solve_side(space, studies[side].scenarios if side in studies else [], sampling, pool)
        for side, space in enumerate(spaces)
    ]
    is_sampled = any(solved.verdict.chances[0].runs for side in sides for solved in side.solved.values())
    notices = tuple(dict.fromkeys(notice for study in studies.values() for notice in study.notices))
    shared = next(iter(studies.values())).record
    return Comparison(
        a=sides[0],
        b=sides[1],
        matching=matching,
        pairs=pairs,
        typed=names,
        scenario=record
        | {key: shared[key] for key in ("learner", "start", "success", "input", "without", "exact") if key in shared},
        seed=sampling.seed if is_sampled else None,
        notices=notices + (seed_notice(sampling.seed) if is_sampled and seed is None else ()),
    )


def _targets_of_input(space: ParameterSpace, options: ScenarioOptions) -> list[str]:
    """The grammars that it is given for, as in english=heard.csv, or the best fit. None, if it comes only later."""
    study = plan_for_verdicts(space, **options)
    return study.targets if study.chosen else []


def _pairs(matching: Matching, targets: list[str]) -> list[Pair]:
    first, second = matching.first, matching.second
    if targets:
        return pairs_for(matching, targets)
    pairs = every_pair(matching) if is_listed(first) and is_listed(second) else named_pairs(matching)
    if not pairs:
        require_finite(first)
        require_finite(second)
        raise TriggerlabError(
            f"{first.name} and {second.name} have too many grammars to try each as a target, and name none. "
            f'Give one, as in --target "{first.example}".'
        )
    if not matching.shared and not any(map(all, pairs)):
        ours, theirs = (listing([parameter.name for parameter in space.parameters]) for space in (first, second))
        raise TriggerlabError(
            f"{first.name} and {second.name} share no parameter, no name of a grammar and no language. One has {ours}, "
            f"the other {theirs}. Give the grammars or the parameters that correspond the same names."
        )
    return pairs


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FormChanges(Result):
    matching: Matching
    pairs: list[Pair]
    typed: list[str]  # the targets, as the user gave them

    @whole_table
    def forms(self) -> pl.DataFrame:
        """A row for each form that a target has in only one of the spaces. `change` is gained or lost."""
        return pl.concat(form_frames(self.matching, self._matched))

    def frames(self) -> Iterator[pl.DataFrame]:
        return form_frames(self.matching, self._matched)

    def blocks(self) -> list[Block]:
        changes = words.form_sentences(self.matching, self._foremost, self._labels)
        total = words.form_total(self.forms, len(self._matched))
        return [f"{changes} {total}".strip(), *words.form_table(self.forms, self._labels), words.legend(self.matching)]

    @cached_property
    def _matched(self) -> list[tuple[str, str]]:
        pairs = named_pairs(self.matching) if self._is_of_input else self.pairs
        return [(before, after) for before, after in pairs if before and after]

    @property
    def _foremost(self) -> list[tuple[str, str]]:
        """The targets or, if none was chosen, the named grammars. Each comes with its first counterpart."""
        firsts: dict[str, str] = {}
        for before, after in self.pairs if self.typed else named_pairs(self.matching):
            if before and after:
                firsts.setdefault(before, after)
        return list(firsts.items())

    @property
    def _is_of_input(self) -> bool:
        return self.pairs == [(_BEST_FIT, _BEST_FIT)] and not self.typed

    @cached_property
    def _labels(self) -> tuple[Labels, Labels]:
        first, second = (
            labels_in(space, [name for name in self.typed if is_grammar(name, space)])
            for space in (self.matching.first, self.matching.second)
        )
        return first, second


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(FormChanges):
    a: Side
    b: Side

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each pair of corresponding targets. `gained` and `lost` name up to 12 traps.

        If either space is too large to list, traps are counted but not matched. There are then columns for the doomed
        starts, and for the interval of each probability.
        """
        table = comparison_table(self.a, self.b, self.matching, self.pairs, self.scenario["exact"])
        return table.with_columns(
            label_a=self._names(table, "a", Labels.label), label_b=self._names(table, "b", Labels.label)
        )

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        before, after = self._chances
        changes = words.form_sentences(self.matching, self._foremost, self._labels)
        return [
            f"{changes} {words.verdict(self.summary, self.a, self.b)}".strip(),
            words.change_table(self._readable, after - before),
            *words.new_traps(self.summary, after - before, self.b, self._labels[1]),
            words.legend(self.matching, self.summary),
        ]

    def plot(self, ax: Panels = None) -> "Figure":
        """Each target's chance of success in B against its counterpart's in A."""
        from triggerlab.commands.compare.figure import comparison_figure

        before, after = self._chances
        in_floats = self._readable.with_columns(probability_a=before, probability_b=after)
        return comparison_figure(ax, in_floats, self.a.space.name, self.b.space.name, sampled=self.seed is not None)

    def _names(self, table: pl.DataFrame, side: str, spell: Callable[[Labels, str], str]) -> pl.Series:
        labels = self._labels["ab".index(side)]
        return text_column([name and spell(labels, name) for name in table[f"target_{side}"]])

    @property
    def _readable(self) -> pl.DataFrame:
        return self.summary.with_columns(
            **{f"target_{side}": self._names(self.summary, side, Labels.short) for side in "ab"},
            gained=words.trap_cells(self.summary, "gained", self._labels[1]),
            lost=words.trap_cells(self.summary, "lost", self._labels[0]),
        )

    @property
    def _chances(self) -> list[pl.Series]:
        """The chances of success in A and in B, as floats."""
        return [pl.Series(as_floats(self.summary[f"probability_{side}"]), nan_to_null=True) for side in "ab"]
