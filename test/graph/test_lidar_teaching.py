from support.commands import printed
from support.lessons import essence, stored_labels, teach_offline


def test_the_graph_gives_the_offline_labels_and_its_bag_teaches_again(processes, tmp_path):
    flags = "--operator", "scripted", "--policy", "lidar", "--labels", 6, "--record"
    processes.ahirl("teach", "run", *flags).finish()
    offline = teach_offline(tmp_path / "offline", labels=6, policy="lidar")
    assert essence(tmp_path / "run") == essence(offline)
    assert max(len(each.trail) for each in stored_labels(tmp_path / "run")) > 3
    printed("bag", "import", *(tmp_path / "run/bags").iterdir(), tmp_path / "again")
    fits = [max((tmp_path / run / "policy").iterdir()) for run in ("run", "offline", "again")]
    assert len({each.read_bytes() for each in fits}) == 1
