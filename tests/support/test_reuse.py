"""Tables are made once for targets that hear the same forms, and never serve for other forms."""

import numpy as np

from triggerlab.support.reuse import reusing_last


def test_it_makes_anew_just_when_an_argument_differs():
    made = []

    @reusing_last
    def table(space, forms):
        made.append(forms.tolist())
        return forms * space[0]

    double, triple = [2], [3]
    calls = [(double, [1, 2]), (double, [1, 2]), (double, [1, 3]), (triple, [1, 3]), (triple, [1, 3, 3])]
    results = [table(space, np.array(forms)).tolist() for space, forms in calls]
    assert results == [[2, 4], [2, 4], [2, 6], [3, 9], [3, 9, 9]]
    assert made == [[1, 2], [1, 3], [1, 3], [1, 3, 3]]
