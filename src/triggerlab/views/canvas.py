"""Where a result is drawn: on a new figure in the house style, or on the user's own axes."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from triggerlab.support.errors import TriggerlabError, counted
from triggerlab.views.figure_style import STYLE, new_figure, plain
from triggerlab.views.panels import Panels
from triggerlab.views.terminal import wrap

P = ParamSpec("P")

_WIDEST_LEGEND, _WIDEST_AXIS_LABEL, _USUAL_NAME = 44, 60, 24  # characters
_INCHES_A_CHARACTER = 0.06


class Canvas:
    """A new figure. `panels` must be asked for first."""

    figure: Figure
    style: Any = STYLE
    is_new = True

    def __init__(self) -> None:
        self.drawn_on: list[Axes] = []

    def panels(self, count: int, width: float, height: float, *, needed: int = 1, **grid: Any) -> list[Axes]:
        """Axes side by side, or in rows of `ncols`. The first `needed` are the result, and the rest only add to it."""
        across = grid.pop("ncols", count)
        self.figure = new_figure(width, height)
        made = list(self.figure.subplots(-(-count // across), across, squeeze=False, **grid).flat)
        for spare in made[count:]:
            spare.remove()
        self.drawn_on = made[:count]
        return self.drawn_on

    def axes(self, width: float = 6.8, height: float = 4.2) -> Axes:
        """The only panel."""
        return self.panels(1, width, height)[0]

    def bare_axes(self, width: float, height: float) -> Axes:
        """The only panel, with no frame or ticks. It fills a new figure."""
        axes = self.axes(width, height)
        axes.set_axis_off()
        if self.is_new:
            self.figure.set_layout_engine("none")
            axes.set_position((0, 0, 1, 1))
        return axes

    def title(self, text: str) -> None:
        self.figure.suptitle(plain(text), x=0.01, ha="left", wrap=True)

    def legend(self, handles: Iterable[Artist], names: Iterable[str], place: str = "right center", **look: Any) -> None:
        look["loc"] = f"outside {place}"
        self.figure.legend(list(handles), list(names), **look)

    def legend_of(self, axes: Axes, place: str = "right center", **look: Any) -> None:
        """Of the series that were drawn with a label on these axes."""
        handles, names = axes.get_legend_handles_labels()
        if handles:
            self.legend(handles, names, place, **look)

    def footnote(self, text: str) -> None:
        self.figure.supxlabel(plain(text), fontsize=9, wrap=True)

    def finish(self) -> None:
        """Make room for long names of grammars, which would otherwise squeeze the panels to nothing."""
        for legend in filter(None, [*self.figure.legends, *(axes.get_legend() for axes in self.drawn_on)]):
            for text in legend.get_texts():
                text.set_text("\n".join(wrap(text.get_text(), _WIDEST_LEGEND)))
        for axes in self.drawn_on:
            axes.title.set_wrap(True)
            axes.set_ylabel("\n".join(wrap(axes.get_ylabel(), _WIDEST_AXIS_LABEL)))
        sideways = [text for axes in self.drawn_on for text in axes.get_yticklabels()]
        upright = [text for axes in self.drawn_on for text in axes.get_xticklabels() if text.get_rotation() == 90]
        self.figure.set_size_inches(self.figure.get_size_inches() + np.array([_overhang(sideways), _overhang(upright)]))


class _UsersCanvas(Canvas):
    """The user's axes, in the user's style. Nothing else on their figure is touched."""

    style: Any = {"text.usetex": False}  # noqa: RUF012
    is_new = False

    def __init__(self, ax: Panels) -> None:
        super().__init__()
        self.given = list(np.ravel(np.array(ax, object)))
        self.own = [each for each in self.given if each is not None]
        if not self.own or not all(isinstance(each, Axes) for each in self.own):
            raise TriggerlabError("ax takes Matplotlib axes, or a list of them, as from `plt.subplots()`.")

    def panels(self, count: int, width: float, height: float, *, needed: int = 1, **grid: Any) -> list[Axes]:
        if not needed <= len(self.given) <= count:
            wanted = f"{needed}" if needed == count else f"{needed} to {count}"
            raise TriggerlabError(
                f"This figure has {counted(count, 'panel')}, so ax takes {wanted}, not {len(self.given)}."
            )
        # A panel with no axes of the user's is drawn on a figure that nobody sees.
        unseen = super().panels(count, width, height)
        self.figure = self.own[0].figure.figure  # axes may stand in a subfigure
        given = [*self.given, *[None] * (count - len(self.given))]
        return [spare if own is None else own for own, spare in zip(given, unseen)]

    def title(self, text: str) -> None:
        if len(self.own) == 1 and not self.own[0].get_title(matplotlib.rcParams["axes.titlelocation"]):
            self.own[0].set_title(plain(text))

    def legend(self, handles: Iterable[Artist], names: Iterable[str], place: str = "", **look: Any) -> None:
        self.own[0].legend(list(handles), list(names), fontsize="small")

    def legend_of(self, axes: Axes, place: str = "", **look: Any) -> None:
        """The first panel's series run through them all. Another panel's are its own."""
        if axes in self.own or axes is self.drawn_on[0]:
            super().legend_of(axes)

    def finish(self) -> None:
        for axes in self.own:
            axes.title.set_wrap(True)

    def footnote(self, text: str) -> None:
        self.own[0].annotate(plain(text), (0.5, 0), xycoords="axes fraction", ha="center", va="top", size="small")


def _overhang(ticks: Sequence[Text]) -> float:
    """The inches that the longest of some names needs, beyond those that a figure's size allows for."""
    return _INCHES_A_CHARACTER * max([0, *(len(text.get_text()) - _USUAL_NAME for text in ticks)])


def drawing(draw: Callable[Concatenate[Canvas, P], None]) -> Callable[Concatenate[Panels, P], Figure]:
    """A function that draws on a canvas, as one that takes a result's `ax` and returns the figure."""

    @wraps(draw)
    def figure_on(ax: Panels, /, *args: P.args, **kwargs: P.kwargs) -> Figure:
        canvas = Canvas() if ax is None else _UsersCanvas(ax)
        with matplotlib.rc_context(canvas.style):
            draw(canvas, *args, **kwargs)
            canvas.finish()
        return canvas.figure

    return figure_on
