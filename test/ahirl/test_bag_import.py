import math
from dataclasses import replace

import pytest
from support.bags import ids, told, write_bag
from support.lessons import stored_labels, teach_offline

from ahirl.cli import main
from ahirl_core.ros import topics
from ahirl_high_level.ros.messages import to_label
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import LabelRecord
from ahirl_msgs import msg


@pytest.fixture
def labels(taught):
    return stored_labels(taught)[:6]


@pytest.fixture
def learn(tmp_path, capsys):
    """Import a bag of each list of messages, and return the exit status and all that was said."""

    def learn(*bags, namespace=""):
        folders = [str(write_bag(tmp_path / "bags", each, namespace)) for each in bags]
        status = main(["bag", "import", *folders, str(tmp_path / "run")])
        return status, "".join(capsys.readouterr())

    return learn


def test_a_new_run_takes_the_bags_settings_and_order(learn, labels, tmp_path):
    settings = Settings(seed=7, participant="ada", world="paper")
    info = topics.RUN, msg.RunInfo(run="a", settings=settings.model_dump_json())
    assert learn([*reversed(told(labels)), info, *told(labels)], namespace="/b/c")[0] == 0
    assert ids(tmp_path / "run") == [label.id for label in labels]
    with Run.read(tmp_path / "run") as run:
        assert run.settings == settings
    assert list((tmp_path / "run" / "policy").glob("000006-*"))


def test_operators_merge_and_a_second_import_adds_nothing(learn, labels, tmp_path):
    ada, bob = told(labels[:3], "ada"), told(labels[3:], "bob")
    assert "added 6 labels" in learn(bob, [], ada)[1]
    assert "added 0 labels" in learn(ada, bob)[1]
    assert ids(tmp_path / "run") == [label.id for label in labels[3:] + labels[:3]]


def test_an_undo_holds_whichever_bag_comes_first(learn, labels, tmp_path):
    undo = topics.LABEL, to_label(LabelRecord(labels[1], 1, revision=1), "a")
    learn(told(labels[:2]))
    assert "took back 1" in learn([undo, *told(labels[:3])])[1]
    learn(told(labels[:2]))
    assert ids(tmp_path / "run") == [labels[0].id, labels[2].id]


def test_a_redo_outranks_the_undo_before_it_in_any_order(learn, labels, tmp_path):
    undo, redo, again = (
        (topics.LABEL, to_label(LabelRecord(labels[0], 0, n), "a")) for n in (1, 2, 3)
    )
    learn([undo, *told(labels[:2])])
    assert "added 1 labels" in learn([redo, undo])[1]
    learn([undo])
    assert ids(tmp_path / "run") == [labels[0].id, labels[1].id]
    assert "took back 1" in learn([again])[1]


def test_teaching_after_an_import_goes_on_in_new_mazes(learn, labels, tmp_path):
    learn(told(labels))
    new = stored_labels(teach_offline(tmp_path / "run", labels=7))[-1]
    assert new.episode > labels[-1].episode
    assert new.world.id not in {label.world.id for label in labels}


def test_says_how_many_labels_the_recorder_missed(learn, labels):
    assert "lacks 2 labels" in learn(told(labels)[2:])[1]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda label: setattr(label, "point", [math.nan, 0.0]),
        lambda label: setattr(label, "goal", [1e6, 0.0]),
        lambda label: setattr(label, "qpos", [1e6] * 15),
        lambda label: setattr(label, "time", 1e300),
        lambda label: setattr(label, "kind", "guess"),
        lambda label: setattr(label, "id", ""),
        lambda label: setattr(label.world, "rows", 3),
    ],
)
def test_one_wrong_label_imports_none(spoil, learn, labels, tmp_path):
    messages = told(labels)
    spoil(messages[-1][1])
    status, said = learn(told(labels[:1]), messages)
    assert status == 2 and "a message on label is wrong" in said
    assert not (tmp_path / "run").exists()


def test_a_clash_of_ids_or_a_second_writer_changes_nothing(learn, labels, tmp_path):
    learn(told(labels[:1]))
    assert (
        "two different labels" in learn(told([labels[1], replace(labels[2], id=labels[0].id)]))[1]
    )
    assert "is damaged" in learn([*told(labels), (topics.LABEL, b"\0\1\0\0?")])[1]
    with Run.write(tmp_path / "run"):
        assert "another process is writing" in learn(told(labels))[1]
    assert ids(tmp_path / "run") == [labels[0].id]


@pytest.mark.parametrize("name", ["plain", "talker_sqlite3", "sigkill"])
def test_a_bag_with_no_labels_says_so_and_changes_nothing(name, data, tmp_path, capsys):
    assert main(["bag", "import", str(data / "bags" / name), str(tmp_path / "run")]) == 2
    assert "has no labels" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
