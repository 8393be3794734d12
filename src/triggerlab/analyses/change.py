"""Language change: each generation learns from the one before, and becomes the next.

In Niyogi and Berwick's (1995) model, children hear the whole population. On a network (Kodner and Cerezo Falco 2018),
each community's children hear the mixture of the communities that it listens to. With one teacher (Griffiths and
Kalish 2007), each child hears a single speaker from that mixture, so the generations are a Markov chain.

A community is a few kinds of speaker. Each kind uses the grammars in some shares: just one grammar, as a rule, but a
learner with weights speaks by its weights.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from triggerlab.analyses.outcomes import SolvedChain, is_solvable
from triggerlab.core.environment import Environment, mixture
from triggerlab.core.runs import Runs
from triggerlab.core.scenario import Scenario
from triggerlab.core.situation import NO_OTHER_GRAMMARS
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.listed.speakers import community
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.learning.parameter_weights.learner import ParameterWeightLearner
from triggerlab.markov.chain import MarkovChain
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TriggerlabError, check_limits
from triggerlab.support.normals import Z_95
from triggerlab.support.parallel import Pool
from triggerlab.support.progress import tracked
from triggerlab.support.streams import stream_key

MOST_PUPIL_SHARES = 50_000_000
_ROUNDING = 1e-9


class SpeakerShares(NamedTuple):
    shares: Array  # of the community, for each kind of speaker
    usage: csr_array  # kinds x grammars

    @classmethod
    def of_grammars(cls, shares: Array) -> "SpeakerShares":
        held = np.flatnonzero(shares)
        return cls(shares[held], eye_array(len(shares), format="csr")[held])

    @classmethod
    def alike(cls, usage: Array) -> "SpeakerShares":
        return cls(np.ones(1), csr_array(usage[None]))

    @property
    def speech(self) -> Array:
        """Each grammar's share of all that is said."""
        return self.shares @ self.usage


class SpokenGrammars(NamedTuple):
    """The grammars that a history numbers: all of a listed space, or else those that anyone held."""

    names: Sequence[str]
    settings: Array
    language_of: Array
    aliases: Mapping[str, int]


class Acquisition(Protocol):
    """From those whom children hear to what the children grow up to speak. `labels` say which children they are."""

    def children(self, heard: SpeakerShares, labels: tuple[Hashable, ...]) -> SpeakerShares: ...


def follow(founders: Array, listening: csr_array, count: int, acquisition: Acquisition) -> Array:
    """Generations 0 to `count` x nodes x grammars. A node that listens to nobody stays as it is."""
    communities = [SpeakerShares.of_grammars(each) for each in founders]
    history = [founders]
    for generation in tracked(range(1, count + 1), count, "Raising generations"):
        adults, communities = communities, list(communities)
        for node in tracked(range(len(adults)), len(adults), "Raising generations"):
            row = slice(*listening.indptr[node : node + 2])
            if listening.data[row].any():
                heard = _mix(listening.data[row], [adults[speaker] for speaker in listening.indices[row]])
                labels = (generation, node) if len(adults) > 1 else (generation,)
                communities[node] = acquisition.children(heard, labels)
        history.append(np.array([each.speech for each in communities]))
    return np.array(history)


def among(scenario: ListedScenario, population: Array) -> ListedScenario:
    """What a population's children hear. Under noise, each speaker gives that share to the other grammars equally."""
    if scenario.noise:
        if len(population) == 1:
            raise TriggerlabError(NO_OTHER_GRAMMARS)
        strangers = np.maximum(1 - population, 0) / (len(population) - 1)
        population = (1 - scenario.noise) * population + scenario.noise * strangers
    heard = community(scenario.space, population)
    if slips := scenario.learner.speech_errors:
        heard = mixture(heard, Environment.of(np.ones(len(scenario.space.forms))), slips)
    return replace(scenario, heard=heard, noise=0.0)


def has_exact_outcomes(scenario: Scenario, after: int) -> bool:
    if not in_listed_space(scenario):
        return False
    hearing_all = among(scenario, shares(np.ones(len(scenario.space))))
    return is_solvable(hearing_all) or scenario.learner.outcomes_after(hearing_all, after) is not None


