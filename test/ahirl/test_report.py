import re
import shutil

import pytest
from support.commands import printed, refusal
from support.lessons import teach_offline

from ahirl import Teacher
from ahirl.reports import contents
from ahirl_core.tasks import Task


@pytest.fixture(autouse=True)
def few_tasks(monkeypatch):
    monkeypatch.setattr(contents, "TASKS", 8)


@pytest.fixture(scope="module")
def run(hall, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "<i>hall"
    with Teacher(folder, world=hall, robot="wheeled", participant="<script>Ann") as teacher:
        world = teacher.request().world
        for start, goal in (((2.0, 3.5), (11.0, 3.5)), ((11.0, 3.5), (2.0, 3.5))):
            teacher.dagger._set_up(Task.between(world, (*start, 0.0), goal, teacher.worlds.robot))
            teacher.request()
            teacher.click((6.5, 7.0))
            teacher.request()
            teacher.accept()
    return folder


def test_a_report_opens_with_its_result_and_keeps_names_as_text(run, tmp_path):
    said = printed("report", run, "--out", tmp_path / "a.html", "--picture", tmp_path / "a.png")
    headline, page = said.splitlines()[0], (tmp_path / "a.html").read_text()
    assert re.fullmatch(
        r"From 4 labels, the robot has learned 1 area to avoid.*; \d of 8 .*", headline
    )
    assert f'</h1>\n<p class="result">{headline}' in page
    assert "<script>" not in page and "<i>hall" not in page
    assert "&lt;script&gt;Ann, as python</b>: 2 clicks, 2 accepts" in page
    assert page.count("data:image/png") == 4 and (tmp_path / "a.png").stat().st_size

    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        phone = browser.new_page(viewport={"width": 390, "height": 800})
        phone.goto((tmp_path / "a.html").as_uri())
        assert phone.evaluate("document.documentElement.scrollWidth") == 390


def test_a_run_on_mazes_is_reported_by_what_it_reaches(taught, tmp_path):
    said = printed("report", taught, "--out", tmp_path / "a.html")
    reached = re.match(r"After 30 labels, the ant reaches (\d) of 8 .* against (\d) untaught", said)
    assert int(reached[1]) > int(reached[2])
    assert "the scripted operator" in (tmp_path / "a.html").read_text()


def test_an_untaught_run_says_so_and_a_users_file_is_kept(hall, tmp_path):
    run = teach_offline(tmp_path / "run", labels=0, world=hall)
    assert "Nothing has been taught" in printed("report", run)
    assert "Nobody yet" in (run / "report.html").read_text()
    (tmp_path / "mine.html").write_text("mine")
    assert "--force" in refusal("report", run, "--out", tmp_path / "mine.html")
    assert "name an .html file" in refusal("report", run, "--out", hall)
