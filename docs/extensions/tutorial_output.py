"""The site runs the tutorial's examples and shows what each gives, as its notebook would."""

import ast
import base64
import io
import re

from matplotlib.figure import Figure
from sphinx.application import Sphinx

_EXAMPLE = re.compile(r"^```python\n(?P<code>.*?)^```$", re.M | re.S)


def setup(app: Sphinx) -> None:
    app.connect("source-read", _add_output)


def _add_output(app: Sphinx, page: str, source: list[str]) -> None:
    if page == "tutorial":
        names: dict[str, object] = {}
        source[0] = _EXAMPLE.sub(lambda example: f"{example[0]}\n\n{_shown(_run(example['code'], names))}", source[0])


def _run(code: str, names: dict[str, object]) -> object:
    """The value of the last line, which must be an expression."""
    *statements, last = ast.parse(code).body
    exec(compile(ast.Module(statements, []), "tutorial.md", "exec"), names)
    return eval(ast.unparse(last), names)


def _shown(value: object) -> str:
    if not isinstance(value, Figure):
        return f"```{{code-block}} text\n:class: output\n\n{value!r}\n```"
    picture = io.BytesIO()
    value.savefig(picture, format="png", dpi=130)
    return (
        f"![The figure that this example draws](data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()})"
    )
