"""What a cure is and how it is scored, in a space of any size; and which are worth trying in a listed one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import examine, find_traps
from triggerlab.core.environment import Input
from triggerlab.core.learner import Learner
from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.grammars.capabilities import has_tableaux
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.errors import listing

NOISE_LEVELS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50)  # per cent
_MOST_DEFAULTS = 20_000
_MOST_DEFAULT_CHECKS = 40_000_000  # sets of values times grammars
_TRAPS_CONSULTED = 32
_MOST_FORMS = 48
_MOST_FORMS_IF_LARGE = 8
_LARGE_SPACE = 1_000_000  # grammar-form pairs
_GRAMMARS_NAMED = 4

Values = dict[int, int]  # some parameters' positions, each with a value's code


@dataclass(frozen=True)
class Cure:
    """A change to a scenario. The description says all that it changes."""

    kind: str
    description: str
    start: str = "random"
    learner: Learner | None = field(default=None, compare=False)
    added: tuple[int, int] | None = None  # a grammar, and the form that its language gains
    heard: tuple[int | None, str] | None = None  # a target, and the form that its input gains
    noise: float = 0.0
    after: int | None = None  # when it is judged, if not in the long run
    values: Values = field(default_factory=dict, compare=False)  # those that `start` spells
    until: int | None = None  # for how many sentences they are held
    are_fewest: bool | None = field(default=None, compare=False)  # False if the search for fewer was cut short

    def apply_to(self, scenario: ListedScenario) -> ListedScenario:
        space = _with_form(scenario.space, *self.added) if self.added else scenario.space
        learner = self.learner or scenario.learner
        # No learner stops under noise. So none does in what noise is compared with, which is judged at the same time.
        stopping = self.after is None
        cured = replace(scenario, space=space, start=self.start, learner=learner, stopping=stopping, success_only=True)
        if self.heard:
            cured = _also_hearing(cured, self.heard[1])
        return cured.at_noise(self.noise) if self.noise else cured

    def starts_in(self, scenario: ListedScenario) -> Mask:
        return replace(scenario, start=self.start).starts

    @property
    def control(self) -> "Cure":
        """No change at all, judged as this one is."""
        return replace(NO_CURE, after=self.after)

    @property
    def nearby(self) -> list["Cure"]:
        """The cures of its kind that differ least from it: one per cent less noise, and one more."""
        if self.after is None or not self.noise:
            return []
        level = round(100 * self.noise)
        return [_noise(each, self.after) for each in (level - 1, level + 1) if 0 < each <= NOISE_LEVELS[-1]]

    def leaves_alone(self, scenario: ListedScenario) -> bool:
        """Whether it can make no difference to a target: a form matters only to those whose speakers use it."""
        if self.heard:
            return scenario.target != self.heard[0]
        if self.added is None or scenario.target is None or scenario.input or scenario.later:
            return False
        space, (grammar, form) = scenario.space, self.added
        gains_it = space.language_of[scenario.target] == space.language_of[grammar]
        return not gains_it and form not in space.forms_of(scenario.target)


NO_CURE = Cure("none", "as it is")


def default_cure(parameters: Sequence[Parameter], values: Values, are_fewest: bool | None = None) -> Cure:
    start = _spell(parameters, values)
    return Cure("default", f"start with {start}", start=start, values=values, are_fewest=are_fewest)


class Score(NamedTuple):
    """How a target fares, or a group of them. Larger is better, field by field."""

    certain: bool
    worst: float
    mean: float

    @property
    def rounded(self) -> "Score":
        return Score(self.certain, round(self.worst, 12), round(self.mean, 12))


@dataclass(frozen=True)
class Harm:
    """What a cure does to other targets. Where there is no chain to give chances, it is told by the starts it dooms."""

    sample: int | None  # how many targets were checked, if not all
    losses: dict[str, float] = field(default_factory=dict)  # how far each harmed target's chance of success falls
    delays: dict[str, float] = field(default_factory=dict)  # how many more sentences each slowed target takes
    dooms: dict[str, Fraction] = field(default_factory=dict)  # the share of each one's starts, where it has risen

    @property
    def count(self) -> int:
        """How many targets are made less likely to be learned."""
        return len(self.losses) + len(self.dooms)


@dataclass(frozen=True)
class ScoredCure:
    target: str | None  # None: all the targets at once
    cure: Cure
    score: Score
    before: Score | None  # with no cure, judged at the same time. It needs a list
    harm: Harm
    starts: int  # how many grammars a learner may then start from

    @property
    def learnable(self) -> bool | None:
        """None under noise, where no learner settles."""
        return self.score.certain if self.cure.after is None else None

    @property
    def merit(self) -> tuple[bool, float, float, int, int]:
        """Larger is better. Of cures that work equally well, the better harms fewer targets."""
        worst = round(self.score.worst, 9)
        mean = 0 if worst else round(self.score.mean, 9)  # all that is left to go by, where some start stays doomed
        return self.score.certain, worst, mean, -self.harm.count, -len(self.harm.delays)


@dataclass(frozen=True)
class CuresFound:
    unlearnable: dict[str, Score | None]  # each with its score, if the grammars are listed
    cures: list[ScoredCure]  # those for all at once, and then each target's
    overall: Score | None = None  # of all the targets asked about, with no cure
    cured: dict[Cure, list[str]] = field(default_factory=dict)  # the targets that each cure makes learnable
    untried: dict[str, str] = field(default_factory=dict)  # the kinds of cure that had no exact answer, and why
    one_by_one: bool = True  # whether cures were sought for each target, as well as for all at once
    chosen_on: int | None = None  # how many targets the cures for all at once were chosen on, if not on all
    defaults_only: bool = False  # whether no other kind was sought, as in a theory too large to list
    all_named_checked: bool = True  # whether harm was checked on every named grammar that has forms

    @cached_property
    def best(self) -> dict[str | None, ScoredCure]:
        """The cure of most merit for each target that has one, and under None for all at once."""
        best: dict[str | None, ScoredCure] = {}
        for found in self.cures:
            if found.target not in best or found.merit > best[found.target].merit:
                best[found.target] = found
        return best


# The cures to try in a listed space


def default_values(space: Space, held: Array, safety: Array) -> list[Cure]:
    """Few values that leave only the safest starts. `held` has the hypotheses of each start that `safety` rates.

    If none is safer than another, single values are tried instead, since one may still raise the mean.
    """
    of_one_grammar = np.flatnonzero((held == held[:, :1]).all(axis=1))
    safest = of_one_grammar[safety[of_one_grammar].argmax()]
    unsafe = held[safety < safety[safest]]

    def is_safe(grammars: Mask) -> bool:
        """Hypotheses are drawn independently, so any combination of these grammars may be the start."""
        return not grammars[unsafe].all(axis=1).any()

    if not len(unsafe):
        return [default_cure(space.parameters, {position: code}) for position, code in _single_values(space)]
    fewest = _fewest_values(space, is_safe)
    values = fewest or _needed_values(space, is_safe, int(held[safest, 0]))
    return [default_cure(space.parameters, values, are_fewest=bool(fewest))]


def freezes(space: Space, learner: Learner, until: int) -> Iterator[Cure]:
    """Each value as a default that is held for the first sentences, if the learner can mature."""
    for position, code in _single_values(space):
        if maturing := learner.with_freeze(space.parameters[position].name, until):
            values = {position: code}
            text = _spell(space.parameters, values)
            description = f"hold {text} for {until:,} sentences"
            yield Cure("freeze", description, start=text, learner=maturing, values=values, until=until)


def noise_levels(after: int) -> Iterator[Cure]:
    return (_noise(level, after) for level in NOISE_LEVELS)


def _noise(per_cent: int, after: int) -> Cure:
    return Cure("noise", f"{per_cent}% noise, after {after:,} sentences", noise=per_cent / 100, after=after)


def added_forms(scenario: ListedScenario) -> list[Cure]:
    """One more form that would open a way out of the largest traps.

    It is added to the target's language or, if it is one of the target's that an input leaves out, to that input.
    """
    space, target, heard = scenario.space, scenario.target, last_input(scenario)
    if has_tableaux(space) and not heard:  # a ranking's language follows from the tableaux
        return []
    promise = _promise_of_forms(SolvedChain(scenario))
    if heard:
        promise[np.setdiff1d(scenario.last_signal.forms, space.outside)] = 0
        promise[space.licensed[scenario.models].sum(axis=0)[: len(promise)] < scenario.models.sum()] = 0
    elif target is not None:
        promise[space.forms_of(target)] = 0
    most = _MOST_FORMS_IF_LARGE if space.licensed.nnz > _LARGE_SPACE else _MOST_FORMS
    # Forms with the same licensers would have the same effect.
    forms: dict[bytes, int] = {}
    for form in np.argsort(-promise, kind="stable").tolist():
        if len(forms) == most or not promise[form]:
            break
        forms.setdefault(space.licensers_of(form).tobytes(), form)
    if heard or target is None:
        texts = [space.forms[form] for form in forms.values()]
        return [Cure("form", f"add ‘{text}’ to the input, at its mean weight", heard=(target, text)) for text in texts]
    return [Cure("form", _addition_phrase(space, target, form), added=(target, form)) for form in forms.values()]


def last_input(scenario: ListedScenario) -> Input | None:
    """What is heard in the end, if it is not the target's own speech."""
    return scenario.later[-1][1] if scenario.later else scenario.input


