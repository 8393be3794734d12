"""The definitions read literally, with sets and fractions, as a check on the real thing."""

from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

import triggerlab as tl


@st.composite
def random_spaces(draw):
    """Small spaces with many-valued and suspended parameters, illegal settings and weights."""
    sizes = draw(st.lists(st.integers(2, 3), min_size=2, max_size=3))
    parameters = {f"P{k}": range(size) for k, size in enumerate(sizes)}
    last, suspends = f"P{len(sizes) - 1}", draw(st.booleans())
    every = list(product(*parameters.values()))
    illegal = draw(st.sets(st.sampled_from(every[2:-1]), max_size=2))
    weights = st.sampled_from([1, 1, 3, 1000] if draw(st.booleans()) else [1])
    languages = st.dictionaries(st.sampled_from("abcdefg"), weights, min_size=1)
    return tl.define_space(
        "random",
        parameters,
        lambda setting: draw(languages),
        legal=lambda setting: tuple(setting.values()) not in illegal,
        suspended=lambda setting: [last] * (suspends and setting["P0"] == 0),
    )


def differences(space, one, other):
    first, second = space.setting(one), space.setting(other)
    return [name for name in first if first[name] != second[name] and "*" not in (first[name], second[name])]


def speech(space, grammar):
    forms = space.language(grammar)
    weights = [1] * len(forms) if space.weights is None else space.weights[space.entries_of(space.find(grammar))]
    return {form: Fraction(int(weight), int(sum(weights))) for form, weight in zip(forms, weights)}


def noisy_speech(space, target, noise):
    heard = {}
    for grammar in space.names:
        share = 1 - noise if grammar == target else noise / (len(space) - 1)
        for form, chance in speech(space, grammar).items():
            heard[form] = heard.get(form, 0) + share * chance
    return heard


def tla_matrix(space, heard, frozen=()):
    languages = {name: set(space.language(name)) for name in space.names}
    taken = [{space.setting(name)[parameter.name] for name in space.names} - {"*"} for parameter in space.parameters]
    free = sum(len(values) > 1 for values in taken)
    matrix = []
    for source in space.names:
        row = dict.fromkeys(space.names, Fraction(0))
        for parameter in space.parameters:
            options = [other for other in space.names if differences(space, source, other) == [parameter.name]]
            for other in options * (parameter.name not in frozen):
                mass = sum(heard.get(form, 0) for form in languages[other] - languages[source])
                row[other] += Fraction(mass) / free / len(options)
        row[source] = 1 - sum(row.values())
        matrix.append(list(row.values()))
    return matrix


def reachable(matrix, state):
    seen, frontier = {state}, [state]
    for current in frontier:
        new = {other for other, chance in enumerate(matrix[current]) if chance} - seen
        seen |= new
        frontier += new
    return seen


def solve(matrix, unknown, gain):
    """x = Px + gain on the unknown states and 0 elsewhere, by Gauss-Jordan elimination."""
    rows = [[(i == j) - matrix[i][j] for j in unknown] + [gain[i]] for i in unknown]
    for k in range(len(rows)):
        rows[k] = [value / rows[k][k] for value in rows[k]]
        rows = [row if i == k else [a - row[k] * b for a, b in zip(row, rows[k])] for i, row in enumerate(rows)]
    answer = dict(zip(unknown, (row[-1] for row in rows)))
    return [answer.get(state, Fraction(0)) for state in range(len(matrix))]


def reach(matrix, goal):
    """From each state, the chance of reaching the goal, and the mean time among those that do."""
    unknown = [state for state in range(len(matrix)) if state not in goal and reachable(matrix, state) & goal]
    chances = solve(matrix, unknown, [sum(row[state] for state in goal) for row in matrix])
    chances = [Fraction(1) if state in goal else chance for state, chance in enumerate(chances)]
    times = solve(matrix, unknown, chances)
    return chances, [time / chance if chance else None for time, chance in zip(times, chances)]


def step(matrix, distribution):
    return [sum(share * row[state] for share, row in zip(distribution, matrix)) for state in range(len(matrix))]
