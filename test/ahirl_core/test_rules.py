import json
import math

import numpy as np
import pytest

from ahirl_core.errors import InputError
from ahirl_core.lanes import read_lanes
from ahirl_core.map_server import OccupancyMap
from ahirl_core.rules import SiteRules
from ahirl_core.sites import site, turned
from ahirl_core.world import World
from ahirl_core.worlds import Worlds

CORRIDOR = World.from_grid(np.zeros((4, 30)))
ONE_WAY, TWO_WAY = [[(2, 1), (12, 1)]], [[(15, 1), (25, 1)], [(25, 1), (15, 1)]]
RULES = SiteRules(
    OccupancyMap(np.full((1, 1), 100), 2.0, (27, 0, 0)), np.array(ONE_WAY + TWO_WAY, float)
)


def judge(rules, point, degrees):
    verdict = rules.judge(CORRIDOR, np.array([point], float), np.radians([[degrees]]))
    return verdict.factor.item(), verdict.broken.item()


@pytest.mark.parametrize(
    ("point", "degrees", "expected"),
    [
        ((5, 1.7), 44, (1, False)),
        ((5, 1.7), 46, (2, False)),
        ((5, 1.7), 119, (2, False)),
        ((5, 1.7), 121, (8, True)),
        ((5, 1.8), 180, (2, False)),
        ((20, 1), 180, (1, False)),
        ((28, 1), 0, (20, True)),
    ],
)
def test_each_rule_has_its_factor(point, degrees, expected):
    assert judge(RULES, point, degrees) == expected


def test_a_side_is_kept_in_corridors_only():
    right, left = SiteRules(keep="right"), SiteRules(keep="left")
    assert [judge(right, (9, y), 0) for y in (1, 3)] == [(1, False), (3, False)]
    assert judge(right, (9, 1), 180) == judge(left, (9, 1), 0) == (3, False)
    assert judge(right, (9, 3), 90) == (1, False)


def test_nav2s_graph_is_read(data):
    lanes = read_lanes(data / "maps/warehouse/warehouse_graph.geojson")
    assert (len(lanes), SiteRules(lanes=lanes).one_way.sum()) == (172, 36)


def test_a_graph_reads_alike_in_any_encoding_and_a_wrong_one_names_the_cause(tmp_path):
    points = [
        {"properties": {"id": n}, "geometry": {"type": "Point", "coordinates": [n, 1]}}
        for n in (1, 2)
    ]
    edge = {"properties": {"startid": 1, "endid": 2}, "geometry": {"type": "MultiLineString"}}
    path = tmp_path / "graph.geojson"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_text(json.dumps({"features": [*points, edge]}), encoding)
        assert read_lanes(path).tolist() == [[[1, 1], [2, 1]]]
    for features, cause in ((points, "no edges"), ([points[0], edge], "names the point 2")):
        path.write_text(json.dumps({"features": features}))
        with pytest.raises(InputError, match=cause):
            read_lanes(path)


def test_each_site_is_its_own_building_with_rules_of_each_kind():
    assert len({site(seed)[0].id for seed in range(6)}) == 6
    for seed in range(6):
        rules = Worlds("site", layout_seed=seed).rules()
        assert rules.avoid.values.any()
        assert rules.keep
        assert 0 < rules.one_way.sum() < len(rules.lanes)


def test_a_turned_site_has_the_same_rules():
    (world, rules), rng, angle = site(100), np.random.default_rng(0), 0.5
    points, headings = rng.uniform(1, 22, (2000, 2)), rng.uniform(0, math.tau, (2000, 1))
    other, its_rules = turned(world, rules, angle)
    moved = (points @ (1, 1j) * np.exp(1j * angle))[:, None].view(float)
    before = rules.judge(world, points, headings).factor
    assert (before == its_rules.judge(other, moved, headings + angle).factor).mean() > 0.98