def _also_hearing(scenario: ListedScenario, form: str) -> ListedScenario:
    heard = last_input(scenario)
    assert heard
    mean = np.mean([weight for weight in heard.weights.values() if weight])
    richer = Input({**heard.weights, form: float(mean)}, heard.source)
    if not scenario.later:
        return replace(scenario, input=richer)
    return replace(scenario, later=(*scenario.later[:-1], (scenario.later[-1][0], richer)))


def _promise_of_forms(solution: SolvedChain) -> Array:
    """For each form, how many traps have a neighbour that it would lead to; then how much those traps catch."""
    space = solution.scenario.space
    promise = np.zeros(len(space.forms))
    for trap in examine(solution, find_traps(solution), _TRAPS_CONSULTED):
        leads_out = np.zeros(len(space.forms), bool)
        for grammar in trap.grammars.tolist():
            outside = np.setdiff1d(space.moves.ends_from(grammar), trap.grammars)
            leads_out[np.setdiff1d(space.licensed[outside].indices, space.forms_of(grammar))] = True
        promise[leads_out] += 1 + trap.caught
    return promise


def gaining_grammars(space: Space, target: int) -> Array:
    """A form is added to a language, and so to every grammar that has it."""
    return np.flatnonzero(space.language_of == space.language_of[target])


