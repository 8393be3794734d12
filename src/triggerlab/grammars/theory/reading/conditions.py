"""Reading conditions: each parameter and value in one is looked up among those declared so far."""

from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.grammars.theory.conditions import And, Not, Or, ParameterCondition, Test
from triggerlab.grammars.theory.reading.lines import Line, Parsed
from triggerlab.support.errors import listing, unknown

_AFFIRMATIVE = {"yes", "y", "on", "true", "+", "plus", "1"}
_NEGATIVE = {"no", "n", "off", "false", "-", "minus", "0"}


class ConditionReader:
    def __init__(self) -> None:
        self.parameters: list[Parameter] = []
        self.numbers: dict[str, int] = {}
        self.is_complete = False  # whether every parameter has been declared
        self.doubts: dict[int, str] = {}  # at most one notice for each parameter

    def declare(self, parameter: Parameter) -> None:
        self.numbers[parameter.name] = len(self.parameters)
        self.parameters.append(parameter)

    def condition(self, line: Line, tree: Parsed) -> ParameterCondition:
        if tree.kind == "test":
            return self.test(line, tree)
        parts = [self.condition(line, part) for part in tree.children]
        if tree.kind == "negation":
            return Not(parts[0])
        return And.of(parts) if tree.kind == "all" else Or.of(parts)

    def test(self, line: Line, tree: Parsed) -> Test:
        name, *given = tree.children
        if name not in self.numbers:
            raise line.error(name.column, self._unknown_parameter(str(name)))
        number = self.numbers[name]
        if not given:
            return self._bare_name(line, name.column, number)
        [value], values = given, self.parameters[number].values
        if value == "*":
            return Test(number, SUSPENDED)
        if value not in values:
            raise line.error(value.column, str(unknown(f"value of {name} called", str(value), values)))
        return Test(number, values.index(value))

    def _bare_name(self, line: Line, column: int, number: int) -> Test:
        name, values = self.parameters[number].name, self.parameters[number].values
        if len(values) > 2:
            choices = listing([f"{name}={value}" for value in values], last="or")
            raise line.error(column, f"{name} has {len(values)} values. Say which: {choices}.")
        first, second = values
        if first.casefold() in _AFFIRMATIVE and second.casefold() in _NEGATIVE:
            self.doubts.setdefault(
                number,
                f", line {line.number}, column {column}: {name} alone means its second value, {name}={second}. "
                f"Write {name}={first}, or declare `parameter {name}: {second}, {first}`.",
            )
        return Test(number, 1)

    def _unknown_parameter(self, name: str) -> str:
        if name.endswith("!"):
            return f"Write `not {name[:-1]}=...` for `!=`."
        if name[0] in "!~¬-+" and name[1:] in self.numbers:
            return f"Write `{'' if name[0] == '+' else 'not '}{name[1:]}` for `{name}`."
        if owners := [parameter.name for parameter in self.parameters if name in parameter.values]:
            return f"{name} is a value, not a parameter. Did you mean {owners[0]}={name}?"
        if not self.is_complete:
            return str(unknown("earlier parameter", name, self.numbers, "A parameter depends only on those above it."))
        return str(unknown("parameter", name, self.numbers, f"If it is new, add the line `parameter {name}`."))
