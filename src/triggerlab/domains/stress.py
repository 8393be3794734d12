"""Two spaces of stress systems, from the theory in `metrical`.

`stress-qi` is the quantity-insensitive subspace of Turkel (1997), numbered as in its Table 4.
`stress` is our reconstruction of the whole space, and has the 216 grammars that Turkel reports.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from triggerlab.core.parameters import Parameter
from triggerlab.domains.custom import with_names
from triggerlab.domains.legal_settings import Setting, legal_settings
from triggerlab.domains.metrical import PARAMETERS, MetricalTheory
from triggerlab.grammars.listed.space import Space, licensing
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, TriggerlabError

MOST_SYLLABLES = {"stress-qi": 30, "stress": 9}  # each further syllable triples the words of `stress`
INSENSITIVE = ("P1", "P3", "P4", "P8A", "P8", "P10")

# Our own labels, not Turkel's: one setting that gives each language's textbook pattern, without its exceptions.
INSENSITIVE_LANGUAGES = {
    "latvian": "P1=L,P3=L,P4=L,P8A=N,P10=N",
    "lakota": "P1=L,P3=L,P4=R,P8A=N,P10=N",
    "maranungku": "P1=L,P3=L,P4=L,P8A=N,P10=Y",
    "swahili": "P1=R,P3=R,P4=L,P8A=N,P10=N",
    "french": "P1=R,P3=R,P4=R,P8A=N,P10=N",
    "weri": "P1=R,P3=R,P4=R,P8A=N,P10=Y",
    "macedonian": "P1=R,P3=R,P4=L,P8A=Y,P8=R,P10=N",
}
LATIN = "P1=R,P2=B,P3=R,P4=L,P5=Y,P6=R,P8A=Y,P8=R,P10=N"


def stress_qi(syllables: str) -> Space:
    parameters = tuple(parameter for parameter in PARAMETERS if parameter.name in INSENSITIVE)
    theory = MetricalTheory(parameters, tuple("L" * length for length in _within_limit("stress-qi", syllables)), False)

    def place_in_table(setting: Sequence[int]) -> tuple[str, ...]:
        g = theory.grammar(setting)
        return g.P1, g.P8A, g.P10, g.P3, g.P4, g.P8

    return _space("stress-qi", theory, sorted(_settings(parameters), key=place_in_table), INSENSITIVE_LANGUAGES)


def stress(syllables: str) -> Space:
    words = ("".join(word) for length in _within_limit("stress", syllables) for word in product("LCV", repeat=length))
    aliases = {language: f"{setting},P2=B,P5=N" for language, setting in INSENSITIVE_LANGUAGES.items()}
    theory = MetricalTheory(PARAMETERS, tuple(words), True)
    return _space("stress", theory, _settings(PARAMETERS), aliases | {"latin": LATIN})


def _legal(setting: Setting) -> bool:
    return setting.get("P2") != "U" or setting["P5"] == "Y"


def _suspended(setting: Setting) -> list[str]:
    unbounded = setting.get("P2") == "U"
    idle = {
        "P3": unbounded,
        "P4": unbounded and setting["P7"] == "Y",
        "P6": setting.get("P5") == "N",
        "P7": not unbounded,
        "P8": setting["P8A"] == "N",
    }
    return [name for name in setting if idle.get(name)]


def _settings(parameters: Sequence[Parameter]) -> list[tuple[int, ...]]:
    return legal_settings("stress", {p.name: p.values for p in parameters}, _legal, _suspended)


def _within_limit(name: str, syllables: str) -> range:
    lengths = word_lengths(name, syllables)
    if lengths[-1] > MOST_SYLLABLES[name]:
        raise TooLargeError(f"Words in {name} have at most {MOST_SYLLABLES[name]} syllables. Ask for shorter ones.")
    return lengths


def _space(name: str, theory: MetricalTheory, settings: list[tuple[int, ...]], aliases: Mapping[str, str]) -> Space:
    patterns, chosen = _stress_patterns(theory, settings)
    used = np.zeros((len(theory.words), len(patterns)), bool)
    used[np.arange(len(theory.words)), chosen] = True
    word_of, pattern_of = np.nonzero(used)
    form_of = (np.cumsum(used, dtype=np.int32) - 1).reshape(used.shape)[np.arange(len(theory.words)), chosen]
    digits = np.array([list(map(int, pattern.ljust(len(theory.words[-1]), "0"))) for pattern in patterns], np.int8)
    speakers = np.repeat(np.arange(len(settings)), len(theory.words))
    space = Space(
        name=name,
        parameters=theory.parameters,
        settings=np.array(settings, np.int16),
        names=[str(number) for number in range(1, len(settings) + 1)],
        forms=[theory.form(theory.words[w], patterns[p]) for w, p in zip(word_of.tolist(), pattern_of.tolist())],
        licensed=licensing(speakers, form_of.ravel(), (len(settings), len(word_of))),
        description="The language names are our labels for textbook patterns.",
        theory=theory,
        word_of=word_of.astype(np.int32),
        stress_of=digits[pattern_of],
    )
    return with_names(space, {}, aliases)


def _stress_patterns(theory: MetricalTheory, settings: list[tuple[int, ...]]) -> tuple[list[str], Array]:
    """The patterns that occur, and grammars x words: the one that each grammar gives each word."""
    parses, chosen = theory.parses(settings)
    numbers: dict[str, int] = {}
    pattern_of = np.array([numbers.setdefault(parsed.stresses, len(numbers)) for parsed in parses], np.int32)
    return list(numbers), pattern_of[chosen]


def word_lengths(space: str, syllables: str) -> range:
    """The lengths that a setting such as '5' or '2-7' asks for."""
    match = re.fullmatch(r"([0-9]{1,9})(?: *[-–] *([0-9]{1,9}))?", syllables)
    lengths = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not lengths or lengths[0] < 2:
        raise TriggerlabError(f"{space}:syllables is a length of 2 or more, or a range such as 2-7, not {syllables!r}.")
    return lengths
