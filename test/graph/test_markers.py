"""Teaching and driving through RViz's protocol, over real DDS."""

import math
import shutil
import signal

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PointStamped, PoseStamped, PoseWithCovarianceStamped
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from support.bags import released_bag
from support.desk import AISLE
from support.lessons import stored_labels
from support.processes import wait_until
from support.rviz_client import RvizClient
from support.watching import AISLES, BLOCK, EAST, UPPER, WEST, Run, address_of, middle_of
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from ahirl import graph, viewing
from ahirl.options import Teach
from ahirl_core.robots import ANT
from ahirl_core.ros import convert, topics
from ahirl_core.worlds import Worlds
from ahirl_high_level.learned import Learned
from ahirl_high_level.ros.learned import to_learned
from ahirl_msgs import msg
from ahirl_operator.gestures import DOUBLE_CLICK
from ahirl_operator.ros.marker_server import FEEDBACK
from ahirl_operator.ros.scenery import WALLS

MAP = Header(frame_id="map")
TEACH = "teach", "run", "--ask", "always", "--port", 0


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


def test_each_gesture_makes_one_label(processes, probe, tmp_path):
    stack, run = processes.ahirl(*TEACH, "--speed", 10, "--world", "floors"), Run(probe)
    rviz = RvizClient(probe)

    request = run.request()
    assert rviz.proposal() == pytest.approx(request.proposal)
    rviz.reads("Your turn")
    drawn = {"goal", "trail", "candidates", "chosen start", "legend"}
    probe.wait(lambda: drawn <= {name for name, _ in rviz.scenery})
    assert any(name.startswith("floor type") for name, _ in rviz.scenery)

    walls = probe.wait(probe.watch(WALLS).copy, "the walls")[-1].data
    assert np.array_equal(np.array(walls) > 0, run.world.walls.ravel())
    for grids in (probe.watch(topics.COST), probe.watch(topics.UNCERTAINTY)):
        heat = np.array(probe.wait(grids.copy, "a heat map")[-1].data)
        assert np.array_equal(heat == 0, run.world.coarse.walls.ravel())

    rviz.click((0.5, 0.5))
    rviz.reads("is in a wall")
    rviz.click((-0.7, 5.0))
    rviz.reads("is off the map")
    rviz.click((math.nan, 5.0))
    rviz.reads("not finite")
    rviz.press(request.position)
    rviz.release(request.proposal)
    rviz.reads("a drag across the floor is no click")
    rviz.release(request.proposal)
    rviz.reads("only closed a menu")
    assert not run.labels

    spot = run.spot(request.position)
    rviz.click(spot)
    rviz.click(spot + 0.02)  # a double click; a second label would upset the count below
    label = run.label(1)
    assert (label.kind, label.tick, label.operator_name) == ("asked", request.tick, "rviz")
    assert label.point == pytest.approx(spot)
    assert label.response_time > 0

    def next_request():
        request = run.request()
        probe.wait(lambda: np.allclose(rviz.proposal(), request.proposal), "the new proposal")
        return request

    request = next_request()
    rviz.drag(spot := run.spot(request.position, avoid=[request.proposal]))
    assert (run.label(2).kind, *run.label(2).point) == pytest.approx(("asked", *spot))

    request = next_request()
    rviz.choose("Accept")
    assert (run.label(3).kind, *run.label(3).point) == ("accepted", *request.proposal)

    request = next_request()
    probe.linger(DOUBLE_CLICK)
    rviz.drag(request.proposal)
    assert (run.label(4).kind, *run.label(4).point) == ("accepted", *request.proposal)

    spot = run.spot(next_request().position, avoid=[request.proposal])
    probe.publish(topics.CLICKED_POINT, PointStamped(header=MAP, point=convert.to_point(*spot)))
    assert run.label(5).point == pytest.approx(spot)

    next_request()
    rviz.choose("Undo")
    assert run.label(6).undone
    rviz.reads("4 clicks")
    episode = run.request().tick.episode
    rviz.choose("Skip episode")
    probe.wait(lambda: run.episodes[-1].state.tick.episode == episode + 1)
    rviz.choose("Finish")
    stack.finish()
    assert len(stored_labels(tmp_path / "run")) == 4


def test_a_double_click_is_one_click_however_late_its_second_half_is_read(processes, probe):
    stack, run = processes.ahirl(*TEACH), Run(probe)
    request, rviz = run.request(), RvizClient(probe)
    rviz.reads("Your turn")
    rviz.click((0.5, 0.5))
    probe.wait(lambda: run.notices, "a refusal")
    stack.send_signal(signal.SIGSTOP)
    rviz.click((0.5, 0.5))
    probe.linger(2 * DOUBLE_CLICK)
    stack.send_signal(signal.SIGCONT)
    rviz.click(run.spot(request.position))
    probe.wait(lambda: any(notice.id and not notice.refused for notice in run.notices), "an answer")
    assert len({notice.id for notice in run.notices if notice.refused}) == 1


