"""Competing grammars, networks and iterated learning, against their closed forms."""

import numpy as np
import polars as pl
import pytest
from running import run

import triggerlab as tl

# Each grammar fails on some of the other's sentences: SVO on 30% of V2's, and V2 on 20% of SVO's.
COMPETING = "grammar,P,form,weight\nV2,1,both,7\nV2,1,inverted,3\nSVO,0,both,8\nSVO,0,third,2\n"
PRIOR = "prior=" + "+".join(f"L{number}:{number}" for number in range(1, 9))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "competing.csv").write_text(COMPETING)
    return tmp_path


def shares_of(result, grammar, **where):
    return result.summary.filter(grammar=grammar, **where)["share"].to_numpy()


@pytest.mark.parametrize("teachers", ["all", 1])
def test_a_weight_learner_passes_on_its_weights(teachers):
    options = {"learner": "variational:rate=0.01,penalty=yes", "after": 5_000, "runs": 200, "seed": 1}
    result = tl.change("competing.csv", population="V2:0.1,SVO:0.9", generations=3, teachers=teachers, **options)
    # A single teacher who has one grammar passes on just that one.
    expected = [0.1, 0.1429, 0.2, 0.2727] if teachers == "all" else [0.1] * 4
    assert shares_of(result, "V2") == pytest.approx(expected, abs=0.01 if teachers == "all" else 0.09)


def test_each_community_learns_from_its_own_mixture():
    network = pl.DataFrame({"listener": ["a", "a", "b"], "speaker": ["a", "b", "c"], "weight": [3, 1, 5]})
    speakers = pl.DataFrame({"node": ["a", "b"], "grammar": ["L5", "L8"], "share": [1, 2]})
    result = tl.change("v2", network=network, population=[speakers, "L1"], generations=1, after=20)
    for node, heard in {"a": "L5:3,L8:1", "b": "L1"}.items():
        alone = tl.change("v2", population=heard, generations=1, after=20).summary.filter(generation=1)
        assert result.summary.filter(node=node, generation=1)["share"].to_numpy() == pytest.approx(alone["share"])
    assert shares_of(result, "L1", node="c").tolist() == [1, 1]
    assert "gives c nobody to listen to" in str(result)
    assert [line.get_label() for line in result.plot().axes[0].lines] == ["a", "b", "c"]


def test_a_fixed_source_is_no_part_of_the_verdict():
    network = pl.DataFrame({"listener": ["home", "home"], "speaker": ["home", "abroad"], "weight": [9, 1]})
    speakers = pl.DataFrame({"node": ["home", "abroad"], "grammar": ["V2", "SVO"]})
    result = tl.change("competing.csv", network=network, population=speakers, generations=1, after=1_000)
    # A learner that changes at every error holds each grammar in proportion to the evidence for it.
    share = 0.9 * 0.3 / (0.9 * 0.3 + 0.1 * 0.2)
    assert result.history[:, 0] == pytest.approx([1, share])
    assert f"from 100% of the population to {share:.1%}. These are the shares in home." in result.verdict


@pytest.mark.parametrize(("space", "founder", "parameter"), [("v2", "L5", "P3"), ("stress-qi", "7", "P8")])
def test_a_value_has_the_shares_of_the_grammars_that_hold_it(space, founder, parameter):
    options = {"population": founder, "generations": 2, "after": 8, "vary": {"noise": [0, 0.1]}}
    grammars, loaded = tl.change(space, **options).summary, tl.load(space)
    values = pl.Series([loaded.setting(grammar)[parameter] for grammar in grammars["grammar"]])
    keys = ["noise", "generation", "value"]
    expected = grammars.with_columns(value=values).group_by(keys).agg(pl.sum("share")).sort(keys)
    result = tl.change(space, **options, parameter=parameter.lower())
    assert result.summary.sort(keys)[keys].equals(expected[keys])
    assert result.summary.sort(keys)["share"].to_numpy() == pytest.approx(expected["share"].to_numpy())
    assert result.plot().axes[0].get_ylabel() == f"share of {parameter}={loaded.setting(founder)[parameter]}"


def test_one_node_that_hears_itself_is_a_plain_population(folder):
    (folder / "one.csv").write_text("Who hears whom\n\nListener;Speaker;Weight\nx;x;0,5\n")
    plain, networked = (
        run(f"change v2 --population L5 --format csv {more}").rows for more in ("", "--network one.csv")
    )
    assert [row["share"] for row in networked] == [row["share"] for row in plain]


