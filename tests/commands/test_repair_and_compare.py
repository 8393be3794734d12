import re
from fractions import Fraction
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import polars as pl
import pytest
from by_hand import random_spaces
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from running import run

import triggerlab as tl
from triggerlab.analyses import many_targets
from triggerlab.core.learner import NoChainError
from triggerlab.grammars.listed.scenario import ListedScenario

V2 = tl.load("v2")


def edited_v2(name, language, **more):
    def forms(setting):
        return language(V2.names[V2.find("{P1}{P2}{P3}".format(**setting))], setting)

    return tl.define_space(name, {"P1": (0, 1), "P2": (0, 1), "P3": (0, 1), **more}, forms)


@pytest.fixture(scope="module")
def null_subjects():
    def language(grammar, setting):
        overt = V2.language(grammar)
        return overt + [" ".join(word for word in form.split() if word != "S") for form in overt] * setting["NS"]

    return edited_v2("null subjects", language, NS=(0, 1))


@pytest.fixture(scope="module")
def cures():
    return tl.repair("v2").cures


def as_worded(space, cure, learner):
    """The space and the options that a reader would make from a cure's words alone."""
    settings = "" if learner == "tla" else learner.removeprefix("tla:") + ","
    if words := re.fullmatch(r"start with (.+)", cure):
        return space, {"learner": learner, "start": words[1]}
    if words := re.fullmatch(r"hold ((.+)=.+) for (\d+) sentences", cure):
        return space, {"learner": f"tla:{settings}freeze={words[2]},until={words[3]}", "start": words[1]}
    if words := re.fullmatch(r"(\d+%) noise, after (\d+) sentences", cure):
        return space, {"learner": learner, "noise": words[1], "after": words[2]}
    form, gainers, weighted = re.fullmatch(r"add ‘(.+)’ to (.+?)(, at the mean weight of .+ forms)?", cure).groups()
    names = re.split(", | and ", gainers)
    if names[-1].endswith("other grammars with its language"):
        names = [name for name in space.names if space.language(name) == space.language(names[0])]
    rows = []
    for number, name in enumerate(space.names):
        forms = space.language(name)
        weights = [1.0] * len(forms) if space.weights is None else space.weights[space.entries_of(number)].tolist()
        spoken = dict(zip(forms, weights))
        if name in names:
            spoken[form] = sum(weights) / len(weights) if weighted else 1.0
        rows += [{"grammar": name, **space.setting(name), "form": f, "weight": w} for f, w in spoken.items()]
    with TemporaryDirectory() as folder:
        pl.DataFrame(rows).write_csv(path := Path(folder, "cured.csv"))
        return tl.load(path), {"learner": learner}


def check_cures(space, learner="tla", target=None):
    """Each row's chances, verdict and harm are what `learnability` gives once the cure's words are followed."""
    cures = tl.repair(space, target=target, learner=learner, until=5, after=40).cures
    for row in cures.iter_rows(named=True):
        cured_space, options = as_worded(space, row["cure"], learner)
        result = tl.learnability(cured_space, **options)
        everyone = result.summary
        asked = pl.lit(True) if row["target"] == "(all)" else pl.col("target") == row["target"]
        assert everyone.filter(asked)["probability"].mean() == pytest.approx(row["probability"])
        assert result.pairs.filter(asked)["probability"].min() == pytest.approx(row["worst_case"])
        if row["kind"] != "noise":
            assert everyone.filter(asked)["learnable"].all() == row["learnable"]
            usual = tl.learnability(space, learner=learner).summary
        else:
            usual = tl.noise(space, learner=learner, start="random", noise=0, after=40).summary
        assert usual.filter(asked)["probability"].mean() == pytest.approx(row["probability_before"])
        losses = usual["probability"] - everyone["probability"]
        assert (losses > 1e-4).sum() == row["harmed"]
        assert row["largest_loss"] == pytest.approx(losses.max() if row["harmed"] else 0)
    return cures


@pytest.mark.parametrize(("learner", "target"), [("tla", None), ("tla:hypotheses=2", "L5")])
def test_each_kind_of_cure_works_as_worded(learner, target):
    assert set(check_cures(V2, learner, target)["kind"]) == {"default", "freeze", "form", "noise"}


