import json
import shutil
import subprocess

import pytest
from rosbags.highlevel import AnyReader
from support.bags import RELEASED, crowded_run, ids, recorded_ids, released_bag
from support.lessons import stored_labels

from ahirl.bags import bag_labels, catalog
from ahirl.bags.reading import Bag
from ahirl.cli import main
from ahirl.member import Member
from ahirl_core.ros import topics
from ahirl_msgs import msg

SCRIPTED = "--operator", "scripted", "--record"
LAUNCH = "ros2", "launch", "ahirl_launch"


@pytest.fixture
def ros():
    for module in ("ros2bag", "ahirl_launch"):
        pytest.importorskip(module, reason="needs ros2bag and a sourced colcon workspace")


@pytest.fixture
def bag(processes, tmp_path):
    processes.ahirl("teach", "live", *SCRIPTED, "--episodes", 4, "--seed", 3).finish()
    (folder,) = (tmp_path / "live" / "bags").iterdir()
    return folder


def replayed(topic):
    return topic._replace(name=f"/replay/{topic.name}")


def recorded(bag, topic):
    return [
        catalog.decode(topic, entry.content) for _, entry in bag_labels.entries(Bag(bag), topic)
    ]


def check_same_policy(bag, live, capsys):
    copy = live.with_name("copy")
    assert main(["bag", "import", str(bag), str(copy)]) == 0
    said = []
    for run in (live, copy):
        capsys.readouterr()
        assert main(["labels", str(run), "--json"]) == 0
        assert main(["eval", str(run), "--json", "--episodes", "4"]) == 0
        said.append([json.loads(line) for line in capsys.readouterr().out.splitlines()])
    assert said[0] == said[1] and said[0][0]
    assert (
        max((live / "policy").iterdir()).read_bytes()
        == max((copy / "policy").iterdir()).read_bytes()
    )


def test_a_policy_from_the_bag_alone_is_the_live_one(bag, tmp_path, capsys):
    check_same_policy(bag, tmp_path / "live", capsys)
    with AnyReader([bag]) as reader:  # which knows our types from the bag alone
        assert all(reader.deserialize(data, each.msgtype) for each, _, data in reader.messages())


def test_replay_starts_at_an_episode_and_leaves_a_live_run_alone(processes, probe, tmp_path):
    """The replay is of that very run, as version 0.1.0 recorded it."""
    shutil.copytree(RELEASED / "hall", tmp_path / "live")
    bag, hall = released_bag("hall"), RELEASED / "maps" / "hall.yaml"
    requests = probe.watch(topics.REQUEST)
    processes.ahirl("teach", "live", "--operator", "rviz", "--world", hall)
    probe.wait(lambda: requests)
    before = ids(tmp_path / "live")
    heard = {
        topic.name: probe.watch(replayed(topic))
        for topic in (topics.EPISODE, topics.RUN, topics.MAP, topics.LABEL, topics.NOTICE)
    }
    clicks = probe.watch(replayed(topics.CLICK))
    player = processes.ahirl("bag", "play", bag, "--viewer", "none", "--episode", 4, "--delay", 2)
    probe.publish(replayed(topics.COMMAND), msg.Command(id="mine", verb="undo"))
    probe.wait(lambda: player.poll() is not None)
    player.finish()

    assert {each.state.tick.episode for each in heard["episode"]} == {4}
    assert heard["run"] and heard["map"][-1] == recorded(bag, topics.MAP)[-1]
    assert (
        [each.id for each in heard["label"] if not each.undone] == before == ids(tmp_path / "live")
    )
    assert any(each.id == "mine" and each.refused for each in heard["notice"])
    assert recorded(bag, topics.CLICK) and not clicks
    assert "it holds 3 to 4" in processes.ahirl("bag", "play", bag, "--episode", 9).refuse()


