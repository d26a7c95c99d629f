"""The page, in real Chromium."""

import shutil
from urllib.parse import urlparse

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from support.bags import released_bag
from support.browser import Tab
from support.desk import AISLE, Desk
from support.lessons import stored_labels
from support.processes import PATIENCE, wait_until
from support.warehouse import WAREHOUSE, teach_the_warehouse
from support.watching import AISLES, BLOCK, EAST, UPPER, WEST, Run, address_of, middle_of

from ahirl_core.ros import topics
from ahirl_high_level.learned import Learned
from ahirl_high_level.ros.learned import to_learned
from ahirl_msgs import msg
from ahirl_operator import drawing

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")

LAPTOP, PHONE = {"width": 1100, "height": 700}, {"width": 390, "height": 780}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def open_tab(browser):
    tabs = []

    def open_tab(stack, run, viewport=LAPTOP):
        page = browser.new_page(viewport=viewport, has_touch=viewport is PHONE)
        page.set_default_timeout(PATIENCE * 1000)
        tabs.append((Tab(page, address := address_of(stack), run), address))
        return tabs[-1][0]

    yield open_tab
    for tab, address in tabs:
        tab.page.close()
        assert not tab.errors
        assert all(url.startswith((address, "data:")) for url in tab.fetched)


def test_a_person_teaches_the_ant_with_a_mouse(processes, probe, open_tab, tmp_path):
    teach = "teach", "run", "--ask", "always", "--speed", 10, "--port"
    stack, run = processes.ahirl(*teach, 0), Run(probe)
    tab = open_tab(stack, run)
    page = tab.page

    def next_request(labels):
        request = run.request()
        tab.reads(f"{labels} click")
        tab.shows(drawing.PROPOSAL, request.proposal, radius=10)
        return request

    request = next_request(0)
    tab.click((8.5, 0.5))
    tab.reads("is in a wall")
    page.mouse.dblclick(*tab.at(spot := run.spot(request.position, avoid=[request.proposal])))
    label = run.label(1)
    assert (label.kind, label.tick, label.operator_name) == ("asked", request.tick, "web")
    assert label.point == pytest.approx(spot, abs=0.1)

    request = next_request(1)
    tab.drag(request.proposal, spot := run.spot(request.position, avoid=[request.proposal]))
    assert run.label(2).point == pytest.approx(spot, abs=0.1)

    # The request ends between the press and the release, and the next one opens.
    request = next_request(2)
    page.mouse.move(*tab.at(run.spot(request.position, avoid=[request.proposal], distance=3)))
    page.mouse.down()
    probe.publish(topics.CLICK, msg.Click(id="other", tick=request.tick, kind="accepted"))
    run.label(3)
    request = next_request(3)
    page.mouse.up()
    tab.reads("too late")
    tab.click(request.proposal)
    assert (run.label(4).kind, run.label(4).tick) == ("accepted", request.tick)

    # Keys work after any other control, and however quickly they come.
    next_request(4)
    assert not page.locator("select").count()  # a click that closes a dropdown would be a label
    tab.button("uncertainty").click()
    probe.wait(lambda: probe.node.count_subscribers(topics.UNCERTAINTY.name))
    page.get_by_text("would ask").wait_for()
    page.keyboard.type("uuur")
    run.label(8)
    request = next_request(2)

    tab.button("sets the goal").click()
    tab.click(goal := run.spot(request.position, distance=2))
    probe.wait(lambda: np.allclose(run.episodes[-1].goal, goal, atol=0.1))
    tab.button("moves the ant").click()
    tab.click((8.5, 0.5))
    tab.reads("refused")
    tab.click(start := run.spot(goal, distance=2))
    probe.wait(lambda: np.allclose(run.episodes[-1].start[:2], start, atol=0.1))

    probe.publish(topics.COST, OccupancyGrid(data=[1, 2, 3]))
    wait_until(lambda: "refused a message on cost" in stack.output)
    probe.publish(topics.NOTICE, msg.Notice(text="<b>bold</b>"))
    tab.reads("<b>bold</b>")

    fitted = tab.scale
    tab.drag((8.5, 0.5), (12, 6))
    page.mouse.wheel(0, -300)
    wait_until(lambda: tab.scale > 1.5 * fitted, "a zoom")
    tab.button("Reset view").click()
    assert tab.scale == pytest.approx(fitted, rel=0.02)
    tab.shows(drawing.GOAL, goal, radius=20)

    stack.interrupt()
    tab.reads("The run has stopped")
    tab.reads("Every label is saved in")
    assert tab.button("Accept").is_disabled()
    stack = processes.ahirl(*teach, urlparse(page.url).port)
    tab.reads("Your turn")
    tab.button("Finish").click()
    stack.finish()
    tab.reads("ahirl drive")
    assert len(stored_labels(tmp_path / "run")) == 2


