"""Running rviz2 with the shipped config, as a child that ends with its parent."""

import os
import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import yaml

from ahirl_core.errors import InputError, describe
from ahirl_core.processes import end_with_parent
from ahirl_core.world import World
from ahirl_operator import layout

CONFIG = Path(__file__).with_name("ahirl.rviz")
VIEW_PIXELS = (790, 750)  # what the config's window leaves for the scene


def command(namespace: str, config: Path = CONFIG) -> list[str]:
    """Return the command that opens RViz on a stack."""
    words = ["rviz2", "-d", str(config), "--ros-args", "-p", "use_sim_time:=true"]
    if namespace != "/":
        for remap in (f"__ns:={namespace}", "/tf:=tf", "/tf_static:=tf_static", "/clock:=clock"):
            words += ["-r", remap]
    return words


def advice(namespace: str) -> str:
    """Say how to open RViz by hand."""
    return f"to open RViz, run: {shlex.join(command(namespace))}"


def fitted_config(world: World | None) -> str:
    """Return the shipped config, with its cameras aimed at a map, and pictures if it is seen."""
    config, places = yaml.safe_load(CONFIG.read_bytes()), layout.around(world)
    views, (x, y) = config["Visualization Manager"]["Views"], places.centre
    scale = min(pixels / metres for pixels, metres in zip(VIEW_PIXELS, places.size, strict=True))
    views["Current"] |= {"X": x, "Y": y, "Scale": scale}
    views["Saved"][0] |= {"Focal Point": {"X": x, "Y": y, "Z": 0}}
    views["Saved"][0] |= {"Distance": 1.4 * max(places.size)}
    for display in config["Visualization Manager"]["Displays"]:
        if display["Class"].endswith("/Image"):
            display["Enabled"] = False
    return str(yaml.safe_dump(config, sort_keys=False))


class Window:
    """One rviz2 process. The thread that opens it must outlive it."""

    def __init__(self, namespace: str, world: World | None) -> None:
        """Raise `InputError` if RViz can't be opened here."""
        if not shutil.which("rviz2"):
            raise InputError("rviz2 is not on PATH")
        if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
            raise InputError("there is no display for rviz2")
        try:
            self._folder = tempfile.TemporaryDirectory(prefix="ahirl-")
            config, self._log = (Path(self._folder.name, name) for name in (CONFIG.name, "log"))
            config.write_text(fitted_config(world))
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    command(namespace, config),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    preexec_fn=end_with_parent,
                )
        except OSError as error:
            raise InputError(f"rviz2 did not start: {describe(error)}") from None

    def ending(self) -> str:
        """Return how RViz ended, or nothing while it runs."""
        if (status := self._process.poll()) is None:
            return ""
        if status == 0:
            return "RViz was closed"
        lines = self._log.read_text(errors="replace").splitlines()
        cause = next((f" ({line.strip():.200})" for line in lines if "display" in line.split()), "")
        return f"rviz2 ended with status {status}{cause}"

    def close(self) -> None:
        """End RViz."""
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()
