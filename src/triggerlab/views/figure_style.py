"""The look that every figure shares. Series differ in dash and marker as well as colour."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib
import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from triggerlab.views.terminal import wrap

P = ParamSpec("P")
R = TypeVar("R")

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
BLACK, GREY, PALE = "#1A1A1A", "#767676", "#D9D9D9"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, GREY)
HEAT = "cividis"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_LONGEST_TICK = 100  # characters
_MARKERS = "os^DvPX"

STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "figure.titlesize": 12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.7,
    "lines.markersize": 4.5,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # journals ask for embedded TrueType
    "text.usetex": False,
}


def styled(draw: Callable[P, R]) -> Callable[P, R]:
    """Draw in the house style, leaving the caller's Matplotlib settings alone."""

    @wraps(draw)
    def draw_in_style(*args: P.args, **kwargs: P.kwargs) -> R:
        with matplotlib.rc_context(STYLE):
            return draw(*args, **kwargs)

    return draw_in_style


class Plot(Figure):
    """A figure that a notebook can show without pyplot."""

    def _repr_png_(self) -> bytes:
        from io import BytesIO

        image = BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


def new_figure(width: float = 6.8, height: float = 4.2) -> Figure:
    return Plot(figsize=(width, height))


def plain(text: str) -> str:
    """A user's text for a label: never mathematics, and never dropped from a legend for its underscore."""
    return "\u200b" * text.startswith("_") + text.replace("$", r"\$")


def series(position: int, *, markers: bool = False) -> dict[str, Any]:
    """Keyword arguments for the nth line of a plot."""
    look = {"color": COLOURS[position % len(COLOURS)], "linestyle": _DASHES[position % len(_DASHES)]}
    return {**look, "marker": _MARKERS[position % len(_MARKERS)]} if markers else look


def name_ticks(axis: Axis, names: Sequence[str], most: int = 24) -> None:
    """Label positions 0, 1, ... with names: all of them, or an even selection."""
    positions = np.arange(0, len(names), -(-len(names) // most))
    labels = [plain(_cut_between_words(names[position])) for position in positions.tolist()]
    crowded = axis.axis_name == "x" and sum(len(label) + 1 for label in labels) > 50  # type: ignore[attr-defined]
    is_small = len(labels) > 12 or max(map(len, labels)) > 28
    axis.set_ticks(positions, labels, rotation=90 if crowded else 0, fontsize=8 if is_small else None)


def _cut_between_words(name: str) -> str:
    if len(name) <= _LONGEST_TICK:
        return name
    first, *_ = wrap(name, _LONGEST_TICK)
    return f"{first}…"


@styled
def save_figure(figure: Figure, path: Path) -> None:
    figure.savefig(path)
