"""What a researcher would script for weighted constraints: SciPy for MaxEnt, and HiGHS for a typology."""

import numpy as np
from scipy.optimize import minimize


def synthetic(inputs: int = 10_000, candidates: int = 20, constraints: int = 50, seed: int = 1):
    """Violations, frequencies and the first row of each tableau. With sigma 10, LL is -310479.33."""
    random = np.random.default_rng(seed)
    violations = random.poisson(0.15, (inputs * candidates, constraints)).astype(float)
    odds = np.exp(-(violations @ random.exponential(1, constraints))).reshape(inputs, candidates)
    frequencies = random.multinomial(20, odds / odds.sum(1, keepdims=True)).ravel().astype(float)
    return violations, frequencies, np.arange(inputs) * candidates


def log_chances(weights, violations, starts, tableau):
    harmony = -(violations @ weights)
    harmony -= np.maximum.reduceat(harmony, starts)[tableau]
    return harmony - np.log(np.add.reduceat(np.exp(harmony), starts))[tableau]


def scipy_weights(violations, frequencies, starts, tableau, sigma: float):
    totals, observed = np.add.reduceat(frequencies, starts)[tableau], frequencies @ violations

    def loss(weights):
        logs = log_chances(weights, violations, starts, tableau)
        slope = observed - (totals * np.exp(logs)) @ violations + weights / sigma**2
        return weights @ weights / 2 / sigma**2 - frequencies @ logs, slope

    size, tight = violations.shape[1], {"ftol": 1e-14, "gtol": 1e-7}
    return minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B", bounds=[(0, None)] * size, options=tight).x


def scipy_maxent(violations, frequencies, starts, sigma: float):
    """The weights, the log-likelihood and the information matrix."""
    tableau = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(frequencies)))
    weights = scipy_weights(violations, frequencies, starts, tableau, sigma)
    logs, totals = log_chances(weights, violations, starts, tableau), np.add.reduceat(frequencies, starts)[tableau]
    centred = violations - np.add.reduceat(np.exp(logs)[:, None] * violations, starts)[tableau]
    information = (centred * (totals * np.exp(logs))[:, None]).T @ centred + np.eye(len(weights)) / sigma**2
    return weights, frequencies @ logs, information


def scipy_cross_validation(violations, folds, starts, sigmas):
    """For each sigma, the mean held-out log-likelihood. `folds` has a row of frequencies for each fold."""
    tableau = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(violations)))

    def score(held, sigma):
        weights = scipy_weights(violations, folds.sum(axis=0) - held, starts, tableau, sigma)
        return held @ log_chances(weights, violations, starts, tableau)

    return [np.mean([score(held, sigma) for held in folds]) for sigma in sigmas]


def highs_typology(tableaux: list[np.ndarray]) -> int:
    """How many choices of one violation profile a tableau some weights give, by a warm-started search."""
    import highspy

    size, solver = tableaux[0].shape[1], highspy.Highs()
    for option, value in {"output_flag": False, "presolve": "off", "threads": 1}.items():
        solver.setOptionValue(option, value)
    columns = np.arange(size, dtype=np.int32)
    solver.addVars(size, np.ones(size), np.full(size, np.inf))
    solver.changeColsCost(size, columns, np.ones(size))

    def feasible(profiles, weights):
        """Each profile that can win, with weights that make it. Its rows stay in the programme meanwhile."""
        for winner, own in enumerate(profiles):
            rows, first = np.delete(profiles, winner, 0) - own, solver.getNumRow()
            count = len(rows)
            offsets = np.arange(count, dtype=np.int32) * size
            solver.addRows(
                count, np.ones(count), np.full(count, np.inf), rows.size, offsets, np.tile(columns, count), rows.ravel()
            )
            if (margin := (rows @ weights).min(initial=1)) > 1e-7:
                yield own, weights / margin
            elif solver.run() is not None and solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
                yield own, np.array(solver.getSolution().col_value)
            solver.deleteRows(count, np.arange(first, first + count, dtype=np.int32))

    contenders = [np.array([own for own, _ in feasible(np.unique(each, axis=0), np.ones(size))]) for each in tableaux]

    def languages(done: int, weights) -> int:
        return (
            1
            if done == len(contenders)
            else sum(languages(done + 1, w) for _, w in feasible(contenders[done], weights))
        )

    return languages(0, np.ones(size))
