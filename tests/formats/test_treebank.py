import gzip
import re

import pytest
from random_theories import random_theory
from saving import write

import triggerlab as tl
from triggerlab.formats.reading import read_input, read_space
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.grammars.unshown import as_shown_by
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
        ("iobj root nsubj", "O V S"),
        ("cc discourse vocative root nsubj", "V S"),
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
@pytest.mark.parametrize("piece", [1, 1_000])
def test_a_damaged_sentence_is_refused_with_its_row(tmp_path, monkeypatch, damaged, piece):
    monkeypatch.setattr("triggerlab.formats.treebanks.conllu._LETTERS_A_PIECE", piece)
    with pytest.raises(TriggerlabError, match="row 5: the sentence that starts here"):
        read_input(write(tmp_path, sentence("nsubj root") + damaged, "a.conllu"))


def test_a_treebank_needs_a_clause_and_is_not_a_space(tmp_path):
    path = write(tmp_path, sentence("root obj"), "a.conllu")
    with pytest.raises(TriggerlabError, match=r"no main clause.*1 with no subject"):
        read_input(path)
    with pytest.raises(TriggerlabError, match="treebank, not a space"):
        read_space(path)


def tree(words, comments=""):
    """Each word is spelling/head/relation, and then perhaps its XPOS and its features."""
    lines = [f"# {comment}" for comment in comments.split(";") if comment]
    for place, word in enumerate(words.split(), 1):
        spelling, head, relation, xpos, features = [*word.split("/"), "_", "_"][:5]
        upos = "VERB" if relation == "root" else "X"
        lines.append("\t".join([str(place), spelling, "_", upos, xpos, features, head, relation, "_", "_"]))
    return "\n".join(lines) + "\n\n"


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("Grund/5/nsubj:outer ist/5/cop dass/5/mark sie/5/nsubj ging/0/root", "an outer subject"),
        ("regnet/2/ccomp sagt/0/root Eva/2/nsubj", "cannot show"),
        ("Es/2/expl kommt/0/root jemand/2/nsubj", "cannot show"),
        ("Έφυγε/0/root Άννα/1/nsubj ;/1/punct", "a question mark"),
    ],
)
def test_a_clause_that_would_be_misspelled_is_skipped(tmp_path, words, reason):
    heard = read_input(write(tmp_path, tree(words) + tree("Eva/2/nsubj left/0/root ;/2/punct"), "a.conllu"))
    assert heard.weights == {"S V": 1}
    assert reason in heard.note


def test_null_subjects_are_kept_where_the_space_has_them(tmp_path):
    clauses = ["mangia/0/root pane/1/obj", "Eva/2/nsubj mangia/0/root", "mangia/0/root/_/Mood=Imp", "Go/0/root/VB"]
    path = write(tmp_path, "".join(map(tree, [*clauses, "It/2/expl rains/0/root"])), "a.conllu")
    space = tl.define_space("pro-drop", {"null": [0, 1]}, lambda s: ["S V", *["V O"] * s["null"]])
    assert read_input(path, space).weights == {"V O": 1, "S V": 1}
    assert read_input(path).weights == {"S V": 1}
    assert tl.corpus(path, space=space).best["best"].to_list() == [["1"]]
    assert tl.learnability(space, input=path).table["probability"].to_list() == [1]


@pytest.mark.parametrize(
    ("words", "form"),
    [
        ("I/4/nsubj will/4/aux never/4/advmod give/0/root you/4/iobj it/4/obj", "DEC S Aux Never Verb O1 O2"),
        ("It/2/expl rained/0/root today/2/obl:unmarked", "DEC S Verb Adv"),
        ("Who/4/obl did/4/aux you/4/nsubj talk/0/root to/1/case ?/4/punct", "Q O3[+WH] Aux S Verb P"),
        ("How/2/advmod many/3/amod cats/6/obj do/6/aux you/6/nsubj see/0/root ?/6/punct", "Q O1[+WH] Aux S Verb"),
        ("Now/5/advmod where/5/advmod did/5/aux he/5/nsubj go/0/root ?/5/punct", "Q Adv[+WH] Aux S Verb"),
        ("Do/3/aux n't/3/advmod eat/0/root/VB it/3/obj", "IMP Not Verb O1"),
        ("Can/2/aux eat/0/root/VB", "DEC Aux Verb"),
        ("Wer/2/nsubj/_/PronType=Int,Rel kommt/0/root ?/2/punct", "Q S[+WH] Verb"),
        ("Komm/0/root/_/Mood=Imp|Number=Sing nicht/1/advmod/_/Polarity=Neg", "IMP Verb Not"),
        ("mangia/0/root/V/Mood=Ind a/3/case casa/1/obl", "DEC Verb P O3"),
    ],
)
def test_colag_forms(tmp_path, words, form):
    assert read_input(write(tmp_path, tree(words), "a.conllu"), tl.load("colag")).weights == {form: 1}


