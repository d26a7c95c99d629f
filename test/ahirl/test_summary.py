import numpy as np
import pytest

from ahirl.studies.summary import Curves


def test_the_labels_needed_lie_between_marks():
    excess = np.array([[0.5, 0.2, 0.0], [0.4, 0.3, 0.1], [0.9, 0.1, -0.1]])
    points = [
        [{"labels": 10 * 2**n, "excess_cost": e} for n, e in enumerate(row)] for row in excess
    ]
    curves = Curves([{"curve": each} for each in points])
    assert curves.first_under(0.1, "excess_cost") == pytest.approx(30)
    assert curves.first_under(0.6, "excess_cost") == 10
    assert curves.first_under(-0.05, "excess_cost") is None
