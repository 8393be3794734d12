"""A scenario whose rankings are never listed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triggerlab.core.environment import Environment
from triggerlab.core.learner import Holding
from triggerlab.core.scenario import Scenario
from triggerlab.core.situation import ROUNDING, same_at_any_noise
from triggerlab.grammars.rankings.compiled import CompiledRankings, frozen_pairs, licensable
from triggerlab.grammars.rankings.goal import Goal
from triggerlab.grammars.rankings.names import Ranking, ranking_change, read_ranking
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.survivors import least_loss
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TriggerlabError


@dataclass(frozen=True, eq=False, kw_only=True)
class RankingScenario(Scenario):
    space: RankingSpace
    target: Ranking | None  # None with an `input`: whichever rankings license the most of it

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.start == "worst":
            raise TriggerlabError("Finding the worst start needs an exact chain. Use --start farthest, or a ranking.")
        if self.start == "farthest" and self.target is None:
            raise TriggerlabError("--start farthest reverses the target ranking. Give a --target, or --start random.")

    @property
    def target_name(self) -> str:
        return "input" if self.target is None else self.space.name_of(self.target)

    def names_of(self, rankings: Array) -> list[str]:
        return self.space.names_of(rankings)

    @property
    def width(self) -> int:
        return len(self.space.constraints)

    def short_name(self, grammar: Array, hypothesis: int | None) -> str:
        return "the ranking" if hypothesis is None else f"ranking {hypothesis}"

    def change_phrase(self, before: Array, after: Array) -> str:
        return ranking_change(self.space.tableaux, before, after)

    def gene_name(self, place: int) -> str:
        return f"rank {place + 1}"

    def compiled_space(
        self, forms: Array, *, freeze: Sequence[str] = (), parsing: bool = False, crossing: bool = False
    ) -> CompiledRankings:
        space, fixed = self.space, self.space.tableaux.fixed
        judged = not (self.varies and self.learner.needs_tableaux) or self.start == "others"
        unmet = Goal(np.zeros(len(space.tableaux.candidates)), -1.0, np.empty(0, np.int32))
        return CompiledRankings(
            width=self.width,
            gene_count=self.width,
            forms=np.asarray(forms, np.int32),
            contests=space.contests,
            goal=self.goal if judged else unmet,  # finding the best fit to a varying input may take long
            fixed_pairs=fixed.from_the_top,
            fixed_above=fixed.above,
            has_one_ranking=fixed.count == 1,
            rankings=fixed.extensions,
            starts=(fixed.with_order(self.start_order.tolist()) if fixed else fixed).extensions,
            start_order=self.start_order,
            start_failing=self.start == "others",
            frozen=frozen_pairs(space, freeze),
            licensable=licensable(space, forms) if parsing else np.zeros(0, bool),
        )

    @cached_property
    def start_order(self) -> Array:
        """Constraints that a learner starts with in this order; the others are placed at random."""
        if self.start == "farthest" and self.target is not None:
            return np.array(self.space.tableaux.fixed.farthest_from(self.target), np.int32)
        if self.start == "others" and self._everyone_succeeds():
            raise TriggerlabError(f"Every ranking succeeds for {self.target_name}. Use --start random.")
        named = () if self.start in ("random", "others") else read_ranking(self.space.tableaux, self.start)
        return np.array(named, np.int32)

    @same_at_any_noise
    def signal(self) -> Environment:
        if self.input is not None:
            return self.input.environment(self.space.form_numbers)
        return Environment(self._target_forms.astype(np.int32), shares(np.ones(len(self._target_forms))))

    @cached_property
    def varies(self) -> bool:
        words = self.space.word_of[self.signal.forms[self.signal.forms != self.space.outside]]
        return self.input is not None and len(np.unique(words)) < len(words)

    @same_at_any_noise
    def goal(self) -> Goal:
        space, anything = self.space, np.empty(0, np.int32)
        if self.target is None:
            loss = self._input_loss
            if self.learner.holds is Holding.CONSTRAINT_WEIGHTS:  # weights must give every form
                return Goal(loss, self._loss_rounding, anything)
            refusal = (
                f"Finding the rankings of {space.name} that fit the most of this input takes too long. Give a "
                "--target, or use `rank` to see which rows conflict."
            )
            best = space.winners_of([least_loss(space.tableaux, loss, refusal)])
            least = float(loss[best].sum())
            return Goal(loss, least * (1 + ROUNDING) + self._loss_rounding, anything)
        wanted = np.zeros(len(space.forms))
        wanted[self._target_forms] = 1
        shared = space.sounds @ wanted
        loss = np.bincount(space.word_of, wanted)[space.tableaux.input_of] - shared
        if self.success != "superset":
            loss += np.diff(space.sounds.indptr) - shared
        return Goal(loss, 0.0, np.array(self.target, np.int32) if self.success == "grammar" else anything)

    @same_at_any_noise
    def background(self) -> Environment:
        """The speech of every other ranking, in equal shares."""
        space, typology = self.space, self.space.typology
        languages, speakers = space.languages_of(typology.winners), np.array(typology.counts, object)
        if self.target is None:
            models = self.goal.loss[typology.winners].sum(axis=1) <= self.goal.allowance
            speakers[models] = 0
        else:
            models = (typology.winners == space.tableaux.outcome_of[space.winners_of([self.target])]).all(axis=1)
            speakers[models] -= 1
        said = languages
        if self.without:
            said = languages.multiply(np.array(list(map(self.without.may_say, space.forms)))).tocsr()
        heard = (speakers / space.size).astype(float) / np.maximum(said.sum(axis=1), 1) @ said
        if self.noise_model == "foreign":
            heard[languages[models].indices] = 0
        if not heard.any():
            raise TriggerlabError(f"No other ranking has a form to add to {self.target_name}. Leave out --noise.")
        return Environment.of(heard)

    @cached_property
    def clean(self) -> bool:
        if self.noise or self.input is None:
            return not self.noise
        if self.target is not None:
            return bool(np.isin(self.signal.forms, self._target_forms).all())
        return self.goal.allowance <= 2 * self._loss_rounding and self.space.outside not in self.signal.forms

    @cached_property
    def _target_forms(self) -> Array:
        assert self.target is not None
        return self.space.forms_of(self.target)

    @cached_property
    def _input_loss(self) -> Array:
        """The share of the input that is lost, for its word, if a candidate wins."""
        space, heard = self.space, np.zeros(self.space.outside + 1)
        heard[self.last_signal.forms] = self.last_signal.chances
        return np.bincount(space.word_of, heard[:-1])[space.tableaux.input_of] - space.sounds @ heard[:-1]

    @cached_property
    def _loss_rounding(self) -> float:
        """What rounding may add to a loss. For a word that is heard in one form only, the subtraction is exact."""
        known = self.last_signal.forms != self.space.outside
        words = self.space.word_of[self.last_signal.forms[known]]
        has_several_forms = np.bincount(words)[words] > 1
        return ROUNDING * float(self.last_signal.chances[known][has_several_forms].sum())

    def _everyone_succeeds(self) -> bool:
        space, goal = self.space, self.goal
        if len(goal.ranking):
            return False
        refusal = f"Finding a ranking of {space.name} that fails takes too long. Use --start random."
        worst = space.winners_of([least_loss(space.tableaux, -goal.loss, refusal)])
        return bool(goal.loss[worst].sum() <= goal.allowance)
