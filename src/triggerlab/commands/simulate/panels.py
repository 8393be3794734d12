"""What the figures of parameters share: a grid of panels, and an axis of sentences."""

import math
from collections.abc import Sequence
from textwrap import fill

import polars as pl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.support.errors import TooLargeError
from triggerlab.views.canvas import Canvas
from triggerlab.views.figure_style import plain
from triggerlab.views.wording import target_phrase

_MOST_PANELS = 24
_MOST_IN_A_ROW = 4
_USUAL_IN_A_ROW = 3
_MOST_RANGE_FOR_FINE_TICKS = 50
_MOST_SPELLED_OUT = 1_000_000


def scenario_titles(tables: SimulationTables) -> list[str]:
    study = tables.study
    return [f"{each.title} on {target_phrase(scenario)}" for scenario, each in zip(study.scenarios, study.condition_of)]


def rows_of_scenarios(tables: SimulationTables, table: pl.DataFrame) -> list[pl.DataFrame]:
    rows_of = table.partition_by(tables.labels.columns, as_dict=True)
    return [rows_of.get(labels, table.clear()) for labels in tables.labels.rows()]


def titled_panels(canvas: Canvas, titles: Sequence[str], targets: int, height: float) -> list[Axes]:
    """Each target has a row of panels, if it has a few of them."""
    if len(titles) > _MOST_PANELS:
        raise TooLargeError(
            f"The figure has a panel for each target and learner, up to {_MOST_PANELS}, and this would be "
            f"{len(titles):,}. Choose some with --target, or draw from the table."
        )
    a_target = len(titles) // targets
    across = a_target if 1 < a_target <= _MOST_IN_A_ROW else min(len(titles), _USUAL_IN_A_ROW)
    down = math.ceil(len(titles) / across)
    panels = canvas.panels(len(titles), 2.4 + 4.6 * across, 0.9 + height * down, needed=len(titles), ncols=across)
    for axes, title in zip(panels, titles):
        axes.set_title(plain(fill(title.replace(">>", " >> "), 48, break_on_hyphens=False)))
    return panels


def shared_legend(canvas: Canvas, panels: Sequence[Axes], place: str = "right center", *, a_column: int = 20) -> None:
    """One entry for each label in any panel."""
    lines = {label: line for axes in panels for line, label in zip(*axes.get_legend_handles_labels())}
    if lines:
        canvas.legend(lines.values(), lines.keys(), place, ncols=math.ceil(len(lines) / a_column))


def tick_sentences(axis: Axis, *, most_ticks: int = 6) -> None:
    """Whole numbers that do not run into each other. The axis must have its scale and its limits by now."""
    least, most = axis.get_view_interval()
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator(most_ticks - 1, integer=True))
    else:
        multiples = (1, 2, 5) if most / least < _MOST_RANGE_FOR_FINE_TICKS else (1,)
        axis.set_major_locator(LogLocator(subs=multiples, numticks=most_ticks))
        axis.set_minor_formatter(NullFormatter())
    if axis.get_scale() == "linear" or most < _MOST_SPELLED_OUT:
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
