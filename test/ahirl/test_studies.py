import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from support.commands import printed, refusal
from support.lessons import teach_offline

from ahirl.studies import claims, comparing, paper
from ahirl.studies.catalogue import NAMES, STUDIES
from ahirl.studies.jobs import Teaching
from ahirl.studies.report import report_files, write_report
from ahirl.studies.running import key, run_group
from ahirl.studies.study import settings_of
from ahirl.studies.summary import Curves
from ahirl_core.errors import InputError
from ahirl_high_level.settings import Settings


def results_in(folder):
    return json.loads((folder / "results.json").read_text())


def test_the_paper_study_writes_its_report_and_resumes(tmp_path):
    arguments = "study", "paper", "--out", tmp_path, "--quick", "--seeds", 1, "--episodes", 4
    arguments += "--world", "paper-fixed"
    first = printed(*arguments)
    results = results_in(tmp_path)
    assert list(results) == ["dagger", "noise", "ensemble", "default", "straight", "hand-set"]
    assert results["default"]["success"] == results["hand-set"]["success"] == 1
    assert 0 == results["straight"]["labels"] < results["default"]["labels"] < 30
    assert results["dagger"]["labels"] > 70
    assert len(list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))) == 10
    for said in (first, (tmp_path / "report.html").read_text()):
        assert "In a quick run: On paper-fixed, default" in said
        assert "too few seeds" in said
        assert "claims are not judged" in said
        assert "within noise," not in said

    *kept, lost = sorted((tmp_path / "jobs").iterdir())
    times = [file.stat().st_mtime_ns for file in kept]
    lost.write_bytes(lost.read_bytes()[:9])
    assert printed(*arguments) == first
    assert [file.stat().st_mtime_ns for file in kept] == times


@pytest.mark.parametrize("name", NAMES)
def test_every_job_of_a_study_has_a_key_of_its_own(name):
    jobs = STUDIES[name].beside(start="random").with_no_clicks().jobs(seeds=2, episodes=10)
    assert len(set(map(key, jobs))) == len(jobs)


def test_sharing_the_warm_up_changes_no_result():
    job = paper.STUDY.methods["ensemble-fixed"].quick().but(marks=(10, 12), test_episodes=2)
    assert job.shared_start().marks == (10,)
    assert job.run()["curve"][-1] == job.but(marks=(12,)).run()["curve"][-1]


def test_a_worker_with_other_code_is_refused():
    with pytest.raises(InputError, match="code differs"):
        run_group({"another key": Teaching(marks=(1,))})


def test_a_method_that_cannot_run_is_refused_before_any_job(tmp_path):
    assert "unknown policy" in refusal("study", "paper", "--out", tmp_path / "a", "--policy", "x")
    assert not (tmp_path / "a").exists()


def made_up(method, success, labels):
    start = {"watched": 10, "labels": 50, "success": 0.1, "attempts": 90}
    return [
        {
            "method": method,
            "seed": seed,
            "starts": {"cornered": 0.1, "examples": []},
            "curve": [start, {"watched": 100, "labels": n, "success": rate, "attempts": 40}],
        }
        for seed, (rate, n) in enumerate(zip(success, labels, strict=True))
    ]


def test_claims_are_judged_by_the_measurements():
    base, labels = np.linspace(0.3, 0.5, 12), np.arange(900, 912)
    results = made_up("dagger", base, labels) + made_up("noise", base[::-1], labels - 50)
    results += made_up("ensemble", base + 0.1, labels)
    said = "\n".join(claims.findings(Curves.by_method(results)).sentences)
    assert "Does not hold: all three methods approach 60% success" in said
    assert "Holds: Multi Policy does better than Pure DAgger" in said
    assert "Undecided: Multi Policy saves expert cost" in said
    assert "Does not hold: Noise Based costs the expert more" in said
    two_seeds = Curves.by_method([each for each in results if each["seed"] < 2])
    assert ["too few seeds" in each for each in claims.findings(two_seeds).sentences] == [True]


