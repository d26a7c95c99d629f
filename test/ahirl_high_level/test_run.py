import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from support.lessons import essence, teach_offline

from ahirl.cli import main
from ahirl_core.errors import InputError
from ahirl_core.tasks import Outcome
from ahirl_high_level import run_file
from ahirl_high_level.daggers import dagger_for
from ahirl_high_level.learner import Learner
from ahirl_high_level.run import Run
from ahirl_high_level.store import EpisodeRecord

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def run(taught, tmp_path):
    return Path(shutil.copytree(taught, tmp_path / "run"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def test_a_run_of_format_1_opens_scores_and_resumes(tmp_path, capsys):
    """Never make this fixture again. A new format gets a new one beside it."""
    run = str(shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run"))
    assert main(["labels", run, "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    expected = json.loads((FIXTURES / "run-format-1.json").read_text())
    assert [{name: label[name] for name in expected[0]} for label in listed] == expected
    assert main(["eval", run, "--json", "--episodes", "20"]) == 0
    assert json.loads(capsys.readouterr().out)["success"] >= 0.8
    assert len(essence(teach_offline(run, labels=len(expected) + 1))) == len(expected) + 1


@pytest.mark.parametrize("ask", ["unsure", "always"])
def test_teaching_in_two_sittings_gives_the_labels_of_one(ask, tmp_path):
    once = teach_offline(tmp_path / "once", labels=None, episodes=3, ask=ask, seed=2)
    teach_offline(tmp_path / "twice", labels=None, episodes=2, ask=ask, seed=2)
    assert essence(teach_offline(tmp_path / "twice", labels=None, episodes=3)) == essence(once)


def test_resuming_keeps_the_counters_and_beta(tmp_path):
    with Run.write(tmp_path, ask="always") as run:
        for number in range(20):
            run.store.record(EpisodeRecord(number, True, Outcome.SUCCESS, 9))
    with Run.write(tmp_path) as run:
        learner = Learner(run.store, run.checkpoints())
        dagger = dagger_for(run.settings, run.settings.worlds(), learner)
        learner.close()
    assert (dagger.episode, dagger.dealt) == (19, 20)
    assert dagger.beta == pytest.approx(1.05**-3)


def test_conflicting_settings_and_a_second_writer_are_refused(run):
    Run.write(run).close()  # which notes the copy's place
    before = contents(run)
    with pytest.raises(InputError, match="was taught with seed 0, not 1"):
        Run.write(run, seed=1, world="paper")
    with Run.write(run), Run.read(run), pytest.raises(InputError, match="another process"):
        Run.write(run)
    assert contents(run) == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("run.json", b'{"format": 3}', "has format 3, newer"),
        ("run.json", b'{"format": "one"}', "is not a format"),
        ("run.json", b'{"format": 1, "id": "a"}', "lacks 'settings'"),
        ("run.json", b'{"format": 1, "id": "a", "settings": {"seed": -1}}', "damaged: seed"),
        ("run.json", b'{"format": 1, "i', "is damaged"),
        ("run.json", b"[" * 9999, "is damaged"),
        ("run.json", None, "run.json"),
        ("labels.sqlite", None, "missing or empty"),
        ("labels.sqlite", b"", "missing or empty"),
        ("labels.sqlite", b"not a database" * 99, "not a database"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_damaged_or_newer_file_gets_one_line_and_is_left_alone(run, name, content, cause, capsys):
    (run / name).unlink() if content is None else (run / name).write_bytes(content)
    before = contents(run)
    assert main(["labels", str(run)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    with pytest.raises(InputError, match=cause):
        Run.write(run, world="paper")
    assert contents(run) == before


def test_no_flipped_bit_changes_the_settings_and_an_edit_can_be_owned(run):
    whole = (path := run / "run.json").read_bytes()
    expected = run_file.read(run)
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with suppress(InputError):
            assert run_file.read(run) == expected
    edited = whole.replace(b'"pool": 60', b'"pool": 61').splitlines()
    path.write_bytes(b"".join(edited))
    with pytest.raises(InputError, match="delete that line"):
        Run.read(run)
    path.write_bytes(b"".join(line for line in edited if b"checksum" not in line))
    assert run_file.read(run)[1].pool == 61


def test_labels_without_their_description_are_not_taken_for_a_new_run(run):
    (run / "run.json").unlink()
    shutil.rmtree(run / "policy")
    with pytest.raises(InputError, match=r"has lost its run\.json") as refusal:
        Run.write(run)
    (run / "run.json").write_text(str(refusal.value).partition("reads ")[2])
    assert len(essence(run)) == 30


def test_what_a_kill_left_of_a_new_run_is_taken_over(tmp_path):
    for name in ("labels.sqlite", "run.json.partial", ".lock"):
        (tmp_path / name).touch()
    (tmp_path / "bags").mkdir()
    assert len(essence(teach_offline(tmp_path, labels=1))) == 1


def test_a_folder_of_other_things_is_not_made_a_run(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="holds thesis"):
        Run.write(tmp_path)