@dataclass(frozen=True, eq=False)
class ExactAcquisition:
    """Infinitely many children a generation."""

    scenario: ListedScenario
    after: int
    one_teacher: bool
    _pupils: dict[int, csr_array] = field(default_factory=dict)  # for a teacher of each grammar

    def children(self, heard: SpeakerShares, labels: tuple[Hashable, ...]) -> SpeakerShares:
        speech = heard.speech
        if not self.one_teacher:
            return SpeakerShares.of_grammars(self._outcomes(speech))
        teachers = np.flatnonzero(speech).tolist()
        new = [teacher for teacher in teachers if teacher not in self._pupils]
        for teacher in tracked(new, len(new), "Raising generations"):
            self._pupils[teacher] = csr_array(self._outcomes(shares(self.scenario.space.only(teacher)))[None])
        return SpeakerShares.of_grammars(speech[teachers] @ vstack([self._pupils[teacher] for teacher in teachers]))

    def long_run(self, founders: Array) -> Array:
        """Each grammar's share of the speakers in the long run, if every child has one teacher."""
        space = self.scenario.space
        alike = space.language_of if space.weights is None else np.arange(len(space))  # such teachers sound the same
        teachers, kind_of = np.unique(alike, return_inverse=True)
        limits = [(len(teachers) * len(space), MOST_PUPIL_SHARES, "pairs of a language and a grammar")]
        check_limits(space.name, limits, "Leave out --after, or use a part of the space.")
        pupils = np.empty((len(teachers), len(space)))
        for row, teacher in zip(pupils, tracked(teachers.tolist(), len(teachers), "Raising generations")):
            # The pupils of a teacher who says nothing stay as they began.
            silent = not space.sizes[teacher] and not self.scenario.noise
            speech = founders if silent else shares(space.only(teacher))
            row[:] = replace(self, after=0 if silent else self.after)._outcomes(speech)
        generations = MarkovChain(np.array([np.bincount(kind_of, row) for row in pupils]))
        return generations.long_run(np.bincount(kind_of, founders)) @ pupils

    def _outcomes(self, speech: Array) -> Array:
        childhood = among(self.scenario, speech)
        known = childhood.learner.outcomes_after(childhood, self.after)
        return SolvedChain(childhood).grammar_shares(self.after) if known is None else known


class Roster(Protocol):
    """Numbers a population's grammars, and turns shares of them into a childhood, and grown children into shares."""

    def __len__(self) -> int: ...

    def numbers(self, grammars: Sequence[Any]) -> list[int]: ...

    def hearing(self, scenario: Any, speech: Array, key: np.uint64) -> Scenario: ...

    def speakers(self, scenario: Any, grown: Sequence[Runs], key: np.uint64, apart: bool) -> SpeakerShares:
        """If they will be heard `apart`, each adult who uses several grammars is a kind of speaker."""

    def spoken(self, histories: Sequence[Array]) -> SpokenGrammars: ...


@dataclass(frozen=True, eq=False)
class ListedRoster:
    space: Space

    def __len__(self) -> int:
        return len(self.space)

    def numbers(self, grammars: Sequence[int]) -> list[int]:
        return list(grammars)

    def hearing(self, scenario: ListedScenario, speech: Array, key: np.uint64) -> Scenario:
        return among(scenario, speech)

    def speakers(self, scenario: ListedScenario, grown: Sequence[Runs], key: np.uint64, apart: bool) -> SpeakerShares:
        from triggerlab.simulation.rows import each_run

        learner = scenario.learner
        if not isinstance(learner, ParameterWeightLearner):
            finals = np.concatenate([runs.final for runs in grown])
            return SpeakerShares.of_grammars(np.bincount(finals, minlength=len(self)) / len(finals))
        if not apart:
            return SpeakerShares.alike(learner.speech_shares(scenario, grown[0]))
        usage = [learner.speech_shares(scenario, child) for runs in grown for child in each_run(runs)]
        return SpeakerShares(shares(np.ones(len(usage))), csr_array(np.array(usage)))

    def spoken(self, histories: Sequence[Array]) -> SpokenGrammars:
        return SpokenGrammars(self.space.names, self.space.settings, self.space.language_of, self.space.aliases)


