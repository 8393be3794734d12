"""A changing population in a theory that is not listed. Its grammars are numbered as people come to hold them.

Children hear the mixture of the adults' languages. Where those are too many to derive and parse, a sample stands for
them. It is drawn afresh for each generation, so it adds a little drift, but no bias.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from triggerlab.analyses.change import SpeakerShares, SpokenGrammars
from triggerlab.core.environment import Input
from triggerlab.core.runs import Runs
from triggerlab.core.situation import NO_OTHER_GRAMMARS
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.scenario import TheoryScenario, successes
from triggerlab.grammars.theory.sets.flat import members_among
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.grammars.theory.speakers import community, parse_apart
from triggerlab.learning.parameter_weights.learner import ParameterWeightLearner
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TriggerlabError

SPEAKERS_HEARD = 100
FORMS_SAMPLED = 1_000
_MOST_FORMS_WHOLE = 5_000
_LANGUAGES_COUNTED = 6  # in each of the first generation, the last, and all together


class TheoryRoster:
    def __init__(self, space: TheorySpace, capacity: int) -> None:
        self.space = space
        self._capacity = capacity
        self._numbers: dict[Setting, int] = {}

    def __len__(self) -> int:
        """How many grammars there is room for."""
        return self._capacity

    def numbers(self, grammars: Sequence[Setting]) -> list[int]:
        return [self._numbers.setdefault(setting, len(self._numbers)) for setting in grammars]

    def hearing(self, scenario: TheoryScenario, speech: Array, key: np.uint64) -> TheoryScenario:
        generator = np.random.default_rng(int(key))
        chances = self._mixed_languages(_thinned(speech, SPEAKERS_HEARD, generator))
        if len(chances) > _MOST_FORMS_WHOLE:
            sample = _thinned(np.array(list(chances.values())), FORMS_SAMPLED, generator)
            chances = {form: chance for form, chance in zip(chances, sample.tolist()) if chance}
            parse_apart(self.space.theory, list(chances))
        if scenario.noise:
            chances = self._with_noise(chances, scenario.noise)
        return replace(scenario, space=self.space, input=Input(chances, "the adults' speech"), noise=0, stopping=False)

    def speakers(self, scenario: TheoryScenario, grown: Sequence[Runs], key: np.uint64, apart: bool) -> SpeakerShares:
        """An adult with weights is heard as one grammar that is drawn by them, which is right only in a crowd."""
        learner = scenario.learner
        if not isinstance(learner, ParameterWeightLearner):
            finals = np.concatenate([runs.final for runs in grown])
        elif apart:
            raise TriggerlabError(
                f"With --teachers 1, {learner.name} needs the grammars listed, and {self.space.name} has too many. "
                "Leave out --teachers, or choose a learner that holds one grammar."
            )
        else:
            finals = learner.drawn_grammars(scenario, grown[0], key)
        held = self.numbers(list(map(tuple, finals.tolist())))
        return SpeakerShares.of_grammars(np.bincount(held, minlength=len(self)) / len(held))

    def spoken(self, histories: Sequence[Array]) -> SpokenGrammars:
        """The grammars of each common language are counted together, and every other grammar by itself."""
        space, settings = self.space, np.array(list(self._numbers))
        history = np.mean(histories, axis=(0, 2))
        common = [self._common_languages(each) for each in (history[0], history[-1], history.mean(axis=0))]
        language_of = np.arange(len(settings))
        for grammar in dict.fromkeys(grammar for each in common for grammar in each):
            equivalents = successes(space.theory, tuple(settings[grammar].tolist()), "language")
            alike = members_among(space.sets, equivalents, settings)
            language_of[alike] = alike.argmax()
        aliases = {name: self._numbers[setting] for name, setting in space.aliases.items() if setting in self._numbers}
        return SpokenGrammars(space.names_of(settings), settings, language_of, aliases)

    def _mixed_languages(self, speech: Array) -> dict[str, float]:
        settings, chances = list(self._numbers), defaultdict[str, float](float)
        for grammar in np.flatnonzero(speech).tolist():
            language = self.space.weighted_language(settings[grammar])
            total = sum(language.values())
            for form, weight in language.items():
                chances[form] += speech[grammar] * float(weight / total)
        if not chances:
            raise TriggerlabError("None of these speakers' grammars has any form. Choose another --population.")
        return dict(zip(chances, shares(np.array(list(chances.values()))).tolist()))

    def _with_noise(self, chances: dict[str, float], noise: float) -> dict[str, float]:
        """A share for the other grammars is a slightly greater share for all of them."""
        size = self.space.size
        if size == 1:
            raise TriggerlabError(NO_OTHER_GRAMMARS)
        share = min(noise * size / (size - 1), 1)
        everyone = community(self.space.theory, self.space.sets.legal).chances
        forms = [*chances, *everyone]
        return {form: (1 - share) * chances.get(form, 0) + share * everyone.get(form, 0) for form in forms}

    def _common_languages(self, speech: Array) -> list[int]:
        """One grammar of each, found from a sample of the speakers."""
        settings, sample = list(self._numbers), _thinned(speech, SPEAKERS_HEARD, np.random.default_rng(0))
        speakers = defaultdict(list)
        for grammar in np.flatnonzero(sample).tolist():
            speakers[frozenset(self.space.weighted_language(settings[grammar]))].append(grammar)
        commonest = sorted(speakers.values(), key=lambda grammars: -sample[grammars].sum().round(9))
        return [grammars[0] for grammars in commonest[:_LANGUAGES_COUNTED]]


def _thinned(chances: Array, most: int, generator: np.random.Generator) -> Array:
    """Shares with at most so many above 0, by systematic sampling. Each keeps its mean, and moves by under 1/most."""
    held = np.flatnonzero(chances)
    if len(held) <= most:
        return chances
    spots = (np.arange(most) + generator.random()) / most
    drawn = shares(chances[held]).cumsum()[:-1].searchsorted(spots, side="right")
    return np.bincount(held[drawn], minlength=len(chances)) / most