def report_of(folder, **rates):
    methods = {name: Teaching(marks=()) for name in rates if name not in ("straight", "hand-set")}
    results = [r for name, each in rates.items() for r in made_up(name, each, [10] * len(each))]
    study = replace(comparing.STUDY, methods=methods).with_no_clicks()
    return write_report(study, results, report_files(folder))


@pytest.mark.parametrize(
    ("seeds", "verdict"), [(5, "too few seeds to test"), (6, "beyond noise, p = 0.031")]
)
def test_a_report_opens_with_its_winner(tmp_path, seeds, verdict):
    rates = {"poor": 0.175, "good": 0.9, "straight": 0.5, "hand-set": 1.0}
    said = report_of(tmp_path, **{name: [rate] * seeds for name, rate in rates.items()})
    assert said[0] == (
        f"On rooms, good does best, with 90.0% success from 10 labels; poor has 17.5% ({verdict}); "
        "with no clicks, hand-set has 100.0%."
    )
    assert f'</h1>\n<p class="result">{said[0]}' in (tmp_path / "report.html").read_text()


def test_a_report_fits_a_phone(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    names = "default+random+always+pool5@warehouse+wheeled", "other", "straight", "hand-set"
    report_of(tmp_path, **dict.fromkeys(names, (0.1, 0.9)))
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.goto((tmp_path / "report.html").as_uri())
        page.click("summary")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        plots = [each.bounding_box()["width"] for each in page.locator(".plots img").all()]
        assert len(plots) == 3
        assert min(plots) > 340  # each has a line of its own, at about the size that it was drawn


def test_a_name_stays_text_in_the_report(tmp_path):
    report_of(tmp_path, **dict.fromkeys(("default@<script>$x^$", "straight", "hand-set"), (0.5,)))
    assert "<script>" not in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("name", ["paper", "clicks", "vision", "lidar", "baselines"])
def test_every_table_has_the_rows_that_need_no_clicks(name):
    study = STUDIES[name].with_no_clicks()
    for methods in study.tables().values():
        jobs = [study.methods[each] for each in methods]
        assert {getattr(job, "steering", "") for job in jobs} >= {"", "straight", "hand-set"}
        assert len({settings.world for settings in map(settings_of, jobs) if settings}) == 1


def test_a_study_moves_to_another_world_or_says_why_not(tmp_path):
    moved = STUDIES["clicks"].on("labyrinth").with_no_clicks()
    assert list(moved.tables()) == ["labyrinth"]
    assert "paper" not in moved.methods  # it would only repeat the first method
    start = "study", "--out", tmp_path / "a"
    assert "not a file" in refusal(*start, "clicks", "--world", "nowhere")
    assert "takes no --world" in refusal(*start, "baselines", "--world", "rooms")
    assert "unknown method 'x'" in refusal(*start, "clicks", "--only", "x")
    assert not (tmp_path / "a").exists()


def test_runs_are_named_by_their_method():
    for name, settings in paper.METHODS.items():
        assert comparing.method_of(settings.changed(world="paper-fixed", seed=3)) == f"{name}-fixed"
    assert comparing.method_of(Settings(start="regret", pool=5)) == "default+regret+pool5@rooms"


def test_compare_groups_runs_by_method(taught, tmp_path):
    others = [
        teach_offline(tmp_path / f"run{seed}", labels=labels, seed=seed, start=start)
        for seed, labels, start in ((1, 10, "ensemble"), (2, 0, "random"))
    ]
    printed("compare", taught, *others, "--out", tmp_path / "out", "--episodes", 8)
    results = results_in(tmp_path / "out")
    assert {name: (each["seeds"], each["labels"]) for name, each in results.items()} == {
        "default@rooms": (2, 20),
        "default+random@rooms": (1, 0),
        "straight": (3, 0),
        "hand-set": (3, 0),
    }
    assert results["default@rooms"]["success"] == 1 > results["default+random@rooms"]["success"]
    copy = shutil.copytree(taught, tmp_path / "copy")
    assert "is a copy" in refusal("compare", taught, copy, "--out", tmp_path / "out")
