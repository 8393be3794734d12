"""The likelihood of a MaxEnt grammar.

A candidate's penalty is H = w . v, and its probability is exp(-H) over the sum for its input's candidates. An overt
form's probability is the sum over its parses. The log-likelihood is the sum of frequency times log probability.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from triggerlab.analyses.weighted.elimination import echelon
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, Mask, offsets_of, rows_of, spans

_CELLS_A_BLOCK = 2**16  # so that a block of rows stays in the processor's cache
_CELLS_A_RUN = 2**18
_LEAST_SAMPLED = 50_000  # candidates
_SAMPLING_INTERVAL = 13


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The tableaux of the inputs that are attested. Forms are numbered afresh."""

    candidates: Array  # their numbers in the whole tableaux
    offsets: Array
    violations: Array  # less those of a candidate of the input's commonest form, which changes no probability
    form_of: Array
    frequencies: Array  # of each form
    whole: "Likelihood | None" = None  # if this has only some of its tokens
    _last_logs: dict[bytes, Array] = field(default_factory=dict)
    _last_information: list[tuple[Array, Array]] = field(default_factory=list)  # with the logs that it was for

    @classmethod
    def of(cls, tableaux: "Tableaux | Likelihood", frequencies: Array) -> "Likelihood":
        """`frequencies` has one for each form of the tableaux."""
        words = np.flatnonzero(np.bincount(tableaux.word_of, frequencies))
        candidates, offsets = spans(tableaux.offsets, words)
        forms, form_of = renumbered(tableaux.form_of[candidates])
        baselines = candidates[first_greatest(frequencies[forms][form_of], offsets)]
        violations = np.empty((len(candidates), tableaux.violations.shape[1]))
        for block in _blocks(violations):
            marks = tableaux.violations.take(candidates[block], axis=0)
            marks -= tableaux.violations.take(baselines[block], axis=0)
            violations[block] = marks
        return cls(candidates, offsets, violations, form_of, frequencies[forms])

    def with_only(self, frequencies: Array) -> "Likelihood":
        """Some of the tokens, in the same tableaux. It serves only where a prior settles every weight."""
        return Likelihood(self.candidates, self.offsets, self.violations, self.form_of, frequencies, self)

    def among(self, kept: Mask) -> "Likelihood":
        """Without the other candidates. Every attested form must keep a parse."""
        offsets = offsets_of(np.bincount(self.input_of[kept]))
        forms, form_of = renumbered(self.form_of[kept])
        violations = self.violations[kept]
        violations -= violations[first_greatest(self.frequencies[forms][form_of], offsets)]
        return Likelihood(self.candidates[kept], offsets, violations, form_of, self.frequencies[forms])

    def margins(self, level: Mask) -> Array:
        """Each candidate's violations, less those of a `level` candidate of its input."""
        if not self.hidden:  # then every attested candidate is level
            return self.violations
        return self.violations - self.violations[first_greatest(level, self.offsets)]

    @property
    def is_large(self) -> bool:
        return len(self.candidates) >= _LEAST_SAMPLED

    @cached_property
    def sample(self) -> "Likelihood | None":
        """Of a large file, evenly spaced inputs, with their frequencies scaled up to stand for all."""
        if not self.is_large or len(self.totals) < 10 * _SAMPLING_INTERVAL:
            return None
        rows, offsets = spans(self.offsets, np.arange(0, len(self.totals), _SAMPLING_INTERVAL))
        forms, form_of = renumbered(self.form_of[rows])
        frequencies = self.frequencies[forms] * self.frequencies.sum() / self.frequencies[forms].sum()
        sample = Likelihood(self.candidates[rows], offsets, self.violations[rows], form_of, frequencies)
        return sample if sample.has_distinct_constraints else None

    @cached_property
    def has_distinct_constraints(self) -> bool:
        """Whether no constraint's violations are even nearly a combination of the others'."""
        scales = np.sqrt(self.spread.diagonal().clip(1e-300))
        correlations = self.spread / scales / scales[:, None]
        return bool(np.linalg.eigvalsh(correlations)[0] > 1e-3)

    @cached_property
    def hidden(self) -> bool:
        """Whether some attested form has several parses. The log-likelihood is concave if none has."""
        return bool((np.bincount(self.form_of)[self.frequencies > 0] > 1).any())

    @cached_property
    def attested(self) -> Mask:
        """The candidates whose form is."""
        return self.frequencies[self.form_of] > 0

    @cached_property
    def least_frequency(self) -> float:
        return float(self.frequencies[self.frequencies > 0].min())

    @property
    def negligible(self) -> float:
        """An expected frequency so small that no weight is moved for its sake."""
        return 1e-40 * min(self.least_frequency, 1)

    @cached_property
    def combinations(self) -> Array:
        """Of the weights, those that change some probability, in reduced echelon form."""
        return np.eye(self.violations.shape[1]) if self.has_distinct_constraints else echelon(self.violations)

    @cached_property
    def input_of(self) -> Array:
        return rows_of(self.offsets)

    @cached_property
    def word_of(self) -> Array:
        """Each form's input."""
        inputs = np.empty(len(self.frequencies), np.int64)
        inputs[self.form_of] = self.input_of
        return inputs

    @cached_property
    def totals(self) -> Array:
        """How often each input is attested."""
        return np.bincount(self.word_of, self.frequencies)

    @property
    def saturated(self) -> float:
        """The log-likelihood of a grammar that matches every frequency. None has more."""
        shares = self.frequencies / self.totals[self.word_of]
        return self._total(shares, np.log(np.where(shares > 0, shares, 1)))

    def logs(self, weights: Array) -> Array:
        """Each candidate's log probability. The last answer is kept, since much is asked of the fitted weights."""
        key = weights.tobytes()
        if key not in self._last_logs:
            self._last_logs.clear()
            self._last_logs[key] = log_probabilities(self.violations @ weights, self.offsets)
        return self._last_logs[key]

    def expected(self, weights: Array) -> Array:
        """How often the grammar would give each candidate."""
        return self.totals[self.input_of] * np.exp(self.logs(weights))

    def matches(self, weights: Array) -> bool:
        """Whether each form is expected as often as it is attested."""
        expected = np.bincount(self.form_of, self.expected(weights))
        return bool(
            (np.abs(expected - self.frequencies) <= 1e-7 * self.frequencies + 1e-12 * self.least_frequency).all()
        )

    def value(self, weights: Array) -> float:
        logs_of_forms, _ = self.parsed(self.logs(weights))
        return self._total(np.exp(logs_of_forms), logs_of_forms)

    def _total(self, shares: Array, logs: Array) -> float:
        """Of frequency times log share. A share near 1 is known more precisely by what its rivals leave."""
        is_near_one = shares > 0.99
        rivals = np.bincount(self.word_of, shares * ~is_near_one)[self.word_of[is_near_one]]
        precise = logs.copy()
        precise[is_near_one] = np.log1p(-rivals)
        return float(self.frequencies @ precise) + 0.0

    def value_and_gradient(self, weights: Array) -> tuple[float, Array]:
        """The gradient is the violations that the grammar expects, less those that are observed."""
        if not self.hidden:
            return self._unhidden_value_and_gradient(weights)
        logs = self.logs(weights)
        logs_of_forms, share_of_form = self.parsed(logs)
        expected = self.expected(weights)
        observed = self.frequencies[self.form_of] * share_of_form
        return float(self.frequencies @ logs_of_forms), (expected - observed) @ self.violations

    def _unhidden_value_and_gradient(self, weights: Array) -> tuple[float, Array]:
        """A few tableaux at a time, so that their violations are still in the cache when they are used again."""
        value, gradient = 0.0, np.zeros(len(weights))
        for violations, offsets, observed, totals in self._runs_of_tableaux:
            logs = log_probabilities(violations @ weights, offsets)
            value += observed @ logs
            gradient += (totals * np.exp(logs) - observed) @ violations
        return float(value), gradient

    @cached_property
    def _runs_of_tableaux(self) -> list[tuple[Array, Array, Array, Array]]:
        """Each run's violations and offsets, and for its candidates their own frequency and their input's."""
        observed, totals = self.frequencies[self.form_of], self.totals[self.input_of]
        firsts = np.unique([self.input_of[block.start] for block in _blocks(self.violations, _CELLS_A_RUN)])
        runs = []
        for first, end in pairwise([*firsts.tolist(), len(self.totals)]):
            rows = slice(self.offsets[first], self.offsets[end])
            offsets = self.offsets[first : end + 1] - rows.start
            runs.append((self.violations[rows], offsets, observed[rows], totals[rows]))
        return runs

    def parsed(self, logs: Array) -> tuple[Array, Array]:
        """Each form's log probability, and each candidate's share of its form's."""
        if len(self.frequencies) == len(logs):
            return np.bincount(self.form_of, logs), np.ones(len(logs))
        likeliest = np.full(len(self.frequencies), -np.inf)
        np.maximum.at(likeliest, self.form_of, logs)
        odds = np.exp(logs - likeliest[self.form_of])
        sums = np.bincount(self.form_of, odds)
        return likeliest + np.log(sums), odds / sums[self.form_of]

    def information(self, weights: Array) -> Array:
        """Minus the second derivatives: each input's N Cov(v), less each hidden form's N Cov(v | form)."""
        logs = self.logs(weights)
        information = covariance_sum(self.violations, np.exp(logs), self.input_of, self.totals)
        if self.hidden:
            information -= covariance_sum(self.violations, self.parsed(logs)[1], self.form_of, self.frequencies)
        self._last_information[:] = [(logs, information)]
        return information

    def rough_information(self, weights: Array) -> Array:
        """The last one serves if no probability has changed by more than a tenth, since then neither has it."""
        for logs, information in self._last_information:
            if np.abs(self.logs(weights) - logs).max() < 0.1:
                return information
        return self.information(weights)

    @cached_property
    def spread(self) -> Array:
        """The covariance of the violations under equal chances. It gives the weights a scale."""
        if stand_in := self.whole or self.sample:
            return stand_in.spread
        chances = 1 / np.diff(self.offsets)[self.input_of]
        return covariance_sum(self.violations, chances, self.input_of, self.totals)


