from ahirl.evaluation import Evaluation
from ahirl.studies import lidar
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


def test_aggrevate_is_not_plain_dagger_under_another_name():
    small = {"marks": (3,), "test_episodes": 2, "split": "validation"}
    ours, plain = (lidar.STUDY.methods[n].but(**small).run() for n in ("aggrevate", lidar.PLAIN))
    assert ours["curve"][0]["labels"] == plain["curve"][0]["labels"] == 3
    assert ours["curve"][0]["attempts"] != plain["curve"][0]["attempts"]


def test_paths_in_the_labyrinth_are_measured_beside_the_shortest():
    evaluation = Evaluation(worlds=Worlds("labyrinth"), episodes=2, split="validation")
    score = evaluation.hand_set_score()
    assert 5 < score["shortest_length"] < score["path_length"] < 1.4 * score["shortest_length"]
