import shutil
import sqlite3
from contextlib import closing
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lessons import stored_labels

from ahirl_core.errors import StorageError
from ahirl_high_level.store import Store


def test_a_label_comes_back_as_it_went_in_and_only_once(taught):
    label, store = stored_labels(taught)[3], Store()
    assert store.add([label, label]) == [label]
    (back,) = store.labels()
    assert back.world.id == label.world.id
    for name in {field.name for field in fields(label)} - {"world"}:
        assert np.array_equal(getattr(back, name), getattr(label, name))


def test_an_undone_label_stays_undone(taught):
    labels, store = stored_labels(taught)[:2], Store()
    store.add(labels)
    store.undo([labels[0].id])
    assert store.add(labels) == []
    assert [undone for _, undone in store.history()] == [True, False]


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
    with closing(Store(path)) as store, pytest.raises(StorageError, match=r"labels\.sqlite: "):
        store.history(), store.episodes()


@given(share=st.floats(0.01, 0.95))
def test_a_cut_file_is_refused(taught, share):
    content, path = (taught / "labels.sqlite").read_bytes(), taught.with_name("cut.sqlite")
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(StorageError), closing(Store(path)) as store:
        store.history(), store.episodes()
