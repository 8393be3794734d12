"""Messages beside a result. They go to stderr, so that stdout holds the result alone."""

import logging
import sys

from triggerlab.support.errors import printable


def print_notice(text: str) -> None:
    """After whatever has been written to stdout."""
    sys.stdout.flush()
    print_aside(text)


def print_aside(text: str) -> None:
    """At once, and from any thread."""
    sys.stderr.write(printable(text) + "\n")


def show_log() -> None:
    """Print what the library says while it works, such as that it is compiling."""
    log = logging.getLogger("triggerlab")
    log.setLevel(logging.INFO)
    log.addHandler(_Printer())


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_aside(record.getMessage())
