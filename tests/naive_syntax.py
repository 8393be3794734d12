"""Random theories with features, recursion and locality, and a naive interpreter of the manual's definitions.

It shares nothing with the product, not even the reader. It builds every tree, tries every way to move in it, and
follows each mover up the tree to its site.
"""

import random
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations, product

FEATURES = {"num": ("sg", "pl"), "form": ("fin", "bare")}
PARAMETERS = ("P", "Q", "R")
GRAMMARS = [dict(zip(PARAMETERS, values)) for values in product((0, 1), repeat=3)]
PHRASES, SITES = ("Top", "A", "B", "C"), ("X", "Y")
CONDITIONS = ("P", "Q", "R", "not P", "not Q", "P or R", "Q and not R", "Both", "not Both")


def holds(condition, grammar):
    """A condition is also Python. None always holds."""
    return condition is None or bool(eval(condition, {"Both": grammar["P"] and grammar["Q"], **grammar}))


def brackets(values):
    parts = [key if value == "?" else f"{key}={value}" if "?" in value else value for key, value in values.items()]
    return f"[{', '.join(parts)}]" if parts else ""


def clause(words, condition):
    return "" if condition is None else f" ; {words} {condition}"


@dataclass
class Item:
    name: str = ""
    values: dict = field(default_factory=dict)  # "?" is a bare feature, and "?a" a named variable
    site: str = ""
    condition: str | None = None
    moves_to: str = ""
    optional: bool = False
    silent: bool = False

    def __str__(self):
        text = self.name + brackets(self.values)
        if self.site:
            text = f"<{self.site} if {self.condition}>" if self.condition else f"<{self.site}>"
        text = (f"{{{text}}}" if self.silent else text) + (f">{self.moves_to}" if self.moves_to else "")
        return f"({text})" if self.optional else text


@dataclass
class Rule:
    name: str
    values: dict
    items: list
    condition: str | None = None
    reversal: str | None = None
    any_order: str | None = None
    weight: int = 1

    def __str__(self):
        clauses = clause("if", self.condition) + clause("reversed if", self.reversal)
        clauses += clause("any order if", self.any_order) + f" ; weight {self.weight}"
        return f"{self.name}{brackets(self.values)} -> {' '.join(map(str, self.items))}{clauses}"


@dataclass
class Theory:
    rules: list
    moves: list  # each a name or a <site>, its values, the site that it may move to, and a condition
    barriers: list  # each a name and a condition
    depths: dict
    longest: int | None
    probabilistic: bool

    def __str__(self):
        lines = [f"parameter {', '.join(PARAMETERS)}", "define Both: P and Q", *map(str, self.rules)]
        lines += [f"feature {feature}: {', '.join(values)}" for feature, values in FEATURES.items()]
        lines += [f"move {name}{brackets(own)} to {site}{clause('if', when)}" for name, own, site, when in self.moves]
        lines += [f"barrier {name}{clause('if', condition)}" for name, condition in self.barriers]
        lines += [f"depth {name}: {most}" for name, most in self.depths.items()]
        lines += [f"longest {self.longest}"] * bool(self.longest) + ["probabilistic"] * self.probabilistic
        return "\n".join(lines)


def random_syntax(seed, *, by_length=False):
    """A can contain itself through C, which then adds a word. Either its depth or the length of forms is bounded."""
    rng = random.Random(seed)

    def maybe(chance):
        return rng.choice(CONDITIONS) if rng.random() < chance else None

    def values(chance=0.25):
        choices = {key: [*own, "?", "?", "?a" if key == "num" else "?"] for key, own in FEATURES.items()}
        return {key: rng.choice(own) for key, own in choices.items() if rng.random() < chance}

    def site(name):
        is_optional = rng.random() < 0.6
        return Item(site=name, condition=maybe(0.3 if is_optional else 1), optional=is_optional)

    def item(name):
        is_silent = rng.random() < 0.15 and not (by_length and name in PHRASES)
        moves_to = rng.choice(SITES) if rng.random() < 0.08 and name != "c" else ""
        own = values(0.15) if name[0].isalpha() else {}
        return Item(name, own, moves_to=moves_to, optional=rng.random() < 0.2, silent=is_silent)

    def rule(name, items, chance=0.3):
        return Rule(name, values(0.15), items, maybe(chance), maybe(0.3), maybe(0.1), rng.choice([1, 1, 2, 3]))

    rules = [
        Rule("Top", {}, [site("X"), site("Y"), item("A")], reversal=maybe(0.3)),
        rule("A", [site(rng.choice(SITES)), item("a"), Item("B", values())], 0),
        Rule("B", {"form": "?"}, [Item("b", rng.choice([{}, {"form": "?"}]))]),
        rule("B", [site(rng.choice(SITES)), item("C")]),
        rule("C", [item("c"), item(rng.choice(["[+f]", "_", "b"]))], 0),
        rule("C", [Item("k"), item("A")], 0.2),
        rule(rng.choice("ABC"), [item(rng.choice("abc"))], 0.7),
        Rule("Top", {}, [Item("z")]),
    ]
    moves = [("c", {}, site, maybe(0.4)) for site in SITES]
    moves.append(("B", {"form": "fin"}, rng.choice(SITES), maybe(0.3)))
    moves += [(rng.choice(["A", "C", "<X>", "<Y>", "<X>", "<Y>"]), {}, rng.choice(SITES), maybe(0.3)) for _ in "12"]
    barriers = [(name, maybe(0.5)) for name in "ABC" if rng.random() < 0.3]
    depths = {} if by_length else rng.choice([{"A": 2}, {"C": 1}, {"A": 2, "B": 1}])
    return Theory(rules, moves, barriers, depths, 4 if by_length else rng.choice([None, None, 3]), seed % 2 == 1)


