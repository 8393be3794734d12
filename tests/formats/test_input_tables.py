import pytest
from saving import write

from triggerlab.formats.reading import read_input
from triggerlab.support.errors import TriggerlabError


@pytest.mark.parametrize(
    ("text", "weights", "note"),
    [
        ("form,weight\nS V,0.75\n010,0.25\n", {"S V": 0.75, "010": 0.25}, "2 forms in 2 rows, weighted by 'weight'"),
        ("Frequency;Form\n1,5;a\n0;b\n", {"a": 1.5, "b": 0}, "weighted by 'Frequency'"),
        ("form,count\na,1\nb,2\na,4\n", {"a": 5, "b": 2}, "added up"),
        ("form\na\nform\na\n", {"a": 2, "form": 1}, "each row counts once"),
        ("speaker,form\nmother,a\nfather,a\n", {"a": 2}, "Not used: 'speaker'"),
        ("form,count,weight\na,1,7\n", {"a": 7}, "Not used: 'count'"),
        ("grammar,P,form\nA,0,a\nA,0,b\n", {"a": 1, "b": 1}, "Not used: 'grammar' and 'P'"),
        ("form,count\na,5\ntotal,2\n", {"a": 5, "total": 2}, "2 forms"),
    ],
)
def test_weights_and_what_is_said_of_them(tmp_path, text, weights, note):
    heard = read_input(write(tmp_path, text))
    assert heard.weights == weights
    assert note in heard.note


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("form,occurrences\na,3\nb,4\n", "row 1: the weights may be in 'occurrences'"),
        ("form,count,share\na,3,1\n", "row 1: the weights may be in 'count' or 'share'"),
        ("form,weight\na,3\nb,\n", "row 3: the weight is blank"),
        ("form,weight\na,3\n,4\n", "row 3: there is a weight but no form"),
        ("form,weight\na,0\n", "no form .* has a weight above 0"),
        ("form,weight\na,0,5\n", "row 2: '5' is in column 3"),
        ("form,weight\na,3\nb,4\nTotal,7\n", "row 4: this looks like the total"),
        ('forms\n"a, b"\n', "one form a row"),
        ("S V,3\nS V O,4\n", "row 1: no column is headed `form`"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, text, message):
    with pytest.raises(TriggerlabError, match=message):
        read_input(write(tmp_path, text))