def test_a_space_without_verbs_has_no_mapping(tmp_path):
    with pytest.raises(TriggerlabError, match="has the word V or Verb"):
        tl.corpus(write(tmp_path, sentence("nsubj root"), "a.conllu"), space="stress-qi")


def test_conllu_plus_may_have_any_columns_and_be_gzipped(tmp_path):
    text = "# global.columns = ID DEPREL HEAD FORM UPOS MWE\n1\troot\t0\tran\tVERB\t*\n2\tnsubj\t1\tEva\tX\t*\n"
    assert read_input(write(tmp_path, gzip.compress(text.encode()), "a.gz")).weights == {"V S": 1}
    with pytest.raises(TriggerlabError, match="no HEAD column"):
        read_input(write(tmp_path, text.replace("HEAD", "MISC")))


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ([], {"S V": 1, "V S": 1, "S V O": 1}),
        ("speaker_role=mother", {"S V": 1, "V S": 1}),
        ("speaker_role != Mother", {"S V O": 1}),
        ("speaker_role=Target_Child,Father", {"O V S": 1, "S V O": 1}),
        (["age>=2;0", "speaker_role=Mother"], {"V S": 1}),
        ("age<24", {"S V": 1}),
    ],
)
def test_sentences_are_selected_by_their_metadata(tmp_path, where, expected):
    trees = [
        tree("a/2/nsubj b/0/root", "speaker_role = Mother;age = 18.5"),
        tree("b/0/root a/1/nsubj", "speaker_role = Mother;age = 30"),
        tree("a/2/nsubj b/0/root c/2/obj", "speaker_role = Father"),
        tree("c/2/obj b/0/root a/2/nsubj", "speaker_role = Target_Child;age = 20"),
    ]
    path = write(tmp_path, "".join(trees), "a.conllu")
    assert dict(tl.corpus(path, where=where).forms.select("form", "weight").rows()) == expected
    assert tl.corpus(path, by="speaker_role").best["sentences"].to_list() == [2, 1, 1]
    with pytest.raises(TriggerlabError, match="Did you mean speaker_role"):
        tl.corpus(path, where="speaker=Mother")


def form_of(tmp_path, words, space):
    """Its form, or else the notice that says why it has none."""
    text = re.sub(r"(?m)^(\d+\t(か|czy|an)\t_\t)X", r"\1PART", tree(words))
    heard = read_input(write(tmp_path, text + tree("a/4/obj b/4/nsubj c/4/aux d/0/root"), "a.conllu"), tl.load(space))
    return next(iter(heard.weights)) if len(heard.weights) > 1 else heard.note


@pytest.mark.parametrize(
    "clitic",
    ["x/3/expl:pv", "x/3/expl:pass", "x/3/expl:impers", "x/3/expl/_/Reflex=Yes", "x/3/expl/_/Case=Dat", "Si/3/expl"],
)
def test_a_clitic_is_no_subject_and_does_not_start_a_clause(tmp_path, clitic):
    assert form_of(tmp_path, f"dívka/3/nsubj {clitic} směje/0/root", "colag") == "DEC S Verb"
    assert form_of(tmp_path, f"a/3/cc {clitic} směje/0/root", "colag") == "DEC Verb"
    assert form_of(tmp_path, f"e/3/cc {clitic} lava/0/root Eva/3/nsubj", "v2") == "V S"
    assert "1 with no subject" in form_of(tmp_path, f"e/3/cc {clitic} lava/0/root", "v2")


