"""Baselines in the manner of `scalar_learners`, for the weight learners that it lacks."""

# ruff: noqa: NPY002 - inside Numba these calls use its own compiled generator

import numba
import numpy as np


@numba.njit
def variational(licensed, legal, parameters, runs, sentences, rate, penalty, batch):
    for _ in range(runs):
        weights, count = np.full(parameters, 0.5), 0
        for _ in range(sentences):
            form = np.random.randint(licensed.shape[1])
            while True:
                code = 0
                for p in range(parameters):
                    code |= (np.random.random() < weights[p]) << p
                if legal[code]:
                    break
            count += 1 if licensed[code, form] else -1
            if count == batch or (penalty and count == -batch):
                code = code if count > 0 else ~code
                for p in range(parameters):
                    weights[p] += rate * ((code >> p & 1) - weights[p])
            count = 0 if abs(count) == batch else count
    return runs * sentences


@numba.njit
def expectation(licensed, parameters, runs, sentences, rate):
    """The posterior by a sum over the grammars that parse the form. `licensed` is best stored by columns."""
    for _ in range(runs):
        weights, ones = np.full(parameters, 0.5), np.zeros(parameters)
        for _ in range(sentences):
            form, total = np.random.randint(licensed.shape[1]), 0.0
            ones[:] = 0.0
            for code in range(len(licensed)):
                if licensed[code, form]:
                    chance = 1.0
                    for p in range(parameters):
                        chance *= weights[p] if code >> p & 1 else 1 - weights[p]
                    total += chance
                    for p in range(parameters):
                        ones[p] += chance * (code >> p & 1)
            for p in range(parameters):
                weights[p] += rate * (ones[p] / total - weights[p])
    return runs * sentences
