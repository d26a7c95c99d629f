"""`ahirl routes`."""

from argparse import ArgumentParser
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ahirl.commands import add_options, add_pose_choices, add_rules, at_least
from ahirl.options import RULES, Drive
from ahirl.trips.checking import CheckedTrips
from ahirl.trips.drives import drive, errands
from ahirl.trips.driving_bag import DrivingBag
from ahirl.trips.importing import MAX_TRIPS, building, import_trips
from ahirl.trips.recording import Recording, read_recording
from ahirl_core.errors import InputError
from ahirl_core.map_server import FREE, OCCUPIED, OccupancyMap
from ahirl_core.progress import progress_bar
from ahirl_core.seeds import stream
from ahirl_core.words import counted
from ahirl_high_level.run import Run
from ahirl_operator.hidden_cost import HiddenCost

SHOWN = 3  # of a file's faults


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    verbs = parser.add_subparsers(required=True, metavar="VERB")
    importing = verbs.add_parser(
        "import",
        help="add recorded driving to a run, and fit its policy",
        epilog="By default a new run is for the wheeled robot, and takes the bag's map.",
    )
    about = "A ROS 2 or ROS 1 bag, or a CSV file with the columns route, x, y and perhaps time"
    importing.add_argument("files", type=Path, nargs="+", metavar="FILE", help=about)
    add_options(importing, Drive, ["run", "world", "floor", "robot", "radius", "seed"])
    add_pose_choices(importing)
    importing.set_defaults(run_command=import_routes)

    scripting = verbs.add_parser("script", help="write a bag of scripted drives, to try that on")
    about = "The new bag: a ROS 1 file if its name ends in .bag, and otherwise a ROS 2 folder"
    scripting.add_argument("bag", type=Path, metavar="BAG", help=about)
    add_options(scripting, Drive, ["world", "radius", "seed"])
    add_rules(scripting, "Drive")
    scripting.add_argument("--drives", type=at_least(1), default=50, help="(default 50)")
    about = "The share of drives that take a short cut against the rules (default 0)"
    scripting.add_argument("--breaking", type=float, default=0.0, metavar="SHARE", help=about)
    scripting.epilog = "The robot is the wheeled one, and the world is `site` unless it is named."
    scripting.set_defaults(run_command=script)


def import_routes(files: list[Path], pose: list[str], frame: str | None, **given: Any) -> None:
    """Read and check every file, and only then change the run."""
    options = Drive.of(**given)
    folder, named = Path(options.run), options.named()
    if folder.exists():
        Run.check_writable(folder, **named)  # before the slow part
    recordings = [read_recording(file, pose, frame) for file in files]
    imported = import_trips(recordings, folder, **named)
    for recording, checked in zip(recordings, imported.files, strict=True):
        print(*_describe(recording, checked), sep="\n  ")
    if imported.map_from:
        print(f"the run's map is the one in {imported.map_from}")
    known = f"; it had {imported.known} already" if imported.known else ""
    undone = f", of which {imported.undone} stay undone" if imported.undone else ""
    print(f"added {counted(imported.added, 'trip')} to {folder}{known}{undone}")


def script(bag: Path, drives: int, breaking: float, **given: Any) -> None:
    """Write scripted drives as a localised robot's bag, with the map."""
    named_rules = {name: given.pop(name) for name in RULES}
    options = Drive.of(**{"world": "site", "robot": "wheeled"} | given)
    worlds = options.worlds()
    world = building(options, worlds)
    if not 0 <= breaking <= 1 or drives > MAX_TRIPS:
        raise InputError(f"--breaking is 0 to 1, and --drives at most {MAX_TRIPS:,}")
    if bag.exists():
        raise InputError(f"{bag} exists; name a new bag")
    rules = worlds.rules(**named_rules)
    planned = islice(
        errands(world, HiddenCost(worlds.robot, {}, rules), options.seed, breaking), drives
    )
    routes = list(progress_bar(planned, "planning", drives, delay=2, leave=False))
    rng = stream(options.seed, "drives")
    bag.parent.mkdir(parents=True, exist_ok=True)
    with DrivingBag(bag) as writer:
        writer.map(0, OccupancyMap(np.where(world.walls, OCCUPIED, FREE), world.cell, world.origin))
        shown = progress_bar(routes, "driving", delay=2, leave=False)
        seconds = max(
            writer.localised(drive(each, world, worlds.robot.radius, rng) for each in shown)
        )
    print(f"wrote {counted(drives, 'scripted drive')}, {seconds / 60:.1f} min, to {bag}")


def _describe(recording: Recording, checked: CheckedTrips) -> list[str]:
    """Say what was found in a file, and what was left out."""
    found = counted(len(recording.tracks), "route")
    if recording.is_bag:
        times = [each.times for each in recording.tracks if each.times is not None]
        minutes = sum(np.diff(each).clip(0).sum() for each in times) / 60
        found = f"{minutes:.1f} min of {' and '.join(each.name for each in recording.tracks)}"
        found += f", a map on {' and '.join(recording.maps)}" if recording.maps else ", no map"
    length = sum(trip.length for trip in checked.trips)
    lines = [f"{recording.path}: {found}; {counted(len(checked.trips), 'trip')}, {length:.0f} m"]
    if recording.cut:
        lines.append("it is cut off, as by a kill; all before the cut was read")
    if recording.mapping:
        lines.append(f"left out: the first {recording.mapping:.0f} s, while the map was being made")
    if checked.tours:
        length = sum(tour.length for tour in checked.tours)
        lines.append(f"left out: {counted(len(checked.tours), 'tour')}, {length:.0f} m")
    lines += [f"left out: {fault}" for fault in checked.faults[:SHOWN]]
    if len(checked.faults) > SHOWN:
        lines.append(f"left out: {len(checked.faults) - SHOWN} more that don't fit the map")
    return lines
