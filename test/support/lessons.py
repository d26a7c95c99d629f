"""Runs taught with no graph."""

from ahirl import Teacher
from ahirl_high_level.run import Run


def teach_offline(folder, *, labels, **flags):
    with Teacher(folder, labels=labels, **flags) as teacher:
        teacher.teach()
    return folder


def stored_labels(folder):
    with Run.read(folder) as run:
        return run.store.labels()


def essence(folder):
    """What two runs with the same labels agree on."""
    return [(each.episode, each.step, each.point, each.position) for each in stored_labels(folder)]
