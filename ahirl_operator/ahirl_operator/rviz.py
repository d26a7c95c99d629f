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
LINES_TOLD = 3  # lines of a failed rviz2's output that are passed on


def command(namespace: str, config: Path = CONFIG) -> list[str]:
    """Return the command that opens RViz on a stack."""
    words = ["rviz2", "-d", str(config)]
    if namespace != "/":
        words.append("--ros-args")
        for remap in (f"__ns:={namespace}", "/tf:=tf", "/tf_static:=tf_static", "/clock:=clock"):
            words += ["-r", remap]
    return words


def advice(namespace: str) -> str:
    """Say how to open RViz by hand."""
    return f"to open RViz, run: {shlex.join(command(namespace))}"


def fitted_config(world: World | None, *, heat: bool = True, pictures: bool = False) -> str:
    """Return the shipped config with its cameras aimed at a map.

    An image display opens a panel even when it is off, so there is one only if there are pictures.
    """
    config, places = yaml.safe_load(CONFIG.read_bytes()), layout.around(world)
    manager, (x, y) = config["Visualization Manager"], places.centre
    whole, orbit = manager["Views"]["Saved"]
    for view in (manager["Views"]["Current"], whole):
        view |= {"X": x, "Y": y, "Scale": 1 / places.pixel}
    orbit |= {
        "Focal Point": {"X": x, "Y": y, "Z": 0},
        "Distance": 1.2 * places.pixel * layout.VIEW[0],
    }
    for display in manager["Displays"]:
        if display["Name"] == "Learned cost":
            display["Enabled"] = heat
    for name in ("original", "reconstruction") if pictures else ():
        topic = {"Value": name, "Depth": 1, "Durability Policy": "Transient Local"}
        image = {"Class": "rviz_default_plugins/Image", "Name": name.capitalize(), "Enabled": True}
        manager["Displays"].append(image | {"Topic": topic})
    return str(yaml.safe_dump(config, sort_keys=False))


class Window:
    """One rviz2 process. The thread that opens it must outlive it."""

    def __init__(self, namespace: str, config: str) -> None:
        """Raise `InputError` if RViz can't be opened here."""
        if not shutil.which("rviz2"):
            raise InputError("rviz2 is not on PATH")
        if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
            raise InputError("there is no display for rviz2")
        try:
            self._folder = tempfile.TemporaryDirectory(prefix="ahirl-")
            file, self._log = (Path(self._folder.name, name) for name in (CONFIG.name, "log"))
            file.write_text(config)
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    command(namespace, file),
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
        lines = map(str.strip, self._log.read_text(errors="replace").splitlines())
        said = [line for line in lines if line and not line.startswith("[INFO]")]
        # The cause comes first when Qt gives up, and last when a library is missing or throws.
        told = said if len(said) <= LINES_TOLD else [said[0], *said[1 - LINES_TOLD :]]
        cause = f" ({' / '.join(line[:300] for line in told)})" if told else ""
        return f"rviz2 ended with status {status}{cause}"

    def close(self) -> None:
        """End RViz."""
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()
