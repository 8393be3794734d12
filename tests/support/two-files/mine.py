from moves import anywhere

import triggerlab as tl


class Wander(tl.RuleLearner):
    def step(self, space, state, form):
        return {state: 1} if space.licenses(state, form) else anywhere(space, state)
