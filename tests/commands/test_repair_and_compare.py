from fractions import Fraction
from itertools import combinations, product

import pytest
from by_hand import random_spaces
from hypothesis import given, settings

import triggerlab as tl
from triggerlab.core.learner import NoChainError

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


def test_each_cure_does_what_it_says_when_tried(cures):
    for target, kind, cure, worst in cures.select("target", "kind", "cure", "worst_case").iter_rows():
        space, options, words = V2, {}, cure.split()
        if kind == "default":
            options = {"start": words[2]}
        elif kind == "freeze":
            options = {"start": words[1], "learner": f"tla:freeze={words[1][:2]},until=50"}
        elif kind == "noise":
            options = {"noise": words[0], "after": 300}
        else:
            form = cure.split("‘")[1].split("’")[0]
            space = edited_v2("cured", lambda g, _, form=form, t=target: V2.language(g) + [form] * (g == t))
        targets = None if target == "(all)" else V2.spell(V2.find(target))
        assert tl.learnability(space, target=targets, **options).pairs["probability"].min() == pytest.approx(worst)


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


def test_a_learnable_space_needs_no_repair():
    assert "nothing to repair" in tl.repair("v2", learner="tla:greedy=no").verdict


def test_null_subjects_bring_a_superset_trap_to_every_overt_subject_language(null_subjects):
    result = tl.compare("v2", null_subjects)
    assert result.summary.height == 16
    overt = result.summary.filter(result.summary["target_b"].str.ends_with("0"))
    assert not overt["learnable_b"].any()
    assert all(f"{target[:3]}1" in gained for target, gained in overt.select("target_b", "gained").iter_rows())
    assert "is a superset" in " ".join(result.text().split())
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
    with pytest.raises(tl.TriggerlabError, match="share no parameter"):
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

    monkeypatch.setattr("triggerlab.core.scenario.Scenario.at_noise", refuse)
    result = tl.repair("v2", target="L5")
    assert result.cures["kind"].to_list() == ["default", "freeze", "form"]
    assert result.notices == ("Cures of the kind 'noise' were left out. The chain is too large.",)