def test_pausing_correcting_and_other_clients(processes, probe):
    stack, run = processes.ahirl(*TEACH, "--operator", "rviz", "--speed", 0.5), Run(probe)
    request = run.request()
    first, second = RvizClient(probe), RvizClient(probe, "/rviz_2")
    wait_until(lambda: "to open RViz, run: rviz2 -d" in stack.output)
    first.choose("Pause")
    second.reads("Paused")

    # Both reach for the same request, and the slower one is refused.
    spot = run.spot(request.position, distance=3)
    second.press(late := run.spot(request.position, avoid=[spot]))
    first.click(spot)
    assert run.label(1).tick == request.tick
    second.release(late)
    second.reads("too late")
    assert run.states[-1].tick == request.tick

    first.choose("[x] Pause")
    probe.wait(lambda: run.states[-1].tick.step >= 3)
    first.choose("Pause")
    first.reads("Paused. The ant follows")
    first.close()
    second.close()
    again = RvizClient(probe)
    again.reads("1 click")
    assert again.handle is None
    again.click(spot := run.spot(run.states[-1].qpos[:2]))
    label = run.label(2)
    assert (label.kind, label.tick, *label.point) == ("correction", run.states[-1].tick, *spot)

    again.choose("[x] Pause")
    again.choose("4x")
    probe.wait(lambda: run.paces[-1].speed == 4)
    request = run.request()
    assert again.proposal() == pytest.approx(request.proposal)

    goal = run.spot(request.position, distance=2)
    probe.publish(topics.GOAL_POSE, PoseStamped(header=MAP, pose=convert.to_pose(*goal)))
    probe.wait(lambda: np.allclose(run.episodes[-1].goal, goal))
    stack.interrupt()


def test_driving_takes_goals_and_starts(processes, probe, taught, tmp_path):
    shutil.copytree(taught, tmp_path / "run")
    rows = ["#" * 20, *["#" + "." * 12 + "#.....#"] * 8, "#" * 20]
    (tmp_path / "map.txt").write_text("\n".join(rows))
    stack = processes.ahirl("drive", "run", "--world", "map.txt", "--speed", 0, "--port", 0)
    run, rviz = Run(probe), RvizClient(probe)
    rviz.reads("give the ant a goal")
    assert "Undo" not in [entry.title for entry in rviz.floor.menu_entries]

    start = PoseWithCovarianceStamped(header=MAP)
    start.pose.pose = convert.to_pose(4, 5, 1.0)
    probe.publish(topics.INITIAL_POSE, start)
    probe.wait(lambda: run.states and np.allclose(run.states[-1].qpos[:2], (4, 5)))
    probe.publish(topics.GOAL_POSE, PoseStamped(header=MAP, pose=convert.to_pose(16.5, 5)))
    rviz.reads("is unreachable")
    probe.publish(topics.GOAL_POSE, PoseStamped(header=MAP, pose=convert.to_pose(9, 5)))
    rviz.reads("reached the goal")
    probe.wait(lambda: math.dist(run.states[-1].qpos[:2], (9, 5)) < 0.5)
    rviz.click((5, 6))
    probe.wait(lambda: math.dist(run.states[-1].qpos[:2], (5, 6)) < 0.5)
    stack.interrupt()
    assert len(stored_labels(tmp_path / "run")) == len(stored_labels(taught))


def test_routes_are_tried_bent_and_accepted(processes, probe, tmp_path):
    (tmp_path / "map.txt").write_text(AISLES)
    world = "--world", "map.txt", "--robot", "wheeled"
    stack, run = processes.ahirl("teach", "run", *world, "--port", 0), Run(probe)
    request, rviz = run.request(), RvizClient(probe)

    def shown(start, goal, labels):
        route = run.route(start, goal, labels)
        rviz.reads(f"{labels} label")
        rviz.reads("Your turn")
        probe.wait(lambda: {"route", "start", "goal"} <= rviz.markers.keys(), "the handles")
        return middle_of(route)

    shown(request.position, request.goal, 0)
    rviz.hold("goal", request.goal, UPPER)()
    shown(request.position, UPPER, 0)

    # RViz leaves 2D Pose Estimate after one use, so a second try is a click on the floor.
    start = PoseWithCovarianceStamped(header=MAP)
    start.pose.pose = convert.to_pose(*BLOCK)
    probe.publish(topics.INITIAL_POSE, start)
    rviz.reads("Click the floor to move the robot")
    rviz.click(EAST)
    shown(EAST, UPPER, 0)
    probe.publish(topics.GOAL_POSE, PoseStamped(header=MAP, pose=convert.to_pose(*WEST)))
    shown(EAST, WEST, 0)
    rviz.choose("Swap ends")
    shown(WEST, EAST, 0)
    rviz.choose("Watch it drive")
    rviz.choose("Stop driving")
    middle = shown(WEST, EAST, 0)

    let_go = rviz.hold("route", middle, UPPER)
    probe.wait(lambda: rviz.line("preview")[:, 1].max() > 7, "the bent route")
    assert not run.labels
    let_go()
    assert run.label(1).point == pytest.approx(UPPER)
    shown(WEST, EAST, 1)
    rviz.choose("Undo")
    shown(WEST, EAST, 0)
    rviz.choose("Redo")
    assert not run.label(3).undone
    shown(WEST, EAST, 1)
    rviz.push("buttons", "accept")
    assert run.label(4).kind == "accepted"

    request, learned = run.request(), probe.watch(topics.LEARNED)
    probe.wait(lambda: learned and learned[-1].labels == 2)
    probe.publish(topics.LEARNED, to_learned(Learned((AISLE,)), request.tick, 2))
    probe.wait(lambda: ("one way", 0) in rviz.rules and "tags" in rviz.markers)
    probe.wait(lambda: rviz.markers["tags"].controls[0].name == f"select {AISLE.id}")
    rviz.push("tags", f"select {AISLE.id}")
    rviz.reads("3: click by <b>Zoe</b>")
    rviz.choose("Forget this area")
    assert run.label(5).kind == "forget"
    stack.interrupt()


