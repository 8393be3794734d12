"""The attributes of results that the manual names. Tab completion offers these, and no others."""

from collections.abc import Iterable

OF_EVERY_RESULT = ("verdict", "table", "text", "save", "plot", "scenario", "seed", "notices", "version")
OF_SOME_RESULTS = (
    *("summary", "pairs", "traps", "doomed", "cures", "best", "forms", "subsets", "settings", "whole_space"),
    *("markov", "states", "transitions", "closed_classes", "curve", "decay_rate", "pace"),
    *("runs", "checkpoints", "order", "setting_order", "development", "fits", "steps"),
    *("consistent", "conflict", "strata", "arguments", "most_informative", "unnecessary", "losers"),
    *("weights", "log_likelihood", "frequencies", "combinations", "estimates", "omissions", "aic", "bic"),
    *("html", "figures"),
)


def offered(names: Iterable[str]) -> list[str]:
    """Those that start with an underscore stay, since tools need them and completers hide them."""
    return [name for name in names if name.startswith("_") or name in (*OF_EVERY_RESULT, *OF_SOME_RESULTS)]


class OffersNamedAttributes(type):
    """Python's own completer lists an object's class as well as the object."""

    def __dir__(cls) -> list[str]:
        return offered(super().__dir__())
