"""Write the notebooks from their pages. Run it after editing the tutorial, or the how-to on the clause."""

import doctest
import json
import re
from collections.abc import Iterator
from pathlib import Path

DOCS = Path(__file__).parent

_PYTHON = re.compile(r"^```python\n(.*?)^```$", re.M | re.S)
_DRAFT = re.compile(r'^```(theory|diff) title="mine.theory"\n(.*?)^```$', re.M | re.S)
_INSTRUCTIONS = """\
# A theory of the clause: exercises

Each exercise has a theory in which one judgement fails. Run its cell, and find the fault in the tree that should not
exist. Then mend the rules, not the judgements, and run the cell again until all of them hold. Each exercise starts from
the answer to the one before.

In a hosted notebook, first install triggerlab with `%pip install`, from the wheel or git URL that you were given."""

Cell = tuple[str, str]  # its type, and its text


def tutorial() -> Iterator[Cell]:
    pieces = _PYTHON.split((DOCS / "tutorial.md").read_text(encoding="utf-8"))
    return (("code" if number % 2 else "markdown", piece) for number, piece in enumerate(pieces))


def exercises() -> Iterator[Cell]:
    """Each numbered step sets a problem before its example, and answers it after."""
    _, *steps, ending = re.split(r"^(?=## )", (DOCS / "how-to" / "clause.md").read_text(encoding="utf-8"), flags=re.M)
    yield "markdown", _INSTRUCTIONS
    yield "code", "%load_ext triggerlab\nimport triggerlab as tl"
    theory = ""
    for step in steps:
        problem, _, answer = _PYTHON.split(step)
        theory = _after(problem, theory)
        yield "markdown", _DRAFT.sub(lambda draft: "" if draft[1] == "theory" else _untitled(draft[0]), problem)
        yield "code", f"%%theory mine\n{theory}"
        yield "markdown", f"<details><summary>The answer</summary>\n\n{_untitled(answer).strip()}\n\n</details>"
        theory = _after(answer, theory)
    yield "markdown", "## The whole theory"
    yield "code", f"%%theory mine\n{theory}"
    for number, piece in enumerate(_PYTHON.split(ending.replace('"mine.theory"', "mine"))):
        if number % 2:
            calls = [example.source for example in doctest.DocTestParser().get_examples(piece)]
            yield from (("code", call) for call in calls if "judgements=True" not in call)
        else:
            yield "markdown", re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", piece)  # the manual is not beside the notebook


def _untitled(text: str) -> str:
    return text.replace(' title="mine.theory"', "")


def _after(passage: str, theory: str) -> str:
    [(language, body)] = _DRAFT.findall(passage)
    return body if language == "theory" else patched(theory, body)


def patched(theory: str, diff: str) -> str:
    """A new line takes the place of one that was just removed, or else goes after the last line of its kind."""
    lines, place, last_kind = theory.splitlines(), 0, ""
    for change in diff.splitlines():
        line = change[1:]
        if change[0] == "-":
            place, last_kind = lines.index(line), _kind(line)
            del lines[place]
            continue
        if _kind(line) != last_kind:
            alike = [number for number, each in enumerate(lines) if _kind(each) == _kind(line)]
            if not alike:  # a paragraph of its own, before the grammars
                first_grammar = list(map(_kind, lines)).index("grammar")
                lines.insert(first_grammar, "")
            place, last_kind = alike[-1] + 1 if alike else first_grammar, _kind(line)
        lines.insert(place, line)
        place += 1
    return "\n".join(lines) + "\n"


def _kind(line: str) -> str:
    word = "rule" if "->" in line else line.partition(" ")[0]
    return "move" if word in ("barrier", "depth") else word


def notebook(cells: Iterator[Cell]) -> dict:
    written = []
    for number, (kind, text) in enumerate(cells):
        # This is how nbconvert learns which lexer colours a cell.
        metadata = {"magics_language": "theory"} if text.startswith("%%theory") else {}
        run = {"execution_count": None, "outputs": []} if kind == "code" else {}
        if source := text.strip().splitlines(keepends=True):
            written.append({"cell_type": kind, **run, "id": f"cell-{number}", "metadata": metadata, "source": source})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"cells": written, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


NOTEBOOKS = {"tutorial.ipynb": tutorial, "how-to/clause.ipynb": exercises}

if __name__ == "__main__":
    for name, cells in NOTEBOOKS.items():
        (DOCS / name).write_text(json.dumps(notebook(cells()), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
