import pytest
from nav_msgs.msg import OccupancyGrid, Path
from support.bags import released_bag, write_bag

from ahirl.bags.reading import Bag
from ahirl.bags.timeline import Timeline
from ahirl_core.ros import topics
from ahirl_msgs import msg


def read(bag):
    timeline = Timeline()
    list(timeline.read(Bag(bag), ""))
    return timeline


def shown(timeline, row):
    return {topic.name: message for topic, message in timeline.messages_at(row)}


def episode(number, rows):
    state = msg.State(tick=msg.Tick(episode=number), qpos=[float(number)] * 15)
    return topics.EPISODE, msg.Episode(state=state, world=msg.World(rows=rows))


@pytest.mark.parametrize("run", ["hall", "camera"])
def test_no_moment_of_a_released_bag_shows_another_episode(run):
    timeline = read(released_bag(run))
    rows = [begun.row for begun in timeline.beginnings]
    rows += [timeline.at(timeline.duration * share / 10) for share in range(11)]
    for row in rows:
        picture = shown(timeline, row)
        ticks = [each.tick for each in picture.values() if hasattr(each, "tick")]
        assert {tick.episode for tick in ticks} == {picture["episode"].state.tick.episode}
        assert picture.keys() >= {"status", "state", "run", "robot_description"}
        assert picture["map"].data


def test_marks_are_the_labels_given_while_recording():
    timeline = read(released_bag("hall"))
    assert [kind for _, kind in timeline.marks] == ["asked", "asked"]
    assert [shown(timeline, begun.row)["status"].labels for begun in timeline.beginnings] == [2, 3]


def test_a_heat_map_lasts_as_long_as_its_world_and_a_route_as_its_episode(tmp_path):
    heat, route = OccupancyGrid(data=[7]), Path()
    route.header.frame_id = "first"
    messages = [episode(0, 5), (topics.COST, heat), (topics.ROUTE, route), episode(0, 5)]
    timeline = read(write_bag(tmp_path, [*messages, episode(1, 5), episode(2, 6)]))
    pictures = [shown(timeline, begun.row) for begun in timeline.beginnings]
    assert [list(each["cost"].data) for each in pictures] == [[7], [7], []]
    assert [each["route"] == route for each in pictures] == [True, False, False]
    assert [each["state"].qpos[0] for each in pictures] == [0, 1, 2]


def test_undo_and_redo_are_marked(tmp_path):
    labels = [msg.Label(id="a", kind="asked", undone=each) for each in (False, True, True, False)]
    messages = [episode(0, 5), *((topics.LABEL, label) for label in labels)]
    marks = read(write_bag(tmp_path, messages)).marks
    assert [kind for _, kind in marks] == ["asked", "undo", "redo"]
