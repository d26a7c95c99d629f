"""The settings that are saved with a run."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, ValidationError

from ahirl_core.errors import InputError, describe, warn_once
from ahirl_core.map_server import files_of
from ahirl_core.mazes import GENERATORS
from ahirl_core.robots import Robot, robot_named
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level import named_files
from ahirl_high_level.briefing import Briefing

# These say whose policy this is and by which method it was taught, so a run can't change them.
FIXED = ("policy", "autoencoder", "seed", "start", "ask", "schedule", "participant")


def _masks(given: object) -> object:
    """Take floor masks as users name them, too."""
    if isinstance(given, str):
        given = re.split(r",(?=[^,=]*=)", given)
    if not isinstance(given, list | tuple):
        return given
    pairs = [str(each).partition("=")[::2] for each in given]
    if not all(map(all, pairs)):
        raise ValueError("name each floor mask as NAME=FILE")
    if len(dict(pairs)) < len(pairs):
        raise ValueError("two floor masks have the same name")
    return dict(pairs)


class Checked(BaseModel):
    """Values from users, refused in one line when they are wrong."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Take what a user gave."""
        with _refusing():
            return cls(**values)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read JSON."""
        with _refusing():
            return cls.model_validate_json(text)


class Settings(Checked):
    """The defaults are the best measured method."""

    world: str = Field(
        default="rooms", description="A kind of maze, a map_server file or a text grid"
    )
    scale: FiniteFloat = Field(default=1.0, gt=0, description="Enlarges a map")
    floor: Annotated[dict[str, str], BeforeValidator(_masks)] = Field(
        default={}, description="A floor type and its map_server mask, as NAME=FILE"
    )
    robot: Literal["ant", "wheeled"] = Field(default="ant", description="ant or wheeled")
    radius: FiniteFloat | None = Field(
        default=None, description="The wheeled robot's radius in m (default 0.22)"
    )
    walls: Literal["learned", "known"] | None = Field(
        default=None,
        description="learned from clicks or known (default: learned on plain mazes only)",
    )
    policy: str = Field(
        default="planner", description="planner, lidar, mlp, embedding, cnn or camera"
    )
    autoencoder: str = Field(
        default="", description="Autoencoder weights, in place of the shipped ones"
    )
    start: str = Field(
        default="ensemble", description="Who picks starts: ensemble, regret, noise or random"
    )
    ask: Literal["always", "unsure", "route"] = Field(
        default="unsure",
        description="Ask about each whole route, or for a subgoal always or when unsure "
        "(default route for the planner in a building, else unsure)",
    )
    schedule: Literal["eager", "paper"] = Field(
        default="eager", description="Refit at each label (eager), or every five episodes (paper)"
    )
    pool: int = Field(default=60, ge=1, le=10_000, description="Candidate starts for each episode")
    warmup: int = Field(
        default=0, ge=0, lt=2**31, description="Episodes with random starts before any is chosen"
    )
    seed: int = Field(
        default=0, ge=0, lt=2**63, description="Decides the mazes, goals and all chance"
    )
    participant: str = Field(default="", description="Who teaches, for a user study")

    def model_post_init(self, _: Any, /) -> None:
        """Ask about whole routes in a building. That stays a default, which nobody named."""
        in_building = self.world not in GENERATORS
        if in_building and self.policy == "planner" and "ask" not in self.model_fields_set:
            vars(self)["ask"] = "route"

    def named(self) -> dict[str, Any]:
        """Return the run settings that were given, with files by their full paths."""
        given = self.model_fields_set & Settings.model_fields.keys()
        return named_files.full_paths(self.model_dump(include=given))

    def changed(self, taught: World | None = None, /, **values: Any) -> Self:
        """Return these settings with some replaced, and with floor masks added by name.

        Another map drops the old one's scale and masks, and says so. `taught` stands in for the
        old map if its file is gone.
        """
        kept = self.model_dump()
        if values.get("robot", self.robot) != self.robot:
            del kept["radius"]
        checked = self.of(**kept | values).named()
        given = {name: checked.get(name, value) for name, value in values.items()}
        for name in ("world", "autoencoder"):
            if named_files.same_file(kept[name], given.get(name, "")):
                del given[name]
        if given.get("world", self.world) != self.world:
            kept |= self._map_options(given, taught)
        masks = kept["floor"] | given.get("floor", {})
        floor = {name: file for name, file in masks.items() if file != named_files.NO_MASK}
        return self.of(**kept | given | {"floor": floor})

    def moved(self, old: Path, new: Path) -> Self:
        """Return the settings of a run whose folder has moved."""
        return self.of(**named_files.moved(self.model_dump(), old, new))

    def _map_options(self, given: dict[str, Any], taught: World | None) -> dict[str, Any]:
        """Return the scale and the masks that hold on a world of another name."""
        world, masks = given["world"], given.get("floor", {})
        flags = [f"--scale {self.scale:g}"] * (self.scale != 1 and "scale" not in given)
        flags += [
            f"--floor {name}={file}" for name, file in self.floor.items() if name not in masks
        ]
        if flags and named_files.same_map(self.world, world, self.scale, taught):
            return {"floor": named_files.masks_beside(self.floor, self.world, world)}
        if flags:
            warn_once(f"{world} is not the run's map, so this is left out: {' '.join(flags)}")
        return {"scale": 1.0, "floor": {}}

    def robot_description(self) -> Robot:
        """Return the robot's size and speeds."""
        return robot_named(self.robot, self.radius)

    def briefing(self, worlds: Worlds) -> Briefing:
        """Return what the policy is told on these worlds, but for a view."""
        known = self.walls == "known" if self.walls else not worlds.plain
        return Briefing(robot=worlds.robot, walls_known=known, permanent=worlds.permanent)

    def files(self) -> list[Path]:
        """Return every file that a value names, with the images of maps and masks."""
        values = [*self.model_dump().values(), *self.floor.values()]
        named = [Path(each) for each in values if isinstance(each, str) and os.path.isfile(each)]
        return [file for path in named for file in files_of(path)]

    def worlds(self) -> Worlds:
        """Load the run's source of episodes."""
        return Worlds(
            self.world,
            scale=self.scale,
            floors=self.floor,
            layout_seed=self.seed,
            robot=self.robot_description(),
        )


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(describe(error)) from None
