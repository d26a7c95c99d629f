"""Tracks from bags and from CSV files."""

import numpy as np
import pytest

from ahirl.trips.driving_bag import DrivingBag
from ahirl.trips.recording import read_bag
from ahirl.trips.tables import read_table
from ahirl_core.errors import InputError
from ahirl_core.map_server import OccupancyMap

PATH = np.column_stack([np.linspace(1, 3, 200), np.linspace(2, 6, 200) ** 0.5])
TABLE = "route,time,x,y\na,0.0,1.5,-2.25\na,0.5,2.5,-2.0\nb,3.0,7.0,1.125\nb,4.0,8.0,1.0\n"


def grid(known=1.0):
    values = np.zeros((20, 30), np.int8)
    values[3, 4:9], values[round(20 * known) :] = 100, -1
    return OccupancyMap(values, 0.05, (-1.0, 2.0, 0.5))


def follows_the_path(track):
    return np.allclose(track.points, PATH[::5], atol=1e-3)


@pytest.mark.parametrize(("name", "sqlite"), [("a", False), ("a", True), ("a.bag", False)])
def test_finds_the_robot_and_the_map_and_decodes_no_sensor(tmp_path, name, sqlite):
    with DrivingBag(tmp_path / name, sqlite=sqlite) as bag:
        bag.map(0, grid())
        bag.map(0, grid(0.5), "/global_costmap/costmap")
        bag.transform(0, "base_link", "laser", (0.2, 0, 0), "/tf_static")
        for time in bag.localised([PATH]):
            bag.transform(time, "base_link", "wheel", (0, 0.2, time))
            bag.write("/scan", "sensor_msgs/msg/LaserScan", time, b"not a scan")
            bag.write("/image", "sensor_msgs/msg/Image", time, b"not an image")
    recording = read_bag(tmp_path / name)
    (track,), (found,) = recording.tracks, recording.maps.values()
    assert track.name == "base_link in map"
    assert follows_the_path(track)
    assert np.allclose(np.diff(track.times), 0.1)
    assert (found.values == grid().values).all()
    assert (found.resolution, found.origin) == (0.05, pytest.approx(grid().origin))


def test_names_two_robots_and_takes_the_chosen_ones(tmp_path):
    with DrivingBag(path := tmp_path / "a") as bag:
        list(zip(bag.localised([PATH], "r1/"), bag.localised([PATH + 1], "r2/"), strict=True))
    with pytest.raises(InputError, match=r"r1/base_link, r2/base_link; name one with --pose"):
        read_bag(path)
    with pytest.raises(InputError, match=r"named r3; choose from r1/base_link, r2/base_link"):
        read_bag(path, ["r3"])
    assert follows_the_path(*read_bag(path, ["r1/base_link"]).tracks)
    assert len(read_bag(path, ["r1/base_link", "r2/base_link"]).tracks) == 2


def test_keeps_robots_with_a_tf_each_apart(tmp_path):
    with DrivingBag(path := tmp_path / "a") as bag:
        for n, (x, y) in enumerate(PATH):
            for topic, shift in (("/r1/tf", 4), ("/r2/tf", 0)):
                bag.transform(n / 50, "map", "odom", (shift, 0, 0), topic)
                bag.transform(n / 50, "odom", "base_link", (x, y, 0), topic)
    with pytest.raises(InputError, match="/r1/tf:base_link, /r2/tf:base_link"):
        read_bag(path)
    assert follows_the_path(*read_bag(path, ["/r2/tf:base_link"]).tracks)


def test_odometry_alone_is_taken_only_when_its_frame_is_named(tmp_path):
    with DrivingBag(path := tmp_path / "a.bag") as bag:
        for n, (x, y) in enumerate(PATH):
            bag.transform(n / 50, "/odom", "/base_footprint", (x, y, 0))
            bag.transform(n / 50, "/base_footprint", "/base_link", (0, 0, 0))
    with pytest.raises(InputError, match=r"a\.bag: it places base_footprint only in odom.*--frame"):
        read_bag(path)
    assert follows_the_path(*read_bag(path, frame="odom").tracks)


