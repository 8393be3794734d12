import triggerlab as tl


class Rewarding(tl.WeightLearner):
    def learn(self, child, form, stream):
        child.draw_setting(stream)
        if child.licenses(child.drawn, form):
            for parameter, value in enumerate(child.drawn):
                child.move_toward(parameter, value, self.rate)
