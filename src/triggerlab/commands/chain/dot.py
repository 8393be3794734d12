"""A whole chain in Graphviz's DOT language."""

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.verdicts import FATES
from triggerlab.support.arrays import Array, rows_of
from triggerlab.support.errors import TooLargeError
from triggerlab.views.labels import labels_of
from triggerlab.views.transitions import simplest

_DOT_SHAPES = ("doublecircle", "circle", "diamond", "box", "octagon")
_MOST_MOVES = 200_000


def dot(solution: SolvedChain, fate: Array) -> str:
    """The state diagram for Graphviz. Shapes mark success, safe, at risk, doomed and trap."""
    moves = solution.chain.moves
    if len(moves.chances) > _MOST_MOVES:
        raise TooLargeError(f"This chain has over {_MOST_MOVES:,} arrows, too many for DOT. Use csv.")
    names = labels_of([solution.scenario]).shorts(map(solution.state_name, range(len(fate))))
    nodes = [
        f'  {state} [label="{_quoted(names[state])}" shape={_DOT_SHAPES[kind]} tooltip="{FATES[kind]}"];'
        for state, kind in enumerate(fate.tolist())
    ]
    edges = [
        f'  {source} -> {destination} [label="{simplest(chance)}"];'
        for source, destination, chance in zip(rows_of(moves.offsets), moves.destinations, moves.chances.tolist())
    ]
    return "\n".join(["digraph chain {", "  rankdir=LR;", *nodes, *edges, "}", ""])


def _quoted(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", " ")
