"""The `syllables` setting of the stress spaces."""

import re

from triggerlab.support.errors import TriggerlabError


def word_lengths(space: str, syllables: str) -> range:
    """The lengths that a setting such as '5' or '2-7' asks for."""
    match = re.fullmatch(r"([0-9]{1,9})(?: *[-–] *([0-9]{1,9}))?", syllables)
    lengths = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not lengths or lengths[0] < 2:
        raise TriggerlabError(f"{space}:syllables is a length of 2 or more, or a range such as 2-7, not {syllables!r}.")
    return lengths
