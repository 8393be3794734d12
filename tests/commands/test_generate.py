"""`generate`: its sentences, its pairs and its files."""

import json
import os
import signal
import subprocess
import sys
import time
import tracemalloc
from collections import Counter
from pathlib import Path

import polars as pl
import pytest
from running import assert_fits_a_screen, run

import triggerlab as tl
from triggerlab.analyses.speakers import RuleSpeaker
from triggerlab.commands.generate import command
from triggerlab.support.progress import Meter, current_meter

FILES = {
    "toy.gr": "# A toy.\n1\tS\tNP VP\t1\n2\tVP\tV\n1\tVP\tV NP\t2\n1\tVP\tV S\t2\n"
    "1\tNP\tJo\n1\tNP\tAl\n1\tNP\tJo\n1\tV\tsaw\n1\tV\tsaid  # a comment\n",
    "words.theory": "parameter OV, Drop\nS -> N VP\nS -> VP ; if Drop\nVP -> V (N) ; reversed if OV\n"
    "lexicon N: 30\nlexicon V: 9 ; zipf\n",
    "heard.csv": "form,weight\nS V,3\nno such form,1\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


def sentences(space, grammar, count=300, column="sentence", **options):
    return tl.generate(space, grammar=grammar, sentences=count, seed=1, **options).table[column].to_list()


def shares(forms):
    return {form: count / len(forms) for form, count in Counter(forms).items()}


def test_a_listed_grammar_says_its_forms_evenly():
    language = tl.load("v2").language("english")
    assert shares(sentences("v2", "english", 50_000)) == pytest.approx(dict.fromkeys(language, 1 / 12), abs=0.005)


def test_a_seed_gives_the_same_corpus_everywhere(either_way):
    assert sentences("toy.gr", "00", 4) == ["Al saw", "Jo said Jo", "Al said Al saw Jo", "Jo saw"]
    assert sentences("words.theory", "00", 4) == ["n1 v2", "n16 v5", "n14 v1", "n4 v5"]


@pytest.mark.parametrize(("space", "grammar"), [("toy.gr", "01"), ("words.theory", "10")])
def test_a_longer_corpus_begins_with_the_shorter(space, grammar, monkeypatch):
    shorter = sentences(space, grammar, 100, noise=0.3)
    monkeypatch.setattr(command, "_SENTENCES_AT_ONCE", 37)
    assert sentences(space, grammar, 150, noise=0.3)[:100] == shorter


def test_grammars_that_differ_in_order_give_translations():
    table = tl.generate("toy.gr", grammar="all", sentences=300, seed=1).table
    said = {name: rows["sentence"].to_list() for (name,), rows in table.group_by("grammar")}
    assert said["11"] == [" ".join(sentence.split()[::-1]) for sentence in said["00"]] != said["00"]
    assert said["01"] == sentences("toy.gr", "01", trees=True)
    in_order, final = sentences("words.theory", "00"), sentences("words.theory", "10")
    assert [sorted(each.split()) for each in in_order] == [sorted(each.split()) for each in final]
    assert in_order != final


def test_input_is_heard_whole_and_in_its_stages():
    forms = sentences("v2", "L5", 20_000, input="heard.csv@10001")
    assert set(forms[:10_000]) == set(tl.load("v2").language("L5"))
    assert shares(forms[10_000:]) == pytest.approx({"S V": 0.75, "no such form": 0.25}, abs=0.02)


def test_noise_is_that_of_the_other_commands():
    space, expected = tl.load("v2"), Counter()
    for name in space.names:
        language = space.language(name)
        expected.update(dict.fromkeys(language, (0.7 if name == "L5" else 0.3 / 7) / len(language)))
    assert shares(sentences(space, "L5", 200_000, noise=0.3)) == pytest.approx(expected, abs=0.002)


def test_noise_and_input_in_an_infinite_theory():
    def verb_first(forms):
        return sum(form.startswith("sa") for form in forms if form.count(" ") == 1) / len(forms)

    # Half of the sentences have two words, and the verb is first in two of the three other grammars.
    assert verb_first(sentences("toy.gr", "00", 20_000, noise=0.6)) == pytest.approx(0.6 * 2 / 3 / 2, abs=0.01)
    assert verb_first(sentences("toy.gr", None, 20_000, input=["00:0.7", "10:0.3"])) == pytest.approx(0.15, abs=0.01)
    space, foreign = tl.load("toy.gr"), sentences("toy.gr", "00", 50, noise=1, noise_model="foreign")
    assert not any(space.sets.contains(each, (0, 0)) for each in space.licensers(foreign))


def test_pairs_are_nearest_forms():
    space = tl.load("v2")
    result = tl.generate(space, grammar="english", pairs=True, sentences=100, seed=1)
    language = space.language("english")
    assert result.table["parameter"].value_counts()["count"].to_list() == [100] * 3
    for parameter, good, bad in result.table.select("parameter", "sentence_good", "sentence_bad").unique().rows():
        [neighbour] = [
            n for n in space.neighbours("english") if space.setting(n)[parameter] != space.setting("english")[parameter]
        ]
        assert good in language
        assert bad in set(space.language(neighbour)) - set(language)
        same_words = [form for form in language if sorted(form.split()) == sorted(bad.split())]
        assert good in (same_words or language)
        assert edits(good.split(), bad.split()) == min(
            edits(form.split(), bad.split()) for form in same_words or language
        )


def test_a_pair_for_concord_changes_the_word_and_does_not_drop_it():
    space = tl.theory("parameter Concord\nNP -> N (AP)\nAP -> A ; if not Concord\nAP -> A [+f] ; if Concord")
    pairs = tl.generate(space, grammar="Concord=yes", pairs=True, sentences=1, seed=1).table
    assert pairs.select("sentence_good", "sentence_bad").rows() == [("N A[+f]", "N A")]


@pytest.mark.parametrize("bound", ["", "depth S: 3"])
def test_the_verdict_says_what_speakers_leave_out(bound):
    space = tl.theory(f"probabilistic\nparameter X\nS -> a (CP) ; reversed if X\nCP -> c S\n{bound}")
    assert tl.generate(space, grammar="X=no", without="CP", seed=1).verdict.endswith(" with no CP.")


def edits(first, second):
    if not first or not second:
        return len(first) + len(second)
    replacing = edits(first[1:], second[1:]) + (first[0] != second[0])
    return min(replacing, edits(first[1:], second) + 1, edits(first, second[1:]) + 1)


def test_patterns_of_stress_are_compared_by_syllable():
    pairs = tl.generate("stress-qi", grammar="latvian", pairs=True, sentences=30, seed=1).table
    for good, bad in pairs.filter(parameter="P1").select("sentence_good", "sentence_bad").rows():
        assert good == "2" + "0" * (len(bad) - 1)


def test_a_parameter_with_no_pair_is_named():
    result = tl.generate("words.theory", grammar="OV=no,Drop=yes", pairs=True, sentences=50, seed=1)
    assert "There is none in Drop" in result.verdict
    assert set(result.table["parameter"]) == {"OV"}
    for good, bad in result.table.select("sentence_good", "sentence_bad").rows():
        assert good != bad
        assert sorted(good.split()) == sorted(bad.split())
    assert "none in Drop" in run("generate words.theory --grammar 01 --pairs -o pairs.jsonl").err


def test_a_bad_sentence_is_not_a_homonym_of_a_good_one():
    Path("fish.theory").write_text("parameter P\nS -> N V ; reversed if P\nlexicon N: fish, cod\nlexicon V: fish")
    assert set(sentences("fish.theory", "0", column="sentence_bad", pairs=True)) == {"fish cod"}


def test_pairs_of_a_probabilistic_theory_are_the_same_draw():
    pairs = tl.generate("toy.gr", grammar="00", pairs=True, sentences=40, seed=1).table.filter(parameter="S2")
    own, other = sentences("toy.gr", "00"), sentences("toy.gr", "01")
    assert (
        pairs.select("sentence_good", "sentence_bad").rows()
        == [pair for pair in zip(own, other) if len(set(pair)) > 1][:40]
    )


def test_files():
    assert run("generate toy.gr --grammar 01 --sentences 300 --seed 1 -o one.txt").status == 0
    assert Path("one.txt").read_bytes().decode().split("\n") == [*sentences("toy.gr", "01"), ""]
    assert run("generate toy.gr --grammar all --sentences 300 --seed 1 -o all").status == 0
    assert sorted(path.name for path in Path("all").iterdir()) == ["00.txt", "01.txt", "10.txt", "11.txt"]
    assert Path("all/01.txt").read_bytes() == Path("one.txt").read_bytes()
    assert list(run("generate v2 --grammar L5 --trees --format csv").rows[0]) == [
        "grammar",
        "number",
        "form",
        "sentence",
        "tree",
    ]
    for ending, read in {"jsonl": pl.read_ndjson, "parquet": pl.read_parquet}.items():
        result = tl.generate("words.theory", grammar=["00", "11"], seed=1, output=f"both.{ending}")
        assert read(f"both.{ending}").equals(result.table)
    run("generate toy.gr --grammar 00 --pairs --sentences 2 --seed 1 -o pairs.jsonl")
    rows = [json.loads(line) for line in Path("pairs.jsonl").read_text().splitlines()]
    assert [(row["UID"], row["pairID"]) for row in rows] == [("S1", "0"), ("S1", "1"), ("S2", "0"), ("S2", "1")]
    assert (rows[0]["sentence_good"], rows[0]["sentence_bad"]) == ("Al saw", "saw Al")
    assert all(row["lexically_identical"] and row["simple_LM_method"] for row in rows)


def test_an_interrupted_run_leaves_no_half_written_file(monkeypatch):
    say, calls = RuleSpeaker.say, iter(range(2))

    def interrupted(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return say(*arguments)

    Path("old.txt").write_text("kept")
    monkeypatch.setattr(command, "_SENTENCES_AT_ONCE", 10)
    monkeypatch.setattr(RuleSpeaker, "say", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tl.generate("toy.gr", grammar="00", output="old.txt")
    assert {path.name for path in Path().iterdir()} == {*FILES, "old.txt"}
    assert Path("old.txt").read_text() == "kept"


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_nor_does_a_process_that_is_told_to_end():
    words = "-m triggerlab generate v2 --grammar L5 --sentences 1e9 --seed 1 -o text.txt"
    with subprocess.Popen([sys.executable, *words.split()], stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and not any(draft.stat().st_size for draft in Path().glob(".*")):
                time.sleep(0.01)
            process.send_signal(signal.SIGTERM)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert {path.name for path in Path().iterdir()} == {*FILES}


def test_sentences_are_written_in_constant_memory_and_counted_as_they_go(monkeypatch):
    monkeypatch.setattr(command, "_SENTENCES_AT_ONCE", 2000)
    result = tl.generate("toy.gr", grammar="00", sentences=100_000, seed=1, output="text.txt")
    watcher, done, memory = Meter("Watching", 1), [], []

    class Sink:
        def write(self, text):
            done.append(watcher.inner[0].done / watcher.inner[0].total)
            memory.append(tracemalloc.get_traced_memory()[0])

    token = current_meter.set(watcher)
    tracemalloc.start()
    try:
        result.write(Sink(), "txt")
    finally:
        tracemalloc.stop()
        current_meter.reset(token)
    assert done == [part / 50 for part in range(50)]
    assert max(memory) - memory[0] < Path("text.txt").stat().st_size / 10


@pytest.mark.parametrize(
    "line",
    ["toy.gr --grammar all --sentences 1e12", "clause --grammar german --pairs", "forty --grammar english --trees"],
)
def test_the_default_output_fits_a_screen(line):
    ran = run(f"generate {line} --seed 1")
    assert ran.status == 0, ran.err
    assert_fits_a_screen(ran.out)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("v2", "--grammar"),
        ("v2 --grammar all -o all.txt", "folder"),
        ("v2 --grammar L5 --pairs -o pairs.txt", ".jsonl"),
        ("v2 --grammar L5 --pairs --noise 0.1", "Leave out"),
        ("v2 --grammar L5 --input heard.csv@5000", "never be heard"),
        ("v2 --grammar L5 --sentences 1e9 -o big.xlsx", "too many for xlsx"),
        ("endless.theory --grammar P", "`probabilistic`"),
    ],
)
def test_mistakes(line, message):
    Path("endless.theory").write_text("parameter P\nS -> a S | b ; reversed if P")
    ran = run(f"generate {line}")
    assert ran.status == 2
    assert message in " ".join(ran.err.split())


def test_a_gr_file_adds_up_repeated_lines():
    subjects = [sentence.split()[0] for sentence in sentences("toy.gr", "S1=0,S2=1", 20_000)]
    assert shares(subjects) == pytest.approx({"Jo": 2 / 3, "Al": 1 / 3}, abs=0.01)


def test_a_gr_file_is_not_told_to_add_a_line_that_it_cannot_have():
    with pytest.raises(tl.TriggerlabError, match="write the rules as a theory file"):
        tl.learnability("toy.gr", target="00")


def test_a_switch_may_be_saved_as_a_float():
    Path("saved.gr").write_text("1.0\tS\ta B\t1.0\n1.0\tB\tb\t\n")
    assert sentences("saved.gr", "S1=1", 1) == ["b a"]


def test_words_of_one_class_each_get_the_notice_that_they_are_never_used():
    Path("idle.gr").write_text("1 S N\n1 S A X\n1 X X X\n1 N dog\n1 N cat\n1 A big\n1 A red\n")
    notices = " ".join(tl.load("idle.gr").notices)
    assert [word for word in ("dog", "cat", "big", "red") if f"-> {word}` can never" in notices] == ["big", "red"]


def test_a_gr_file_may_have_spaces_punctuation_and_no_switch():
    Path("plain.gr").write_text("1 ROOT  S !\r\n\r\n1 S   yes , ( really )\r\n")
    assert tl.load("plain.gr").notices == ()
    assert sentences("plain.gr", None, 1) == ["yes , ( really ) !"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S\tNP VP", "line 1, column 1: A weight"),
        ("1\tS\ta\n0,5\tS\tb", "line 2, column 1: A weight"),
        ("1\tS\ta\n#N/A\tS\tb", "line 2, column 1: A weight"),
        ("1\tS", "ends too soon"),
        ("1 S NP VP 1", "may be a switch or a word"),
        ("# nothing", "has no rules"),
    ],
)
def test_mistakes_in_a_gr_file(text, message):
    Path("bad.gr").write_text(text)
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.load("bad.gr")
