"""`ahirl routes import` and `ahirl eval --routes`."""

import shutil

import numpy as np
import pytest
from support.bags import told, write_bag
from support.commands import as_json, printed, refusal
from support.lessons import stored_labels

from ahirl.trips.distance import distance
from ahirl.trips.drives import drive
from ahirl.trips.driving_bag import DrivingBag
from ahirl_core.map_server import OccupancyMap
from ahirl_core.polylines import resample
from ahirl_core.world import World
from ahirl_high_level.labels import Kind
from ahirl_high_level.run import Run

# A hall of 16 x 12 m with a block in the middle, which people pass on the far side.
WALLS = np.zeros((120, 160), np.int8)
WALLS[30:60, 60:100] = 100
HALL = OccupancyMap(WALLS, 0.1, (0.0, 0.0, 0.0))
ROUND = np.array([(2, 2), (4, 8), (12, 8), (14, 2.0)])
THROUGH = np.array([(2, 4.5), (14, 4.5)])


def write_table(path, *routes, unit=1.0, pace=1.0):
    rows = [
        f"{number},{n * 0.5 * pace},{x / unit:.6f},{y / unit:.6f}"
        for number, route in enumerate(routes, start=1)
        for n, (x, y) in enumerate(resample(np.array(route, float), 0.25))
    ]
    path.write_text("\n".join(["route,time,x,y", *rows]))
    return path


def write_drives(path, routes, grid=HALL):
    floor, rng = World.from_grid(np.zeros((30, 30))), np.random.default_rng(0)
    with DrivingBag(path) as bag:
        if grid:
            bag.map(0, grid)
        list(bag.localised(drive(np.array(route, float), floor, 0.2, rng) for route in routes))
    return path


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    HALL.write(path := tmp_path_factory.mktemp("maps") / "hall.yaml")
    return path


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """A folder with a bag, and the run that was made of it."""
    folder = tmp_path_factory.mktemp("driving")
    write_drives(folder / "a.bag", [ROUND, ROUND[::-1]] * 2)
    (folder / "said").write_text(printed("routes", "import", folder / "a.bag", folder / "run"))
    return folder


@pytest.fixture
def run(imported, tmp_path):
    return shutil.copytree(imported / "run", tmp_path / "run")


def ids(run):
    return [label.id for label in stored_labels(run)]


def test_a_bag_alone_makes_a_run_whose_routes_follow_the_driving(imported, tmp_path):
    said = (imported / "said").read_text()
    assert "min of base_link in map, a map on /map; 4 trips" in said
    assert [label.kind for label in stored_labels(imported / "run")] == [Kind.TRIP] * 4
    table, picture = write_table(tmp_path / "a.csv", ROUND), tmp_path / "a.png"
    score = as_json("eval", imported / "run", "--routes", table, "--picture", picture)
    assert score["distance"] < 0.3
    assert score["untaught_distance"] > 3
    assert picture.stat().st_size


def test_a_trip_imports_once_and_stays_undone(imported, run):
    with Run.write(run) as opened:
        opened.store.undo([(before := ids(run))[1]])
    said = printed("routes", "import", imported / "a.bag", imported / "a.bag", run)
    assert "added 0 trips" in said
    assert "1 stay undone" in said
    assert ids(run) == [before[0], *before[2:]]


def test_trips_travel_in_a_run_s_bag(run, hall, tmp_path):
    bag = write_bag(tmp_path, told(labels := stored_labels(run)))
    printed("bag", "import", bag, run)
    printed("bag", "import", bag, tmp_path / "other")
    for copy in (run, tmp_path / "other"):
        assert [(each.id, each.fingerprint) for each in stored_labels(copy)] == [
            (each.id, each.fingerprint) for each in labels
        ]


@pytest.mark.parametrize(
    ("route", "how", "cause"),
    [
        (THROUGH, {}, r"route 2 goes through a wall or unmapped floor at (6.0"),
        ([(2, 2), (8, 4.5)], {}, "route 2 goes through a wall"),
        ([(2, 2), (2, 15)], {}, "route 2 is off the map at (2.00, 12.00)"),
        (ROUND, {"unit": 0.001}, "would fit the map as millimetres"),
        (ROUND, {"unit": 0.3048}, "would fit the map as feet"),
        (ROUND, {"unit": 1000}, "would fit the map as kilometres"),
        (ROUND, {"pace": 1000}, "time is in seconds"),
    ],
)
def test_a_wrong_route_is_refused_and_changes_nothing(run, hall, tmp_path, route, how, cause):
    good = write_table(tmp_path / "good.csv", ROUND)
    bad, before = write_table(tmp_path / "bad.csv", ROUND, route, **how), ids(run)
    for target in (run, tmp_path / "new"):
        said = refusal("routes", "import", good, bad, target, "--world", hall)
        assert "bad.csv: " in said
        assert cause in said
    assert ids(run) == before
    assert not (tmp_path / "new").exists()


def test_a_bag_s_tours_and_a_few_wrong_stretches_are_left_out(run, tmp_path):
    tour = [(2, 2), (14, 1), (14, 10), (2, 10), (2, 4), (4, 1), (5, 0.8)]
    bag = write_drives(tmp_path / "b", [tour, ROUND + 0.5, THROUGH, ROUND - 0.5], grid=None)
    said = printed("routes", "import", bag, run)
    assert "goes through a wall" in said
    assert "tour" in said
    assert "added 2 trips" in said
    assert "through a wall" in refusal(
        "routes", "import", write_drives(tmp_path / "c", [THROUGH]), run
    )


def test_a_robot_that_is_too_wide_for_the_driving_is_named(hall, tmp_path):
    table = write_table(tmp_path / "a.csv", [(3, 3), (5, 1.5), (11, 1.5), (13, 3)])
    said = refusal("routes", "import", table, tmp_path / "a", "--world", hall, "--radius", 1.6)
    assert "the robot of radius 1.6 m has no room" in said


def test_routes_need_their_own_building(run, taught, tmp_path):
    table = write_table(tmp_path / "a.csv", ROUND)
    assert "holds no map" in refusal("routes", "import", table, tmp_path / "new")
    mazes = shutil.copytree(taught, tmp_path / "mazes")
    assert "one building" in refusal("routes", "import", table, mazes)
    other = OccupancyMap(WALLS, 0.1, (5.0, 5.0, 0.0))
    bag = write_drives(tmp_path / "b", [[(1, 10), (6, 10)]], other)
    assert "another map" in refusal("routes", "import", bag, run)


def test_distance_is_the_larger_of_the_two_mean_distances():
    line = np.array([(0, 0), (10.0, 0)])
    assert distance(line, np.add(line, (0, 2))) == pytest.approx(2)
    assert distance(line, line / 2) == distance(line / 2, line) == pytest.approx(1.25, abs=0.04)
