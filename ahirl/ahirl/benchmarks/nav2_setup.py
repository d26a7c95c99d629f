"""What the benchmarks with Nav2 share: a robot, a run's test routes and their map."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ahirl.benchmarks.nav2_robot import Nav2Robot
from ahirl.route_evaluation import RouteEvaluation
from ahirl_core.errors import InputError
from ahirl_core.map_server import is_yaml
from ahirl_high_level.run import Run


@contextmanager
def set_up(
    run: Path, rules: dict[str, str], pairs: int
) -> Iterator[tuple[Nav2Robot, RouteEvaluation, Path]]:
    """Yield a robot, the test routes and a copy of the run."""
    with Run.read(run) as opened:
        settings = opened.settings.changed(robot="wheeled")
    worlds = settings.worlds()
    if not is_yaml(Path(settings.world)) or settings.scale != 1:
        raise InputError("this needs a run that was taught on a map_server map, with no --scale")
    evaluation = RouteEvaluation.of(
        worlds, worlds.rules(**rules), settings=settings, seed=settings.seed, pairs=pairs
    )
    with TemporaryDirectory() as folder, ExitStack() as stack:
        copy = shutil.copytree(run, Path(folder, "run"), ignore=shutil.ignore_patterns("bags"))
        yield Nav2Robot(Path(folder), stack), evaluation, copy


def map_of(evaluation: RouteEvaluation) -> Path:
    """Return the file for Nav2 to serve."""
    return Path(evaluation.settings.world)
