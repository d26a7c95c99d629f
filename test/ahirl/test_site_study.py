import numpy as np
import pytest
from support.commands import refusal

from ahirl.studies import active, sites
from ahirl.studies.site_jobs import Site, SiteSetup, SiteTeaching
from ahirl.studies.summary import Curves
from ahirl_core.map_server import OccupancyMap
from ahirl_high_level.settings import Settings


@pytest.fixture(scope="module")
def wet(tmp_path_factory):
    """A mask over 2 x 2 m in the hall's open part."""
    values = np.zeros((12, 13), np.int8)
    values[7:9, 3:5] = 100
    OccupancyMap(values, 1.0, (0.0, 0.0, 0.0)).write(
        path := tmp_path_factory.mktemp("m") / "a.yaml"
    )
    return str(path)


def curves_of(marks, **metrics):
    points = [dict(zip(metrics, each, strict=True)) for each in zip(*metrics.values(), strict=True)]
    curve = [point | {"labels": n, "watched": n} for n, point in zip(marks, points, strict=True)]
    return Curves([{"seed": 0, "curve": curve}])


def test_each_table_has_its_own_untaught_rows_and_its_methods_share_their_marks():
    for study in (sites.STUDY, active.STUDY.with_no_clicks(), sites.STUDY.only(["moved"])):
        for names in study.tables().values():
            jobs = [study.methods[name] for name in names]
            assert [job.steering for job in jobs[-2:]] == ["straight", "hand-set"]
            assert len({job.marks for job in jobs[:-2]}) == 1
            assert len({getattr(job, "site", None) for job in jobs}) == 1


def test_an_area_moves_clear_of_its_old_place_and_teaching_goes_on_there(hall, wet):
    site, settings = Site(avoid=wet, moved_after=3), Settings(world=hall, robot="wheeled", pool=10)
    job = SiteTeaching(marks=(0, 2), settings=settings, site=site, test_episodes=12)
    setup = SiteSetup(job, settings, site)
    cells = setup.worlds.fixed.coarse
    places = cells.centres(np.arange(cells.walls.size))
    old, new = setup.earlier_rules.avoided(places), setup.rules.avoided(places)
    assert old.sum() == new.sum() == 64 and not (old & new).any()
    best = setup.score(setup.evaluation.best_routes)
    assert best == pytest.approx({"routes": 12, "clean": 1, "excess_cost": 0, "reused": 1})
    assert [point["labels"] for point in job.run()["curve"]] == [0, 2]


def test_the_side_is_tested_in_a_building_that_was_not_taught(hall, wet):
    job, settings = SiteTeaching(marks=()), Settings(world=hall, robot="wheeled")
    setup = SiteSetup(job, settings, Site(avoid=wet, only_side=True, elsewhere=True))
    assert setup.evaluation.world.id != setup.worlds.fixed.id
    assert (setup.rules.keep, setup.rules.avoid) == ("right", None)


def test_a_map_needs_rules_and_keeps_the_methods_that_they_allow(hall, tmp_path):
    start = "study", "--out", tmp_path / "out"
    assert "no rules to learn" in refusal(*start, "sites", "--world", hall)
    assert "needs one building" in refusal(*start, "sites", "--world", "rooms")
    assert "are for `ahirl study sites`" in refusal(*start, "active", "--keep", "left")
    study = sites.with_rules(sites.STUDY.on(hall), avoid="", lanes="", keep="left")
    assert study.methods["side"].site.keep == "left" and "moved" not in study.methods


def test_findings_say_what_was_reached_and_what_was_not():
    ours = curves_of((20, 60), excess_cost=(0.3, 0.1), clean=(0.96, 0.9))
    theirs = curves_of((20, 160), excess_cost=(0.9, 0.3), clean=(0.5, 0.9))
    said = "\n".join(sites.STUDY.findings({"default": ours, "random-tasks": theirs}).sentences)
    assert "90.0% clean routes (first at 95% by 20 labels)" in said
    assert "10.0% excess cost (first at 20% near 40 labels)" in said
    assert "30.0% excess cost (short of 20%)" in said and "need under 25% of the labels" in said

    untaught = curves_of((0,), excess_cost=(0.8,))
    said = active.STUDY.findings(
        {"default": ours, "dagger": theirs, "hand-set": untaught}
    ).sentences
    assert "default needs under 38% of plain DAgger's labels." in said
    assert "(dagger) has 10.0 points more" in said[-1]
