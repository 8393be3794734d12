"""What a sentence-by-sentence kernel needs from a space, so that one kernel serves listed and unlisted ones.

A walk is a NamedTuple that holds a scenario as arrays, and gives each function here a body. A grammar is a
small int32 array: its number in a listed space, or a ranking of the constraints. A form is a position in
`walk.forms`, and `draw(walk.heard, 0, stream)` hears one. Functions that make a grammar write it to `out`.
"""

from typing import Any, TypeAlias

from triggerlab.support.arrays import Array
from triggerlab.support.kernels import by_type, inlined

CompiledSpace: TypeAlias = Any
Walk: TypeAlias = Any  # a ListedWalk or a RankingWalk


@by_type
def draw_start(walk: Walk, stream: Array, out: Array) -> None:
    """One of the scenario's starts, each as likely."""


@by_type
def licenses(walk: Walk, grammar: Array, form: int) -> Any:
    """Whether the grammar licenses the form."""


@by_type
def succeeds(walk: Walk, grammar: Array) -> Any:
    """Whether the grammar counts as success."""


@by_type
def propose_move(walk: Walk, stream: Array, grammar: Array, out: Array) -> Any:
    """Make one of the space's moves. Like the other proposals, it returns whether anything was proposed."""


@by_type
def propose_other(walk: Walk, stream: Array, grammar: Array, out: Array) -> Any:
    """Any other grammar, each as likely."""


@by_type
def propose_licenser(walk: Walk, stream: Array, form: int, out: Array) -> Any:
    """Any grammar that licenses the form, each as likely."""


@by_type
def thaws(walk: Walk, grammar: Array, other: Array) -> Any:
    """Whether going from one grammar to the other would change a frozen parameter."""


@by_type
def cross(walk: Walk, stream: Array, head: Array, tail: Array, cut: int, spare: Array, out: Array) -> None:
    """The child of two grammars, or `head` if it would be illegal. `spare` is room for a string of genes."""


@inlined
def copy_grammar(grammar: Array, out: Array) -> None:
    for place in range(len(out)):
        out[place] = grammar[place]


@inlined
def same_grammar(grammar: Array, other: Array) -> bool:
    same = True
    for place in range(len(grammar)):
        same &= grammar[place] == other[place]
    return same
