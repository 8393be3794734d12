"""Trees with their arrows, drawn with Matplotlib. The axes' unit is the em, and depth goes down."""

import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.patches import FancyBboxPatch, Patch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from triggerlab.core.derivation import Derivation, Tree
from triggerlab.support.errors import one_line
from triggerlab.views.canvas import Canvas, drawing
from triggerlab.views.figure_style import GREY
from triggerlab.views.trees.layout import MOST_NODES, ROW, Arrow, Box, Node, layout_of, walk, with_sites

_TYPE: Any = {"font.family": ["STIXGeneral", "DejaVu Sans"], "font.size": 12}  # both come with Matplotlib
_POINTS_AN_INCH = 72
_LARGEST_SIDE = 30  # inches. A larger figure gets smaller type

# In ems.
_BASELINE = 0.9
_SMALL, _SUBSCRIPT_DROP = 0.72, 0.2
_LINE = 0.05
_CORNER, _HEAD_LENGTH, _HEAD_WIDTH = 0.35, 0.4, 0.28
_MARGIN, _TREES_APART, _WIDEST_ROW = 0.5, 3, 60


class _Run(NamedTuple):
    """A part of a label that is in one type."""

    text: str
    size: float = 1
    drop: float = 0
    style: Any = "normal"

    @property
    def width(self) -> float:
        font = FontProperties(size=100, style=self.style)
        return text_to_path.get_text_width_height_descent(self.text, font, ismath=False)[0] / 100 * self.size


def _runs_of(node: Node) -> list[_Run]:
    runs = [
        _Run(one_line(node.name), style="italic" if node.is_trace else "normal"),
        _Run(one_line(node.features), _SMALL),
        _Run(node.index, _SMALL, _SUBSCRIPT_DROP),
    ]
    return [run for run in runs if run.text]


class _Picture:
    """The trees of one derivation, perhaps under a caption."""

    def __init__(self, trees: Sequence[Tree], caption: str) -> None:
        self.layout = layout_of(trees)
        self.caption = _Run(one_line(caption))
        self.widths = {node: sum(run.width for run in _runs_of(node)) for node in walk(self.layout.roots)}
        self.middles: dict[Node, float] = {}
        right = self._place(self.layout.roots, self.layout.margin) + self.layout.margin
        self.width = max(right, self.caption.width) if caption else right
        self.headroom = ROW if caption else 0
        self.height = self.headroom + self.layout.depth

    def _place(self, sisters: list[Node], left: float) -> float:
        """Each in a band of its own, midway between its first and last daughters. The right edge is returned."""
        for node in sisters:
            half = self.widths[node] / 2
            right, middle = left, left + half
            if node.children:
                right = self._place(node.children, left)
                middle = (self.middles[node.children[0]] + self.middles[node.children[-1]]) / 2
            overhang = max(0, left + half - middle)
            self.middles[node] = middle
            for each in walk([node]):
                self.middles[each] += overhang
            left = max(right, middle + half) + overhang + self.layout.gap
        return left - self.layout.gap

    def draw(self, pen: "_Pen") -> None:
        if self.caption.text:
            pen.write([self.caption], 0, -self.headroom)
        for node, middle in self.middles.items():
            pen.write(_runs_of(node), middle - self.widths[node] / 2, node.top)
        pen.lines(
            [(self.middles[node], node.bottom), (self.middles[child], child.top)]
            for node in self.middles
            for child in node.children
        )
        for box in self.layout.boxes:
            self._draw_box(pen, box)
        for arrow in self.layout.arrows:
            self._draw_arrow(pen, arrow)

    def _draw_box(self, pen: "_Pen", box: Box) -> None:
        inside = list(walk(box.site.children))
        left = min(self.middles[node] - self.widths[node] / 2 for node in inside) - box.margin
        right = max(self.middles[node] + self.widths[node] / 2 for node in inside) + box.margin
        top = inside[0].top - 0.1
        outline = f"round, pad=0, rounding_size={_CORNER}"
        pen.add(FancyBboxPatch((left, top), right - left, box.bottom - top, outline, fill=False, edgecolor=GREY))

    def _draw_arrow(self, pen: "_Pen", arrow: Arrow) -> None:
        start, end = (self.middles[each.leaf] + each.shift for each in (arrow.tail, arrow.head))
        level, tip, turn = arrow.depth, arrow.head.depth, _CORNER if end > start else -_CORNER
        neck = tip + _HEAD_LENGTH
        down = [(start, arrow.tail.depth), (start, level - _CORNER), (start, level), (start + turn, level)]
        up = [(end - turn, level), (end, level), (end, level - _CORNER), (end, neck)]
        corner = [Path.LINETO, Path.CURVE3, Path.CURVE3]
        shaft = Path([*down, *up], [Path.MOVETO, *corner, *corner, Path.LINETO])
        pen.add(PathPatch(shaft, fill=False, edgecolor=pen.ink))
        pen.add(Polygon([(end, tip), (end - _HEAD_WIDTH / 2, neck), (end + _HEAD_WIDTH / 2, neck)], color=pen.ink))


