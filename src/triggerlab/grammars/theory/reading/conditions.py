"""Reading conditions: each parameter, value and defined name in one is looked up among those declared so far."""

from collections.abc import Sequence

from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.grammars.theory.conditions import And, Defined, Not, Or, ParameterCondition, Test
from triggerlab.grammars.theory.reading.lines import Line, Name, Parsed, lines_of
from triggerlab.support.errors import TriggerlabError, listing, unknown

MOST_TESTS = 2_000  # in a named condition, once the names in it are written out
MOST_LEVELS = 60  # of the same
_MOST_OPEN = 30  # definitions that wait for later ones

_AFFIRMATIVE = {"yes", "y", "on", "true", "+", "plus", "1"}
_NEGATIVE = {"no", "n", "off", "false", "-", "minus", "0"}


class ConditionReader:
    def __init__(self) -> None:
        self.parameters: list[Parameter] = []
        self.numbers: dict[str, int] = {}
        self.is_complete = False  # whether every parameter has been declared
        self.doubts: dict[int, str] = {}  # at most one notice for each parameter
        self.definitions: dict[Name, tuple[Line, Parsed]] = {}
        self.feature_names: set[str] = set()  # with their values. Only the advice on a mistake needs them
        self._defined: dict[str, Defined | None] = {}  # None while it is being read

    def declare(self, parameter: Parameter) -> None:
        self.numbers[parameter.name] = len(self.parameters)
        self.parameters.append(parameter)

    def condition(self, line: Line, tree: Parsed) -> ParameterCondition:
        if tree.kind == "test" and tree.children[0] in self.definitions:
            name, *value = tree.children
            if value:
                raise line.error(
                    name.column, f"{name} names a condition, and has no values. Write `{name}` or `not {name}`."
                )
            return self.definition(line, name)
        if tree.kind == "test":
            return self.test(line, tree)
        parts = [self.condition(line, part) for part in tree.children]
        if tree.kind == "negation":
            return Not(parts[0])
        return And.of(parts) if tree.kind == "all" else Or.of(parts)

    def definition(self, line: Line, name: Name) -> Defined:
        """It is read at its first use, so it may stand anywhere in the file."""
        if name not in self._defined:
            own_line, tree = self.definitions[name]
            too_large = own_line.error(1, f"{name} is too large once the names in it are written out. Simplify it.")
            if list(self._defined.values()).count(None) > _MOST_OPEN:
                raise too_large
            self._defined[name] = None
            defined = self._defined[name] = Defined(str(name), self.condition(own_line, tree))
            if _levels(defined) > MOST_LEVELS or sum(1 for _ in defined.tests()) > MOST_TESTS:
                raise too_large
        if (defined_already := self._defined[name]) is None:
            raise line.error(name.column, f"{name} is defined in terms of itself. Use parameters here.")
        return defined_already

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
        if name in self.definitions:
            return f"{name} names a condition. Give the values of parameters here."
        if name.endswith("!"):
            return f"Write `not {name[:-1]}=...` for `!=`."
        if name[0] in "!~¬-+" and name[1:] in self.numbers:
            return f"Write `{'' if name[0] == '+' else 'not '}{name[1:]}` for `{name}`."
        if owners := [parameter.name for parameter in self.parameters if name in parameter.values]:
            return f"{name} is a value, not a parameter. Did you mean {owners[0]}={name}?"
        if name in self.feature_names:
            return f"A condition tests parameters, not features. Put {name} in a symbol's brackets, as in `NP[{name}]`."
        if not self.is_complete:
            return str(unknown("earlier parameter", name, self.numbers, "A parameter depends only on those above it."))
        return str(
            unknown(
                "parameter", name, [*self.numbers, *self.definitions], f"If it is new, add the line `parameter {name}`."
            )
        )


class _Typed(Line):
    """Text that stands in no theory file, so that its errors have no line."""

    def error(self, column: int, problem: str) -> TriggerlabError:
        return TriggerlabError(problem.partition(" If it is new")[0])


def typed_condition(text: str, parameters: Sequence[Parameter], theory: str = "") -> ParameterCondition:
    """A condition that is given outside a theory file. It may use the names that the text of a `theory` defines."""
    from triggerlab.grammars.theory.reading.parser import outline_of

    reader = ConditionReader()
    for parameter in parameters:
        reader.declare(parameter)
    reader.is_complete = True
    for line in lines_of(theory, ""):
        parsed = Parsed.of(outline_of(line)) if "define" in line.text.casefold() else None
        if parsed and parsed.kind == "define":
            reader.definitions[parsed.children[0]] = line, parsed.children[1]
    line = _Typed("", 0, f"illegal {text}", "")  # a line that holds just a condition
    parsed = None if ";" in text else Parsed.of(outline_of(line))
    if not parsed or parsed.kind != "illegal":
        raise line.error(1, "A condition joins values of parameters with `and`, `or` and `not`.")
    return reader.condition(line, parsed.children[0])


def _levels(condition: ParameterCondition) -> int:
    match condition:
        case Defined(meaning=part) | Not(part=part):
            return 1 + _levels(part)
        case And(parts=parts) | Or(parts=parts):
            return 1 + max(map(_levels, parts), default=0)
    return 0
