"""`learnability` in a theory too large to list: exact counts, and a sampled probability.

Every job imports this file, so the diagrams' library is loaded only where it is used.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

import polars as pl

from triggerlab.analyses.traps import ARCHIPELAGO, KINDS, LOCAL_MAXIMUM, SUPERSET, UNREFUTED
from triggerlab.commands.shared.columns import count_column
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Study, chosen_seed, seed_notice
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.kinds import require_rules
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.parallel import Pool
from triggerlab.support.progress import tracked
from triggerlab.support.specs import read_count, read_share
from triggerlab.views.document import Block
from triggerlab.views.panels import Panels
from triggerlab.views.wording import some_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from triggerlab.analyses.theory.verdicts import TheoryVerdict
    from triggerlab.grammars.theory.scenario import TheoryScenario
    from triggerlab.grammars.theory.space import TheorySpace

DEFAULT_RUNS = 1_000
_FORMS_LISTED = 20
_TRAP_COLUMNS = {
    "local_maxima": LOCAL_MAXIMUM,
    "supersets": SUPERSET,
    "archipelagos": ARCHIPELAGO,
    "unrefuted": UNREFUTED,
}
_OWN_COLUMNS = (
    *("after", "learnable", "probability", "probability_low", "probability_high", "runs", "undecided", "starts"),
    *("doomed", "at_risk", "successful", "traps", *_TRAP_COLUMNS, "all_counted"),
    *("kind", "condition", "grammars", "example", "differences", "failures", "fails_on", "why", "refuted_by", "share"),
)


def check_options(space: "TheorySpace", *, exact: bool, pairs: bool, noise: float | str, pool: Pool) -> None:
    """Before any scenario is made, since noise takes long to prepare."""
    from triggerlab.analyses.theory.outcomes import refuse_noise

    require_rules(space)
    refuse_noise(space.name, read_share("--noise", noise))
    if pairs:
        raise _too_many_pairs(space)
    if exact:
        raise TooLargeError(
            f"{space.name} has too many grammars for probabilities in fractions. Leave out --exact: the verdict and "
            "the counts are exact without it."
        )
    if pool.scheduler:
        raise TriggerlabError(f"The diagrams of {space.name} are held in one process. Leave out --scheduler.")


def theory_learnability(
    study: Study[Scenario], *, after: list[int], runs: int | str | None, seed: int | None, shown: str
) -> "TheoryLearnability":
    from triggerlab.analyses.theory.chances import MOST_RUNS
    from triggerlab.analyses.theory.outcomes import check_decidable
    from triggerlab.analyses.theory.verdicts import judge_theory

    theories = cast("Study[TheoryScenario]", study)
    scenarios = theories.scenarios
    for scenario in scenarios:
        check_decidable(scenario)
    count, drawn = read_count("--runs", DEFAULT_RUNS if runs is None else runs, least=1), chosen_seed(seed)
    if count > MOST_RUNS:
        raise TooLargeError(f"--runs can be at most {MOST_RUNS:,} here, which is enough for three digits.")
    verdicts = [judge_theory(each, after, count, drawn) for each in tracked(scenarios, len(scenarios), "Solving")]

    sampled = any(chance.runs for verdict in verdicts for chance in verdict.chances)
    notices = list(study.notices)
    if sampled and shown == "summary":
        notices.append(f"The counts are exact, and the probability is sampled from {count:,} runs a target.")
        notices.extend(seed_notice(drawn) if seed is None else ())
    return TheoryLearnability(
        study=theories,
        labels=study.grammar_labels,
        verdicts=verdicts,
        shown=shown,
        seed=drawn if sampled else None,
        scenario={**study.record, "after": after or None, "runs": count},
        notices=tuple(notices),
    )


def _too_many_pairs(space: "TheorySpace") -> TooLargeError:
    return TooLargeError(
        f"--pairs has a row for each source, and {space.name} has {space.size:,}. Ask about one with "
        f'--start "{space.example}", or use --traps for conditions that describe the doomed ones.'
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TheoryLearnability(Result):
    study: "Study[TheoryScenario]"
    verdicts: "list[TheoryVerdict]"  # one a scenario
    shown: str

    @property
    def space(self) -> "TheorySpace":
        return self.study.scenarios[0].space

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a target. The counts are exact, and so is `probability` where it took no `runs`."""
        times = self.scenario["after"] or [None]
        rows = [verdict for verdict in self.verdicts for _ in times]
        chances = [chance for verdict in self.verdicts for chance in verdict.chances]
        floats = partial(pl.Series, dtype=pl.Float64)
        columns = {
            "after": pl.Series(times * len(self.verdicts)),
            "learnable": pl.Series([verdict.learnable for verdict in rows], dtype=pl.Boolean),
            "probability": floats([chance.value for chance in chances]),
            "probability_low": floats([chance.low for chance in chances]),
            "probability_high": floats([chance.high for chance in chances]),
            "runs": pl.Series([chance.runs for chance in chances]),
            "undecided": pl.Series([chance.undecided for chance in chances]),
            "starts": self._counts([verdict.starts for verdict in rows]),
            "doomed": self._counts([verdict.doomed for verdict in rows]),
            "at_risk": self._counts([None if verdict.learnable is None else verdict.at_risk for verdict in rows]),
            "successful": self._counts([verdict.successful for verdict in rows]),
            "traps": self._counts([sum(traps.count for traps in verdict.traps) for verdict in rows]),
            **{
                name: self._counts([verdict.count_of(kind) for verdict in rows]) for name, kind in _TRAP_COLUMNS.items()
            },
            "all_counted": pl.Series([verdict.all_counted for verdict in rows]),
        }
        if times == [None]:
            del columns["after"]
        return self._labelled([number for number in range(len(self.verdicts)) for _ in times], columns)

    @cached_property
    def traps(self) -> pl.DataFrame:
        """A row for each of a few large families of traps of each kind. They may overlap, and may leave traps out.

        Each of the `grammars` that meet the `condition` is in a trap of that kind, of which there are `traps` in all.
        """
        from triggerlab.commands.learnability.theory_words import trap_reason
        from triggerlab.grammars.theory.conditions import differences

        space = self.space
        rows = [
            (number, traps, family)
            for number, verdict in enumerate(self.verdicts)
            for traps in verdict.traps
            for family in traps.families
        ]
        examples = [(self.verdicts[number].model, traps.kind, family.example) for number, traps, family in rows]
        failures = [example.failures for _, _, example in examples]
        columns = {
            "kind": text_column([KINDS[traps.kind] for _, traps, _ in rows]),
            "traps": self._counts([traps.count for _, traps, _ in rows]),
            "condition": text_column([family.condition.spell(space.parameters) for _, _, family in rows]),
            "grammars": self._counts([family.grammars for _, _, family in rows]),
            "example": text_column([space.name_of(example.grammar) for _, _, example in examples]),
            "differences": text_column(
                [", ".join(differences(space.parameters, each.grammar, model)) for model, _, each in examples]
            ),
            "failures": pl.Series(list(map(len, failures)), dtype=pl.Int64),
            "fails_on": text_column([some_of(forms[:_FORMS_LISTED], len(forms)) for forms in failures]),
            "why": text_column([trap_reason(space, kind, example) for _, kind, example in examples]),
            "refuted_by": text_column([example.refuting_form for _, _, example in examples]),
        }
        return self._labelled([number for number, _, _ in rows], columns)

    @cached_property
    def doomed(self) -> pl.DataFrame:
        """A row for each of a few short conditions. All the `starts` that meet one are doomed."""
        rows = [(number, each) for number, verdict in enumerate(self.verdicts) for each in verdict.doomed_families]
        columns = {
            "condition": text_column([family.condition.spell(self.space.parameters) for _, family in rows]),
            "starts": self._counts([family.size for _, family in rows]),
            "share": pl.Series([each.size / self.verdicts[number].starts for number, each in rows], dtype=pl.Float64),
        }
        return self._labelled([number for number, _ in rows], columns)

    @property
    def pairs(self) -> pl.DataFrame:
        """There are too many for a table."""
        raise _too_many_pairs(self.space)

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary if self.shown == "summary" else self.traps

    def blocks(self) -> list[Block]:
        from triggerlab.commands.learnability import theory_words as words

        if self.shown == "summary":
            return words.summary_blocks(self.study, self.verdicts, self.summary, self.scenario["after"])
        return words.trap_blocks(self.study, self.verdicts, self.doomed, self.traps)

    def plot(self, ax: Panels = None) -> "Figure":
        """How many starts are doomed, at risk and certain to succeed, beside the chance of success."""
        from triggerlab.commands.learnability.theory_figure import theory_figure

        return theory_figure(ax, self.study, self.verdicts, (self.scenario["after"] or [None])[-1])

    def _counts(self, counts: list[int | None] | list[int]) -> pl.Series:
        return count_column(counts, self.space.size)

    def _labelled(self, numbers: list[int], columns: dict[str, pl.Series]) -> pl.DataFrame:
        """A frame of these columns, behind those that say which scenario each row is for."""
        labels = self.study.labels(_OWN_COLUMNS)
        labels = labels if len(self.study.learners) > 1 else labels.drop("learner")
        return self.labels.added(labels[pl.Series(numbers, dtype=pl.Int64)].hstack(pl.DataFrame(columns)))
