"""What is cached never serves for other arguments, and is freed with its owner."""

import gc
import pickle
import time
import weakref
from dataclasses import replace

import numpy as np
import pytest
from sample_spaces import syllable_rankings

import triggerlab as tl
from triggerlab.domains import written
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.catalogue import learner_class
from triggerlab.support.caching import Cache, CacheOwner, cached_on_owner


def are_freed(references):
    """A job's threads end a moment after it does."""
    for _ in range(100):
        gc.collect()
        if all(each() is None for each in references):
            return True
        time.sleep(0.05)
    return False


def test_a_result_is_reused_just_when_the_owner_and_arguments_are_the_same():
    computed = []

    @cached_on_owner(keep=2)
    def total(owner, forms):
        computed.append(forms.tolist())
        return forms.sum()

    first, second = CacheOwner(), CacheOwner()
    calls = [(first, [1]), (first, [2]), (first, [1]), (second, [1]), (first, [3]), (first, [1]), (first, [2])]
    assert [total(owner, np.array(forms)) for owner, forms in calls] == [1, 2, 1, 1, 3, 1, 2]
    assert computed == [[1], [2], [1], [3], [2]]


def test_an_array_counts_by_what_it_holds_now():
    doubled, owner, forms = cached_on_owner(keep=2)(lambda _, forms: 2 * forms), CacheOwner(), np.arange(2)
    assert doubled(owner, forms).tolist() == [0, 2]
    forms[0] = 1
    assert doubled(owner, forms).tolist() == [2, 2]
    assert doubled(owner, forms[None]).tolist() == [[2, 2]]


def test_a_call_is_not_mistaken_for_one_whose_argument_was_freed():
    cache = Cache()
    assert [cache.call(sum, [number]) for number in range(5)] == [0, 1, 2, 3, 4]


def test_another_process_gets_none_of_the_results():
    cache = Cache()
    cache.call(np.zeros, 100_000)
    assert len(pickle.dumps(cache)) < 100


def test_a_changed_space_shares_its_moves_only_while_its_settings_stay():
    space = written.v2()
    assert replace(space, name="other").moves is space.moves
    assert replace(space, settings=space.settings[:1]).moves.to.size == 0


def test_levels_of_noise_share_the_signal_only_while_nothing_else_changes():
    clean = ListedScenario(space=written.v2(), target=4, learner=learner_class("tla")())
    noisy = clean.at_noise(0.1).at_noise(0.2)
    assert noisy.signal is clean.signal
    assert noisy.background is clean.at_noise(0.3).background
    assert noisy.with_target(0).signal.forms.tolist() == clean.space.forms_of(0).tolist()
    assert noisy.with_target(0).goal.tolist() == clean.space.only(0).tolist()


@pytest.mark.parametrize(
    "learner",
    [
        "tla",
        "tla:propose=nearest",
        "tla:memory=1",
        "genetic:population=2",
        "variational",
        "expectation",
        "waiting",
        "bayes",
    ],
)
def test_a_listed_space_is_freed_after_use(learner):
    space = written.v2()
    tl.simulate(space, learner=learner, target="L5", noise=0.1, runs=2, sentences=2, seed=1)
    if learner.startswith(("tla", "genetic")):
        tl.learnability(space, learner=learner, target="L5")
    if learner == "tla":
        tl.repair(space, target="L5")
        tl.triggers(space)
    references = [weakref.ref(each) for each in (space, space.cache, space.by_form, space.moves.to)]
    del space
    assert are_freed(references)


@pytest.mark.parametrize("learner", ["tla", "gla", "maxent"])
def test_tableaux_are_freed_after_use(learner):
    space = syllable_rankings()
    tl.simulate(
        space, learner=learner, target=space.name_of(range(len(space.constraints))), runs=2, sentences=2, seed=1
    )
    references = [weakref.ref(space), weakref.ref(space.tableaux)]
    del space
    assert are_freed(references)
