"""What is on the page, and the one self-contained HTML file that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, TypeAlias

from triggerlab.analyses.verdicts import FATES
from triggerlab.support.version import VERSION
from triggerlab.views.document import Block, Note, Table, Verbatim

Data: TypeAlias = dict[str, Any]  # handed to the scripts as JSON

EXACT, SAMPLED = "exact", "sampled"

_STYLES = ("page", "controls", "figures", "diagram", "media")
_SCRIPTS = (
    *("elements", "text", "viewing", "address", "charts", "diagram", "theory"),  # what the sections share
    *("target", "heat", "noise", "sample", "smoothness", "repairs", "main"),
)


@dataclass(frozen=True)
class Section:
    """One analysis. Without `blocks` it was left out, and `omission` says why."""

    blocks: Sequence[Block] = ()  # the verdict first
    command: str = ""  # what gives its numbers in full
    method: str = EXACT  # for the badge on its heading
    data: Data | None = None
    omission: str = ""
    is_folded: bool = False  # whether its tables are folded away, even with no figure


@dataclass(frozen=True)
class Key:
    """What the names on the page mean."""

    introduction: str
    tables: list[Table]  # of the parameters, and of the grammars that have names
    words: dict[str, str]  # those of the forms, where a theory glosses them
    learners: dict[str, str]
    terms: dict[str, str]


@dataclass(frozen=True)
class Page:
    space: str
    description: str
    dimensions: str
    learner: str
    verdict: str
    scope: list[str]  # what was left out
    key: Key
    targets: list[Data]
    first_target: int  # the position of the one that the page opens on
    aliases: dict[str, str]  # other names by which the address may call a grammar, each with its own name
    sections: dict[str, Section] = field(default_factory=dict)
    parameters: list[Data] = field(default_factory=list)  # only where grammars are shown value by value


def render(page: Page, command: str) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name, kind in {"table": Table, "note": Note, "verbatim": Verbatim}.items():
        environment.tests[name] = lambda block, kind=kind: isinstance(block, kind)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}
    data = {"fates": FATES, "targets": page.targets, "firstTarget": page.first_target, "parameters": page.parameters}
    data["aliases"] = list(page.aliases.items())
    figures = {name: section.data for name, section in page.sections.items()}
    return environment.get_template("page.html").render(
        page=page,
        command=command,
        version=VERSION,
        data=data | figures,
        style=_joined("styles", _STYLES, "css"),
        script=_joined("scripts", _SCRIPTS, "js"),
    )


def _joined(folder: str, names: Sequence[str], ending: str) -> str:
    return "\n".join((files(__package__) / folder / f"{name}.{ending}").read_text("utf-8") for name in names)
