"""The page, in real Chromium."""

import math
import shutil

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from support.lessons import stored_labels
from support.processes import PATIENCE, wait_until
from support.watching import Run, address_of

from ahirl_core.ros import topics
from ahirl_msgs import msg
from ahirl_operator import drawing
from ahirl_operator.gestures import DOUBLE_CLICK
from ahirl_operator.web.canvas import FIELD_OF_VIEW, TILT, distance_to_fit

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=chromium, args=["--enable-unsafe-swiftshader"]
        )
        page = browser.new_page(viewport={"width": 900, "height": 700})
        page.set_default_timeout(PATIENCE * 1000)
        yield page
        browser.close()


def pixel(page, world, point):
    """Project a point of the floor as the page's first camera does."""
    box, (centre, size) = page.locator("canvas").first.bounding_box(), drawing.bounds(world)
    x, y = np.subtract(point, centre)
    depth = distance_to_fit(size, box["width"] / box["height"]) + y * math.sin(TILT)
    scale = box["height"] / 2 / math.tan(FIELD_OF_VIEW / 2) / depth
    return (
        box["x"] + box["width"] / 2 + scale * x,
        box["y"] + box["height"] / 2 - scale * y * math.cos(TILT),
    )


def test_a_person_teaches_on_the_page(processes, probe, page, tmp_path):
    stack = processes.ahirl("teach", "run", "--ask", "always", "--port", 0, "--speed", 10)
    run, address, fetched = Run(probe), address_of(stack), []
    page.on("request", lambda request: fetched.append(request.url))

    def reads(text):
        page.get_by_role("status").get_by_text(text).first.wait_for()

    def settle():
        page.wait_for_timeout(1000 * DOUBLE_CLICK)
        page.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")

    def open_page():
        page.goto(address)
        reads("Your turn")
        page.add_style_tag(content=".mantine-Notifications-root { display: none }")
        page.wait_for_timeout(1500)  # the camera glides to its place
        settle()

    def at(point):
        return pixel(page, run.world, point)

    def next_request(labels):
        request = run.request()
        reads(f"{labels} click")
        reads("Your turn")
        settle()
        return request

    def drag(start, end):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=4)
        page.mouse.up()

    def pick(label, option):
        page.get_by_label(label).first.click()
        page.get_by_role("option", name=option).click()
        settle()

    open_page()
    request = run.request()
    page.mouse.click(*at((8.5, 0.5)))
    reads("is in a wall")
    page.mouse.dblclick(*at(spot := run.spot(request.position, avoid=[request.proposal])))
    label = run.label(1)
    assert (label.kind, label.tick, label.operator_name) == ("asked", request.tick, "web")
    assert label.point == pytest.approx(spot, abs=0.1)

    request = next_request(1)
    drag(at(request.proposal), at(spot := run.spot(request.position, avoid=[request.proposal])))
    assert run.label(2).point == pytest.approx(spot, abs=0.15)

    # The request ends between the press and the release, and the next one opens.
    request = next_request(2)
    page.mouse.move(*at(run.spot(request.position, avoid=[request.proposal], distance=3)))
    page.mouse.down()
    probe.publish(topics.CLICK, msg.Click(id="other", tick=request.tick, kind="accepted"))
    run.label(3)
    request = next_request(3)
    page.mouse.up()
    reads("too late")

    open_page()
    page.mouse.click(*at(request.proposal))
    assert (run.label(4).kind, run.label(4).tick) == ("accepted", request.tick)
    next_request(4)
    page.get_by_role("button", name="Undo").click()
    request = next_request(3)

    pick("Next click", "sets the goal")
    page.mouse.click(*at(goal := run.spot(request.position, distance=2)))
    probe.wait(lambda: np.allclose(run.episodes[-1].goal, goal, atol=0.1))
    pick("Next click", "moves the ant")
    page.mouse.click(*at(start := run.spot(goal, distance=2)))
    probe.wait(lambda: np.allclose(run.episodes[-1].start[:2], start, atol=0.1))

    pick("Heat map", "uncertainty")
    probe.wait(lambda: probe.node.count_subscribers(topics.UNCERTAINTY.name))
    probe.publish(topics.COST, OccupancyGrid(data=[1, 2, 3]))
    wait_until(lambda: "refused a message on cost" in stack.output)
    probe.publish(topics.NOTICE, msg.Notice(text="<b>bold</b>"))
    reads("<b>bold</b>")

    drag(at((8.5, 0.5)), at((12, 6)))  # turns the camera
    page.get_by_role("button", name="Finish").click()
    stack.finish()
    assert len(stored_labels(tmp_path / "run")) == 3
    assert all(url.removeprefix("blob:").startswith((address, "data:")) for url in fetched)
