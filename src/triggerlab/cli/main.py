"""The `triggerlab` program: how it starts, and how it ends when something goes wrong.

It imports the rest only once Ctrl-C would be quiet, since that takes most of a short job's time.
"""

import _thread
import atexit
import errno
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO

from triggerlab.support.errors import TriggerlabError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_SECONDS_TO_LEAVE_FINALIZER = 0.05
_INTERRUPTED = 130  # the usual exit status after Ctrl-C


def program() -> None:
    """Run as a process of its own."""
    try:
        with _ended_by_ctrl_c():
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")  # a Windows pipe would otherwise fail on IPA
            # Imports make many objects and no garbage. Searching them, then and at exit, takes a fifth of a short job.
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            atexit.register(gc.freeze)
            from triggerlab.cli.progress import show_log, watching

            application = _application(sys.argv[1:])
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:  # `kill` or a scheduler, too, leaves no draft behind
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        sys.unraisablehook = _interrupt_again
        show_log()
        with watching():
            _run(application, sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def main(words: Sequence[str]) -> None:
    """Run one command line inside another program."""
    _run(_application(words), words)


def _application(words: Sequence[str]) -> Callable[..., object]:
    from triggerlab.cli.application import build

    return build(next((word for word in words if not word.startswith("-")), None))


def _run(application: Callable[..., object], words: Sequence[str]) -> None:
    from triggerlab.cli.progress import print_notice

    try:
        with _stdout_explained():
            application(list(words), prog_name="triggerlab")
    except TriggerlabError as error:
        print_notice(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        print_notice("Error: The job ran out of memory. Lower --workers, or raise a limit such as `ulimit -v`.")
        sys.exit(1)


def _interrupt_again(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops whatever is raised in a finalizer, so a signal that arrives during one is repeated."""
    if dropped.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(dropped)
        return
    is_ctrl_c_heeded = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    number = signal.SIGINT if is_ctrl_c_heeded else signal.SIGTERM
    threading.Timer(_SECONDS_TO_LEAVE_FINALIZER, _thread.interrupt_main, [number]).start()


@contextmanager
def _ended_by_ctrl_c() -> Iterator[None]:
    """There is nothing to tidy yet, and a library that is interrupted as it loads may raise an error of its own."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:  # a job in the background ignores Ctrl-C
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


class _Stdout:
    """Where the reader of a pipe has gone, Windows says only "Invalid argument". This says so as other systems do."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._as_broken_pipe():
            return self._stream.write(text)

    def flush(self) -> None:
        with self._as_broken_pipe():
            self._stream.flush()

    @contextmanager
    def _as_broken_pipe(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise


@contextmanager
def _stdout_explained() -> Iterator[None]:
    """Files explain their own failures, so a full disk that is met here is the one that stdout goes to."""
    stdout = _Stdout(sys.stdout)
    try:
        try:
            with redirect_stdout(stdout):
                yield
        finally:
            stdout.flush()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EPIPE):
            raise
        # Python would try again to write what is left in the buffer, and fail again, as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:  # a reader such as `head` has seen enough
            sys.exit(1)
        raise TriggerlabError(
            f"Cannot write the output: {error.strerror}. Make room on the disk, or write elsewhere with -o."
        ) from error
