"""Writing and scoring corpora, in CPU time, beside White and Cotterell's two scripts and NLTK's inside parser.

Give the folder that has their `base-grammar.gr`, `sample_sentences.py` and `permute_sentences.py`, which are in
github.com/rycolab/artificial-languages. Without it, a small grammar of ours is used, and their scripts are left out.
"""

import math
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import process_cost, report

SENTENCES = 20_000
PEER_SENTENCES = 100
PEER_WORDS = 12  # NLTK builds every tree, so it takes minutes for some longer sentences

RULES = [
    *("1\tS\tNP VP\t1", "4\tVP\tV", "4\tVP\tNP V\t2", "2\tVP\tCP V\t2", "1\tCP\tS C\t3", "1\tPP\tNP P\t4"),
    *("6\tNP\tN", "1\tNP\tPP NP\t4", "3\tNP\tA N\t5", "1\tNP\tVP R N\t6", "1\tC\tthat", "1\tR\twho"),
    *(f"1\t{kind}\t{kind.lower()}{number}" for kind in "NVAP" for number in range(200)),
]


def script_cost(*words: object) -> tuple[float, int]:
    """The CPU seconds of a Python process, and its peak megabytes."""
    seconds, megabytes = process_cost([sys.executable, *map(str, words)], repeats=1, cpu=True)
    return seconds, round(megabytes)


def generating_cost(grammar: Path, which: str, sentences: int, output: Path) -> tuple[float, int]:
    options = "--grammar", which, "--sentences", sentences, "--seed", 1, "-o", output
    return script_cost("-m", "triggerlab", "generate", grammar, *options)


def call_cost(job: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The least CPU seconds of several calls, and the result."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        result = job()
        times.append(time.process_time() - began)
    return min(times), result


def writing(grammar: Path, scripts: Path | None, folder: Path) -> None:
    seconds, megabytes = min(generating_cost(grammar, "all", SENTENCES, folder / "ours") for _ in range(3))
    row: dict[str, object] = {"CPU seconds": seconds, "MB": megabytes}
    if scripts:
        sampling = script_cost(scripts / "sample_sentences.py", "-g", grammar, "-n", SENTENCES, "-O", folder, "-b", 1)
        sampled = folder / f"sample_{grammar.stem}.txt"
        permuting = script_cost(scripts / "permute_sentences.py", "-s", sampled, "-O", folder / "theirs")
        peer = sampling[0] + permuting[0]
        row |= {"their seconds": peer, "their MB": max(sampling[1], permuting[1]), "speed-up": peer / seconds}
    report(f"Writing {SENTENCES:,} sentences of all 64 languages, start-up included (target: 10 times as fast)", [row])


def streaming(grammar: Path, folder: Path) -> None:
    rows = []
    for sentences in (10**5, 10**6, 10**7):
        seconds, megabytes = generating_cost(grammar, "000000", sentences, output := folder / "long.txt")
        written = output.stat().st_size // 2**20
        rows.append({"sentences": sentences, "CPU seconds": seconds, "MB": megabytes, "MB written": written})
    report("Writing one language (target: memory does not grow)", rows)


def nltk_scorer(rules: list[list[str]]) -> Callable[[str], float]:
    """It gives log2 of a sentence's chance, with every switch at 0."""
    import nltk

    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for weight, left, right in rules:
        weights[left][right] += float(weight)
    productions = [
        nltk.ProbabilisticProduction(
            nltk.Nonterminal(left),
            [nltk.Nonterminal(symbol) if symbol in weights else symbol for symbol in right.split()],
            prob=weight / sum(rights.values()),
        )
        for left, rights in weights.items()
        for right, weight in rights.items()
    ]
    parser = nltk.InsideChartParser(nltk.PCFG(nltk.Nonterminal(rules[0][1]), productions))
    return lambda sentence: math.log2(sum(tree.prob() for tree in parser.parse(sentence.split())))


def scoring(grammar: Path, folder: Path) -> None:
    import triggerlab as tl

    rules = [line.split("\t")[:3] for line in grammar.read_text().splitlines() if line.strip()]
    (single := folder / "single.gr").write_text("\n".join(map("\t".join, rules)))
    text = Counter((folder / "ours" / "000000.txt").read_text().splitlines())
    short = {sentence: 1 for sentence in text if sentence.count(" ") < PEER_WORDS}
    sample, score = list(short)[:PEER_SENTENCES], nltk_scorer(rules)
    peer, theirs = call_cost(lambda: list(map(score, sample)), repeats=1)

    rows = []
    for name, heard in {f"up to {PEER_WORDS} words": short, "any length": text}.items():
        options = {"file": heard, "likelihood": True, "forms": True}
        one, result = call_cost(lambda options=options: tl.corpus(space=single, **options))
        every, _ = call_cost(lambda options=options: tl.corpus(space=grammar, **options))
        ours = dict(result.table.select("form", "log2_probability").rows())
        row = {"sentences": name, "count": len(heard), "one grammar, CPU seconds": one, "all 64": every}
        row["all / one"] = every / one
        if heard is short:
            row["NLTK, seconds a sentence"] = peer / len(sample)
            row["speed-up"] = peer / len(sample) / (one / len(heard))
            row["largest difference"] = max(abs(ours[sentence] - bits) for sentence, bits in zip(sample, theirs))
        rows.append(row)
    report("Scoring, from the grammar's file (targets: 100 times as fast, and all 64 for little more than one)", rows)


def main() -> None:
    scripts = Path(sys.argv[1]) if sys.argv[1:] else None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        grammar = (scripts or folder) / "base-grammar.gr"
        if not scripts:
            grammar.write_text("\n".join(RULES))
        writing(grammar, scripts, folder)
        streaming(grammar, folder)
        scoring(grammar, folder)


if __name__ == "__main__":
    main()
