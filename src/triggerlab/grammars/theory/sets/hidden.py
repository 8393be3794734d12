"""A second way to read the diagrams' variables, in which a move changes one parameter and nothing else.

Here a suspended parameter still has a value, which is *hidden*: a test of the parameter means "it applies, and has
this value". A move thus suspends other parameters, or brings them into play, without touching their variables. And in
a real hierarchy a set is some hundred times smaller, since it need not say which parameters are suspended.

A set of grammars has each of them with all its hidden values. So it is also right, as it stands, for legal settings
that are spelled the usual way, and `& sets.legal` gives it back in that spelling.
"""

from collections.abc import Iterable

from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.theory.conditions import Not
from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets, bits_for


class HiddenValues:
    """A `Universe` in which conditions are read in that way."""

    def __init__(self, sets: GrammarSets) -> None:
        theory = sets.theory
        self.sets, self.everything, self.tidy = sets, sets.everything, sets.tidy
        parameters = range(len(theory.parameters))
        self.variables = [sets.variables_of([parameter]) for parameter in parameters]
        self.holding = [self._holding(parameter) for parameter in parameters]  # by value, hidden or not
        self.applies: list[Grammars] = []
        for condition in theory.applies:  # each is on earlier parameters
            self.applies.append(condition.within(self))
        self.unbanned = [~ban.condition.within(self) for ban in theory.bans]
        self.legal = sets.meeting((Not(ban.condition) for ban in theory.bans), self)
        usual_spelling = [pair for parameter in parameters for pair in self._usual_spelling(parameter)]
        self._reading = Grammars.make_substitution(usual_spelling) if usual_spelling else None

    def having(self, parameter: int, value: int) -> Grammars:
        if value == SUSPENDED:
            return ~self.applies[parameter]
        return self.applies[parameter] & self.holding[parameter][value]

    def read(self, grammars: Grammars) -> Grammars:
        """A set that is spelled the usual way, with each of its grammars given all its hidden values."""
        if grammars == self.sets.legal:
            return self.legal
        return grammars.substitute(self._reading) if self._reading else grammars

    def with_any_hidden(self, settings: Grammars, parameters: Iterable[int]) -> Grammars:
        """These settings, and all that differ from them only in hidden values of these parameters."""
        for parameter in parameters:
            settings = self.applies[parameter].ite(settings, settings.exists(self.variables[parameter]))
        return settings

    def branches(self, node: Grammars, parameter: int) -> list[Grammars]:
        """What is left of a diagram under each value of a parameter, hidden or not. It must test no earlier one."""
        return self.sets.branches(node, parameter)[: len(self.holding[parameter])]

    def value_bits(self, parameter: int) -> range:
        """The variables that spell a value, without one that only suspension needs."""
        return self.sets.variables[parameter][-bits_for(self.sets.theory.parameters[parameter].values) :]

    def _holding(self, parameter: int) -> list[Grammars]:
        """A number past the last value stands for the value that it has without its first bit."""
        bits, count = self.value_bits(parameter), len(self.sets.theory.parameters[parameter].values)
        half = 2 ** (len(bits) - 1)
        return [self.sets.spelling(bits[1:] if count - half <= value < half else bits, value) for value in range(count)]

    def _usual_spelling(self, parameter: int) -> list[tuple[int, Grammars]]:
        """Each of its variables that is not read as itself, with the settings in which the usual spelling sets it."""
        sets, pairs = self.sets, []
        for bit, variable in enumerate(reversed(sets.variables[parameter])):
            values = (value for code, value in enumerate(sets.values[parameter]) if code >> bit & 1)
            settings = sets.union(self.having(parameter, value) for value in values)
            if settings != sets.manager.var(variable):
                pairs.append((variable, settings))
        return pairs
