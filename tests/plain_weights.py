"""The weight learners as their definitions read: every sentence drawn and parsed, and every possible draw weighed.

Weights are a list with a runs x values array for each parameter.
"""

from dataclasses import dataclass
from functools import cache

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


@dataclass
class Draws:
    """Every legal setting. Where a parameter has no choice, only one value is open to it."""

    values: np.ndarray  # draws x parameters
    grammar: np.ndarray
    open: list  # for each parameter, draws x values


@cache
def draws_in(space, illegal="avoid"):
    found = [((), (), np.arange(len(space)))]
    for column, parameter in zip(space.settings.T, space.parameters):
        every = np.arange(len(parameter.values))
        longer = []
        for values, opens, grammars in found:
            fits = (column[grammars, None] == every) | (column[grammars, None] < 0)
            is_open = every == 0 if (column[grammars] < 0).all() else fits.any(axis=0)
            if illegal == "redraw":
                is_open = every >= 0
            for value in every[is_open & fits.any(axis=0)]:
                longer.append(((*values, value), (*opens, is_open), grammars[fits[:, value]]))
        found = longer
    values, opens, grammars = zip(*found)
    return Draws(np.array(values), np.concatenate(grammars), [np.array(each) for each in zip(*opens)])


def draw_chances(draws, weights):
    """Runs x draws."""
    steps = [own[:, values] / (own @ is_open.T) for own, values, is_open in zip(weights, draws.values.T, draws.open)]
    chances = np.prod(steps, axis=0)
    return chances / chances.sum(axis=1, keepdims=True)


def chances(space, weights, illegal="avoid"):
    """Runs x grammars."""
    draws = draws_in(space, illegal)
    return draw_chances(draws, weights) @ np.eye(len(space))[draws.grammar]


def held(space, weights, illegal="avoid"):
    """Runs x grammars: those that the learner may hold, which are several where weights tie."""
    if illegal == "redraw":
        likelihoods = chances(space, weights, illegal)
        return likelihoods >= likelihoods.max(axis=1, keepdims=True) * (1 - 1e-12)
    draws = draws_in(space)
    heaviest = [
        own[:, values] >= (own[:, None] * is_open).max(axis=2) * (1 - 1e-12)
        for own, values, is_open in zip(weights, draws.values.T, draws.open)
    ]
    return np.all(heaviest, axis=0) @ np.eye(len(space), dtype=bool)[draws.grammar]


def standing(space, weights, threshold, illegal="avoid"):
    """Runs x parameters: the value set, or -1. And whether the grammars that those leave have one language."""
    draws, runs = draws_in(space), len(weights[0])
    left, set_to = np.ones((runs, len(draws.grammar)), bool), []
    for own, values, is_open in zip(weights, draws.values.T, draws.open):
        counted = left @ (is_open & (is_open.sum(axis=1) > 1)[:, None])
        counted[~counted.any(axis=1) | (illegal == "redraw")] = True
        shares = own * counted / (own * counted).sum(axis=1, keepdims=True)
        value = np.where((shares.max(axis=1) > 1 - threshold) & (threshold > 0), shares.argmax(axis=1), -1)
        left &= (value < 0)[:, None] | ~is_open.T[value] | (values == value[:, None])
        set_to.append(value)
    languages = [frozenset(space.language(name)) for name in space.names]
    language = np.array([languages.index(each) for each in languages])[draws.grammar]
    return np.column_stack(set_to), (left @ np.eye(len(space), dtype=bool)[language]).sum(axis=1) == 1


def parses(space):
    """Grammars x forms, with a column for forms outside the space."""
    return np.column_stack([space.licensed.toarray(), np.zeros(len(space), bool)])


def pick(rng, rows):
    return (rows.cumsum(axis=1)[:, :-1] < rng.random((len(rows), 1))).sum(axis=1)


def variational_goals(learner, space, weights, parsers, tally, rng):
    draws = draws_in(space, learner.illegal)
    drawn = pick(rng, draw_chances(draws, weights))
    tally += np.where(parsers[np.arange(len(tally)), draws.grammar[drawn]], 1, -1)
    reward, punish = tally == learner.batch, (tally == -learner.batch) & learner.penalty
    tally[abs(tally) == learner.batch] = 0
    goals = []
    for own, values, opens in zip(weights, draws.values.T, draws.open):
        chosen, is_open = np.eye(own.shape[1])[values[drawn]], opens[drawn]
        rivals = is_open.sum(axis=1, keepdims=True) - 1
        away = np.where(rivals, (1 - chosen) / np.maximum(rivals, 1), chosen)
        goal = np.where(reward[:, None], chosen, away) * (own * is_open).sum(axis=1, keepdims=True)
        goals.append(np.where(is_open & (reward | punish)[:, None], goal, own))
    return goals


def posteriors(space, weights, parsers, illegal="avoid"):
    """What a reward would move the weights toward, on average over the draws that license the form."""
    draws = draws_in(space, illegal)
    joint = draw_chances(draws, weights) * parsers[:, draws.grammar]
    total = joint.sum(axis=1, keepdims=True)
    goals = []
    for own, values, is_open in zip(weights, draws.values.T, draws.open):
        mass = (joint * (own @ is_open.T)) @ np.eye(own.shape[1])[values] + own * (joint @ ~is_open)
        goals.append(np.divide(mass, total, out=own.copy(), where=total > 0))
    return goals


def moved(weights, goals, rate):
    return [np.maximum(own + rate * (goal - own), 1e-20) for own, goal in zip(weights, goals)]


@dataclass
class Outcome:
    weights: list
    final: np.ndarray
    sentences: np.ndarray
    set_at: np.ndarray


def simulate(scenario, runs, sentences, seed):
    learner, space, heard, rng = scenario.learner, scenario.space, scenario.environment, np.random.default_rng(seed)
    weights, licensed = equal(space, runs), parses(space)
    tally, count = np.zeros((2, runs), int)
    set_to, set_at = np.full((runs, len(weights)), -1), np.full((runs, len(weights)), np.nan)
    for sentence in range(sentences + 1):
        now_set_to, finished = standing(space, weights, learner.threshold, learner.illegal)
        set_at = np.where(now_set_to < 0, np.nan, np.where(now_set_to == set_to, set_at, sentence))
        set_to = now_set_to
        going = ~finished | (scenario.noise > 0) | (learner.threshold == 0)
        if sentence == sentences or not going.any():
            untied = [own * (1 + 1e-8 * rng.random(own.shape)) for own in weights]
            return Outcome(weights, held(space, untied, learner.illegal).argmax(axis=1), count, set_at)
        parsers = licensed[:, rng.choice(heard.forms, runs, p=heard.chances)].T
        if learner.name == "variational":
            goals = variational_goals(learner, space, weights, parsers, tally, rng)
        else:
            goals = posteriors(space, weights, parsers, learner.illegal)
        weights, count = moved(weights, goals, learner.rate * going[:, None]), count + going
    raise AssertionError
