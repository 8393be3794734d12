"""MaxEnt from its definition, in decimals of 90 digits, and data that strain ordinary floats."""

from decimal import Decimal, localcontext

import numpy as np
from scipy.optimize import linprog

decimals = np.vectorize(lambda number: Decimal(float(number)), otypes=[object])


def strained_data(seed):
    """A few small tableaux, each a pair of violations and counts. An input may be 10^12 times as common as another."""
    random = np.random.default_rng(seed)
    width, most, data = random.integers(2, 6), random.choice([2, 3, 6]), []
    for _ in range(random.integers(1, 6)):
        size = random.integers(2, 5)
        counts = random.integers(1, 30, size) * (random.random(size) < 0.6)
        counts[0] += not counts.any()
        powers = random.choice([0, 0, 3, 7, 9, 12], size if random.random() < 0.3 else 1)
        data.append(
            (random.integers(0, most, (size, width)) * (random.random((size, width)) < 0.7), counts * 10**powers)
        )
    return data


def precise_fit(data, *, sigma=None, negative=False, fixed=()):
    """The weights, each candidate's probability and the log-likelihood, or their limits to some 20 digits.

    A barrier keeps the limits and a faint prior keeps the weights finite. Both fade as Newton's method follows them.
    """
    width = data[0][0].shape[1]
    identity = np.eye(width)
    limits = np.reshape([*([] if negative else identity), *(identity[a] - identity[b] for a, b in fixed)], (-1, width))
    with localcontext(prec=90, Emin=-(10**9), Emax=10**9):
        floors, limits, identity = decimals((limits < 0).any(axis=1)), decimals(limits), decimals(identity)
        tableaux = [(decimals(violations), decimals(counts)) for violations, counts in data]
        precision = 1 / Decimal(sigma) ** 2 if sigma else 0

        def logs_at(weights):
            penalties = [violations @ weights for violations, _ in tableaux]
            harmonies = [min(each) - each for each in penalties]
            return [each - np.exp(each).sum().ln() for each in harmonies]

        def loss(weights, faint):
            if any(slack <= 0 for slack in limits @ weights - floors):
                return Decimal("Infinity")
            barrier = sum(slack.ln() for slack in limits @ weights - floors)
            fit = sum(counts @ logs for (_, counts), logs in zip(tableaux, logs_at(weights)))
            return (precision + faint) * (weights @ weights) / 2 - faint * barrier - fit

        weights = decimals(2.0 * np.arange(width, 0, -1))
        for faint in (Decimal(10) ** power for power in range(16, -29, -2)):
            while True:
                pushes = limits / (limits @ weights - floors)[:, None]
                gradient = (precision + faint) * weights - faint * pushes.sum(axis=0)
                hessian = (precision + faint) * identity + faint * (pushes.T @ pushes)
                for (violations, counts), logs in zip(tableaux, logs_at(weights)):
                    chances = np.exp(logs)
                    centred = violations - chances @ violations
                    gradient += counts @ centred
                    hessian += counts.sum() * (centred.T * chances) @ centred
                step = -_solution(hessian, gradient)
                if -gradient @ step < faint / 100:
                    break
                before = loss(weights, faint)
                while loss(weights + step, faint) > before + gradient @ step / 10:
                    step /= 3
                weights = weights + step
        logs = logs_at(weights)
        log_likelihood = sum(counts @ each for (_, counts), each in zip(tableaux, logs))
        return weights.astype(float), np.exp(np.concatenate(logs)).astype(float), float(log_likelihood)


def _solution(matrix, vector):
    rows = np.column_stack([matrix, vector])
    for pivot in range(len(rows)):
        row = rows[pivot] / rows[pivot, pivot]
        rows -= np.outer(rows[:, pivot], row)
        rows[pivot] = row
    return rows[:, -1]


def can_vanish(data, *, negative=False, fixed=()):
    """For each candidate, whether a direction puts it behind the attested ones, keeps those level and favours none."""
    margins = np.vstack([violations - violations[counts.argmax()] for violations, counts in data])
    attested, identity = np.concatenate([counts for _, counts in data]) > 0, np.eye(margins.shape[1])
    above = np.vstack([margins, -margins[attested], *(identity[a] - identity[b] for a, b in fixed)])
    bounds = (-1 * negative, 1)
    return np.array([linprog(-row, -above, np.zeros(len(above)), bounds=bounds).fun < -1e-7 for row in margins])
