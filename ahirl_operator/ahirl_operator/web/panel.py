"""The page's side panel."""

import io
from base64 import b64encode
from collections.abc import Callable, Mapping
from html import escape
from typing import Any

from PIL import Image

from ahirl_core.arrays import Array
from ahirl_operator import drawing
from ahirl_operator.captions import SPEEDS, captions
from ahirl_operator.scene import Scene
from ahirl_operator.web.server import Server

TOOLS = {"teaches": "", "sets the goal": "goal", "moves the ant": "start"}
LAYERS = ("learned cost", "uncertainty", "none")
_BUTTONS = {
    "accept": "Accept",
    "undo": "Undo",
    "skip": "Skip episode",
    "pause": "Pause",
    "finish": "Finish",
}
_HOTKEYS: dict[str, Any] = {"accept": "Y", "undo": "U", "pause": "P"}
_TONES = {
    "plain": "",
    "prompt": "background:#fef3c7;font-weight:600",
    "good": "background:#dcfce7",
    "bad": "background:#fee2e2;color:#991b1b",
}
# viser reports a click only at its release. A hidden button passes the press on, in order.
_PRESS = "div:has(> #ahirl-press) + div"
_PRESS_SCRIPT = f"""
document.title = "AHIRL";
window.ahirlPress ??= (event) => {{
  if (event.button === 0 && event.target instanceof HTMLCanvasElement)
    document.querySelector("{_PRESS} button")?.click();
}};
window.addEventListener("pointerdown", window.ahirlPress, true);
"""


class Panel:
    """Every open tab shows the same one."""

    def __init__(self, server: Server, on: Callable[[str], Any]) -> None:
        """`on(name)` returns the callback for the control with that name."""
        gui = server.gui
        gui.configure_theme(control_layout="fixed", show_logo=False, show_share_button=False)
        self._status = gui.add_html("")
        self._buttons = {}
        for name, title in _BUTTONS.items():
            self._buttons[name] = gui.add_button(title, color=None if name == "accept" else "gray")
            self._buttons[name].on_click(on(name))
            if hotkey := _HOTKEYS.get(name):
                gui.add_command(title, hotkey=hotkey).on_trigger(on(name))
        self.tool: Any = gui.add_dropdown("Next click", tuple(TOOLS))
        self._speed: Any = gui.add_dropdown("Speed", tuple(SPEEDS), initial_value="1x")
        self._speed.on_update(on("speed"))
        self.layer = gui.add_dropdown("Heat map", LAYERS)
        self.layer.on_update(on("layer"))
        self._legend, self._pictures = gui.add_html(""), gui.add_html("")
        gui.add_html(f'<style id="ahirl-press">{_PRESS} {{ display: none }}</style>')
        gui.add_button("press").on_click(on("press"))
        server.run_script(_PRESS_SCRIPT)
        self._shown_speed = 1.0

    @property
    def speed(self) -> float | None:
        """The speed that is chosen, if it is one of those offered."""
        return SPEEDS.get(self._speed.value)

    def show_pictures(self, pictures: Mapping[str, Array]) -> None:
        """Show RGB pictures side by side, each over its name."""
        figures = []
        for name, rgb in pictures.items():
            Image.fromarray(rgb).save(png := io.BytesIO(), "PNG")
            source = f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
            image = (
                f'<img alt="{name}" src="{source}" style="width:100%;image-rendering:pixelated">'
            )
            figures.append(f'<div style="flex:1">{image}{name}</div>')
        style = "display:flex;gap:.6em;margin:.6em 1.1em;font-size:.85em"
        self._pictures.content = f'<div style="{style}">{"".join(figures)}</div>'

    def draw(self, scene: Scene) -> None:
        """Bring the text and the controls up to date."""
        lines = "".join(
            f'<div style="padding:.2em .5em;margin:.2em 0;border-radius:4px;{_TONES[tone]}">'
            f"{escape(text)}</div>"
            for text, tone in captions(scene)
        )
        # Its height is fixed, so that no button moves from under the pointer.
        style = "height:14em;overflow:auto;overflow-wrap:anywhere;margin:0 .6em;font-size:.9em"
        self._status.content = f'<div role="status" style="{style}">{lines}</div>'
        keys = "".join(
            f'<div><span style="color:rgb{colour}">&#9632;</span> {escape(name)}</div>'
            for name, colour in drawing.legend(scene)
        )
        style = "margin:.6em 1.1em;font-size:.85em;columns:2;overflow-wrap:anywhere"
        self._legend.content = f'<div style="{style}">{keys}</div>'
        teaching = scene.progress.teaching
        self._buttons["accept"].visible = self._buttons["undo"].visible = teaching
        self._buttons["pause"].label = "Resume" if scene.paused else "Pause"
        self.tool.options = tuple(TOOLS)[0 if teaching else 1 :]
        if scene.speed != self._shown_speed:
            self._shown_speed = scene.speed
            known = [title for title, speed in SPEEDS.items() if speed == scene.speed]
            title = known[0] if known else f"{scene.speed:g}x"
            self._speed.options = tuple(dict.fromkeys([*SPEEDS, title]))
            self._speed.value = title
