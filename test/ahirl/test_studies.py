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
from ahirl.studies.summary import Curves
from ahirl_core.errors import InputError
from ahirl_high_level.settings import Settings


def results_in(folder):
    return json.loads((folder / "results.json").read_text())


def test_the_paper_study_writes_its_report_and_resumes(tmp_path):
    arguments = "study", "paper", "--out", tmp_path, "--quick", "--seeds", 1, "--episodes", 4
    first = printed(*arguments)
    results, methods = results_in(tmp_path), ["dagger", "noise", "ensemble", "default"]
    assert list(results) == methods + [f"{name}-fixed" for name in methods]
    assert results["default"]["success"] == 1
    assert results["default"]["labels"] < 30 < 70 < results["dagger"]["labels"]
    assert len(list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))) == 16
    assert (tmp_path / "report.html").read_text().count("data:image/png") == 2
    assert "Multi Policy does better than Pure DAgger is within noise" in first

    *kept, lost = sorted((tmp_path / "jobs").iterdir())
    times = [file.stat().st_mtime_ns for file in kept]
    lost.unlink()
    assert printed(*arguments) == first
    assert [file.stat().st_mtime_ns for file in kept] == times


@pytest.mark.parametrize("name", NAMES)
def test_every_job_of_a_study_has_a_key_of_its_own(name):
    jobs = STUDIES[name].beside(start="random").jobs(seeds=2, episodes=10, quick=False)
    assert len(set(map(key, jobs))) == len(jobs)


def test_sharing_the_warm_up_changes_no_result():
    job = paper.STUDY.methods["ensemble-fixed"].quick().but(marks=(10, 12), test_episodes=2)
    assert job.trunk().marks == (10,)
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
    said = "\n".join(
        claims.findings(
            Curves.by_method(results + made_up("ensemble", base + 0.1, labels))
        ).sentences
    )
    assert "approach 60% success does not hold" in said
    assert "Multi Policy does better than Pure DAgger holds" in said
    assert "Multi Policy saves expert cost is within noise" in said
    assert "Noise Based costs the expert more does not hold" in said
    assert "noise differs from dagger by +0.0 points of success, which is within noise" in said


def test_a_name_stays_text_in_the_report(tmp_path):
    name = "default@<script>$x^$"
    study = replace(comparing.STUDY, methods={})
    write_report(study, made_up(name, [0.5], [10]), report_files(tmp_path))
    assert "<script>" not in (tmp_path / "report.html").read_text()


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
    }
    assert results["default@rooms"]["success"] == 1 > results["default+random@rooms"]["success"]
    copy = shutil.copytree(taught, tmp_path / "copy")
    assert "is a copy" in refusal("compare", taught, copy, "--out", tmp_path / "out")
