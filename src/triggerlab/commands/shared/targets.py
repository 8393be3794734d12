"""The grammars that --target names."""

from typing import Any

from triggerlab.commands.shared.loading import Several, several
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.space import RankingSpace

EVERY_TARGET = "all"


def chosen_targets(space: Space | RankingSpace, target: Several[str | int] | None) -> list[Any]:
    """Grammar numbers or rankings, without repeats; none if the space's default targets are meant."""
    names = [str(name) for name in several(target)]
    if names == [EVERY_TARGET] and not (isinstance(space, Space) and EVERY_TARGET in space.names):
        return []
    return list(dict.fromkeys(map(space.find, names)))
