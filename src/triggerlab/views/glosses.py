"""Values of parameters, said in the words of the parameters' own glosses.

A gloss has clauses, separated by semicolons. One that ends with a value in parentheses says what that value means, as
in "C comes first (0); C comes last (1)". If none names a value, the first says what `yes` means. The words are quoted
as they stand, since no rule could negate or inflect whatever a user may write.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.grammars.theory.conditions import spell_value
from triggerlab.support.errors import listing


def values_in_words(parameters: Sequence[Parameter], values: Mapping[int, int], *, named: bool = True) -> str:
    """Such as 'with ‘A subject may be silent’ (NS=yes), and without ‘There are articles’ (Article=no)'.

    `values` has the positions of some parameters, each with a value's code. Unless they are to be `named`, a value is
    spelled out only where its gloss does not say it.
    """
    present, absent = [], []
    for position, code in values.items():
        parameter = parameters[position]
        value, meanings = spell_value(parameter, code), _meanings_of_values(parameter)
        aside = f" ({value})" if named else ""
        if code in meanings:
            present.append(f"‘{meanings[code]}’{aside}")
        elif meanings and code != SUSPENDED and len(parameter.values) == 2:
            absent.append(f"‘{meanings[1 - code]}’{aside}")
        else:
            present.append(f"{value} (‘{parameter.meaning}’)" if parameter.meaning else value)
    parts = [f"with {listing(present, most=len(present))}"] if present else []
    parts += [f"without {listing(absent, last='or', most=len(absent))}"] if absent else []
    return ", and ".join(parts)


def has_glosses(parameters: Sequence[Parameter], positions: Iterable[int]) -> bool:
    return any(parameters[position].meaning for position in positions)


def _meanings_of_values(parameter: Parameter) -> dict[int, str]:
    """What the gloss says of single values, by their codes."""
    clauses = [clause.strip(" .") for clause in parameter.meaning.split(";")]
    marker = re.compile(rf"\(({'|'.join(map(re.escape, parameter.values))})\)")
    if not marker.search(parameter.meaning):
        is_switch = set(parameter.values) == {"no", "yes"}
        return {parameter.values.index("yes"): clauses[0]} if is_switch and clauses[0] else {}
    meanings = {}
    for clause in clauses:
        match marker.split(clause):
            case [words, value, ""] if words:
                meanings[parameter.values.index(value)] = words.rstrip()
    return meanings
