import pytest
from support.lessons import teach_offline

from ahirl.benchmarks import graph
from ahirl_high_level.run import Run


def test_counts_the_steps_that_were_taken_in_both_layouts(domain, tmp_path):
    with Run.read(teach_offline(tmp_path / "run", labels=3)) as run:
        (first, *_, last), episodes = run.store.labels(), run.store.episodes()
    walked = sum(each.steps for each in episodes[first.episode : last.episode])
    result = graph.measure(labels=3, rest=0.2)
    together, apart = result["one_process"], result["separate_processes"]
    assert together["steps"] == apart["steps"] == walked + last.step - first.step > 0
    assert result["ours"] == pytest.approx(together["steps_per_s"] / 10, abs=0.11)
    assert apart["resident_mb"] > 1.5 * together["resident_mb"]
