"""What the policy node tells a viewer, and takes from one."""

import sys
import uuid

import numpy as np
import pytest
from support.lessons import essence, stored_labels, teach_offline

from ahirl_core import polylines
from ahirl_core.ros import topics
from ahirl_msgs import msg

WEST, EAST, NORTH = (2.0, 3.5), (11.0, 3.5), (6.5, 7.0)


def stack_for_a_person(processes, run, **flags):
    """Start all that `ahirl teach` does but the viewer, whose part the test takes."""
    program = (
        "from ahirl import graph, hosting, options;"
        f"whole = graph.teaching(options.Teach.of(run={str(run)!r}, speed=0, **{flags!r}));"
        "whole.members[:] = [each for each in whole.members if 'operator' not in each.target];"
        "hosting.host(whole)"
    )
    return processes.start(sys.executable, "-c", program)


class Viewer:
    def __init__(self, probe):
        self.probe = probe
        self.statuses, self.requests = probe.watch(topics.STATUS), probe.watch(topics.REQUEST)
        self.notices = probe.watch(topics.NOTICE)

    def until(self, turn):
        self.probe.wait(lambda: self.statuses and self.statuses[-1].turn == turn, turn)
        return self.statuses[-1]

    def asked(self):
        """Return the request that the latest status is about."""

        def request():
            status, last = self.statuses and self.statuses[-1], self.requests and self.requests[-1]
            fresh = status and last and last.open and last.tick == status.tick
            return fresh and status.turn == "asking" and last

        return self.probe.wait(request, "a request")

    def send(self, topic, tick=None, **fields):
        tick = tick or self.statuses[-1].tick
        message = topic.type(id=uuid.uuid4().hex, tick=tick, operator_name="test", **fields)
        self.probe.publish(topic, message)
        notice = self.probe.wait(lambda: [n for n in self.notices if n.id == message.id])[0]
        self.probe.linger(0.05)  # the status is on another topic
        return notice

    def command(self, verb, place=(0.0, 0.0), **fields):
        return self.send(topics.COMMAND, verb=verb, pose=[*place, 0.0], **fields)


def passes(flat, point):
    return polylines.distances(np.array([point]), np.reshape(flat, (-1, 2)))[0] <= 0.5


def test_a_viewer_teaches_by_routes(processes, probe, hall, tmp_path):
    viewer, run = Viewer(probe), tmp_path / "run"
    previews, learned = probe.watch(topics.PREVIEW), probe.watch(topics.LEARNED)
    labels = probe.watch(topics.LABEL)
    stack = stack_for_a_person(processes, run, world=hall, robot="wheeled")
    viewer.asked()
    assert viewer.statuses[-1].ask == "route"
    assert set(viewer.statuses[-1].verbs) == {
        *("click", "accept", "skip", "start", "goal", "swap", "watch", "finish")
    }
    for verb, place in (("goal", (6.5, 8.5)), ("start", WEST), ("goal", EAST)):
        assert not viewer.command(verb, place).refused
    first, refusal = viewer.asked(), viewer.command("start", EAST)
    assert (refusal.refused, refusal.tone, viewer.asked()) == (True, "bad", first)

    for count, point in enumerate((NORTH, (6.5, 4.5)), start=1):
        probe.publish(topics.DRAG, msg.Preview(id="hand", tick=first.tick, point=point))
        probe.wait(lambda count=count: len(previews) == count)
    assert passes(previews[0].route, NORTH) and not passes(first.route, NORTH)
    assert not previews[1].route and "in a wall" in previews[1].refusal and not labels

    assert not viewer.send(topics.CLICK, kind="asked", point=NORTH).refused
    bent = viewer.asked()
    assert passes(bent.route, NORTH) and tuple(bent.via) == NORTH
    assert "has changed" in viewer.send(topics.CLICK, first.tick, kind="accepted").text
    probe.wait(lambda: learned and learned[-1].labels == 1)

    viewer.command("watch")
    ended = viewer.until("ended")
    assert (ended.outcome, ended.ending) == ("success", "The robot reached the goal")
    assert "watching" in {each.turn for each in viewer.statuses} and "click" not in ended.verbs
    assert viewer.asked().route == bent.route and viewer.statuses[-1].outcome == ""

    viewer.command("skip")
    assert viewer.command("undo").text == "took back label 2"
    assert viewer.asked().route == bent.route and "redo" in viewer.statuses[-1].verbs
    assert viewer.command("redo").text == "restored label 2"
    viewer.asked()
    assert not viewer.command("forget", points=[0.0, 0.0, 9.0, 0.0, 9.0, 9.0]).refused
    stack.interrupt()
    stopped = viewer.until("stopped")
    assert (stopped.labels, list(stopped.verbs)) == (2, []) and str(run) in stopped.advice
    stored = stored_labels(run)
    assert [(each.kind, each.operator) for each in stored] == [
        (kind, "test") for kind in ("asked", "skipped", "forget")
    ]
    assert [each.undone for each in labels if each.id == stored[1].id] == [False, True, False]


def test_a_click_as_the_robot_arrives_does_not_answer_the_next_maze(processes, probe, tmp_path):
    viewer = Viewer(probe)
    stack_for_a_person(processes, tmp_path / "run", walls="known")
    request = viewer.asked()
    near = np.array(request.position) + 0.7 * np.subtract(request.proposal, request.position)
    viewer.command("goal", near.tolist())
    viewer.asked()
    viewer.send(topics.CLICK, kind="asked", point=near)
    ended = viewer.until("ended")
    late = viewer.send(topics.CLICK, kind="correction", point=near)
    assert ended.outcome == "success" and late.refused and late.tick == ended.tick
    assert viewer.asked().tick.episode == ended.tick.episode + 1
    assert len(stored_labels(tmp_path / "run")) == 1


@pytest.mark.parametrize("ask", ["route", "always"])
def test_two_sittings_on_the_graph_give_the_labels_of_one_with_none(processes, hall, tmp_path, ask):
    flags = {"world": hall, "robot": "wheeled", "ask": ask, "operator": "random", "pool": 10}
    words = [word for name, value in flags.items() for word in (f"--{name}", value)]
    for labels in (1, 5):
        processes.ahirl("teach", "run", *words, "--labels", labels).finish()
    assert essence(tmp_path / "run") == essence(teach_offline(tmp_path / "one", labels=5, **flags))
