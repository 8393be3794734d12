"""Gibson and Wexler's (1994) three word-order parameters, numbered as in Turkel (1997, Table 2).

X-bar productions build a clause, and in a verb-second grammar its finite verb then moves:

    IP -> S, I'          in the order that P1 gives
    I' -> (Aux), VP      and each head beside its complement in the order that P2 gives
    VP -> V, (objects)   one object at a time, so O1 is nearest to the verb
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import product

import numpy as np

from triggerlab.core.derivation import Derivation, Stage, Tree
from triggerlab.core.parameters import Parameter
from triggerlab.spaces.listed.space import Space, licensing

PARAMETERS = (
    Parameter("P1", meaning="The specifier comes first (0) or last (1)"),
    Parameter("P2", meaning="A complement comes before (0) or after (1) its head"),
    Parameter("P3", meaning="The finite verb stays (0) or moves to second position (1)"),
)
BASE_ORDERS = {"VOS": (1, 1), "OVS": (1, 0), "SVO": (0, 1), "SOV": (0, 0)}
LANGUAGES = {"english": "SVO-V2", "bengali": "SOV-V2", "german": "SOV+V2"}
OBJECTS = ((), ("O",), ("O1", "O2"))
TRACE = Tree("t")


class XBarTheory:
    def derivations(self, setting: Sequence[int]) -> Iterator[Derivation]:
        specifier_last, complement_last, verb_second = map(bool, setting)
        for adverb, auxiliary, objects in product((False, True), (False, True), OBJECTS):
            clause = _clause(specifier_last, complement_last, auxiliary, objects)
            clause = Tree("IP", (Tree("Adv"), clause)) if adverb else clause
            built = Stage(
                f"X-bar productions: specifier {'last' if specifier_last else 'first'} (P1), "
                f"complement {'last' if complement_last else 'first'} (P2)",
                (clause,),
            )
            if not verb_second:
                yield _derivation(built)
                continue
            for topic in ("Adv",) if adverb else ("S", *objects):
                yield _derivation(built, *_verb_second(clause, "Aux" if auxiliary else "V", topic))

    def structures(self, setting: Sequence[int]) -> Iterator[tuple[str, Hashable]]:
        return ((derivation.form, derivation.stages[-1].trees) for derivation in self.derivations(setting))


def v2() -> Space:
    theory = XBarTheory()
    grammars = {f"{order}{'-+'[moves]}V2": (*base, moves) for order, base in BASE_ORDERS.items() for moves in (0, 1)}
    languages = [[derivation.form for derivation in theory.derivations(setting)] for setting in grammars.values()]
    forms = list(dict.fromkeys(form for language in languages for form in language))
    pairs = np.array([(number, forms.index(form)) for number, language in enumerate(languages) for form in language])
    return Space(
        name="v2",
        parameters=PARAMETERS,
        settings=np.array(list(grammars.values()), np.int16),
        names=[f"L{number}" for number in range(1, len(grammars) + 1)],
        forms=forms,
        licensed=licensing(pairs[:, 0], pairs[:, 1], (len(grammars), len(forms))),
        aliases={alias: number for number, alias in enumerate(grammars)}
        | {language: list(grammars).index(alias) for language, alias in LANGUAGES.items()},
        theory=theory,
    )


def _clause(specifier_last: bool, complement_last: bool, auxiliary: bool, objects: Sequence[str]) -> Tree:
    def project(label: str, head: Tree, sister: Tree, sister_last: bool) -> Tree:
        return Tree(label, (head, sister) if sister_last else (sister, head))

    phrase = Tree("V")
    for complement in objects:
        phrase = project("V'", phrase, Tree(complement), complement_last)
    phrase = Tree("VP", phrase.children or (phrase,))
    inflected = project("I'", Tree("Aux"), phrase, complement_last) if auxiliary else Tree("I'", (phrase,))
    return project("IP", inflected, Tree("S"), specifier_last)


def _verb_second(clause: Tree, finite: str, topic: str) -> tuple[Stage, Stage]:
    raised = _fronted(clause, finite, "C'")
    return (
        Stage(f"Verb second (P3): the finite {finite} moves to C, leaving a trace", (raised,)),
        Stage(f"{topic} moves in front of it", (_fronted(raised, topic, "CP"),)),
    )


def _fronted(tree: Tree, word: str, label: str) -> Tree:
    def vacated(node: Tree) -> Tree:
        return TRACE if node == Tree(word) else Tree(node.label, tuple(map(vacated, node.children)))

    return Tree(label, (Tree(word), vacated(tree)))


def _words(tree: Tree) -> list[str]:
    if tree.children:
        return [word for child in tree.children for word in _words(child)]
    return [] if tree == TRACE else [tree.label]


def _derivation(*stages: Stage) -> Derivation:
    return Derivation(" ".join(_words(stages[-1].trees[0])), stages)