def _addition_phrase(space: Space, target: int, form: int) -> str:
    others = [space.plain_name(grammar) for grammar in gaining_grammars(space, target).tolist() if grammar != target]
    if len(others) < _GRAMMARS_NAMED:
        gainers = listing([space.plain_name(target), *others])
    else:
        gainers = f"{space.plain_name(target)} and the {len(others):,} other grammars with its language"
    phrase = f"add ‘{space.forms[form]}’ to {gainers}"
    if space.weights is None or (space.weights == 1).all():
        return phrase
    return f"{phrase}, at the mean weight of {'each one’s' if others else 'its'} forms"


@cached_on_owner(keep=2)
def _with_form(space: Space, target: int, form: int) -> Space:
    gainers, offsets = gaining_grammars(space, target), space.licensed.indptr
    places = offsets[gainers] + space.forms_of(target).searchsorted(form)
    forms = np.insert(space.licensed.indices, places, form)
    gained_before = gainers.searchsorted(np.arange(len(offsets))).astype(offsets.dtype)
    licensed = csr_array((np.ones(len(forms), bool), forms, offsets + gained_before), shape=space.licensed.shape)
    weights = space.weights
    if weights is not None:
        means = [weights[space.entries_of(grammar)].mean() for grammar in gainers.tolist()]
        weights = np.insert(weights.astype(float), places, means)
    return replace(space, licensed=licensed, weights=weights, theory=None)


def _single_values(space: Space) -> Iterator[tuple[int, int]]:
    for position, column in enumerate(space.settings.T):
        for code in np.unique(column[column != SUSPENDED]).tolist():
            yield position, code


def _fewest_values(space: Space, is_safe: Callable[[Mask], bool]) -> Values | None:
    """Sets of values in order of size, while that is affordable; of equals, the one that leaves most starts."""
    budget = min(_MOST_DEFAULTS, _MOST_DEFAULT_CHECKS // len(space))
    sizes = [len(parameter.values) for parameter in space.parameters]
    fits = [[space.fitting({position: code}) for code in range(size)] for position, size in enumerate(sizes)]
    best, most_starts = None, 0
    for count in range(1, len(sizes) + 1):
        for positions in combinations(range(len(sizes)), count):
            budget -= prod(sizes[position] for position in positions)
            if budget < 0:
                return best
            for codes in product(*(range(sizes[position]) for position in positions)):
                values = dict(zip(positions, codes))
                starts = np.logical_and.reduce([fits[position][code] for position, code in values.items()])
                if np.count_nonzero(starts) > most_starts and is_safe(starts):
                    best, most_starts = values, int(np.count_nonzero(starts))
        if best:
            break
    return best


def _needed_values(space: Space, is_safe: Callable[[Mask], bool], grammar: int) -> Values:
    """A safe grammar's values, less each one that can be spared."""
    setting = space.settings[grammar].tolist()
    values = {position: code for position, code in enumerate(setting) if code != SUSPENDED}
    for position in list(values):
        fewer = {other: code for other, code in values.items() if other != position}
        if fewer and is_safe(space.fitting(fewer)):
            values = fewer
    return values


def _spell(parameters: Sequence[Parameter], values: Values) -> str:
    """As --start takes them."""
    return ",".join(f"{parameters[place].name}={parameters[place].spell(code)}" for place, code in values.items())
