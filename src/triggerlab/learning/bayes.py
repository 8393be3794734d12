"""The ideal Bayesian learner, with the size principle.

A grammar's posterior is its prior times the product, over the sentences heard, of

    (1 - error) * P(form | grammar) + error / (the number of forms in the space).

A smaller language gives each of its forms more probability, so a subset gains on its supersets with every sentence.
The order of the sentences does not matter, so the learner only counts them. With error=0, the posterior is on the
grammars that fail on the fewest, which is the limit as the error goes to 0.
"""

import math
import re
from dataclasses import asdict, dataclass
from itertools import combinations_with_replacement
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import xlogy

from triggerlab.core.favoured import USUAL_SHARE, favoured_values, first_weights
from triggerlab.core.learner import Holding, Learner, Step
from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.rule import SAME, Stop
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech, drawn_speech
from triggerlab.core.weight_columns import named_weights
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.listed.speakers import form_likelihoods
from triggerlab.learning.needs import listed_situation
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.kernels import kernel
from triggerlab.support.specs import read_share
from triggerlab.support.streams import uniform

_TIED = 1 - 1e-9  # posteriors that are equal on paper may differ in their last bits
_NEGLIGIBLE = -50.0  # as a logarithm, beside the greatest posterior
_MOST_FITTING_ROUNDS = 2_000
_FITTED = 1e-12  # how near a value's share of the prior must come to the one that was asked for
_MOST_SENTENCES_SUMMED = 100  # factorials then fit in floats
_MOST_TERMS = 400_000  # samples x grammars


class BayesState(NamedTuple):
    counts: Array  # of the sentences heard, for each class of forms
    die: Array  # one uniform number, by which it chooses a grammar
    # `judge` works these out from the counts.
    licensed: Array  # how many of the sentences each grammar licenses
    posterior: Array
    marginals: Array  # parameters x values
    on_goal: Array  # one number: the posterior of the successful grammars


class BayesRule(NamedTuple):
    class_of: Array  # for each form. The forms of a class have the same probability under every grammar
    offsets: Array  # of each class's licensers
    licensers: Array
    evidence: Array  # for each licenser: the logarithm of its likelihood, less that of a grammar which fails
    log_prior: Array
    strict: bool  # whether the error is 0
    draws: bool
    settings: Array
    sizes: Array  # how many values each parameter has
    goal: Mask

    def hear(self, state: BayesState, form: int, heard: int, stream: Array) -> int:
        state.counts[self.class_of[np.uint64(form)]] += 1
        return SAME

    def find_posterior(self, state: BayesState) -> None:
        logs = state.posterior
        for grammar in range(len(logs)):
            logs[grammar] = self.log_prior[grammar]
            state.licensed[grammar] = 0
        for heard, count in enumerate(state.counts):
            for entry in range(self.offsets[heard], self.offsets[heard + 1] if count else 0):
                grammar = self.licensers[np.uint64(entry)]
                logs[grammar] += count * self.evidence[np.uint64(entry)]
                state.licensed[grammar] += count
        if self.strict:
            self.rule_out_failures(state)
        self.normalise(logs)

    def judge(self, state: BayesState, out: Array) -> bool:
        self.find_posterior(state)
        self.summarise(state)
        out[0] = self.choose_grammar(state)
        return self.goal[out[0]]

    def eligible_mass(self, state: BayesState) -> tuple[float, float]:
        """The least posterior of a grammar that it may choose, and the total of those that it may."""
        least, total = 0.0, 0.0
        if not self.draws:
            for chance in state.posterior:
                least = max(least, chance * _TIED)
        for chance in state.posterior:
            total += chance * (chance >= least)
        return least, total

    def choose_grammar(self, state: BayesState) -> int:
        """A grammar drawn from the posterior, or from those that tie for the greatest."""
        least, total = self.eligible_mass(state)
        last, spot = 0, state.die[0] * total
        for grammar, chance in enumerate(state.posterior):
            if chance > 0 and chance >= least and spot >= 0:
                last = grammar
                spot -= chance
        return last

    def rule_out_failures(self, state: BayesState) -> None:
        most = 0
        for grammar in range(len(state.posterior)):
            if self.log_prior[grammar] > -math.inf:
                most = max(most, state.licensed[grammar])
        for grammar in range(len(state.posterior)):
            if state.licensed[grammar] < most:
                state.posterior[grammar] = -math.inf

    def normalise(self, logs: Array) -> None:
        """From logarithms to chances, in place."""
        greatest, total = -math.inf, 0.0
        for value in logs:
            greatest = max(greatest, value)
        for grammar in range(len(logs)):
            gap = logs[grammar] - greatest
            logs[grammar] = math.exp(gap) if gap > _NEGLIGIBLE else 0.0
            total += logs[grammar]
        for grammar in range(len(logs)):
            logs[grammar] /= total

    def summarise(self, state: BayesState) -> None:
        """A grammar that suspends a parameter shares its posterior equally among the values."""
        state.on_goal[0] = 0.0
        for parameter in range(len(self.sizes)):
            for value in range(self.sizes[parameter]):
                state.marginals[parameter, value] = 0.0
        for grammar, chance in enumerate(state.posterior):
            state.on_goal[0] += chance * self.goal[grammar]
            for parameter in range(len(self.sizes) if chance else 0):
                own = self.settings[grammar, parameter]
                if own != SUSPENDED:
                    state.marginals[parameter, own] += chance
                    continue
                for value in range(self.sizes[parameter]):
                    state.marginals[parameter, value] += chance / self.sizes[parameter]

    def begin(self, state: BayesState, stream: Array) -> int:
        for heard in range(len(state.counts)):
            state.counts[heard] = 0
        state.die[0] = uniform(stream)
        return SAME

    def new_state(self) -> BayesState:
        return BayesState(
            counts=np.zeros(len(self.offsets) - 1, np.int64),
            die=np.zeros(1),
            licensed=np.zeros(len(self.goal), np.int64),
            posterior=np.zeros(len(self.goal)),
            marginals=np.zeros((len(self.sizes), self.sizes.max())),
            on_goal=np.zeros(1),
        )


