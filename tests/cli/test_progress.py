import io
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from triggerlab.cli.progress import Display, duration
from triggerlab.support.parallel import Pool
from triggerlab.support.progress import Estimate, Stopwatch, current_meter, measuring, tracked


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def wait(monkeypatch):
    """Lets some seconds pass, on a clock of the test's own, while a display watches."""
    display = Display()
    now = [display.command.opened]

    def wait(seconds):
        for _ in range(round(seconds * 10)):
            now[0] += 0.1
            display.refresh(now[0])

    monkeypatch.setattr(time, "process_time", lambda: now[0] - display.command.opened)
    token = current_meter.set(display.command)
    yield wait
    current_meter.reset(token)


@contextmanager
def printed(capsys, line):
    yield
    assert capsys.readouterr() == ("", line)


def test_a_short_job_says_nothing(wait, capsys):
    with printed(capsys, ""):
        for _ in tracked(range(35), 35, "Simulating"):
            wait(0.1)


def test_a_log_gets_one_line_whose_estimate_leaves_out_the_slow_start(wait, capsys):
    with printed(capsys, "Simulating: about 10 minutes left.\n"):
        for item in tracked(range(1200), 1200, "Simulating"):
            wait(0.5 if item else 2.5)


def test_a_long_job_with_nothing_to_estimate_by_says_so_once(wait, capsys):
    with printed(capsys, "Solving: no estimate yet of the time left.\n"), measuring("Solving"):
        wait(20)


def test_slow_parts_get_an_estimate_from_the_first(wait, capsys):
    with printed(capsys, "Solving: about 5 minutes left.\n"), measuring("Solving", 100) as meter:
        wait(3)
        meter.advance()
        wait(1.5)


def test_an_estimate_that_proves_far_too_low_is_corrected(wait, capsys):
    for item in tracked(range(100), 100, "Solving"):
        wait(0.1 if item < 50 else 2)
    assert 2 <= len(capsys.readouterr().err.splitlines()) <= 4


def test_an_inner_loop_on_a_worker_thread_speaks_for_the_outer_one(wait, capsys):
    def solve(shared, task):
        with measuring("Stepping", 600) as meter:
            for _ in range(0 if task else 8):
                wait(0.5)
                meter.advance()

    with printed(capsys, "Solving: at least 15 minutes left.\n"):
        list(tracked(Pool(1).map(solve, None, range(3)), 3, "Solving"))


def test_one_long_call_shows_its_forecast(wait, capsys):
    before = set(threading.enumerate())
    with (
        printed(capsys, "Solving: up to 3 hours left.\n"),
        measuring("Solving", forecast=lambda: Estimate(1e4, "up to")),
    ):
        wait(1.5)
        for thread in set(threading.enumerate()) - before:
            thread.join(60)
        wait(1)


def test_an_abandoned_loop_does_not_hide_later_ones(wait, capsys):
    first, second = tracked(range(9), 9, "First"), tracked(range(9), 9, "Second")
    next(first), next(second)
    first.close(), second.close()
    for _ in tracked(range(20), 20, "Third"):
        wait(1)
    assert capsys.readouterr().err.startswith("Third: about")


def test_a_terminal_gets_a_bar_and_stdout_is_left_alone(wait, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setenv("TERM", "xterm")
    for item in tracked(range(10), 10, "Simulating"):
        print(item, end="")
        wait(1)
    assert "90%" in sys.stderr.getvalue()
    assert "\x1b[?25h" in sys.stderr.getvalue()  # the cursor is back
    assert capsys.readouterr().out == "0123456789"


def test_the_stopwatch_leaves_out_pauses(monkeypatch):
    now, stopwatch = [0], Stopwatch()
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    now[0] += 1
    with stopwatch.paused():
        with stopwatch.paused():
            now[0] += 1
        now[0] += 1
    now[0] += 1
    assert stopwatch() == 2


@pytest.mark.parametrize(
    ("seconds", "words"), [(0.2, "1 second"), (119, "119 seconds"), (5_400, "90 minutes"), (3e5, "3 days")]
)
def test_durations(seconds, words):
    assert duration(seconds) == words
