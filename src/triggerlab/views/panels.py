"""What `plot(ax=...)` takes. It is apart from `canvas.py` so that naming it does not load Matplotlib."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Panels: TypeAlias = "Axes | Iterable[Axes | None] | None"
