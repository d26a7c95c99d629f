import shutil
from pathlib import Path

import pytest
from support.disks import full_disk

from ahirl_core.errors import InputError
from ahirl_core.outputs import Outputs
from ahirl_core.progress import progress_bar


def write(folder, text, **options):
    with Outputs(folder / "a.yaml", folder / "a.pgm", **options).staged() as path:
        path.write_text(text[:3])
        path.with_suffix(".pgm").write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.suffix}


def test_its_own_outputs_are_replaced_even_in_a_copy_of_their_folder(tmp_path):
    write(tmp_path / "new" / "here", "old")
    write(moved := shutil.copytree(tmp_path / "new" / "here", tmp_path / "there"), "new")
    assert contents(moved) == {"a.yaml": "new", "a.pgm": "new"}


@pytest.mark.parametrize("edited", [False, True])
def test_a_users_file_is_replaced_only_by_force(tmp_path, edited):
    if edited:
        write(tmp_path, "old")
    (tmp_path / "a.pgm").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"a\.pgm exists.*--force"):
        write(tmp_path, "new")
    with pytest.raises(InputError, match="--force"), Outputs(tmp_path / "b").staged() as path:
        path.with_name("a.pgm").write_text("never named")
    assert contents(tmp_path) == before
    write(tmp_path, "new", force=True)
    assert contents(tmp_path) == {"a.yaml": "new", "a.pgm": "new"}


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_replaced_under_any_name(tmp_path, link):
    write(tmp_path, "old")
    link(tmp_path / "link", tmp_path / "a.pgm")
    with pytest.raises(InputError, match="is an input"):
        write(tmp_path, "new", force=True, inputs=[tmp_path / "gone", tmp_path / "link"])


def test_a_write_that_fails_leaves_all_as_it_was(tmp_path):
    write(tmp_path, "old")
    names = sorted(tmp_path.iterdir())
    with full_disk(1000), pytest.raises(InputError, match="too large; nothing was written"):
        write(tmp_path, "new" * 1000)
    assert contents(tmp_path) == {"a.yaml": "old", "a.pgm": "old"}
    assert sorted(tmp_path.iterdir()) == names


def test_a_path_that_cannot_be_a_file_is_refused_before_any_work(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "file" / "under"):
        with pytest.raises(InputError, match="a folder"):
            Outputs(path, force=True)


def test_no_progress_bar_goes_to_a_pipe(capsys):
    assert list(progress_bar(range(3), "counting")) == [0, 1, 2]
    assert capsys.readouterr().err == ""
