"""What --input says: files and grammars, in shares, from some sentence on, for every target or for one.

In full, one is `TARGET=SOURCE:SHARE@SENTENCE`, and only the source is needed.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import NamedTuple, TypeAlias, cast

from triggerlab.commands.shared.loading import InputLike, Several, is_grammar, load_input, several
from triggerlab.core.environment import Input, Mixture
from triggerlab.core.space import Grammar, GrammarSpace
from triggerlab.grammars.capabilities import has_rules, numbers_covering, words_of
from triggerlab.grammars.theory.reading.lines import plain_text
from triggerlab.grammars.without import SpeakersWithout, speech_weights
from triggerlab.support.errors import TriggerlabError, counted, listing
from triggerlab.support.specs import read_count, read_share
from triggerlab.views.document import percent

_ENDING = re.compile(r"(?P<rest>.+)(?P<mark>[:@])\s*(?P<number>[-+.\d][-+.,/^_\deE]*%?)\s*")


@dataclass(frozen=True)
class Source:
    """One --input."""

    heard: Input
    share: float | None = None
    first_sentence: int = 1
    replaces: bool = False  # whether it has an @, and so takes the place of the sources that have none
    target: str | None = None  # the only target that hears it


_OneInput: TypeAlias = InputLike | tuple[InputLike, float] | Source
Inputs: TypeAlias = InputLike | Iterable[_OneInput] | Mapping[str, "Inputs"] | None


class Schedule(NamedTuple):
    """What one target's learners hear, as the fields of a scenario."""

    input: Input | None  # None for the target's own forms
    later: tuple[tuple[int, Input], ...]

    @property
    def phrase(self) -> str:
        stages = [self.input.source if self.input else "the target's forms"]
        stages += [f"{heard.source} from sentence {before + 1:,} on" for before, heard in self.later]
        return ", then ".join(stages)


@dataclass(frozen=True, eq=False)
class GrammarInput(Input):
    """What a speaker of the grammar `source` says."""


@dataclass(frozen=True, eq=False)
class UnlistedInput(Input):
    """What a speaker of the grammar `source` says, where that is to be drawn and not listed."""


def read_sources(given: Inputs, space: GrammarSpace, *, listed: bool = True) -> list[Source]:
    """A dict gives forms their weights, or sources their shares, or targets their own inputs.

    Unless `listed`, a grammar is an `UnlistedInput`.
    """
    entries = list(given.items()) if isinstance(given, Mapping) else []
    if not all(isinstance(value, Real) for _, value in entries):
        sources = []
        for target, own in entries:
            theirs = read_sources(cast(Inputs, own), space, listed=listed)
            sources += [replace(source, target=str(target)) for source in theirs]
        return sources
    are_shares = entries and all(_names_a_source(key, space) for key, _ in entries)
    return [_read_source(each, space, listed) for each in several(entries if are_shares else given)]


def read_speakers(without: Several[str] | None, space: GrammarSpace) -> SpeakersWithout | None:
    """What --without says. Commas part several symbols, unless the space has a word with a comma."""
    symbols: list[str] = []
    for text in (str(each).strip() for each in several(without)):
        parts = [text] if "," in text and text in words_of(space) else text.split(",")
        symbols += [plain_text(part.strip()) if has_rules(space) else part.strip() for part in parts if part.strip()]
    return SpeakersWithout(space, tuple(sorted(set(symbols)))) if symbols else None


def as_said_by(speakers: SpeakersWithout | None, sources: Sequence[Source]) -> list[Source]:
    """The same sources, without what these speakers never say."""

    def said(heard: Input) -> Input:
        if speakers is None or isinstance(heard, UnlistedInput):
            return heard
        if isinstance(heard, GrammarInput):
            weights = speakers.speech_of(speakers.space.find(heard.source)).weights
            return Input(weights, f"{heard.source} {speakers.phrase}")
        return speakers.part_of(heard)

    return [replace(source, heard=said(source.heard)) for source in sources]


def owners(sources: Sequence[Source]) -> list[str]:
    """The targets that have an input of their own."""
    return list(dict.fromkeys(source.target for source in sources if source.target is not None))


def schedules_for(targets: Sequence[Grammar | None], sources: Sequence[Source], space: GrammarSpace) -> list[Schedule]:
    """A target hears its own sources, and those that name no target."""
    owner_of = {name: space.find(name) for name in owners(sources)}
    for name, owner in owner_of.items():
        if owner not in targets:
            raise TriggerlabError(f'{name} has an --input, but is not a target. Add --target "{name}".')
    own: dict[Grammar | None, Schedule] = {
        owner: _schedule([each for each in sources if each.target is None or owner_of[each.target] == owner])
        for owner in owner_of.values()
    }
    if all(target in own for target in targets):
        return [own[target] for target in targets]
    common = _schedule([source for source in sources if source.target is None])
    return [own.get(target, common) for target in targets]


def check_all_heard(last_change: int, limit: int) -> None:
    """Refuse an input that would begin after a run's last sentence."""
    if last_change >= limit:
        raise TriggerlabError(
            f"The --input from sentence {last_change + 1:,} on is past --sentences {limit}, and would never be heard. "
            "Raise --sentences or leave it out."
        )


