"""Runs and bags that version 0.1.0 made. Never make these fixtures again."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.bags import RELEASED, released_bag
from support.commands import as_json, printed
from support.disks import full_disk
from support.lessons import stored_labels, teach_offline

from ahirl.bags import bag_labels, catalog
from ahirl.bags.reading import Bag
from ahirl_core.errors import StorageError
from ahirl_core.robots import ANT
from ahirl_core.ros import convert, topics
from ahirl_high_level.run import Run


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def contents(folder):
    with Run.read(folder) as run:
        history = [(each.label.fingerprint, each.undone) for each in run.store.history()]
        return run.id, run.settings, history, run.store.episodes()


@pytest.mark.parametrize("name", ["hall", "camera"])
def test_a_run_opens_unchanged_and_is_converted_whole_by_a_writer(name, released):
    run, expected = released / name, json.loads((RELEASED / f"{name}.json").read_text())
    listed = as_json("labels", run)
    assert [{key: label[key] for key in expected[0]} for label in listed] == expected
    before = contents(run)
    for file in ("run.json", "labels.sqlite"):
        assert (run / file).read_bytes() == (RELEASED / name / file).read_bytes()

    Run.write(run).close()
    assert contents(run) == before
    assert json.loads((run / "run.json").read_text())["format"] == 2
    with closing(sqlite3.connect(run / "labels.sqlite")) as db:
        assert db.execute("SELECT count(checksum) FROM labels").fetchone() == (len(before[2]),)


def test_a_conversion_on_a_full_disk_loses_nothing(released):
    before = contents(run := released / "hall")
    size = (run / "labels.sqlite").stat().st_size
    with full_disk(size + 1000), pytest.raises(StorageError, match=r"labels\.sqlite"):
        Run.write(run)
    assert contents(run) == before
    Run.write(run).close()
    assert contents(run) == before


def test_what_a_world_held_is_now_the_briefing():
    hall, camera = (stored_labels(RELEASED / name)[0].briefing for name in ("hall", "camera"))
    assert (hall.robot, hall.permanent, hall.walls_known, hall.view) == (ANT, True, True, None)
    assert not camera.permanent and camera.view.std() > 0


@pytest.mark.parametrize("name", ["hall", "camera"])
def test_a_bag_imports_as_the_run_that_made_it(name, released, tmp_path):
    printed("bag", "import", released_bag(name), tmp_path / "copy")
    assert contents(tmp_path / "copy")[1:3] == contents(RELEASED / name)[1:3]
    assert "added 0" in printed("bag", "import", released_bag(name), released / name)


@pytest.mark.parametrize("name", ["hall", "camera"])
def test_every_message_of_a_bag_is_read(name):
    bag = Bag(released_bag(name))
    read = [
        (topic, catalog.decode(topic, entry.content))
        for topic, entry in bag_labels.entries(bag, *catalog.RECORDED.values())
    ]
    assert len(read) == len(list(bag))
    for episode in (message for topic, message in read if topic is topics.EPISODE):
        assert convert.robot_of(episode.robot) == ANT
        assert list(episode.state.qpos[:2]) == list(episode.start[:2])


def test_a_run_resumes_with_its_masks_on_its_map_at_a_new_place(released):
    run, maps = released / "hall", released / "maps"
    (maps / "hall.yaml").rename(maps / "renamed.yaml")
    teach_offline(run, labels=5, world=str(maps / "renamed.yaml"))
    _, settings, history, episodes = contents(run)
    assert settings.floor == {"wet": str(maps / "wet.yaml")}
    assert [undone for _, undone in history] == [False, False, True, False, False, False]
    assert [each.number for each in episodes[:6]] == list(range(6))
    assert stored_labels(run)[-1].world.floor_names == ("wet",)
