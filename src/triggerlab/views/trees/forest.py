"""A tree for LaTeX's `forest` package, written so that an author can edit it."""

from collections.abc import Sequence

from triggerlab.core.derivation import Tree
from triggerlab.views.latex.text import latex_text
from triggerlab.views.trees.layout import LABEL_HEIGHT, ROW, Box, End, Node, layout_of, leaves_of

NEEDS_FOREST = r"% In the preamble: \usepackage{adjustbox,forest}"
_TEXT_HEIGHT = 0.9  # ems, from the top of a label to its baseline


def forest_of(trees: Sequence[Tree]) -> str:
    """It shrinks if it would not fit the page."""
    layout = layout_of(trees)
    ends = [end.leaf for arrow in layout.arrows for end in (arrow.tail, arrow.head)]
    names = {leaf: f"leaf{number}" for number, leaf in enumerate(leaves_of(layout.roots), 1) if leaf in ends}
    names |= {box.site: f"site{number}" for number, box in enumerate(layout.boxes, 1)}
    brackets = [line for root in layout.roots for line in _brackets(root, names)]
    arrows = [
        rf"\draw[-latex, rounded corners] ({_point(arrow.tail, names)})"
        f" -- ++(0, {_ems(arrow.tail.depth - arrow.depth)}) -| ({_point(arrow.head, names)});"
        for arrow in layout.arrows
    ]
    lines = [
        r"\par\noindent\begin{adjustbox}{max totalsize={\linewidth}{0.9\textheight}}",
        r"\begin{forest}",
        f"for tree={{fit=band, parent anchor=south, child anchor=north, s sep={_ems(layout.gap)}, l={_ems(ROW)},",
        "  l sep=0pt, inner sep=0pt,"
        f" text height={_ems(_TEXT_HEIGHT)}, text depth={_ems(LABEL_HEIGHT - _TEXT_HEIGHT)}}}",
        *(["[, phantom", *brackets, "]"] if layout.roots[1:] else brackets),
        *(line for box in layout.boxes for line in _box(box, names[box.site])),
        *arrows,
        r"\end{forest}",
        r"\end{adjustbox}\par\medskip",
    ]
    return "\n".join(lines)


def _brackets(node: Node, names: dict[Node, str]) -> list[str]:
    """A line for each node."""
    name = f", name={names[node]}" if node in names else ""
    lines = [f"[{{{_label(node)}}}{name}"]
    lines += ["  " + line for child in node.children for line in _brackets(child, names)]
    return [*lines[:-1], lines[-1] + "]"]


def _label(node: Node) -> str:
    name = r"\textit{t}" if node.is_trace else latex_text(node.name)
    features = rf"{{\scriptsize {latex_text(node.features)}}}" if node.features else ""
    index = f"$_{{{node.index}}}$" if node.index else ""
    return name + features + index


def _box(box: Box, site: str) -> list[str]:
    below = max(leaf.bottom for leaf in leaves_of([box.site])) - box.bottom
    return [
        rf"\node[fit to={{fake={{name={site}}}, descendants}},"
        f" inner xsep={_ems(box.margin)}, inner ysep=0pt] (moved) {{}};",
        r"\draw[gray, rounded corners] ([yshift=0.1em]moved.north west)"
        f" rectangle ([yshift={_ems(below)}]moved.south east);",
    ]


def _point(end: End, names: dict[Node, str]) -> str:
    shifts = {"xshift": end.shift, "yshift": end.leaf.bottom - end.depth}
    options = ", ".join(f"{name}={_ems(shift)}" for name, shift in shifts.items() if shift)
    return f"[{options}]{names[end.leaf]}.south" if options else f"{names[end.leaf]}.south"


def _ems(length: float) -> str:
    return f"{round(length, 2):g}em"
