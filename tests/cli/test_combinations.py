"""Every command with every kind of space and learner either works, or refuses and names what does.

The large built-in spaces are slow, so they join in only with TRIGGERLAB_EVERY_SPACE=1.
"""

import os
import re

import pytest
from running import run

from triggerlab.learners.catalogue import LEARNERS

FILES = {
    "one.csv": "p,form\n0,a\n",
    "apart.csv": "grammar,p,q,form\nA,0,0,a\nB,1,1,a\nB,1,1,b\n",
    "own.csv": "grammar;p;q;form;weight\nA;x;*;a;1\nB;y;0;a;0,5\nB;y;0;b;2\nC;y;1;c;1\nD;z;1;a;1\nD;z;1;c;0\n",
    "tableaux.txt": "\t\t\tNoCoda\tMax\tDep\npat\tpa\t1\t\t1\t\n\tpat\t\t1\t\t\n\tpata\t\t\t\t1\n",
}
METRICS = "WSP,FtNonfinal,Iambic,Parse,FootBin,WFL,WFR,Main-L,Main-R,AFL,AFR,Nonfinal"
TARGETS = {"v2": "L5", "one.csv": "0", "apart.csv": "A", "own.csv": "B", "tableaux.txt": "NoCoda,Max,Dep"}
if os.environ.get("TRIGGERLAB_EVERY_SPACE"):
    TARGETS |= {"stress-qi": "7", "stress": "latin", "colag": "english", "ot-metrics": METRICS}

ON_A_SPACE = [
    "show {space}",
    "show {space} --forms --format csv",
    "show {space} --grammar {target} --derive",
    "triggers {space}",
    "triggers {space} --pairs --target {target}",
    "smoothness {space} --seed 1",
    "typology {space}",
    "rank {space}",
]
WITH_A_LEARNER = [
    "learnability {space} --target {target}",
    "learnability {space} --target {target} --traps --start worst",
    "learnability {space} --target {target} --pairs --noise 0.1 --after 20",
    "chain {space} --target {target}",
    "repair {space} --target {target} --until 5",
    "compare {space} {space} --target {target}",
    "noise {space} --target {target} --noise 0 --noise 0.1 --runs 4 --after 20 --seed 1",
    "change {space} --population {target} --generations 2 --runs 4 --after 20 --seed 1",
    "simulate {space} --target {target} --runs 4 --sentences 50 --seed 1",
    "trace {space} --target {target} --sentences 9 --seed 1",
    "corpus tree.conllu --space {space}",
]
SPECS = [*LEARNERS, "tla:memory=1", "tla:hypotheses=2", "tla:propose=parsing"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tree = "1\tI\tI\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tsee\tsee\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    for name, text in {**FILES, "tree.conllu": tree}.items():
        (tmp_path / name).write_text(text)


def check(template, space, *more):
    line = template.format(space=space, target=TARGETS[space])
    ran = run(line, *more)
    if ran.status == 0:
        assert ran.out.strip(), line
        assert not re.search(r"\b(nan|None|inf)\b", ran.out), f"{line}\n{ran.out}"
    else:
        assert (ran.status, ran.out) == (2, ""), line
        assert re.search(r"`\w+|--\w+|[Uu]se |Give |Try ", ran.err.splitlines()[-1]), f"{line}: {ran.err}"
    return ran.status == 0


@pytest.mark.parametrize("space", TARGETS)
def test_commands_on_a_space(space):
    assert sum(check(template, space) for template in ON_A_SPACE) >= 2


@pytest.mark.parametrize("learner", SPECS)
@pytest.mark.parametrize("space", TARGETS)
def test_commands_with_a_learner(space, learner):
    worked = [check(template, space, "--learner", learner) for template in WITH_A_LEARNER]
    needs_rankings, has_rankings = learner in ("edcd", "gla"), space in ("tableaux.txt", "ot-metrics")
    assert any(worked) or needs_rankings != has_rankings or "parsing" in learner
