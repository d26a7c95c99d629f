import pytest
from support.lessons import stored_labels

from ahirl_core.errors import InputError
from ahirl_high_level import learner
from ahirl_high_level.checkpoints import Checkpoints, dump_policy, load_policy
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import Store


@pytest.fixture
def labels(taught):
    return stored_labels(taught)[:4]


def fit(labels, folder=None, *, writable=True, **settings):
    return dump_policy(Checkpoints(Settings(**settings), folder, writable=writable).fit(labels))


def test_a_checkpoint_changes_nothing_but_the_time(labels, tmp_path):
    fit(labels[:2], tmp_path)
    assert fit(labels, tmp_path) == fit(labels)
    assert fit(labels[1:], tmp_path) == fit(labels[1:]) != fit(labels)
    assert fit(labels[1:], tmp_path, seed=1) == fit(labels[1:], seed=1)


def test_a_damaged_checkpoint_is_fitted_again_and_leftovers_go(labels, tmp_path, caplog):
    whole = fit(labels, tmp_path)
    (path,) = (tmp_path / "policy").iterdir()
    path.write_bytes(whole[:-1] + b"?")
    path.with_name("killed.safetensors.partial").touch()
    assert fit(labels, tmp_path) == whole
    assert "is damaged" in caplog.text
    assert [each.read_bytes() for each in path.parent.iterdir()] == [whole]


def test_a_reader_writes_nothing(labels, tmp_path):
    fit(labels, tmp_path, writable=False)
    assert not list(tmp_path.iterdir())


def test_another_policys_state_is_refused():
    with pytest.raises(InputError, match="not the state of a planner"):
        load_policy("planner", 0, fit([], policy="mlp"))


def test_dropping_old_labels_caches_leaves_the_policy_as_it_is(labels, monkeypatch):
    monkeypatch.setattr(learner, "FRESH", 2)
    learning = learner.Learner(Store(), Checkpoints(Settings()))
    for label in labels:
        learning.add(label)
    assert dump_policy(learning.policy.result()) == fit(labels)
    assert learning.labels[1].world is not labels[1].world
    learning.close()
