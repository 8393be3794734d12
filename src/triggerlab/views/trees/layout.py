"""Where the arrows of a tree run, so that none crosses a label or a branch.

Each leaf has a column to itself, and nothing stands below it. An arrow goes down from a trace, along under all that
lies between, and up to the next place in the chain. A phrase that has moved is boxed, and its arrow ends at the box.
Depths are in ems, down from the top of the root. How wide a column is depends on the type, and so on the medium.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from triggerlab.core.derivation import Link, Tree
from triggerlab.support.errors import check_limits

MOST_NODES = 500
ROW = 2.6  # from the top of a label to the top of its daughters'
LABEL_HEIGHT = 1.25

_GAP = 0.7  # between sisters
_BOX_MARGIN = 0.3
_ARROW_DROP = 0.8  # enough for a corner and a head
_ARROWS_APART = 0.45  # where several meet one leaf
_FEATURES = re.compile(r"(?<=.)(\[[^\[\]]*\])+$")


@dataclass(eq=False)
class Node:
    """A node of a tree, or a landing site above what has moved to it."""

    label: str
    children: list["Node"]
    links: tuple[Link, ...] = ()
    arrival: Link | None = None  # of a site
    row: int = field(default=0, init=False)

    @property
    def index(self) -> str:
        return ",".join(str(link.chain) for link in self.links)

    @property
    def name(self) -> str:
        """As it is printed, without its features."""
        if self.arrival:
            return f"⟨{self.arrival.site}⟩".replace("'", "′")
        return self.label.removesuffix(self.features).replace("'", "′")

    @property
    def features(self) -> str:
        found = None if self.arrival else _FEATURES.search(self.label)
        return found[0] if found else ""

    @property
    def is_trace(self) -> bool:
        return self.name == "t" and not self.children

    @property
    def top(self) -> float:
        return self.row * ROW

    @property
    def bottom(self) -> float:
        return self.top + LABEL_HEIGHT


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.children)


def leaves_of(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in walk(nodes) if not node.children]


def with_sites(trees: Sequence[Tree], outer: int = 0) -> list[Node]:
    """The trees with a node for each landing site. The last `outer` links of each have been dealt with."""
    nodes = []
    # A mover that has no node of its own may be several trees.
    for link, alike in groupby(trees, key=lambda tree: tree.links[-1 - outer] if len(tree.links) > outer else None):
        if link is None:
            nodes += [Node(tree.label, with_sites(tree.children), tree.links) for tree in alike]
        else:
            mover = with_sites(list(alike), outer + 1)
            nodes += [Node(f"<{link.site}>", mover, arrival=link)] if link.site else mover
    return nodes


@dataclass(eq=False)
class Box:
    """Around all that stands below a site."""

    site: Node
    margin: float  # at its sides
    bottom: float = 0


@dataclass(eq=False)
class End:
    """One end of an arrow, in the column of a leaf."""

    leaf: Node
    box: Box | None = None
    shift: float = 0  # to the right of the leaf's middle

    @property
    def depth(self) -> float:
        return self.box.bottom if self.box else self.leaf.bottom


@dataclass(eq=False)
class Arrow:
    tail: End
    head: End
    depth: float = 0  # of its level part


class Layout(NamedTuple):
    roots: list[Node]
    boxes: list[Box]
    arrows: list[Arrow]
    margin: float  # that of the outermost box
    gap: float  # between sisters, with room for the sides of boxes
    depth: float


def layout_of(trees: Sequence[Tree]) -> Layout:
    roots = with_sites(trees)
    nodes = list(walk(roots))
    check_limits("This tree", [(len(nodes), MOST_NODES, "nodes")], "Try a shorter form, or take the tree as text.")
    for node in nodes:
        for child in node.children:
            child.row = node.row + 1
    columns = {leaf: column for column, leaf in enumerate(leaves_of(roots))}
    boxes = _boxes(nodes)
    arrows = _arrows(nodes, boxes)
    depth = _set_depths(columns, list(boxes.values()), arrows)
    _set_shifts(columns, arrows)
    margin = max((box.margin for box in boxes.values()), default=0)
    return Layout(roots, list(boxes.values()), arrows, margin, _GAP + 2 * margin, depth)


def _boxes(nodes: list[Node]) -> dict[Node, Box]:
    """For each site that holds more than one leaf, the innermost first."""
    boxes: dict[Node, Box] = {}
    for site in reversed(nodes):
        if site.arrival and len(leaves_of([site])) > 1:
            inner = [boxes[node].margin for node in walk(site.children) if node in boxes]
            boxes[site] = Box(site, max(inner, default=0) + _BOX_MARGIN)
    return boxes


def _arrows(nodes: list[Node], boxes: dict[Node, Box]) -> list[Arrow]:
    """A trace inside a silent phrase is not drawn, and so has no arrow."""
    traces = {(link.chain, link.step): node for node in nodes for link in node.links if not node.children}
    arrows = []
    for site in nodes:
        if site.arrival and (trace := traces.get((site.arrival.chain, site.arrival.step - 1))):
            moved = leaves_of([site])
            words = [leaf for leaf in moved if not leaf.is_trace] or moved
            arrows.append(Arrow(End(trace), End(words[len(words) // 2], boxes.get(site))))
    return arrows


def _set_depths(columns: dict[Node, int], boxes: list[Box], arrows: list[Arrow]) -> float:
    """Each box and arrow passes under all that is in its columns, the narrowest first. It returns the deepest."""
    spans: dict[Box | Arrow, set[int]] = {box: {columns[leaf] for leaf in leaves_of([box.site])} for box in boxes}
    for arrow in arrows:
        ends = {columns[arrow.tail.leaf], columns[arrow.head.leaf]}
        entered = [spans[box] for box in boxes if len(spans[box] & ends) == 1]
        spans[arrow] = set(range(min(ends), max(ends) + 1)).union(*entered)
    floor = [leaf.bottom for leaf in columns]
    for part in sorted(spans, key=lambda part: (len(spans[part]), isinstance(part, Box))):
        above = max(floor[column] for column in spans[part])
        if isinstance(part, Box):
            depth = part.bottom = above + _BOX_MARGIN
        else:
            depth = part.depth = above + _ARROW_DROP
        for column in spans[part]:
            floor[column] = depth
    return max(floor)


def _set_shifts(columns: dict[Node, int], arrows: list[Arrow]) -> None:
    """Arrows that share a column stand side by side, in the order in which they do not cross."""
    sharing: dict[Node, list[tuple[tuple[int, float], End]]] = {}
    for arrow in arrows:
        for end, other in ((arrow.tail, arrow.head), (arrow.head, arrow.tail)):
            side = 1 if columns[other.leaf] > columns[end.leaf] else -1
            sharing.setdefault(end.leaf, []).append(((side, -side * arrow.depth), end))
    for ends in sharing.values():
        for place, (_, end) in enumerate(sorted(ends, key=lambda each: each[0])):
            end.shift = (place - (len(ends) - 1) / 2) * _ARROWS_APART
