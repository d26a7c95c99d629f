import math

import numpy as np
import pytest
import yaml
from PIL import Image

from ahirl_core.errors import InputError
from ahirl_core.map_files import load_mask, load_world
from ahirl_core.map_server import OccupancyMap
from ahirl_core.worlds import Worlds


def save_map(folder, pixels, name="map", suffix=".pgm", **fields):
    Image.fromarray(np.array(pixels, np.uint8)).save(folder / f"{name}{suffix}")
    usual = {"resolution": 0.25, "origin": [0, 0, 0], "negate": 0, "image": f"{name}{suffix}"}
    description = usual | {"occupied_thresh": 0.65, "free_thresh": 0.196} | fields
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(description))
    return folder / f"{name}.yaml"


@pytest.mark.parametrize("suffix", [".pgm", ".png"])
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [100, 100, -1, -1, 0]),
        ({"free_thresh": 0.25, "mode": "scale"}, [100, 100, 62, 0, 0]),
        ({"negate": 1}, [0, -1, -1, 100, 100]),
        ({"mode": "Scale"}, [100, 100, 67, 0, 0]),
        ({"mode": "raw", "negate": True}, [0, 60, -1, -1, -1]),
    ],
)
def test_greys_become_what_map_server_publishes(tmp_path, suffix, fields, expected):
    path = save_map(tmp_path, [[0, 60, 128, 205, 254]], suffix=suffix, **fields)
    assert OccupancyMap.read(path).values.tolist() == [expected]


def test_unmapped_grey_is_never_floor_and_that_is_said_once(tmp_path, capsys):
    path = save_map(tmp_path, [[0, 205, 206, 254]], "slam", free_thresh=0.25)
    for _ in range(2):
        assert OccupancyMap.read(path).values.tolist() == [[100, -1, 0, 0]]
    assert capsys.readouterr().err.count("grey 205 is taken as unmapped") == 1
    all_grey = save_map(tmp_path, [[0, 205]], free_thresh=0.25)
    assert OccupancyMap.read(all_grey).values.tolist() == [[100, 0]]


def test_a_masks_grey_is_unmarked_and_gets_no_warning(tmp_path, capsys):
    world = load_world(save_map(tmp_path, [[254] * 4], "plain"))
    mask = save_map(tmp_path, [[0, 205, 206, 254]], "grey_mask", free_thresh=0.25)
    covered = load_mask(mask, world)
    assert covered[:, 0].all() and covered.mean() == 0.25
    assert not capsys.readouterr().err


def test_transparent_pixels_are_unknown_and_so_walls(tmp_path):
    path = save_map(tmp_path, [[[255, 255, 255, 255], [255, 255, 255, 0]]], suffix=".png")
    assert load_world(path).walls.tolist() == [[False, True]]


def test_the_top_row_is_farthest_along_y_and_yaw_turns_about_the_origin(tmp_path):
    path = save_map(tmp_path, [[0, 255], [255, 255]], resolution=1, origin=[10, 20, math.pi / 2])
    world = load_world(path)
    walls = [world.is_wall(point) for point in [(8.5, 20.5), (9.5, 20.5), (8.5, 21.5), (9.5, 21.5)]]
    assert walls == [True, False, False, False]
    assert load_world(path, scale=2).is_wall((17, 41))
    assert not load_world(path, scale=2).is_wall((19, 41))


def test_a_written_map_reads_back_the_same(tmp_path):
    values = np.arange(-1, 101, dtype=np.int8).reshape(6, 17)
    OccupancyMap(values, 0.05, (1.0, -2.0, 0.5)).write(tmp_path / "out.yaml")
    read = OccupancyMap.read(tmp_path / "out.yaml")
    assert (read.values.tolist(), read.resolution, read.origin) == (
        values.tolist(),
        0.05,
        (1, -2, 0.5),
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"image": "gone.pgm"}, "gone.pgm: No such file"),
        ({"resolution": math.nan}, "resolution: Input should be a valid number"),
        ({"origin": [0, math.inf, 0]}, "origin.1: Input should be a valid number"),
        ({"origin": [0, 0]}, "origin.2"),
        ({"mode": "fancy"}, "mode"),
        ({"resolution": 1000}, "past the limit"),
        ({}, "no room for the ant"),
    ],
)
def test_a_bad_map_gets_one_line_with_the_cause(tmp_path, fields, cause):
    with pytest.raises(InputError, match=cause) as raised:
        Worlds(str(save_map(tmp_path, np.full((8, 8), 255), **fields)))
    assert "\n" not in str(raised.value)


GRID = "####\n#.w \n#  #\n"


@pytest.mark.parametrize(
    "text",
    [GRID, GRID.replace("\n", "\r\n"), "\ufeff" + GRID, f"\n{GRID}\n\n", GRID.replace("w ", "w")],
)
def test_a_text_grid_is_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "maze.txt").write_bytes(text.encode())
    world = load_world(tmp_path / "maze.txt")
    assert world.walls[::4, ::4].astype(int).tolist() == [[1, 0, 0, 1], [1, 0, 0, 0], [1, 1, 1, 1]]
    assert world.floor_names == ("w",)
    assert np.argwhere(world.floors[::4, ::4]).tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"##\n#\t#", "line 2, column 2"), (b"", "empty"), (GRID.encode("utf-16"), "not UTF-8")],
)
def test_a_bad_text_grid_is_refused(tmp_path, content, cause):
    (tmp_path / "maze.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_world(tmp_path / "maze.txt")


def test_a_mask_has_its_own_resolution_and_origin(tmp_path):
    path = save_map(tmp_path, np.full((40, 40), 255))
    mask = save_map(tmp_path, [[0, 255]], "wet", resolution=2, origin=[3, 4, 0])
    world = load_world(path, floors={"wet": str(mask)})
    wet = world.centres(np.flatnonzero(world.floors))
    assert (wet.min(axis=0).tolist(), wet.max(axis=0).tolist()) == ([3.125, 4.125], [4.875, 5.875])
    elsewhere = save_map(tmp_path, [[0]], "far", origin=[99, 99, 0])
    with pytest.raises(InputError, match="covers none"):
        load_world(path, floors={"wet": str(elsewhere)})


def test_a_small_robots_map_needs_a_scale(data):
    path = str(data / "maps/tb3_sandbox/tb3_sandbox.yaml")
    with pytest.raises(InputError, match="--scale"):
        Worlds(path)
    task = Worlds(path, scale=4).task(0, 0, "test")
    assert task.world.clearance_at(task.goal) > 0.99
