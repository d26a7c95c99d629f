"""Making the paper's study of runs that were taught already."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ahirl.studies import paper
from ahirl.studies.jobs import Job, Reviewing, Teaching
from ahirl.studies.no_clicks import NoClicks
from ahirl.studies.study import Study, world_name
from ahirl_core.errors import InputError
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Settings

STUDY: Study = replace(
    paper.STUDY,
    title="Taught runs, by method",
    about=(
        "Each run is measured on its own world, as it stood at several stages of its teaching. "
        "The planner has the map and a search, and the paper's network never sees the maze."
    ),
    methods={},
)


def method_of(settings: Settings) -> str:
    """Name a run's method as the paper study does, or else by how it differs from the default."""
    own, usual = _method(settings), _method(Settings())
    changes = [v if isinstance(v, str) else f"{k}{v}" for k, v in own.items() if v != usual[k]]
    known = (name for name, each in paper.METHODS.items() if _method(each) == own)
    suffix = paper.SUFFIXES.get(world := world_name(settings), f"@{world}")
    return next(known, "+".join(["default", *changes])) + suffix


def _method(settings: Settings) -> dict[str, object]:
    choosing = () if settings.start == "random" else ("warmup", "pool")
    return settings.model_dump(include={"policy", "start", "ask", "schedule", *choosing})


def study_of(folders: Sequence[Path], episodes: int) -> tuple[Study, list[Job]]:
    """Return the study, with a job for each run and the no-click rows for each seed."""
    found, methods, ids = list[Job](), dict[str, Job](), Counter[str]()
    for folder in folders:
        with Run.read(folder) as run:
            settings, ids[run.id] = run.settings, ids[run.id] + 1
            if ids[run.id] > 1:
                raise InputError(f"{folder} is named twice, or is a copy of another of these runs")
        settings.worlds()  # refuses a map that is gone
        fields = {"method": method_of(settings), "seed": settings.seed, "test_episodes": episodes}
        found.append(Reviewing.of(folder=folder, **fields))
        methods.setdefault(method_of(settings), Teaching(marks=(), settings=settings))
    study, seeds = replace(STUDY, methods=methods).with_no_clicks(), {job.seed for job in found}
    found += [
        job.but(method=name, seed=seed, test_episodes=episodes)
        for name, job in study.methods.items()
        for seed in seeds
        if isinstance(job, NoClicks)
    ]
    return study, sorted(found, key=lambda job: job.seed)
