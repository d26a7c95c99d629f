"""Stock `ros2 bag record`, set up to lose nothing to a late start or a kill."""

import atexit
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import yaml

from ahirl.bags import catalog
from ahirl.member import Member
from ahirl_sim.errors import StorageError, describe
from ahirl_sim.ros import health


def stock_recorder(recorder: Member, namespace: str) -> dict[str, Any]:
    """Return the arguments of the process that does a declared recorder's work."""
    prefix, folder = namespace.rstrip("/"), Path(recorder.parameters["bags"])
    # Its own choice is a depth of 10, which would drop all but the last labels of a resumed run.
    profiles = {
        f"{prefix}/{topic.name}": {
            "history": "keep_last",
            "depth": topic.queued(catalog.BACKLOG).depth,
            "reliability": "reliable",
            "durability": topic.qos.durability.short_key,
        }
        for topic in map(catalog.RECORDED.__getitem__, recorder.parameters["topics"])
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("w", prefix="ahirl_qos_", suffix=".yaml", delete=False) as file:
            yaml.safe_dump(profiles, file)
    except OSError as error:
        raise StorageError(f"{folder}: {describe(error)}") from None
    atexit.register(Path(file.name).unlink, missing_ok=True)
    command = [
        *("ros2", "bag", "record", "--storage", "mcap", "--disable-keyboard-controls"),
        *("--storage-preset-profile", "fastwrite", "--max-cache-size", "0"),  # no chunks, no cache
        *("--qos-profile-overrides-path", file.name, "--log-level", "warn"),
        *("--node-name", health.RECORDER + prefix.replace("/", "_"), "--topics", *profiles),
    ]
    # With no --output it names a new bag by the time, so it can be restarted.
    return {"cmd": command, "cwd": str(folder), "name": health.RECORDER}
