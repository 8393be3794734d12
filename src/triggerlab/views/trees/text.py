"""Trees and derivations as text, with the root on top and the leaves in a line that reads as the form."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from triggerlab.core.derivation import Derivation, Tree
from triggerlab.views.trees.layout import Node, with_sites

_GAP = "  "
_INDENT = "     "
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_JOINED = {"─": "┴", "┬": "┼", "┌": "├", "┐": "┤", "│": "│"}


class _Drawing(NamedTuple):
    lines: list[str]  # all equally wide
    roots: list[int]  # the column of each tree's root


def draw_derivation(derivation: Derivation, *, every_tree: bool = True) -> str:
    """Each step with its trees, or else only the last with them."""
    steps = []
    for number, stage in enumerate(derivation.stages, 1):
        trees = draw_trees(with_chains(stage.trees)) if every_tree or number == len(derivation.stages) else []
        body = [*stage.reasons, "", *trees] if stage.reasons and trees else [*stage.reasons, *trees]
        lines = [f"{number:>3}. {stage.action}", *((_INDENT + line).rstrip() for line in body)]
        steps.append("\n".join(lines))
    return "\n\n".join([derivation.form, *steps])


def with_chains(trees: Sequence[Tree]) -> list[Tree]:
    """The same trees with their links in their labels: an index on each mover and trace, and a node for each site."""
    return list(map(_indexed, with_sites(trees)))


def _indexed(node: Node) -> Tree:
    return Tree(node.label + node.index.translate(_SUBSCRIPTS), tuple(map(_indexed, node.children)))


def draw_trees(trees: Sequence[Tree]) -> list[str]:
    """Side by side; but bare labels that have spaces of their own go one under another."""
    if not any(tree.children for tree in trees) and any(" " in tree.label for tree in trees):
        return [tree.label for tree in trees]
    return [line.rstrip() for line in _beside([_draw(tree) for tree in trees], " ").lines]


def bracketed(tree: Tree) -> str:
    return f"[{tree.label} {' '.join(map(bracketed, tree.children))}]" if tree.children else tree.label


def _draw(tree: Tree) -> _Drawing:
    width = cell_len(tree.label)
    if not tree.children:
        return _Drawing([tree.label], [(width - 1) // 2])
    lines, roots = _beside([_draw(child) for child in tree.children], "│")
    middle = (roots[0] + roots[-1]) // 2
    branches = ["┬" if column in roots else "─" for column in range(roots[0], roots[-1] + 1)]
    branches[0], branches[-1] = ("┌", "┐") if len(roots) > 1 else ("│", "│")
    branches[middle - roots[0]] = _JOINED[branches[middle - roots[0]]]
    start = middle - (width - 1) // 2
    shift = max(0, -start)
    lines = [
        " " * (start + shift) + tree.label,
        *(" " * shift + line for line in [" " * roots[0] + "".join(branches), *lines]),
    ]
    widest = max(map(cell_len, lines))
    return _Drawing([line + " " * (widest - cell_len(line)) for line in lines], [middle + shift])


def _beside(drawings: Sequence[_Drawing], stem: str) -> _Drawing:
    """Drawings on one baseline. A stem rises from each that is shorter than the tallest."""
    height = max(len(drawing.lines) for drawing in drawings)
    columns, roots, left = [], [], 0
    for lines, [root] in drawings:
        width = cell_len(lines[0])
        columns.append([(" " * root + stem).ljust(width)] * (height - len(lines)) + lines)
        roots.append(left + root)
        left += width + len(_GAP)
    return _Drawing([_GAP.join(row) for row in zip(*columns)], roots)