def test_a_pose_topic_serves_without_a_robot_on_tf_and_a_goal_never_does(tmp_path):
    with DrivingBag(path := tmp_path / "a") as bag:
        bag.transform(0, "world", "map", (5, 0, np.pi / 2), "/tf_static")
        bag.pose(0, "map", (9, 9, 0), "/goal_pose")
        for n, (x, y) in enumerate(PATH):
            bag.pose(n / 50, "world", (5 - y, x, 0), "/mocap/pose")
    (track,) = read_bag(path).tracks
    assert track.name == "/mocap/pose in map"
    assert follows_the_path(track)


def test_a_robot_need_not_be_called_base_link_nor_be_localised_from_the_start(tmp_path):
    with DrivingBag(path := tmp_path / "a") as bag:
        for n, (x, y) in enumerate(PATH):
            if n >= 100:
                bag.transform(n / 50, "map", "odom", (1, 0, 0))
            bag.transform(n / 50, "odom", "body", (x - 1, y, 0) if n != 150 else (np.nan, 0, 0))
            bag.transform(n / 50, "body", "foot", (0.1, 0.1 * np.sin(n), 0))
    (track,) = read_bag(path).tracks
    assert np.allclose(track.points, np.delete(PATH[100::5], 10, axis=0))


def test_driving_while_the_map_was_being_made_is_left_out(tmp_path):
    with DrivingBag(path := tmp_path / "a") as bag:
        for time in bag.localised([PATH]):
            if time % 1 == 0:
                bag.map(time, grid(min(1, 0.2 + 0.4 * time)))
    recording = read_bag(path)
    assert recording.mapping == pytest.approx(2)
    assert np.allclose(recording.tracks[0].points, PATH[100::5], atol=1e-3)


@pytest.mark.parametrize(
    ("topic", "kind", "cause"),
    [("/tf", "tf2_msgs/msg/TFMessage", "on /tf is damaged"), ("/a", "std_msgs/msg/Bool", "no mov")],
)
def test_names_why_a_bag_has_no_track(tmp_path, topic, kind, cause):
    with DrivingBag(tmp_path / "a") as bag:
        bag.write(topic, kind, 0, b"\0\1\0\0\7\0\0\0junk")
    with pytest.raises(InputError, match=cause):
        read_bag(tmp_path / "a")


def table(tmp_path, text):
    (path := tmp_path / "a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(each.points.tolist(), each.times.tolist()) for each in read_table(path)]


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        "sep=;\n" + TABLE.replace(",", ";").replace(".", ","),
        "Drives, March\n\n" + TABLE.replace("\n", ",,\n,,,,,\n"),
        TABLE.replace(",", "\t").replace("-", "\N{MINUS SIGN}"),
        TABLE.replace("route,time,x,y", '"Route", Time (s), X [m], y_m'),
        TABLE.replace("a,0.5", ",0.5").replace("b,4", ",4"),
        TABLE.replace("a,", "é,").replace("b,", "è,").encode("cp1252"),
        "y,x,x_error,route,time\n-2,2.5,0,a,.5\n1,8,0,b,4\n1.125,7,0,b,3\n-2.25,1.5,0,a,0",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert table(tmp_path, text) == [
        ([[1.5, -2.25], [2.5, -2.0]], [0.0, 0.5]),
        ([[7.0, 1.125], [8.0, 1.0]], [3.0, 4.0]),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("route,x,y\n", "no rows"),
        (TABLE.replace("2.5,", "n/a,"), "line 3: x is 'n/a'"),
        (TABLE.replace("7.0", '"7,000"'), "line 4: .* another decimal mark"),
        (TABLE.replace("7.0", "7,0"), "line 4: it has 5 values"),
        (TABLE.replace("0.5", ""), "route a has a time in some rows"),
        (TABLE.replace(",x,", ",x (mm),"), r"'x \(mm\)' must be in metres"),
        (TABLE.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_wrong_table_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"a\.csv: .*{cause}"):
        table(tmp_path, text)