def log_probabilities(penalties: Array, offsets: Array) -> Array:
    """Of each candidate, given its input. Each tableau's least penalty is taken off first, so nothing overflows."""
    sizes = np.diff(offsets)
    harmonies = np.repeat(np.minimum.reduceat(penalties, offsets[:-1]), sizes) - penalties
    return harmonies - np.repeat(np.log(np.add.reduceat(np.exp(harmonies), offsets[:-1])), sizes)


def renumbered(numbers: Array) -> tuple[Array, Array]:
    """The distinct numbers in order, and each one's place among them."""
    is_present = np.bincount(numbers) > 0
    return np.flatnonzero(is_present), (is_present.cumsum() - 1)[numbers]


def first_greatest(values: Array, offsets: Array) -> Array:
    """For each candidate, the first of its input that has the greatest value."""
    sizes = np.diff(offsets)
    greatest = np.flatnonzero(values == np.repeat(np.maximum.reduceat(values, offsets[:-1]), sizes))
    return np.repeat(greatest[greatest.searchsorted(offsets[:-1])], sizes)


def group_means(rows: Array, chances: Array, group_of: Array) -> Array:
    """Groups x columns: the mean row of each group, whose rows have these chances."""
    by_row = csr_array((chances, group_of, np.arange(len(rows) + 1)), shape=(len(rows), group_of.max() + 1))
    return by_row.T @ rows


def covariance_sum(rows: Array, chances: Array, group_of: Array, totals: Array) -> Array:
    """The sum over groups of their total times the covariance of their rows."""
    means = np.sqrt(totals)[:, None] * group_means(rows, chances, group_of)
    scales, moments = np.sqrt(totals[group_of] * chances), -means.T @ means
    for block in _blocks(rows):
        scaled = scales[block, None] * rows[block]
        moments += scaled.T @ scaled
    return moments


def _blocks(rows: Array, cells: int = _CELLS_A_BLOCK) -> list[slice]:
    size = max(1, cells // max(rows.shape[1], 1))
    return [slice(start, start + size) for start in range(0, len(rows), size)]
