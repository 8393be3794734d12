"""Every command on a small, a usual and a ten-times input: from a shell, and from Python once it is warm.

Name commands as arguments to time only those.
"""

import json
import random
import subprocess
import sys
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

from measure import command_cost, report

# Each job is the function's arguments, then its options. The first word of its name is the command.
TABLEAUX = ["10.txt", "1000.txt", "10000.txt"]
RUNS = (100, 1_000, 10_000)
ENGLISH = {"target": "english", "seed": 1}
SPACES = ["v2", "300k.csv", "3m.csv"]
ONE = [{"target": "L5"}, {"target": "g5"}, {"target": "g5"}]
JOBS = {
    "spaces": [([], {})],
    "learners": [([], {})],
    "reproduce": [([], {})],
    **{name: [([space], {}) for space in SPACES] for name in ("show", "triggers", "smoothness", "typology")},
    "learnability": [([space], {}) for space in SPACES],
    **{name: [([space], one) for space, one in zip(SPACES, ONE)] for name in ("chain", "repair", "noise")},
    "compare": [([space, space], one) for space, one in zip(SPACES, ONE)],
    "change": [([space], {"population": one["target"]}) for space, one in zip(SPACES, ONE)],
    "report": [([space], {**one, "seed": 1, "output": "page.html"}) for space, one in zip(SPACES, ONE)],
    "simulate": [(["colag"], {"target": "english", "runs": runs, "seed": 1}) for runs in (10**3, 10**6, 10**7)],
    "trace": [(["v2"], {"target": "L5", "noise": 0.1, "sentences": n, "seed": 1}) for n in (100, 10**4, 10**5)],
    "corpus": [([f"{size}.conllu"], {}) for size in (100, 10_000, 100_000)],
    "rank": [([file], {}) for file in TABLEAUX],
    "rank --arguments": [([file], {"arguments": True}) for file in TABLEAUX],
    "weigh": [([file], {"sigma": 10}) for file in TABLEAUX],
    "weigh --model hg": [([file], {"model": "hg"}) for file in TABLEAUX],
    "show --tableaux": [([file], {"tableaux": True}) for file in TABLEAUX[:2]],
    "learnability --vary": [([space], {**one, "vary": "noise=0,0.01,0.1"}) for space, one in zip(SPACES, ONE)],
    "simulate --order": [(["colag"], {**ENGLISH, "order": True, "runs": runs}) for runs in RUNS],
    "simulate --development": [(["colag"], {**ENGLISH, "development": True, "runs": runs}) for runs in RUNS],
    **{
        f"simulate {learner}": [(["colag"], {**ENGLISH, "learner": learner, "runs": runs}) for runs in RUNS]
        for learner in ("waiting", "bayes", "tla:propose=nearest")
    },
    "simulate forty": [(["forty"], {**ENGLISH, "runs": runs}) for runs in RUNS],
}

WARM = """
import json, sys, time
import triggerlab as tl
name, arguments, options = json.loads(sys.argv[1])
times = []
for _ in range(2):
    began = time.perf_counter()
    repr(getattr(tl, name)(*arguments, **options))
    times.append(time.perf_counter() - began)
print(min(times))
"""


def write_space(path, sizes, rng):
    """About 1,000 forms a grammar. Each form needs three parameter values, so neighbours share most."""
    settings = list(product(*map(range, sizes)))
    with path.open("w") as file:
        file.write(f"grammar,{','.join(f'P{k}' for k in range(len(sizes)))},form\n")
        needs = [rng.sample(range(len(sizes)), 3) for _ in range(1_000)]
        for number, setting in enumerate(settings):
            start = f"g{number},{','.join(map(str, setting))}"
            file.writelines(f"{start},f{k} {setting[a]}{setting[b]}{setting[c]}\n" for k, (a, b, c) in enumerate(needs))


def write_treebank(path, sentences, rng):
    with path.open("w") as file:
        for _ in range(sentences):
            words = ["advmod"] * rng.randrange(2) + ["nsubj", "root"] + ["obj"] * rng.randrange(2) + ["obl"] * 8
            verb = words.index("root") + 1
            for number, relation in enumerate(words, 1):
                kind, head = ("VERB", 0) if number == verb else ("NOUN", verb)
                file.write(f"{number}\tw\tw\t{kind}\t_\t_\t{head}\t{relation}\t_\t_\n")
            file.write("\n")


def write_tableaux(path, inputs, rng):
    with path.open("w") as file:
        file.write("\t\t\t" + "\t".join(f"C{k}" for k in range(12)) + "\n")
        for word in range(inputs):
            candidates = sorted([rng.randrange(3) for _ in range(12)] for _ in range(10))
            for number, marks in enumerate(candidates):
                file.write(
                    "\t".join([f"w{word}" * (not number), f"c{number}", "1" * (not number), *map(str, marks)]) + "\n"
                )


def write_inputs():
    rng = random.Random(2)
    write_space(Path("300k.csv"), [5, 2, 2, 2, 2, 2, 2], rng)
    write_space(Path("3m.csv"), [5, 5, 2, 2, 2, 2, 2, 2, 2], rng)
    for size in (100, 10_000, 100_000):
        write_treebank(Path(f"{size}.conllu"), size, rng)
    for size in (10, 1_000, 10_000):
        write_tableaux(Path(f"{size}.txt"), size, rng)


def measured(name, arguments, options):
    warm = subprocess.run(
        [sys.executable, "-c", WARM, json.dumps([name, arguments, options])], stdout=subprocess.PIPE, check=True
    )
    words = [f"--{option}" if value is True else f"--{option}={value}" for option, value in options.items()]
    cost = command_cost(name, *arguments, *words, repeats=1 if float(warm.stdout) > 1 else 2)
    return f"{cost.seconds:.1f} / {float(warm.stdout):.2f} / {cost.megabytes:.0f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        rows = [
            {
                "command": name,
                **{size: measured(name.split()[0], *job) for size, job in zip(("small", "usual", "ten times"), jobs)},
            }
            for name, jobs in JOBS.items()
            if name in sys.argv[1:] or not sys.argv[1:]
        ]
    report("Seconds from a shell / seconds in warm Python / peak MB", rows)
