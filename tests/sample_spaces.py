"""Reference tables, and small spaces with many-valued, suspended and illegal settings."""

import csv
from pathlib import Path

import numpy as np

import triggerlab as tl


def reference(name):
    with (Path(__file__).parent / "reference" / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def random_space(seed, *, weighted=False):
    rng = np.random.default_rng(seed)
    forms = [f"f{number}" for number in range(rng.choice([3, 7, 80]))]
    density = rng.uniform(0.1, 0.7)

    def language(setting):
        chosen = [form for form in forms if rng.random() < density] or [forms[setting["b"]]]
        return {form: rng.choice([0.1, 1 / 3, 2, 1e-9]) for form in chosen} if weighted else chosen

    return tl.define_space(
        "random",
        {"a": ["x", "y", "z"][: rng.integers(1, 4)], "b": [0, 1], "c": ["+", "-"], "d": ["on", "off"]},
        language,
        legal=lambda setting: setting["b"] == 0 or rng.random() < 0.7,
        suspended=lambda setting: ["c"] if setting["a"] == "y" and setting["b"] == 0 else [],
    )


def languages(space):
    return {name: set(space.language(name)) for name in space.names}


def syllable_rankings():
    """Both ways to delete from 'pats' tie, so some rankings give it two forms."""
    constraints = {
        "NoCoda": lambda given, said: len(said) - said.index("a") - 1,
        "Max": lambda given, said: len(given) - len(said),
        "NoCluster": lambda given, said: int(said.endswith("ts")),
    }
    return tl.define_rankings("syllables", constraints, {"pat": ["pat", "pa"], "pats": ["pats", "pat", "pas", "pa"]})
