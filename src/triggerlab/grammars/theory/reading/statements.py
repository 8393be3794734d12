"""From parsed lines to a theory: every name is looked up, and each mistake is given its line and column."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, takewhile
from re import fullmatch
from typing import Any, NamedTuple

from triggerlab.core.parameters import SUSPENDED_MARKS, Parameter
from triggerlab.grammars.theory.conditions import NO_AND_YES, And, Or, ParameterCondition
from triggerlab.grammars.theory.reading.checks import check_rules
from triggerlab.grammars.theory.reading.conditions import ConditionReader
from triggerlab.grammars.theory.reading.lines import Line, Name, Parsed, lines_of
from triggerlab.grammars.theory.written import (
    Ban,
    Drawing,
    Gloss,
    Item,
    Movement,
    NamedGrammar,
    Production,
    WrittenTheory,
    complete_setting,
)
from triggerlab.support.errors import TriggerlabError, check_limits, unknown

MOST_PARAMETERS = 200
MOST_VALUES = 100

_NOTHING = ("_", "∅")


def read_theory(text: str, source: str, outlines: Mapping[str, list[Any]] | None = None) -> WrittenTheory:
    """`outlines` has the parses of lines that are known already. If they all are, the parser is never loaded."""
    lines = lines_of(text, source)
    parsed = [(line, _parsed(line, outlines or {})) for line in lines if line.text]
    reader = _Reader()
    # Parameters come first and rules second, so that other lines may mention them from anywhere in the file.
    for line, tree in sorted(parsed, key=lambda pair: (pair[1].kind != "parameter", pair[1].kind != "rule")):
        reader.line = line
        reader.conditions.is_complete = tree.kind != "parameter"
        getattr(reader, f"read_{tree.kind}")(*tree.children)
    if not reader.conditions.parameters:
        raise TriggerlabError(f"{source} has no parameters. Add a line such as `parameter head: first, last`.")
    theory = WrittenTheory(
        source=source,
        text=text,
        description=" ".join(line.comment for line in takewhile(lambda line: line.comment and not line.text, lines)),
        parameters=tuple(reader.conditions.parameters),
        applies=tuple(reader.applies),
        parameter_lines=tuple(reader.parameter_lines),
        bans=tuple(reader.bans),
        named=tuple(reader.named.values()),
        rules=tuple(reader.rules),
        movements=reader.movements,
        drawing=reader.drawing,
        glosses=tuple(reader.glosses),
        numbered=reader.numbered,
        doubts=tuple(reader.conditions.doubts.values()),
    )
    check_rules(theory, lines)
    return theory


def _parsed(line: Line, outlines: Mapping[str, list[Any]]) -> Parsed:
    if line.text in outlines:
        return Parsed.of(outlines[line.text])
    from triggerlab.grammars.theory.reading.parser import outline_of

    return Parsed.of(outline_of(line))


class _Clauses(NamedTuple):
    """What follows a line's semicolons."""

    condition: ParameterCondition
    reversal: ParameterCondition
    weight: Fraction