def test_routes_are_taught_with_a_mouse_and_with_fingers(processes, probe, open_tab, tmp_path):
    (tmp_path / "map.txt").write_text(AISLES)
    world = "--world", "map.txt", "--robot", "wheeled"
    stack, run = processes.ahirl("teach", "run", *world, "--port", 0, "--speed", 0.5), Run(probe)
    tab, phone = open_tab(stack, run), open_tab(stack, run, PHONE)

    def shown(start, goal, labels):
        route = run.route(start, goal, labels)
        for each in (tab, phone):
            each.reads(f"{labels} label")
            each.reads("Your turn")
            each.shows(drawing.POLICY, middle_of(route), radius=12)
            each.shows(drawing.GOAL, goal)
        return middle_of(route)

    # Routes are tried and watched, and nothing is stored.
    start, goal = (request := run.request()).position, request.goal
    shown(start, goal, 0)
    tab.drag(goal, UPPER)
    shown(start, UPPER, 0)
    phone.touch([start, BLOCK, EAST])
    shown(EAST, UPPER, 0)
    tab.button("sets the goal").click()
    tab.click(WEST)
    shown(EAST, WEST, 0)
    tab.page.keyboard.press("x")
    shown(WEST, EAST, 0)
    tab.button("Watch it drive").click()
    tab.reads("nothing is stored")
    tab.button("Stop driving").click()
    middle = shown(WEST, EAST, 0)

    # The route follows the pointer. A drag can be given up, and fingers may move the camera.
    tab.hold(middle, UPPER)
    tab.shows(drawing.POLICY, (7, 7.5), radius=50)
    tab.page.keyboard.press("Escape")
    tab.page.mouse.up()
    fitted = phone.scale
    phone.touch([middle, (9, 2), (6, 2)], [(11, 2), (12, 2), (15, 2)])
    assert phone.scale > 1.5 * fitted
    phone.button("Reset view").tap()
    tab.drag(shown(WEST, EAST, 0), BLOCK)
    tab.reads("refused")
    assert not run.labels

    tab.drag(middle, UPPER)
    assert run.label(1).point == pytest.approx(UPPER, abs=0.1)
    phone.touch([shown(WEST, EAST, 1), BLOCK, middle])
    assert run.label(2).point == pytest.approx(middle, abs=0.1)
    shown(WEST, EAST, 2)
    phone.touch([UPPER])
    assert run.label(3).point == pytest.approx(UPPER, abs=0.1)
    shown(WEST, EAST, 3)
    phone.button("Accept").tap()
    assert run.label(4).kind == "accepted"
    assert phone.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    request, learned = run.request(), probe.watch(topics.LEARNED)
    probe.wait(lambda: learned and learned[-1].labels == 4)
    probe.publish(topics.LEARNED, to_learned(Learned((AISLE,)), request.tick, 4))
    tab.button(f"1. {AISLE.text}").wait_for()
    tab.click(drawing.handles(Desk().show_route().scene)[1].points[0])
    tab.page.get_by_text(AISLE.label_texts[0]).wait_for()
    playwright.expect(tab.button("Forget this area")).to_be_in_viewport()
    tab.button("Forget this area").click()
    assert (run.label(5).kind, *run.label(5).route) == ("forget", *AISLE.outline.ravel())
    stack.interrupt()


def test_a_buildings_rules_are_taught_with_the_mouse(processes, probe, open_tab, data, tmp_path):
    world = "--world", data / WAREHOUSE, "--robot", "wheeled"
    stack, run = processes.ahirl("teach", "run", *world, "--port", 0), Run(probe)
    tab = open_tab(stack, run, {"width": 1280, "height": 800})
    tab.reads("Your turn")
    teach_the_warehouse(probe, run, tab.drag, lambda name: tab.page.click(f"[name={name}]"))
    tab.page.screenshot(path=tmp_path / "page.png")  # the manual's picture
    stack.interrupt()


def test_a_replay_waits_pauses_and_goes_back(processes, probe, open_tab):
    play = "bag", "play", released_bag("hall"), "--rate", 0.01
    stack, run = processes.ahirl(*play, "--port", 0, "--namespace", "/"), Run(probe)
    playbacks = probe.watch(topics.PLAYBACK)
    assert probe.wait(playbacks.copy)[-1].state == "waiting"
    tab = open_tab(stack, run)
    tab.button("Pause").click()
    tab.reads("Replay, paused")
    assert not tab.button("Accept").count()
    tab.click(probe.wait(run.episodes.copy)[-1].goal)
    tab.reads("a replay takes no clicks")

    tab.page.keyboard.press("]")
    tab.reads("episode 4")
    probe.wait(lambda: run.episodes[-1].state.tick.episode == 4)
    tab.shows(drawing.GOAL, run.episodes[-1].goal)
    tab.page.get_by_role("slider").fill("0")
    tab.reads("episode 3")
    tab.button("Flat out").click()
    tab.button("Play").click()
    tab.reads("End of the replay")
    tab.button("Finish").click()
    stack.finish()
