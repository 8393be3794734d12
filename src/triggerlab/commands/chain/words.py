"""One target's chain in words and tables."""

import polars as pl

from triggerlab.analyses.convergence import Pace
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.transitions import Transition
from triggerlab.support.errors import counted
from triggerlab.views.document import MOST_ITEMS, MOST_ROWS, Block, Note, Table, chance, percent
from triggerlab.views.labels import Labels, brief_headings
from triggerlab.views.transitions import arithmetic, simplest
from triggerlab.views.wording import (
    equivalents_remark,
    speech_phrase,
    start_phrase,
    stopping_remark,
    target_phrase,
)

PHASES_NOTICE = (
    "This is the chain that the learner follows in the end, once it is mature and its input has stopped changing. "
    "Curves and times include what comes before."
)
_LARGEST_MATRIX_SHOWN = 10
_FORMATS = {"probability": chance}


def outlook(solution: SolvedChain, traps: int, pace: Pace, confidence: float) -> str:
    """How many learners succeed, and how soon."""
    scenario = solution.scenario
    opening = (
        f"On its way to {target_phrase(scenario)}{speech_phrase(scenario)}, {scenario.learner.spec} has "
        f"{counted(solution.chain.size, 'state')} and {counted(traps, 'trap')}. From "
        f"{start_phrase(scenario.start)}, {percent(solution.probability())} of learners succeed in the long run."
        f"{equivalents_remark(scenario)}{stopping_remark(scenario)}"
    )
    aim = f"for {percent(confidence)} to {'succeed' if solution.settles else 'first succeed'}"
    if pace.from_start is None:
        return f"{opening} No number of sentences is enough {aim}."
    slowest = "" if pace.from_slowest is None else f", and {_many(pace.from_slowest)} from the slowest start"
    sentences = "1 sentence" if pace.from_start == 1 else f"{_many(pace.from_start)} sentences"
    return f"{opening} It takes {sentences} {aim}{slowest}."


def _many(sentences: int) -> str:
    """A count that was found in floats, without digits that floats cannot give."""
    return f"{sentences:,}" if sentences < 10**9 else f"about {sentences:.3g}"


def matrix_table(states: list[str], transitions: pl.DataFrame, labels: Labels) -> Table:
    """A small chain's whole matrix, or a large one's first moves."""
    if len(states) > _LARGEST_MATRIX_SHOWN:
        moves = transitions.filter(pl.col("source") != pl.col("destination")).head(MOST_ROWS)
        return Table(moves, "Moves", formats=_FORMATS, total_rows=transitions.height)
    entries = {(source, to): simplest(value) for source, to, value in transitions.iter_rows()}
    columns = {f"to {to}": [entries.get((source, to), "·") for source in states] for to in states}
    names = labels.shorts(states)
    headings, _ = brief_headings(names)  # the rows are the key to them
    rows = [name if name == heading else f"{heading} {name}" for name, heading in zip(names, headings)]
    frame, title = pl.DataFrame({"from": rows, **columns}), "The chance of each move, from row to column"
    return Table(frame, title, dict(zip(columns, headings)), dict.fromkeys(columns, str), shorten="never")


def class_table(closed_classes: pl.DataFrame, members: list[list[str]], start: str, labels: Labels) -> Table:
    """`members` has the names of each class's states. Only those in the rows that are shown get labels."""
    numbered = closed_classes.with_columns(states=pl.int_range(pl.len()).cast(pl.String))
    title = f"Closed classes, and the chance of ending in each from {start_phrase(start)}"
    advice = "-o FILE.tex gives them all, and so does `.closed_classes` in Python."
    states = {"states": lambda number: labels.listing(members[int(number)])}
    return Table(numbered, title, formats=_FORMATS, advice=advice, labels=states)


def curve_table(curve: pl.DataFrame, start: str) -> Table:
    """A few numbers of sentences stand side by side."""
    title = f"The chance of holding a successful grammar, from {start_phrase(start)}"
    if curve.height > MOST_ITEMS:
        return Table(curve, title, formats=_FORMATS, shorten="never")
    chances = {f"{sentences:,}": [value] for sentences, value in curve.rows()}
    return Table(pl.DataFrame({"sentences": ["probability"], **chances}), title, formats=dict.fromkeys(chances, chance))


def decay_note(rate: float) -> Note:
    if rate < 0.9999:
        shown = f"{rate:.5f}"
    elif rate < 1 - 1e-9:
        shown = f"1 − {1 - rate:.3g}"
    else:
        shown = "within 1e-9 of 1"
    return Note(
        f"The decay rate is {shown}: in the end, each step leaves that share of the way to the limit. "
        "--explain A:B shows the arithmetic behind an entry."
    )


def explanation(solution: SolvedChain, step: Transition, terms: pl.DataFrame) -> list[Block]:
    """The sum behind one entry, and its forms if it has any."""
    forms = terms.drop("source", "destination").drop_nulls()
    table = Table(forms, formats=dict.fromkeys(("heard", "tried", "probability"), simplest), shorten="if long")
    return [arithmetic(solution, step), table] if forms.height else [arithmetic(solution, step)]
