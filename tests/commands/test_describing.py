"""spaces, show, triggers, smoothness and typology, as a user meets them."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import run
from sample_spaces import languages, random_space, reference, syllable_rankings

import triggerlab as tl
from triggerlab.core.derivation import Tree
from triggerlab.grammars.kinds import as_listed
from triggerlab.views.trees.text import draw_trees


def contents(space):
    weights = [1] * space.licensed.nnz if space.weights is None else space.weights
    return {
        name: (space.setting(name), dict(zip(space.language(name), weights[space.entries_of(grammar)])))
        for grammar, name in enumerate(space.names)
    }


def test_every_listed_space_loads_with_its_default_settings():
    for row in run("spaces --format csv").rows:
        assert tl.load(f"{row['space']}:{row['settings']}").name == row["space"]


def test_show_gives_table_4():
    rows = run("show stress-qi --format csv").rows
    found = [(row["grammar"], "".join(list(row.values())[1:7]), row["neighbours"].replace(",", "")) for row in rows]
    assert found == [tuple(row.values()) for row in reference("thesis-table4")]


@pytest.mark.parametrize(("name", "ending"), [("v2", "csv"), ("stress-qi", "tsv"), ("stress-qi", "xlsx")])
def test_forms_read_back(tmp_path, name, ending):
    path = tmp_path / f"space.{ending}"
    assert run(f"show {name} --forms -o", path).status == 0
    assert contents(tl.load(path)) == contents(tl.load(name))


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_weights_and_suspensions_read_back(tmp_path_factory, seed):
    space, path = random_space(seed, weighted=True), tmp_path_factory.mktemp("forms") / "space.csv"
    tl.show(space, forms=True).save(path)
    assert contents(tl.load(path)) == contents(space)


def test_awkward_names_read_back_as_text(tmp_path):
    parameters = {"weight": ["+V2", "-V2"], "#x": ["NA", "007"]}
    space = tl.define_space("odd", parameters, lambda s: ["=1+1", f'a, "{s["weight"]}"', f"[b]ʃ{s['#x']}"])
    tl.show(space, forms=True).save(tmp_path / "odd.csv")
    again = tl.load(tmp_path / "odd.csv")
    assert languages(again) == languages(space)
    assert [parameter.name for parameter in again.parameters] == ["weight", "#x"]
    assert "[b]ʃNA" in tl.triggers(space, forms=True).text()


def test_derive_gives_the_steps_of_figure_1():
    rows = run("show stress-qi --grammar 1 --derive --form 20000 --format csv").rows
    assert [row["trees"] for row in rows] == [
        "σ σ σ σ σ",
        "[Ft σ σ] [Ft σ σ] [Ft σ]",
        "[Ft σ(s) σ(w)] [Ft σ(s) σ(w)] [Ft σ(s)]",
        "[Wd [Ft(s) σ(s) σ(w)] [Ft(w) σ(s) σ(w)] [Ft(w) σ(s)]]",
        "[Wd [Ft(s) σ(s) σ(w)] [Ft(w) σ(w) σ(w)] [Ft(w) σ(w)]]",
    ]


def test_a_tree_has_its_leaves_in_a_line():
    tree = Tree("IP", (Tree("S"), Tree("VP", (Tree("V"), Tree("O1")))))
    assert draw_trees([tree]) == ["  IP", "┌─┴─┐", "│   VP", "│  ┌┴─┐", "S  V  O1"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("show v2", "L5 010 SVO-V2, english 12 L1, L6 and L7"),
        ("show v2 --forms", "L7 0 0 0 S V,"),
        ("show v2 --grammar german", "L8 (SOV+V2) licenses 18 forms. Its neighbours: L4, L6 and L7."),
        ("show v2 --form 'V S'", "licensed by 2 of the 8 grammars"),
        ("show v2 --grammar german --derive", "O1₂ Aux₁ S O2 t₂ V t₁"),
        ("show stress --grammar latin --form LLCL", "derives ‘LLCL 0020’"),
        ("show colag", "4 of 3,072 rows"),
        ("show colag --grammar japanese --derive", "These are 3 of them"),
        ("show ot-metrics", "12 constraints, 62 inputs, 15,344 candidates"),
        ("triggers v2", "all 6 parameter values have a global trigger"),
        ("triggers v2 --pairs --target english", "no local trigger toward english (L5) from L2."),
        ("triggers v2 --subsets", "No language is a proper subset"),
        ("triggers stress-qi", "latvian = 3 = 10 = 14"),
        ("triggers stress-qi --target 1", "is weakly equivalent to 3 other grammars (3, 10 and 14)"),
        ("smoothness stress-qi:syllables=2-7", "By mdt in stress-qi:syllables=2-7, all 48 grammars are smooth"),
        ("smoothness v2", "By jaccard in v2, 7 of 8 grammars are smooth; L5 is not."),
        ("typology colag", "3,072 grammars and 1,840 distinct languages"),
    ],
)
def test_what_a_person_reads(line, words):
    ran = run(line)
    assert words in ran.prose
    assert ran.out.count("\n") < (1_000 if "--derive" in line else 80)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("show v2 --derive", '--grammar "english"'),
        ("show v2 --grammar L5 --derive --forms", "without --derive"),
        ("show ot-metrics --forms", "typology"),
        ("triggers ot-metrics", "typology"),
        ("triggers v2 --subsets --pairs", "a table of its own"),
        ("smoothness v2 --measure mdt", "--measure jaccard"),
        ("smoothness v2 --measure gds", "--measure jaccard"),
        ("smoothness ot-metrics --seed -1", "--seed must be"),
        ("smoothness v2 --measure jacard", "Did you mean jaccard"),
    ],
)
def test_mistakes_name_the_fix(line, words):
    ran = run(line)
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err


@given(st.integers(0, 10**6))
def test_typology_groups_the_grammars_by_language(seed):
    space = random_space(seed)
    forms, result = languages(space), tl.typology(space)
    listed = dict(result.forms.group_by("language").agg("form").rows())
    assert result.summary["grammars"].is_sorted(descending=True)
    assert result.summary["grammars"].sum() == len(space)
    for row in result.summary.iter_rows(named=True):
        members = [name for name in space.names if forms[name] == set(listed[row["language"]])]
        assert (row["members"].split(", "), row["grammars"]) == (members, len(members))


def test_ranking_spaces_are_described_too():
    space = syllable_rankings()
    assert tl.show(space).table.filter(input="pats", candidate="pa").select("NoCoda", "Max").rows() == [(0, 2)]
    assert tl.show(space, grammar="NoCluster,Max,NoCoda").table["winner"].to_list() == ["pat", "pat", "pas"]
    assert "NoCoda rules out 3" in tl.show(space, grammar="NoCoda,Max,NoCluster", form="pats").text()
    listed = as_listed(space)
    assert tl.typology(space).summary["grammars"].to_list() == tl.typology(listed).summary["grammars"].to_list()
    assert "3 distinct languages" in tl.typology(space).text()
    assert tl.smoothness(space).summary.height == 3


def test_sampled_smoothness_reports_its_seed_and_replays():
    target = ",".join(tl.load("ot-metrics").constraints)
    first = tl.smoothness("ot-metrics", target=target, samples=100)
    assert f"--seed {first.seed}" in first.notices[0]
    assert "95% interval" in " ".join(first.text().split())
    assert tl.smoothness("ot-metrics", target=target, samples=100, seed=first.seed).summary.equals(first.summary)


@pytest.mark.parametrize("values", [["a"], ["a", "$b$"]])
def test_tiny_spaces_have_no_smoothness_and_still_print(values):
    space = tl.define_space("tiny", {"p": values}, lambda setting: [setting["p"], "both"])
    result = tl.smoothness(space)
    assert result.summary["smooth"].to_list() == [None] * len(values)
    assert "undefined" in result.verdict
    assert result.plot().axes
    for options in {}, {"forms": True}, {"pairs": True}, {"pairs": True, "forms": True}, {"subsets": True}:
        assert tl.triggers(space, **options).text()


@pytest.mark.parametrize("name", ["stress-qi", "stress"])
def test_the_figure_draws_the_table(name):
    result = tl.smoothness(name)
    assert set(result.plot().axes[0].lines[0].get_ydata()) == set(result.summary["neighbours"])


@pytest.mark.parametrize("command", [tl.show, tl.triggers, tl.smoothness, tl.typology])
def test_results_record_the_parameters_of_a_users_space(command):
    space = tl.define_space("mine", {"head": ["first", "last"], "stray": [0, 1]}, lambda setting: [setting["head"]])
    result = command(space)
    assert (result.scenario["space"], result.scenario["parameters"]) == ("mine", ["head", "stray"])
    assert "Parameters read from mine: head and stray." in result.text()
    assert "Parameters read" not in command("v2").text()


def test_a_typed_form_may_be_loosely_spaced():
    assert tl.show("v2", form=" V  S ").table["grammar"].to_list() == ["L1", "L3"]


def test_stress_structures_are_the_same_one_at_a_time():
    space = tl.load("stress:syllables=2-3")
    plain = replace(space, theory=SimpleNamespace(structures=space.theory.structures))
    for target in None, "latin":
        assert tl.triggers(space, target=target).forms.equals(tl.triggers(plain, target=target).forms)


def test_parameters_that_would_fill_the_screen_have_a_view_of_their_own():
    assert "--parameters describes each" in run("show forty").prose
    assert len(run("show forty --parameters --format csv").rows) == 40
    values = tl.show("v2", grammar="german", parameters=True).table
    assert dict(values.select("parameter", "value").rows()) == tl.load("v2").setting("german")
    assert run("show ot-metrics --parameters").status == run("show v2 --parameters --forms").status == 2
