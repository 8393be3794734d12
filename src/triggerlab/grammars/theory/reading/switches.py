"""A `.gr` file: a weighted context-free grammar with switches for word order (White and Cotterell 2021).

A line has a weight, a left side, a right side and perhaps a switch k, which means `reversed if Sk=1`.
"""

import re
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple
from unicodedata import normalize

from triggerlab.core.parameters import Parameter
from triggerlab.grammars.theory.conditions import ALWAYS, NEVER, Test
from triggerlab.grammars.theory.productions import Item, Production
from triggerlab.grammars.theory.reading.checks import check_rules
from triggerlab.grammars.theory.reading.expansion import Constraints, Expansion
from triggerlab.grammars.theory.reading.features import Features
from triggerlab.grammars.theory.reading.lines import Line
from triggerlab.grammars.theory.reading.statements import MOST_PARAMETERS, WEIGHT
from triggerlab.grammars.theory.written import Ban, Drawing, WrittenTheory
from triggerlab.support.errors import TriggerlabError, check_limits

_SWITCH = re.compile(r"([0-9]{1,9})(\.0)?")  # pandas writes 1.0 in a column that has blanks
_COMMENT = re.compile(r"#(?!N/A\t|[A-Z/0]+[!?]\t).*")  # but not a spreadsheet's error, such as #REF!, in a cell
_EXAMPLE = "A line has a weight, a left side, a right side and perhaps a switch, with tabs between them."


class _Rule(NamedTuple):
    left: str
    right: tuple[str, ...]
    switch: int | None


def read_switched_rules(text: str, source: str) -> WrittenTheory:
    lines = [
        Line(source, number, _COMMENT.sub("", raw).rstrip(), "")
        for number, raw in enumerate(normalize("NFC", text).split("\n"), 1)
    ]
    weights: dict[_Rule, Fraction] = defaultdict(Fraction)  # repeated lines add up
    first_lines: dict[_Rule, int] = {}
    for line in (line for line in lines if line.text):
        weight, rule = _read_line(line)
        weights[rule] += weight
        first_lines.setdefault(rule, line.number)
    if not weights:
        raise TriggerlabError(f"{source} has no rules. {_EXAMPLE}")

    switch_lines = {rule.switch: line for rule, line in reversed(first_lines.items()) if rule.switch is not None}
    check_limits(source, [(len(switch_lines), MOST_PARAMETERS, "switches")], "Use fewer.")
    switches = sorted(switch_lines) or [1]  # a theory has a parameter, so without switches S1 is there, and always 0
    alternatives = [
        Production(
            number=number,
            text=f"{rule.left} -> {' '.join(rule.right)}",
            line=first_lines[rule],
            symbol=rule.left,
            name=rule.left,
            values=(),
            items=tuple(Item(symbol, symbol, column=column) for column, symbol in enumerate(rule.right, 1)),
            reversal=NEVER if rule.switch is None else Test(switches.index(rule.switch), 1),
            weight=weight,
        )
        for number, (rule, weight) in enumerate(weights.items())
    ]
    features = Features()
    start, rules = Expansion(alternatives, features, Constraints(), lines).rules_from(alternatives[0])
    theory = WrittenTheory(
        source=source,
        text=text,
        description="",
        parameters=tuple(Parameter(f"S{switch}", ("0", "1")) for switch in switches),
        applies=(ALWAYS,) * len(switches),
        parameter_lines=tuple(switch_lines.get(switch, 1) for switch in switches),
        bans=() if switch_lines else (Ban(Test(0, 1), 1),),
        named=(),
        judgements=(),
        features=features,
        alternatives=tuple(alternatives),
        rules=tuple(rules),
        start=start,
        words=frozenset(symbol for rule in weights for symbol in rule.right) - {rule.left for rule in weights},
        mentioned=(),
        longest=None,
        is_probabilistic=True,
        lexicon={},
        drawing=Drawing(),
        glosses=(),
        numbered=False,
        treebank=(),
        doubts=(),
        has_switches=True,
    )
    check_rules(theory, {}, lines)
    return theory


def _read_line(line: Line) -> tuple[Fraction, _Rule]:
    weight, *symbols = line.text.split()
    if not WEIGHT.fullmatch(weight) or not Fraction(weight):
        problem = f"A weight is a number above 0, such as 3, 0.25 or 1/3, not {weight[:40]!r}. {_EXAMPLE}"
        raise line.error(line.text.index(weight) + 1, f"{problem} A comment starts with #.")
    if len(symbols) < 2:
        raise line.error(len(line.text) + 1, f"The line ends too soon. {_EXAMPLE}")
    switch = None
    if len(symbols) > 2 and (number := _SWITCH.fullmatch(last := symbols[-1])):
        if line.text.rpartition("\t")[2].strip() != last:
            advice = "If it is a switch, put a tab before it. If it is a word, give it a rule of its own."
            raise line.error(len(line.text) - len(last) + 1, f"{last} may be a switch or a word. {advice}")
        switch, symbols = int(number[1]), symbols[:-1]
    if unusable := re.search(r"(?<!\S)\[|∅|[\x00-\x08]", line.text):
        raise line.error(
            unusable.start() + 1, f"{unusable[0]!r} has a meaning of its own in forms. Spell it otherwise."
        )
    return Fraction(weight), _Rule(symbols[0], tuple(symbols[1:]), switch)
