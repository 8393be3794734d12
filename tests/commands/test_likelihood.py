"""`corpus --likelihood`, against enumeration, closed forms and the frequencies of what `generate` draws."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import product
from pathlib import Path

import polars as pl
import pytest
from running import assert_fits_a_screen, run

import triggerlab as tl
from triggerlab.analyses import likelihood

# Each is a weight, a left side, a right side and a switch. "fish" is both a noun and a verb.
SWITCHED = [
    (1, "S", "NP VP", 1),
    (3, "VP", "V", None),
    (2, "VP", "V NP", 2),
    (1, "VP", "VP PP", 3),
    (6, "NP", "N", None),
    (1, "NP", "NP PP", 3),
    (1, "PP", "in NP", 2),
    (2, "N", "fish", None),
    (1, "N", "cod", None),
    (1, "V", "fish", None),
]
DROP = "parameter NS\nS -> N VP\nS -> VP ; if NS ; weight 3\nVP -> V (N)\n"
WORDS = "lexicon N: dog, fish ; zipf\nlexicon V: fish, swim\n"
IDLE = "".join(f"parameter P{number}\nillegal P{number} and NS\n" for number in range(21))  # too many to list
FILES = {
    "switched.gr": "".join("\t".join(str(cell) for cell in rule if cell) + "\n" for rule in SWITCHED),
    "drop.theory": DROP,
    "spelled.theory": DROP + WORDS,
    "weighted.csv": "grammar,P,form,weight\nA,0,a,3\nA,0,a b,1\nB,1,a,1\nB,1,a b,1\nB,1,c,2\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


def scores(heard, space):
    """By grammar, and then by form."""
    found = defaultdict(dict)
    table = tl.corpus(heard, space=space, likelihood=True, forms=True).table
    for grammar, form, log2_chance in table.select("grammar", "form", "log2_probability").rows():
        found[grammar][form] = log2_chance
    return found


def chances(heard, space):
    return {name: {form: 2**bits for form, bits in each.items()} for name, each in scores(heard, space).items()}


def enumerated(switches, most_words):
    """The chance of each short sentence of SWITCHED, from every derivation."""

    @cache
    def strings(symbol, words):
        rules = [rule for rule in SWITCHED if rule[1] == symbol]
        found = Counter({symbol: 1} if not rules and words == 1 else {})
        for weight, _, right, switch in rules:
            items = right.split()[:: -1 if switch and switches[switch - 1] == "1" else 1]
            for sizes in product(range(1, words + 1), repeat=len(items)):
                if sum(sizes) == words:
                    for parts in product(*(strings(*each).items() for each in zip(items, sizes))):
                        texts, shares = zip(*parts)
                        found[" ".join(texts)] += math.prod(shares) * weight / sum(rule[0] for rule in rules)
        return found

    return sum((strings("S", words) for words in range(1, most_words + 1)), Counter())


@pytest.mark.parametrize("at_once", [64, 3])
def test_an_infinite_theory_agrees_with_enumeration(at_once, monkeypatch):
    monkeypatch.setattr(likelihood, "GRAMMARS_AT_ONCE", at_once)
    monkeypatch.setattr(likelihood, "_SENTENCES_AT_ONCE", 10 * at_once)
    strings = [" ".join(each) for words in range(1, 6) for each in product(["fish", "cod", "in"], repeat=words)]
    found = chances(dict.fromkeys(strings, 1), "switched.gr")
    assert len(found) == 8
    for name, of_grammar in found.items():
        expected = enumerated(name, 5)
        assert of_grammar == pytest.approx({each: expected[each] for each in strings}, rel=1e-11, abs=0)


def test_the_last_of_64_grammars_is_scored_like_the_first():
    rules = [f"1\tS\tS{k}\n1\tS{k}\ta{k} b{k}\t{k}\n" for k in range(1, 8)]
    Path("seven.gr").write_text("".join(rules) + "1\tS\tS S\n")
    found = chances({"b1 a1 a7 b7": 1, "b6 a6": 1}, "seven.gr")
    assert len(found) == 128
    for name, each in found.items():
        assert each == pytest.approx({"b1 a1 a7 b7": (name[0] + name[6] == "10") / 512, "b6 a6": int(name[5]) / 8})


def test_bits_and_perplexity_are_over_what_a_grammar_licenses():
    table = tl.corpus({"a": 2, "a b": 1, "c": 1}, space="weighted.csv", likelihood=True).table
    bits = [2 * math.log2(4 / 3) + 2, 2 * 2 + 2 + 1]
    assert table["bits_per_sentence"].to_list() == pytest.approx([bits[0] / 3, bits[1] / 4])
    assert table["perplexity"].to_list() == pytest.approx([2 ** (bits[0] / 7), 2 ** (bits[1] / 9)])
    assert table.select("coverage", "best").rows() == [(0.75, False), (1, True)]


def test_a_superset_no_longer_ties_with_its_subset():
    heard = {"N V": 5, "N V N": 4}
    assert tl.corpus(heard, space="drop.theory").best["best"].to_list() == [["NS=no", "NS=yes"]]
    result = tl.corpus(heard, space="drop.theory", likelihood=True)
    assert result.table.select("bits_per_sentence", "best", "tied").rows() == [(1, True, False), (3, False, False)]
    assert "1 other grammar licenses as much" in result.verdict


def test_the_best_fits_of_a_theory_too_large_to_list_are_compared():
    parameters = [f"P{number}" for number in range(21)]
    rules = "".join(f"T -> x{name} ; if {name}\n" for name in parameters)
    Path("large.theory").write_text(f"parameter {', '.join(parameters)}\nS -> T | a\n{rules}")
    heard = dict.fromkeys(["a", *(f"x{name}" for name in parameters[2:])], 2)
    assert tl.corpus(heard, space="large.theory").verdict.startswith("4 grammars tie")
    result = tl.corpus(heard, space="large.theory", likelihood=True)
    assert sorted(2 ** result.table["bits_per_sentence"]) == pytest.approx([20, 21, 21, 22])
    assert result.table.filter("best")["bits_per_sentence"].to_list() == [pytest.approx(math.log2(20))]
    assert "3 other grammars license as much" in result.verdict
    assert {"P0=no", "P1=no"} <= set(result.best["agreed"][0])
    assert "too many to compare by likelihood" in tl.corpus({"a": 1}, space="large.theory", likelihood=True).verdict


@pytest.mark.parametrize("more", ["", "probabilistic\n"])
@pytest.mark.parametrize("idle", ["", IDLE], ids=["listed", "diagrams"])
def test_a_sentence_has_the_sum_over_its_forms_and_their_spellings(more, idle):
    """With NS, a sentence is N V or N V N with chance 1/8 each, and V or V N with 3/8."""
    Path("any.theory").write_text(DROP + WORDS + more + idle + "grammar italian: NS\n")
    assert tl.load("any.theory").can_be_listed == (not idle)
    expected = {"fish fish": 1 / 6 * (1 / 8 + 3 / 8), "dog swim dog": 2 / 9 / 8, "swim": 3 / 16, "dog": 0, "cat": 0}
    found = chances(dict.fromkeys(expected, 1), "any.theory")
    assert found["italian" if idle else "NS=yes"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("space", "grammar"),
    [
        ("v2", "L5"),
        ("weighted.csv", "A"),
        ("spelled.theory", "NS=yes"),
        ("switched.gr", "101"),
        ("forty", "english"),
        ("ot-metrics:syllables=3", None),
    ],
)
def test_what_is_drawn_has_the_chance_that_is_scored(space, grammar):
    grammar = grammar or ">>".join(tl.load(space).constraints)
    tl.generate(space, grammar=grammar, sentences=40_000, seed=1, output="text.txt")
    counts = Counter(Path("text.txt").read_text(encoding="utf-8").splitlines())
    found = chances(dict(counts.most_common(60)), space)
    for sentence, chance in (found.get(grammar) or next(iter(found.values()))).items():
        assert abs(counts[sentence] - 40_000 * chance) < 4.5 * math.sqrt(40_000 * chance)


@pytest.mark.parametrize("ending", ["txt", "csv", "jsonl", "parquet"])
def test_every_file_that_generate_writes_is_read_back(ending):
    drawn = tl.generate("spelled.theory", grammar="NS=no", sentences=200, seed=1, output=f"text.{ending}").table
    spelling = {"dog": 2 / 3, "fish": 1 / 3}
    bits = [2 - sum(math.log2(spelling[noun]) for noun in each.split()[::2]) for each in drawn["sentence"]]
    best = tl.corpus(f"text.{ending}", space="spelled.theory", likelihood=True).best.row(0, named=True)
    assert (best["sentences"], best["best"]) == (200, ["NS=no"])
    assert best["bits_per_sentence"] == pytest.approx(sum(bits) / 200)


@pytest.mark.parametrize("text", ["count\ndogs count\n", "form\ndogs form\nform\n"])
def test_a_sentence_of_one_word_is_not_taken_for_a_heading(text):
    space = tl.theory("parameter NS\nS -> N V\nS -> V ; if NS\nlexicon N: dogs\nlexicon V: count, form")
    Path("text.txt").write_text(text)
    assert dict(tl.corpus("text.txt", space=space).forms["form", "weight"].rows()) == Counter(text.splitlines())


def test_forms_are_not_taken_for_spellings():
    assert scores({"N V": 1}, "spelled.theory") == {"NS=no": {"N V": -1}, "NS=yes": {"N V": -3}}


def test_a_file_of_pairs_gives_its_good_sentences():
    pairs = tl.generate("switched.gr", grammar="010", pairs=True, sentences=20, seed=1, output="pairs.jsonl").table
    assert scores("pairs.jsonl", "switched.gr")["010"].keys() == set(pairs["sentence_good"])
    assert min(chances(dict.fromkeys(pairs["sentence_good"], 1), "switched.gr")["010"].values()) > 0
    assert max(chances(dict.fromkeys(pairs["sentence_bad"], 1), "switched.gr")["010"].values()) == 0


@pytest.mark.parametrize("space", ["switched.gr", "spelled.theory"])
def test_unknown_words_and_unlicensed_sentences_are_counted_and_shown(space):
    unlicensed = "cod cod" if space == "switched.gr" else "dog dog"
    Path("clean.txt").write_text("fish fish\n" * 7)
    Path("text.txt").write_text("fish fish\n" * 7 + "fish fish zebra\n" * 2 + f"{unlicensed}\n")
    clean, result = (tl.corpus(name, space=space, likelihood=True) for name in ("clean.txt", "text.txt"))
    assert result.best["coverage"].item() == 0.7
    assert result.best["bits_per_sentence"].item() == clean.best["bits_per_sentence"].item()
    assert f"licenses ‘fish fish zebra’ (20%) or ‘{unlicensed}’ (10%)" in result.verdict
    assert "2 sentences have an unknown word: ‘zebra’" in result.verdict
    assert "leaving out the 3 sentences" in result.verdict
    rows = run(f"corpus text.txt --space {space} --likelihood --forms --format csv").rows
    assert {row["log2_probability"] for row in rows if row["form"] != "fish fish"} == {"-inf"}
    for options in ("", "--forms", "clean.txt"):
        assert_fits_a_screen(run(f"corpus text.txt {options} --space {space} --likelihood").out)


def test_a_word_that_lacks_its_mark_is_not_unknown():
    Path("marked.theory").write_text("parameter P\nfeature num: sg, pl\nS -> N[num] V ; reversed if P\nlexicon N: dog")
    heard = {"dog -sg V": 1, "dog V": 1, "V -pl dog": 1, "zebra -pl V": 1}
    verdict = tl.corpus(heard, space="marked.theory", likelihood=True).verdict
    assert "1 sentence has an unknown word: ‘zebra’." in verdict


def test_a_grammar_that_licenses_nothing_has_no_figure():
    table = tl.corpus({"V": 1}, space="drop.theory", likelihood=True).table
    assert table.filter(pl.col("coverage") == 0).select("bits_per_sentence", "perplexity").rows() == [(None, None)]


@pytest.mark.parametrize("lines", ["probabilistic", "probabilistic\nlongest 50", "longest 50"])
def test_a_long_sentence_does_not_underflow(lines):
    Path("rare.theory").write_text(f"parameter P\nS -> a S ; weight 1e-9\nS -> b\nS -> c ; if P\ngrammar g\n{lines}")
    sentence = "a " * 45 + "b"
    found = sorted(each[sentence] for each in scores({sentence: 1}, "rare.theory").values())
    halvings = 46 if "probabilistic" in lines else 1  # with P, c competes at every step, or else just doubles the forms
    assert found == pytest.approx([45 * math.log2(1e-9) - halvings, 45 * math.log2(1e-9)])


def test_a_sentence_past_the_limit_is_refused_before_any_is_parsed(monkeypatch):
    Path("chain.theory").write_text("probabilistic\nparameter P\nS -> a T\nT -> b | c T\ngrammar g")
    longest = "a " + "c " * 998 + "b"
    assert scores({longest: 1}, "chain.theory")["g"][longest] == pytest.approx(-999)
    monkeypatch.delattr(likelihood.Parser, "log2_chances")
    with pytest.raises(tl.TriggerlabError, match="has 1,001 tokens, and at most 1,000"):
        scores({"a b": 1, f"{longest} b": 1}, "chain.theory")


@pytest.mark.parametrize(
    ("text", "space", "message"),
    [
        ("a b", "endless.theory", "`probabilistic`"),
        ("fish fish .", "switched.gr", "unknown word: ‘.’"),
        ("\n \n", "switched.gr", "is empty"),
    ],
)
def test_mistakes(text, space, message):
    Path("endless.theory").write_text("parameter P\nS -> a S | b ; reversed if P")
    Path("text.txt").write_text(text)
    ran = run(f"corpus text.txt --space {space} --likelihood")
    assert ran.status == 2
    assert message in " ".join(ran.err.split())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_plain_text_as_people_save_it(encoding):
    Path("text.txt").write_bytes("N  V\r\n\r\n N\u00a0V \r\nV\t\r\nN V N".encode(encoding))
    assert dict(tl.corpus("text.txt", space="drop.theory").forms["form", "weight"].rows()) == {
        "N V": 2,
        "V": 1,
        "N V N": 1,
    }
