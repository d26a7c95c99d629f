"""Adding recorded trips to a run."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from ahirl.trips.checking import CheckedTrips, check
from ahirl.trips.recording import Recording
from ahirl_core.arrays import Floats
from ahirl_core.buildings import same_building
from ahirl_core.errors import InputError
from ahirl_core.map_files import world_of
from ahirl_core.map_server import OccupancyMap
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Settings

MAX_TRIPS = 10_000  # in one import
MAP = "map.yaml"  # in a run that took its map from a bag


class Imported(NamedTuple):
    """What an import did."""

    files: list[CheckedTrips]
    added: int
    known: int  # trips that the run had already
    undone: int  # of those
    map_from: Path | None  # the bag whose map the run took


def import_trips(recordings: Sequence[Recording], folder: Path, **given: Any) -> Imported:
    """Add the trips of all recordings to a run or none, and fit its policy.

    `given` are the settings that the user named. A new run is for the wheeled robot unless they say
    otherwise, and without a world it takes the map that was recorded.
    """
    is_new, source = not Run.exists(folder), None
    given = {"robot": "wheeled"} | given if is_new else given
    settings = Run.check_writable(folder, **given)
    if is_new and "world" not in given:
        source, grid = _recorded_map(recordings)
        with TemporaryDirectory() as scratch:
            grid.write(file := Path(scratch, MAP))
            try:
                worlds = Settings.of(**given, world=str(file)).worlds()
            except InputError as error:
                raise InputError(str(error).replace(str(file), f"the map in {source}")) from None
    else:
        worlds = settings.worlds()
    world = building(settings, worlds)
    if "world" not in given:
        for recording in recordings:
            _check_same_map(recording, world)
    files = [check(recording, world, worlds.robot) for recording in recordings]
    briefing = settings.briefing(worlds)
    routes = [trip.points for file in files for trip in file.trips]
    if not routes:
        which = recordings[0].path if len(recordings) == 1 else "these files"
        raise InputError(f"{which}: all the driving is mapping or tours, which teach no rules")
    if len(routes) > MAX_TRIPS:
        raise InputError(f"{len(routes):,} trips are past the limit of {MAX_TRIPS:,} at a time")
    labels = {_key(each): each for each in (trip_label(r, world, briefing) for r in routes)}
    if source:
        given["world"] = str(folder.absolute() / MAP)
    with Run.write(folder, **given) as run:
        if source:
            grid.write(folder / MAP)
        held = {_key(each.label): each.undone for each in run.store.history()}
        added = run.store.add(label for key, label in labels.items() if key not in held)
        run.policy()
    undone = sum(held.get(key, False) for key in labels)
    return Imported(files, len(added), len(routes) - len(added), undone, source)


def building(settings: Settings, worlds: Worlds) -> World:
    """Return the one world that routes lie in, or say why the run has no use for routes."""
    if not POLICIES[settings.policy].learns_routes:
        raise InputError(f"the {settings.policy} policy has no routes; use a run of the planner")
    if not (worlds.permanent and worlds.fixed):
        raise InputError(f"routes need one building, and '{worlds.name}' is mazes; name --world")
    return worlds.fixed


def trip_label(route: Floats, world: World, briefing: Briefing) -> Label:
    """Make a trip's label. All of it follows from the arguments, so runs can exchange it in bags.

    The id is `trip-ROUTE-REST`, two hashes. A run takes each ROUTE once, even if its map changes.
    """
    route = np.round(route, 3) + 0.0  # which turns -0 into 0
    (x, y), (next_x, next_y), (to_x, to_y) = route[[0, 1, -1]].tolist()
    qpos, qvel = briefing.robot.at_rest(np.array([(x, y, math.atan2(next_y - y, next_x - x))]))
    label = Label(
        id="",
        episode=0,
        step=0,
        world=world,
        goal=(to_x, to_y),
        qpos=qpos[0],
        qvel=qvel[0],
        point=(to_x, to_y),
        kind=Kind.TRIP,
        time=0.0,
        response_time=0.0,
        operator="recorded",
        briefing=briefing,
        route=route,
    )
    digest = hashlib.sha256(route.astype("<f8").tobytes()).hexdigest()
    return replace(label, id=f"trip-{digest[:16]}-{label.fingerprint[:8]}")


def _key(label: Label) -> str:
    return label.id.rpartition("-")[0] if label.kind is Kind.TRIP else label.id


def _recorded_map(recordings: Sequence[Recording]) -> tuple[Path, OccupancyMap]:
    for recording in recordings:
        if recording.maps:
            grid, *others = recording.maps.values()
            if any(not np.array_equal(grid.values, other.values) for other in others):
                raise InputError(
                    f"{recording.path} has several maps ({', '.join(recording.maps)}); "
                    "name a map's file with --world"
                )
            return recording.path, grid
    raise InputError(f"{recordings[0].path} holds no map; name a map's file with --world")


def _check_same_map(recording: Recording, world: World) -> None:
    """Refuse a bag of another building, or of this one mapped again in another frame."""
    try:
        maps = list(map(world_of, recording.maps.values()))
    except InputError as error:
        raise InputError(f"the map in {recording.path}: {error}") from None
    if maps and not any(same_building(each, world) for each in maps):
        raise InputError(
            f"{recording.path} was recorded on another map than the run's; "
            "if their frames agree all the same, name the run's map with --world"
        )