@dataclass(frozen=True, kw_only=True)
class Bayes(Learner):
    """Keep the exact posterior over all grammars, in which a smaller language gains from every form that it shares."""

    name = "bayes"
    source = "our definition"
    needs_listing = True
    default_runs = 100
    default_sentences = 1_000
    holds = Holding.PARAMETER_WEIGHTS
    stops = Stop.NEVER
    reported = ("marginals", "on_goal")
    thinned_trace = True

    error: float = setting(0.01, "the share of sentences that it expects to be any form at all")
    choose: Literal["likeliest", "draw"] = setting("likeliest", "draw: its grammar is drawn from the posterior")
    prior: tuple[str, ...] = setting((), "weights of grammars, as in L1:3+L2:0.5; the others have 1")

    def __post_init__(self) -> None:
        self.require(0 <= self.error < 1, "error must be at least 0, and below 1")

    def rule(self, situation: Situation, speech: Speech) -> BayesRule:
        scenario = listed_situation(self, situation)
        space = scenario.space
        class_of, likelihoods = form_likelihoods(space, speech.forms)
        slip = self.error / len(space.forms)
        evidence = _logarithms((1 - self.error) * likelihoods.data + slip) - math.log(slip or 1)
        return BayesRule(
            class_of=class_of.astype(np.uint32),
            offsets=likelihoods.indptr.astype(np.int64),
            licensers=likelihoods.indices.astype(np.uint32),
            evidence=evidence,
            log_prior=_logarithms(self._prior(space, scenario.start)),
            strict=self.error == 0,
            draws=self.choose == "draw",
            settings=np.ascontiguousarray(space.settings),
            sizes=np.array([len(parameter.values) for parameter in space.parameters]),
            goal=scenario.goal,
        )

    @property
    def speech_errors(self) -> float:
        """It errs as it supposes that its teachers did."""
        return self.error

    def outcomes_after(self, situation: Situation, sentences: int) -> Array | None:
        if situation.later or sentences > _MOST_SENTENCES_SUMMED:
            return None
        heard = situation.environment
        rule = self.rule(situation, drawn_speech(situation.schedule, sentences))
        masses = np.bincount(rule.class_of, heard.chances)
        if math.comb(sentences + len(masses) - 1, sentences) * len(rule.goal) > _MOST_TERMS:
            return None
        samples = combinations_with_replacement(range(len(masses)), sentences)
        counts = np.array([np.bincount(np.array(sample, int), minlength=len(masses)) for sample in samples])
        factorials = np.cumprod([1.0, *range(1, sentences + 1)])
        orders = factorials[sentences] / factorials[counts].prod(axis=1)
        outcomes = np.zeros(len(rule.goal))
        add_outcomes = _add_outcomes.for_work(10 * len(counts) * len(outcomes))
        add_outcomes(rule, rule.new_state(), counts, orders * (masses**counts).prod(axis=1), outcomes)
        return outcomes

    def _prior(self, space: Space, start: str) -> Array:
        prior = np.ones(len(space))
        entries = "+".join(self.prior)  # a name such as SVO+V2 has a + of its own, so only a weight ends an entry
        for entry in re.findall(r"(.*?:[^:+]*(?=\+|$)|.+)\+?", entries):
            grammar, _, weight = entry.rpartition(":")
            self.require(bool(grammar), "prior gives each grammar a weight, as in prior=L1:3+L2:0.5")
            prior[space.find(grammar)] = read_share(f"The prior of {grammar}", weight)
        self.require(prior.min() >= 0 and prior.max() > 0, "the prior's weights must not be negative, or all 0")
        return self._with_favoured_values(space, prior, start)

    def _with_favoured_values(self, space: Space, prior: Array, start: str) -> Array:
        """Scale the prior until each favoured value has its share where its parameter applies."""
        favoured = favoured_values(space.parameters, start)
        if not favoured:
            return prior
        kinds, kind_of = np.unique(space.settings[:, list(favoured)], axis=0, return_inverse=True)
        before = np.bincount(kind_of, prior)  # grammars that are alike in these parameters are scaled alike
        wanted = [
            _wanted_shares(len(space.parameters[parameter].values), value, share, column[before > 0])
            for (parameter, (value, share)), column in zip(favoured.items(), kinds.T)
        ]
        after = before.copy()
        for _ in range(_MOST_FITTING_ROUNDS):
            if max(_scale(after, column, shares) for column, shares in zip(kinds.T, wanted)) < _FITTED:
                return prior * np.divide(after, before, out=after, where=before > 0)[kind_of]
        raise TriggerlabError(
            f"The prior over the grammars of {space.name} cannot be scaled to the shares in --start {start}, since too "
            f"few grammars have those values together. Lower a share, which is {USUAL_SHARE} unless you give one."
        )

    def as_in(self, version: str) -> "Bayes":
        return _WithUncheckedShares(**asdict(self)) if version == "0.2.0" else self

    def values(self, situation: Situation, states: BayesState) -> dict[str, Array]:
        return named_weights(listed_situation(self, situation).space.parameters, states.marginals)

    def details(self, situation: Situation, states: BayesState) -> dict[str, Array]:
        return {"posterior": states.on_goal[..., 0], **super().details(situation, states)}

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        before, after = step.before.on_goal[0], step.after.on_goal[0]
        return "", f"the posterior of the successful grammars goes from {before:.3f} to {after:.3f}"


