import shutil

import numpy as np
import pytest
from support.commands import printed, refusal

from ahirl import Teacher
from ahirl.evaluation import Evaluation
from ahirl_core.map_files import load_mask
from ahirl_core.map_server import OccupancyMap


@pytest.mark.parametrize(("masked", "labels"), [(True, 20), (False, 60)])
def test_the_wet_floor_of_the_depot_is_learned_and_exported(
    controller, data, tmp_path, masked, labels
):
    depot, wet = data / "maps/depot/depot.yaml", data / "maps/depot/depot_wet.yaml"
    floor = {"wet": str(wet)} if masked else {}
    flags = {"world": depot, "floor": floor, "avoid": wet, "labels": labels}
    with Teacher(tmp_path / "run", **flags) as teacher:
        policy = teacher.teach()

    world = teacher.worlds.fixed
    is_wet = load_mask(wet, world).ravel()
    walks = Evaluation(worlds=teacher.worlds, controller=controller, episodes=60).walks(policy)
    wetted = [is_wet[world.cells(each.path)] for each in walks]
    assert np.mean([each.sum() > 10 for each in wetted if not (each[0] or each[-1])]) < 0.05

    text = printed("export", tmp_path / "run", "--out", tmp_path / "cost.yaml")
    assert ("floor wet: " in text) == masked
    mask, source = OccupancyMap.read(tmp_path / "cost.yaml"), OccupancyMap.read(depot)
    assert (mask.values.shape, mask.resolution, mask.origin) == (
        source.values.shape,
        0.05,
        source.origin,
    )
    values = mask.at(world.centres(np.arange(world.walls.size)))
    assert values.max() < 100
    assert values[is_wet].mean() > 40
    assert values[~is_wet & (values >= 0)].mean() < (0.5 if masked else 6)
    assert policy.spot_maps.keys() == {world.layout_id}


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
