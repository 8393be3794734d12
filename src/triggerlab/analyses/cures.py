"""Changes that might make a target learnable, and where to look for the best of each kind."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from math import prod

import numpy as np
from scipy.sparse import csr_array

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import examine, find_traps
from triggerlab.core.learner import Learner
from triggerlab.core.parameters import SUSPENDED
from triggerlab.learners.tla.learner import Tla
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, Mask

NOISE_LEVELS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50)  # per cent
_MOST_DEFAULT_CHECKS = 40_000_000  # candidates times grammars
_MOST_DEFAULTS = 20_000
_TRAPS_CONSULTED = 32
_MOST_FORMS = 48
_MOST_FORMS_IF_LARGE = 8
_LARGE_SPACE = 1_000_000  # grammar-form pairs


@dataclass(frozen=True)
class Cure:
    """Equal if they are the same change."""

    kind: str
    description: str
    changes: Mapping[str, object] = field(compare=False)  # to a ListedScenario
    after: int | None = None  # when it is judged

    def applied(self, scenario: ListedScenario) -> ListedScenario:
        if self.kind == "noise":
            return scenario.at_noise(self.changes["noise"])  # type: ignore[arg-type]
        return replace(scenario, **self.changes)  # type: ignore[arg-type]


def default_values(space: Space, safety: Array) -> Cure | None:
    """The fewest fixed values that leave only starts of the greatest `safety`, or None if no start is safer."""
    if safety.max() == safety.min():
        return None
    unsafe = safety < safety.max()
    fixed = _fewest_values(space, unsafe) or _needed_values(space, unsafe, int(safety.argmax()))
    text = _spelled(space, fixed)
    return Cure("default", f"start with {text}", {"start": text})


def freezes(space: Space, learner: Learner, until: int) -> Iterator[Cure]:
    """Each default value, held for the first sentences. Only the TLA matures."""
    if not isinstance(learner, Tla) or learner.freeze:
        return
    for position, parameter in enumerate(space.parameters):
        young = replace(learner, freeze=(parameter.name,), until=until)
        for code in np.unique(space.settings[:, position]).tolist():
            if code != SUSPENDED:
                text = _spelled(space, {position: code})
                yield Cure("freeze", f"hold {text} for {until:,} sentences", {"start": text, "learner": young})


def noise_levels(after: int) -> Iterator[Cure]:
    for level in NOISE_LEVELS:
        yield Cure("noise", f"{level}% noise, after {after:,} sentences", {"noise": level / 100}, after)


def added_forms(solution: SolvedChain) -> Iterator[Cure]:
    """The target's language with one more form: those that would open a way out of its largest traps."""
    space, target = solution.scenario.space, solution.scenario.target
    if target is None or type(space) is not Space:  # a ranking's language is not ours to edit
        return
    opened = np.zeros(len(space.forms))
    for trap in examine(solution, find_traps(solution), _TRAPS_CONSULTED):
        exits = np.zeros(len(space.forms), bool)
        for grammar in trap.grammars.tolist():
            around = np.intersect1d(space.moves.to[space.moves_of(grammar)], trap.neighbours)
            exits[np.setdiff1d(space.licensed[around].indices, space.forms_of(grammar))] = True
        opened[exits] += 1 + trap.caught
    opened[space.forms_of(target)] = 0
    most = _MOST_FORMS_IF_LARGE if space.licensed.nnz > _LARGE_SPACE else _MOST_FORMS
    tried: set[bytes] = set()
    for form in np.argsort(-opened, kind="stable")[: np.count_nonzero(opened)].tolist():
        if len(tried) == most:
            return
        if (licensers := space.licensers_of(form).tobytes()) not in tried:
            tried.add(licensers)
            description = f"add ‘{space.forms[form]}’ to {space.names[target]}"
            yield Cure("form", description, {"space": _with_form(space, target, form)})


def _with_form(space: Space, target: int, form: int) -> Space:
    """Every grammar with the target's language gains the form, at the mean weight of its others."""
    gainers = np.flatnonzero(space.language_of == space.language_of[target])
    offsets = space.licensed.indptr
    places = offsets[gainers] + space.forms_of(target).searchsorted(form)
    forms = np.insert(space.licensed.indices, places, form)
    offsets = (offsets + gainers.searchsorted(np.arange(len(offsets)))).astype(offsets.dtype)
    weights = space.weights
    if weights is not None:
        weights = np.insert(
            weights, places, [weights[space.entries_of(grammar)].mean() for grammar in gainers.tolist()]
        )
    licensed = csr_array((np.ones(len(forms), bool), forms, offsets), shape=space.licensed.shape)
    changed = replace(space, licensed=licensed, weights=weights, theory=None)
    vars(changed)["moves"] = space.moves
    return changed


def _fewest_values(space: Space, unsafe: Mask) -> dict[int, int] | None:
    """Every set of values in order of size, while that is affordable; of equals, the one that leaves most starts."""
    budget = min(_MOST_DEFAULTS, _MOST_DEFAULT_CHECKS // len(space))
    sizes = [len(parameter.values) for parameter in space.parameters]
    fits = [[space.fitting({position: code}) for code in range(size)] for position, size in enumerate(sizes)]
    for count in range(1, len(sizes) + 1):
        safe: list[tuple[int, dict[int, int]]] = []
        for chosen in combinations(range(len(sizes)), count):
            if (budget := budget - prod(sizes[position] for position in chosen)) < 0:
                break
            for codes in product(*(range(sizes[position]) for position in chosen)):
                starts = np.logical_and.reduce([fits[position][code] for position, code in zip(chosen, codes)])
                if starts.any() and not (starts & unsafe).any():
                    safe.append((int(starts.sum()), dict(zip(chosen, codes))))
        if safe or budget < 0:
            return max(safe, key=lambda entry: entry[0])[1] if safe else None
    return None


def _needed_values(space: Space, unsafe: Mask, grammar: int) -> dict[int, int]:
    """A safe grammar's values, less each one that can be spared."""
    fixed = {position: code for position, code in enumerate(space.settings[grammar].tolist()) if code != SUSPENDED}
    for position in list(fixed):
        fewer = {other: code for other, code in fixed.items() if other != position}
        if fewer and not (space.fitting(fewer) & unsafe).any():
            fixed = fewer
    return fixed


def _spelled(space: Space, fixed: dict[int, int]) -> str:
    parameters = space.parameters
    return ",".join(
        f"{parameters[position].name}={parameters[position].spell(code)}" for position, code in fixed.items()
    )
