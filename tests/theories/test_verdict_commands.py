"""What `learnability`, `triggers` and `repair` print and write for a theory that is too large to list."""

import json
import re
from fractions import Fraction
from zipfile import ZipFile

import polars as pl
import pytest
from running import run

import triggerlab as tl
from triggerlab.analyses.theory.chances import exact_chance, sampled_chance
from triggerlab.commands.learnability.words import chance_phrases


def optional_words(tmp_path, count):
    """Each parameter allows one more form, so a start succeeds just if it allows none that the target lacks."""
    lines = [f"parameter {', '.join(f'P{each}' for each in range(count))}", "S -> a"]
    lines += [f"S -> w{each} ; if P{each}" for each in range(count)]
    path = tmp_path / "words.theory"
    path.write_text("\n".join([*lines, "grammar small: P0"]))
    return path


@pytest.mark.parametrize("count", [60, 70, 130])
def test_counts_keep_every_digit_in_every_format(tmp_path, count):
    result, doomed = tl.learnability(optional_words(tmp_path, count)), 2**count - 2
    assert result.summary.select("probability", "runs").row(0) == (2 / 2**count, 0)
    assert result.seed is None
    assert int(json.loads(result.text("json"))[0]["doomed"]) == doomed
    assert f"{doomed:,} are doomed" in result.verdict
    for format in ("csv", "tsv", "markdown", "latex"):
        assert str(doomed) in result.text(format).replace(",", "")
    result.save(tmp_path / "counts.parquet")
    assert int(pl.read_parquet(tmp_path / "counts.parquet")["doomed"][0]) == doomed
    result.save(tmp_path / "counts.xlsx")
    assert f">{doomed}<" in ZipFile(tmp_path / "counts.xlsx").read("xl/sharedStrings.xml").decode()


def test_a_chance_is_one_only_if_it_is():
    assert exact_chance(1 - Fraction(1, 10**30)).value < 1 == exact_chance(Fraction(1)).value


def test_a_target_without_a_name_goes_by_the_values_that_were_typed(tmp_path):
    path = optional_words(tmp_path, 30)
    for command in (tl.learnability, tl.triggers, tl.repair):
        result = command(path, target="P1,P2")
        assert "P1,P2" in result.verdict
        assert "0110000" not in result.text()
        assert "Parameters read" not in result.text()
        assert result.table.select("target", "label").row(0) == ("011" + "0" * 27, "P1,P2")


def test_a_chance_is_not_estimated_from_runs_that_all_failed():
    chance = sampled_chance(sure=Fraction(1, 10**12), unsure=Fraction(1, 2), runs=100, successes=0)
    assert chance_phrases(chance) == ("1e-10% to 1.85%", " (a 95% interval: none of 100 sampled runs succeeded)")


def test_the_verdict_on_forty_explains_each_kind_of_trap_and_says_what_is_sampled():
    ran = run("learnability forty --target english --seed 1 --runs 200")
    assert "97,707,396,096 are doomed and 80,900,352 at risk" in ran.prose
    assert "(sampled; 95% interval" in ran.prose
    assert "sampled from 200 runs" in ran.err
    for kind in ("2,040 supersets", "651,264 local maxima", "8,192 archipelagos"):
        assert f"There are {kind}. The nearest is" in ran.prose
    dooming = re.search(r"Any start is doomed (.+?)\. ", ran.prose)[1].split("; or ")
    assert "without ‘A wh-item must be fronted’ (WHM=no)" in dooming
    assert "with ‘The first object may be silent’ (NullObject=yes)" in dooming
    assert "english but with ‘A numeral follows its noun’ (NumLast=yes) and ‘A numeral takes" in ran.prose


def test_the_words_for_a_family_of_traps_give_its_whole_condition():
    result = tl.learnability("forty", target="english", traps=True, runs=1)
    english = tl.load("forty").setting("english")
    paragraphs = [block for block in result.blocks() if "one family has" in str(block)]
    largest = result.traps.unique("kind", keep="first", maintain_order=True)
    for paragraph, condition in zip(paragraphs, largest["condition"], strict=True):
        terms = {term.split()[-1]: "no" if term.startswith("not ") else "yes" for term in condition.split(" and ")}
        unlike = {name: value for name, value in terms.items() if english[name] != value}
        assert dict(re.findall(r"’ \((\w+)=(\w+)\)", paragraph)) == unlike
        assert f"They agree with english on {len(terms) - len(unlike)} parameters." in paragraph


def test_a_drawn_seed_repeats_the_result_and_the_conditions_hold():
    first = tl.learnability("forty", target="english", runs=100)
    assert first.summary.equals(tl.learnability("forty", target="english", runs=100, seed=first.seed).summary)
    assert first.doomed.select("condition", "share").row(0) == ("not WHM", 0.5)
    alone = tl.learnability("forty", target="english", start=first.traps["example"][-1]).summary
    assert alone.select("doomed", "archipelagos", "probability", "runs").row(0) == (1, 1, 0, 0)
    assert len(first.plot().axes) == 2


def test_a_cure_works_as_it_is_worded_and_says_what_was_checked(tmp_path):
    ran = run("repair forty --target english")
    assert "14 of the 40 parameters, and no fewer will do" in ran.prose
    assert "checked only on the targets asked about and the grammars that the theory names" in ran.prose
    assert re.search("start with ‘A topic is optional’.* and without ‘Heads below C come last’.*--start HIP", ran.prose)
    [option] = re.findall(r"--start \S+", ran.out)
    [row] = run(f"learnability forty --target english {option} --format csv").rows
    assert (row["learnable"], row["probability"], row["runs"]) == ("true", "1.0", "0")

    cured = tl.repair(optional_words(tmp_path, 25))
    assert cured.cures.select("defaults", "starts", "harms").row(0) == (24, 2, "not checked")
    assert len(cured.plot().axes[0].texts) == 24


def test_learners_that_never_settle_get_bounds_and_no_estimate(tmp_path):
    path = optional_words(tmp_path, 25)
    path.write_text(f"{path.read_text()}\nparameter Last\nS -> b c ; reversed if Last\ngrammar other: P0, Last")
    result = tl.learnability(path, target="small", input=["small", "other"], start="small", seed=1)
    row = result.summary.row(0, named=True)
    assert (row["learnable"], row["probability"], row["probability_low"], row["probability_high"]) == (None, None, 0, 1)
    assert "in and out of success for ever" in " ".join(result.text().split())


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("learnability --noise 5%", "Use `noise` or `simulate`"),
        ("learnability --learner tla:memory=1", "Use `simulate` for it, or --learner tla"),
        ("repair --learner genetic", "Use `simulate` for it, or --learner tla"),
        ("learnability --learner tla:propose=any,freeze=P1", "only if nothing is frozen"),
        ("learnability --exact", "Leave out --exact"),
        ("learnability --pairs", '--start "small"'),
        ("learnability --runs 0", "--runs"),
        ("triggers --subsets", "Leave out --subsets"),
        ("chain", "`learnability`"),
    ],
)
def test_refusals_say_what_works(tmp_path, line, advice):
    ran = run(line, optional_words(tmp_path, 25))
    assert (ran.status, ran.out) == (2, "")
    assert advice in " ".join(ran.err.split())
