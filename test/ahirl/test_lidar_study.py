import pytest

from ahirl.evaluation import Evaluation
from ahirl.studies import lidar
from ahirl.studies.aggrevate import Aggrevate
from ahirl.studies.plain_lidar import PlainLidar
from ahirl.studies.summary import Curves
from ahirl_core.worlds import Worlds


def made_up(method, rates):
    curve = [{"labels": 10 * (mark + 1), "success": rate} for mark, rate in enumerate(rates)]
    return [{"method": method, "seed": seed, "curve": curve} for seed in range(6)]


def test_ways_of_asking_are_compared_by_the_labels_that_reach_95_percent():
    results = made_up("random-unsure", (0.9, 1, 1)) + made_up("random-always", (0.5, 0.7, 0.95))
    results += made_up("aggrevate", (0.5, 0.6, 0.7))
    assert lidar.STUDY.findings(Curves.by_method(results)).sentences == [
        "random-unsure reaches 95% at 15 labels, 50% of plain DAgger's (beyond noise, p = 0.031).",
        "random-always reaches 95% at 30 labels.",
        "aggrevate does not reach 95% within 30 labels.",
    ]


@pytest.mark.parametrize(
    ("name", "kind"), [("aggrevate", Aggrevate), ("lidar-no-openings", PlainLidar)]
)
def test_a_variant_is_taught_and_measured_as_itself(name, kind, monkeypatch):
    measured = []
    monkeypatch.setattr(Evaluation, "score", lambda _, policy: measured.append(policy) or {})
    result = lidar.STUDY.methods[name].but(marks=(3,)).run()
    assert result["curve"][0]["labels"] == 3
    assert [type(each) for each in measured] == [kind]
    assert measured[0].state["updates"] > 0


def test_paths_in_the_labyrinth_are_measured_beside_the_shortest():
    evaluation = Evaluation(worlds=Worlds("labyrinth"), episodes=2, split="validation")
    score = evaluation.hand_set_score()
    assert 5 < score["shortest_length"] < score["path_length"] < 1.4 * score["shortest_length"]
