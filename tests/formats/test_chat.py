"""CHAT transcripts, all made up for these tests."""

import sys
import zipfile

import pytest
from saving import write

import triggerlab as tl
from triggerlab.formats.reading import read_input
from triggerlab.support.errors import TriggerlabError

QUESTION = """*MOT:\twhat's she <doing> [/] eating ?
%mor:\tpron|what-Int-S1~aux|be-Fin-Ind-Pres-S3 pron|she-Prs-Nom-S3
\tverb|eat-Part-Pres-S ?
%gra:\t1|4|OBJ 2|4|AUX 3|4|NSUBJ 4|0|ROOT 5|4|PUNCT
"""
ORDER = """*MOT:\ttake those two cups .
%mor:\tverb|take-Fin-Imp-S det|that-Def-Dem num|two noun|cup-Plur .
%gra:\t1|5|ROOT 2|4|DET 3|4|NUMMOD 4|1|OBJ 5|1|PUNCT
"""
PASSIVE = """*MOT:\tit was seen .
%mor:\tpron|it-Prs aux|be-Fin-Ind-Imp-S3 verb|see-Part-Past .
%gra:\t1|3|NSUBJ-PASS 2|3|AUX-PASS 3|0|ROOT 4|3|PUNCT
"""
OLDER = (
    "*MOT:\tcats chased mice .\n%mor:\tn|cat-PL v|chase-PAST n|mouse&PL .\n%gra:\t1|2|SUBJ 2|0|ROOT 3|2|OBJ 4|2|PUNCT\n"
)


def transcript(*utterances, age="2;03.15"):
    people = f"@ID:\teng|toy|CHI|{age}||||Target_Child|||\n@ID:\teng|toy|MOT|30;||||Mother|||\n"
    opening = f"@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tCHI Target_Child, MOT Mother\n{people}"
    return f"{opening}{''.join(utterances)}@End\n"


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_utterances_give_the_forms_that_their_trees_would(tmp_path, encoding, ending):
    text = transcript(QUESTION, "@Comment:\tshe points\n", ORDER, PASSIVE, PASSIVE.replace("MOT", "CHI"))
    path = write(tmp_path, text.replace("\n", ending).encode(encoding), "renamed.txt")
    heard = read_input(path, tl.load("colag"))
    assert heard.weights == {"Q O1[+WH] Aux S Verb": 1, "IMP Verb O1": 1, "DEC S Aux Verb": 1}
    assert heard.note == "4 sentences: 3 used, 1 skipped (1 spoken by the child)."
    assert read_input(path, tl.load("cinque")).weights == {"Dem Num N": 1}


def test_an_utterance_with_no_tree_is_counted_and_a_damaged_one_is_placed(tmp_path):
    damaged = [PASSIVE.replace("pron|it-Prs ", ""), PASSIVE.replace(" 4|3|PUNCT", ""), PASSIVE.replace("1|3|", "1|9|")]
    heard = read_input(write(tmp_path, transcript(PASSIVE, "*MOT:\txxx .\n", *damaged), "a.cha"))
    assert "In 3 utterances" in heard.note and "a.cha, line 11." in heard.note
    assert "5 sentences: 1 used, 4 skipped (4 with no tree)" in heard.note


def test_a_folder_or_a_zip_is_one_input_with_ages(tmp_path):
    texts = {"late.cha": transcript(PASSIVE, PASSIVE), "more/early.CHA": transcript(PASSIVE, age="1;11."), "0.cdc": "-"}
    with zipfile.ZipFile(tmp_path / "toy.zip", "w") as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
        archive.extractall(tmp_path / "toy")
    for path in tmp_path / "toy", tmp_path / "toy.zip":
        result = tl.corpus(path, by="speaker_age:6")
        assert result.best["input", "sentences"].rows() == [("18–24", 1), ("24–30", 2)]
        assert any("not read: 0.cdc" in notice for notice in result.notices)
        assert "3 sentences: 3 used" in " ".join(tl.learnability("v2", input=str(path)).notices)
    assert tl.corpus(path, where="transcript=late.cha").best["sentences"].to_list() == [2]
    with pytest.raises(TriggerlabError, match="cannot be unpacked"):
        read_input(write(tmp_path, path.read_bytes()[:-30], "cut.zip"))


def test_the_older_relations_need_treebank_lines(tmp_path):
    path = write(tmp_path, transcript(OLDER), "a.cha")
    with pytest.raises(TriggerlabError, match=r"a.cha, line 7: SUBJ .* `treebank` lines"):
        tl.corpus(path)
    rules = "parameter OV\nC -> S VP\nVP -> V O ; reversed if OV\n"
    lines = "treebank word V: xpos=v and Mor=PAST\ntreebank word S: deprel=SUBJ\ntreebank word O: lemma=mouse\n"
    assert read_input(path, tl.load(write(tmp_path, rules + lines, "a.theory"))).weights == {"S V O": 1}


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    with pytest.raises(TriggerlabError, match="no @Participants line"):
        read_input(write(tmp_path, PASSIVE, "a.cha"))
    monkeypatch.setitem(sys.modules, "pylangacq", None)
    with pytest.raises(TriggerlabError, match="pip install pylangacq"):
        read_input(write(tmp_path, transcript(PASSIVE), "a.cha"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (transcript(QUESTION, ORDER.replace("*MOT:", "MOT:")), "line 11: A line of CHAT starts with"),
        (transcript(QUESTION, ORDER.replace("*MOT:", "*MOT")), "line 11: A line of CHAT starts with"),
        (transcript(ORDER) + transcript(ORDER, age="3;00."), "line 14: A second transcript"),
    ],
)
def test_a_line_that_would_lose_an_utterance_or_an_age_is_refused(tmp_path, text, message):
    with pytest.raises(TriggerlabError, match=message):
        read_input(write(tmp_path, text, "typed.cha"), tl.load("v2"))
