import math
from dataclasses import replace

import numpy as np
import pytest
from sample_tableaux import from_marks, language, optima, overt, random_marks
from scipy import stats

import triggerlab as tl
from triggerlab.analyses.rankings.fit import ranking_fit
from triggerlab.core.environment import Input
from triggerlab.core.runs import Batch
from triggerlab.grammars.rankings.scenario import RankingScenario
from triggerlab.learning.catalogue import parse_learner
from triggerlab.learning.driver import simulator_for
from triggerlab.learning.tracing import trace
from triggerlab.support.normals import normal
from triggerlab.support.streams import new_stream, open_stream, stream_key

KEY = stream_key(1)
HIDDEN = {
    "w0": {"p/1": [0, 1, 1, 0], "p/2": [1, 0, 0, 1], "q/1": [0, 0, 1, 2], "r/1": [1, 1, 0, 0]},
    "w1": {"p/1": [0, 2, 0, 1], "q/1": [1, 0, 1, 0], "q/2": [0, 1, 2, 0], "q/3": [2, 0, 0, 0]},
}


def scenario_of(space, spec, target=None, **options):
    heard = options.pop("input", space.input if target is None else None)
    return RankingScenario(space=space, target=target, learner=parse_learner(spec), input=heard, **options)


def simulate(scenario, count, sentences, first=0, checkpoints=()):
    batch = Batch(key=KEY, first=first, count=count, sentences=sentences, checkpoints=np.array(checkpoints, int))
    return simulator_for(scenario.learner, scenario, sentences)(batch)


def values_of(runs):
    return np.column_stack(list(runs.details.values()))


def plain_run(learner, heard, sentences, rng):
    """The definition, a sentence at a time, on HIDDEN."""
    values, gla = [100.0] * 4, learner.name == "gla"

    def order():
        points = values + (rng.normal(0, learner.noise, 4) if gla else rng.random(4) / 2)
        return sorted(range(4), key=lambda k: -points[k])

    for _ in range(sentences):
        word, form = heard[rng.integers(len(heard))]
        rivals, ranking = HIDDEN[word], order()
        parses = {said: row for said, row in rivals.items() if overt(said) == form}
        [own] = optima(rivals, ranking)
        if learner.parse == "rip":
            [parse] = optima(parses, ranking)
        elif own in parses:
            continue
        elif learner.parse == "rrip":
            [parse] = optima(parses, order())
        else:
            parse = next(said for _ in range(1_000) if (said := optima(rivals, order())[0]) in parses)
        prefer = np.sign(np.subtract(rivals[own], rivals[parse]))
        if gla:
            values = values + learner.plasticity * prefer
        elif (prefer > 0).any():
            values = np.where(prefer < 0, np.minimum(values, np.array(values)[prefer > 0].max() - 1), values)
    return values


@pytest.mark.parametrize(
    "spec", ["edcd", "edcd:parse=rrip", *(f"gla:plasticity=0.5,parse={parse}" for parse in ("rip", "rrip", "eip"))]
)
def test_values_are_distributed_as_the_definition_says(spec):
    heard, rng = [("w0", "p"), ("w1", "q")], np.random.default_rng(2)
    scenario = scenario_of(from_marks(HIDDEN, overt=overt), spec, input=Input({"w0 -> p": 1, "w1 -> q": 1}))
    ours = values_of(simulate(scenario, 20_000, 10))
    plain = np.array([plain_run(scenario.learner, heard, 10, rng) for _ in range(1_200)])
    for mine, theirs in [(ours, plain), ((ours - 100) ** 2, (plain - 100) ** 2)]:
        assert (np.abs(mine.mean(0) - theirs.mean(0)) <= 4 * mine.std(0) / math.sqrt(len(theirs))).all()


@pytest.mark.parametrize("spec", ["edcd", "gla"])
def test_without_hidden_structure_every_ranking_is_learned(spec):
    marks = random_marks(7, width=10, words=12)
    space = from_marks(marks)
    for target in np.random.default_rng(3).permuted(np.tile(np.arange(10), (5, 1)), axis=1):
        runs = simulate(scenario_of(space, spec, tuple(target)), 20, 20_000, checkpoints=[0])
        assert runs.success.all()
        assert not runs.success_at.all()
        assert {language(marks, final) for final in runs.final} == {language(marks, target)}


def test_gla_matches_frequencies_at_the_gap_that_theory_gives():
    space = from_marks({"w": {"x": [0, 1], "y": [1, 0]}}, {("w", "x"): 0.8, ("w", "y"): 0.2})
    scenario = scenario_of(space, "gla:plasticity=0.01")
    fit = ranking_fit(scenario, simulate(scenario, 200, 10_000), seed=1)
    assert scenario.varies
    assert -fit.values["value"].diff()[1] == pytest.approx(stats.norm.ppf(0.8, scale=2 * math.sqrt(2)), abs=0.05)
    assert fit.frequencies["observed"].to_list() == pytest.approx([0.8, 0.2])
    assert fit.frequencies["predicted"].to_list() == pytest.approx([0.8, 0.2], abs=0.01)
    assert fit.error < 0.01


def test_plasticity_falls_through_four_equal_stages():
    space = from_marks({"w": {"x": [0, 1], "y": [1, 0]}})
    scenario = scenario_of(space, "gla:spacing=1000", (1, 0), start="A,B")
    events = trace(scenario.learner, scenario, KEY, 8, np.ones(8, int))
    falls = -np.diff([100, *(event.values["A"] for event in events)])
    assert falls == pytest.approx([1, 1, 0.1, 0.1, 0.01, 0.01, 0.001, 0.001])


def test_a_trace_of_chosen_forms_from_a_named_start():
    space = from_marks({"w": {"x": [0, 1, 0], "y": [1, 0, 0], "z": [1, 1, 0]}})
    scenario = scenario_of(space, "edcd", (1, 0, 2), start="A,C,B")
    events = trace(scenario.learner, scenario, KEY, 0, np.array([0, space.outside, 2, 1]))
    assert [event.why for event in events] == [
        "its own winner has the form heard",
        "no candidate has this form",
        "an error against z: no constraint prefers that",
        "an error against y: lowered A",
    ]
    assert events[-1].values == {"A": 97, "B": 98, "C": 99}
    assert (events[-1].held, events[-1].kept, events[-1].success) == ("A>>C>>B", "C>>B>>A", True)


def test_a_start_from_saved_values():
    space = from_marks(HIDDEN)
    space = replace(space, tableaux=replace(space.tableaux, saved_values=np.array([3.0, 9.0, 3.0, 1.5])))
    assert values_of(simulate(scenario_of(space, "gla", (0, 1, 2, 3), start="file"), 1, 0)).tolist() == [[3, 9, 3, 1.5]]


def test_normal_draws():
    stream = new_stream()
    with np.errstate(over="ignore"):
        open_stream(stream, KEY, 0)
        draws = np.array([normal(stream) for _ in range(60_000)])
    assert stats.kstest(draws, "norm").pvalue > 0.01
    assert stats.binomtest(int((np.abs(draws) > 3.66).sum()), len(draws), 2 * stats.norm.sf(3.66)).pvalue > 0.01


def test_settings_are_checked():
    with pytest.raises(tl.TriggerlabError, match="plasticity must be"):
        parse_learner("gla:plasticity=0")
