"""What a study is: methods to run, and what to make of their results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from matplotlib.figure import Figure

from ahirl.studies.jobs import Job, Teaching
from ahirl.studies.no_clicks import NoClicks, SteeringName
from ahirl.studies.summary import Curves
from ahirl_core.errors import InputError
from ahirl_high_level.settings import Settings


@dataclass
class Findings:
    """Sentences, and figures by file name, that follow from the measurements."""

    sentences: list[str]
    figures: dict[str, Figure] = field(default_factory=dict)
    headline: str = ""  # the result in a sentence; by default, which method did best


@dataclass(frozen=True, kw_only=True)
class Study:
    """Methods to compare, by name, and how their results are reported.

    A panel is the metric along x and the one along y. The first y that was measured ranks.
    `findings` gets the methods that were run, which may be any few of them.
    """

    title: str
    about: str
    methods: dict[str, Job]
    panels: tuple[tuple[str, str], ...]
    findings: Callable[[dict[str, Curves]], Findings] = lambda _: Findings([])
    ours: tuple[str, ...] = ("default",)  # the methods beside which a user's own is put
    seeds: int = 12
    table_of: Callable[[str], str] = lambda _: ""  # a method's table, if that is not its world's
    quick: bool = False

    def beside(self, **settings: Any) -> Self:
        """Add our method with other settings, named after them."""
        added = {}
        for name in filter(self.methods.__contains__, self.ours):
            job = self.methods[name]
            assert isinstance(job, Teaching)
            title = "+".join(["default", *settings.values()]) + name.removeprefix(self.ours[0])
            added[title] = job.with_settings(**settings)
        return replace(self, methods=self.methods | added)

    def only(self, names: Sequence[str]) -> Self:
        """Keep some of the methods, and the rows beside them that need no clicks."""
        if unknown := set(names) - self.methods.keys():
            known = ", ".join(self.methods)
            raise InputError(f"unknown method {min(unknown)!r}; choose from {known}")
        tables = [each for each in self.tables().values() if {*each} & {*names}]
        untaught = {n for each in tables for n in each if isinstance(self.methods[n], NoClicks)}
        kept = {n: job for n, job in self.methods.items() if n in names or n in untaught}
        return replace(self, methods=kept)

    def on(self, world: str) -> Self:
        """Move every method to one world. Of those that differed only in theirs, one is kept."""
        moved: dict[str, Job] = {}
        homes: dict[str, str] = {}  # by all that a method is, but for its world and marks
        for name, job in self.methods.items():
            if (settings := settings_of(job)) is None:
                raise InputError(f"{name} runs only on four-rooms, so this study takes no --world")
            job = job.but(settings=settings.changed(world=world))
            kind = type(job).__name__ + job.model_dump_json(exclude={"marks"})
            if homes.setdefault(kind, settings.world) == settings.world:
                moved[name] = job
        Settings.of(world=world).worlds()  # refuses a map that can't be used
        about = f"{self.about} In this run, every method was moved to {Path(world).stem}."
        return replace(self, methods=moved, about=about)

    def with_no_clicks(self) -> Self:
        """Add the rows that need no clicks, for each world. Those of the first have plain names."""
        rows: dict[str, Job] = {}
        worlds: list[str] = []
        for job in self.methods.values():
            if (settings := settings_of(job)) is None or settings.ask == "route":
                continue
            worlds.append(world := world_name(settings))
            steerings: list[SteeringName] = ["straight", "hand-set"]
            if settings.policy == "lidar":
                steerings.append("hand-set-lidar")
            for each in steerings:
                name = each if world == worlds[0] else f"{each}@{world}"
                rows[name] = NoClicks.beside(settings, each)
        return replace(self, methods=self.methods | rows)

    def jobs(self, *, seeds: int, episodes: int) -> list[Job]:
        """Return a job for each method and seed."""
        about = {"test_episodes": episodes}
        return [
            (job.quick() if self.quick else job).but(method=name, seed=seed, **about)
            for seed in range(seeds)
            for name, job in self.methods.items()
        ]

    def tables(self) -> dict[str, list[str]]:
        """Return the methods of each table by its title, with their world's no-click rows last."""
        usual = next(filter(None, map(settings_of, self.methods.values())), Settings())
        worlds = {name: world_name(settings_of(job) or usual) for name, job in self.methods.items()}
        untaught = [name for name, job in self.methods.items() if isinstance(job, NoClicks)]
        tables: dict[str, list[str]] = {}
        for name in (name for name in self.methods if name not in untaught):
            world, table = worlds[name], self.table_of(name)
            title = world if table in ("", world) else f"{world} ({table})"
            tables.setdefault(title, []).append(name)
        for names in tables.values():
            here = [each for each in untaught if worlds[each] == worlds[names[0]]]
            names += [
                each for each in here if self.table_of(each) == self.table_of(names[0])
            ] or here
        return tables


def settings_of(job: Job) -> Settings | None:
    """Return a job's settings. A method that learns from reward has none."""
    return getattr(job, "settings", None)


def world_name(settings: Settings) -> str:
    """Name a world, with what sets it apart from the plain map and the ant."""
    world = Path(settings.world).stem + (f"*{settings.scale:g}" if settings.scale != 1 else "")
    return "+".join([world, *settings.floor, *{settings.robot} - {"ant"}])
