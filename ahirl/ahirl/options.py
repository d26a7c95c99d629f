"""What users may set. Flags, launch arguments and parameter files all come from these models."""

from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, FiniteFloat

from ahirl_core.errors import InputError
from ahirl_core.yaml_files import read_yaml
from ahirl_high_level.settings import Checked, Settings

Viewer = Literal["web", "rviz", "none"]
RULES = ("avoid", "lanes", "keep")  # the options that name a site's rules
PARAMS_HELP = "A ROS parameter file that sets any of these by name"
_NAMESPACE = r"^(/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*|/)?$"
_ROS_OWN = ("use_sim_time", "start_type_description_service")


class Options(Checked):
    """What every graph takes."""

    hidden: ClassVar[tuple[str, ...]] = ()  # inherited fields that don't apply
    from_run: ClassVar[tuple[str, ...]] = ()  # fields whose default is an existing run's value
    homes: ClassVar[tuple[str, str]] = ("", "ahirl")  # the namespace, and the stem of further ones

    viewer: Viewer | None = Field(
        default=None, description="Where the run is shown: web, rviz or none"
    )
    port: int = Field(
        default=8080, ge=0, lt=2**16, description="The page's port; if taken, the next free"
    )
    namespace: str = Field(
        default="",
        pattern=_NAMESPACE,
        max_length=100,
        description="ROS namespace; by default the first that no other stack on this host has",
    )

    @classmethod
    def offered(cls, **defaults: Any) -> dict[str, str]:
        """Return each option's name and help."""
        helps = {}
        for name, field in cls.model_fields.items():
            has_none = field.is_required() or name in cls.from_run
            default = defaults.get(name, None if has_none else field.default)
            text = f"{field.description}"
            helps[name] = (
                f"{text} (default {default})" if default and "(default" not in text else text
            )
        return {name: text for name, text in helps.items() if name not in cls.hidden}

    @classmethod
    def gather(cls, given: dict[str, Any], params: str | None = None, **defaults: Any) -> Self:
        """Combine what was typed with a parameter file, which it outranks."""
        in_file = _read_params(Path(params)) if params else {}
        if unknown := in_file.keys() - cls.offered().keys():
            known = ", ".join(cls.offered())
            raise InputError(
                f"{params}: unknown parameter {min(map(str, unknown))}; choose from {known}"
            )
        values = defaults | in_file | given
        if "floor" in in_file and "floor" in given:  # masks add up, by name
            first, then = (Settings.of(floor=each["floor"]).floor for each in (in_file, given))
            values["floor"] = first | then
        return cls.of(**values)


class Drive(Options, Settings):
    """The options of `ahirl drive`."""

    hidden: ClassVar[tuple[str, ...]] = (
        "policy",
        "autoencoder",
        "start",
        "ask",
        "schedule",
        "pool",
        "warmup",
        "participant",
    )
    from_run: ClassVar[tuple[str, ...]] = ("world", "scale", "robot")

    run: str = Field(default="runs/ant", min_length=1, description="The run folder")
    speed: FiniteFloat | None = Field(
        default=None,
        ge=0,
        description="Times real time; 0 is flat out (default 1; 0 when scripted)",
    )
    controller: str = Field(
        default="", description="Controller weights, in place of the shipped ones"
    )


class Teach(Drive):
    """The options of `ahirl teach`."""

    hidden: ClassVar[tuple[str, ...]] = ()
    from_run: ClassVar[tuple[str, ...]] = ()

    operator: str = Field(
        default="web",
        description="Who clicks: a person in web or rviz; "
        "or scripted, sloppy, random, waypoint or lazy",
    )
    labels: int | None = Field(
        default=None, ge=0, le=100_000, description="End at this many labels in all"
    )
    episodes: int | None = Field(
        default=None, ge=0, lt=2**31, description="End at this many episodes in all"
    )
    avoid: str = Field(
        default="", description="A map_server mask that a scripted operator keeps off"
    )
    lanes: str = Field(
        default="", description="A Nav2 route graph whose lanes a scripted operator follows"
    )
    keep: Literal["", "right", "left"] = Field(
        default="", description="The side of corridors that a scripted operator keeps to"
    )
    record: bool = Field(default=False, description="Record a bag under RUN/bags")

    def rules(self) -> dict[str, Any]:
        """Return what a scripted operator is to keep, by the options' names."""
        return {name: getattr(self, name) for name in RULES}


class Nav2(Options):
    """The arguments of `nav2.launch.py`."""

    namespace: str = Field(
        default="",
        pattern=_NAMESPACE,
        max_length=90,
        description="The robot's namespace, as given to Nav2; AHIRL's nodes go in ahirl under it",
    )
    run: str = Field(min_length=1, description="The run folder; with a viewer, a new one is made")
    radius: FiniteFloat | None = Field(
        default=None, description="The robot's radius in m, in place of the run's"
    )
    base_frame: str = Field(default="base_link", min_length=1, description="The robot's frame")


class Replay(Options):
    """The options of `ahirl bag play`."""

    homes: ClassVar[tuple[str, str]] = ("replay", "replay")

    bag: str = Field(min_length=1, description="A rosbag2 folder, or one file of it")
    rate: FiniteFloat = Field(
        default=1.0, ge=0, description="Times the recorded pace; 0 is flat out"
    )
    episode: int | None = Field(default=None, ge=0, lt=2**31, description="The episode to start at")
    delay: FiniteFloat | None = Field(
        default=None,
        ge=0,
        description="Seconds before playing (default: until a viewer opens; 1 with none)",
    )


def _read_params(path: Path) -> dict[str, Any]:
    """Return the parameters of all nodes in a file. No two nodes have one of the same name."""
    sections = [read_yaml(path)]
    found: dict[str, Any] = {}
    for number, section in enumerate(sections):  # which grows: namespaces nest
        if not isinstance(section, dict) or number > 100:
            raise InputError(f"{path}: expected '/**:', then 'ros__parameters:', then the values")
        values = section.pop("ros__parameters", None) or {}
        if not isinstance(values, dict):
            raise InputError(f"{path}: expected 'name: value' lines under 'ros__parameters:'")
        for name, value in values.items():
            if found.setdefault(name, value) != value:
                raise InputError(f"{path}: {name} is set twice, to different values")
        sections += section.values()
    return {
        name: value for name, value in found.items() if name not in _ROS_OWN and value is not None
    }
