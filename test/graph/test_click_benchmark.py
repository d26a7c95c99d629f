from ahirl.benchmarks import click


def test_times_clicks_on_a_maze_and_on_a_large_map(domain):
    result = click.measure(clicks=1)
    assert list(result["worlds"]) == ["rooms", "shelves", "shelves_x10"]
    for figures in result["worlds"].values():
        assert 0 < figures["subgoal_median_ms"] <= figures["policy_median_ms"]
        assert figures["subgoal_p95_ms"] <= result["ours"]