@dataclass(frozen=True, eq=False)
class Node:
    item: Item
    values: dict
    rule: Rule | None = None
    daughters: tuple = ()


def instances(rule):
    """The values of the left side and of each item, for each way to give values to the variables."""
    parts = [rule.values, *(item.values for item in rule.items)]
    variables = sorted({pair for part in parts for pair in part.items() if "?" in pair[1]})
    for chosen in product(*(FEATURES[feature] for feature, _ in variables)):
        binding = dict(zip(variables, chosen))
        yield [{key: binding.get((key, value), value) for key, value in part.items()} for part in parts]


def trees(theory, grammar, item, values, above=()):
    """Each tree for an item, with its weight."""
    if item.site:
        yield (Node(item, {}) if holds(item.condition, grammar) else None), 1
        return
    if item.name not in PHRASES:
        yield Node(item, values), 1
        return
    path = (*above, item.name)
    if path.count(item.name) > theory.depths.get(item.name, 99):
        return
    room = 99 if theory.depths else theory.longest - max(path.count("A") - 1, 0)  # each A in another has a k
    if room < 0:
        return
    rules = [
        (rule, left, own)
        for rule in theory.rules
        if rule.name == item.name and holds(rule.condition, grammar)
        for left, *own in instances(rule)
        if all(values.get(key, value) == value for key, value in left.items())
    ]
    total = sum(rule.weight for rule, _, _ in rules)
    for rule, left, own in rules:
        choices = [
            [*trees(theory, grammar, *pair, path), *[(None, 1)] * pair[0].optional] for pair in zip(rule.items, own)
        ]
        orders = [choices[::-1] if rule.reversal and holds(rule.reversal, grammar) else choices]
        if rule.any_order and holds(rule.any_order, grammar):
            orders = list(permutations(choices))
        shares = total * len(orders) * 2 ** sum(each.optional for each in rule.items)
        for chosen in (chosen for order in orders for chosen in product(*order)):
            weight = Fraction(rule.weight, shares if theory.probabilistic else 1)
            for _, factor in chosen:
                weight *= factor
            node = Node(item, values | left, rule, tuple(daughter for daughter, _ in chosen if daughter))
            if sum(is_word(path[-1]) for path in paths(node)) <= room:
                yield node, weight


def is_word(node):
    return node.item.name.islower() and node.item.name.isalpha() and not node.item.silent


def paths(node, above=()):
    yield (*above, node)
    for daughter in node.daughters:
        yield from paths(daughter, (*above, node))


def destinations(theory, grammar, path):
    """Where a node can be pronounced: None for its own place, or a site with the phrases that it leaves."""
    *above, node = path
    name = f"<{node.item.site}>" if node.item.site else node.item.name
    allowed = {
        site
        for mover, values, site, condition in theory.moves
        if mover == name and values.items() <= node.values.items() and holds(condition, grammar)
    }
    barriers = {name for name, condition in theory.barriers if holds(condition, grammar)}
    found = [] if node.item.moves_to else [None]
    for site in [node.item.moves_to] if node.item.moves_to else sorted(allowed):
        left = [above[-1].item.name] if node.item.site else []
        for phrase in reversed(above[:-1] if node.item.site else above):
            if nearest := [each for each in phrase.daughters if each.item.site == site]:
                found.append((nearest[0], phrase.item.name, left))
                break
            if phrase.item.name in barriers:
                break
            left = [*left, phrase.item.name]
    return found


def pronounce(node, arrivals):
    """Its words, wherever it ends up."""
    if node.item.site:
        return pronounce(arrivals[node], arrivals)
    if node.item.silent or node.item.name == "_":
        return []
    if node.rule is None:
        values = [node.values[feature] for feature in FEATURES if feature in node.values]
        return [node.item.name + (f"[{'.'.join(values)}]" if values else "")]
    staying = [daughter for daughter in node.daughters if daughter not in arrivals.values()]
    return [word for daughter in staying for word in pronounce(daughter, arrivals)]


def derivations(theory, grammar):
    """Each that succeeds: its form, its weight, its rules, and for each site its name, phrase and `origin`."""
    for tree, weight in trees(theory, grammar, Item("Top"), {}):
        every = list(paths(tree))
        sites = Counter(path[-1] for path in every if path[-1].item.site)
        for chosen in product(*(destinations(theory, grammar, path) for path in every)):
            if Counter(each[0] for each in chosen if each) != sites:
                continue
            arrivals = {each[0]: path[-1] for path, each in zip(every, chosen) if each}
            words = pronounce(tree, arrivals)
            if sum(not word.startswith("[") for word in words) <= (theory.longest or 99):
                rules = {theory.rules.index(path[-1].rule) for path in every if path[-1].rule}
                left = {each[0]: each[2] for each in chosen if each}
                moves = [(each[0].item.site, each[1], *origin(each[0], arrivals, left)) for each in chosen if each]
                yield " ".join(words).replace(" [", "[") or "∅", weight, rules, moves


def origin(node, arrivals, left):
    """The item that is here, and the phrases that it has come out of."""
    if not node.item.site:
        return node.item.name, set()
    name, earlier = origin(arrivals[node], arrivals, left)
    return name, earlier.union(left[node])


def weights_of(theory, found):
    """Those of the forms of these derivations. Chances are not yet divided by their sum."""
    weights = {}
    for form, weight, _, _ in found:
        weights[form] = weights.get(form, 0) + weight if theory.probabilistic else max(weight, weights.get(form, 0))
    return weights
