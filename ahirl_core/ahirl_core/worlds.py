"""The source of a run's episodes: a named kind of maze, or a user's map."""

from collections.abc import Mapping
from pathlib import Path

from ahirl_core import mazes, sites
from ahirl_core.errors import InputError
from ahirl_core.map_files import load_world
from ahirl_core.mazes import Split
from ahirl_core.robots import ANT, Robot
from ahirl_core.rules import SiteRules
from ahirl_core.seeds import stream
from ahirl_core.start_places import StartPlaces
from ahirl_core.tasks import STEP_LIMIT, Scenario, Task
from ahirl_core.world import World

GENERATED = (*mazes.GENERATORS, sites.NAME)  # the names that need no file


class Worlds:
    """Generates numbered episodes. The same seed and number always give the same one."""

    def __init__(
        self,
        name: str | World,
        *,
        scale: float = 1.0,
        floors: Mapping[str, str] | None = None,
        layout_seed: int = 0,
        robot: Robot = ANT,
    ) -> None:
        """`layout_seed` is the run's seed, which chooses the layout of `paper-fixed` and `site`."""
        self.name = name if isinstance(name, str) else ""
        self.robot, self._scale, self._own_rules = robot, scale, SiteRules()
        self.fixed: World | None = None
        if isinstance(name, World):
            self.fixed = name
        elif name in GENERATED:
            if scale != 1 or floors:
                raise InputError(f"--scale and --floor are for map files, and '{name}' is not one")
            if name == "paper-fixed":
                self.fixed = mazes.paper(stream(layout_seed, name), "teach")
            elif name == sites.NAME:
                self.fixed, self._own_rules = sites.site(layout_seed)
        elif Path(name).is_file():
            self.fixed = load_world(Path(name), scale=scale, floors=floors or {})
        else:
            raise InputError(f"world '{name}' is not a file or one of {', '.join(GENERATED)}")
        try:
            self.scenario(0, 0, "teach")
        except InputError as error:
            raise InputError(f"{self.name or 'world'}: {error}") from None

    @property
    def permanent(self) -> bool:
        """Whether this is one building, whose places are met again, as opposed to mazes."""
        return self.name not in mazes.GENERATORS

    @property
    def plain(self) -> bool:
        """Whether these are plain mazes, in which crossing is the whole task."""
        return not self.permanent and self.name != "floors"

    def rules(self, *, avoid: str = "", lanes: str = "", keep: str = "") -> SiteRules:
        """Return what a scripted operator wants here. What is named replaces `site`'s own."""
        if (avoid or lanes or keep) and not self.permanent:
            raise InputError(
                f"--avoid, --lanes and --keep are for maps, and '{self.name}' is not one"
            )
        world = self.scenario(0, 0, "teach").world
        return self._own_rules.changed(
            world, avoid=avoid, lanes=lanes, keep=keep, scale=self._scale
        )

    def coverage(self) -> float:
        """Return the share of the floor within 1 m of the largest part in which episodes run."""
        scenario = self.scenario(0, 0, "teach")
        return StartPlaces.of(scenario.world, self.robot).coverage(scenario.separation)

    def scenario(self, seed: int, episode: int, split: Split) -> Scenario:
        """Generate an episode's world and goal."""
        rng = stream(seed, f"{split} setting", episode)
        step_limit = mazes.STEP_LIMITS.get(self.name, STEP_LIMIT)
        return Scenario(
            self.fixed or mazes.GENERATORS[self.name](rng, split),
            goal=(0.0, 0.0),
            separation=2.3 if self.name in ("paper", "paper-fixed") else 5.0,
            other_room=self.name == "four-rooms",
            robot=self.robot,
            step_limit=step_limit if self.robot == ANT and not self.permanent else 0,
        ).with_any_goal(rng)

    def task(self, seed: int, episode: int, split: Split) -> Task:
        """Generate a whole episode, with a random start."""
        scenario = self.scenario(seed, episode, split)
        x, y, yaw = scenario.starts(stream(seed, f"{split} start", episode), 1)[0].tolist()
        if scenario.step_limit:  # a drawn start is joined to the goal, so no search is needed
            return Task(scenario.world, (x, y, yaw), scenario.goal, scenario.step_limit, self.robot)
        return scenario.task((x, y, yaw))
