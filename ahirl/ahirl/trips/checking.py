"""Checking a recording against the map, and keeping the trips that can be learned from."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree

from ahirl.trips.cutting import SHORTEST, STEP, Trip, cut
from ahirl.trips.recording import Recording
from ahirl.trips.track import Track
from ahirl_core import polylines
from ahirl_core.arrays import Bools, Floats
from ahirl_core.errors import InputError
from ahirl_core.progress import progress_bar
from ahirl_core.roadmap import Roadmap
from ahirl_core.robots import Robot
from ahirl_core.world import World
from ahirl_high_level.planner.tubes import distances_from

SLACK = 0.35  # m by which a track may stray into a wall, as errors of localisation make it
FAULTY = 0.25  # the share of a bag's driving that may be left out before the bag is refused
LOOP = 8.0  # m after which coming back to the same place makes a trip a tour
DETOUR = 4.0, 15.0  # so does a length of over this many times the shortest route, plus these metres
MAX_LENGTH = 1e6  # m of driving in one file
_UNITS = {"metres": 1, "kilometres": 1e3, "feet": 0.3048, "centimetres": 0.01, "millimetres": 1e-3}


@dataclass
class CheckedTrips:
    """A recording's trips, and what was left out of it."""

    trips: list[Trip] = field(default_factory=list)
    tours: list[Trip] = field(default_factory=list)  # which led nowhere in particular
    faults: list[str] = field(default_factory=list)  # why other stretches were left out


def check(recording: Recording, world: World, robot: Robot) -> CheckedTrips:
    """Return a recording's trips, or refuse it, naming the file and the cause.

    One wrong route refuses a table, which its maker can mend. A bag can't be edited, and hours of
    localisation are never perfect, so there a few wrong stretches are left out.
    """
    try:
        return _check(recording, Roadmap.of(world, robot.passable), robot)
    except InputError as error:
        raise InputError(f"{recording.path}: {error}") from None


def _check(recording: Recording, roadmap: Roadmap, robot: Robot) -> CheckedTrips:
    checked, world, lost = CheckedTrips(), roadmap.world, 0.0
    allowed = FAULTY if recording.is_bag else 0.0
    tracks = []
    for track in recording.tracks:
        if not (on := world.contains(track.points)).all():
            fault = f"{track.name} is off the map at {_place(track.points[on.argmin()])}"
            if on.mean() < 1 - allowed:
                raise InputError(f"{fault}; {_advice(recording, world)}")
            checked.faults.append(fault)
            track = track.part(on)
        _check_times(track)
        tracks.append(track)
    if sum(polylines.length(track.points) for track in tracks) > MAX_LENGTH:
        raise InputError(f"it is past the limit of {MAX_LENGTH / 1000:,.0f} km; split it")
    trips = [trip for track in tracks for trip in cut(track)]
    if not trips and not recording.mapping:
        advice = _advice(recording, world, "standing and dithering teach nothing")
        raise InputError(f"it holds no trip of {SHORTEST:g} m or more; {advice}")
    whole = sum(trip.length for trip in trips)
    for trip in progress_bar(trips, "checking", unit=" trips", delay=2, leave=False):
        trip = Trip(trip.name, _trimmed(trip.points, roadmap))
        if fault := _obstacle(trip, roadmap, robot):
            lost += trip.length
            if lost > allowed * whole:
                usual = "check the map, the frame, --robot and --radius"
                raise InputError(f"{fault}; {_advice(recording, world, usual)}")
            checked.faults.append(fault)
        else:
            (checked.tours if _is_tour(trip, roadmap) else checked.trips).append(trip)
    return checked


def _check_times(track: Track) -> None:
    if track.times is not None:
        steps, spent = np.hypot(*np.diff(track.points, axis=0).T), np.diff(track.times)
        speeds = steps[spent > 0] / spent[spent > 0]
        if len(speeds) and np.ptp(track.points, axis=0).max() > SHORTEST and speeds.max() < 0.02:
            raise InputError(f"{track.name} never reaches 2 cm a second; time is in seconds")


def _trimmed(points: Floats, roadmap: Roadmap) -> Floats:
    """Drop the ends at which the planner has no place for the robot, as at a dock."""

    def is_open(index: int) -> bool:
        x, y = points[index].tolist()
        return not roadmap.world.is_wall((x, y)) and roadmap.entry((x, y)) >= 0

    reach = min(len(points) // 2 - 1, math.ceil((roadmap.radius + 1) / STEP))
    first = next((n for n in range(reach) if is_open(n)), 0)
    last = next((n for n in range(reach) if is_open(-1 - n)), 0)
    return points[first : len(points) - last]


def _obstacle(trip: Trip, roadmap: Roadmap, robot: Robot) -> str:
    """Say why the robot can't follow the trip closely, if it can't."""
    world, reach = roadmap.world, roadmap.radius + SLACK
    points = polylines.resample(trip.points, world.cell / 2)
    (x, y), (to_x, to_y) = points[[0, -1]].tolist()
    walls, stuck = _in_wall(points, world), 0
    if not walls[0] and roadmap.entry((x, y)) >= 0:
        cost = np.where(distances_from(roadmap, trip.points) <= reach, 1.0, np.inf)
        routes = roadmap.search(cost, (x, y), inward=False)
        beyond = KDTree(roadmap.points[np.isfinite(routes.totals)]).query(points)[0] > reach
        beyond[-1] |= walls[-1] or math.isinf(routes.total((to_x, to_y)))
        if not beyond.any():
            return ""
        stuck = max(0, int(beyond.argmax()) - round(4 * reach / world.cell))
    if walls[stuck:].any():
        place = _place(points[stuck + walls[stuck:].argmax()])
        return f"{trip.name} goes through a wall or unmapped floor at {place}"
    return (
        f"{trip.name} passes where {robot.noun} of radius {robot.radius:g} m has no room, "
        f"near {_place(points[stuck])}"
    )


def _is_tour(trip: Trip, roadmap: Roadmap) -> bool:
    """Tell whether a trip comes round in a loop, or is far too long a way to its end."""
    pairs = KDTree(trip.points).query_pairs(2 * STEP, output_type="ndarray")
    if (np.ptp(pairs, axis=1) * STEP > LOOP).any():
        return True
    (x, y), (to_x, to_y) = trip.points[[0, -1]].tolist()
    times, more = DETOUR
    if trip.length <= times * math.dist((x, y), (to_x, to_y)) + more:
        return False
    routes = roadmap.search(np.ones(len(roadmap)), (to_x, to_y), until=(x, y))
    return trip.length > times * routes.total((x, y)) + more


def _in_wall(points: Floats, world: World) -> Bools:
    return world.walls.ravel()[world.cells(points)] | ~world.contains(points)


def _advice(recording: Recording, world: World, usual: str = "check the map and the frame") -> str:
    """Name the unit in which a table's numbers would fit the map, if they don't in metres."""
    points = np.vstack([track.points for track in recording.tracks])
    points = points[:: max(1, len(points) // 10_000)]
    for unit, size in _UNITS.items():
        scaled = points * size
        walled = _in_wall(scaled, world).mean()
        if np.ptp(scaled, axis=0).max() >= SHORTEST and walled < (FAULTY if size == 1 else 0.02):
            if size == 1 or recording.is_bag:
                break
            return f"x and y must be in metres, and these would fit the map as {unit}"
    return usual if recording.is_bag else f"{usual} (x and y are in metres in the map frame)"


def _place(point: Floats) -> str:
    return f"({point[0]:.2f}, {point[1]:.2f})"
