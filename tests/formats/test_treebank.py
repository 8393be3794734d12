import pytest
from saving import write

from triggerlab.formats.reading import read_input, read_space
from triggerlab.support.errors import TriggerlabError


def sentence(relations, *, root="VERB", comment="text = ..."):
    """Every word depends on the root, except that one marked ^ depends on the next word."""
    words = relations.split()
    lines = [f"# {comment}"]
    for place, relation in enumerate(words, 1):
        head = 0 if relation == "root" else place + 1 if relation[0] == "^" else words.index("root") + 1
        text, kind = "?" if relation == "punct" else "wörd", "X" if head else root
        lines.append(f"{place}\t{text}\t_\t{kind}\t_\t_\t{head}\t{relation.lstrip('^')}\t_\t_")
    return "\n".join(lines) + "\n\n"


@pytest.mark.parametrize(
    ("relations", "form"),
    [
        ("nsubj root", "S V"),
        ("nsubj:pass aux:pass root", "S Aux V"),
        ("aux nsubj aux root obj", "Aux S V O"),
        ("nsubj root obj iobj", "S V O2 O1"),
        ("nsubj root iobj", "S V O"),
        ("cc obl advmod root nsubj", "Adv V S"),
        ("advcl nsubj root", "Adv S V"),
        ("nsubj advmod root", "S V"),
        ("^advmod nsubj root ^obj ccomp", "S V"),
    ],
)
def test_the_form_of_a_main_clause(tmp_path, relations, form):
    assert read_input(write(tmp_path, sentence(relations), "a.conllu")).weights == {form: 1}


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_sentences_are_counted_by_what_became_of_them(tmp_path, encoding, ending):
    contracted = sentence("nsubj root").replace("1\t", "1-2\tit's" + "\t_" * 8 + "\n1\t", 1)
    text = contracted + "".join(
        [
            sentence("nsubj root"),
            sentence("obj nsubj root"),
            *[sentence("root obj")] * 4,
            *[sentence("nsubj root", root="ADJ")] * 3,
            *[sentence("nsubj root punct")] * 2,
            sentence("nsubj root", comment="speaker_role = Target_Child"),
        ]
    )
    heard = read_input(write(tmp_path, text.replace("\n", ending).encode(encoding), "renamed.txt"))
    assert heard.weights == {"S V": 2, "O S V": 1}
    assert heard.note == (
        "13 sentences: 3 used, 10 skipped (4 with no subject, 3 with no verb as the root, 2 with a question mark and "
        "1 spoken by the child)."
    )


@pytest.mark.parametrize(
    "damaged",
    [
        sentence("nsubj root obj")[:-12],
        sentence("nsubj root")[:-1] + sentence("nsubj root"),
        sentence("nsubj root").replace("\t", " "),
        sentence("nsubj root").replace("\t0\t", "\t1\t"),
        sentence("nsubj root").replace("\t2\t", "\t9\t"),
        sentence("nsubj root").replace("\t2\t", "\t_\t"),
    ],
)
def test_a_damaged_sentence_is_refused_with_its_row(tmp_path, damaged):
    with pytest.raises(TriggerlabError, match="row 5: the sentence that starts here"):
        read_input(write(tmp_path, sentence("nsubj root") + damaged, "a.conllu"))


def test_a_treebank_needs_a_clause_and_is_not_a_space(tmp_path):
    path = write(tmp_path, sentence("root obj"), "a.conllu")
    with pytest.raises(TriggerlabError, match=r"no main clause.*1 with no subject"):
        read_input(path)
    with pytest.raises(TriggerlabError, match="treebank, not a space"):
        read_space(path)
