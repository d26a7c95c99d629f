"""What a study is: methods to run, and what to make of their results."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from matplotlib.figure import Figure

from ahirl.studies.jobs import Job, Teaching
from ahirl.studies.summary import Curves


@dataclass
class Findings:
    """Sentences, and figures by file name, that follow from the measurements."""

    sentences: list[str]
    figures: dict[str, Figure] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Study:
    """A panel is the metric along x and the one along y."""

    title: str
    about: str
    methods: dict[str, Job]
    panels: tuple[tuple[str, str], ...]
    findings: Callable[[dict[str, Curves]], Findings]
    ours: tuple[str, ...] = ("default",)  # the methods beside which a user's own is put
    seeds: int = 12
    row_of: Callable[[str], str] = lambda _: ""  # of panels, for each method

    def beside(self, **settings: Any) -> Self:
        """Add our method with other settings, named after them."""
        added = {}
        for name in self.ours:
            job = self.methods[name]
            assert isinstance(job, Teaching)
            suffix = name.removeprefix(self.ours[0])
            added["+".join(["default", *settings.values()]) + suffix] = job.with_settings(
                **settings
            )
        return replace(self, methods=self.methods | added)

    def jobs(self, *, seeds: int, episodes: int, quick: bool) -> list[Job]:
        """Return a job for each method and seed."""
        return [
            (job.quick() if quick else job).but(method=name, seed=seed, test_episodes=episodes)
            for seed in range(seeds)
            for name, job in self.methods.items()
        ]
