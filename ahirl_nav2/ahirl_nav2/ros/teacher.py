"""The policy node beside a Nav2 robot: the robot's map and pose stand in for the simulator."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from nav_msgs import msg as nav

from ahirl_core.buildings import same_building
from ahirl_core.errors import InputError, StorageError, describe
from ahirl_core.map_server import OccupancyMap
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_core.worlds import Worlds
from ahirl_high_level.learner import Learner
from ahirl_high_level.ros.policy import PolicyNode
from ahirl_high_level.run import Run
from ahirl_nav2 import building
from ahirl_nav2.robot_dagger import RobotDagger
from ahirl_nav2.ros import robot_link

SHOW_PERIOD = 0.2  # s between the robot's poses on display
HALTED = 8.0  # s with no plan, after which a drive is over; a recovery waits for 5


class TeacherNode(PolicyNode):
    """It keeps the map that it began with, and ends when the robot serves another building's."""

    director: RobotDagger

    def __init__(self, served: OccupancyMap, **options: Any) -> None:
        self._served, self._planned_at = served, 0.0
        super().__init__(**options)
        self._transforms, self._states = robot_link.Transforms(self), self.advertise(topics.STATE)
        walls = convert.to_walls(self._world)
        self.advertise(topics.MAP).publish(walls)  # in AHIRL's namespace, for its RViz
        self.listen(robot_link.PLAN, self._on_plan)
        robot_link.follow_map(self, self._on_map)
        self.every(SHOW_PERIOD, self._show_robot)

    def open_run(self) -> Run:
        """Resume the run, and keep the map in one that was begun here."""
        opened = Run.write(str(self.setting("run", "runs/site", "The run folder")))
        own = opened.folder / building.MAP_FILE
        if Path(opened.settings.world).resolve() == own.resolve() and not own.exists():
            try:
                building.as_nav2_reads(self._served).write(own)
            except OSError as error:
                raise StorageError(f"{own}: {describe(error)}") from None
        return opened

    def make_director(self, opened: Run) -> RobotDagger:
        """Teach by routes on the robot's map."""
        self._settings = settings = building.on_robot(opened.settings, robot_link.radius(self))
        opened.settings = settings  # for the viewers and the selector; it is not saved
        self._world = building.robots_world(self._served, settings)
        worlds = Worlds(self._world, robot=settings.robot_description())
        learner = Learner(opened.store, opened.checkpoints())
        return RobotDagger(settings, worlds, learner, simulated=False)

    def needed_nodes(self) -> tuple[str, ...]:
        """There is no simulator or controller."""
        return "policy", "selector", "operator"

    def _on_map(self, served: OccupancyMap) -> None:
        world = building.robots_world(served, self._settings.model_copy(update={"floor": {}}))
        self.finished |= not same_building(self._world, world)  # launch starts it again

    def _on_plan(self, plan: nav.Path) -> None:
        places = [convert.point_of(plan.header, each.pose.position) for each in plan.poses]
        route = np.array([convert.finite(place, "the plan") for place in places])
        self._planned_at = time.monotonic()
        if len(route) >= 2:
            pose = *places[0], self._transforms.robot_pose()[2]
            self.director.follow(pose, places[-1], route)
            self.advance()

    def _show_robot(self) -> None:
        if time.monotonic() > self._planned_at + HALTED:
            self.director.halted()
        if self.director.under_way:
            robot = self._settings.robot_description()
            try:
                qpos = robot.standing(self._transforms.robot_pose())
            except InputError:  # the planner says why
                return
            self._states.publish(convert.to_state(self.tick(), Time(), qpos, np.zeros(robot.nv)))


class MapWaiter(GraphNode):
    """Ends once the robot serves a map that the run can be taught on. The planner says why not."""

    def __init__(self, found: list[OccupancyMap], **options: Any) -> None:
        super().__init__("policy", **options)
        folder = Path(str(self.setting("run", "runs/site", "The run folder")))
        self._run, self._found = building.RunOnMap(folder, robot_link.radius(self)), found
        robot_link.follow_map(self, self._on_map)

    def _on_map(self, served: OccupancyMap) -> None:
        with suppress(InputError):
            self._run.costs_if_changed(served)
            self._found.append(served)
            self.finished = True


def main() -> None:
    """Run the node."""
    found: list[OccupancyMap] = []
    run(partial(MapWaiter, found), lambda: TeacherNode(found[-1]))


if __name__ == "__main__":
    main()