@dataclass(frozen=True, eq=False)
class SimulatedAcquisition:
    """`runs` children in each community and generation, so chance drift adds to the change."""

    scenario: Scenario
    roster: Roster
    after: int
    one_teacher: bool
    runs: int
    seed: int
    pool: Pool
    stream: str  # children who differ only in a varied value share their random numbers

    def children(self, heard: SpeakerShares, labels: tuple[Hashable, ...]) -> SpeakerShares:
        if not self.one_teacher:
            return self._raise_children([heard.speech], [self.runs], labels)
        generator = np.random.default_rng(int(stream_key(self.seed, "teachers", *labels)))
        pupils = generator.multinomial(self.runs, shares(heard.shares))
        chosen = np.flatnonzero(pupils)
        return self._raise_children(list(heard.usage[chosen].toarray()), pupils[chosen].tolist(), labels)

    def _raise_children(self, speeches: list[Array], counts: list[int], labels: tuple[Hashable, ...]) -> SpeakerShares:
        """That many children hear each speech."""
        from triggerlab.analyses.simulated import kept_runs

        keys = [stream_key(self.seed, "speech", *labels, number) for number in range(len(speeches))]
        scenarios = [self.roster.hearing(self.scenario, speech, key) for speech, key in zip(speeches, keys)]
        grown = kept_runs(
            scenarios, counts, sentences=self.after, seed=self.seed, pool=self.pool, labels=labels, stream=self.stream
        )
        return self.roster.speakers(self.scenario, grown, stream_key(self.seed, "adults", *labels), self.one_teacher)


def _mix(weights: Array, communities: list[SpeakerShares]) -> SpeakerShares:
    kinds = np.concatenate([weight * each.shares for weight, each in zip(weights, communities)])
    return SpeakerShares(kinds, csr_array(vstack([each.usage for each in communities])))


# Reading a population's history: the variants that compete in it, and which of them lead.


@dataclass(frozen=True, eq=False)
class Variants:
    """What competes in a population: the values of one parameter, or else the languages.

    Each language is counted once, since no hearer can tell equivalent grammars apart.
    """

    space: Space | TheorySpace
    spoken: SpokenGrammars
    founders: Array  # each grammar's share of the first generation
    parameter: int | None = None
    typed: tuple[str, ...] = ()  # what the user called the founders

    @property
    def kind(self) -> str:
        return "language" if self.parameter is None else "value"

    @cached_property
    def of_grammar(self) -> Array:
        """Each grammar's variant, numbered in the grammars' order."""
        keys = self.spoken.language_of if self.parameter is None else self.spoken.settings[:, self.parameter]
        return np.unique(keys, return_inverse=True)[1]

    def __len__(self) -> int:
        return int(self.of_grammar.max()) + 1

    def grammars(self, variant: int) -> Array:
        return np.flatnonzero(self.of_grammar == variant)

    def representative(self, variant: int) -> int:
        """The grammar that it is called after: the founders' commonest, or one with an alias, or else the first."""
        aliased = set(self.spoken.aliases.values())
        return max(self.grammars(variant).tolist(), key=lambda grammar: (self.founders[grammar], grammar in aliased))

    def value(self, variant: int) -> tuple[str, str]:
        """The parameter's name, and the value that this variant is."""
        assert self.parameter is not None
        parameter = self.space.parameters[self.parameter]
        return parameter.name, parameter.spell(self.spoken.settings[self.representative(variant), self.parameter])

    def shares(self, history: Array) -> Array:
        """With variants in place of grammars on the last axis. A share is exactly 1 if nobody else speaks."""
        populations = history.reshape(-1, history.shape[-1])
        totals = np.array([np.bincount(self.of_grammar, population) for population in populations])
        return (totals / totals.sum(axis=1, keepdims=True)).reshape(*history.shape[:-1], -1)


def leading(shares: Array, runs: int | None = None) -> list[int]:
    """The largest share, and those that tie with it: to rounding, or among `runs` children to sampling error."""
    gaps = shares.max() - shares
    error = Z_95 * np.sqrt((shares.max() + shares - gaps**2) / runs) if runs else 0.0
    tied = np.flatnonzero((gaps <= _ROUNDING + error) & (shares > 0))
    return tied[np.argsort(gaps[tied].round(9), kind="stable")].tolist()