@kernel
def _add_outcomes(rule: BayesRule, state: BayesState, counts: Array, chances: Array, outcomes: Array) -> None:
    """Sum over every sample that it may hear: a row of counts, with its chance."""
    for sample in range(len(counts)):
        for heard in range(counts.shape[1]):
            state.counts[heard] = counts[sample, heard]
        rule.find_posterior(state)
        least, total = rule.eligible_mass(state)
        for grammar, posterior in enumerate(state.posterior):
            outcomes[grammar] += chances[sample] * posterior * (posterior >= least) / total


def _logarithms(values: Array) -> Array:
    """The last digit of NumPy's own depends on the CPU."""
    return xlogy(1, values)


def _wanted_shares(size: int, favoured: int, share: float | None, possible: Array) -> Array:
    """For each of a parameter's values. Only the `possible` ones divide what the favoured one leaves."""
    others = np.setdiff1d(possible, [favoured, SUSPENDED])
    if share is None:
        share = USUAL_SHARE if len(others) else 1.0
    shares = np.zeros(size)
    shares[favoured] = share
    shares[others] = (1 - share) / max(len(others), 1)
    return shares


def _scale(prior: Array, values: Array, shares: Array) -> float:
    """One step of iterative proportional fitting, in place. It returns how far the shares were from those wanted."""
    applies = values != SUSPENDED
    totals = np.bincount(values[applies], prior[applies], len(shares))
    found = totals / (totals.sum() or 1)
    prior[applies] *= np.divide(shares, found, out=np.zeros(len(shares)), where=found > 0)[values[applies]]
    return float(np.abs(found - shares).max())


class _WithUncheckedShares(Bayes):
    """For finishing a simulation that 0.2.0 began. It scaled the prior 50 times, whether or not the shares were met."""

    def _with_favoured_values(self, space: Space, prior: Array, start: str) -> Array:
        shares = first_weights(space.parameters, start)
        for parameter in [*favoured_values(space.parameters, start)] * 50:
            _scale(prior, space.settings[:, parameter], shares[parameter])
        return prior
