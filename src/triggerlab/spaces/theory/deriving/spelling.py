"""How the chart writes a derivation down. Subclasses add marks among the words, to record trees or rules."""

from collections.abc import Iterable

from triggerlab.spaces.theory.written import Item, Production

HOLE = "\0"  # where a landing site waits to be filled


class Spelling:
    """This one writes the form alone, with a space before each word."""

    writes_phrases = False

    def word(self, word: str, silent: bool) -> str:
        if silent:
            return ""
        return word if word.startswith("[") else f" {word}"

    def phrase(self, rule: Production, text: str, silent: bool) -> Iterable[str]:
        """The ways to write what a rule has made. It is asked only if `writes_phrases`."""
        return (text,)

    def silenced(self, item: Item, text: str) -> str:
        return text

    def trace(self, item: Item, site: str, text: str) -> str:
        """What a moving item leaves behind."""
        return ""

    def carried(self, text: str) -> str:
        """What it takes to its landing site."""
        return text

    def site(self, name: str) -> str:
        return HOLE
