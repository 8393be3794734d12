"""Optimality Theory's raw material: inputs, their candidates, and how often each violates each constraint."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from triggerlab.grammars.rankings.fixed import FixedRankings
from triggerlab.support.arrays import Array, offsets_of, rows_of
from triggerlab.support.caching import CacheOwner
from triggerlab.support.errors import check_limits

MOST_CONSTRAINTS = 200
MOST_CANDIDATES = 1_000_000
MOST_CELLS = 50_000_000
MOST_VIOLATIONS = 10**9
SILENCE = "∅"  # an empty input or candidate

# Dropping hopeless candidates only saves time, so it stops before it would take quadratic time itself.
_MOST_PRUNING_ROUNDS = 512


@dataclass(frozen=True, eq=False, kw_only=True)
class Tableaux(CacheOwner):
    """Input i has candidates offsets[i] to offsets[i + 1]. Each overt form belongs to one input."""

    constraints: tuple[str, ...]
    inputs: Sequence[str]
    offsets: Array
    candidates: Sequence[str]  # in full, with any hidden structure
    violations: Array  # candidates x constraints: int32, or float64 if some are fractional. They may be negative
    forms: Sequence[str]
    form_of: Array  # each candidate's overt form, int32
    fixed_pairs: tuple[tuple[int, int], ...] = ()  # rankings that every grammar keeps, the higher constraint first
    frequencies: Array | None = None  # how often each candidate is attested
    long_names: tuple[str, ...] = ()  # of the constraints, if those are abbreviations
    rows: Array | None = None  # where each candidate stands in its file
    saved_values: Array | None = None  # the constraints' ranking values or weights, if the file has any
    saved_model: str = "ot"  # what those are for: ot, hg or maxent
    escaped: Mapping[str, str] = field(default_factory=dict)  # names and forms as a Praat file spells them

    @cached_property
    def fixed(self) -> FixedRankings:
        return FixedRankings(len(self.constraints), self.fixed_pairs)

    @cached_property
    def input_of(self) -> Array:
        """Each candidate's input."""
        return rows_of(self.offsets)

    @cached_property
    def word_of(self) -> Array:
        """Each form's input."""
        words = np.empty(len(self.forms), np.int32)
        words[self.form_of] = self.input_of
        return words

    @cached_property
    def parses(self) -> tuple[Array, Array]:
        """Offsets and entries: the candidates that have each overt form."""
        return _grouped(self.form_of, len(self.forms))

    @cached_property
    def leader_of(self) -> Array:
        """For each candidate, the first of its input with the same violations. They win or lose together."""
        rows = np.ascontiguousarray(np.column_stack([self.input_of, self.violations]))
        _, first, which = np.unique(rows.view(f"V{rows.strides[0]}").ravel(), return_index=True, return_inverse=True)
        return first[which].astype(np.int32)

    @cached_property
    def ties(self) -> tuple[Array, Array]:
        """Offsets and entries: the candidates that each candidate leads, itself among them."""
        return _grouped(self.leader_of, len(self.candidates))

    @cached_property
    def contenders(self) -> list[Array]:
        """For each input, the leaders that no single rival beats under every ranking."""
        leaders = np.flatnonzero(self.leader_of == np.arange(len(self.candidates))).astype(np.int32)
        return [self._unbounded(rivals) for rivals in np.split(leaders, leaders.searchsorted(self.offsets[1:-1]))]

    @cached_property
    def outcome_of(self) -> Array:
        """For each contender, the first contender whose winning sounds the same. Its ties are heard with it."""
        first: dict[frozenset[int], int] = {}
        outcomes = np.full(len(self.candidates), -1, np.int32)
        for contender in np.concatenate(self.contenders).tolist():
            outcomes[contender] = first.setdefault(frozenset(self.form_of[self.tied(contender)].tolist()), contender)
        return outcomes

    def tied(self, leader: int) -> Array:
        offsets, entries = self.ties
        return entries[offsets[leader] : offsets[leader + 1]]

    def candidates_of(self, word: int) -> Array:
        return np.arange(*self.offsets[word : word + 2])

    def _unbounded(self, rivals: Array) -> Array:
        """Whoever has fewest violations in all is not harmonically bounded, and may bound others."""
        rivals = rivals[np.argsort(self.violations[rivals].sum(axis=1), kind="stable")]
        rows = self.violations[rivals]
        kept: list[int] = []
        while len(rivals) > 1 and len(kept) < _MOST_PRUNING_ROUNDS:
            kept.append(rivals[0])
            hopeful = (rows < rows[0]).any(axis=1)
            rivals, rows = rivals[hopeful], rows[hopeful]
        return np.array([*kept, *rivals], np.int32)


def compact(violations: Array) -> Array:
    """Violations in the type that `Tableaux` holds them in."""
    whole = violations.astype(np.int32, copy=False)
    return whole if np.array_equal(whole, violations) else violations + 0.0  # adding 0 makes -0 plain 0


def _grouped(labels: Array, count: int) -> tuple[Array, Array]:
    return offsets_of(np.bincount(labels, minlength=count)), np.argsort(labels, kind="stable").astype(np.int32)


def check_tableaux_size(source: str, *, constraints: int, candidates: int = 0) -> None:
    """Refuse tableaux past the limits. Call it as soon as either count is known."""
    limits = (
        (constraints, MOST_CONSTRAINTS, "constraints"),
        (candidates, MOST_CANDIDATES, "candidates"),
        (constraints * candidates, MOST_CELLS, "violation cells"),
    )
    check_limits(source, limits, "Use fewer.")
