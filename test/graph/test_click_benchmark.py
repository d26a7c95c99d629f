from ahirl.benchmarks import click, drag


def test_times_clicks_that_the_run_took_and_keeps_their_order_of_events(domain, tmp_path):
    hall = tmp_path / "hall.txt"
    hall.write_text("\n".join(["#" * 30, *["#" + "." * 28 + "#"] * 5, "#" * 30]))
    result = click.measure(str(hall), clicks=2)
    assert list(result["worlds"]) == ["rooms", "hall"]
    for figures in result["worlds"].values():
        assert figures["clicks"] == 2  # as the run's own store counts them
        # The first is by the policy node's clock, so a subgoal that was not the click's shows.
        assert 0 < figures["taken_median_ms"] < figures["subgoal_median_ms"]
        assert figures["subgoal_median_ms"] < figures["policy_median_ms"]


def test_times_a_dragged_route(domain):
    result = drag.measure(moves=3)
    assert result["moves"] == 3
    assert 0 < result["median_ms"] <= result["ours"] <= result["longest_ms"]
