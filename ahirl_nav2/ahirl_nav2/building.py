"""A run, applied to the map that a robot serves."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.map_files import with_masks, world_of
from ahirl_core.map_server import OccupancyMap
from ahirl_core.roadmap import NoRouteError, Roadmap
from ahirl_core.robots import Robot
from ahirl_core.words import counted
from ahirl_core.world import World
from ahirl_high_level import run_file
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Policy
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Settings

MAP_FILE = "map.yaml"  # in a run that was begun on a robot


@dataclass(frozen=True, eq=False)
class TaughtCosts:
    """What a run's labels make of one world."""

    roadmap: Roadmap
    robot: Robot
    cost: Floats  # per metre, as `Roadmap.search` takes it
    news: str  # for the log


class RunOnMap:
    """Reads a run again whenever a policy is saved in it, or the robot serves another map."""

    def __init__(self, folder: Path, radius: float | None) -> None:
        self._folder, self._radius = folder, radius
        self._seen: object = None
        self._world: tuple[object, World] | None = None  # with what it was made of

    def costs_if_changed(self, served: OccupancyMap) -> TaughtCosts | None:
        """Return the costs or refuse the run, once for each change."""
        before, self._seen = self._seen, (served, self._saved())
        if before == self._seen:
            return None
        with Run.read(self._folder) as run:
            settings, policy = on_robot(run.settings, self._radius), run.policy()
        if not self._world or self._world[0] != (served, settings.floor):
            self._world = (served, settings.floor), robots_world(served, settings)
        world, robot = self._world[1], settings.robot_description()
        planner = planner_for(policy, world, robot)
        costs, changes = planner.cost_map(world), planner.recognition(world).text
        _compile_search(costs.roadmap, costs.searched)
        news = f"{counted(planner.memory.count, 'label')}, for a radius of {robot.radius:g} m"
        return TaughtCosts(
            costs.roadmap, robot, costs.searched, "; ".join(filter(None, [news, changes]))
        )

    def _saved(self) -> set[str]:
        """Name what the run holds. A saved policy's name says all that it depends on."""
        with suppress(OSError):
            return {path.name for path in self._folder.glob("policy/*.safetensors")} | {
                (self._folder / run_file.NAME).read_text(errors="replace")
            }
        return set()


def _compile_search(roadmap: Roadmap, cost: Floats) -> None:
    """Plan a route that goes nowhere. Compiling during a request would outlast Nav2's patience."""
    if roadmap.open.any():
        x, y = roadmap.points[roadmap.open.argmax()].tolist()
        with suppress(NoRouteError):
            roadmap.route(cost, (x, y), (x, y))


def prepare_run(folder: Path, radius: float | None) -> None:
    """See that a run can be taught into. A new one is given the robot's map once that comes."""
    if Run.exists(folder):
        Run.check_writable(folder)
    else:
        own = on_robot(Settings(world=str(folder.absolute() / MAP_FILE)), radius)
        Run.write(folder, **own.model_dump(include={"world", "robot", "radius", "ask"})).close()


def check_policy(settings: Settings) -> None:
    """Refuse a run that has no cost to give to Nav2."""
    if not issubclass(POLICIES[settings.policy], Planner):
        raise InputError(f"the {settings.policy} policy learns no cost; the planner policy does")


def on_robot(settings: Settings, radius: float | None) -> Settings:
    """Return a run's settings as they hold on a robot, whatever it was taught with."""
    check_policy(settings)
    if settings.scale != 1:
        raise InputError(
            f"the run was taught with --scale {settings.scale:g}, so its places are not the "
            "robot's; teach with --robot wheeled and no scale, or use `ahirl export`"
        )
    size = {} if radius is None else {"radius": radius}
    settings = settings.changed(robot="wheeled", walls="known", ask="route", **size)
    settings.robot_description()  # refuses a radius out of range
    return settings


def as_nav2_reads(served: OccupancyMap) -> OccupancyMap:
    """Drop a map's yaw, as Nav2's costmap does."""
    return replace(served, origin=(*served.origin[:2], 0.0))


def robots_world(served: OccupancyMap, settings: Settings) -> World:
    """Return the robot's map with the run's floor masks."""
    return with_masks(world_of(as_nav2_reads(served)), settings.floor)


def planner_for(policy: Policy, world: World, robot: Robot) -> Planner:
    """Brief a run's policy for the robot, or refuse it if it was taught in another building."""
    assert isinstance(policy, Planner)
    if policy.memory.buildings and not policy.recognition(world).known:
        raise InputError(
            "the run was taught in another building than the robot's map shows, or in another "
            "map frame; serve the run's map, or name another run"
        )
    return policy.briefed(Briefing(robot=robot, walls_known=True, permanent=True))
