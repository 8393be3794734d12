"""Errors that a user can correct, and limits on the size of a job. Each message names the cause and the fix."""

import difflib
from collections.abc import Iterable, Sequence
from itertools import islice

_MOST_CANDIDATES = 50_000
_CONTROLS = {code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)] if chr(code) not in "\n\t"}


class TriggerlabError(ValueError):
    """A mistake in what was asked for. The command line prints it and exits with status 2."""


class TooLargeError(TriggerlabError):
    """A job past a stated limit, refused before the work starts."""


def check_limits(source: str, limits: Iterable[tuple[int, int, str]], advice: str) -> None:
    """Refuse the first of some (count, most, noun) that is past its limit."""
    for count, most, noun in limits:
        if count > most:
            raise TooLargeError(f"{source} has {count:,} {noun} or more, and the limit is {most:,}. {advice}")


class WorkBudget:
    """For a job whose size shows only as it goes. Work is counted, not timed, so all machines refuse alike."""

    def __init__(self, most: int, refusal: str) -> None:
        self.most, self.spent, self._refusal = most, 0, refusal

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.most:
            raise TooLargeError(self._refusal)


def unknown(kind: str, name: str, known: Iterable[str], advice: str = "") -> TriggerlabError:
    """The error for a name that is not among `known`, with the closest ones."""
    spellings = {option.casefold(): option for option in islice(known, _MOST_CANDIDATES)}
    close = [spellings[match] for match in difflib.get_close_matches(name.casefold(), spellings, cutoff=0.5)]
    parts = [f"There is no {kind} {name!r}."]
    if close:
        parts.append(f"Did you mean {listing(close, last='or')}?")
    elif 0 < len(spellings) <= 16:
        parts.append(f"Choose from {listing(list(spellings.values()), last='or', most=16)}.")
    return TriggerlabError(" ".join([*parts, advice]).strip())


def listing(names: Sequence[str], *, last: str = "and", most: int = 8) -> str:
    """Names as prose: 'a, b and c', or 'a, b and 40 more'."""
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} {last} {len(names) - most + 1:,} more"
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 trap', '3,072 grammars'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that a terminal shows them and does not obey them."""
    return text.translate(_CONTROLS)


def as_typed(word: str) -> str:
    """A name as part of a command in advice. Double quotes, unlike single ones, serve in cmd.exe too."""
    return word if all(letter.isalnum() or letter in "._-+:=/" for letter in word) else f'"{word}"'


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")