class _Reader:
    """A method for each kind of line in `theory.lark`."""

    line: Line

    def __init__(self) -> None:
        self.conditions = ConditionReader()
        self.applies: list[ParameterCondition] = []
        self.parameter_lines: list[int] = []
        self.bans: list[Ban] = []
        self.named: dict[str, NamedGrammar] = {}
        self.rules: list[Production] = []
        self.movements: dict[str, tuple[Movement, ...]] = {}
        self.drawing = Drawing()
        self.glosses: list[Gloss] = []
        self.numbered = False

    def read_parameter(self, names: Parsed, *rest: Parsed) -> None:
        given = [token for part in rest if part.kind == "names" for token in part.children]
        self._check_values(given)
        values = tuple(map(str, given)) or NO_AND_YES
        default = self._default([part for part in rest if part.kind == "default"], values)
        condition = self._clauses([part for part in rest if part.kind not in ("names", "default")]).condition
        meaning = self.line.comment if len(names.children) == 1 else ""
        for name in names.children:
            if name in ("and", "or", "not", "if"):
                raise self._error(name, f"`{name}` is a word of conditions. Give the parameter another name.")
            if name in self.conditions.numbers:
                earlier = self.parameter_lines[self.conditions.numbers[name]]
                raise self._error(name, f"{name} is already a parameter, on line {earlier}. Rename or delete one.")
            self.conditions.declare(Parameter(str(name), values, meaning, default))
            self.applies.append(condition)
            self.parameter_lines.append(self.line.number)
        declared = len(self.conditions.parameters)
        limits = [(declared, MOST_PARAMETERS, "parameters"), (len(given), MOST_VALUES, "values on a line")]
        check_limits(self.line.source, limits, "Use a part of the theory.")

    def read_word(self, words: Parsed) -> None:
        if not self.line.comment:
            raise self.line.error(
                len(self.line.text) + 1, "Give the meaning after a #, as in `word Art  # An article`."
            )
        self.glosses.append(Gloss(tuple(map(str, words.children)), self.line.comment, self.line.number))

    def read_illegal(self, condition: Parsed, *clauses: Parsed) -> None:
        self.bans.append(Ban(And.of([self._condition(condition), self._clauses(clauses).condition]), self.line.number))

    def read_grammar(self, names: Parsed, values: Parsed | None = None) -> None:
        given: dict[int, int | None] = {}  # `not NS` is None, since it leaves NS its first value or suspended
        for part in values.children if values else []:
            test = self.conditions.test(self.line, part)
            value = test.value if part.kind == "test" else None
            if given.setdefault(test.parameter, value) != value:
                raise self._error(part, f"This gives {part.children[0]} a second value. Keep one.")
        fixed = {parameter: value for parameter, value in given.items() if value is not None}
        usual = [0 if number in given else each.default or 0 for number, each in enumerate(self.conditions.parameters)]
        setting = complete_setting(self.applies, usual, fixed)
        for name in names.children:
            if name in self.named:
                earlier = self.named[name].line
                raise self._error(name, f"{name} already names a grammar, on line {earlier}. Rename or delete one.")
            self.named[str(name)] = NamedGrammar(str(name), setting, self.line.number)

    def read_rule(self, symbol: Name, *rest: Parsed) -> None:
        if symbol in _NOTHING:
            raise self._error(symbol, f"`{symbol}` means nothing, and cannot have a rule. Give the symbol a name.")
        clauses = self._clauses([part for part in rest if part.kind != "alternative"], of_rule=True)
        for alternative in (part for part in rest if part.kind == "alternative"):
            items = tuple(map(self._item, alternative.children))
            self._check_semicolon(items)
            number, line = len(self.rules), self.line.number
            self.rules.append(
                Production(number, str(symbol), items, line, clauses.condition, clauses.reversal, clauses.weight)
            )

    def read_move(self, symbols: Parsed, site: Name, *clauses: Parsed) -> None:
        sites = {name for rule in self.rules for name in rule.sites}
        if site not in sites:
            advice = f"Put <{site}> in a rule, where the item is to be pronounced."
            raise self._error(site, str(unknown("landing site", str(site), sorted(sites), advice)))
        movement = Movement(str(site), self._clauses(clauses).condition)
        for symbol in self._used(symbols):
            self.movements[symbol] = (*self.movements.get(symbol, ()), movement)

    def read_draw(self, symbols: Parsed, label: Name) -> None:
        labels = dict.fromkeys(self._used(symbols), str(label))
        self.drawing = replace(self.drawing, labels={**self.drawing.labels, **labels})

    def read_hide(self, symbols: Parsed) -> None:
        self.drawing = replace(self.drawing, hidden=self.drawing.hidden.union(self._used(symbols)))

    def read_prune(self) -> None:
        self.drawing = replace(self.drawing, only_branches=True)

    def read_number(self) -> None:
        self.numbered = True

    # The parts of lines

    def _item(self, tree: Parsed) -> Item:
        if tree.kind == "optional":
            return replace(self._item(tree.children[0]), optional=True)
        if tree.kind == "moved":
            return replace(self._item(tree.children[0]), moves_to=str(tree.children[1]))
        [name] = tree.children
        if tree.kind == "site":
            return Item(site=str(name), column=name.column)
        return Item(symbol="" if name in _NOTHING else str(name), silent=tree.kind == "silent", column=name.column)

    def _check_semicolon(self, items: tuple[Item, ...]) -> None:
        """`A -> B if NS` is well formed, with the words `if` and `NS`, but is surely not what was meant."""
        for item, following in pairwise(items):
            could_be_tested = following.symbol in self.conditions.numbers or following.symbol == "not"
            starts_condition = item.symbol == "if" and could_be_tested
            starts_reversal = item.symbol == "reversed" and following.symbol == "if"
            starts_weight = item.symbol == "weight" and fullmatch(r"[0-9.]+", following.symbol)
            if starts_condition or starts_reversal or starts_weight:
                raise self.line.error(item.column, f"Put a semicolon before `{item.symbol}`.")

    def _check_values(self, values: list[Name]) -> None:
        if len(values) == 1:
            raise self._error(values[0], "A parameter has two values or more. Add another, after a comma.")
        seen = set()
        for value in values:
            if value in seen:
                raise self._error(value, f"The value {value} is listed twice. Keep one.")
            if value in SUSPENDED_MARKS:
                raise self._error(value, f"`{value}` marks a suspended parameter. Give the value another name.")
            seen.add(value)

    def _default(self, clauses: list[Parsed], values: tuple[str, ...]) -> int | None:
        if not clauses:
            return None
        if len(clauses) > 1:
            raise self._error(clauses[1], "A line has one `default`. Delete one.")
        [value] = clauses[0].children
        if value not in values:
            raise self._error(value, str(unknown("value", str(value), values)))
        return values.index(value)

    def _clauses(self, clauses: Iterable[Parsed], of_rule: bool = False) -> _Clauses:
        conditions: list[ParameterCondition] = []
        reversals: list[ParameterCondition] = []
        weights: list[Fraction] = []
        for clause in clauses:
            if clause.kind == "condition":
                conditions.append(self._condition(clause.children[0]))
                continue
            if clause.kind == "default":
                raise self._error(clause, "Only a parameter can have `default`. Delete it here.")
            word = "reversed if" if clause.kind == "reversal" else "weight"
            if not of_rule:
                raise self._error(clause, f"Only a rule can have `{word}`. Delete it here.")
            if reversals if clause.kind == "reversal" else weights:
                raise self._error(clause, f"A line has one `{word}`. Join the two, or delete one.")
            if clause.kind == "reversal":
                reversals.append(self._condition(clause.children[0]))
            else:
                weights.append(self._weight(clause.children[0]))
        return _Clauses(And.of(conditions), Or.of(reversals), weights[0] if weights else Fraction(1))

    def _weight(self, text: Name) -> Fraction:
        is_number = fullmatch(r"[0-9]{1,15}/[1-9][0-9]{0,14}|[0-9]{0,15}\.?[0-9]{1,20}([eE][-+]?[0-9]{1,2})?", text)
        if not is_number or not Fraction(text):
            raise self._error(text, f"A weight is a number above 0, such as 3, 0.25 or 1/3, not {str(text)!r}.")
        return Fraction(text)

    def _condition(self, tree: Parsed) -> ParameterCondition:
        return self.conditions.condition(self.line, tree)

    def _used(self, symbols: Parsed) -> list[str]:
        """Some symbols, each of which must stand in a rule."""
        known = {item.symbol for rule in self.rules for item in rule.items} | {rule.symbol for rule in self.rules}
        for symbol in symbols.children:
            if symbol not in known:
                raise self._error(symbol, str(unknown("symbol", str(symbol), sorted(known - {""}), "No rule has it.")))
        return list(dict.fromkeys(map(str, symbols.children)))

    def _error(self, part: Name | Parsed, problem: str) -> TriggerlabError:
        while isinstance(part, Parsed):
            part = part.children[0]
        return self.line.error(part.column, problem)
