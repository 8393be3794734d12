"""Every command works with the spaces and learners in the tables below. With any other, it works or names what does.

The large built-in spaces are slow, so they join in only with TRIGGERLAB_EVERY_SPACE=1.
"""

import os
import re
from itertools import product

import pytest
from running import run

from triggerlab.learning.catalogue import LEARNERS

FILES = {
    "one.csv": "p,form\n0,a\n",
    "apart.csv": "grammar,p,q,form\nA,0,0,a\nB,1,1,a\nB,1,1,b\n",
    "own.csv": "grammar;p;q;form;weight\nA;x;*;a;1\nB;y;0;a;0,5\nB;y;0;b;2\nC;y;1;c;1\nD;z;1;a;1\nD;z;1;c;0\n",
    "tableaux.txt": "\t\t\tNoCoda\tMax\tDep\npat\tpa\t1\t\t1\t\n\tpat\t\t1\t\t\n\tpata\t\t\t\t1\n",
    "large.theory": "\n".join(
        [
            f"parameter {', '.join(f'P{each}' for each in range(20))}",
            "parameter head: first, last, free ; if P0",
            "S -> s v ; reversed if head=last",
            *(f"S -> w{each} ; if P{each}" for each in range(20)),
            "grammar G: P0, P1",
        ]
    ),
}
METRICS = "WSP,FtNonfinal,Iambic,Parse,FootBin,WFL,WFR,Main-L,Main-R,AFL,AFR,Nonfinal"
TARGETS = {"v2": "L5", "one.csv": "0", "apart.csv": "A", "own.csv": "B", "tableaux.txt": "NoCoda,Max,Dep"}
TARGETS |= {"large.theory": "G"}  # too large to list
if os.environ.get("TRIGGERLAB_EVERY_SPACE"):
    TARGETS |= {"stress-qi": "7", "stress": "latin", "colag": "english", "ot-metrics": METRICS}

SAMPLED = "--target {target} --runs 4 --sentences 50 --seed 1"
ON_A_SPACE = {
    "show": "show {space}",
    "forms": "show {space} --forms --format csv",
    "derive": "show {space} --grammar {target} --derive",
    "triggers": "triggers {space}",
    "local": "triggers {space} --pairs --target {target}",
    "smoothness": "smoothness {space} --seed 1",
    "typology": "typology {space}",
    "rank": "rank {space}",
    "arguments": "rank {space} --arguments",
    "tableaux": "show {space} --tableaux --grammar {target}",
    "weigh": "weigh {space} --sigma 10",
    "hg": "typology {space} --model hg",
}
WITH_A_LEARNER = {
    "learnability": "learnability {space} --target {target}",
    "traps": "learnability {space} --target {target} --traps --start worst",
    "noisy": "learnability {space} --target {target} --pairs --vary noise=0,0.1 --after 20",
    "chain": "chain {space} --target {target} --input {target}@3",
    "repair": "repair {space} --target {target} --until 5",
    "compare": "compare {space} {space} --target {target}",
    "noise": "noise {space} --target {target} --noise 0 --noise 0.1 --runs 4 --after 20 --seed 1",
    "change": "change {space} --population {target} --generations 2 --runs 4 --after 20 --seed 1",
    "simulate": f"simulate {{space}} {SAMPLED}",
    "order": f"simulate {{space}} {SAMPLED} --order",
    "development": f"simulate {{space}} {SAMPLED} --development --input {{target}}@9",
    "trace": "trace {space} --target {target} --sentences 9 --seed 1",
    "corpus": "corpus tree.conllu --space {space}",
}

