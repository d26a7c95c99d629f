"""The page in real Chromium, with a mouse and fingers."""

import numpy as np

from ahirl_operator import drawing
from ahirl_operator.gestures import DOUBLE_CLICK

BORDER = 14  # as in camera.js


class Tab:
    """Takes points in the map frame, while the whole map is in view."""

    def __init__(self, page, address, run):
        self.page, self._run = page, run
        self.fetched, self.errors = [], []
        page.on("request", lambda request: self.fetched.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error))
        page.goto(address)
        self._devtools = page.context.new_cdp_session(page)

    @property
    def scale(self):
        """Pixels a metre, by the scale bar."""
        self.painted()
        bar = self.page.locator("#scale")
        return bar.bounding_box()["width"] / float(bar.inner_text().removesuffix(" m"))

    def at(self, point):
        box, (centre, size) = (
            self.page.locator("#map").bounding_box(),
            drawing.bounds(self._run.world),
        )
        corner, extent = np.array([box["x"], box["y"]]), np.array([box["width"], box["height"]])
        scale = ((extent - 2 * BORDER) / size).min()
        return (corner + extent / 2 + np.subtract(point, centre) * (scale, -scale)).tolist()

    def reads(self, text):
        self.page.get_by_role("status").get_by_text(text).first.wait_for()
        self.painted()

    def painted(self):
        self.page.locator("#scale", has_text="m").wait_for()
        self.page.evaluate(
            "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        )

    def rest(self):
        """Let so long pass that the next gesture is no double click."""
        self.page.wait_for_timeout(1000 * DOUBLE_CLICK)

    def shows(self, colour, point, radius=4):
        """Wait for a colour within some pixels of a point."""
        script = """([colour, x, y, r]) => {
            const map = document.getElementById("map"), box = map.getBoundingClientRect();
            const {data} = map.getContext("2d")
                .getImageData(x - box.x - r, y - box.y - r, 2 * r, 2 * r);
            return data.some((_, i) => i % 4 == 0 && colour.every((c, k) => data[i + k] == c));
        }"""
        self.page.wait_for_function(script, arg=[colour, *self.at(point), radius])

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, point):
        self.page.mouse.click(*self.at(point))

    def hold(self, start, end):
        self.page.mouse.move(*self.at(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(end), steps=4)

    def drag(self, start, end):
        self.hold(start, end)
        self.page.mouse.up()

    def touch(self, *paths):
        """Put a finger down for each path of points, move them along, and lift them."""
        for number, points in enumerate(zip(*paths, strict=True)):
            fingers = [dict(zip("xy", self.at(each), strict=True)) for each in points]
            kind = "touchMove" if number else "touchStart"
            self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        self._devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
