"""The sum of the weights of all of a category's derivations, in one grammar.

These sums are the least solution of a system of polynomial equations, with a term for each rule. Newton's method, from
0, rises to that solution if there is one (Etessami and Yannakakis 2009; Nederhof and Satta 2008). Under `longest` there
is a sum for each number of words. Those for no words are found in the same way, and each of the others then takes one
linear system.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, identity

from triggerlab.grammars.theory.probabilistic.mcfg import ROOT, Mcfg
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError

MOST_MEAN_PHRASES = 100_000  # in a sentence. Past this, floats cannot tell a finite mean from an infinite one

_MOST_PRODUCTS = 5 * 10**9  # in finding the sums for each number of words
_MOST_STEPS = 500
_SOLVED = 4e-15  # what is left of an equation, relative to its sum


class DivergenceError(TriggerlabError):
    """Some derivations' weights have no finite sum."""


@dataclass(frozen=True, eq=False)
class Sums:
    """Words are counted only under `longest`. Without it, everything stands in the column for no words."""

    equations: "Equations"
    weights: Array  # each term's
    of_category: Array  # categories x words. A last row, which is 1 for no words, stands for no daughter
    of_daughters: Array  # terms x daughters x words: that of this daughter and the later ones, with the term's words

    @property
    def total(self) -> float:
        """That of all the sentences."""
        return float(self.of_category[ROOT].sum())

    @cached_property
    def mean_uses(self) -> Array | None:
        """How often a sentence has each term, on average, where words are not counted. None if that is not finite."""
        equations, sums = self.equations, self.of_category[:, 0]
        try:
            outside = _solver(equations.slopes(self.weights, sums).T)(np.arange(len(sums) - 1) == ROOT)
        except DivergenceError:
            return None
        uses = outside[equations.mothers] * self.weights * self.of_daughters[:, 0, 0] / self.total
        return uses if uses.sum() <= MOST_MEAN_PHRASES else None


class Equations:
    """Rules with the same mother, daughters and number of words make one term."""

    def __init__(self, mcfg: Mcfg) -> None:
        self.mcfg, self.size = mcfg, len(mcfg.categories)
        terms: dict[tuple[int, int, tuple[int, ...]], int] = {}
        term_of = []
        for rule in mcfg.rules:
            words = sum(part.word[:1] not in ("", "[") for component in rule.components for part in component)
            term_of.append(terms.setdefault((rule.mother, words, tuple(rule.daughters.values())), len(terms)))
        self.term_of = np.array(term_of, np.int64)
        self.mothers = np.array([mother for mother, _, _ in terms], np.int64)
        self.words = np.array([words for _, words, _ in terms], np.int64)
        self.daughters = np.full((len(terms), max((len(each) for _, _, each in terms), default=1)), self.size)
        for term, (_, _, daughters) in enumerate(terms):
            self.daughters[term, : len(daughters)] = daughters
        theory = mcfg.theory
        self.longest = min(theory.longest or 0, theory.most_words or theory.longest or 0)
        if self.daughters.size * self.longest**2 > _MOST_PRODUCTS:
            raise TooLargeError(
                f"{theory.source} has too many rules to sum their chances for every length up to {self.longest}. "
                "Lower `longest`, or leave it out."
            )
        self._last: Sums | None = None

    def sums(self, grammar: int, name: str) -> Sums:
        """`name` is the grammar's, for a refusal."""
        weights = np.bincount(self.term_of, self.mcfg.chances_in(grammar), len(self.mothers))
        is_used = self._used(weights > 0)
        weights = weights * (is_used[self.mothers] & is_used[self.daughters].all(axis=1))
        if self._last is None or not np.array_equal(weights, self._last.weights):  # word order changes no sum
            try:
                with np.errstate(over="ignore", invalid="ignore"):
                    self._last = Sums(self, weights, *self._solve(weights))
            except DivergenceError:
                raise DivergenceError(
                    f"In grammar {name} of {self.mcfg.theory.source}, the weights of the derivations have no finite "
                    "sum, and so give no chances. Each way to move counts in full. Lower the weight of the rules "
                    "that recur, or bound them with a `depth` line."
                ) from None
        return self._last

    def slopes(self, weights: Array, sums: Array) -> csc_array:
        """Mothers x daughters: the derivative of each equation."""
        factors, count = sums[self.daughters], self.daughters.shape[1]
        others = np.column_stack([np.delete(factors, place, axis=1).prod(axis=1) for place in range(count)])
        terms, places = np.nonzero(self.daughters < self.size)
        entries = weights[terms] * others[terms, places], (self.mothers[terms], self.daughters[terms, places])
        return csc_array(entries, shape=(self.size, self.size))

    def _used(self, holds: Mask) -> Mask:
        """The categories that derive something by these terms, and that the root leads to; and `no daughter`."""
        derives = np.arange(self.size + 1) == self.size
        while not derives[self.mothers[complete := holds & derives[self.daughters].all(axis=1)]].all():
            derives[self.mothers[complete]] = True
        reached = np.isin(np.arange(self.size + 1), [ROOT, self.size]) & derives
        while not reached[below := self.daughters[complete & reached[self.mothers]]].all():
            reached[below] = True
        return reached

    def _solve(self, weights: Array) -> tuple[Array, Array]:
        words = self.words if self.longest else np.zeros_like(self.words)
        of_category = np.zeros((self.size + 1, self.longest + 1))
        of_daughters = np.zeros((len(words), self.daughters.shape[1] + 1, self.longest + 1))
        of_daughters[:, -1] = words[:, None] == np.arange(self.longest + 1)

        def multiply(count: int) -> None:
            for place in reversed(range(self.daughters.shape[1])):
                own, later = of_category[self.daughters[:, place], : count + 1], of_daughters[:, place + 1, count::-1]
                of_daughters[:, place, count] = (own * later).sum(axis=1)

        wordless = weights * (words == 0)
        of_category[:, 0] = self._least_solution(wordless)
        multiply(0)
        if self.longest:
            solve = _solver(self.slopes(wordless, of_category[:, 0]))
            for count in range(1, self.longest + 1):
                multiply(count)  # so far without the derivations in which one daughter has all the words
                of_category[:-1, count] = solve(
                    np.bincount(self.mothers, weights * of_daughters[:, 0, count], self.size)
                )
                multiply(count)
        return of_category, of_daughters

    def _least_solution(self, weights: Array) -> Array:
        sums = np.append(np.zeros(self.size), 1)
        for _ in range(_MOST_STEPS + self.size):
            wanting = np.bincount(self.mothers, weights * sums[self.daughters].prod(axis=1), self.size) - sums[:-1]
            if (wanting <= _SOLVED * sums[:-1]).all():
                return sums
            sums[:-1] += _solver(self.slopes(weights, sums))(wanting.clip(min=0))
        raise DivergenceError


def _solver(slopes: csc_array) -> Callable[[Array], Array]:
    """For x = slopes x + b. Only the pivots, on the diagonal, are found by subtracting, so rare chances last."""
    from scipy.sparse.linalg import splu

    try:
        matrix = csc_array(identity(slopes.shape[0]) - slopes)
        factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError:  # it is singular
        raise DivergenceError from None
    if not (factors.U.diagonal() > 0).all():  # as they are just if the powers of `slopes` have a finite sum
        raise DivergenceError

    def solve(constants: Array) -> Array:
        solution = factors.solve(constants.astype(float))
        if not np.isfinite(solution).all():
            raise DivergenceError
        return solution

    return solve
