"""A grammar's derivations: the tree that its rules build, and then each movement in turn.

The chart writes each derivation as marks among the words, with every item where its rule put it. They are read
back here as a tree of nodes, which is drawn once for each step.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from triggerlab.core.derivation import Derivation, Stage, Tree
from triggerlab.grammars.theory.conditions import NEVER, OneGrammar
from triggerlab.grammars.theory.deriving.chart import derive
from triggerlab.grammars.theory.deriving.languages import form_of, pieces_of
from triggerlab.grammars.theory.deriving.writers import (
    HOLE,
    SILENCE,
    TRACE,
    FormWriter,
    only_tags,
    only_words,
    tag,
    tags_in,
)
from triggerlab.grammars.theory.written import Item, Production, WrittenTheory

# A tag is one of these characters, and then a name.
_PHRASE, _WORD, _SITE, _MOVED, _SILENT, _END = "(", "=", "<", ">", "{", ")"


class _DerivationWriter(FormWriter):
    writes_phrases = True

    def word(self, word: str, silent: bool) -> str:
        return tag(_WORD + word) + super().word(word, silent)

    def phrase(self, rule: Production, text: str, silent: bool) -> Iterable[str]:
        return (tag(f"{_PHRASE}{rule.number}") + text + tag(_END),)

    def silenced(self, item: Item, text: str) -> str:
        return text if item.symbol == TRACE else tag(_SILENT + item.symbol) + text + tag(_END)

    def trace(self, item: Item, site: str, text: str) -> str:
        return tag(f"{_MOVED}{site} {'' if item.moves_to else item.symbol}") + only_tags(text) + tag(_END)

    def carried(self, text: str) -> str:
        return only_words(text)

    def site(self, name: str) -> str:
        return tag(_SITE + name) + HOLE


@dataclass(eq=False)
class _Node:
    kind: str
    name: str
    children: list["_Node"] = field(default_factory=list)

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def derivations_of(
    theory: WrittenTheory, setting: Sequence[int], forms: Collection[str] | None = None
) -> Iterator[Derivation]:
    """Each way in which a grammar derives these forms, or all of its own."""
    forms = None if forms is None else set(forms)
    pieces = pieces_of(theory, forms or ())
    wanted = None if forms is None else lambda text: only_words(text) in pieces
    found = derive(theory, OneGrammar(setting), wanted=wanted, writer=_DerivationWriter())
    for form, text in sorted((form_of(only_words(text)), text) for derived in found for text in derived.texts):
        if forms is None or form in forms:
            yield Derivation(form, tuple(_Steps(theory, setting, _read(text)).stages()))


def _read(text: str) -> _Node:
    path = [_Node(_PHRASE, "")]
    for written in tags_in(text):
        if written == _END:
            path.pop()
            continue
        node = _Node(written[0], written[1:])
        path[-1].children.append(node)
        if node.kind in (_PHRASE, _MOVED, _SILENT):
            path.append(node)
    return path[0].children[0]


class _Steps:
    def __init__(self, theory: WrittenTheory, setting: Sequence[int], root: _Node) -> None:
        self.theory, self.setting, self.root = theory, setting, root
        self.arrivals: dict[_Node, _Node] = {}  # each landing site's item, the lowest site first
        self.phrase_of: dict[_Node, _Node] = {}  # the phrase that each site is in
        self.done: set[_Node] = set()  # the sites that are filled so far, and the items that have moved or gone silent
        self._link(root)

    def stages(self) -> Iterator[Stage]:
        movements = [(site, item) for site, item in self.arrivals.items() if self._drawn(item)]
        later = {self.phrase_of[site] for site, _ in movements}
        phrases = [node for node in self.root.walk() if node.kind == _PHRASE and node not in later]
        yield self._stage("The rules build a tree", map(self._reason, phrases))
        for site, item in movements:
            words = " ".join(_leaves(self._drawn(item)))
            falling_silent = self._silent_in(item)
            self.done.update([site, item, *falling_silent])
            ending = ", and is silent" if [tree.label for tree in self._drawn(site)] == [SILENCE] else ""
            reasons = [self._reason(self.phrase_of[site]), self._leave(item)]
            yield self._stage(f"{words} moves to {site.name}{ending}", reasons)
        for node in self._silent_in(self.root):
            self.done.add(node)
            yield self._stage(f"{node.name} is silent", [])

    def _link(self, node: _Node) -> dict[str, _Node]:
        """Pair each site in a node with its item. Those that are on their way to a higher site are returned."""
        moving: dict[str, _Node] = {}
        for child in node.children:
            moving |= self._link(child)
        if node.kind == _MOVED:
            moving[node.name.split()[0]] = node
        sites = [child for child in node.children if child.kind == _SITE]
        if sites and self._rule(node).reversal.holds(self.setting):
            sites.reverse()
        for site in reversed(sites):
            self.arrivals[site], self.phrase_of[site] = moving.pop(site.name), node
        return moving

    def _silent_in(self, node: _Node) -> list[_Node]:
        """The outermost silent items that are still drawn."""
        if node.kind == _SILENT:
            return [] if node in self.done else [node]
        return [silent for child in node.children for silent in self._silent_in(child)]

    # Which values were needed

    def _rule(self, phrase: _Node) -> Production:
        return self.theory.rules[int(phrase.name)]

    def _reason(self, phrase: _Node) -> str:
        rule = self._rule(phrase)
        is_ordered = rule.reversal != NEVER and sum(bool(self._drawn(child)) for child in phrase.children) > 1
        is_ordered |= rule.reversal != NEVER and bool(rule.sites)
        needs = self.theory.needs(self.setting, [rule.condition, *([rule.reversal] if is_ordered else [])])
        order = ", reversed," if is_ordered and rule.reversal.holds(self.setting) else ""
        return f"{rule}{order} needs {needs} (line {rule.line})" if needs else ""

    def _leave(self, item: _Node) -> str:
        """What a `move` line needed."""
        site, _, symbol = item.name.partition(" ")
        for movement in self.theory.movements.get(symbol, ()):
            if movement.site == site and movement.condition.holds(self.setting):
                needs = self.theory.needs(self.setting, [movement.condition])
                return f"move {symbol} to {site} needs {needs}" if needs else ""
        return ""

    # Drawing

    def _stage(self, action: str, reasons: Iterable[str]) -> Stage:
        trees = tuple(self._drawn(self.root)) or (Tree(SILENCE),)
        return Stage(action, trees, tuple(dict.fromkeys(filter(None, reasons))))

    def _drawn(self, node: _Node) -> list[Tree]:
        """A node as it stands now: one tree, or none, or the daughters of a node that is not drawn."""
        drawing = self.theory.drawing
        if node.kind == _WORD:
            return [] if node.name in drawing.hidden else [Tree(drawing.labels.get(node.name, node.name))]
        if node.kind == _SITE:
            return self._daughters(self.arrivals[node]) if node in self.done else []
        if node.kind == _MOVED and node in self.done:
            return [Tree(TRACE)]
        if node.kind == _SILENT and node in self.done:
            return [Tree(SILENCE)]
        daughters = self._daughters(node)
        if node.kind != _PHRASE or (symbol := self._rule(node).symbol) in drawing.hidden:
            return daughters
        is_waiting = any(child.kind == _SITE and child not in self.done for child in node.children)
        if (
            not daughters
            or _is_feature(daughters[0])
            or (len(daughters) == 1 and (drawing.only_branches or is_waiting))
        ):
            return daughters
        return [Tree(drawing.labels.get(symbol, symbol), tuple(daughters))]

    def _daughters(self, node: _Node) -> list[Tree]:
        daughters: list[Tree] = []
        for tree in (tree for child in node.children for tree in self._drawn(child)):
            if daughters and _is_feature(tree):
                daughters[-1] = _with_feature(daughters[-1], tree.label)
            else:
                daughters.append(tree)
        return daughters


def _is_feature(tree: Tree) -> bool:
    return tree.label.startswith("[") and not tree.children


def _with_feature(tree: Tree, feature: str) -> Tree:
    if not tree.children:
        return Tree(tree.label + feature)
    return Tree(tree.label, (*tree.children[:-1], _with_feature(tree.children[-1], feature)))


def _leaves(trees: Iterable[Tree]) -> Iterator[str]:
    for tree in trees:
        yield from _leaves(tree.children) if tree.children else [tree.label]
