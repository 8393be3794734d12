"""From the options of `generate` to a speaker, or to contrasts, for each grammar."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from triggerlab.analyses.likelihood import chances_of_forms, is_probabilistic
from triggerlab.analyses.pairs import Contrast, Language, nearest_forms, same_draws
from triggerlab.analyses.speakers import Community, ForeignSpeaker, FormSpeaker, RuleSpeaker, Speaker, in_brackets
from triggerlab.commands.shared.inputs import (
    Inputs,
    UnlistedInput,
    as_said_by,
    input_notices,
    owners,
    read_sources,
    read_speakers,
    schedules_for,
)
from triggerlab.commands.shared.scenario_options import Without
from triggerlab.commands.shared.study import plan
from triggerlab.commands.shared.targets import chosen_targets
from triggerlab.core.environment import Environment, Input, Mixture
from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.situation import NO_OTHER_GRAMMARS, Situation
from triggerlab.core.space import Grammar, GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_parses, has_rules, is_listed
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.lexicon import Speller, reader_of
from triggerlab.grammars.theory.probabilistic.drawing import Drawer
from triggerlab.grammars.theory.probabilistic.inside import Parser
from triggerlab.grammars.theory.sets.flat import draw_settings
from triggerlab.grammars.theory.speakers import SPEAKERS_SAMPLED
from triggerlab.support.arrays import Mask
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.streams import stream_key

MOST_SPEAKERS = 2**10  # of noise in a probabilistic theory. A sample stands for more

# What a seed is used for, besides the sentence itself.
_NOISE, _INPUT, _WHICH_GRAMMAR = 1, 2, 3


class Stage(NamedTuple):
    before: int  # how many sentences come before it
    speaker: Speaker


class Voices:
    """The speakers of a space's grammars, which go by their names."""

    def __init__(self, space: Any, names: Sequence[str]) -> None:
        """In a probabilistic theory, only the grammars with these `names` can speak."""
        self.space, self._positions = space, {name: position for position, name in enumerate(dict.fromkeys(names))}
        self.speller = Speller(space.theory.written.lexicon if has_rules(space) else {})

    @cached_property
    def drawer(self) -> Drawer:
        settings = [setting_of(self.space, name) for name in self._positions]
        return Drawer(self.space.theory.written, settings, list(self._positions))

    def can_speak(self, name: str) -> bool:
        if is_probabilistic(self.space):
            return self.drawer.sums(self._positions[name]).total > 0
        return bool(self.space.language(name))

    def mean_words(self, name: str) -> float:
        return self.drawer.mean_words(self._positions[name])

    def of_grammar(self, name: str) -> Speaker:
        if not self.can_speak(name):
            raise TriggerlabError(f"{name} has no forms, so nothing can be heard. Choose another --grammar.")
        if is_probabilistic(self.space):
            return RuleSpeaker(self.drawer, self._positions[name], self.speller)
        return self.of_forms(chances_of_forms(self.space, name), name)

    def of_forms(self, weights: Mapping[str, float], target: str | None) -> Speaker:
        """A form has a tree if the target licenses it."""
        return FormSpeaker(weights, self.speller, partial(self._trees, target))

    def of_input(self, heard: Input, target: str | None) -> Speaker:
        if isinstance(heard, UnlistedInput):
            return self.of_grammar(heard.source)
        if isinstance(heard, Mixture):
            shares, parts = zip(*heard.parts)
            return Community([self.of_input(part, target) for part in parts], shares, _INPUT)
        return self.of_forms(heard.weights, target)

    def among(self, names: Sequence[str]) -> Speaker | None:
        """Equally many speakers of each of these grammars that has any forms."""
        speakers = [self.of_grammar(name) for name in names if self.can_speak(name)]
        return Community(speakers, [1] * len(speakers), _WHICH_GRAMMAR) if speakers else None

    def judge(self, name: str, *, spelled: bool) -> Callable[[list[str]], Mask]:
        """It says which of some sentences, or else forms, a grammar of a probabilistic theory licenses."""
        reader = reader_of(self.space.theory.written, spelled=spelled)
        parser = Parser(self.drawer.equations, [self._positions[name]], [name], reader)
        return lambda sentences: np.isfinite(parser.log2_chances(sentences)[:, 0])

    def _trees(self, name: str | None, forms: list[str]) -> dict[str, str]:
        if name is None or not has_parses(self.space):
            return {}
        theory, setting = self.space.theory, setting_of(self.space, name)
        found = theory.derivations(setting, forms) if has_rules(self.space) else theory.derivations(setting)  # type: ignore[call-arg]
        return {each.form: in_brackets(each.stages[-1].trees) for each in reversed(list(found))}