@given(random_spaces(), st.sampled_from(["tla", "tla:propose=parsing", "tla:propose=any"]))
@settings(max_examples=10)
def test_cures_work_as_worded_in_random_spaces(space, learner):
    check_cures(space, learner, space.names[0])


@pytest.mark.parametrize("weight", [1, 5])
def test_an_added_form_names_every_grammar_that_gains_it_and_its_weight(weight, tmp_path):
    rows = [f"g0,b,b,a,w1,{weight}", "g1,*,b,b,w1,1", "g2,c,a,a,w0,1", "g2,c,a,a,w3,1"]
    rows += ["g3,c,a,b,w3,1", "g3,c,a,b,w1,1", "g3,c,a,b,w2,1"]
    (path := tmp_path / "twins.csv").write_text("\n".join(["grammar,P0,P1,P2,form,weight", *rows]))
    [row] = check_cures(tl.load(path), target="g0").filter(kind="form").iter_rows(named=True)
    assert row["learnable"]
    assert row["cure"].startswith("add ‘w0’ to g0 and g1")
    assert ("mean weight" in row["cure"]) == (weight != 1)


def test_hypotheses_are_drawn_independently():
    result = tl.repair("v2", target="L5", learner="tla:hypotheses=2")
    assert result.cures.filter(kind="noise")["probability"].item() == pytest.approx(0.856109, abs=5e-7)
    assert "stopped from outside" in result.verdict


def test_harm_in_colag_is_counted_on_every_target(monkeypatch):
    monkeypatch.setattr("triggerlab.analyses.repair.freezes", lambda *_: [])
    monkeypatch.setattr("triggerlab.analyses.repair.noise_levels", lambda *_: [])
    monkeypatch.setattr("triggerlab.analyses.repair.added_forms", lambda *_: [])
    [row] = tl.repair("colag", target="english").cures.iter_rows(named=True)
    assert (row["harms"], row["checked"]) == ("lowers 1,548 targets by up to 0.368", 3072)


def test_harm_to_a_sample_is_worded_as_a_sample(monkeypatch):
    monkeypatch.setattr("triggerlab.analyses.repair.MOST_TARGETS", 4)
    monkeypatch.setattr("triggerlab.analyses.repair.FEW_TARGETS", 3)
    monkeypatch.setattr("triggerlab.analyses.repair.MOST_WORK_UNASKED", 0)
    result = tl.repair("v2", target="L5")
    assert result.cures["harms"].str.contains("of the 3 checked").all()
    assert (result.cures["checked"] == 3).all()
    assert "of the 3 checked" in result.verdict


@pytest.mark.parametrize("learner", ["tla", "tla:neutral=0.3", "tla:freeze=P3,until=4"])
def test_cures_tried_on_targets_side_by_side_are_those_tried_on_each_alone(null_subjects, learner):
    alone = tl.repair(null_subjects, learner=learner, until=5, after=40).cures
    spy = mock.Mock(wraps=many_targets.side_by_side)
    with mock.patch.multiple(many_targets, _FEWEST_TARGETS=0, _MOST_TARGETS_A_GROUP=5, side_by_side=spy):
        together = tl.repair(null_subjects, learner=learner, until=5, after=40).cures
    assert spy.called or "freeze" in learner
    assert_frame_equal(together, alone, rel_tol=1e-10, abs_tol=1e-12)


def test_many_targets_get_cures_for_all_at_once_that_are_judged_on_all(monkeypatch):
    monkeypatch.setattr("triggerlab.analyses.repair.MOST_TARGETS", 2)
    monkeypatch.setattr("triggerlab.analyses.repair.FEW_TARGETS", 4)
    assert check_cures(V2)["target"].unique().to_list() == ["(all)"]
    result = tl.repair("v2")
    assert "chosen on 4 evenly spaced targets" in " ".join(result.text().split())
    assert "only for all at once" in result.notices[0]
    assert result.plot().axes


@pytest.mark.parametrize("command", ["learnability v2", "chain v2 --target L5", "repair v2", "compare v2 v2"])
def test_a_verdict_says_if_its_learner_is_stopped_from_outside(command):
    assert "genetic is stopped from outside" in " ".join(run(f"{command} --learner genetic").out.split())
    assert "from outside" not in " ".join(run(command).out.split())


