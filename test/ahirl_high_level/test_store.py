import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lessons import stored_labels

from ahirl_core.errors import StorageError
from ahirl_core.robots import wheeled
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.labels import Kind
from ahirl_high_level.ros.messages import label_of, to_label
from ahirl_high_level.store import EpisodeRecord, Store
from ahirl_sim import lidar

FLIPS = int(os.environ.get("AHIRL_FLIPS", 300))


def all_of(label):
    values = [getattr(label, each.name) for each in fields(label)]
    return [label.fingerprint, *(each for each in values if isinstance(each, str | int | float))]


def contents(path):
    with closing(Store(path)) as store:
        history = [(all_of(label), *rest) for label, *rest in store.history()]
        return history, store.episodes()


@pytest.fixture(scope="module")
def full(taught):
    """A label with something in every field."""
    label, robot = stored_labels(taught)[3], wheeled(0.3)
    view = np.linspace(0, 1, 9, dtype=np.float32)
    return replace(
        label,
        briefing=Briefing(robot=robot, walls_known=True, permanent=True, view=view),
        qpos=robot.standing((*label.position, 1.0)),
        qvel=np.zeros(robot.nv),
        kind=Kind.TRIP,
        scan=np.full(lidar.BEAMS, 1.1, np.float32),
        trail=np.array([[0.1, 0.2]], np.float32),
        route=np.array([label.position, label.goal]),
        response_time=-0.0,
        participant="é'\0",
    )


def test_a_label_comes_back_as_it_went_in_and_only_once(full):
    store = Store()
    assert store.add([full, full]) == [full]
    assert [all_of(each) for each in store.labels()] == [all_of(full)]
    assert all_of(label_of(to_label(store.record_of(full.id), "run"))) == all_of(full)


def test_a_label_stays_undone_until_it_is_redone_in_its_old_place(taught):
    labels, store = stored_labels(taught)[:2], Store()
    store.add(labels)
    store.undo([labels[0].id, labels[0].id])
    assert store.add(labels) == []
    assert [each.undone for each in store.history()] == [True, False]
    store.redo(each.id for each in labels)
    assert [each.id for each in store.labels()] == [each.id for each in labels]
    assert [each.revision for each in store.history()] == [2, 0]


def test_no_flipped_bit_changes_what_is_read(taught, full, tmp_path):
    with closing(Store(path := tmp_path / "labels.sqlite", create=True)) as store:
        store.add([full, *stored_labels(taught)[:3]])
        store.undo([full.id])
        store.merge([], [EpisodeRecord(number, True) for number in range(3)])
    whole, expected, refused = path.read_bytes(), contents(path), 0
    content, rng = np.frombuffer(whole, np.uint8), np.random.default_rng(0)
    places = rng.choice(np.flatnonzero(content), FLIPS).tolist()  # most zeros are unused space
    for place in [*places, *(page + 4 for page in range(4096, len(whole), 4096))]:
        flipped = bytearray(whole)
        flipped[place] ^= 1 << int(rng.integers(8))
        path.write_bytes(flipped)
        try:
            assert contents(path) == expected
        except StorageError:
            refused += 1
    assert refused > FLIPS / 2


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE labels SET qpos = x'00'",
        "UPDATE labels SET x = 'here'",
        "UPDATE labels SET episode = 'one'",
        "UPDATE labels SET kind = 'guess'",
        "UPDATE worlds SET cells = x'00'",
        "UPDATE worlds SET description = '[]'",
        "UPDATE episodes SET outcome = 'lost'",
        "UPDATE labels SET x = x + 0.001",
        "UPDATE labels SET undone = 1 WHERE number = 3",
        "UPDATE episodes SET steps = steps + 1",
        "DELETE FROM labels WHERE number = 29",
        "DELETE FROM episodes WHERE number = 2",
        "DELETE FROM worlds",
        "ALTER TABLE labels DROP COLUMN operator",
        "DROP TABLE episodes",
    ],
)
def test_wrong_contents_are_refused(change, taught, tmp_path):
    path = tmp_path / "labels.sqlite"
    shutil.copy(taught / path.name, path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(change)
    with pytest.raises(StorageError, match=r"labels\.sqlite: damaged"):
        Store(path)


@given(share=st.floats(0.01, 0.95))
def test_a_cut_file_is_refused(taught, share):
    content, path = (taught / "labels.sqlite").read_bytes(), taught.with_name("cut.sqlite")
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(StorageError), closing(Store(path)) as store:
        store.history(), store.episodes()
