"""Each command and each kind of learner, on theories that use all of the notation: listed, too large, or infinite."""

from pathlib import Path

import pytest
from running import run

from triggerlab.support.kernels import Kernel

INFINITE = """probabilistic
parameter Any                ; default no
parameter All  ; if Any      ; default yes
parameter V2
define Final: Any and All
feature num: sg, pl
Root    -> <C if V2> TP | Q <Wh> TP
TP      -> S[num] VP[num]
VP[num] -> V[num] (Object)   ; reversed if Final ; any order if All=no
VP[num] -> V[num] CP         ; weight 1/4
Object  -> O | What>Wh
CP      -> (<Wh>) That TP
move V to C
move <Wh> to Wh
barrier CP
lexicon V: see, say ; zipf
grammar G: Any, V2
judgement G: V[sg] S[sg] O
"""
LISTED = f"{INFINITE}depth CP: 1\n"
LARGE = LISTED + "".join(f"parameter P{n}\nRoot -> w{n} ; if P{n}\n" for n in range(20))
TREE = "1\tI\tI\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tsee\tsee\tVERB\t_\t_\t0\troot\t_\t_\n\n"

FEW = "--runs 2 --seed 1"
NEED_ONLY_PARSES = [
    "show",
    "show --sites",
    "show --judgements",
    "show --grammar G --form 'V[sg] S[sg] O' --format latex",
    "generate --grammar G --sentences 3 --trees --seed 1",
    "corpus heard.txt --space",
    "corpus tree.conllu --space",
    "learnability --input heard.txt --seed 1",
]
NEED_WHOLE_LANGUAGES = [
    "show --grammar G --derive",
    "triggers --target G",
    "smoothness --samples 100 --seed 1",
    f"learnability --target G --start defaults {FEW}",
    "repair --target G",
    "compare my.theory --target G",
    f"noise --target G --noise 0 --noise 0.1 --after 5 {FEW}",
    f"change --population G --generations 2 --after 5 {FEW}",
    f"simulate --target G --without CP --order --sentences 5 {FEW}",
    f"report --target G --sentences 5 -o my.html {FEW}",
]
NEED_A_LIST = [
    "typology",
    "chain --target G",
    "triggers --target G --pairs",
    "learnability --target G --exact",
    "learnability --target G --noise 0.1 --after 5",
]
LEARNERS = ["tla", "tla:memory=1", "genetic", "variational", "expectation", "waiting"]
LEARNERS_OF_A_LIST = ["enumerative", "bayes"]


@pytest.fixture(params=[LISTED, LARGE, INFINITE], ids=["listed", "large", "infinite"])
def theory(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps: kernel.plain)  # too little work to repay compiling
    for name, text in {"my.theory": request.param, "heard.txt": "V[sg] S[sg] O\n", "tree.conllu": TREE}.items():
        Path(name).write_text(text, encoding="utf-8")
    return request.param


def check(line, refusal):
    ran = run(line, "my.theory")
    assert ran.status == (2 if refusal else 0), f"{line}: {ran.err}"
    assert refusal in ran.err if refusal else ran.out.strip() or Path("my.html").exists(), f"{line}: {ran.err}"


def test_a_command_answers_or_gives_the_true_reason(theory):
    cycle = "CP can contain itself (CP -> TP -> VP -> CP, on lines 8, 10 and 12). To bound them, add `depth CP: 2`"
    for line in NEED_ONLY_PARSES:
        check(line, "")
    for line in NEED_WHOLE_LANGUAGES:
        check(line, cycle if theory == INFINITE else "")
    for line in NEED_A_LIST:
        check(line, {LISTED: "", LARGE: "my.theory", INFINITE: cycle}[theory])


def test_a_learner_runs_or_gives_the_true_reason(theory):
    heard = "--input heard.txt" if theory == INFINITE else "--target G"
    refusal = {LISTED: "", LARGE: "is too large", INFINITE: "has infinite languages"}[theory]
    for learner in LEARNERS + LEARNERS_OF_A_LIST:
        for command in "simulate --runs 2", "trace":
            line = f"{command} {heard} --learner {learner} --start defaults --sentences 5 --seed 1"
            check(line, refusal if learner in LEARNERS_OF_A_LIST else "")