def test_no_default_cures_all_of_v2_and_one_that_cures_english_harms_ovs(cures):
    assert not cures.filter(target="(all)", kind="default")["learnable"].item()
    row = cures.filter(target="L5", kind="default").row(0, named=True)
    assert (row["cure"], row["learnable"], row["harmed"]) == ("start with P1=0", True, 1)
    before, after = (
        tl.learnability(V2, target="L3", start=s).summary["probability"].item() for s in ("random", "P1=0")
    )
    assert row["largest_loss"] == pytest.approx(before - after)


@given(random_spaces())
@settings(max_examples=12)
def test_the_default_cure_fixes_as_few_values_as_any(space):
    target = space.names[0]
    safe = set(tl.learnability(space, target=target, exact=True).pairs.filter(probability="1")["source"])
    found = tl.repair(space, target=target).cures.filter(kind="default")

    def cured_by(fixed):
        starts = {g for g in space.names if all(space.setting(g)[name] in (value, "*") for name, value in fixed)}
        return starts and starts <= safe

    choices = [[(parameter.name, value) for value in parameter.values] for parameter in space.parameters]
    sizes = range(len(choices) + 1)
    fewest = min(k for k in sizes for some in combinations(choices, k) for fixed in product(*some) if cured_by(fixed))
    assert [cure.count("=") for cure in found["cure"]] == [fewest] * bool(fewest)


def test_the_best_noise_is_the_peak_of_the_noise_curve(cures):
    peak = tl.noise("v2", target="L5").summary.sort("probability").row(-1, named=True)
    assert peak["noise"] == 0.11
    assert cures.filter(target="L5", kind="noise")["cure"].item().startswith("11% noise")


def test_the_cure_that_cures_most_does():
    targets = ["4", "5", "6", "7", "8"]
    result = tl.repair("stress-qi", target=targets)
    cured = {}
    for cure in result.cures.filter(learnable=True)["cure"]:
        space, options = as_worded(tl.load("stress-qi"), cure, "tla")
        cured[cure] = list(tl.learnability(space, target=targets, **options).summary.filter(learnable=True)["target"])
    names, words = re.search(
        r"cures most \((.+)\) is to start (.+?)\. The best cure", " ".join(result.text().split())
    ).groups()
    [widest] = [cure for cure in cured if set(re.findall(r"P\w+=\w", cure)) == set(re.findall(r"P\w+=\w", words))]
    assert re.split(", | and ", names) == cured[widest]
    assert len(cured[widest]) == max(map(len, cured.values())) > result.cures["cure"].eq(widest).sum()


def test_a_cure_is_said_with_the_glosses_of_its_parameters():
    assert (
        "is to start with ‘The finite verb stays in place’ (P3=0), and keep to that for 50 sentences. That gives 96.6%"
        in tl.repair("v2").verdict
    )


def test_a_long_cure_is_said_in_words_then_as_an_option_and_then_in_the_table():
    result = tl.repair("stress-qi", target="6")
    _, words, option, table, _ = result.blocks()
    cure = result.cures.filter(kind="default")["cure"].item()
    assert words.count("‘") == cure.count("=") == 3
    assert option.text == cure.replace("start with", "--start")
    assert table.frame["cure"][0] == "start with 3 default values"


def test_the_options_of_the_advised_cure_give_its_chances():
    result = tl.repair("v2", until=80)
    [options] = re.findall("^--start.*", result.text(), re.MULTILINE)
    chances = [float(row["probability"]) for row in run(f"learnability v2 {options} --format csv").rows]
    assert sum(chances) / 8 == pytest.approx(result.cures.filter(target="(all)", kind="freeze")["probability"].item())


def test_a_cure_calls_its_target_by_the_name_that_was_given_and_the_whole_table_by_its_own():
    result = tl.repair("v2", target="english")
    assert "english (L5) is unlearnable by tla. The best cure found is to add ‘V S’ to its language" in result.verdict
    assert "to L5" not in result.text()
    assert "add ‘V S’ to L5" in result.cures["cure"]


def test_a_learnable_space_needs_no_repair():
    assert "nothing to repair" in tl.repair("v2", learner="tla:greedy=no").verdict


