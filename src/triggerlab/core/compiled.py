"""A space as a learner's rule sees it, so that one rule serves every kind of space.

Each kind gives these methods to a NamedTuple of arrays, which Numba can compile. A grammar is a row of int32s:
its number in a listed space, and otherwise a ranking or a setting. A form is a position among the forms that
the space was compiled for. Methods that make a grammar write it to `out`.
"""

from typing import Any, Protocol, TypeAlias

from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined

Workspace: TypeAlias = Any  # each kind has its own


class CompiledSpace(Protocol):
    @property
    def width(self) -> int:
        """How many numbers make a grammar."""

    def blank_workspace(self) -> Workspace:
        """For a rule to keep in its state, since threads share the space. This one is not compiled."""

    def draw_start(self, stream: Array, out: Array) -> None:
        """One of the situation's starts, each as likely."""

    def licenses(self, grammar: Array, form: int) -> bool: ...

    def succeeds(self, grammar: Array) -> bool: ...

    def propose_move(self, grammar: Array, stream: Array, workspace: Workspace, out: Array) -> bool:
        """Make one of the space's moves. Like the other proposals, it returns whether anything was proposed.

        Nothing is if the parameter that it happens to choose has no legal change.
        """

    def propose_other(self, grammar: Array, stream: Array, out: Array) -> bool:
        """Any other grammar, each as likely."""

    def propose_licenser(self, form: int, stream: Array, out: Array) -> bool:
        """Any grammar that licenses the form, each as likely. The space must be compiled for `parsing`."""

    def changes_frozen(self, grammar: Array, other: Array) -> bool:
        """Whether the two differ in a parameter that the space was compiled to `freeze`."""

    @property
    def gene_count(self) -> int:
        """How many places a grammar has when it is read as a string, to be cut."""

    def cross(self, head: Array, tail: Array, cut: int, stream: Array, workspace: Workspace, out: Array) -> None:
        """The child of two grammars, or `head` if it would be illegal. The space must be compiled for `crossing`."""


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
