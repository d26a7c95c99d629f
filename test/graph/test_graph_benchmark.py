from ahirl.benchmarks import graph


def test_times_the_graph_in_both_layouts(domain):
    result = graph.measure(labels=3, rest=0.2)
    assert result["ratio"] == result["ours"] / result["peer"]
    for layout in ("one_process", "separate_processes"):
        assert 0 < result[layout]["steps_per_s"] < result[layout]["bare_round_trips_per_s"] * 10
        assert result[layout]["resident_mb"] > 0
