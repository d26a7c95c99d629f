import shutil

import numpy as np
import pytest
from PIL import Image
from support.bags import RELEASED

from ahirl.options import Teach
from ahirl_high_level.run import Run


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copytree(RELEASED / "maps", tmp_path / "project" / "maps")
    monkeypatch.chdir(tmp_path / "project")
    Run.write("runs/a", world="maps/hall.yaml", scale=2, floor=["wet=maps/wet.yaml"]).close()
    return tmp_path / "project"


def resumed(folder, **given):
    Run.write(folder, **given).close()
    with Run.read(folder) as run:
        return run.settings


def redraw(project, change, origin="[-2.0, 1.0, 0.0]"):
    pixels = change(np.array(Image.open(project / "maps/hall.png")))
    Image.fromarray(pixels).save(project / "new.png")
    text = (project / "maps/hall.yaml").read_text().replace("hall.png", "new.png")
    (project / "new.yaml").write_text(text.replace("[-2.0, 1.0, 0.0]", origin))
    return "new.yaml"


def with_a_pallet(pixels):
    pixels[20:26, 20:26] = 0
    return pixels


def link(project):
    (project / "link.yaml").symlink_to(project / "maps/hall.yaml")
    return "link.yaml"


@pytest.mark.parametrize(
    "name",
    [
        lambda _: "runs/../maps/hall.yaml",
        link,
        lambda project: str(shutil.copytree(project / "maps", project / "copy") / "hall.yaml"),
        lambda project: str((project / "maps").rename(project / "moved") / "hall.yaml"),
        lambda project: redraw(project, with_a_pallet),
        lambda project: redraw(project, lambda pixels: pixels[:, 13:], "[-0.7, 1.0, 0.0]"),
        lambda project: redraw(project, lambda pixels: np.hstack([pixels, pixels])),
    ],
    ids=["dots", "link", "copied", "moved", "changed", "cropped", "extended"],
)
def test_the_same_building_by_another_name_keeps_its_scale_and_masks(project, name, capsys):
    settings = resumed("runs/a", world=name(project))
    assert (settings.scale, settings.worlds().fixed.floor_names) == (2, ("wet",))
    assert not capsys.readouterr().err


@pytest.mark.parametrize("generated", [False, True])
def test_another_world_says_once_what_it_drops(project, generated, capsys):
    other = "rooms" if generated else redraw(project, lambda pixels: pixels.T.copy())
    settings = resumed("runs/a", world=other)
    assert (settings.scale, settings.floor) == (1, {})
    (line,) = capsys.readouterr().err.splitlines()
    assert f"left out: --scale 2 --floor wet={project}/maps/wet.yaml" in line


def test_masks_add_up_and_go_only_by_name(project):
    assert list(resumed("runs/a", floor=["oil=maps/wet.yaml"]).floor) == ["wet", "oil"]
    assert list(resumed("runs/a", floor=["wet=none"]).floor) == ["oil"]
    (project / "p.yaml").write_text("/**:\n  ros__parameters:\n    floor: a=a.yaml")
    assert list(Teach.gather({"floor": ["b=b.yaml"]}, "p.yaml").floor) == ["a", "b"]


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_project_that_is_moved_or_copied_whole_uses_its_own_maps(project, carry, monkeypatch):
    monkeypatch.chdir(project.parent)
    carry(project, new := project.parent / "elsewhere" / "deeper")
    with Run.read(new / "runs/a") as run:
        assert {file.parent for file in run.settings.files()} == {new / "maps"}
        assert run.worlds().fixed.floor_names == ("wet",)


def test_a_run_that_is_moved_alone_keeps_its_maps(project):
    settings = resumed(shutil.move(project / "runs/a", project.parent / "alone"))
    assert settings.world == str(project / "maps/hall.yaml")