@pytest.mark.parametrize(("after", "staying"), [(1, 0.584460), (2, 0.812988)])
def test_iterated_bayesian_learning_ends_at_the_prior(after, staying):
    learner = f"bayes:error=0.05,choose=draw,{PRIOR}"
    result = tl.change("v2", population="L5", teachers=1, learner=learner, after=after, generations=400)
    assert shares_of(result, "L5")[1] == pytest.approx(staying, abs=1e-6)
    assert result.history[-1] == pytest.approx(np.arange(1, 9) / 36, abs=1e-6)


def test_simulated_pupils_agree_with_the_exact_chain(monkeypatch):
    options = {"population": "L5:1,L8:1", "teachers": 1, "after": 10, "generations": 2}
    exact = tl.change("v2", **options).history
    teachers = [tl.change("v2", population=name, after=10, generations=1).history[1] for name in ("L5", "L8")]
    assert exact[1] == pytest.approx(np.mean(teachers, axis=0))
    monkeypatch.setattr("triggerlab.commands.change.command.has_exact_outcomes", lambda *_: False)
    assert tl.change("v2", **options, runs=20_000, seed=1).history == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(
    ("network", "speakers", "complaint"),
    [
        ("listener,speaker\na,b\n", "node,grammar\na,L5\n", "No grammar has a share in b"),
        ("listener,speaker\na,a\n", "node,grammar\nA1,L5\n", "no node of the network called 'A1'"),
        ("from,to\na,a\n", "grammar\nL5\n", "listener,speaker,weight"),
        ("listener,speaker,strength\na,a,2\n", "grammar\nL5\n", "'strength' would not be read"),
        ("listener,speaker,weight\na,a,-1\n", "grammar\nL5\n", "negative"),
        ("listener,speaker,weight\na,a,0\n", "grammar\nL5\n", "is 0"),
        ("listener,speaker,weight\na,,1\n", "grammar\nL5\n", "speaker is blank"),
    ],
)
def test_mistakes_in_the_tables(folder, network, speakers, complaint):
    (folder / "network.csv").write_text(network)
    (folder / "speakers.csv").write_text(speakers)
    assert complaint in run("change v2 --network network.csv --population speakers.csv").err


def test_competing_weights_leave_their_default_as_the_closed_form_says():
    # The input is half each grammar's, so V2 fails on a share 0.1 of it and SVO on 0.15.
    options = {"learner": "variational:rate=0.02,penalty=yes", "runs": 2_000, "sentences": 800, "seed": 1}
    result = tl.simulate(
        "competing.csv", target="V2", input=["V2", "SVO"], start="P=0:0.9", development=True, workers=1, **options
    )
    sentences, means = result.development["sentences", "mean"].to_numpy().T
    assert means == pytest.approx(0.6 - (1 - 0.02 * 0.25) ** sentences * (0.6 - 0.1), abs=0.01)


SETTINGS = """parameter A: stay, move
parameter B: strand, pied
illegal A=move and B=pied
R -> a b ; reversed if A=move"""


@pytest.mark.parametrize(
    ("population", "expected"),
    [
        ("A=stay,B=pied:0.75,A=move,B=strand:25%", [0, 0.75, 0.25]),
        (["A=stay,B=pied:3", "A=move, B=strand: 1"], [0, 0.75, 0.25]),
        ("01=0.75,10=0.25", [0, 0.75, 0.25]),
        ("A=stay,B=pied", [0, 1, 0]),
        ("01,10", [0, 0.5, 0.5]),
        ("all", [1 / 3] * 3),
        ("all:0.3,A=move:0.7", [0.1, 0.1, 0.8]),
        ({"all": 3, "A=move": 7}, [0.1, 0.1, 0.8]),
    ],
)
def test_a_population_may_be_typed_as_settings_or_as_all(folder, population, expected):
    (folder / "settings.theory").write_text(SETTINGS)
    result = tl.change("settings.theory", population=population, generations=0)
    first = dict(result.summary["grammar", "share"].rows())
    assert [first[name] for name in ("A=stay,B=strand", "A=stay,B=pied", "A=move,B=strand")] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("population", "message"),
    [
        ("A=move,B=pied", "not a legal setting"),
        ("01,10:0.5", "a share or none"),
        ("A=stay,B=pied:0.5,A=move", "a share or none"),
        ("A=stay,B=pies:0.5", "B can be strand or pied"),
    ],
)
def test_a_mistaken_setting_is_not_taken_for_a_mixture(folder, population, message):
    (folder / "settings.theory").write_text(SETTINGS)
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.change("settings.theory", population=population)
