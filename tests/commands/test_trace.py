"""`trace`, for every kind of learner."""

import pytest
from running import run
from sample_spaces import syllable_rankings

import triggerlab as tl
from triggerlab.domains.ot_metrics import ot_metrics


def test_every_row_is_true_of_the_space():
    space, seen = tl.load("v2"), set()
    for seed in range(10):
        for row in tl.trace(space, target="L5", sentences=30, seed=seed).steps.iter_rows(named=True):
            held, tried, heard = row["held"], row["tried"], row["heard"]
            assert space.licenses("L5", heard)
            assert row["success"] == (row["kept"] == "L5")
            if space.licenses(held, heard):
                expected = None, held, f"{held} licenses it, so it stays"
            else:
                [(name, value)] = space.setting(tried).items() - space.setting(held).items()
                mended = (
                    tried,
                    tried,
                    f"{held} fails, but changing {name} to {value} licenses it, so the change is kept",
                )
                failed = tried, held, f"{held} fails, and changing {name} to {value} fails too, so it is undone"
                expected = mended if space.licenses(tried, heard) else failed
            assert (tried, row["kept"], row["why"]) == expected
            seen.add(row["why"].split()[-1])
    assert seen == {"stays", "kept", "undone"}


def test_it_hears_just_what_it_is_given_even_after_success():
    rows = run("trace v2 --target L5 --start L5 --hear 'S V O, Adv S V' --hear 'O V S' --format csv --seed 1").rows
    assert [row["heard"] for row in rows] == ["S V O", "Adv S V", "O V S"]


def test_a_form_may_contain_a_comma():
    space = tl.define_space("commas", {"p": [0, 1]}, lambda setting: ["a, b", "c"][: 1 + setting["p"]])
    steps = tl.trace(space, target="p=1", hear=["a, b", "c; a, b"], seed=1).steps
    assert steps["heard"].to_list() == ["a, b", "c", "a, b"]


def test_verdicts():
    assert "From there it never can" in run("trace v2 --target L5 --start L2 --sentences 9 --seed 1").prose
    assert "never can" not in run("trace v2 --target L5 --start L8 --hear 'S V' --seed 1").prose
    assert "It holds L6. From there it is certain" in run("trace v2 --target L7 --start L6 --hear 'S V'").prose
    assert "It holds L1. From there it may still" in run("trace v2 --target L5 --start L1 --hear 'Adv V S'").prose
    assert "already succeeds" in run("trace v2 --target L5 --start L5 --seed 1").prose
    result = tl.trace("v2", target="L5", start="L6", seed=1)
    assert f"learned L5 (SVO-V2) at sentence {len(result.events)}." in result.verdict


@pytest.mark.parametrize(
    ("spec", "phrase"),
    [
        ("tla:freeze=P3,until=40", "is frozen until sentence 41"),
        ("tla:greedy=no", "fails too, but is kept anyway"),
        ("tla:memory=3", "but not the earlier ‘"),
        ("enumerative", "the next in order"),
        ("genetic", "cross over after P"),
    ],
)
def test_each_variant_says_what_it_did(spec, phrase):
    steps = tl.trace("v2", target="L5", learner=spec, noise=0.5, sentences=800, seed=1).steps
    assert steps["why"].str.contains(phrase, literal=True).any()


def test_a_drawn_seed_is_reported_and_replays():
    first = tl.trace("v2", target="L8", start="L1")
    assert str(first.seed) in first.notices[-1]
    assert tl.trace("v2", target="L8", start="L1", seed=first.seed).steps.equals(first.steps)


def test_a_long_table_keeps_every_change():
    result = tl.trace("v2", target="L5", noise=0.05, seed=1)
    changes = [event.sentence for event in result.events if event.held != event.kept]
    assert len(result.table) == 1_000
    assert changes
    assert set(changes) <= set(result.blocks()[1].frame["sentence"])


def test_weights_are_shown_drawn_and_ordered():
    result = tl.trace("v2", target="L8", learner="variational:rate=0.05", seed=1)
    [axes] = result.plot().axes
    drawn = {f"weight {line.get_label()}": list(line.get_ydata()) for line in axes.lines}
    assert drawn == result.steps.select("^weight .*$").to_dict(as_series=False)
    assert "in the order in which parameters were set" in result.text()


def test_the_figure_follows_the_grammar():
    result = tl.trace("v2", target="L5", learner="enumerative", start="L1", seed=1)
    [axes] = result.plot().axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert [names[level] for level in axes.lines[0].get_ydata()] == ["L1", *result.steps["kept"]]


@pytest.mark.parametrize("learner", ["tla", "genetic", "edcd"])
def test_rankings_too_many_to_list(learner):
    space = ot_metrics()
    result = tl.trace(space, target=",".join(space.constraints), learner=learner, sentences=8, seed=1)
    assert set(result.steps["heard"]) <= set(space.language(",".join(space.constraints)))
    assert "".join(result.steps["tried"].drop_nulls()[0].split()).partition(">>")[0] in "".join(result.text().split())
    assert " tried " in result.text()


def test_listed_rankings_are_told_as_swaps():
    steps = tl.trace(syllable_rankings(), target="Max,NoCoda,NoCluster", start="farthest", sentences=5, seed=1).steps
    assert "raising" in steps["why"][0]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("v2", "exactly one target"),
        ("v2 --target L5 --hear 'S VO'", "Did you mean S V O"),
        ("v2 --target L5 --hear 'S V' --noise 5%", "Leave one out"),
        ("v2 --target L5 --sentences 0", "whole number from 1"),
        ("v2 --target L5 --sentences 1e9", "Use `simulate`"),
        ("v2 --target L5 --learner genetic:population=10000", "for at most 500"),
    ],
)
def test_mistakes(options, complaint):
    ran = run(f"trace {options}")
    assert ran.status == 2
    assert complaint in " ".join(ran.err.split())


@pytest.mark.parametrize("learner", ["tla", "genetic", "variational"])
def test_every_given_sentence_is_heard_or_the_trace_is_refused(learner):
    options = {"target": "L5", "learner": learner, "hear": "S V,S V O,Adv S V", "seed": 1}
    assert tl.trace("v2", sentences=5, **options).steps["heard"].to_list() == ["S V", "S V O", "Adv S V"]
    with pytest.raises(tl.TriggerlabError, match="would drop some"):
        tl.trace("v2", sentences=1, **options)
    with pytest.raises(tl.TriggerlabError, match="none would come from --input"):
        tl.trace("v2", input="L1", **options)
