"""Learners on decision diagrams, against the listed engine on small random theories."""

from functools import cache

import numpy as np
import pytest
from random_theories import random_theory
from situations import assert_plausible

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.runs import Batch
from triggerlab.learners.catalogue import parse_learner
from triggerlab.learners.driver import driver_for
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.theory.flat import members_among
from triggerlab.spaces.theory.loading import theory_space, unlisted
from triggerlab.spaces.theory.scenario import TheoryScenario
from triggerlab.support.kernels import Kernel

SEEDS = 3, 8, 11, 12


@cache
def both(seed):
    space = theory_space(random_theory(seed, weights=True), "random")
    return space, unlisted(space.theory, "random")


def scenarios(seed, spec, **options):
    """The same question of the listed theory and of its diagrams."""
    space, large = both(seed)
    target, options["learner"] = int(space.sizes.argmax()), parse_learner(spec)
    setting = tuple(space.settings[target].tolist())
    return ListedScenario(space=space, target=target, **options), TheoryScenario(space=large, target=setting, **options)


def batch(count, sentences):
    return Batch(key=np.uint64(5), first=0, count=count, sentences=sentences, checkpoints=np.zeros(0, np.int64))


def numbers_of(space, settings):
    number = {setting: place for place, setting in enumerate(map(tuple, space.settings.tolist()))}
    return np.array([number[setting] for setting in map(tuple, settings.tolist())])


def assert_follows_chain(listed, large, runs, sentences):
    final = driver_for(large.learner, large, sentences).simulate(batch(runs, sentences)).final
    counts = np.bincount(numbers_of(listed.space, final), minlength=len(listed.space))
    assert_plausible(counts, runs, SolvedChain(listed).grammar_shares(sentences))


@pytest.fixture
def plain(monkeypatch):
    monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps: kernel.plain)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "spec", ["tla", "tla:greedy=no", "tla:propose=any", "tla:propose=parsing", "tla:greedy=no,freeze=P0,until=3"]
)
def test_the_tla_follows_its_exact_chain(seed, spec):
    assert_follows_chain(*scenarios(seed, spec, start="farthest"), runs=20_000, sentences=6)


def test_runs_can_be_confined_between_two_sets():
    _, large = scenarios(SEEDS[0], "tla:greedy=no")
    sets = large.space.sets
    starts, until = sets.fitting({0: 0}) & ~large.content, sets.fitting({0: 1})
    part = large.running(starts=starts, until=until)
    first, last = (driver_for(part.learner, part, count).simulate(batch(500, count)) for count in (0, 50))
    assert members_among(sets, starts, first.final).all()
    assert members_among(sets, until, last.final).tolist() == last.success.tolist() == (~last.timed_out).tolist()
    assert last.success.any()