@dataclass(frozen=True, eq=False)
class Hearing:
    """What the learners of some grammars hear."""

    voices: Voices
    stages: dict[str, Callable[[], list[Stage]]]  # by the grammar's name. Only one grammar's are needed at a time
    record: dict[str, Any]
    notices: Sequence[str]


def hearing_in_finite_space(space: Any, names: list[str], **options: Any) -> Hearing:
    study = plan(space, simulated=True, target=names or None, **options)
    first = study.scenarios[0]
    spoken = first.without.spoken if first.without else first.space
    voices = Voices(spoken, [each.target_name for each in study.scenarios if each.target is not None])

    def stages(situation: Situation) -> list[Stage]:
        target = None if situation.target is None else situation.target_name
        first = (
            voices.of_input(situation.input, target) if situation.input else voices.of_grammar(situation.target_name)
        )
        later = [Stage(before, voices.of_input(heard, target)) for before, heard in situation.later]
        noise = voices.of_forms(_as_text(situation, situation.background), target) if situation.noise else None
        return _with_noise([Stage(0, first), *later], noise, situation.noise)

    record = {key: value for key, value in study.record.items() if key in ("input", "without", "noise", "noise_model")}
    return Hearing(voices, {each.target_name: partial(stages, each) for each in study.scenarios}, record, study.notices)


def hearing_in_unlisted_theory(
    space: Any, names: list[str], *, input: Inputs, without: Without, noise: float, noise_model: str
) -> Hearing:
    """For a probabilistic theory. No language is listed, not even that of an --input or of the noise."""
    restricted = read_speakers(without, space)
    sources = as_said_by(restricted, read_sources(input, space, listed=False))
    targets: list[Any] = chosen_targets(space, names or owners(sources)) or [None]
    schedules = schedules_for(targets, sources, space)
    if targets == [None] and (noise or not schedules[0].input):
        raise no_grammar(space)
    situation = Situation(space=space, target=None, noise=noise, noise_model=noise_model)  # which checks these
    names = ["input" if target is None else space.name_of(target) for target in targets]
    is_sampled = bool(noise) and space.size > MOST_SPEAKERS
    sets = space.sets
    everyone = (
        draw_settings(sets, sets.legal, SPEAKERS_SAMPLED, key=np.uint64(0)) if is_sampled else sets.each(sets.legal)
    )
    community = [space.name_of(setting) for setting in everyone] if noise else []
    heard = [source.heard.source for source in sources if isinstance(source.heard, UnlistedInput)]
    spoken = restricted.spoken if restricted else space
    voices = Voices(spoken, [*(names if targets != [None] else []), *heard, *community] or [space.example])

    def stages(name: str, first: Input | None, later: Sequence[tuple[int, Input]]) -> list[Stage]:
        target = None if targets == [None] else name
        speakers = [Stage(0, voices.of_input(first, target) if first else voices.of_grammar(name))]
        speakers += [Stage(before, voices.of_input(each, target)) for before, each in later]
        others = voices.among([other for other in community if other != name])
        if noise and others is None:
            raise TriggerlabError(NO_OTHER_GRAMMARS)
        if others and situation.noise_model == "foreign":
            refusal = TriggerlabError(f"No noise was found that is foreign to {name}. Use --noise-model speakers.")
            others = ForeignSpeaker(others, voices.judge(name, spelled=False), refusal)
        return _with_noise(speakers, others, noise)

    notices = [
        *space.notices,
        *input_notices([each for each in sources if not isinstance(each.heard, UnlistedInput)], space),
    ]
    if is_sampled:
        notices.append(
            f"{space.name} has too many grammars to draw from them all. So the noise comes from a fixed sample of "
            f"{SPEAKERS_SAMPLED} speakers."
        )
    record: dict[str, Any] = {"input": schedules[0].phrase if sources else None}
    record |= {"noise": noise, "noise_model": noise_model}
    record |= {"without": list(restricted.symbols)} if restricted else {}
    return Hearing(
        voices, {name: partial(stages, name, *each) for name, each in zip(names, schedules)}, record, notices
    )