def test_null_subjects_bring_a_superset_trap_to_every_overt_subject_language(null_subjects):
    result = tl.compare("v2", null_subjects)
    assert result.summary.height == 16
    overt = result.summary.filter(result.summary["target_b"].str.ends_with("0"))
    assert not overt["learnable_b"].any()
    assert all(f"{target[:3]}1" in gained for target, gained in overt.select("target_b", "gained").iter_rows())
    assert "superset" in " ".join(result.text().split())
    assert tl.repair(null_subjects, target="1110").cures.filter(kind="default")["cure"].item().endswith("NS=0")


def test_what_one_way_gains_the_other_way_loses(null_subjects):
    forth, back = tl.compare("v2", null_subjects).summary, tl.compare(null_subjects, "v2").summary
    assert sorted(forth.select("target_a", "target_b", "gained", "lost").rows(), key=str) == sorted(
        back.select("target_b", "target_a", "lost", "gained").rows(), key=str
    )
    assert "gains and loses no trap" in tl.compare("v2", "v2").verdict


def test_a_grammar_with_no_counterpart_keeps_its_row():
    half = tl.define_space(
        "half", {"P1": (0,), "P2": (0, 1), "P3": (0, 1)}, lambda s: V2.language("0{P2}{P3}".format(**s))
    )
    summary = tl.compare("v2", half).summary
    assert summary.filter(summary["target_b"].is_null())["target_a"].to_list() == ["L1", "L2", "L3", "L4"]
    assert summary.filter(target_a="L5").select("lost", "learnable_b").row(0) == ("L2", True)


def test_spaces_with_nothing_in_common_are_refused():
    with pytest.raises(tl.TriggerlabError, match="share no parameter, no name of a grammar and no language"):
        tl.compare("v2", tl.define_space("other", {"Q": (0, 1)}, lambda s: ["a"]))


def test_an_exact_comparison_has_the_same_chances_as_fractions(null_subjects):
    exact, floats = (tl.compare("v2", null_subjects, target="L5", exact=each) for each in (True, False))
    for column in ("probability_a", "probability_b"):
        assert [Fraction(text) for text in exact.summary[column]] == pytest.approx(floats.summary[column].to_list())
    assert exact.summary["probability_a"][0] in exact.text()
    assert exact.plot().axes


def test_harm_is_to_each_language_even_when_the_target_is_a_files_winners(tmp_path):
    rows = ["\t\t\tOnset\tNoCoda\tMax\tDep", "a\t?a\t1\t\t\t\t1", "\ta\t\t1", "tat\tta\t1\t\t\t1", "\ttat\t\t\t1"]
    (path := tmp_path / "tableaux.txt").write_text("\n".join(rows))
    row = tl.repair(path).cures.filter(kind="default").row(0, named=True)
    before, after = (
        tl.learnability(path, target="all", start=start).summary["probability"]
        for start in ("random", row["cure"].removeprefix("start with "))
    )
    assert row["harmed"] == (after < before - 1e-4).sum() > 0
    assert row["largest_loss"] == pytest.approx((before - after).max())


def test_a_kind_of_cure_with_no_exact_answer_is_left_out_and_reported(monkeypatch):
    def refuse(scenario, level):
        raise NoChainError("The chain is too large.")

    monkeypatch.setattr(ListedScenario, "at_noise", refuse)
    result = tl.repair("v2", target="L5")
    assert result.cures["kind"].to_list() == ["default", "freeze", "form"]
    assert result.notices == ("Cures of the kind 'noise' were left out. The chain is too large.",)


@pytest.mark.parametrize("target", ["japanese", None])
def test_a_new_trap_is_explained_under_its_own_targets_name(tmp_path, target):
    before = "parameter OV\nIP -> S VP\nVP -> V O ; reversed if OV\ngrammar english\ngrammar japanese: OV\n"
    (tmp_path / "a.theory").write_text(before)
    (tmp_path / "b.theory").write_text(before + "parameter NS\nIP -> VP ; if NS")
    said = " ".join(tl.compare(tmp_path / "a.theory", tmp_path / "b.theory", target=target).text().split())
    assert (
        "Why not japanese? There is 1 superset, which catches 50% of learners. It is japanese but with NS=yes" in said
    )
