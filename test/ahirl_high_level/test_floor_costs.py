import pytest

from ahirl import Teacher


@pytest.mark.parametrize("operator", ["scripted", "random"])
def test_an_estimate_lies_in_its_interval_however_little_the_clicks_are_trusted(operator):
    with Teacher(world="floors", ask="always", operator=operator, seed=100) as teacher:
        for labels in range(1, 9):
            costs = teacher.teach(labels=labels).floor_costs()
            assert len(costs) == 6
            assert all(low <= cost <= high for cost, low, high in costs.values())
