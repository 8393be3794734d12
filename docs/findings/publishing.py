"""What the scripts behind findings.md share: a Markdown table on stdout, and a figure in docs/images."""

from pathlib import Path

import polars as pl

from triggerlab.views.document import Table
from triggerlab.views.markup import markdown

IMAGES = Path(__file__).parents[1] / "images"
NAMED = ["english", "french", "german", "japanese"]  # CoLAG's four languages


def publish(name, rows, figure):
    print(markdown(Table(pl.DataFrame(rows))))
    figure.savefig(IMAGES / f"{name}.png", dpi=110)