@pytest.mark.parametrize(
    ("words", "like_colag", "like_v2"),
    [
        ("il/2/expl:subj pleut/0/root", "DEC S Verb", "with an expletive"),
        ("es/2/expl/_/Case=Acc,Nom regnet/0/root", "DEC S Verb", "with an expletive"),
        ("ihm/2/obl:arg hilft/0/root sie/2/nsubj", "DEC O1 Verb S", "O V S"),
        ("auf/2/case ihn/3/obl:arg wartet/0/root sie/3/nsubj", "DEC P O3 Verb S", "Adv V S"),
        ("ja/2/nsubj zrobił/0/root em/2/aux:clitic", "DEC S Verb", "S V"),
        ("labhair/0/root sé/1/nsubj leis/1/obl:prep", "DEC Verb S", "V S"),
        ("hu/3/nsubj ma/3/advmod:neg jiġi/0/root", "DEC S Not Verb", "S V"),
        ("reason/4/nsubj:outer is/4/cop she/4/nsubj left/0/root", "with an outer subject", "with an outer subject"),
        ("猫/5/nsubj は/1/case 魚/5/obj を/3/case 食べる/0/root", "DEC S[+WA] O1 Verb", "S O V"),
        ("今日/3/obl は/1/case 走る/0/root 猫/3/nsubj", "DEC Adv[+WA] Verb S", "Adv V S"),
        ("家/5/obl に/1/case は/1/case 猫/5/nsubj いる/0/root", "DEC O3 P[+WA] S Verb", "Adv S V"),
        ("나는/2/nsubj/npp+jx 간다/0/root", "DEC S[+WA] Verb", "S V"),
        ("猫/3/nsubj が/1/case 走る/0/root か/3/mark", "Q S Verb ka", "with a question particle"),
        ("猫/2/nsubj 走る/0/root か/2/mark も/3/fixed しれ/3/fixed", "DEC S Verb", "S V"),
        ("Ali/2/nsubj geldi/0/root mi/2/aux:q", "Q S Verb ka", "with a question particle"),
        ("czy/3/advmod Ewa/3/nsubj śpi/0/root ?/3/punct", "Q ka S Verb", "with a question mark"),
        ("an/2/mark:prt/_/PartType=Vb bhfuil/0/root sé/2/nsubj", "Q ka Verb S", "with a question particle"),
    ],
)
def test_subtypes_topic_markers_and_question_particles(tmp_path, words, like_colag, like_v2):
    for space, expected in (("colag", like_colag), ("v2", like_v2)):
        found = form_of(tmp_path, words, space)
        assert f"1 {expected}" in found if expected.startswith("with") else found == expected


MARKED = """parameter OV
parameter Agreement
parameter Particle
S0  -> S VP Prt ; if Particle
S0  -> S VP     ; if not Particle
S0  -> VP Quote
VP  -> Finite O ; reversed if OV
Finite -> V [+AGR] ; if Agreement
Finite -> V        ; if not Agreement
grammar marked: Agreement, Particle
"""


@pytest.mark.parametrize("is_listed", [True, False])
def test_nothing_is_concluded_from_words_that_a_treebank_cannot_show(tmp_path, is_listed):
    space = theory_space(MARKED, "marked")
    space = space if is_listed else unlisted_space(space.theory, "marked")
    path = write(tmp_path, sentence("nsubj root obj") * 9, "a.conllu")
    result = tl.corpus(path, space=space)
    assert result.best["agreed"].to_list() == [["OV=no"]]
    assert "cannot show Prt or [+AGR]" in result.notices[0]
    assert tl.learnability(space, target="marked", input=path).summary["learnable"].item()
    assert tl.simulate(space, target="marked", input=path, runs=5, seed=1).summary["success"].item() == 1
    assert tl.corpus({"S V O": 9}, space=space).best["agreed"].to_list() == [["OV=no", "Agreement=no", "Particle=no"]]


@pytest.mark.parametrize("seed", range(6))
def test_a_feature_that_cannot_be_shown_is_left_out_of_every_language(seed):
    space = theory_space(random_theory(seed) + "\nN1 -> a [+f] | [+f]>X b ; if P1=v0", "random")
    small, large = (as_shown_by(each, set("abcdes")) for each in (space, unlisted_space(space.theory, "random")))
    for name in space.names:
        expected = sorted({form.replace("[+f]", "").strip() or "∅" for form in space.language(name)})
        assert small.language(name) == large.language(name) == expected
