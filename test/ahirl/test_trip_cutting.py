import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ahirl.trips.cutting import cut
from ahirl.trips.drives import drive
from ahirl.trips.driving_bag import RATE
from ahirl.trips.track import Track
from ahirl_core.polylines import resample
from ahirl_core.world import World

FLOOR = World.from_grid(np.zeros((30, 30)))


def track(*legs, speed=0.5, noise=0.01):
    """A leg is a list of corners to drive through, or a number of seconds to stand."""
    parts = []
    for leg in legs:
        standing = isinstance(leg, int)
        parts.append(
            parts[-1][[-1] * 10 * leg] if standing else resample(np.array(leg), speed / 10)
        )
    points = np.vstack(parts)
    points = points + np.random.default_rng(0).normal(0, noise, points.shape)
    return Track("a", points, np.arange(len(points)) / 10)


def ends(recorded):
    return [np.round(trip.points[[0, -1]]).ravel().tolist() for trip in cut(recorded)]


@pytest.mark.parametrize("speed", [0.1, 0.5, 5])
def test_a_stop_ends_a_trip_and_a_pause_does_not(speed):
    legs = [(0, 0), (9, 0)], 4, [(9, 0), (20, 0), (20, 9)], 30, [(20, 9), (20, 20)], 60
    assert ends(track(*legs, speed=speed)) == [[0, 0, 20, 9], [20, 9, 20, 20]]


def test_a_short_stop_ends_a_trip_if_the_robot_leaves_another_way():
    assert ends(track([(0, 0), (9, 0)], 4, [(9, 0), (9, 9)])) == [[0, 0, 9, 0], [9, 0, 9, 9]]


def test_turning_back_ends_a_trip_and_rounding_a_shelf_does_not():
    assert ends(track([(0, 0), (9, 0), (2, 1)])) == [[0, 0, 9, 0], [9, 0, 2, 1]]
    assert ends(track([(0, 0), (9, 0), (9, 2), (0, 2)])) == [[0, 0, 0, 2]]


def test_standing_and_dithering_make_no_trip():
    assert not cut(track([(5, 5), (5, 5.1)], 600, noise=0.06))
    assert not cut(track([(5, 5), (6, 5), (5, 5.2), (6, 5.4), (5.2, 4.8), (5.9, 5)] * 5))


def test_dithering_on_the_way_is_cut_out():
    (trip,) = cut(track([(0, 0), (9, 0), (8, 0.1), (9, 0.2), (8.3, 0), (20, 0)]))
    assert trip.length == pytest.approx(20, abs=0.4)


def test_a_jump_is_never_part_of_a_trip():
    assert ends(track([(0, 0), (9, 0)], [(9, 4), (20, 4)])) == [[0, 0, 9, 0], [9, 4, 20, 4]]
    (trip,) = cut(track([(0, 0), (9, 0)], [(9, 3), (10, 3)], [(10, 0), (20, 0)]))
    assert abs(trip.points[:, 1]).max() < 0.1


def test_waypoints_without_times_are_one_trip():
    corners = np.array([(0, 0), (1.5, 0), (3, 1), (25, 1), (25, 3)], float)
    assert ends(Track("a", corners)) == [[0, 0, 25, 3]]


@given(st.integers(0, 1000))
def test_a_scripted_drive_stays_close_to_its_route(seed):
    points = drive(np.array([(2.0, 5), (28, 5)]), FLOOR, 0.22, np.random.default_rng(seed))
    trips = cut(Track("a", points[::5], np.arange(len(points))[::5] / RATE))
    assert 1 <= len(trips) <= 3  # two pauses in a row can make a stop
    assert 22 < sum(trip.length for trip in trips) < 27.5
    assert all(abs(trip.points[:, 1] - 5).max() < 0.6 for trip in trips)


@given(st.lists(st.tuples(*[st.floats(-20, 20)] * 3), min_size=1, max_size=30), st.booleans())
def test_any_track_gives_evenly_spaced_trips_within_its_bounds(rows, timed):
    points, times = np.array(rows)[:, :2], np.array(rows)[:, 2]
    for trip in cut(Track("a", points, times if timed else None)):
        assert np.hypot(*np.diff(trip.points, axis=0).T).max() <= 0.2501
        assert abs(trip.points).max() <= abs(points).max() + 1e-9
