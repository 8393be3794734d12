"""A researcher's `learn` method as Numba can take it: on a NamedTuple of the attributes that it uses."""

import inspect
import re
from collections import namedtuple
from collections.abc import Callable
from itertools import count
from types import FunctionType
from typing import Any, Literal, NamedTuple

from triggerlab.learning.weights.child import Child
from triggerlab.learning.weights.choices import Choices
from triggerlab.learning.weights.rule import WeightRule
from triggerlab.support.arrays import Array
from triggerlab.support.fingerprints import Ingredients, codes_in
from triggerlab.support.kernels import helper, inlined, kernel
from triggerlab.support.streams import new_stream

Way = Literal["inlined", "helper"]  # the first is faster, and the second may make arrays and lists

_classes: dict[tuple[Any, ...], type] = {}
_findings: dict[type, str] = {}  # why each class does not compile, or ""
_serial = count()


class OwnUpdate(NamedTuple):
    own: Any  # the learner itself, or its translation

    def learn(self, child: Child, form: int, stream: Array) -> bool:
        self.own.learn(child, form, stream)
        return True

    def new_workspace(self, choices: Choices) -> tuple[()]:
        return ()


def attributes_used(learner: object) -> list[str]:
    """Every name in `learn`, and in the learner's methods that it calls."""
    names = ["learn"]
    for name in names:
        if isinstance(method := inspect.getattr_static(learner, name, None), FunctionType):
            found = [each for code in codes_in(method.__code__) for each in code.co_names]
            names += [each for each in dict.fromkeys(found) if each not in names]
    return names


def translated(learner: object, way: Way) -> Any:
    used = {name: inspect.getattr_static(learner, name) for name in attributes_used(learner) if hasattr(learner, name)}
    methods = {name: each for name, each in used.items() if isinstance(each, FunctionType)}
    fields = {name: getattr(learner, name) for name in ("rate", *used) if name not in methods}
    # Numba builds in the values of globals, so a class serves only until one of those changes.
    fingerprints = [Ingredients(method, (), b"").fingerprint for method in methods.values()]
    key = way, *fields, *methods.values(), *fingerprints
    if key not in _classes:
        _classes[key] = _new_class(list(fields), methods, way)
    return _classes[key](*fields.values())


def _new_class(fields: list[str], methods: dict[str, FunctionType], way: Way) -> type:
    kind = namedtuple(f"Own{next(_serial)}", fields)  # type: ignore[misc]  # Numba tells classes apart by name
    for name, method in methods.items():
        setattr(kind, name, method)
    original = methods["learn"]
    body = FunctionType(original.__code__, original.__globals__, None, original.__defaults__, original.__closure__)
    kind.learn = _calling(inlined(body) if way == "inlined" else helper(body))  # type: ignore[attr-defined]
    return kind


def _calling(body: Callable[..., Any]) -> Callable[..., None]:
    def learn(self: Any, child: Child, form: int, stream: Array) -> None:
        body(self, child, form, stream)

    return learn


def first_way_that_compiles(learner: object, rule: WeightRule) -> tuple[Way | None, str]:
    """Or else None and the reason, which is given only the first time."""
    ways: tuple[Way, ...] = "inlined", "helper"
    for way in ways:
        try:
            own = translated(learner, way)
        except ValueError as error:  # an attribute that cannot be a NamedTuple's field
            return None, f"{error}."
        is_new = type(own) not in _findings
        if is_new:
            _findings[type(own)] = _obstacle(own, rule.new_state(), inspect.getfile(type(learner).learn))  # type: ignore[attr-defined]
        if not _findings[type(own)]:
            return way, ""
    return None, _findings[type(own)] if is_new else ""


def _obstacle(own: Any, child: Child, script: str) -> str:
    from triggerlab.support.references import Reference

    for name, value in own._asdict().items():
        try:
            Reference((value,))
        except ValueError:
            return f"self.{name} is a {type(value).__name__}: give numbers, or lists of numbers."
    try:
        _try_out.compiled(OwnUpdate(own), child, new_stream(), False)
    except Exception as error:  # Numba's errors have no common base
        return _in_brief(str(error), script)
    return ""


@kernel
def _try_out(update: OwnUpdate, child: Child, stream: Array, really: bool) -> None:
    if really:
        update.learn(child, 0, stream)


def _in_brief(message: str, script: str) -> str:
    """Numba's message runs to pages. The innermost cause comes just before the first line that it quotes."""
    message = re.sub(r"\x1b\[[0-9;]*m", "", message)
    name = re.escape(re.split(r"[/\\]", script)[-1])
    place = re.search(rf'File "[^"]*{name}", line (\d+)', message)
    before = message[: place.start()] if place else message
    cause = re.split(r"Failed in nopython mode pipeline.*\n", before)[-1].strip().partition("\n")[0]
    cause = re.split(r" of type (?:Child|Own\d+)\(| found for signature", cause)[0][:200].rstrip(".:")
    return f"At line {place[1]}: {cause}." if place else f"{cause}."
