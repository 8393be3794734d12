import io
import sys
from itertools import count

import pytest

from triggerlab.cli.progress import duration, watch
from triggerlab.support.progress import Stride


class Terminal(io.StringIO):
    def isatty(self):
        return True


def timed(items, seconds):
    """The items, and a clock that moves on as each is made."""
    now = [0]

    def made():
        for item, step in zip(items, seconds):
            now[0] += step
            yield item

    return made(), lambda: now[0]


def watched(items, seconds, total):
    made, clock = timed(items, seconds)
    return list(watch(made, total, "Simulating", clock))


def test_a_short_job_says_nothing(capsys):
    assert watched(range(40), count(0.1, 0), 40) == list(range(40))
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("start", [[500], [0.1, 0.1, 30]])
def test_a_log_gets_one_line_whose_estimate_leaves_out_the_slow_start(capsys, start):
    watched(range(603), [*start, *[1] * 602], 603)
    assert capsys.readouterr() == ("", "Simulating: about 10 minutes left.\n")


def test_unequal_parts_count_for_their_size(capsys):
    watched([Stride(0), *[Stride(0.01)] * 100], count(1, 0), 1)
    assert capsys.readouterr().err == "Simulating: about 97 seconds left.\n"


def test_a_terminal_gets_a_bar_and_stdout_is_left_alone(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setenv("TERM", "xterm")
    made, clock = timed(range(10), count(1, 0))
    for item in watch(made, 10, "Simulating", clock):
        print(item, end="")
    assert "100%" in sys.stderr.getvalue()
    assert capsys.readouterr().out == "0123456789"


@pytest.mark.parametrize(
    ("seconds", "words"), [(0.2, "1 second"), (119, "119 seconds"), (5_400, "90 minutes"), (3e5, "3 days")]
)
def test_durations(seconds, words):
    assert duration(seconds) == words
