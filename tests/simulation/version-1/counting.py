import triggerlab as tl


class Counting(tl.RuleLearner):
    """Its states have no end, so it is followed sentence by sentence."""

    def begin(self, grammar):
        return grammar, 0

    def grammar(self, state):
        return state[0]

    def step(self, space, state, form):
        grammar, errors = state
        if space.licenses(grammar, form):
            return {state: 1}
        neighbours = space.neighbours(grammar)
        return {(other, errors + 1): 1 / len(neighbours) for other in neighbours}
