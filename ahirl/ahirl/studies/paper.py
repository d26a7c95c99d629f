"""`ahirl study paper`: the paper's three methods beside our default."""

from ahirl.studies.claims import findings
from ahirl.studies.jobs import Teaching
from ahirl.studies.study import Study
from ahirl_high_level.settings import Settings

_PAPERS = {"policy": "mlp", "ask": "always", "schedule": "paper"}
METHODS = {
    "dagger": Settings.of(start="random", warmup=50, **_PAPERS),
    "noise": Settings.of(start="noise", warmup=50, **_PAPERS),
    "ensemble": Settings.of(start="ensemble", warmup=50, **_PAPERS),
    "default": Settings(),
}
SUFFIXES = {"paper": "", "paper-fixed": "-fixed"}

STUDY = Study(
    title="The paper's study",
    about=(
        "Pure DAgger (dagger), Noise Based (noise) and Multi Policy (ensemble), with the paper's "
        "network and schedule, beside our default. On paper each episode has a new maze, as in "
        "the paper's text; on paper-fixed a run has one maze, as in its authors' code. Our default "
        "has the map and a search, and the paper's network never sees the maze. Attempts count "
        "subgoals, which these policies renew each 3 steps."
    ),
    methods={
        name + suffix: Teaching(
            marks=(10, 20, 50, 75, 100), unit="episodes", settings=settings.changed(world=world)
        )
        for world, suffix in SUFFIXES.items()
        for name, settings in METHODS.items()
    },
    ours=("default", "default-fixed"),
    panels=(("watched", "success"), ("labels", "success"), ("watched", "attempts")),
    findings=findings,
)
