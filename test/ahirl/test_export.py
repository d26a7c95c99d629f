import shutil

import pytest
import yaml
from PIL import Image
from support.commands import printed, refusal
from support.costmaps import hall_run
from support.lessons import teach_offline

from ahirl_core.map_files import load_mask, load_world
from ahirl_core.map_server import UNKNOWN, OccupancyMap


@pytest.mark.parametrize(("masked", "labels"), [(True, 10), (False, 25)])
def test_the_wet_floor_of_the_depot_is_learned_and_exported(data, tmp_path, masked, labels):
    depot, wet = data / "maps/depot/depot.yaml", data / "maps/depot/depot_wet.yaml"
    flags = {"world": depot, "robot": "wheeled", "floor": {"wet": str(wet)} if masked else {}}
    run = teach_offline(tmp_path / "run", labels=labels, avoid=wet, **flags)
    text = printed("export", run, "--out", tmp_path / "cost.yaml", "--planner", "smac")
    assert ("floor wet: " in text) == masked and "areas to avoid: " in text

    mask, source = OccupancyMap.read(tmp_path / "cost.yaml"), OccupancyMap.read(depot)
    assert (mask.resolution, mask.origin) == (source.resolution, source.origin)
    assert ((mask.values == UNKNOWN) == (source.values == UNKNOWN)).all()
    world = load_world(depot)
    is_wet, floor = load_mask(wet, world), ~world.walls
    assert mask.values.max() < 100
    assert mask.values[is_wet & floor].mean() > 20 + mask.values[~is_wet & floor].mean()


def test_it_says_what_a_mask_loses_and_writes_what_serves_it(tmp_path):
    run, out = hall_run(tmp_path), tmp_path / "out/lanes.yaml"
    source = OccupancyMap.read(tmp_path / "hall.yaml")
    source.values[55:65, 70:170] = UNKNOWN  # inside the shelf
    source.write(tmp_path / "hall.yaml")
    text = printed("export", run, "--out", out)
    assert "lanes: " in text and "A mask holds no direction" in text
    assert ((OccupancyMap.read(out).values == UNKNOWN) == (source.values == UNKNOWN)).all()

    nodes = yaml.safe_load(out.with_name("lanes_params.yaml").read_text())
    server, info = (nodes[f"ahirl_mask_{each}"]["ros__parameters"] for each in ("server", "info"))
    assert server["yaml_filename"] == str(out)
    assert info["mask_topic"] == server["topic_name"] == "/ahirl_mask"
    assert Image.open(out.with_name("lanes_picture.png")).width > 500


def test_clearance_is_left_out_unless_asked_for(taught, tmp_path):
    grid, out = tmp_path / "hall.txt", tmp_path / "cost.yaml"
    grid.write_text("......\n" * 5)
    arguments = "export", taught, "--world", grid, "--scale", 3, "--out", out
    printed(*arguments)
    assert OccupancyMap.read(out).values.tolist() == [[0] * 6] * 5
    printed(*arguments[:-4], "--scale", 1.5, "--out", out, "--clearance")
    values = OccupancyMap.read(out).values
    assert values[0, 3] > 10
    assert values[2, 3] == 0


@pytest.mark.parametrize("name", ["depot.yaml", "depot.yml"])
def test_never_overwrites_the_map(taught, data, tmp_path, name):
    folder = shutil.copytree(data / "maps/depot", tmp_path / "depot")
    line = refusal("export", taught, "--world", folder / "depot.yaml", "--out", folder / name)
    assert "is an input of this run" in line
