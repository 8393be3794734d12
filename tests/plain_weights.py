"""The weight learners as their definitions read: every sentence drawn and parsed, and every grammar weighed.

Weights are a list with a runs x values array for each parameter.
"""

from dataclasses import dataclass

import numpy as np


def equal(space, runs):
    return [np.full((runs, len(p.values)), 1 / len(p.values)) for p in space.parameters]


def weights_in(space, columns, prefix=""):
    """From a trace's values or a simulation's details."""
    weights = []
    for parameter in space.parameters:
        named = [columns[key] for value in parameter.values if (key := f"{prefix}{parameter.name}={value}") in columns]
        known = np.column_stack(named)
        weights.append(np.column_stack([1 - known, known]) if len(parameter.values) == 2 else known)
    return weights


def chances(space, weights):
    """Runs x grammars. A suspended parameter matches every value."""
    return np.prod([np.where(values < 0, 1, own[:, values]) for own, values in zip(weights, space.settings.T)], axis=0)


def drifting(space):
    languages = [set(space.language(name)) for name in space.names]
    drifts = space.settings < 0
    for grammar, setting in enumerate(space.settings):
        differs = (space.settings != setting) & (space.settings >= 0) & (setting >= 0)
        for parameter in range(len(setting)):
            changed = np.flatnonzero(differs[:, parameter] & (differs.sum(axis=1) == 1))
            drifts[grammar, parameter] |= len(changed) and all(languages[g] == languages[grammar] for g in changed)
    return drifts


def are_set(weights, threshold):
    return np.column_stack([own.max(axis=1) > 1 - threshold for own in weights])


def parses(space):
    """Grammars x forms, with a column for forms outside the space."""
    return np.column_stack([space.licensed.toarray(), np.zeros(len(space), bool)])


def pick(rng, rows):
    return (rows.cumsum(axis=1)[:, :-1] < rng.random((len(rows), 1))).sum(axis=1)


def variational_goals(learner, space, weights, parsers, tally, rng):
    runs = len(tally)
    drawn, grammar = np.zeros((runs, len(weights)), int), np.full(runs, -1)
    while len(again := np.flatnonzero(grammar < 0)):
        drawn[again] = np.column_stack([pick(rng, own[again]) for own in weights])
        fits = ((drawn[again, None] == space.settings) | (space.settings < 0)).all(axis=2)
        grammar[again] = np.where(fits.any(axis=1), fits.argmax(axis=1), -1)
    tally += np.where(parsers[np.arange(runs), grammar], 1, -1)
    reward, punish = tally == learner.batch, (tally == -learner.batch) & learner.penalty
    tally[abs(tally) == learner.batch] = 0
    goals = []
    for own, values in zip(weights, drawn.T):
        chosen, others = np.eye(own.shape[1])[values], own.shape[1] - 1
        away = (1 - chosen) / others if others else chosen
        goals.append(np.where(reward[:, None], chosen, np.where(punish[:, None], away, own)))
    return goals


def posteriors(space, weights, parsers):
    joint = chances(space, weights) * parsers
    total = joint.sum(axis=1, keepdims=True)
    goals = []
    for own, values in zip(weights, space.settings.T):
        mass = joint @ (values[:, None] == np.arange(own.shape[1])) + own * (joint @ (values < 0))[:, None]
        goals.append(np.divide(mass, total, out=own.copy(), where=total > 0))
    return goals


def moved(weights, goals, rate):
    return [own + rate * (goal - own) for own, goal in zip(weights, goals)]


@dataclass
class Outcome:
    weights: list
    final: np.ndarray
    sentences: np.ndarray
    set_at: np.ndarray


def simulate(scenario, runs, sentences, seed):
    learner, space, heard, rng = scenario.learner, scenario.space, scenario.environment, np.random.default_rng(seed)
    weights, licensed, drifts = equal(space, runs), parses(space), drifting(space)
    luck = 1 + 1e-12 * rng.random((runs, len(space)))
    tally, count, set_at = np.zeros(runs, int), np.zeros(runs, int), np.full((runs, len(weights)), np.nan)
    for sentence in range(sentences + 1):
        final, settled = (chances(space, weights) * luck).argmax(axis=1), are_set(weights, learner.threshold)
        set_at = np.where(settled, np.fmin(set_at, sentence), np.nan)
        going = ~(settled | drifts[final]).all(axis=1) | (scenario.noise > 0) | (learner.threshold == 0)
        if sentence == sentences or not going.any():
            return Outcome(weights, final, count, set_at)
        parsers = licensed[:, rng.choice(heard.forms, runs, p=heard.chances)].T
        if learner.name == "variational":
            goals = variational_goals(learner, space, weights, parsers, tally, rng)
        else:
            goals = posteriors(space, weights, parsers)
        weights, count = moved(weights, goals, learner.rate * going[:, None]), count + going
    raise AssertionError
