"""`ahirl eval --routes`."""

import json
from pathlib import Path
from typing import Any

from ahirl.options import Drive
from ahirl.trips.distance import Comparison
from ahirl.trips.importing import building
from ahirl.trips.recording import read_recording
from ahirl_core.outputs import Outputs
from ahirl_core.words import counted
from ahirl_high_level.labels import Kind
from ahirl_high_level.run import Run


def compare(
    routes: Path,
    pose: list[str],
    frame: str | None,
    picture: Path | None,
    force: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Print the distance to recorded routes."""
    options = Drive.of(**given)
    with Run.read(options.run) as run:
        if picture:
            from ahirl import pictures  # matplotlib takes long to import

            pictures.check_format(picture)
            outputs = Outputs(picture, force=force, inputs=[*run.files(), *options.files(), routes])
        settings, worlds = run.settings_with(**options.named()), run.worlds(**options.named())
        world, recording = building(settings, worlds), read_recording(routes, pose, frame)
        labels = run.store.labels()
        policy = run.checkpoints().fit(labels).briefed(settings.briefing(worlds))
    comparison = Comparison.of(recording, world, policy)
    trips = sum(each.kind is Kind.TRIP for each in labels)
    answers = sum(each.kind.is_answer for each in labels)
    score = {"labels": answers, "trips": trips, **comparison.score()}
    if picture:
        title = "{}: {:.2f} m from the recorded routes".format
        panels = {
            title("Taught", score["distance"]): comparison.taught,
            title("Untaught", score["untaught_distance"]): comparison.untaught,
        }
        with outputs.staged() as path:
            pictures.save_over_recorded(world, comparison.recorded, panels, path)
    print(
        json.dumps(score)
        if as_json
        else f"{counted(answers, 'label')} and {counted(trips, 'trip')}, "
        f"{counted(len(comparison.recorded), 'route')} of {routes.name}: "
        f"distance {score['distance']:.2f} m, untaught {score['untaught_distance']:.2f} m"
    )