def test_a_replay_is_steered_from_the_menu(processes, probe):
    stack = processes.ahirl(
        "bag", "play", released_bag("hall"), "--rate", 0.01, "--port", 0, "--namespace", "/"
    )
    rviz = RvizClient(probe)
    rviz.choose("Pause")
    rviz.reads("Replay, paused")
    assert "Undo" not in [entry.title for entry in rviz.floor.menu_entries]
    rviz.choose("Episode 4")
    rviz.reads("episode 4")
    rviz.choose("Previous episode")
    rviz.reads("episode 3")
    rviz.choose("Finish")
    stack.finish()


def test_the_status_names_a_missing_node(processes, probe, tmp_path):
    members = graph.teaching(Teach.of(run=str(tmp_path / "run"), operator="rviz")).members
    (controller,) = (member for member in members if member.executable == "controller")
    for member in members:
        if member is not controller:
            processes.member(member)
    rviz = RvizClient(probe)
    rviz.reads("missing controller node")
    processes.member(controller)
    rviz.reads("Your turn")


def test_viewers_follow_a_replay_and_survive_wrong_messages(processes, probe):
    nodes = [processes.member(member) for member in viewing.members("web", 0)]
    address_of(nodes[1])
    clicks, task = probe.watch(topics.CLICK), Worlds("rooms").task(0, 0, "teach")

    def play(number, labels):
        tick = convert.to_tick("bag", number)
        state = convert.to_state(tick, Time(), ANT.standing(task.start), np.zeros(ANT.nv))
        world, goal = convert.to_world(task.world), convert.floats(task.goal)
        probe.publish(
            topics.STATUS,
            msg.Status(
                tick=tick, turn="policy", teaching=True, labels=labels, label_budget=99, beta=1.0
            ),
        )
        robot = convert.to_robot(ANT)
        probe.publish(topics.EPISODE, msg.Episode(state=state, world=world, robot=robot, goal=goal))
        probe.publish(topics.STATE, state)
        return tick

    play(5, labels=50)
    rviz = RvizClient(probe)
    rviz.reads("Replay: the policy is steering 50 of")
    tick = play(2, labels=20)
    rviz.reads("20 of")

    nan = convert.floats([math.nan, math.inf])
    wrong = [
        (topics.EPISODE, msg.Episode(state=msg.State(tick=tick))),
        (topics.STATE, msg.State(tick=tick, qpos=[math.nan] * 15, qvel=[0.0] * 14)),
        (topics.STATUS, msg.Status(tick=tick, turn="<b>")),
        (topics.SUBGOAL, msg.Subgoal(tick=tick, point=nan)),
        (topics.REQUEST, msg.Request(tick=tick, open=True, proposal=nan)),
        (topics.START, msg.Start(tick=tick, candidates=[1.0], scores=[1.0])),
        (topics.PACE, msg.Pace(speed=math.nan)),
        (topics.LEARNED, msg.Learned(tick=tick, rules=[msg.Rule(kind="avoid")])),
        (topics.PLAYBACK, msg.Playback(duration=math.inf)),
        (topics.SCAN, LaserScan(angle_min=math.nan)),
        (topics.CLICKED_POINT, PointStamped(header=Header(frame_id="odom"))),
        (FEEDBACK, Feedback(marker_name="floor", event_type=Feedback.MENU_SELECT)),
    ]
    for topic, message in wrong:
        probe.publish(topic, message)
        wait_until(lambda name=topic.name: f"refused a message on {name}" in nodes[0].output)
    rviz.reads("Fixed Frame")

    rviz.click(task.goal)
    rviz.reads("a replay takes no clicks")
    assert not clicks
    for node in nodes:
        node.interrupt()
