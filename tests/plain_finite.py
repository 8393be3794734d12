"""The finite learners read straight from their definitions, by name and in fractions, sharing no code with them."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, prod

import triggerlab as tl
from triggerlab.learning.genetic.learner import Genetic
from triggerlab.learning.tla.learner import Tla


class Patient(tl.RuleLearner):
    """Move to any neighbour after some errors in a row."""

    patience: int = 2

    def begin(self, grammar):
        return grammar, 0

    def grammar(self, state):
        return state[0]

    def step(self, space, state, form):
        grammar, errors = state
        if space.licenses(grammar, form):
            return {(grammar, 0): 1}
        if errors + 1 < self.patience:
            return {(grammar, errors + 1): 1}
        options = space.neighbours(grammar) or [grammar]
        return {(other, 0): 1 / len(options) for other in options}


class Restless(tl.RuleLearner):
    """It sometimes leaves even a grammar that works, so success is never final."""

    def step(self, space, state, form):
        leaving = Fraction(1, 10) if space.licenses(state, form) else Fraction(2, 3)
        options = space.neighbours(state)
        return {other: leaving / len(options) for other in options} | {state: 1 - leaving if options else 1}


def exactly(value):
    return Fraction(str(value))


class Definitions:
    def __init__(self, scenario):
        self.space, self.learner, self.clean = scenario.space, scenario.learner.settings_holder, scenario.clean
        self.names = list(self.space.names)
        self.goal = {name for name, good in zip(self.names, scenario.goal) if good}
        self.starts = [name for name, start in zip(self.names, scenario.starts) if start]
        heard = scenario.environment
        self.heard = {self.space.spell_form(form): chance for form, chance in zip(heard.forms, heard.chances)}
        self.settings = {name: self.space.setting(name) for name in self.names}
        self.licenses, self.moves = cache(self.space.licenses), cache(self._moves)
        self.children = cache(self._children)
        self.ranked = hasattr(self.space, "orders")

    def solution(self, steps):
        """After each step, the chance of each tuple of hypotheses."""
        if isinstance(self.learner, tl.RuleLearner):
            begin, holds, step = (lambda held: self.learner.begin(*held)), self.rule_holds, self.rule
        else:
            begin, holds = (lambda held: (held, ())), (lambda state: state[0])
            step = {Tla: self.tla, Genetic: self.genetic}.get(type(self.learner), self.enumerative)
        width = getattr(self.learner, "hypotheses", getattr(self.learner, "population", 1))
        now = {begin(held): Fraction(1, len(self.starts) ** width) for held in product(self.starts, repeat=width)}
        for time in range(steps):
            later, held = Counter(), Counter()
            for state, chance in now.items():
                for following, share in step(state, time):
                    later[following] += chance * share
            now = +later
            for state, chance in now.items():
                held[holds(state)] += chance
            yield held

    def differences(self, one, other):
        return [p for p, value in one.items() if value != other[p] and "*" not in (value, other[p])]

    def _moves(self, grammar):
        """None is the move that proposes nothing."""
        choices = len(grammar.split(">>")) - 1 if self.ranked else len(self.settings[grammar])
        chances = {}
        for parameter in self.settings[grammar]:
            near = [g for g in self.names if self.differences(self.settings[grammar], self.settings[g]) == [parameter]]
            chances |= {other: Fraction(1, choices * len(near)) for other in near}
        return chances | {None: 1 - sum(chances.values())}

    def rule_holds(self, state):
        return (self.learner.grammar(state),)

    def rule(self, state, time):
        for form, chance in self.heard.items():
            for following, share in self.learner.step(self.space, state, form).items():
                yield following, chance * Fraction(share).limit_denominator(1000)

    def enumerative(self, state, time):
        [grammar], _ = state
        following = self.names[(self.names.index(grammar) + 1) % len(self.names)]
        for form, chance in self.heard.items():
            yield ((grammar if self.licenses(grammar, form) else following,), ()), chance

    def tla(self, state, time):
        held, past = state
        if self.clean and self.goal & set(held):
            yield state, 1
            return
        for form, chance in self.heard.items():
            for following, share in self.turns(held, form, past, time):
                yield (following, (form, *past)[: self.learner.memory]), chance * share

    def turns(self, held, form, past, time):
        if not held or self.licenses(held[0], form):
            yield held, 1
            return
        tla, grammar, unmended = self.learner, held[0], Counter()
        frozen = set(tla.freeze if time < tla.until else ())
        leniency = exactly(tla.neutral) if tla.greedy else 1
        for proposal, chance in self.proposals(grammar, form).items():
            if proposal is None or frozen & set(self.differences(self.settings[grammar], self.settings[proposal])):
                unmended[grammar] += chance
            elif all(self.licenses(proposal, each) for each in (form, *past)):
                yield (proposal, *held[1:]), chance
            else:
                unmended[proposal] += chance * leniency
                unmended[grammar] += chance * (1 - leniency)
        for (first, chance), (rest, share) in product((+unmended).items(), self.turns(held[1:], form, past, time)):
            yield (first, *rest), chance * share

    def proposals(self, grammar, form):
        if self.learner.propose == "neighbour":
            return self.moves(grammar)
        others = [g for g in self.names if g != grammar and (self.learner.propose == "any" or self.licenses(g, form))]
        if self.learner.propose in ("nearest", "smallest"):
            costs = {g: self.cost(grammar, g) for g in others}
            others = [g for g in others if costs[g] == min(costs.values())]
        return {other: Fraction(1, len(others)) for other in others} or {None: 1}

    def cost(self, grammar, other):
        if self.learner.propose == "smallest":
            return len(self.space.language(other))
        return len(self.differences(self.settings[grammar], self.settings[other]))

    def genetic(self, state, time):
        (held, _), size = state, self.learner.sample
        if time and self.clean and set(held) <= self.goal:
            yield state, 1
            return
        fits = [sum(chance for form, chance in self.heard.items() if self.licenses(g, form)) for g in held]
        parents = Counter()
        for scores in product(range(size + 1), repeat=len(held)):
            chance = prod(comb(size, k) * fit**k * (1 - fit) ** (size - k) for k, fit in zip(scores, fits))
            weights = scores if any(scores) else [1] * len(held)
            for picks in product(range(len(held)), repeat=len(held)):
                share = prod(Fraction(weights[pick], sum(weights)) for pick in picks)
                parents[tuple(held[pick] for pick in picks)] += chance * share
        for chosen, chance in (+parents).items():
            for children, share in self.children(chosen).items():
                yield (children, ()), chance * share

    def _children(self, parents):
        if len(parents) > 2:
            pairs = product(self.children(parents[:2]).items(), self.children(parents[2:]).items())
            return {first + rest: chance * share for (first, chance), (rest, share) in pairs}
        children = Counter()
        for mutants in product(*map(self.mutants, parents)):
            for crossed, share in self.crossings(*(name for name, _ in mutants)):
                children[crossed] += share * prod(chance for _, chance in mutants)
        return +children

    def mutants(self, grammar):
        rate = exactly(self.learner.mutation)
        return [(grammar, 1 - rate), *((to or grammar, rate * chance) for to, chance in self.moves(grammar).items())]

    def crossings(self, *pair):
        cuts = range(1, len(pair[0].split(">>") if self.ranked else self.settings[pair[0]]))
        rate = exactly(self.learner.crossover) if len(pair) == 2 and cuts else 0
        yield pair, 1 - rate
        for cut in cuts if rate else ():
            broods = list(product(self.spliced(*pair, cut), self.spliced(*pair[::-1], cut)))
            yield from ((brood, rate / len(cuts) / len(broods)) for brood in broods)

    def spliced(self, head, tail, cut):
        if self.ranked:
            kept = head.split(">>")[:cut]
            return [">>".join(kept + [constraint for constraint in tail.split(">>") if constraint not in kept])]
        child = dict([*self.settings[head].items()][:cut] + [*self.settings[tail].items()][cut:])
        return [name for name in self.names if not self.differences(child, self.settings[name])] or [head]
