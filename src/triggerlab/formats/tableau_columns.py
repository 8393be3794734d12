"""Which column of a tableau file is which.

OTSoft, OT-Help and maxent.ot go by place: input, candidate, frequency and then the constraints. Programs for hidden
structure add columns before the constraints, and those are known by their headings.
"""

import re
from dataclasses import dataclass

INPUT, CANDIDATE, FREQUENCY, FIRST_CONSTRAINT = range(4)

_FREQUENCY_HEADING = re.compile(r"freq|count|token|weight|prob|observ|attest|win|^opt|^[fnp#%]$", re.IGNORECASE)
_INPUT_HEADINGS = ("input", "inputs", "ur")
_CANDIDATE_HEADINGS = ("output", "outputs", "candidate", "candidates", "sr")
_PREDICTED = r"predicted(.?(prob|probability))?"
_BESIDE_PREDICTED = r"observed(.?(prob|probability))?|error|harmony"
_HEADINGS = {
    "hidden": r"hidden(.?(structure|parse|representation|form)s?)?|hr|full.?structure",
    "overt": r"(surface|overt)(.?form)?",
    "input_weight": r"(tab|tableau|input|ur).?(prob|probability|freq|frequency|weight|count)",
    "frequency": r"(obs(erved)?.?)?(prob|probability|freq|frequency|count)|p|tokens|observed",
}


@dataclass(frozen=True)
class Columns:
    first_constraint: int
    frequency: int | None
    hidden: int | None  # the full structure, if the second column is the overt form
    overt: int | None  # the overt form, if the second column is the full structure
    input_weight: int | None  # how often the input is heard


def columns_under(header: list[str]) -> Columns:
    found: dict[str, int] = {}
    column = FREQUENCY
    while column < len(header):
        role = _role(header[column]) or ("frequency" if column == FREQUENCY else None)
        if role is None or role in found:
            break
        found[role] = column
        column += 1
    later = [place for place in range(column, len(header)) if _role(header[place]) == "input_weight"]
    return Columns(
        first_constraint=column,
        frequency=found.get("frequency"),
        hidden=found.get("hidden"),
        overt=found.get("overt"),
        input_weight=found.get("input_weight", later[0] if later else None),
    )


def is_out_of_order(header: list[str]) -> bool:
    """Whether the headings show that the first two columns are not the input and the candidate."""
    if header[INPUT].casefold() in _INPUT_HEADINGS + _CANDIDATE_HEADINGS and _role(header[CANDIDATE]) == "frequency":
        return True
    inputs = [column for column, heading in enumerate(header) if heads_inputs(heading)]
    outputs = [column for column, heading in enumerate(header) if heading.casefold() in _CANDIDATE_HEADINGS]
    return bool(inputs and outputs) and not (INPUT in inputs and CANDIDATE in outputs)


def result_columns(header: list[str]) -> list[int]:
    """The predictions that maxent.ot adds after the constraints, and the columns that go with them."""
    if not any(re.fullmatch(_PREDICTED, heading, re.IGNORECASE) for heading in header):
        return []
    pattern = re.compile(f"{_PREDICTED}|{_BESIDE_PREDICTED}", re.IGNORECASE)
    return [column for column, heading in enumerate(header) if pattern.fullmatch(heading)]


def heads_inputs(heading: str) -> bool:
    return heading.casefold() in _INPUT_HEADINGS


def heads_frequencies(heading: str) -> bool:
    """Whether this could stand over the third column, and so is no constraint."""
    return bool(_FREQUENCY_HEADING.search(heading) or _role(heading))


def _role(heading: str) -> str | None:
    return next((role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, heading, re.IGNORECASE)), None)
