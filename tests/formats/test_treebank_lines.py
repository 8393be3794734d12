"""A theory's own `treebank` lines, a user's own function, and bins."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saving import write

import triggerlab as tl
from triggerlab.formats.file import File
from triggerlab.formats.reading import read_input
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.grammars.unshown import as_shown_by
from triggerlab.support.errors import TriggerlabError

RULES = "parameter OV\nC -> S VP\nVP -> V (O) ; reversed if OV\n"


def tree(words, comment=""):
    """Each word is form/UPOS/head/deprel, and perhaps /features."""
    lines = [f"# {comment}"] if comment else []
    for number, word in enumerate(words.split(), 1):
        form, upos, head, deprel, features = [*word.split("/"), "_"][:5]
        lines.append(f"{number}\t{form}\t{form.lower()}\t{upos}\t_\t{features}\t{head}\t{deprel}\t_\t_")
    return "\n".join(lines) + "\n\n"


SAID = tree("She/PRON/2/nsubj said/VERB/0/root it/PRON/5/nsubj:pass was/AUX/5/aux seen/VERB/2/ccomp ./PUNCT/2/punct")
DOGS = tree(
    "These/DET/4/det/Number=Plur|PronType=Dem,Emp big/ADJ/4/amod old/ADJ/4/amod dogs/NOUN/5/nsubj eat/VERB/0/root "
    "the/DET/7/det/PronType=Art meat/NOUN/5/obj"
)


def heard(text, lines):
    space = theory_space(RULES + "".join(f"treebank {line}\n" for line in lines), "own.theory")
    return read_input(File("a.conllu", text.encode()), space)


def test_cinque_reads_each_noun_with_its_first_adjective(tmp_path):
    result = tl.corpus(write(tmp_path, DOGS + SAID, "a.conllu"), space="cinque")
    assert dict(result.forms["form", "weight"].rows()) == {"Dem Adj N": 1, "N": 1}
    notices = " ".join(result.notices)
    assert "2 sentences: 1 used, 1 skipped (1 with no head). 2 heads: 2 used" in notices
    assert "left out of the forms: 2, as amod (1) and det (1)" in notices


@pytest.mark.parametrize(
    ("lines", "form"),
    [
        (["word V: head", "word S: deprel=nsubj"], "S V"),
        (["open: deprel=ccomp", "word V: head", "word S: deprel=nsubj"], "S V S V"),
        (["word V: head", "word S: deprel=nsubj:pass", "open: deprel=ccomp"], "V S V"),
        (["word V: head", "word O: upos=VERB", "open: deprel=ccomp"], "V O"),
        (["word V: head", "word S: deprel=nsubj ; once", "open: deprel=ccomp"], "S V S V"),
        (["word V: head", "word O: not upos=PRON ; once", "word S: upos=PUNCT"], "V O"),
        (["WORD V: Head", "word S: FORM=she or (lemma=IT and not head)", "open: upos=verb"], "S V S V"),
        (["heads: deprel=ccomp", "word V: head", "word [+AUX]: deprel=aux", "word S: upos=PRON"], "S[+AUX] V"),
    ],
)
def test_the_first_line_that_passes_decides(lines, form):
    assert heard(SAID, lines).weights == {form: 1}


def test_skips_are_counted_by_line_and_reach_into_what_is_opened():
    lines = ["word V: head and upos=VERB", "open: deprel=ccomp", "skip: deprel=aux", "skip: head and upos=NOUN"]
    found = heard(SAID * 2 + DOGS + tree("Dogs/NOUN/0/root") + tree("Oh/INTJ/0/root"), lines)
    assert found.weights == {"V": 1}
    assert "5 heads: 1 used, 4 skipped (2 by line 6, 1 by line 7 and 1 with no word)" in found.note


def test_heads_that_run_in_a_circle_are_read_once():
    circle = tree("a/VERB/2/ccomp b/VERB/1/ccomp c/X/0/root")
    assert heard(circle, ["heads: upos=VERB", "word V: head", "open: deprel=ccomp"]).weights == {"V V": 2}


def test_what_was_never_annotated_is_refused_and_a_missing_value_is_noticed():
    with pytest.raises(
        TriggerlabError, match=r"line 5, column 18: No token .* feature PronTyp\. Did you mean PronType"
    ):
        heard(DOGS, ["word V: head", "word S: PronTyp=Dem"])
    with pytest.raises(TriggerlabError, match=r"line 4, .* field xpos"):
        heard(DOGS, ["word V: not xpos=NN"])
    assert "line 4: No token of a.conllu has the feature Mood." in heard(DOGS, ["word V: Mood=Ind or head"]).note
    note = heard(DOGS, ["word V: head", "word S: deprel=subj"]).note
    assert "line 5: There is no deprel in a.conllu called 'subj'. Did you mean nsubj" in note


def test_a_feature_need_not_be_among_the_selected_sentences(tmp_path):
    path = write(tmp_path, "# age = 1\n" + DOGS + tree("Dogs/NOUN/0/root", "age = 2"), "a.conllu")
    assert tl.corpus(path, space="cinque", where="age=2").forms["form"].to_list() == ["N"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("words V: head", "column 10: Write `treebank heads: TEST`"),
        ("word V head", "Write `treebank heads: TEST`"),
        ("word V: nsubj", "column 18: `nsubj` alone is no test"),
        ("word V: upos!=X", "Write `not upos=X`"),
        ("word V: head=2", "`head` takes no value"),
        ("word V: deprel=obj, iobj", "Join tests with"),
        ("open: deprel=obj ; once", "Only a `treebank word` line"),
        ("heads: head", "write `deprel=root`"),
        ("skip: upos=X", "No token gets a word"),
    ],
)
def test_a_bad_line_is_refused_with_its_cause(line, message):
    with pytest.raises(TriggerlabError, match=f"own.theory, line 4, .*{re.escape(message)}"):
        heard(SAID, [line])


def test_a_word_that_no_rule_has_is_noticed():
    [notice] = theory_space(RULES + "treebank word Expl: deprel=expl", "own.theory").notices
    assert "line 4: There is no word in the rules called 'Expl'" in notice


def by_definition(sentence):
    """The lines of the next test, word by word."""

    def words(head):
        found, objects = [(head.id, "V")], [each for each in head.dependents if each.deprel == "obj"]
        for each in head.dependents:
            if each.feats.get("Case") == "Gen":
                raise LookupError
            if each.deprel.startswith("nsubj"):
                found.append((each.id, "S"))
            elif each.deprel == "ccomp":
                found += words(each)
            elif each in objects[:1]:
                found.append((each.id, "O"))
        return found

    for token in sentence.tokens:
        if token.upos == "VERB" and token.feats.get("Case") != "Gen":
            try:
                yield " ".join(word for _, word in sorted(words(token)))
            except LookupError:
                continue


@st.composite
def trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 7)) + 1)))
    heads = {word: draw(st.sampled_from(order[:place])) if place else 0 for place, word in enumerate(order)}
    tags, relations = st.sampled_from(["VERB", "NOUN"]), st.sampled_from(["nsubj", "nsubj:pass", "obj", "ccomp", "obl"])
    cases = st.sampled_from(["_", "_", "Case=Nom", "Case=Gen"])
    return tree(" ".join(f"w/{draw(tags)}/{heads[word]}/{draw(relations)}/{draw(cases)}" for word in sorted(heads)))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(trees(), max_size=6))
def test_lines_agree_with_a_function_that_follows_their_definition(tmp_path_factory, sentences):
    text = "".join(sentences) + tree("w/VERB/0/root/Case=Nom")
    lines = ["heads: upos=VERB", "word V: head", "word S: deprel=nsubj", "word O: deprel=obj ; once"]
    path = write(tmp_path_factory.mktemp("trees"), text, "a.conllu")
    expected = read_input(tl.Treebank(path, by_definition)).weights
    assert heard(text, [*lines, "open: deprel=ccomp", "skip: Case=Gen"]).weights == expected


def test_a_function_serves_as_an_input_and_in_a_folder(tmp_path):
    path = write(tmp_path, SAID + DOGS, "a.conllu")

    def transitive(sentence):
        return "S V O" if any(token.deprel == "obj" for token in sentence.tokens) else None

    ours = tl.learnability("v2", input=tl.Treebank(path, transitive))
    assert ours.summary.equals(tl.learnability("v2", input={"S V O": 1}).summary)
    assert "2 sentences: 1 used, 1 skipped (1 with no form). They give 1 form." in ours.notices
    assert tl.corpus(tl.Treebank(tmp_path, transitive)).forms["form"].to_list() == ["S V O"]
    with pytest.raises(TriggerlabError, match=r"'She said it was seen \.' .* the function gave 3"):
        tl.corpus(tl.Treebank(path, lambda _: 3))
    with pytest.raises(TriggerlabError, match="neither CoNLL-U nor CHAT"):
        tl.corpus(tl.Treebank(write(tmp_path, "form\nS V\n", "a.csv"), transitive))


def test_a_word_keeps_its_stem_where_a_treebank_cannot_show_its_features():
    listed = tl.load("clause")
    small, large = (as_shown_by(each, {"S", "V", "O"}) for each in (listed, unlisted_space(listed.theory, "clause")))
    assert "S V That S O V Aux" in small.language("german")
    assert sorted(large.language("german")) == sorted(small.language("german"))


def test_bins_rise_and_hold_their_lower_ends(tmp_path):
    ages = ["30", "2;0", "29.9", "6", "NA"]
    text = "".join(tree("She/PRON/2/nsubj left/VERB/0/root", f"age = {age}") for age in ages)
    table = "age,form\n" + "".join(f'"{age}",S V\n' for age in ages)
    for path in write(tmp_path, text, "a.conllu"), write(tmp_path, table, "a.csv"):
        bins = tl.corpus(path, by="age:6").best["input", "sentences"].rows()
        assert bins == [*Counter(["6–12", "24–30", "24–30", "30–36", "(no age)"]).items()]
    with pytest.raises(TriggerlabError, match="Bins need numbers, but age is 'old'"):
        tl.corpus(write(tmp_path, "age,form\nold,S V\n", "b.csv"), by="age:6")
    with pytest.raises(TriggerlabError, match="a width above 0"):
        tl.corpus(path, by="age:0")


@pytest.mark.parametrize("command", [tl.corpus, lambda path, space: tl.learnability(space, input=path)])
@pytest.mark.parametrize("line", ["word S: deprel=nsubjj", "heads: deprel=nsubjj"])
def test_a_misspelled_value_is_named_even_where_it_leaves_no_form(tmp_path, command, line):
    path = tmp_path / "one.conllu"
    path.write_text("1\tEva\t_\tPROPN\t_\t_\t2\tnsubj\t_\t_\n2\tsleeps\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n")
    space = theory_space(f"parameter VS\nClause -> S V ; reversed if VS\ntreebank word V: head\ntreebank {line}", "own")
    with pytest.raises(tl.TriggerlabError, match=r"line 4.*'nsubjj'. Did you mean nsubj") as refusal:
        command(path, space=space)
    assert str(refusal.value).count("'nsubjj'") == 1