def no_grammar(space: GrammarSpace) -> TriggerlabError:
    return TriggerlabError(f'Say whose sentences to write, as in --grammar "{space.example}", or give --grammar all.')


def _with_noise(stages: list[Stage], noise: Speaker | None, share: float) -> list[Stage]:
    if noise is None:
        return stages
    return [Stage(before, Community([speaker, noise], [1 - share, share], _NOISE)) for before, speaker in stages]


def _as_text(situation: Situation, environment: Environment) -> dict[str, float]:
    return dict(zip(map(situation.space.spell_form, environment.forms.tolist()), environment.chances.tolist()))


def setting_of(space: Any, name: str) -> Setting:
    grammar: Grammar = space.find(name)
    return tuple(space.settings[grammar].tolist()) if isinstance(grammar, int) else grammar


def neighbours_by_parameter(space: Any, name: str) -> dict[int, list[str]]:
    found = defaultdict(list)
    if is_listed(space):
        changes = space.changes
        entries = changes.entries_of(space.find(name))
        for parameter, neighbour in zip(changes.parameter[entries].tolist(), changes.to[entries].tolist()):
            found[parameter].append(space.names[neighbour])
        return found
    own = space.find(name)
    for other in space.neighbours_of(own):
        changed = (place for place, pair in enumerate(zip(own, other)) if pair[0] != pair[1] and SUSPENDED not in pair)
        found[next(changed)].append(space.name_of(other))
    return found


def contrasts_of(voices: Voices, name: str, seed: int) -> dict[str, Contrast | None]:
    """For each parameter. It has None if it surely has no pair, and an empty contrast if none turned up."""
    space, own = voices.space, voices.of_grammar(name)
    neighbours = neighbours_by_parameter(space, name)
    contrasts: dict[str, Contrast | None] = dict.fromkeys(parameter.name for parameter in space.parameters)
    is_infinite = has_diagrams(space) and is_probabilistic(space)
    language = {} if is_infinite else chances_of_forms(space, name)
    forms = Language(list(language))
    for place, others in neighbours.items():
        parameter = space.parameters[place].name
        bad = {} if is_infinite else _rejected_forms(space, others, language)
        if is_probabilistic(space):
            if (is_infinite or bad) and (speaker := voices.among(others)):
                judge, key = voices.judge(name, spelled=True), stream_key(seed)
                contrasts[parameter] = Contrast(same_draws(own, speaker), judge, key, prefers_same_words=True)
        elif bad:
            draw, key = nearest_forms(forms, bad, voices.speller), stream_key(seed, parameter)
            contrasts[parameter] = Contrast(draw, _judge_of_homonyms(space, language), key)
    return contrasts


def _rejected_forms(space: GrammarSpace, neighbours: list[str], language: Mapping[str, float]) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for neighbour in neighbours:
        for form, chance in chances_of_forms(space, neighbour).items():
            if chance and form not in language:
                weights[form] += chance
    return weights


def _judge_of_homonyms(space: GrammarSpace, language: Mapping[str, float]) -> Callable[[list[str]], Mask] | None:
    """A form that the grammar rejects may be spelled just as one that it licenses."""
    if not (has_rules(space) and space.theory.written.lexicon):
        return None
    reader = reader_of(space.theory.written, spelled=True)
    return lambda sentences: np.array(
        [any(form in language for form in reader.forms(each)) for each in sentences], bool
    )
