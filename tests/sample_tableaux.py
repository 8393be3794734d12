"""Small ranking spaces, and Optimality Theory read straight from its definition."""

from itertools import permutations
from pathlib import Path

import numpy as np

import triggerlab as tl

TABLEAUX = Path(__file__).parent / "tableaux"
SYLLABLES = (
    "\t\t\tOnset\tNo Coda\tMax(C)\tDep(C)\n"
    "\t\t\tOns\tNoCoda\tMax\tDep\n"
    "o\tto\t2\t\t\t\t1\n"
    "\to\t\t1\n"
    "kop\tko\t1\t\t\t1\n"
    "\tkop\t\t\t1\n"
    "op\tto\t1\t\t\t1\t1\n"
    "\ttop\t\t\t1\t\t1\n"
    "\to\t\t1\t\t1\n"
    "\top\t0\t1\t1\n"
)


def from_marks(marks, frequencies=None, overt=None, fixed=()):
    """`marks` is {input: {candidate: violations}}, and the constraints are A, B, C..."""
    width = len(next(iter(next(iter(marks.values())).values())))
    names = [chr(65 + k) if width <= 26 else f"C{k}" for k in range(width)]
    constraints = {name: lambda word, said, k=k: marks[word][said][k] for k, name in enumerate(names)}
    rivals = {word: {said: (frequencies or {}).get((word, said), 0) for said in marks[word]} for word in marks}
    return tl.define_rankings("toy", constraints, rivals, overt=overt, fixed=fixed)


def random_marks(seed, width=None, words=None):
    """Candidates are called overt/structure. Some tie, and some sound alike."""
    rng = np.random.default_rng(seed)
    width = width or rng.integers(2, 6)
    return {
        f"w{word}": {
            f"{rng.choice(list('pqrs'))}/{k}": rng.integers(0, 3, width).tolist() for k in range(rng.integers(1, 8))
        }
        for word in range(words or rng.integers(1, 5))
    }


def overt(candidate):
    return candidate.partition("/")[0]


def optima(rivals, ranking):
    profiles = {said: [row[k] for k in ranking] for said, row in rivals.items()}
    best = min(profiles.values())
    return [said for said, profile in profiles.items() if profile == best]


def language(marks, ranking):
    return frozenset(f"{word} -> {overt(said)}" for word in marks for said in optima(marks[word], ranking))


def languages(marks):
    width = len(next(iter(marks["w0"].values())))
    return {ranking: language(marks, ranking) for ranking in permutations(range(width))}
