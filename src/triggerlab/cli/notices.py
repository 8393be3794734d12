"""Messages beside a result. They go to stderr, so that stdout holds the result alone."""

import sys

from triggerlab.support.errors import printable


def print_notice(text: str) -> None:
    sys.stdout.flush()
    print(printable(text), file=sys.stderr)
