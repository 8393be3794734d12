"""Small situations of every kind, in which learners are held to their rules."""

from functools import cache

import numpy as np
from sample_spaces import syllable_rankings
from scipy.special import bdtr, bdtrc

import triggerlab as tl
from triggerlab.core.environment import Input
from triggerlab.grammars.kinds import as_listed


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


SITUATIONS = {
    "v2": lambda: {"space": tl.load("v2"), "target": "L5"},
    "awkward": lambda: {"space": awkward(), "target": "x0*", "start": "others"},
    "superset": lambda: {"space": awkward(), "target": "y0*", "success": "superset", "start": "b=1"},
    "noisy": lambda: {"space": awkward(), "target": "z0*", "noise": 0.25, "start": "farthest"},
    "input": lambda: {"space": awkward(), "target": None, "input": Input({"a": 3, "e": 2, "d": 1, "unheard of": 1})},
    "illegal": lambda: {"space": with_illegal_settings(), "target": "a=1,b=1,c=0,d=1"},
    "rankings": lambda: {"space": as_listed(rankings()), "target": "NoCluster,Max,NoCoda"},
}


def assert_plausible(counts, runs, chances):
    """Each count is within the binomial's central 1 - 2e-7. A chance of 0 or 1 allows only one count."""
    chances = np.clip(chances, 0, 1)
    assert np.minimum(bdtr(counts, runs, chances), bdtrc(counts - 1, runs, chances)).min() > 1e-7, (counts, chances)
