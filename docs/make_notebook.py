"""Write tutorial.ipynb from tutorial.md. Run it after editing the tutorial."""

import json
import re
from pathlib import Path

DOCS = Path(__file__).parent


def notebook() -> dict:
    pieces = re.split(r"^```python\n(.*?)^```$", (DOCS / "tutorial.md").read_text(encoding="utf-8"), flags=re.M | re.S)
    kinds = {"cell_type": "markdown"}, {"cell_type": "code", "execution_count": None, "outputs": []}
    cells = [
        {**kinds[number % 2], "id": f"cell-{number}", "metadata": {}, "source": piece.strip().splitlines(keepends=True)}
        for number, piece in enumerate(pieces)
        if piece.strip()
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


if __name__ == "__main__":
    (DOCS / "tutorial.ipynb").write_text(json.dumps(notebook(), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
