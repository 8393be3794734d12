import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import triggerlab as tl
from triggerlab.grammars.listed.moves import moves_between, overlapping_pair
from triggerlab.support.arrays import rows_of


def rows(width, most):
    return st.lists(st.tuples(*[st.integers(-1, 3)] * width), min_size=1, max_size=most, unique=True)


# In the second kind every beginning goes with every ending, so that whole parts of the table are alike.
tables = rows(4, 14) | st.builds(lambda firsts, lasts: [a + b for a in firsts for b in lasts], rows(2, 6), rows(2, 5))
settings = tables.map(lambda table: np.array(table, np.int16))


def differing(table):
    return (table[:, None] != table) & (table[:, None] >= 0) & (table >= 0)


@given(settings)
def test_moves_pick_a_parameter_and_then_a_neighbour(table):
    differs, moves = differing(table), moves_between(table, 4)
    near = differs * (differs.sum(axis=2, keepdims=True) == 1)
    expected = [(g, h, p, 4 * near[g, :, p].sum()) for g, h, p in np.argwhere(near)]
    assert sorted(zip(rows_of(moves.offsets), moves.to, moves.parameter, moves.odds)) == expected


@given(settings)
def test_overlaps_are_found_exactly_when_there_are_some(table):
    alike, pair = ~differing(table).any(axis=2), overlapping_pair(table)
    assert alike.sum() == len(table) if pair is None else pair[0] != pair[1] and alike[pair]


@pytest.mark.parametrize("text", ["L5", "l5", "english", "English", "SVO-V2", "SVO−V2", "010", "p1=0, P2=1, P3=0"])
def test_every_way_to_name_a_grammar(text):
    assert tl.load("v2").find(text) == 4


@pytest.mark.parametrize("text", ["1", 1, "LLLN*N", "LLLN_N", "LLLN◇N", "llln*n", "LLLNRN"])
def test_a_suspended_parameter_matches_every_value(text):
    assert tl.load("stress-qi").find(text) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("englsh", "Did you mean english"),
        ("P3=0", "fits 4 grammars"),
        ("P4=0", "no parameter 'P4'"),
        ("P1=2", "can be 0 or 1"),
        ("P1=0,P1=1", "two values"),
        ("", "no grammar"),
    ],
)
def test_a_mistaken_name_says_what_to_do(text, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.load("v2").find(text)
