"""The No-Defaults Learner (Howitt, Dey and Sakas 2021), by the rules of its authors' 2019 code, in our words.

Each of CoLAG's 13 parameters has a weight, at first 0.5, and a rule that reads cues off the form. The rules apply in
the parameters' order, and each sees what the earlier ones changed. `up` is w += rate * (1 - w), `down` is
w -= rate * w, and a `slow` change takes the slow rate. A weight is low below 0.5 and high above it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from triggerlab.learning.ndl.cues import ADV, AUX, KA, NEVER, NOT, O1, O2, O3, VERB, WA, WH, WORDS, Cues, P, S
from triggerlab.support.arrays import Mask


class WeightChange(NamedTuple):
    parameter: str
    toward: int
    slow: bool


class Sides(NamedTuple):
    """The parameters whose weights are low, and those whose weights are high."""

    low: frozenset[str]
    high: frozenset[str]

    def are(self, *, low: str = "", high: str = "") -> bool:
        return self.low.issuperset(low.split()) and self.high.issuperset(high.split())


Line = tuple[Mask, list[WeightChange]]  # the forms to which it applies, and what it does


def up(parameter: str, *, slow: bool = False) -> WeightChange:
    return WeightChange(parameter, 1, slow)


def down(parameter: str, *, slow: bool = False) -> WeightChange:
    return WeightChange(parameter, 0, slow)


def first_of(*lines: Line, needs: Mask | bool = True) -> list[Line]:
    """Only the first line whose condition holds applies."""
    applied = []
    for condition, changes in lines:
        applied.append((needs & condition, changes))
        needs = needs & ~condition
    return applied


def subject_position(form: Cues, sides: Sides) -> list[Line]:
    return first_of(
        (form.before(O1, S) & ~form.first(O1), [up("SP")]),
        (form.before(S, O1) & ~form.first(S), [down("SP")]),
        needs=form.dec & form.bare(S, O1),
    )


def headedness_in_ip(form: Cues, sides: Sides) -> list[Line]:
    by_adposition = form.bare(P, O3)
    by_imperative = form.imp & ~by_adposition
    return [
        (by_adposition & form.run(O3, P) & ~form.first(O3), [up("HIP")]),
        (by_adposition & form.run(P, O3), [down("HIP")]),
        (by_imperative & form.run(O1, VERB), [up("HIP")]),
        (by_imperative & form.run(VERB, O1), [down("HIP")]),
    ]


def headedness_in_cp(form: Cues, sides: Sides) -> list[Line]:
    has_ka = form.present(KA)
    return first_of(
        (np.where(has_ka, form.last(KA), form.last(AUX)), [up("HCP")]),
        (np.where(has_ka, form.first(KA), form.first(AUX)), [down("HCP")]),
        needs=form.q,
    )


def optional_topic(form: Cues, sides: Sides) -> list[Line]:
    head_first = form.first(VERB, AUX, NOT, NEVER, KA)
    unmarked = sides.are(high="TM") & ~form.has(WA) & (form.dec | form.wh_question)
    decided = unmarked | (form.wh_question & head_first)
    lines = [
        (decided, [up("OPT")]),
        (~decided & form.dec & head_first, [up("OPT")]),
        (~decided & form.scrambled, [down("OPT", slow=True)]),
    ]
    return lines if sides.are(low="NT") else []


def null_subject(form: Cues, sides: Sides) -> list[Line]:
    return first_of(
        (~form.present(S), [up("NS"), up("OPT")]),
        (form.present(S), [down("NS", slow=True)]),
        needs=form.dec & form.scrambled,
    )


def null_topic(form: Cues, sides: Sides) -> list[Line]:
    return first_of(
        (form.present(O2) & ~form.present(O1), [up("NT"), down("OPT")]),
        (form.present(S, O1, O2, O3, ADV), [down("NT", slow=True)]),
        needs=form.dec,
    )


def wh_movement(form: Cues, sides: Sides) -> list[Line]:
    fronted = np.logical_or.reduce([form.first(word) & form.carries(word, WH) for word in WORDS])
    pied_piped = form.first(P) & form.at(1, O3) & form.carries(O3, WH) & ~form.carries(O3, WA)
    return first_of(
        (fronted | pied_piped, [up("WHM", slow=True)]),
        (form.wh_question, [down("WHM")]),
        needs=form.wh_question,
    )


def preposition_stranding(form: Cues, sides: Sides) -> list[Line]:
    return first_of(
        (form.apart(P, O3), [up("PI")]),
        (form.first(P, O3), [down("PI", slow=True)]),
        needs=form.present(P, O3),
    )


def topic_marking(form: Cues, sides: Sides) -> list[Line]:
    return first_of(
        (form.has(WA), [up("TM")]),
        (form.bare(O1, O2) & form.apart(O1, O2), [down("TM")]),
    )


def verb_to_inflection(form: Cues, sides: Sides) -> list[Line]:
    return first_of(
        (form.present(AUX), [down("VtoI", slow=True)]),
        (form.dec & ~form.first(O1) & form.apart(O1, VERB), [up("VtoI"), down("AH")]),
    )


def inflection_to_complementiser(form: Cues, sides: Sides) -> list[Line]:
    with_aux = form.dec & form.bare(S, AUX)
    unraised, raised = _place_of_aux(form, sides)
    head_first = sides.are(low="HIP") & form.run(NEVER, VERB, O1)
    head_last = sides.are(high="HIP") & form.run(O1, VERB, NEVER) & ~form.first(O1)
    hidden = sides.are(high="SP", low="HIP HCP") or sides.are(low="SP", high="HIP HCP")
    return [
        (with_aux & unraised, [down("ItoC")]),
        (with_aux & ~unraised & raised, [up("ItoC"), down("AH")]),
        (form.dec & ~form.present(AUX) & (head_first | head_last), [down("ItoC")]),
        (~with_aux & form.present(NEVER, AUX) & hidden, [up("ItoC", slow=True)]),
    ]


def _place_of_aux(form: Cues, sides: Sides) -> tuple[Mask, Mask]:
    """The forms in which Aux is unraised, and those in which it is otherwise raised."""
    always = form.present(AUX)
    if sides.are(low="SP HIP"):
        raised = (sides.are(low="HCP") & form.before(AUX, S)) | (sides.are(high="HCP") & form.last(AUX))
        return form.run(S, AUX) & ~form.first(S), raised
    if sides.are(high="SP HIP"):
        final = form.run(S, AUX) & form.last(AUX)
        raised = (sides.are(high="HCP") & final) | (sides.are(low="HCP") & form.before(AUX, VERB))
        return form.run(AUX, S) & ~form.first(AUX), raised
    if sides.are(high="SP HCP", low="HIP"):
        return form.run(AUX, VERB) | form.run(AUX, NOT, VERB) | form.run(AUX, NEVER, VERB), always
    if sides.are(low="SP HCP", high="HIP"):
        return form.run(VERB, AUX) | form.run(VERB, NOT, AUX) | form.run(VERB, NEVER, AUX), always
    separated = [form.bare(word) & form.between(word, AUX, VERB) for word in (S, O1, O2)]
    return ~always, np.logical_or.reduce(separated)


def affix_hopping(form: Cues, sides: Sides) -> list[Line]:
    head_first = sides.are(low="HIP") & (form.run(NOT, VERB, O1) | form.run(NEVER, VERB, O1))
    head_last = sides.are(high="HIP") & (form.run(O1, VERB, NOT) | form.run(O1, VERB, NEVER))
    return first_of(
        (form.present(AUX), [down("AH", slow=True)]),
        (form.dec & sides.are(low="ItoC") & (head_first | head_last), [up("AH"), down("VtoI")]),
    )


def question_inversion(form: Cues, sides: Sides) -> list[Line]:
    return first_of(
        (form.present(KA), [down("QInv"), down("ItoC")]),
        (~form.has(WH), [up("QInv")]),
        needs=form.q,
    )


RULES: dict[str, Callable[[Cues, Sides], list[Line]]] = {
    "SP": subject_position,
    "HIP": headedness_in_ip,
    "HCP": headedness_in_cp,
    "OPT": optional_topic,
    "NS": null_subject,
    "NT": null_topic,
    "WHM": wh_movement,
    "PI": preposition_stranding,
    "TM": topic_marking,
    "VtoI": verb_to_inflection,
    "ItoC": inflection_to_complementiser,
    "AH": affix_hopping,
    "QInv": question_inversion,
}
READS = {"OPT": ("TM", "NT"), "ItoC": ("SP", "HIP", "HCP"), "AH": ("HIP", "ItoC")}  # the weights that a rule consults
