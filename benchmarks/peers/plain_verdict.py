"""The counts of a verdict past listing, by the plain method: one variable a parameter, in the order of the file, and
a backward fixed point on OxiDD that always returns to the last parameter first.

It takes theories whose parameters have two values and always apply. The forms' conditions come from triggerlab's own
chart, so the two differ only after that. It samples nothing, and describes no traps.
"""

from functools import reduce
from operator import and_, or_

from oxidd.bdd import BDDFunction, BDDManager

from triggerlab.grammars.theory.deriving.languages import language_of, licensers_of, licensing_more
from triggerlab.grammars.theory.written import WrittenTheory


class Binary:
    def __init__(self, count: int) -> None:
        self.manager = BDDManager(2**24, 2**20, 1)
        self.manager.add_vars(count)
        self.everything = self.manager.true()

    def tidy(self) -> None:
        """The table of nodes is large enough without collecting garbage."""

    def having(self, parameter: int, value: int) -> BDDFunction:
        return self.manager.var(parameter) if value else self.manager.not_var(parameter)


def plain_counts(theory: WrittenTheory, target: tuple[int, ...]) -> dict[str, int]:
    count = len(theory.parameters)
    universe = Binary(count)
    legal = reduce(and_, (demand.within(universe) for demand in theory.legality()), universe.everything)
    forms = list(language_of(theory, target))
    heard = set(licensers_of(theory, universe, forms))
    content = reduce(and_, heard, legal)
    goal = content & ~licensing_more(theory, universe, forms, content)

    flips = [BDDFunction.make_substitution([(each, universe.having(each, 0))]) for each in range(count)]
    movers = [
        legal & legal.substitute(flip) & reduce(or_, (~each & each.substitute(flip) for each in heard))
        for flip in flips
    ]

    def reaching(grammars: BDDFunction) -> BDDFunction:
        parameter = count - 1
        while parameter >= 0:
            wider = grammars | (movers[parameter] & grammars.substitute(flips[parameter]))
            parameter = parameter - 1 if wider == grammars else count - 1
            grammars = wider
        return grammars

    doomed = legal & ~reaching(goal)
    found = {
        "doomed": doomed,
        "at_risk": reaching(doomed) & ~doomed,
        "supersets": content & ~goal,
        "local_maxima": legal & ~reduce(or_, movers) & ~content,
    }
    return {name: grammars.sat_count(count) for name, grammars in found.items()}
