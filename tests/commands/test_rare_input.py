"""Input and noise whose chances strain floating point."""

import pytest

import triggerlab as tl
from triggerlab.commands.shared.study import plan

FORMS = list(tl.load("v2").language("L1"))


def saved(folder, weights):
    path = folder / "input.csv"
    path.write_text("form,weight\n" + "".join(f"{form},{weight}\n" for form, weight in weights.items()))
    return path


def skewed(folder, common, rare):
    return saved(folder, dict.fromkeys(FORMS, rare) | {"Adv V S": common})


@pytest.mark.parametrize("common", [1e14, 1e17, 1e40])
def test_a_best_fit_by_a_hair_is_the_best_fit(tmp_path, common):
    path = skewed(tmp_path, common, 1)
    best_fit, named = (tl.chain("v2", target=target, input=path).solution for target in (None, "L1"))
    assert best_fit.goal.tolist() == named.goal.tolist()
    assert best_fit.expected_sentences() == pytest.approx(1.0228 * common, rel=1e-4)


def test_fits_that_are_equal_on_paper_are_tied(tmp_path):
    space = tl.load("v2")
    alone = {
        name: [f for f in space.language(name) if space.by_form[:, [space.form_numbers[f]]].nnz == 1]
        for name in ("L1", "L5")
    }
    path = saved(tmp_path, {alone["L1"][0]: 0.1, alone["L1"][1]: 0.2, alone["L5"][0]: 0.3})
    assert tl.chain("v2", input=path).solution.goal.nonzero()[0].tolist() == [0, 4]


def test_weights_that_floats_cannot_hold_are_refused(tmp_path):
    path = skewed(tmp_path, 1e200, 1e-200)
    with pytest.raises(tl.TriggerlabError, match="too wide a range"):
        tl.learnability("v2", target="L1", input=path)
    assert tl.chain("v2", target="L1", input=path, exact=True).solution.certain.all()


def test_sentences_grow_as_noise_shrinks_until_it_is_refused():
    def sentences(noise):
        return tl.chain("v2", target="L5", noise=noise).pace.from_start * noise

    assert sentences(1e-300) == pytest.approx(sentences(1e-9), rel=1e-6)
    with pytest.raises(tl.TriggerlabError, match="too rare"):
        sentences(1e-320)


def test_a_rare_word_still_decides_which_rankings_succeed(tmp_path):
    """Only the rare word ranks B over C, so a ranking without that loses 1e-15 of the input, and fails."""
    path = tmp_path / "rare.txt"
    rows = [
        "\t\t\tA\tB\tC",
        "\t\t\tA\tB\tC",
        "x\tx1\t1e15\t\t1\t",
        "\tx2\t0\t1\t\t",
        "y\ty1\t1\t\t\t1",
        "\ty2\t0\t\t1\t",
    ]
    path.write_text("\n".join(rows) + "\n")
    (scenario,) = plan(path, learner="edcd", simulated=True).scenarios
    assert scenario.goal.allowance < scenario.goal.loss[scenario.goal.loss > 0].min()
