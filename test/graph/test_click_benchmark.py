from ahirl.benchmarks import click, drag


def test_times_clicks_on_a_maze_and_on_a_large_map(domain):
    result = click.measure(clicks=1)
    assert list(result["worlds"]) == ["rooms", "shelves", "shelves_x10"]
    for figures in result["worlds"].values():
        assert 0 < figures["subgoal_median_ms"] <= figures["policy_median_ms"]
        assert figures["subgoal_p95_ms"] <= result["ours"]


def test_times_a_dragged_route(domain):
    result = drag.measure(moves=3)
    assert result["moves"] == 3
    assert 0 < result["median_ms"] <= result["ours"] <= result["longest_ms"]
