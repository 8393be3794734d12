"""From parsed lines to a theory: every name is looked up, and each mistake is given its line and column."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile
from typing import Any, NamedTuple

from triggerlab.core.parameters import SUSPENDED_MARKS, Parameter
from triggerlab.grammars.theory.conditions import ALWAYS, NEVER, NO_AND_YES, And, ParameterCondition
from triggerlab.grammars.theory.productions import Item, Movement, Production, Values
from triggerlab.grammars.theory.reading.checks import check_rules
from triggerlab.grammars.theory.reading.conditions import ConditionReader
from triggerlab.grammars.theory.reading.expansion import (
    MOST_ADDED_RULES,
    Barrier,
    Constraints,
    Expansion,
    too_many_rules,
)
from triggerlab.grammars.theory.reading.features import BRACKETS, Features
from triggerlab.grammars.theory.reading.lines import Line, Name, Parsed, lines_of
from triggerlab.grammars.theory.treebank import TreebankLine, read_token_test
from triggerlab.grammars.theory.written import (
    Ban,
    Depth,
    Drawing,
    Gloss,
    Judgement,
    Lexicon,
    NamedGrammar,
    WrittenTheory,
    complete_setting,
)
from triggerlab.support.errors import TriggerlabError, check_limits, unknown

MOST_PARAMETERS = 200
MOST_VALUES = 100
MOST_IN_ANY_ORDER = 6
MOST_LONGEST = 1_000
MOST_SPELLINGS = 1_000_000

_NOTHING = ("_", "∅")
_STARS = ("*", "∗")  # the second is what a typeset paper has
WEIGHT = re.compile(r"[0-9]{1,15}/[1-9][0-9]{0,14}|[0-9]{0,15}\.?[0-9]{1,20}([eE][-+]?[0-9]{1,2})?")
_WHOLE_NUMBER = re.compile("[0-9]+")

# Lines are read kind by kind, so that each may mention others from anywhere in the file. The other kinds come last.
_FIRST_KINDS = ("feature", "define", "parameter", "rule", "grammar")

# For each clause that may follow a semicolon: how it starts, and the lines that may have it.
_CLAUSES = {
    "reversal": ("reversed if", "a rule"),
    "any_order": ("any order", "a rule"),
    "weight": ("weight", "a rule"),
    "default": ("default", "a parameter"),
    "zipf": ("zipf", "a lexicon"),
}


def read_theory(text: str, source: str, outlines: Mapping[str, list[Any]] | None = None) -> WrittenTheory:
    """`outlines` has the parses of lines that are known already. If they all are, the parser is never loaded."""
    lines = lines_of(text, source)
    parsed = [(line, _parse(line, outlines or {})) for line in lines if line.text]
    reader = _Reader()
    for line, tree in sorted(parsed, key=lambda pair: (*_FIRST_KINDS, pair[1].kind).index(pair[1].kind)):
        reader.read(line, tree)
    reader.finish_definitions()
    if not reader.conditions.parameters:
        raise TriggerlabError(f"{source} has no parameters. Add a line such as `parameter head: first, last`.")
    if reader.treebank and not any(line.word for line in reader.treebank):
        raise reader.treebank[0].written.error(1, "No token gets a word. Add a line such as `treebank word N: head`.")
    start, rules = reader.expand(lines)
    theory = WrittenTheory(
        source=source,
        text=text,
        description=_description(lines),
        parameters=tuple(reader.conditions.parameters),
        applies=tuple(reader.applies),
        parameter_lines=tuple(reader.parameter_lines),
        bans=tuple(reader.bans),
        named=tuple(reader.named.values()),
        judgements=tuple(reader.judgements),
        features=reader.features,
        alternatives=tuple(reader.alternatives),
        rules=tuple(rules),
        start=start,
        words=reader.words,
        mentioned=tuple(reader.constraints.movements),
        depths=reader.constraints.depths,
        longest=reader.longest,
        is_probabilistic=reader.is_probabilistic,
        lexicon=reader.lexicon,
        drawing=reader.drawing,
        glosses=tuple(reader.glosses),
        numbered=reader.numbered,
        treebank=tuple(reader.treebank),
        doubts=(*reader.conditions.doubts.values(), *reader.doubts),
    )
    check_rules(theory, reader.constraints.movements, lines)
    return theory


def _description(lines: list[Line]) -> str:
    """The comments at the top. A string or a notebook's cell has a blank line above them."""
    written = dropwhile(lambda line: not line.comment and not line.text, lines)
    return " ".join(line.comment for line in takewhile(lambda line: line.comment and not line.text, written))


