"""Reading features: which brackets hold them, the values and variables in those, and what a line then stands for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from math import prod

from triggerlab.grammars.theory.productions import Item, Production, Values, spell_values
from triggerlab.grammars.theory.reading.lines import Line, Name
from triggerlab.support.errors import listing, unknown

BRACKETS = re.compile(r"\[([^\]]*)\]")
_SEPARATOR = re.compile(r"[,.]")
_RESERVED = re.compile(r"^\?|[.\[\]]")


class Features:
    """Those that a theory declares."""

    def __init__(self) -> None:
        self.values_of: dict[str, tuple[str, ...]] = {}
        self._features_with: dict[str, list[str]] = {}  # by value

    def declare(self, line: Line, feature: Name, values: list[Name]) -> None:
        if feature in self.values_of:
            raise line.error(feature.column, f"{feature} is already a feature. Rename or delete one.")
        for name in [feature, *values]:
            if reserved := _RESERVED.search(name):
                raise line.error(name.column, f"`{reserved[0]}` has its own meaning in features. Leave it out.")
        self.values_of[str(feature)] = tuple(map(str, values))
        for value in values:
            self._features_with.setdefault(value, []).append(str(feature))

    def are_in(self, brackets: str) -> bool:
        """Whether what stands between two brackets names any declared feature or value."""
        names = (part.partition("=")[0].strip() for part in _SEPARATOR.split(brackets))
        return any(name in self.values_of or name in self._features_with for name in names)

    def in_order(self, values: Iterable[tuple[str, str]]) -> Values:
        given = dict(values)
        return tuple((feature, given[feature]) for feature in self.values_of if feature in given)

    # Reading

    def read(self, line: Line, symbol: Name) -> tuple[str, Values]:
        """A symbol's name without its features, and their values or variables."""
        found = [brackets for brackets in BRACKETS.finditer(symbol) if self.are_in(brackets[1])]
        if not found:
            return str(symbol), ()
        if len(found) > 1:
            raise line.error(
                symbol.column + found[1].start(), "Put all of a symbol's features in one pair of brackets."
            )
        [brackets] = found
        given: dict[str, str] = {}
        column = symbol.column + brackets.start(1)
        for part in _SEPARATOR.split(brackets[1]):
            place = column + len(part) - len(part.lstrip())
            feature, value = self._read_one(line, place, part.strip())
            if feature in given:
                raise line.error(place, f"This gives {feature} a second value. Keep one.")
            given[feature] = value
            column += len(part) + 1
        name = symbol[: brackets.start()] + symbol[brackets.end() :]
        return name or str(symbol), self.in_order(given.items())

    def _read_one(self, line: Line, column: int, text: str) -> tuple[str, str]:
        """One of `sg`, `num`, `num=sg` and `num=?a`."""
        name, equals, value = (part.strip() for part in text.partition("="))
        if " " in text and not re.fullmatch(r"\S+ *= *\S+", text):
            raise line.error(column, "Separate features with commas, as in `V[sg, past]`.")
        if equals:
            if name not in self.values_of:
                raise line.error(column, str(unknown("feature", name, self.values_of)))
            if value not in self.values_of[name] and not value.startswith("?"):
                advice = f"A variable is written {name}=?a."
                raise line.error(column, str(unknown(f"value of {name} called", value, self.values_of[name], advice)))
            return name, value
        owners = self._features_with.get(name, [])
        meanings = [f"{owner}={name}" for owner in owners] + [f"{name}=?a"] * (name in self.values_of)
        if len(meanings) > 1:
            raise line.error(column, f"{name} could mean more than one thing. Write {listing(meanings, last='or')}.")
        if not meanings:
            advice = "Separate features with commas, and declare each as in `feature num: sg, pl`."
            raise line.error(
                column, str(unknown("feature or value", name, [*self.values_of, *self._features_with], advice))
            )
        return (owners[0], name) if owners else (name, f"?[{name}]")  # no named variable has brackets

    def spell_form(self, form: str) -> str:
        """A typed form as it is pronounced: `V[past, num=pl]` is `V[pl.past]`, and marks join their words."""

        def spell(brackets: re.Match[str]) -> str:
            values = []
            for part in _SEPARATOR.split(brackets[1]):
                feature, _, value = (each.strip() for each in part.rpartition("="))
                owners = [owner for owner in self._features_with.get(value, []) if feature in ("", owner)]
                if len(owners) != 1:
                    return brackets[0]
                values.append((owners[0], value))
            return spell_values(self.in_order(values)) if len(dict(values)) == len(values) else brackets[0]

        return BRACKETS.sub(spell, " ".join(form.split())).replace(" [", "[")

    # What a line stands for

    def variables_of(self, rule: Production) -> dict[str, list[str]]:
        """The values that each variable of an alternative can have."""
        variables: dict[str, list[str]] = {}
        for feature, value in (pair for part in rule.parts for pair in part.values):
            if value.startswith("?"):
                allowed = self.values_of[feature]
                variables[value] = [each for each in variables.get(value, allowed) if each in allowed]
        return variables

    def count_instances(self, rule: Production) -> int:
        return prod(map(len, self.variables_of(rule).values()))

    def instances(self, rule: Production) -> Iterator[Production]:
        """An alternative with each way to give values to its variables."""
        if not any(part.values for part in rule.parts):
            yield rule
            return
        variables = self.variables_of(rule)
        for chosen in product(*variables.values()):
            binding = dict(zip(variables, chosen))
            items = tuple(self._bind_item(item, binding) for item in rule.items)
            yield replace(rule, values=_bind(rule.values, binding), items=items)

    def _bind_item(self, item: Item, binding: dict[str, str]) -> Item:
        if not item.values:
            return item
        values = _bind(item.values, binding)
        symbol = BRACKETS.sub(lambda found: spell_values(values) if self.are_in(found[1]) else found[0], item.symbol)
        return replace(item, symbol=symbol, values=values)


def _bind(values: Values, binding: dict[str, str]) -> Values:
    return tuple((feature, binding.get(value, value)) for feature, value in values)
