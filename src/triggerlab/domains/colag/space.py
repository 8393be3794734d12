"""CoLAG: Sakas and Fodor's (2012) 13 syntactic parameters, with the rules in `clauses`.

A grammar's name is its setting read as a binary number.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from triggerlab.core.derivation import Derivation, Stage
from triggerlab.core.parameters import Parameter
from triggerlab.domains.colag.clauses import SILENCE, Clause, Grammars, Verbs, clauses, structure
from triggerlab.domains.colag.phrases import HCP, HIP, ORDERS, SP, Phrase
from triggerlab.spaces.listed.space import Space

PARAMETERS = (
    Parameter("SP", meaning="The subject comes first (0) or last (1)"),
    Parameter("HIP", meaning="Heads below C come first (0) or last (1)"),
    Parameter("HCP", meaning="C comes first (0) or last (1)"),
    Parameter("OPT", meaning="A topic is obligatory (0) or optional (1)"),
    Parameter("NS", meaning="A subject may be silent (1); needs OPT"),
    Parameter("NT", meaning="A topic may be silent (1); excludes OPT"),
    Parameter("WHM", meaning="A wh-item must be fronted (1)"),
    Parameter("PI", meaning="A fronted PP moves whole (0) or strands its preposition (1)"),
    Parameter("TM", meaning="A topic is marked [+WA] (1)"),
    Parameter("VtoI", meaning="With no Aux, the verb moves to I (1)"),
    Parameter("ItoC", meaning="The finite word moves to C (1)"),
    Parameter("AH", meaning="Affix hopping: with no Aux, the verb may stay in the VP (1); excludes VtoI"),
    Parameter("QInv", meaning="The finite word moves to C in questions (1)"),
)
LANGUAGES = {"english": 611, "french": 584, "german": 2253, "japanese": 3856}
_ORDER_BITS = 3


class Syntax(NamedTuple):
    """All that does not depend on word order."""

    settings: list[tuple[int, ...]]  # the legal ones
    clauses: list[Clause]
    phrases: list[Phrase]
    allowed: csc_array  # settings x clauses


class ColagTheory:
    def structures(self, setting: Sequence[int]) -> Iterator[tuple[str, Hashable]]:
        order, allowed = _split(setting)
        return map(_analyses(order).__getitem__, allowed)

    def derivations(self, setting: Sequence[int]) -> Iterator[Derivation]:
        order, allowed = _split(setting)
        for number in allowed:
            clause = _syntax().clauses[number]
            stages = tuple(Stage(action, (phrase.tree(order),)) for action, phrase in _steps(clause))
            yield Derivation(_forms(order)[number], stages)


def colag() -> Space:
    forms = sorted(dict.fromkeys(form for order in ORDERS for form in _forms(order)))
    numbers = {form: number for number, form in enumerate(forms)}
    settings = np.array(
        [(*order, *rest) for order in product((0, 1), repeat=_ORDER_BITS) for rest in _syntax().settings]
    )
    names = (settings @ 2 ** np.arange(len(PARAMETERS))[::-1]).tolist()
    return Space(
        name="colag",
        parameters=PARAMETERS,
        settings=settings.astype(np.int16),
        names=list(map(str, names)),
        forms=forms,
        licensed=vstack([_languages(order, numbers) for order in ORDERS], format="csr"),
        aliases={language: names.index(name) for language, name in LANGUAGES.items()},
        theory=ColagTheory(),
    )


@cache
def _syntax() -> Syntax:
    every = np.array(list(product((0, 1), repeat=len(Grammars._fields))))
    g = Grammars(*every.T.astype(bool))
    legal = every[(g.OPT | ~g.NS) & ~(g.NT & g.OPT) & ~(g.AH & g.VtoI)]
    found, allowed = zip(*clauses(Grammars(*np.ascontiguousarray(legal.T, bool))))
    phrases = [structure(clause.force, clause.negation, clause.verbs, clause.items) for clause in found]
    return Syntax(list(map(tuple, legal.tolist())), list(found), phrases, csr_array(np.array(allowed)).T)


@cache
def _forms(order: int) -> list[str]:
    """Each clause's form in one word order."""
    return [clause.force + phrase.words[order] for clause, phrase in zip(_syntax().clauses, _syntax().phrases)]


@cache
def _analyses(order: int) -> list[tuple[str, str]]:
    return [(form, phrase.brackets[order]) for form, phrase in zip(_forms(order), _syntax().phrases)]


def _languages(order: int, numbers: dict[str, int]) -> csr_array:
    """The rows of `licensed` for one word order."""
    form_of = np.array([numbers[form] for form in _forms(order)], np.int32)
    by_form = np.argsort(form_of)
    allowed = _syntax().allowed[:, by_form].tocsr()
    rows = csr_array(
        (allowed.data, form_of[by_form][allowed.indices], allowed.indptr), (allowed.shape[0], len(numbers))
    )
    rows.sum_duplicates()
    return rows


@cache
def _clauses_by_setting() -> dict[tuple[int, ...], list[int]]:
    return dict(zip(_syntax().settings, _syntax().allowed.tolil().rows))


def _split(setting: Sequence[int]) -> tuple[int, list[int]]:
    """A grammar's word order, and the clauses that it allows."""
    sp, hip, hcp, *rest = map(int, setting)
    return SP * sp + HIP * hip + HCP * hcp, _clauses_by_setting()[tuple(rest)]


def _steps(clause: Clause) -> Iterator[tuple[str, Phrase]]:
    force, negation, verbs, items, unmoved = clause
    if force == "IMP":
        yield "An imperative is the VP alone (HIP)", structure(force, negation, verbs, items)
        return
    inflection = {"Aux": "Aux is in I", "Verb": "Verb has moved to I (VtoI)", "": "Verb stays in the VP (AH)"}
    particle = "; ka marks the question in C (HCP)" if force == "Q" and not verbs.raised else ""
    base = structure(force if particle else "DEC", negation, Verbs(verbs.finite), unmoved)
    yield f"Phrase structure (SP, HIP): {inflection[verbs.finite]}{particle}", base
    if verbs.raised:
        cause = "ItoC or QInv" if force == "Q" else "ItoC"
        yield f"{verbs.finite} moves to C ({cause}; HCP)", structure(force, negation, verbs, unmoved)
    if items.topic:
        fronted = items._replace(subject=unmoved.subject) if items.subject == SILENCE else items
        action = "The topic is fronted and silent (NT)" if items.topic == SILENCE else f"{items.topic} is fronted"
        yield action, structure(force, negation, verbs, fronted)
    if items.subject == SILENCE:
        yield "The subject is silent (NS)", structure(force, negation, verbs, items)