# What must work. A command must work with a learner on a space if both of their rows name it.
LISTED = "show forms triggers local smoothness typology"
EXACT = "learnability traps noisy chain repair compare"
SIMULATED = "noise change simulate order development trace"
SPACE_MUST = {
    "v2": f"{LISTED} derive {EXACT} {SIMULATED} corpus",
    "one.csv": f"{LISTED} learnability traps chain repair compare change simulate order development trace",  # no noise
    "apart.csv": f"{LISTED} {EXACT} {SIMULATED}",
    "own.csv": f"{LISTED} {EXACT} {SIMULATED}",
    "tableaux.txt": f"{LISTED} derive rank arguments tableaux weigh hg {EXACT} {SIMULATED}",
    "large.theory": "show derive triggers learnability traps repair noise simulate order development trace",
    "stress-qi": f"{LISTED} derive {SIMULATED}",
    "stress": "show derive triggers smoothness typology simulate development trace",
    "colag": "show forms derive triggers local smoothness typology simulate order development trace",
    "ot-metrics": "show smoothness tableaux simulate trace",
}
OF_CONSTRAINTS = "noise simulate development trace"
LEARNER_MUST = {
    "tla": f"{EXACT} {SIMULATED} corpus",
    "tla:memory=1": f"{EXACT} {SIMULATED} corpus",
    "tla:hypotheses=2": f"{EXACT} {SIMULATED} corpus",
    "tla:propose=parsing": f"{EXACT} {SIMULATED} corpus",
    "enumerative": f"{EXACT} {SIMULATED} corpus",
    "genetic": f"{EXACT} {SIMULATED} corpus",
    "variational": f"{SIMULATED} corpus",
    "expectation": f"{SIMULATED} corpus",
    "waiting": f"learnability noisy chain repair compare {SIMULATED} corpus",
    "bayes": f"{SIMULATED} corpus",
    "ndl": SIMULATED,
    "edcd": OF_CONSTRAINTS,
    "gla": OF_CONSTRAINTS,
    "hg": OF_CONSTRAINTS,
    "maxent": OF_CONSTRAINTS,
}
# The pairs that do not go together, and so need only be refused well.
MISMATCHES = {
    *product(set(TARGETS) - {"tableaux.txt", "ot-metrics"}, ["edcd", "gla", "hg", "maxent"]),
    *product(["ot-metrics"], ["enumerative", "variational", "expectation", "waiting", "bayes"]),
    *product(set(TARGETS) - {"colag"}, ["ndl"]),
    *product(["large.theory"], ["enumerative", "bayes"]),
}
# Past listing, only these have an exact verdict.
DECIDED_UNLISTED = ["tla", "tla:propose=parsing"]
SPECS = list(dict.fromkeys([*LEARNER_MUST, *LEARNERS]))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tree = "1\tI\tI\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tsee\tsee\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    for name, text in {**FILES, "tree.conllu": tree}.items():
        (tmp_path / name).write_text(text)


def check(template, space, *more, must_work):
    line = template.format(space=space, target=TARGETS[space])
    ran = run(line, *more)
    if ran.status == 0:
        assert ran.out.strip(), line
        assert not re.search(r"\b(nan|None|inf)\b", ran.out), f"{line}\n{ran.out}"
    else:
        assert not must_work, f"{line}: {ran.err}"
        assert (ran.status, ran.out) == (2, ""), line
        assert re.search(r"`\w+|--\w+|[Uu]se |Give |Try ", ran.err.splitlines()[-1]), f"{line}: {ran.err}"


def test_the_tables_name_only_real_commands():
    named = " ".join([*SPACE_MUST.values(), *LEARNER_MUST.values()]).split()
    assert set(named) == {*ON_A_SPACE, *WITH_A_LEARNER}


@pytest.mark.parametrize("space", TARGETS)
def test_commands_on_a_space(space):
    for name, template in ON_A_SPACE.items():
        check(template, space, must_work=name in SPACE_MUST[space].split())


@pytest.mark.parametrize("learner", SPECS)
@pytest.mark.parametrize("space", TARGETS)
def test_commands_with_a_learner(space, learner):
    required = set(SPACE_MUST[space].split()) & set(LEARNER_MUST.get(learner, "").split())
    if (space, learner) in MISMATCHES:
        required = set()
    if space == "large.theory" and learner not in DECIDED_UNLISTED:
        required -= set(EXACT.split())
    for name, template in WITH_A_LEARNER.items():
        check(template, space, "--learner", learner, must_work=name in required)
