import numpy as np
import pytest

from ahirl.studies.summary import Curves


def test_the_labels_needed_lie_between_marks():
    excess = np.array([[0.5, 0.2, 0.0], [0.4, 0.3, 0.1], [0.9, 0.1, -0.1]])
    curves = Curves({"labels": np.array([[10, 20, 40]] * 3), "excess_cost": excess})
    assert curves.first_under(0.1, "excess_cost") == pytest.approx(30)
    assert curves.first_under(0.6, "excess_cost") == 10
    assert curves.first_under(-0.05, "excess_cost") is None
