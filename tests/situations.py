"""Small situations of every kind, in which learners are held to their rules."""

from functools import cache

import numpy as np
from sample_spaces import syllable_rankings
from scipy.special import bdtr, bdtrc

import triggerlab as tl
from triggerlab.core.environment import Input
from triggerlab.grammars.kinds import as_listed, scenario_type
from triggerlab.grammars.theory.loading import theory_space, unlisted_space


@cache
def awkward():
    """Three values, a suspended parameter, two illegal settings, a subset, and two grammars with one language."""
    languages = {"x0*": "ab", "y0*": "bc", "z0*": "cde", "x1+": "abc", "x1-": "de", "y1+": "ab", "z1-": "ae"}

    def spelled(setting):
        return setting["a"] + setting["b"] + ("*" if setting["b"] == "0" else setting["c"])

    return tl.define_space(
        "awkward",
        {"a": ["x", "y", "z"], "b": ["0", "1"], "c": ["+", "-"]},
        lambda setting: {form: 1 + place for place, form in enumerate(languages[spelled(setting)])},
        legal=lambda setting: setting["b"] == "0" or spelled(setting) in languages,
        suspended=lambda setting: ["c"] * (setting["b"] == "0"),
    )


@cache
def with_illegal_settings():
    """Binary parameters, none suspended. Each setting has a form of its own, and one for each value 1."""
    return tl.define_space(
        "illegal",
        {name: [0, 1] for name in "abcd"},
        lambda setting: [str(list(setting.values())), *(name for name, value in setting.items() if value)],
        legal=lambda setting: (setting["a"] or not setting["c"]) and (setting["b"] or not setting["d"]),
    )


@cache
def rankings():
    return syllable_rankings()


# Three values, an illegal setting, and a parameter whose change may bring two others into play.
THEORY = """
parameter Order: left, right, free
parameter Topic, Drop
parameter Marked ; if Topic
parameter Doubled ; if Marked
illegal Drop and Order=free
S -> s v ; if not Order=right
S -> v s ; if not Order=left
S -> v ; if Drop
S -> o s v ; if Topic and not Marked and Order=left
S -> o wa s v ; reversed if Order=right ; if Marked ; weight 3
S -> o wa it v ; if Doubled and Drop
"""
# Binary. Idle parameters put the others into different blocks of the lanes, and different passes of the jumps.
WIDE_THEORY = """
parameter A, B
parameter C ; if A
parameter IDLE
parameter D, E
illegal E and not B
illegal D and C
S -> x y ; reversed if A
S -> x z ; reversed if C ; if B ; weight 2
S -> d ; if D
S -> e y ; reversed if E
"""


@cache
def unlisted_theory():
    return unlisted_space(theory_space(THEORY, "small").theory, "small")


@cache
def wide_theory(idle):
    return theory_space(WIDE_THEORY.replace("IDLE", ", ".join(f"I{number}" for number in range(idle))), "wide")


SITUATIONS = {
    "v2": lambda: {"space": tl.load("v2"), "target": "L5"},
    "awkward": lambda: {"space": awkward(), "target": "x0*", "start": "others"},
    "superset": lambda: {"space": awkward(), "target": "y0*", "success": "superset", "start": "b=1"},
    "noisy": lambda: {"space": awkward(), "target": "z0*", "noise": 0.25, "start": "farthest"},
    "input": lambda: {"space": awkward(), "target": None, "input": Input({"a": 3, "e": 2, "d": 1, "unheard of": 1})},
    "illegal": lambda: {"space": with_illegal_settings(), "target": "a=1,b=1,c=0,d=1"},
    "rankings": lambda: {"space": as_listed(rankings()), "target": "NoCluster,Max,NoCoda"},
}


PLACES = {
    **SITUATIONS,
    "changing": lambda: {
        "space": tl.load("v2"),
        "target": "L5",
        "input": Input({"V S": 2, "V O S": 1}),
        "later": ((4, Input({"Adv S V": 1})), (12, Input({"S V": 1, "S V O": 3, "O V S": 2}))),
    },
    "unlisted rankings": lambda: {"space": rankings(), "target": "NoCluster,Max,NoCoda", "noise": 0.1},
    "theory": lambda: {"space": unlisted_theory(), "target": "Order=right,Topic,Drop,Marked,Doubled"},
    "noisy theory": lambda: {"space": unlisted_theory(), "target": "Order=left,Topic", "noise": 0.3},
    "wide theory": lambda: {"space": wide_theory(62), "target": "A,C=yes,B,E"},
    "changing theory": lambda: {
        "space": wide_theory(22),
        "target": "A,C=yes,B,E",
        "later": ((10, Input({"x y": 2, "d": 1, "e y": 1, "unheard of": 1})),),
    },
    "colag": lambda: {"space": tl.load("colag"), "target": "german"},
}


def scenario_in(place, learner):
    choices = PLACES[place]()
    space, target = choices["space"], choices.pop("target")
    if not learner.starts_from_grammar:
        choices.pop("start", None)
    return scenario_type(space)(learner=learner, target=target and space.find(target), **choices)


def assert_plausible(counts, runs, chances):
    """Each count is within the binomial's central 1 - 2e-7. A chance of 0 or 1 allows only one count."""
    chances = np.clip(chances, 0, 1)
    assert np.minimum(bdtr(counts, runs, chances), bdtrc(counts - 1, runs, chances)).min() > 1e-7, (counts, chances)