@pytest.mark.parametrize("recorder", ["ours", "stock"])
def test_each_bag_of_a_large_run_is_whole(recorder, request, processes, taught, tmp_path):
    run = crowded_run(tmp_path / "run", stored_labels(taught)[0], 3000)
    if recorder == "ours":
        processes.ahirl("teach", run, *SCRIPTED, "--labels", 0).finish()
    else:
        request.getfixturevalue("ros")
        arguments = "operator:=scripted", "record:=true", "labels:=0", "namespace:=a/b"
        processes.start(*LAUNCH, "teach.launch.py", f"run:={run}", *arguments).finish()
    (bag,) = (run / "bags").iterdir()
    assert len(bag_labels.Taught(Bag(bag)).history()) == 3000


@pytest.mark.parametrize("recorder", ["ours", "stock"])
def test_a_late_recorder_gets_every_label_in_one_message(
    recorder, request, processes, probe, taught, tmp_path
):
    """It leaves `label` out, as if the middleware had kept none of that topic."""
    bags, command = tmp_path / "bags", ["ros2", "bag", "record", "--topics", "/history"]
    if recorder == "ours":
        parameters = {"bags": str(bags), "topics": ["history"]}
        command = Member("ahirl.bags.recorder:Recorder", parameters).command()
    else:
        request.getfixturevalue("ros")
        command += ["--output", bags / "late"]
    run = crowded_run(tmp_path / "run", stored_labels(taught)[0], 1000)
    labels = probe.watch(topics.LABEL)
    stack = processes.ahirl("teach", run, "--operator", "scripted", "--speed", 0.001)
    probe.wait(lambda: labels and not labels[-1].undone, "a new label")
    late = processes.start(*command)
    probe.wait(lambda: probe.node.count_subscribers("history"))
    probe.publish(topics.COMMAND, msg.Command(id="end", verb="finish", tick=labels[-1].tick))
    stack.finish()
    late.interrupt()
    (bag,) = bags.iterdir()
    assert len(bag_labels.Taught(Bag(bag)).history()) > 1000
    assert recorded_ids(bag) == ids(run)


def test_a_label_reaches_the_file_while_the_recorder_runs(processes, probe, tmp_path):
    labels = probe.watch(topics.LABEL)
    processes.ahirl("teach", "run", *SCRIPTED, "--speed", 0.001)
    probe.wait(lambda: labels)
    (bag,) = (tmp_path / "run" / "bags").iterdir()
    assert probe.wait(lambda: recorded_ids(bag)) == [labels[0].id]


@pytest.mark.parametrize("killed", [False, True])
def test_stock_tools_accept_our_bags(killed, ros, bag, processes, probe):
    if killed:
        (file,) = bag.glob("*.mcap")
        content = file.read_bytes()
        file.write_bytes(content[: content.rindex(list(Bag(bag))[-1].content) + 5])
    told = subprocess.run(["ros2", "bag", "info", bag], capture_output=True, text=True, check=True)
    assert f"ahirl_msgs/msg/Label | Count: {len(recorded_ids(bag))} " in told.stdout
    labels = probe.watch(topics.LABEL)  # which matches only a latched publisher
    player = processes.start("ros2", "bag", "play", bag, "--delay", 2)
    probe.wait(lambda: player.poll() is not None)
    player.finish()
    assert [each.id for each in labels] == recorded_ids(bag)


def test_launch_records_with_the_stock_recorder_and_replays(
    ros, processes, probe, tmp_path, capsys
):
    arguments = "run:=live", "operator:=scripted", "record:=true", "labels:=5"
    processes.start(*LAUNCH, "teach.launch.py", *arguments).finish()
    (bag,) = (tmp_path / "live" / "bags").iterdir()
    assert "ros_distro" in (bag / "metadata.yaml").read_text()  # which only rosbag2 writes
    check_same_policy(bag, tmp_path / "live", capsys)

    labels = probe.watch(replayed(topics.LABEL))
    moved = shutil.move(bag, tmp_path / "moved")
    replay = processes.start(
        *LAUNCH, "replay.launch.py", f"bag:={moved}", "viewer:=none", "rate:=2"
    )
    probe.wait(lambda: replay.poll() is not None)
    replay.finish()
    assert [each.id for each in labels] == ids(tmp_path / "live")
