"""What a learner of ranking values learned: the ranking values, and the frequencies that they predict."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from triggerlab.core.runs import Runs
from triggerlab.core.speech import drawn_speech
from triggerlab.grammars.rankings.scenario import RankingScenario
from triggerlab.learning.rankings.learner import ValueLearner
from triggerlab.learning.rankings.optimality import ValueState
from triggerlab.learning.rankings.rule import Evaluator
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import kernel
from triggerlab.support.streams import new_stream, open_stream, stream_key

_EVALUATIONS = 100_000  # of each input, shared among the runs
_MOST_WINNERS = 20_000_000


@dataclass(frozen=True)
class RankingFit:
    values: pl.DataFrame  # constraint, value, value_sd: over the runs, from the highest mean
    frequencies: pl.DataFrame  # input, form, observed, predicted: shares within each input that was heard
    evaluations: int  # how many noisy rankings each prediction rests on

    @property
    def error(self) -> float:
        """The share of an input's outputs that is misplaced, for the mean input: 0 is a perfect fit."""
        gaps = (self.frequencies["observed"] - self.frequencies["predicted"]).abs()
        return float(gaps.sum()) / 2 / self.frequencies["input"].n_unique()


def ranking_fit(scenario: RankingScenario, runs: Runs, seed: int) -> RankingFit:
    """Predictions pool the runs' final grammars, each speaking with its evaluation noise."""
    space, signal = scenario.space, scenario.signal
    values = np.column_stack([runs.details[f"value {name}"] for name in space.constraints])
    heard = np.zeros(space.outside + 1)
    heard[signal.forms] = signal.chances
    observed, totals = heard[:-1], np.bincount(space.word_of, heard[:-1])
    predicted, evaluations = _predicted(scenario, values, np.flatnonzero(totals), seed)
    shown = np.flatnonzero(observed + predicted)
    shown = shown[np.argsort(space.word_of[shown], kind="stable")]
    spread = values.std(axis=0, ddof=1) if len(values) > 1 else np.full(values.shape[1], np.nan)
    return RankingFit(
        values=pl.DataFrame(
            {"constraint": space.constraints, "value": values.mean(axis=0), "value_sd": spread}, nan_to_null=True
        ).sort("value", descending=True, maintain_order=True),
        frequencies=pl.DataFrame(
            {
                "input": [space.tableaux.inputs[word] for word in space.word_of[shown].tolist()],
                "form": [space.forms[form] for form in shown.tolist()],
                "observed": observed[shown] / totals[space.word_of[shown]],
                "predicted": predicted[shown],
            }
        ),
        evaluations=evaluations,
    )


def _predicted(scenario: RankingScenario, values: Array, words: Array, seed: int) -> tuple[Array, int]:
    """Each form's share of its input's outputs. Tied winners share a win equally."""
    tableaux = scenario.space.tableaux
    evaluator = cast(ValueLearner, scenario.learner).evaluator(scenario, drawn_speech(scenario.schedule, 1))
    draws = max(1, min(_EVALUATIONS, _MOST_WINNERS // len(words)) // len(values))
    key = stream_key(seed, scenario.target_name, "predictions")
    wins = np.zeros(len(tableaux.candidates), np.int64)
    count = _count_wins.for_work(20 * len(values) * draws * (len(words) + values.shape[1]))
    count(evaluator, evaluator.new_state(), values, key, draws, words, wins)
    shared = wins[tableaux.leader_of] / np.bincount(tableaux.leader_of)[tableaux.leader_of]
    return np.bincount(tableaux.form_of, shared) / (len(values) * draws), len(values) * draws


@kernel
def _count_wins(
    evaluator: Evaluator, state: ValueState, values: Array, key: np.uint64, draws: int, words: Array, wins: Array
) -> None:
    """Count each candidate's wins for these inputs, in `draws` evaluations of each row of values."""
    stream = new_stream()
    for run in range(len(values)):
        open_stream(stream, key, run)
        for constraint in range(values.shape[1]):
            state.values[constraint] = values[run, constraint]
        for _ in range(draws):
            evaluator.evaluate(state, stream, state.ranking)
            for word in words:
                wins[evaluator.say(state, word, stream)] += 1
