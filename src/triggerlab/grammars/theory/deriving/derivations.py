"""A grammar's derivations: the tree that its rules build, and then each movement in turn.

The chart writes each derivation as tags among the words, with every item where its rule put it. They are read
back here as a tree of nodes, which is drawn once for each step.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from triggerlab.core.derivation import Derivation, Link, Stage, Tree
from triggerlab.grammars.theory.conditions import NEVER, OneGrammar
from triggerlab.grammars.theory.deriving.chart import derive
from triggerlab.grammars.theory.deriving.filters import Filter, PiecesOfForms
from triggerlab.grammars.theory.deriving.languages import form_of, within_reach
from triggerlab.grammars.theory.deriving.writers import (
    HOLE,
    SILENCE,
    TRACE,
    FormWriter,
    Hole,
    only_tags,
    only_words,
    tag,
    tags_in,
)
from triggerlab.grammars.theory.productions import Item, Production, spell_values
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.errors import check_limits

MOST_LEVELS = 200  # of a tree that is drawn
_MOST_STRINGS_A_FORM = 200_000  # where rules recur, since a form may then have exponentially many derivations

# A tag is one of these characters, and then a name.
_PHRASE, _WORD, _SITE, _MOVED, _SILENT, _END = "(", "=", "<", ">", "{", ")"


def derivations_of(
    theory: WrittenTheory, setting: Sequence[int], forms: Collection[str] | None = None, *, every: bool = True
) -> Iterator[Derivation]:
    """Each way in which a grammar derives these forms, or all of its own. Unless `every`, one way for each form."""
    forms = None if forms is None else set(forms)
    wanted = None
    if forms is not None:
        pieces = PiecesOfForms(within_reach(theory, forms))
        wanted = Filter(lambda text: pieces.keeps(only_words(text)), pieces.most_words)
    writer = DerivationWriter(every)
    is_one_parse = every and theory.is_recursive and forms is not None and len(forms) == 1
    most_strings = _MOST_STRINGS_A_FORM if is_one_parse else None
    found = derive(theory, OneGrammar(setting), wanted=wanted, writer=writer, most_strings=most_strings)
    last = None
    for form, text in sorted((form_of(only_words(text)), text) for derived in found for text in derived.texts):
        if (forms is None or form in forms) and (every or form != last):
            last = form
            yield Derivation(form, tuple(_Steps(theory, setting, writer.read(text, theory.source)).stages()))


@dataclass(eq=False)
class _Node:
    kind: str
    name: str  # of a site, or of the site that a moved item first goes to
    rule: Production | None = None
    item: Item = field(default_factory=Item)
    onward: str = ""  # where what lands at a site goes next
    children: list["_Node"] = field(default_factory=list)

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


class DerivationWriter(FormWriter):
    """Derivations that differ only in how features and depths were expanded get the same tags, and so are one."""

    writes_phrases = True

    def __init__(self, every: bool) -> None:
        self.tells_derivations_apart = every
        self._nodes: dict[str, _Node] = {}  # what each tag stands for

    def word(self, word: Item, silent: bool) -> str:
        return self._tag(_WORD, word.symbol, item=word) + super().word(word, silent)

    def phrase(self, rule: Production, text: str, holes: tuple[Hole, ...]) -> Iterable[str]:
        return (self._tag(_PHRASE, f"{rule.number}{spell_values(rule.values)}", rule=rule) + text + tag(_END),)

    def silent_item(self, item: Item, text: str) -> str:
        return text if item.symbol == TRACE else self._tag(_SILENT, item.name) + text + tag(_END)

    def site(self, hole: Hole) -> str:
        return self._tag(_SITE, hole.site, hole.onward, onward=hole.onward) + HOLE

    def traces(self, item: Item, site: str, text: str) -> Iterable[str]:
        by_line = "" if item.moves_to else f"{item.name}{spell_values(item.values)}"
        return (self._tag(_MOVED, site, by_line, item=item) + only_tags(text) + tag(_END),)

    def mover(self, text: str) -> str:
        return only_words(text)

    def gist(self, text: str) -> str:
        return only_words(text)

    def read(self, text: str, source: str) -> _Node:
        path = [_Node(_PHRASE, "")]
        for written in tags_in(text):
            if written == _END:
                path.pop()
                continue
            known = self._nodes[written]
            node = _Node(known.kind, known.name, known.rule, known.item, known.onward)
            path[-1].children.append(node)
            if node.kind in (_PHRASE, _MOVED, _SILENT):
                path.append(node)
                if len(path) > MOST_LEVELS:
                    check_limits(f"This tree of {source}", [(len(path), MOST_LEVELS, "levels")], "Try a shorter form.")
        return path[0].children[0]

    def _tag(self, kind: str, name: str, detail: str = "", **fields: Any) -> str:
        written = f"{kind}{name} {detail}" if detail else kind + name
        if written not in self._nodes:
            self._nodes[written] = _Node(kind, name, **fields)
        return tag(written)


@dataclass(eq=False)
class _Move:
    """One movement of an item: from where its rule put it, or on from a site."""

    item: _Node
    origin: _Node  # the item itself, or that site
    phrases: list[_Node] = field(default_factory=list)  # those that it leaves


def surface_trees(
    theory: WrittenTheory, setting: Sequence[int], writer: DerivationWriter, text: str
) -> tuple[Tree, ...]:
    """The trees that stand at the end of a derivation that this writer has written."""
    return _Steps(theory, setting, writer.read(text, theory.source)).surface()


class _Steps:
    def __init__(self, theory: WrittenTheory, setting: Sequence[int], root: _Node) -> None:
        self.theory, self.setting, self.root = theory, setting, root
        self.arrivals: dict[_Node, _Move] = {}  # by landing site, the lowest first
        self.phrase_of: dict[_Node, _Node] = {}  # the phrase that each site is in
        self.links: dict[_Node, Link] = {}  # the places that an item has moved from or to, so far
        self.vacated: set[_Node] = set()
        self.silenced: set[_Node] = set()
        self._drawn: dict[_Node, list[Tree]] = {}  # since the last step
        self._pair(root)

    def surface(self) -> tuple[Tree, ...]:
        """The trees of the last stage, without the work of drawing each earlier one."""
        for site, move in [(site, move) for site, move in self.arrivals.items() if self._draw(move.item)]:
            self.links[move.origin] = self.links[site] = Link(0, 0, site.name)
            self.vacated.add(move.origin)
            self.silenced.update(self._silent_in(move.item))
        self.silenced.update(self._silent_in(self.root))
        self._drawn.clear()
        return self._stage("", []).trees

    def stages(self) -> Iterator[Stage]:
        moves = [(site, move) for site, move in self.arrivals.items() if self._draw(move.item)]
        later = {self.phrase_of[site] for site, _ in moves}
        phrases = [node for node in self.root.walk() if node.kind == _PHRASE and node not in later]
        yield self._stage("The rules build a tree", map(self._reason, phrases))
        chains: dict[_Node, int] = {}
        for site, move in moves:
            words = " ".join(_leaves(self._draw(move.origin)))
            chain = chains.setdefault(move.item, len(chains) + 1)
            origin = self.links.setdefault(move.origin, Link(chain, 0, ""))
            self.links[site] = Link(chain, origin.step + 1, site.name)
            self.vacated.add(move.origin)
            self.silenced.update(self._silent_in(move.item))
            self._drawn.clear()
            is_silent = not origin.step and [tree.label for tree in self._draw(site)] == [SILENCE]
            action = f"{words} moves {'on ' * bool(origin.step)}to {site.name}{', and is silent' * is_silent}"
            reasons = [
                self._reason(self.phrase_of[site]),
                self._permission(site, move),
                *map(self._way_out, move.phrases),
            ]
            yield self._stage(action, reasons)
        for node in self._silent_in(self.root):
            self.silenced.add(node)
            self._drawn.clear()
            yield self._stage(f"{node.name} is silent", [])

    def _pair(self, node: _Node) -> dict[str, _Move]:
        """Pair each site in a node with its mover. Those that are on their way to a higher site are returned."""
        moving: dict[str, _Move] = {}
        for child in node.children:
            moving |= self._pair(child)
        if node.kind == _MOVED:
            moving[node.name] = _Move(node, node)
        if node.rule is None:
            return moving
        sites = [child for child in node.children if child.kind == _SITE]
        if sites and node.rule.reversal.holds(self.setting):
            sites.reverse()
        for site in reversed(sites):
            self.arrivals[site], self.phrase_of[site] = moving.pop(site.name), node
        for move in moving.values():
            move.phrases.append(node)
        return moving | {site.onward: _Move(self.arrivals[site].item, site) for site in sites if site.onward}

    def _silent_in(self, node: _Node) -> list[_Node]:
        """The outermost silent items that are still drawn."""
        if node.kind == _SILENT:
            return [] if node in self.silenced else [node]
        return [silent for child in node.children for silent in self._silent_in(child)]

    # Which values were needed

    def _reason(self, phrase: _Node) -> str:
        rule, order = phrase.rule, ""
        assert rule is not None
        conditions = [rule.condition, *(item.condition for item in rule.items if item.site)]
        has_order = rule.reversal != NEVER or rule.any_order != NEVER
        if has_order and (rule.sites or sum(bool(self._draw(child)) for child in phrase.children) > 1):
            if rule.any_order.holds(self.setting):
                conditions, order = [*conditions, rule.any_order], ", in any order,"
            else:
                conditions, order = [*conditions, rule.reversal], ", reversed," * rule.reversal.holds(self.setting)
        needs = self.theory.needs(self.setting, conditions)
        return f"{rule}{order} needs {needs} (line {rule.line})" if needs else ""

    def _permission(self, site: _Node, move: _Move) -> str:
        """What a `move` line needed."""
        if move.origin is move.item:
            inner = next((node.rule for node in move.item.walk() if node.rule), None)
            item, values = move.item.item, inner.values if inner else move.item.item.values
        else:
            rule = self.phrase_of[move.origin].rule
            assert rule is not None
            item, values = next(item for item in rule.items if item.site == move.origin.name), ()
        for movement in item.moves:
            if movement.site == site.name and movement.allows(values) and movement.condition.holds(self.setting):
                needs = self.theory.needs(self.setting, [movement.condition])
                return f"move {movement.mover} to {site.name} needs {needs} (line {movement.line})" if needs else ""
        return ""

    def _way_out(self, phrase: _Node) -> str:
        """What it took for a phrase not to be a barrier."""
        assert phrase.rule is not None
        needs = phrase.rule.barrier != NEVER and self.theory.needs(self.setting, [phrase.rule.barrier])
        return f"leaving {phrase.rule.name}, which can be a barrier, needs {needs}" if needs else ""

    # Drawing

    def _stage(self, action: str, reasons: Iterable[str]) -> Stage:
        trees = tuple(self._draw(self.root)) or (Tree(SILENCE),)
        return Stage(action, trees, tuple(dict.fromkeys(filter(None, reasons))))

    def _draw(self, node: _Node) -> list[Tree]:
        """A node as it stands now: one tree, or none, or the daughters of a node that is not drawn."""
        if node not in self._drawn:
            self._drawn[node] = self._draw_afresh(node)
        return self._drawn[node]

    def _draw_afresh(self, node: _Node) -> list[Tree]:
        drawing = self.theory.drawing
        if node in self.links:
            trees = [Tree(TRACE)] if node in self.vacated else self._daughters(self.arrivals[node].item)
            return [replace(tree, links=(*tree.links, self.links[node])) for tree in trees]
        if node.kind == _WORD:
            word = node.item
            label = (
                drawing.labels[word.name] + spell_values(word.values) if word.name in drawing.labels else word.symbol
            )
            return [] if word.name in drawing.hidden else [Tree(label)]
        if node in self.silenced:
            return [Tree(SILENCE)]
        daughters = self._daughters(node)
        if node.rule is None or node.rule.name in drawing.hidden:
            return daughters
        is_waiting = any(child.kind == _SITE and child not in self.links for child in node.children)
        if not daughters or _is_mark(daughters[0]) or (len(daughters) == 1 and (drawing.only_branches or is_waiting)):
            return daughters
        label = drawing.labels.get(node.rule.name, node.rule.name) + spell_values(node.rule.values)
        return [Tree(label, tuple(daughters))]

    def _daughters(self, node: _Node) -> list[Tree]:
        daughters: list[Tree] = []
        for child in node.children:
            for tree in self._draw(child):
                if daughters and _is_mark(tree):
                    daughters[-1] = _with_mark(daughters[-1], tree)
                else:
                    daughters.append(tree)
        return daughters


def _is_mark(tree: Tree) -> bool:
    return tree.label.startswith("[") and not tree.children


def _with_mark(tree: Tree, mark: Tree) -> Tree:
    if not tree.children:
        return Tree(tree.label + mark.label, links=tree.links + mark.links)
    return replace(tree, children=(*tree.children[:-1], _with_mark(tree.children[-1], mark)))


def _leaves(trees: Iterable[Tree]) -> Iterator[str]:
    for tree in trees:
        yield from _leaves(tree.children) if tree.children else [tree.label]