def input_notices(sources: Sequence[Source], space: GrammarSpace) -> list[str]:
    """What each file's reader had to say, and the forms that no grammar licenses."""
    notices = []
    for heard in (source.heard for source in sources):
        if heard.note:
            notices.append(heard.note)
        if outside := heard.outside(numbers_covering(space, heard.weights)):
            commonest = [repr(form) for form in sorted(outside, key=lambda form: -outside[form])]
            share = sum(outside.values()) / sum(heard.weights.values())
            notices.append(
                f"No grammar of {space.name} licenses {counted(len(outside), 'form')} in {heard.source} "
                f"({percent(share)} of what is heard): {listing(commonest, most=4)}. Learners still hear them."
            )
    return list(dict.fromkeys(notices))


def _schedule(sources: Sequence[Source]) -> Schedule:
    if any(source.replaces and source.first_sentence == 1 for source in sources):
        sources = [source for source in sources if source.replaces]
    stages = {
        first: _mixed([source for source in sources if source.first_sentence == first])
        for first in sorted({source.first_sentence for source in sources})
    }
    opening = stages.pop(1, None)
    return Schedule(opening, tuple((first - 1, heard) for first, heard in stages.items()))


def _mixed(sources: Sequence[Source]) -> Input:
    """The sources that are heard together."""
    names = [source.heard.source for source in sources]
    given = [source.share for source in sources if source.share is not None]
    if len(sources) == 1:
        if given and given != [1]:
            raise TriggerlabError(
                f"{names[0]} has a share, but nothing is heard beside it. Give the rest too, as in "
                "--input A:0.7 --input B:0.3."
            )
        return sources[0].heard
    if 0 < len(given) < len(sources):
        raise TriggerlabError(f"Give a share to each of {listing(names)} or to none, as in --input A:0.7.")
    weights = given or [1.0] * len(sources)
    if min(weights) < 0 or not sum(weights):
        raise TriggerlabError(f"The shares of {listing(names)} must not be negative, or all 0.")
    phrase = listing([f"{percent(weight / sum(weights))} {name}" for weight, name in zip(weights, names)], most=20)
    return Mixture.of([(weight, source.heard) for weight, source in zip(weights, sources)], phrase)


def _read_source(given: _OneInput, space: GrammarSpace, listed: bool) -> Source:
    if isinstance(given, Source):
        return given
    if isinstance(given, tuple):
        if len(given) != 2:
            raise TriggerlabError("An input with its share is a pair, such as ('L5', 0.7).")
        return replace(_read_source(given[0], space, listed), share=read_share("A share of --input", given[1]))
    if isinstance(given, str | int):
        return _read_text(str(given), space, listed)
    heard = load_input(given, space)
    assert heard is not None
    return Source(heard)


def _read_text(text: str, space: GrammarSpace, listed: bool) -> Source:
    """A file's or grammar's own name may contain any of the marks, so the whole text is tried first."""
    if _is_file(text):
        return _read_source(Path(text), space, listed)
    if is_grammar(text, space):
        return Source(_speech_of(text, space, listed))
    ends_in_a_file = any(_is_file(text[equals.end() :]) for equals in re.finditer("=", text))
    if not ends_in_a_file and (ending := _ENDING.fullmatch(text)):
        return _with_ending(_read_text(ending["rest"], space, listed), ending)
    for equals in reversed(list(re.finditer("=", text))):  # the longest target first, since NS begins NS=no
        target, source = text[: equals.start()].strip(), text[equals.end() :].strip()
        if is_grammar(target, space):
            return replace(_read_text(source, space, listed), target=target)
    if Path(text).suffix or os.sep in text or os.access(text, os.F_OK):
        return _read_source(Path(text), space, listed)  # its reader says what is wrong
    try:
        return Source(_speech_of(text, space, listed))
    except TriggerlabError as error:
        raise TriggerlabError(f"--input takes a file or a grammar, and there is no file {text}. {error}") from error


def _with_ending(source: Source, ending: re.Match[str]) -> Source:
    if ending["mark"] == ":" and source.share is None:
        return replace(source, share=read_share("A share of --input", ending["number"]))
    if ending["mark"] == "@" and not source.replaces:
        first = max(1, read_count("The sentence after @", ending["number"]))
        return replace(source, first_sentence=first, replaces=True)
    raise TriggerlabError(f"--input {ending[0]} has {ending['mark']} twice. Give --input once for each.")


def _speech_of(name: str, space: GrammarSpace, listed: bool) -> Input:
    """What a speaker of this grammar says."""
    if not listed:
        space.find(name)
        return UnlistedInput({name: 1}, name)
    return GrammarInput(speech_weights(space, name), name)


def _names_a_source(key: str, space: GrammarSpace) -> bool:
    """Whether a key of a dict is a file or a grammar. As a rule it is a form."""
    return key not in space.form_numbers and (_is_file(str(key)) or is_grammar(str(key), space))


def _is_file(text: str) -> bool:
    try:
        if Path(text).exists():
            return not Path(text).is_dir()
    except (OSError, ValueError):
        return False
    if ":" not in text:
        return False
    from triggerlab.formats.sheets.reading import names_worksheet

    return names_worksheet(text)