class _Pen:
    """It draws one picture, whose root's top is at depth 0."""

    def __init__(self, axes: Axes, em: float, left: float, top: float) -> None:
        self.axes, self.em, self.ink = axes, em, matplotlib.rcParams["text.color"]
        self.transform = Affine2D().translate(left, top) + axes.transData

    def write(self, runs: Sequence[_Run], left: float, top: float) -> None:
        """Type is wider on a screen than in print, so a name with more after it is placed by its right edge."""
        for place, run in enumerate(runs):
            edge, side = (left, "left") if place or not runs[1:] else (left + run.width, "right")
            look = {"fontsize": self.em * run.size, "fontstyle": run.style, "parse_math": False, "ha": side}
            self.axes.text(edge, top + _BASELINE + run.drop, run.text, transform=self.transform, **look)
            left += run.width

    def lines(self, segments: Iterable[list[tuple[float, float]]]) -> None:
        lines = LineCollection(list(segments), color=self.ink, linewidth=self.em * _LINE, transform=self.transform)
        self.axes.add_collection(lines, autolim=False)

    def add(self, patch: Patch) -> None:
        patch.set(linewidth=self.em * _LINE, transform=self.transform)
        self.axes.add_artist(patch)


@drawing
def derivations_figure(canvas: Canvas, derivations: Sequence[Derivation], remark: str = "") -> None:
    """The last tree of each. Where there are several, each has its form above it."""
    has_captions = len(derivations) > 1
    with matplotlib.rc_context(_TYPE if canvas.is_new else {}):
        pictures = [_Picture(each.stages[-1].trees, each.form if has_captions else "") for each in derivations]
        corners, width, height = _in_rows(pictures)
        height += ROW if remark else 0
        width = max(width, _Run(remark).width + 2 * _MARGIN) if remark else width
        size = matplotlib.rcParams["font.size"]
        inches_an_em = min(size / _POINTS_AN_INCH, _LARGEST_SIDE / max(width, height))
        axes = canvas.bare_axes(width * inches_an_em, height * inches_an_em)
        axes.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
        room = axes.get_window_extent().width / axes.figure.dpi * _POINTS_AN_INCH
        em = room / width
        for picture, (left, top) in zip(pictures, corners):
            picture.draw(_Pen(axes, em, left, top + picture.headroom))
        if remark:
            _Pen(axes, em, _MARGIN, height - ROW).write([_Run(remark, drop=1)], 0, 0)


def _in_rows(pictures: Sequence[_Picture]) -> tuple[list[tuple[float, float]], float, float]:
    """The top left corner of each, and the width and height of them all."""
    corners = []
    left = top = right = bottom = _MARGIN
    for picture in pictures:
        if left > _MARGIN and left + picture.width > _WIDEST_ROW:
            left, top = _MARGIN, bottom + _TREES_APART
        corners.append((left, top))
        right, bottom = max(right, left + picture.width), max(bottom, top + picture.height)
        left += picture.width + _TREES_APART
    return corners, right + _MARGIN, bottom + _MARGIN


def can_draw(trees: Sequence[Tree]) -> bool:
    """Whether they are small enough, and our type has all their letters."""
    nodes = list(walk(with_sites(trees)))
    fonts = [get_font(findfont(family)) for family in _TYPE["font.family"]]
    letters = {letter for node in nodes for run in _runs_of(node) for letter in run.text}
    return len(nodes) <= MOST_NODES and all(any(font.get_char_index(ord(each)) for font in fonts) for each in letters)


def svg_of(derivation: Derivation) -> bytes:
    """For a page. One derivation always gives the same bytes."""
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "tree"}):
        derivations_figure(None, [derivation]).savefig(image, format="svg", metadata={"Date": None})
    return image.getvalue()
