"""The reference is made from the code. A page marks the place for a part with `<!-- from the code: PART -->`."""

import inspect
import re
from collections.abc import Iterable, Sequence
from typing import get_args, get_type_hints

from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer

import triggerlab as tl
from triggerlab.cli.application import COMMANDS
from triggerlab.cli.binding import bind, examples_of, options_of
from triggerlab.commands.shared.options import Option

_MARK = re.compile(r"^<!-- from the code: (?P<part>\w+)(?P<names>.*) -->$", re.M)


def setup(app: Sphinx) -> None:
    def fill(app: Sphinx, page: str, source: list[str]) -> None:
        source[0] = filled(source[0])

    app.connect("source-read", fill)


def filled(page: str) -> str:
    parts = {"commands": commands, "functions": functions, "learners": learners, "object": documented}
    return _MARK.sub(lambda mark: parts[mark["part"]](*mark["names"].split()), page)


def commands() -> str:
    pieces = []
    for panel, summaries in COMMANDS.items():
        pieces += [f"## {panel}", *(_command(name, summary) for name, summary in summaries.items())]
    return "\n\n".join(pieces)


def functions() -> str:
    return "\n\n".join(
        f"{documented(name)}\n\n{_own_attributes(name)}" for names in COMMANDS.values() for name in names
    )


def learners() -> str:
    listed = tl.learners()
    pieces = []
    for learner in listed.table.iter_rows(named=True):
        settings = [
            [f"`{setting}`", default and f"`{default}`", _plain(meaning)]
            for _, setting, default, meaning in listed.settings.filter(learner=learner["learner"]).iter_rows()
        ]
        pieces += [
            f"## `{learner['learner']}`",
            f"{_plain(learner['summary'])} Source: {learner['source']}.",
            f"It is {'solved exactly or simulated' if learner['exact'] else 'simulated'}. "
            f"By default `simulate` makes {learner['runs']:,} runs of at most {learner['sentences']:,} sentences.",
            _table(["Setting", "Default", "Meaning"], settings) if settings else "It has no settings.",
        ]
    return "\n\n".join(pieces)


def documented(name: str, *members: str) -> str:
    """A public function or class, and those members of a class that are public too."""
    kind = "class" if inspect.isclass(getattr(tl, name)) else "function"
    lines = ["```{eval-rst}", ".. default-role:: literal", "", f".. auto{kind}:: triggerlab.{name}"]
    if members:
        lines += [f"   :members: {', '.join(members)}", "   :undoc-members:"]
    return "\n".join([*lines, "```"])


def _own_attributes(command: str) -> str:
    """What a command's result has besides what every result has. A command may return one of several kinds."""
    declared = get_type_hints(getattr(tl, command))["return"]
    if declared is tl.Result:
        return ""
    meanings: dict[str, str] = {}
    for kind in get_args(declared) or (declared, *declared.__subclasses__()):
        for name in [*kind.__dataclass_fields__, *dir(kind)]:
            is_own = not (name.startswith("_") or hasattr(tl.Result, name) or name in tl.Result.__dataclass_fields__)
            if is_own and (meaning := _meaning(kind, name)):
                meanings.setdefault(name, meaning)
    rows = [[f"`.{name}`", _plain(meaning)] for name, meaning in meanings.items()]
    return _table([f"The result of `{command}` has", "Meaning"], rows) if rows else ""


def _meaning(kind: type, name: str) -> str | None:
    """The `#:` comment on a field, or the docstring of a property. An attribute with neither is internal."""
    if name in kind.__dataclass_fields__:
        return " ".join(ModuleAnalyzer.for_module(kind.__module__).find_attr_docs().get((kind.__name__, name), []))
    return inspect.getdoc(getattr(kind, name)) if hasattr(kind, name) else None


def _command(name: str, summary: str) -> str:
    options = options_of(name)
    usage, rows = f"triggerlab {name}", []
    for key, parameter in inspect.signature(bind(name)).parameters.items():
        option = options[key]
        if option.positional:
            usage += f" {option.metavar}"
        rows.append([f"`{_spelled(key, option)}`", _plain(option.help) + _default(parameter.default)])
    pieces = [
        f"### `{name}`",
        _plain(summary),
        f"Type `{usage} [OPTIONS]`, or in Python call {{py:func}}`triggerlab.{name}`.",
        _table(["Option", "Meaning"], rows),
        "\n".join(["```sh", *(f"triggerlab {example}" for example in examples_of(name)), "```"]),
    ]
    return "\n\n".join(pieces)


def _spelled(key: str, option: Option) -> str:
    if option.positional:
        return option.metavar
    names = ", ".join(option.names) or "--" + key.replace("_", "-")
    return f"{names} {option.metavar}".strip()


def _default(default: object) -> str:
    """The command line holds the default of an option with a value as a list of one."""
    return f" Default: `{default[0]}`." if isinstance(default, list) else ""


def _plain(text: str) -> str:
    """Help is plain text, apart from its backticks."""
    return re.sub(r"([*_<$])", r"\\\1", " ".join(text.split()))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