def _parse(line: Line, outlines: Mapping[str, list[Any]]) -> Parsed:
    if line.text in outlines:
        return Parsed.of(outlines[line.text])
    from triggerlab.grammars.theory.reading.parser import outline_of

    return Parsed.of(outline_of(line))


class _Clauses(NamedTuple):
    """What follows a line's semicolons."""

    condition: ParameterCondition
    others: dict[str, Parsed]  # by kind


class _Reader:
    """A method for each kind of line in `theory.lark`."""

    line: Line

    def __init__(self) -> None:
        self.conditions = ConditionReader()
        self.applies: list[ParameterCondition] = []
        self.parameter_lines: list[int] = []
        self.bans: list[Ban] = []
        self.named: dict[str, NamedGrammar] = {}
        self.judgements: list[Judgement] = []
        self.features = Features()
        self.alternatives: list[Production] = []
        self.instances: list[Production] = []  # the alternatives, with values for their variables
        self.constraints = Constraints()
        self.longest: int | None = None
        self.is_probabilistic = False
        self.lexicon: dict[str, Lexicon] = {}
        self.drawing = Drawing()
        self.glosses: list[Gloss] = []
        self.numbered = False
        self.treebank: list[TreebankLine] = []
        self.doubts: list[str] = []

    def read(self, line: Line, tree: Parsed) -> None:
        self.line = line
        self.conditions.is_complete = tree.kind != "parameter"
        for brackets in BRACKETS.finditer(line.text):
            if re.search(r"\s", brackets[1]) and not self.features.are_in(brackets[1]):
                advice = "If these are features, declare them, as in `feature num: sg, pl`."
                if self.features.are_in(",".join(brackets[1].split())):
                    advice = "Separate features with commas, as in `V[sg, past]`."
                raise line.error(brackets.start() + 1, f"A mark has no space inside, as in [+WH]. {advice}")
        getattr(self, f"read_{tree.kind}")(*tree.children)

    def finish_definitions(self) -> None:
        """Those that nothing uses are checked too."""
        self.conditions.is_complete = True
        for name, (line, _) in self.conditions.definitions.items():
            self.conditions.definition(line, name)

    def expand(self, lines: list[Line]) -> tuple[str, list[Production]]:
        if not self.alternatives:
            return "", []
        return Expansion(self.instances, self.features, self.constraints, lines).rules_from(self.alternatives[0])

    # Parameters and grammars

    def read_parameter(self, names: Parsed, *rest: Parsed) -> None:
        given = [token for part in rest if part.kind == "names" for token in part.children]
        self._check_values(given)
        values = tuple(map(str, given)) or NO_AND_YES
        clauses = self._clauses([part for part in rest if part.kind != "names"], "a parameter")
        default = None
        if "default" in clauses.others:
            [value] = clauses.others["default"].children
            if value not in values:
                raise self._error(value, str(unknown("value", str(value), values)))
            default = values.index(value)
        meaning = self.line.comment if len(names.children) == 1 else ""
        for name in names.children:
            self._check_new(name)
            self.conditions.declare(Parameter(str(name), values, meaning, default))
            self.applies.append(clauses.condition)
            self.parameter_lines.append(self.line.number)
        declared = len(self.conditions.parameters)
        limits = [(declared, MOST_PARAMETERS, "parameters"), (len(given), MOST_VALUES, "values on a line")]
        check_limits(self.line.source, limits, "Use a part of the theory.")

    def read_define(self, name: Name, condition: Parsed) -> None:
        self._check_new(name)
        self.conditions.definitions[name] = self.line, condition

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

    def read_judgement(self, names: Parsed, words: Parsed) -> None:
        first = words.children[0]
        is_starred = first.startswith(_STARS) and (first in _STARS or first not in self.words)
        form = self.features.spell_form(" ".join(words.children)[is_starred:])
        if not form:
            raise self._error(first, "Give a form after the star, or `∅` for a sentence with no words.")
        for name in names.children:
            if name not in self.named:
                advice = f"If it is new, add a line such as `grammar {name}: ...`."
                raise self._error(name, str(unknown("grammar", str(name), self.named, advice)))
            spelled = "∅" if form in _NOTHING else form
            self.judgements.append(Judgement(self.named[name], spelled, not is_starred, self.line.number))

    def read_number(self) -> None:
        self.numbered = True

    # Rules

    def read_feature(self, name: Name, values: Parsed) -> None:
        self._check_distinct(values.children, "value")
        check_limits(self.line.source, [(len(values.children), MOST_VALUES, "values on a line")], "Use fewer.")
        self.features.declare(self.line, name, values.children)
        self.conditions.feature_names.update([name, *values.children])

    def read_rule(self, symbol: Name, *rest: Parsed) -> None:
        name, values = self.features.read(self.line, symbol)
        if name in _NOTHING:
            raise self._error(symbol, f"`{name}` means nothing, and cannot have a rule. Give the symbol a name.")
        if values and name == symbol:
            raise self._error(symbol, "These features need a symbol to belong to, as in `NP[sg]`.")
        condition, clauses = self._clauses([part for part in rest if part.kind != "alternative"], "a rule")
        reversal, any_order = (self._when(clauses.get(kind)) for kind in ("reversal", "any_order"))
        weight = self._weight(*clauses["weight"].children) if "weight" in clauses else Fraction(1)
        for alternative in (part for part in rest if part.kind == "alternative"):
            items, texts = zip(*map(self._item, alternative.children))
            self._check_semicolon(items)
            if any_order != NEVER and len(items) > MOST_IN_ANY_ORDER:
                problem = f"At most {MOST_IN_ANY_ORDER} items come in any order. Give some of them a rule of their own."
                raise self.line.error(items[MOST_IN_ANY_ORDER].column, problem)
            self._add(
                Production(
                    number=len(self.alternatives),
                    text=f"{symbol} -> {' '.join(texts)}",
                    line=self.line.number,
                    symbol=str(symbol),
                    name=name,
                    values=values,
                    items=items,
                    condition=condition,
                    reversal=reversal,
                    any_order=any_order,
                    weight=weight,
                )
            )

    def _add(self, alternative: Production) -> None:
        self.alternatives.append(alternative)
        count = self.features.count_instances(alternative)
        if not count:
            raise self.line.error(1, "A variable joins features that have no value in common. Use two variables.")
        if len(self.instances) + count > len(self.alternatives) + MOST_ADDED_RULES:
            raise too_many_rules(self.line, f"Its variables can take values in {count:,} ways. Use fewer of them.")
        self.instances.extend(self.features.instances(alternative))

    def read_move(self, movers: Parsed, site: Name, *clauses: Parsed) -> None:
        self._check_site(site)
        condition = self._clauses(clauses).condition
        for mover in movers.children:
            values: Values = ()
            if isinstance(mover, Parsed):
                self._check_site(*mover.children)
                name = text = f"<{mover.children[0]}>"
            else:
                (name, values), text = self._node(mover), str(mover)
            movement = Movement(str(site), condition, values, text, self.line.number)
            self.constraints.movements.setdefault(name, []).append(movement)

    def read_barrier(self, symbols: Parsed, *clauses: Parsed) -> None:
        condition = self._clauses(clauses).condition
        for symbol in symbols.children:
            name, values = self._node(symbol)
            self._check_phrase(symbol, name, "be a barrier")
            self.constraints.barriers.setdefault(name, []).append(Barrier(values, condition))

    def read_depth(self, symbols: Parsed, number: Name) -> None:
        for symbol in symbols.children:
            name = self._plain_name(symbol)
            self._check_phrase(symbol, name, "have a depth")
            if name in self.constraints.depths:
                earlier = self.constraints.depths[name].line
                raise self._error(symbol, f"{name} already has a depth, on line {earlier}. Delete one.")
            least = int(name == self.alternatives[0].name)
            most = self._whole_number(number, f"The depth of {name}", least, MOST_LONGEST)
            self.constraints.depths[name] = Depth(most, self.line.number)

    def read_longest(self, number: Name) -> None:
        if self.longest is not None:
            raise self._error(number, "A theory has one `longest` line. Delete one.")
        self.longest = self._whole_number(number, "The number of words", 1, MOST_LONGEST)

    def read_probabilistic(self) -> None:
        self.is_probabilistic = True

    # Words and trees

    def read_lexicon(self, word: Name, spellings: Parsed, *rest: Parsed) -> None:
        """Several lines for one word make one list."""
        clauses = self._clauses(rest, "a lexicon")
        if clauses.condition != ALWAYS:
            raise self._error(rest[0], "A lexicon is the same in every grammar. Delete the condition.")
        key = self.features.spell_form(word)
        known = {part for each in self.words for part in (each, *_parts_of(each))}
        if key not in known and not known.issuperset(_parts_of(key)):
            raise self._error(word, str(unknown("word", key, sorted(known), "Only a word of a rule has spellings.")))
        earlier = self.lexicon.get(key, Lexicon((), "zipf" in clauses.others, self.line.number))
        if earlier.is_zipfian != ("zipf" in clauses.others):
            raise self._error(word, f"Line {earlier.line} spells {key} too. Write `; zipf` on both, or on neither.")
        given = spellings.children
        if len(given) == 1 and _WHOLE_NUMBER.fullmatch(given[0]):
            room = MOST_SPELLINGS - sum(len(each.spellings) for each in self.lexicon.values())
            count = self._whole_number(given[0], "The number of spellings", 1, room)
            stem, first = re.sub(r"\W", "", key.lower()), len(earlier.spellings) + 1
            given = [f"{stem}{number}" for number in range(first, first + count)]
        else:
            self._check_distinct(given, "spelling", earlier.spellings)
        self.lexicon[key] = earlier._replace(spellings=(*earlier.spellings, *map(str, given)))

    def read_word(self, words: Parsed) -> None:
        if not self.line.comment:
            raise self.line.error(
                len(self.line.text) + 1, "Give the meaning after a #, as in `word Art  # An article`."
            )
        spelled = tuple(map(self.features.spell_form, words.children))
        self.glosses.append(Gloss(spelled, self.line.comment, self.line.number))

    def read_treebank(self, tree: Parsed) -> None:
        """A word that no rule has is allowed, since it counts what the theory cannot say."""
        kind, parts, word = tree.kind.removesuffix("_line"), tree.children, ""
        if kind == "word":
            word, parts = self.features.spell_form(parts[0]), parts[1:]
            known = {part for each in self.words for part in _parts_of(each)}
            if known and not known.issuperset(_parts_of(word)):
                problem = unknown(
                    "word in the rules called", word, sorted(known), "No grammar licenses a form with it."
                )
                self.doubts.append(f", line {self.line.number}: {problem}")
        test = read_token_test(self.line, parts[0], has_head=kind != "heads")
        self.treebank.append(TreebankLine(kind, test, word, once=len(parts) > 1, written=self.line))

    def read_draw(self, symbols: Parsed, label: Name) -> None:
        labels = dict.fromkeys(map(self._plain_name, symbols.children), str(label))
        self.drawing = replace(self.drawing, labels={**self.drawing.labels, **labels})

    def read_hide(self, symbols: Parsed) -> None:
        self.drawing = replace(self.drawing, hidden=self.drawing.hidden.union(map(self._plain_name, symbols.children)))

    def read_prune(self) -> None:
        self.drawing = replace(self.drawing, only_branches=True)

    # What the rules have. Ask only once they are all read.

    @cached_property
    def words(self) -> frozenset[str]:
        items = (item for rule in self.instances for item in rule.items)
        return frozenset(item.symbol for item in items if item.symbol and item.name not in self._phrases)

    @cached_property
    def _phrases(self) -> set[str]:
        return {rule.name for rule in self.alternatives}

    @cached_property
    def _sites(self) -> list[str]:
        return sorted({site for rule in self.alternatives for site in rule.sites})

    @cached_property
    def _values_of(self) -> dict[str, set[tuple[str, str]]]:
        """For each name in a rule, all the values that it has anywhere."""
        found: dict[str, set[tuple[str, str]]] = {}
        for part in (part for rule in self.instances for part in rule.parts if part.name):
            found.setdefault(part.name, set()).update(part.values)
        return found

    # The parts of lines

    def _item(self, tree: Parsed) -> tuple[Item, str]:
        """An item, and its text for messages."""
        if tree.kind == "optional":
            item, text = self._item(tree.children[0])
            return replace(item, optional=True), f"({text})"
        if tree.kind == "moved":
            item, text = self._item(tree.children[0])
            return replace(item, moves_to=str(tree.children[1])), f"{text}>{tree.children[1]}"
        symbol, *condition = tree.children
        if tree.kind == "site":
            name, values = self.features.read(self.line, symbol)
            if values:
                advice = f"Write <{name}>, and put them on what moves, as in `move V[finite] to {name}`."
                raise self._error(symbol, f"A landing site has no features. {advice}")
            item = Item(site=str(symbol), condition=And.of(list(map(self._condition, condition))), column=symbol.column)
            return (
                item,
                f"<{symbol} if {item.condition.spell(self.conditions.parameters)}>" if condition else f"<{symbol}>",
            )
        item = Item(silent=tree.kind == "silent", column=symbol.column)
        if symbol not in _NOTHING:
            name, values = self.features.read(self.line, symbol)
            if name in _NOTHING:
                raise self._error(
                    symbol, f"`{name}` means nothing, and has no features. For a silent word, write {{pro[sg]}}."
                )
            item = replace(item, symbol=str(symbol), name=name, values=values)
        return item, f"{{{item.symbol or '_'}}}" if item.silent else item.symbol or "_"

    def _node(self, symbol: Name) -> tuple[str, Values]:
        """A name that stands in a rule, with any values that pick out some of its nodes."""
        name, values = self.features.read(self.line, symbol)
        if name not in self._values_of:
            stem, _, brackets = name.rstrip("]").partition("[")
            if self._values_of.get(stem):
                known = sorted(value for _, value in self._values_of[stem])
                raise self._error(symbol, str(unknown(f"value of {stem} called", brackets, known)))
            raise self._error(symbol, str(unknown("symbol", name, sorted(self._values_of), "No rule has it.")))
        for feature, value in values:
            if value.startswith("?"):
                raise self._error(symbol, f"Only a rule has variables. Give {feature} a value, or leave it out.")
            if (feature, value) not in self._values_of[name]:
                raise self._error(
                    symbol, f"No rule has a {name} with {feature}={value}. Add it there, or delete it here."
                )
        return name, values

    def _plain_name(self, symbol: Name) -> str:
        if symbol in self._values_of:
            return str(symbol)
        name, values = self.features.read(self.line, symbol)
        if values:
            raise self._error(symbol, f"This line is about every {name}. Leave out its features.")
        return self._node(symbol)[0]

    def _clauses(self, clauses: Iterable[Parsed], kind_of_line: str = "") -> _Clauses:
        conditions: list[ParameterCondition] = []
        others: dict[str, Parsed] = {}
        for clause in clauses:
            if clause.kind == "condition":
                conditions.append(self._condition(clause.children[0]))
                continue
            words, owner = _CLAUSES[clause.kind]
            if owner != kind_of_line:
                raise self._error(clause, f"Only {owner} can have `{words}`. Delete it here.")
            if others.setdefault(clause.kind, clause) is not clause:
                raise self._error(clause, f"A line has one `{words}`. Join the two, or delete one.")
        return _Clauses(And.of(conditions), others)

    def _when(self, clause: Parsed | None) -> ParameterCondition:
        """The condition of a clause that may have none, or may not be there."""
        return NEVER if clause is None else And.of(list(map(self._condition, clause.children)))

    def _condition(self, tree: Parsed) -> ParameterCondition:
        return self.conditions.condition(self.line, tree)

    def _weight(self, text: Name) -> Fraction:
        if not WEIGHT.fullmatch(text) or not Fraction(text):
            raise self._error(text, f"A weight is a number above 0, such as 3, 0.25 or 1/3, not {str(text)!r}.")
        return Fraction(text)

    def _whole_number(self, text: Name, what: str, least: int, most: int) -> int:
        if not (_WHOLE_NUMBER.fullmatch(text) and len(text) < 20 and least <= int(text) <= most):
            raise self._error(text, f"{what} is a whole number from {least} to {most:,}, not {str(text)!r}.")
        return int(text)

    # Mistakes

    def _check_new(self, name: Name) -> None:
        if name in ("and", "or", "not", "if"):
            raise self._error(name, f"`{name}` is a word of conditions. Choose another name.")
        if name in self.conditions.numbers:
            earlier = self.parameter_lines[self.conditions.numbers[name]]
            raise self._error(name, f"{name} is already a parameter, on line {earlier}. Rename or delete one.")
        if name in self.conditions.definitions:
            earlier = self.conditions.definitions[name][0].number
            raise self._error(name, f"{name} also names a condition, on line {earlier}. Rename or delete one.")

    def _check_values(self, values: list[Name]) -> None:
        if len(values) == 1:
            raise self._error(values[0], "A parameter has two values or more. Add another, after a comma.")
        self._check_distinct(values, "value")
        for value in values:
            if value in SUSPENDED_MARKS:
                raise self._error(value, f"`{value}` marks a suspended parameter. Give the value another name.")

    def _check_distinct(self, names: list[Name], noun: str, earlier: Iterable[str] = ()) -> None:
        seen = set(earlier)
        for name in names:
            if name in seen:
                raise self._error(name, f"The {noun} {name} is listed twice. Keep one.")
            seen.add(name)

    def _check_site(self, site: Name) -> None:
        if site not in self._sites:
            advice = f"Put <{site}> in a rule, where the item is to be pronounced."
            raise self._error(site, str(unknown("landing site", str(site), self._sites, advice)))

    def _check_phrase(self, symbol: Name, name: str, purpose: str) -> None:
        if name not in self._phrases:
            raise self._error(symbol, f"{name} has no rule, so it is a word. Only a phrase can {purpose}.")

    def _check_semicolon(self, items: tuple[Item, ...]) -> None:
        """`A -> B if NS` is well formed, with the words `if` and `NS`, but is surely not what was meant."""
        tested = {*self.conditions.numbers, *self.conditions.definitions, "not"}
        for item, following in pairwise(items):
            starts_condition = item.symbol == "if" and following.symbol in tested
            starts_reversal = item.symbol == "reversed" and following.symbol == "if"
            starts_weight = item.symbol == "weight" and re.fullmatch(r"[0-9.]+", following.symbol)
            if starts_condition or starts_reversal or starts_weight:
                raise self.line.error(item.column, f"Put a semicolon before `{item.symbol}`.")

    def _error(self, part: Name | Parsed, problem: str) -> TriggerlabError:
        while isinstance(part, Parsed) and part.children:
            part = part.children[0]
        if isinstance(part, Parsed):  # a clause with no names in it
            return self.line.error(self.line.text.rfind(";") + 1, problem)
        return self.line.error(part.column, problem)


def _parts_of(word: str) -> list[str]:
    """Its stem, if it has one, and its marks."""
    return word.replace("[", " [").split()
