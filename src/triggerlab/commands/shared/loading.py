"""From what people type to spaces, learners and inputs."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, overload

from triggerlab.commands.shared.learner_names import Loaded, distinct_learners
from triggerlab.core.environment import Input
from triggerlab.core.learner import Learner
from triggerlab.core.settings import Settings
from triggerlab.core.space import GrammarSpace
from triggerlab.domains.catalogue import SPACES, built_in
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.learning.catalogue import DEFAULT_LEARNER, configure, parse_learner
from triggerlab.support.errors import TriggerlabError, unknown
from triggerlab.support.specs import split_settings, split_spec

Item = TypeVar("Item")


class DataFrame(Protocol):
    """A frame of Polars or of pandas, which need not be installed."""

    @property
    def columns(self) -> Any: ...

    @property
    def dtypes(self) -> Any: ...


SpaceLike: TypeAlias = str | os.PathLike[str] | DataFrame | Space | RankingSpace | TheorySpace
LearnerLike: TypeAlias = str | Settings | type[Settings]
InputLike: TypeAlias = str | os.PathLike[str] | DataFrame | Mapping[str, float] | Input
Several: TypeAlias = Item | Iterable[Item]

_WITH_FIXED = re.compile(r"(?P<tableaux>.+)[:,]fixed=(?P<table>.+)")
_SCRIPT = re.compile(r"(?P<path>.+\.py):(?P<name>\w+)(?::(?P<settings>.*))?")


@overload
def load(space: Literal["v2", "stress-qi", "stress", "colag"] | Space) -> Space: ...
@overload
def load(space: Literal["ot-metrics"] | RankingSpace) -> RankingSpace: ...
@overload
def load(space: Literal["forty"] | TheorySpace) -> TheorySpace: ...
@overload
def load(space: str | os.PathLike[str] | DataFrame) -> Any: ...  # only the caller knows which kind a file holds
@overload
def load(space: SpaceLike) -> Space | RankingSpace | TheorySpace: ...
def load(space: SpaceLike) -> Space | RankingSpace | TheorySpace:
    """A built-in space such as 'stress-qi:syllables=2-7', a file, or 'script.py:name' for one defined in Python."""
    if isinstance(space, Space | RankingSpace | TheorySpace):
        return space
    if is_frame(space):
        from triggerlab.formats.reading import read_space
        from triggerlab.formats.sheets.frames import file_of

        return read_space(file_of(space))
    if not isinstance(space, str | os.PathLike):
        raise TriggerlabError(f"{space!r:.60} is not a space. Give a name such as 'v2', a file or a data frame.")
    text = os.fspath(space)
    if "\n" in text.strip():
        raise TriggerlabError("A name has one line. To make a space from a theory's text, use triggerlab.theory.")
    if isinstance(space, str) and (with_fixed := _WITH_FIXED.fullmatch(text)):
        from triggerlab.formats.fixed_table import read_fixed_rankings

        return read_fixed_rankings(load(with_fixed["tableaux"]), with_fixed["table"])
    if isinstance(space, str) and text.partition(":")[0].strip().casefold() in SPACES:
        name, settings = split_spec(text)
        return built_in(name.casefold(), settings)
    if script := _SCRIPT.fullmatch(text):
        defined = _defined_in(script)
        if not isinstance(defined, Space | RankingSpace | TheorySpace):
            raise TriggerlabError(f"{text} is not a space. Make one with triggerlab.define_space.")
        return defined
    if not os.access(text, os.F_OK) and not Path(text).suffix:
        raise unknown("space or file", text, SPACES, "`triggerlab spaces` lists those built in.")
    if text.endswith(".py"):
        raise TriggerlabError(f"Say which name in the script is the space, as in {text}:space.")
    from triggerlab.formats.reading import read_space

    return read_space(Path(text))


def theory(text: str, name: str = "theory") -> Any:
    """The space that a theory defines, as if `text` were a `.theory` file. Results and errors call it `name`.

    After `%load_ext triggerlab`, a notebook's cell that starts with `%%theory NAME` does the same.
    """
    from triggerlab.formats.theory import read_theory_text

    if not isinstance(text, str) or (text.strip().endswith(".theory") and "\n" not in text):
        raise TriggerlabError(f"{text!r:.60} is not the text of a theory. To read a file, use triggerlab.load.")
    return read_theory_text(text, name)


def load_listed(space: SpaceLike) -> Space:
    """The space with its grammars listed, as exact analyses need. Too many are refused."""
    return as_listed(load(space))


def load_learner(learner: LearnerLike) -> Learner:
    """A spec such as 'tla:greedy=no', or 'script.py:Class' for a learner defined in Python."""
    found: Any = learner
    settings = {}
    if isinstance(learner, str):
        script = _SCRIPT.fullmatch(learner)
        if not script:
            return parse_learner(learner)
        found, settings = _defined_in(script), split_settings(script["settings"] or "", learner)
    if isinstance(found, type) and hasattr(found, "as_learner"):
        return configure(found, settings).as_learner()
    if not hasattr(found, "as_learner") or settings:
        raise TriggerlabError(f"{learner!r} is not a learner. Give a spec, or subclass RuleLearner or WeightLearner.")
    return copy(found).as_learner()  # nothing is remembered of it after this command


def load_learners(learners: Several[LearnerLike]) -> list[Learner]:
    """Without repeats, each under a spec of its own; and the TLA if none is given."""
    return distinct_learners(
        [Loaded(load_learner(each), _script_of(each)) for each in several(learners) or [DEFAULT_LEARNER]]
    )


def load_input(heard: InputLike | None, space: GrammarSpace, where: Sequence[str] = ()) -> Input | None:
    """A treebank's forms are spelled in the words of `space`. `where` selects among a file's sentences or rows."""
    if where and isinstance(heard, Input | Mapping):
        raise TriggerlabError("Only a file or a data frame has anything for `where` to select by. Leave it out.")
    if heard is None or isinstance(heard, Input):
        return heard
    if isinstance(heard, Mapping):
        return Input(dict(heard))
    from triggerlab.formats.reading import read_input
    from triggerlab.formats.selection import read_condition
    from triggerlab.formats.sheets.frames import file_of

    conditions = [read_condition(text) for text in where]
    if is_frame(heard):
        return read_input(file_of(heard), space, conditions)
    if not isinstance(heard, str | os.PathLike):
        raise TriggerlabError(f"{heard!r:.60} is not an input. Give a file, a data frame, or a dict of forms' weights.")
    return read_input(Path(heard) if isinstance(heard, str) else heard, space, conditions)


def is_grammar(text: str, space: GrammarSpace) -> bool:
    try:
        space.find(text)
    except TriggerlabError:
        return False
    return True


def is_frame(given: object) -> bool:
    """Whether it is a frame of Polars or pandas. Neither is imported to find out."""
    libraries = [sys.modules[name] for name in ("polars", "pandas") if name in sys.modules]
    kinds = [getattr(library, kind, None) for library in libraries for kind in ("DataFrame", "LazyFrame")]
    return isinstance(given, tuple(filter(None, kinds)))


def several(given: Any) -> list[Any]:
    """An option that may be absent, single or repeated, as a list."""
    if given is None:
        return []
    is_single = isinstance(given, str | Mapping) or is_frame(given) or not isinstance(given, Iterable)
    return [given] if is_single else list(given)


def _script_of(learner: LearnerLike) -> str | None:
    script = _SCRIPT.fullmatch(learner) if isinstance(learner, str) else None
    return f"{script['path']}:{script['name']}" if script else None


def _defined_in(script: re.Match[str]) -> object:
    if not Path(script["path"]).is_file():
        raise TriggerlabError(f"There is no file {script['path']}.")
    from triggerlab.support.scripts import run_script

    names = run_script(script["path"])
    if script["name"] not in names:
        public = (name for name in names if not name.startswith("_"))
        raise unknown(f"name in {script['path']} called", script["name"], public)
    return names[script["name"]]
