"""Drawing and scoring without listing, against enumeration, fractions and closed forms."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_theories import legal_settings, random_theory
from scipy.stats import chisquare

import triggerlab as tl
from triggerlab.analyses.speakers import RuleSpeaker, in_brackets, seeds_of
from triggerlab.grammars.theory.deriving.derivations import derivations_of
from triggerlab.grammars.theory.deriving.languages import language_of
from triggerlab.grammars.theory.lexicon import Speller, reader_of
from triggerlab.grammars.theory.probabilistic.drawing import Drawer
from triggerlab.grammars.theory.probabilistic.inside import Parser
from triggerlab.grammars.theory.reading.statements import read_theory

ATTACHMENT = """
probabilistic
parameter Post
NP -> N      ; weight 3
NP -> NP PP  ; reversed if Post
PP -> P NP   ; reversed if Post
"""
CLAUSE = tl.load("clause").theory.written.text + "\nprobabilistic\n"


def drawer_of(text, grammars=None):
    theory = read_theory(text, "test")
    chosen = grammars or legal_settings(theory)[:64]
    return Drawer(theory, chosen, list(map(str, chosen)))


def log2_chances(drawer, sentences, *, spelled=False):
    reader = reader_of(drawer.mcfg.theory, spelled=spelled)
    return Parser(drawer.equations, range(len(drawer.names)), drawer.names, reader).log2_chances(sentences)


def said(drawer, grammar, count, column="form"):
    speaker = RuleSpeaker(drawer, grammar, Speller(drawer.mcfg.theory.lexicon))
    return speaker.say(seeds_of(np.uint64(1), 0, count), [column])[column].to_list()


def assert_follows(sentences, chances):
    """By a chi-squared test, in which the rarest are pooled."""
    counts = Counter(sentences)
    assert counts.keys() <= chances.keys()
    expected = np.array([float(chance) * len(sentences) for chance in chances.values()])
    observed, rare = np.array([counts[form] for form in chances]), expected < 8
    if rare.any():
        expected, observed = (np.append(each[~rare], each[rare].sum()) for each in (expected, observed))
    assert len(expected) == 1 or chisquare(observed, expected).pvalue > 1e-5


def assert_agrees_with_listing(drawer, draws=20_000):
    languages = [language_of(drawer.mcfg.theory, setting) for setting in drawer.settings]
    forms = sorted({form for language in languages for form in language})
    expected = [[float(language.get(form, 0)) for language in languages] for form in forms]
    assert np.allclose(2 ** log2_chances(drawer, forms), expected, rtol=1e-10, atol=0)
    for grammar in {0, len(languages) - 1}:
        if languages[grammar]:
            assert_follows(said(drawer, grammar, draws), languages[grammar])
            mean = sum(
                chance * len([w for w in form.split() if w[0] not in "[∅"])
                for form, chance in languages[grammar].items()
            )
            assert drawer.mean_words(grammar) == pytest.approx(mean)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(["", "longest 4"]))
def test_random_theories_with_movement_and_silence(seed, bound):
    text = random_theory(seed, weights=True, silence=seed % 2)
    assert_agrees_with_listing(drawer_of(f"{text}\nprobabilistic\n{bound}"))


def test_agreement_barriers_and_successive_movement():
    named = [grammar.setting for grammar in read_theory(CLAUSE, "test").named]
    drawer = drawer_of(CLAUSE, named)
    assert_agrees_with_listing(drawer, 100_000)
    assert 2 ** log2_chances(drawer, ["O Aux[+sg] S[sg] V", "S[sg] V[+sg]"])[:, 3] == pytest.approx([1 / 48, 1 / 24])


def test_movement_in_an_infinite_theory():
    """Apart from its total, a short form's weight does not depend on the bound."""
    named = [grammar.setting for grammar in read_theory(CLAUSE, "test").named][2:4]
    free, bounded = (drawer_of(CLAUSE.replace("depth Embedded: 1", line), named) for line in ("", "longest 7"))
    assert_agrees_with_listing(bounded)
    language = language_of(bounded.mcfg.theory, named[1])
    chances = 2 ** log2_chances(free, list(language))[:, 1]
    assert chances / chances.sum() == pytest.approx(np.array(list(language.values()), float))
    drawn = [form if form in language else "longer" for form in said(free, 1, 50_000)]
    assert_follows(drawn, dict(zip(language, chances)) | {"longer": 1 - chances.sum()})


def test_any_order():
    text = "probabilistic\nparameter Free\nS -> <X> a (b) T ; any order if Free\nT -> c d>X | e>X T2\nT2 -> _ | f"
    assert_agrees_with_listing(drawer_of(text))


@pytest.mark.parametrize(
    ("bound", "chance"),
    [("", Fraction(27, 512)), ("longest 5", Fraction(27, 483)), ("depth NP: 3", Fraction(288, 5179))],
)
def test_attachment(bound, chance):
    assert 2 ** log2_chances(drawer_of(ATTACHMENT + bound), ["N P N P N"])[0] == pytest.approx(float(chance), rel=1e-12)


def catalan_log2(phrases, leaf):
    """Of a form of ATTACHMENT with so many PPs, before any division by the total."""
    trees = math.comb(2 * phrases, phrases) // (phrases + 1)
    return math.log2(trees) + phrases * math.log2(1 - leaf) + (phrases + 1) * math.log2(leaf)


