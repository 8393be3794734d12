import pickle
import subprocess
import sys

import numpy as np
import pytest
from sample_spaces import languages, reference

import triggerlab as tl


def leaves(tree):
    return [leaf for child in tree.children for leaf in leaves(child)] if tree.children else [tree.label]


def test_v2_is_table_2():
    space = tl.load("v2")
    table = reference("thesis-table2")
    assert languages(space) == {row["grammar"]: set(row["forms"].split(", ")) for row in table}
    assert [space.setting(row["grammar"]) for row in table] == [
        {p: row[p] for p in ("P1", "P2", "P3")} for row in table
    ]
    assert len(space.forms) == 72
    assert [space.names[space.find(name)] for name in ("english", "bengali", "german", "VOS+V2")] == [
        "L5",
        "L7",
        "L8",
        "L2",
    ]


def test_stress_qi_is_table_4():
    space = tl.load("stress-qi")
    for row in reference("thesis-table4"):
        assert space.spell(space.find(row["grammar"])) == row["setting"]
        assert space.neighbours(row["grammar"]) == row["neighbours"].split()
    assert (len(space), len(space.forms), len(set(space.language_of))) == (48, 114, 38)


def test_stress_qi_has_the_examples_of_the_thesis():
    space = tl.load("stress-qi")
    assert space.names_of(space.licensers_of(space.form_numbers["20000"])) == ["1", "3", "4", "10", "14"]
    assert space.names_of(space.licensers_of(space.form_numbers["2101010"])) == ["7"]
    assert space.licenses("4", "0200")


def test_stress_has_the_expected_counts_and_latin():
    space = tl.load("stress")
    assert (len(space), len(space.forms), len(set(space.language_of))) == (216, 35_288, 170)
    assert {"LLLLL 00200", "LLCL 0020", "LVLVL 00020"} <= set(space.language("latin"))


@pytest.mark.parametrize(
    ("setting", "forms"),
    [
        ("P1=L,P2=U,P5=Y,P6=N,P7=Y,P8A=N,P10=N", {"LCVLV 00200", "LCLL 2000"}),  # first long vowel, else first
        ("P1=R,P2=U,P4=L,P5=Y,P6=R,P7=N,P8A=N,P10=Y", {"LCLVL 11020", "LLLL 2000"}),  # last heavy, else first
        ("P1=R,P2=U,P5=Y,P6=R,P7=Y,P8A=Y,P8=R,P10=Y", {"LLLV 0020"}),
    ],
)
def test_unbounded_feet(setting, forms):
    assert forms <= set(tl.load("stress").language(setting))


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("latvian", {"2000", "20000"}),
        ("lakota", {"0200", "02000"}),
        ("maranungku", {"2010", "20101"}),
        ("swahili", {"0020", "00020"}),
        ("french", {"0002", "00002"}),
        ("weri", {"0102", "10102"}),
        ("macedonian", {"20", "0200", "00200"}),
    ],
)
def test_stress_qi_is_the_weightless_part_of_stress(language, forms):
    short, full = tl.load("stress-qi:syllables=2-6"), tl.load("stress")
    assert forms <= set(short.language(language))
    assert {each.split()[1] for each in full.language(language)} == set(short.language(language))


def test_words_and_stresses_spell_the_forms():
    space = tl.load("stress:syllables=2-3")
    words = {}
    for form, word, stress in zip(space.forms, space.word_of, space.stress_of):
        syllables, digits = form.split()
        assert words.setdefault(word, syllables) == syllables
        assert "".join(map(str, stress)) == digits.ljust(3, "0")
    assert len(words) == 9 + 27


def test_colag_has_the_expected_sizes():
    space = tl.load("colag")
    sizes = {row["grammar"]: int(row["forms"]) for row in reference("computed-colag-sizes")}
    assert dict(zip(space.names, space.sizes)) == sizes
    assert (len(space.forms), space.licensed.nnz, len(set(space.language_of))) == (48_077, 2_422_795, 1_840)
    assert all(int(space.spell(grammar), 2) == int(name) for grammar, name in enumerate(space.names))


def test_colag_languages_look_like_their_namesakes():
    space = tl.load("colag")
    assert space.language("english") == space.language("99")
    examples = {
        "english": "Q O3[+WH] Aux S Verb P",
        "french": "DEC S Verb Never O1",
        "german": "DEC O1 Aux S Verb",
        "japanese": "Q O1[+WA] S[+WH] Verb Aux ka",
    }
    for language, form in examples.items():
        assert space.licenses(language, form)
    assert not space.licenses("english", examples["french"])


@pytest.mark.parametrize("name", ["v2", "stress-qi", "stress:syllables=2-4", "colag"])
def test_a_theory_derives_exactly_the_language(name):
    space = pickle.loads(pickle.dumps(tl.load(name)))
    for grammar in np.random.default_rng(1).choice(len(space), 5, replace=False):
        setting, language = space.settings[grammar], set(space.language(space.names[grammar]))
        derivations = list(space.theory.derivations(setting))
        assert {derivation.form for derivation in derivations} == language
        assert {form for form, _ in space.theory.structures(setting)} == language
        for derivation in derivations:
            [tree] = derivation.stages[-1].trees
            if space.word_of is None:
                said = [leaf for leaf in leaves(tree) if leaf not in ("t", "∅")]
                assert said == derivation.form.split()[name == "colag" :]
            else:
                assert ["(s)" in leaf for leaf in leaves(tree)] == [d != "0" for d in derivation.form.split()[-1]]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("stress:syllables=2-10", "at most 9"),
        ("stress-qi:syllables=2-999999999", "at most 30"),
        ("stress:syllables=1-3", "2 or more"),
        ("stress:syllables=5-3", "range such as"),
        ("stress:syllables=standard", "range such as"),
        ("stress:sylables=3", "Did you mean syllables"),
        ("v2:syllables=3", "no settings"),
    ],
)
def test_bad_settings_are_refused(spec, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.load(spec)


def test_a_space_is_built_once_and_named_by_its_spec():
    assert tl.load("stress-qi:syllables=2-9") is tl.load("stress-qi")
    assert tl.load("stress-qi:syllables=4").name == "stress-qi:syllables=4"


def test_small_spaces_need_no_compiler():
    script = "import sys, triggerlab as tl; tl.load('v2'), tl.load('stress-qi'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
