"""Learning from bags."""

from collections.abc import Sequence
from pathlib import Path

from ahirl.bags.bag_labels import Taught
from ahirl_core.errors import InputError
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import EpisodeRecord


def import_labels(bags: Sequence[Taught], folder: Path) -> tuple[int, int, int]:
    """Add all of the bags' labels to a run or none, and fit its policy.

    Each bag must have a label. Return how many were added, were undone, and count in all.
    """
    first, given = bags[0], {}
    if not Run.exists(folder) and (text := first.settings.get(first.runs[0])):
        try:
            given = Settings.parse(text).model_dump()
        except InputError as error:
            raise InputError(
                f"the bag's settings don't suit this AHIRL ({error}); "
                "import it into a run made by `ahirl teach RUN --labels 0`"
            ) from None
    with Run.write(folder, **given) as run:
        before = {label.id for label in run.store.labels()}
        # A new run goes on after the first bag's episodes, and so meets new mazes.
        numbers = (
            set() if run.store.episodes() else {each.label.episode for each in first.history()}
        )
        run.store.merge(
            (each for bag in bags for each in bag.history()),
            (EpisodeRecord(number, dealt=True) for number in numbers),
        )
        labels = run.store.labels()
        run.checkpoints().fit(labels)
    after = {label.id for label in labels}
    return len(after - before), len(before - after), len(after)