def test_attachment_has_its_mean_and_entropy():
    drawer, forms = drawer_of(ATTACHMENT), ["N" + " P N" * phrases for phrases in range(60)]
    bits = log2_chances(drawer, forms)[:, 0]
    assert bits == pytest.approx([catalan_log2(phrases, 3 / 4) for phrases in range(60)])
    assert -(2**bits) @ bits == pytest.approx(1.30398, abs=5e-6)
    assert drawer.mean_words(0) == pytest.approx(2)
    assert_follows(said(drawer, 0, 50_000), dict(zip(forms, 2**bits / (2**bits).sum())))


def test_derivations_that_never_end_are_left_out():
    """With a chance of 1/4 for N, only 1/3 of them end, and those are as if it were 3/4."""
    drawer = drawer_of(ATTACHMENT.replace("weight 3", "weight 1/3"))
    assert 2 ** log2_chances(drawer, ["N P N P N"])[0] == pytest.approx(27 / 512)
    assert said(drawer, 0, 500) == said(drawer_of(ATTACHMENT), 0, 500)


def test_a_long_sentence_does_not_underflow():
    drawer = drawer_of("probabilistic\nparameter P\nS -> a S ; weight 1e-9\nS -> b\nlexicon a: 1000")
    [[bits, _]] = log2_chances(drawer, ["a7 " * 300 + "b"], spelled=True)
    assert bits == pytest.approx(300 * math.log2(1e-12) - 301 * math.log2(1 + 1e-9), rel=1e-12)


@pytest.mark.parametrize("bound", ["", "longest 3"])
def test_cycles_that_add_no_word(bound):
    """Each time round, S ends with chance 1/2, gains an `a` with 1/4, and is as it was with 1/4."""
    drawer = drawer_of(f"probabilistic\nparameter P\nS -> T | b\nT -> (a) S E\nE -> _ | {{c}} E\n{bound}")
    chances = {"a " * count + "b": 2 / 3 ** (count + 1) for count in range(3 if bound else 20)}
    chances = {form: chance / sum(chances.values()) for form, chance in chances.items()}
    assert 2 ** log2_chances(drawer, list(chances))[:, 0] == pytest.approx(list(chances.values()))
    assert_follows(said(drawer, 0, 20_000), chances)


def test_a_bound_that_few_derivations_meet():
    drawer = drawer_of("probabilistic\nparameter P\nS -> a S ; weight 1e12\nS -> b\nlongest 4")
    assert_follows(said(drawer, 0, 4000), {"a " * count + "b": 1 / 4 for count in range(4)})


def test_a_mean_length_that_is_not_finite_is_refused_for_drawing_alone():
    drawer = drawer_of(ATTACHMENT.replace("weight 3", "weight 1"))
    with pytest.raises(tl.TriggerlabError, match="no finite mean length"):
        said(drawer, 0, 1)
    assert 2 ** log2_chances(drawer, ["N P N"])[0] == pytest.approx(1 / 8, rel=1e-6)


def test_sums_that_do_not_converge_are_refused():
    """Each `a` has two ways to move, which count in full."""
    text = "probabilistic\nparameter P\nS -> (<X>) (<Y>) a S S ; weight 9\nS -> b\nmove a, S to X\nmove a, S to Y"
    with pytest.raises(tl.TriggerlabError, match="no finite sum"):
        said(drawer_of(text), 0, 1)


SPELLED = """
probabilistic
parameter Final
feature num: sg, pl
S -> N[num] V Agr[num] (N[sg]) ; reversed if Final
Agr[sg] -> [+s]
Agr[pl] -> _
lexicon N: dog, fish, bear ; zipf
lexicon N[sg]: dog, fish
lexicon V: fish, bear
"""


def test_spellings_with_marks_and_homonyms():
    nouns = {"sg": {"dog": 1 / 2, "fish": 1 / 2}, "pl": {"dog -pl": 6 / 11, "fish -pl": 3 / 11, "bear -pl": 2 / 11}}
    chances = {
        f"{noun} {verb}{' +s' * (number == 'sg')}{other}": chance / 4 * share
        for number in nouns
        for noun, chance in nouns[number].items()
        for verb in ("fish", "bear")
        for other, share in {"": 1 / 2, " dog": 1 / 4, " fish": 1 / 4}.items()
    }
    drawer = drawer_of(SPELLED, [(0,)])
    assert_follows(said(drawer, 0, 20_000, "sentence"), chances)
    assert 2 ** log2_chances(drawer, list(chances), spelled=True)[:, 0] == pytest.approx(list(chances.values()))
    wrong = ["dog -sg fish +s", "bear fish +s", "dog fish", "dog fish [+s]", "N[sg] V[+s]"]
    assert np.isneginf(log2_chances(drawer, wrong, spelled=True)).all()


def test_a_sentence_has_the_sum_over_the_forms_that_it_spells():
    drawer = drawer_of("probabilistic\nparameter P\nS -> A B | B B\nlexicon A: x, y\nlexicon B: x, y, z, w")
    assert 2 ** log2_chances(drawer, ["x z"], spelled=True)[0] == pytest.approx(1 / 16 + 1 / 32)


def test_a_tree_is_one_that_show_derives():
    german = read_theory(CLAUSE, "test").named[3].setting
    drawer = drawer_of(CLAUSE, [german])
    forms, trees = said(drawer, 0, 40), said(drawer, 0, 40, "tree")
    derivations = derivations_of(drawer.mcfg.theory, german, forms)
    assert set(zip(forms, trees)) <= {(each.form, in_brackets(each.stages[-1].trees)) for each in derivations}


def test_each_tree_of_an_ambiguous_form_has_its_chance():
    drawer = drawer_of(ATTACHMENT + "longest 5")
    trees = [tree for tree in said(drawer, 0, 20_000, "tree") if tree.count("PP") == 2]
    assert len(set(trees)) == 2
    assert_follows(trees, dict.fromkeys(trees, 1 / 2))
