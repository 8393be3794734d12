"""`repair` and `triggers` on a real input, against `learnability` and against the forms' own licensers."""

from pathlib import Path

import pytest

import triggerlab as tl
from triggerlab.grammars.theory.loading import unlisted_space

HEARD = {"S V O": 50, "S Aux V": 25, "Adv S V": 20, "O V S": 4, "V V": 1}
NO_ADVERBS = {form: 1 for form in tl.load("v2").language("L5") if "Adv" not in form}


@pytest.fixture(params=["listed", "unlisted"])
def v2(request):
    space = tl.load("v2")
    return space if request.param == "listed" else unlisted_space(space.theory, "v2")


@pytest.mark.parametrize("target", [None, "L5"])
def test_only_the_forms_heard_are_triggers(v2, target):
    listed = tl.load("v2")
    result = tl.triggers(v2, target=target, input=HEARD)
    assert result.summary.height == (3 if target else 6)
    for row in result.summary.rows(named=True):
        values = {
            form: {str(listed.setting(each)[row["parameter"]]) for each in listed.names if listed.licenses(each, form)}
            for form in list(HEARD)[:-1]
        }
        triggers = [form for form in values if values[form] == {row["value"]}]
        assert (row["global_triggers"], row["example"]) == (len(triggers), next(iter(triggers), None))
    assert result.forms["form"].to_list() == list(HEARD)[:-1]
    assert "among the forms heard" in result.verdict
    assert any("'V V'" in notice for notice in result.notices)


def test_a_local_trigger_must_be_heard():
    whole, heard = (tl.triggers("v2", target="L5", input=each, pairs=True, forms=True) for each in (None, NO_ADVERBS))
    assert heard.table.rows() == [row for row in whole.table.rows() if "Adv" not in row[2]] != whole.table.rows()


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"input": HEARD, "pairs": True}, "--target"),
        ({"input": HEARD, "subsets": True}, "Leave out --input"),
        ({"input": ["L5", "L6@10"]}, "without its @"),
        ({"input": {"V V": 1}}, "No form in"),
    ],
)
def test_triggers_that_an_input_cannot_have(options, advice):
    with pytest.raises(tl.TriggerlabError, match=advice):
        tl.triggers("v2", **options)


def test_each_cure_does_for_the_input_what_it_says():
    cures = {row["kind"]: row for row in tl.repair("v2", target="L5", input=NO_ADVERBS).cures.rows(named=True)}

    def chance(**options):
        return pytest.approx(tl.learnability("v2", target="L5", **options).summary["probability"].item())

    assert cures["default"]["probability_before"] == chance(input=NO_ADVERBS) != chance()
    start, form = (
        cures["default"]["cure"].removeprefix("start with "),
        cures["form"]["cure"].split("‘")[1].split("’")[0],
    )
    assert cures["default"]["probability"] == chance(input=NO_ADVERBS, start=start)
    assert tl.load("v2").licenses("L5", form)
    assert cures["form"]["probability"] == chance(input={**NO_ADVERBS, form: 1})
    assert cures["form"]["harmed"] == 0


def test_harm_to_the_other_targets_is_on_their_own_languages():
    [cure] = tl.repair("v2", target="L5", input=NO_ADVERBS).cures.filter(kind="default").rows(named=True)
    others = [name for name in tl.load("v2").names if name != "L5"]
    before, after = (
        tl.learnability("v2", target=others, start=start).summary["probability"]
        for start in ("random", cure["cure"].removeprefix("start with "))
    )
    assert cure["largest_loss"] == pytest.approx((before - after).max())


@pytest.mark.parametrize("target", [None, "L5"])
@pytest.mark.parametrize("changing", [False, True])
def test_default_values_cure_an_input_at_any_size(v2, target, changing, tmp_path):
    path = Path(tmp_path, "heard.csv")
    path.write_text("form\n" + "\n".join(NO_ADVERBS if target else v2.language("L5")))
    options = {"target": target, "input": ["L5", f"{path}@3"] if changing else path}
    [cure] = tl.repair(v2, **options).cures.filter(kind="default").rows(named=True)
    assert not tl.learnability(v2, **options).summary["learnable"].item()
    assert tl.learnability(v2, start=cure["cure"].removeprefix("start with "), **options).summary["learnable"].item()


def test_an_input_that_unsettles_learners_is_named_as_the_cause():
    space, heard = tl.theory("parameter OV\nVP -> V O ; reversed if OV"), {"V O": 99, "O V": 1}
    assert tl.learnability(space, input=heard).summary["learnable"].item() is None
    assert "fails on some of what is heard" in tl.repair(space, input=heard).verdict
    assert "keep hearing forms that can unsettle them" in tl.compare(space, space, input=heard).verdict


def test_an_input_that_dooms_every_start_is_said_to_leave_the_target_unlearnable():
    verdict = tl.learnability("v2", target="L5", input="L8").verdict
    assert "L5 (SVO-V2) is unlearnable" in verdict
    assert "unsettle" not in verdict
    assert "unsettle" not in tl.compare("v2", "v2", target="L5", input="L8").verdict
