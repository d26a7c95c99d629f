"""Stock `ros2 bag record`, set up to lose nothing to a late start or a kill."""

import atexit
import os
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from ahirl_core.errors import StorageError, describe
from ahirl_core.ros import discovery
from ahirl_core.ros.topics import MAX_LABELS

# It subscribes with a depth of 10, and would drop steps of a run that goes flat out.
# Fast DDS keeps a greater depth that a profile names. --qos-profile-overrides-path is no help where
# rosbag2_py and rclpy were built with different versions of pybind11: there it ends the recorder.
_DEEP = f"""<data_reader profile_name="ahirl_recorder" is_default_profile="true"><topic>
<historyQos><kind>KEEP_LAST</kind><depth>{MAX_LABELS}</depth></historyQos>
<resourceLimitsQos><max_samples>0</max_samples><max_instances>0</max_instances>
<max_samples_per_instance>0</max_samples_per_instance></resourceLimitsQos>
</topic></data_reader>"""


def stock_recorder(namespace: str, name: str, bags: str, topics: list[str]) -> dict[str, Any]:
    """Return the arguments of the process that does a declared recorder's work."""
    prefix, folder = namespace.rstrip("/"), Path(bags)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        environment = _deep_queues()
    except OSError as error:
        raise StorageError(f"{error.filename or folder}: {describe(error)}") from None
    command = [
        *("ros2", "bag", "record", "--storage", "mcap", "--disable-keyboard-controls"),
        *("--storage-preset-profile", "fastwrite", "--max-cache-size", "0"),  # no chunks, no cache
        *("--log-level", "warn", "--node-name", name + prefix.replace("/", "_")),
        *("--topics", *(f"{prefix}/{topic}" for topic in topics)),
    ]
    # With no --output it names a new bag by the time, so it can be restarted.
    return {"cmd": command, "cwd": str(folder), "additional_env": environment}


def _deep_queues() -> dict[str, str]:
    """Return the environment that adds `_DEEP` to the profile in use, under Fast DDS."""
    if not (variable := discovery.profile_variable()).startswith("FAST"):
        return {}
    in_use = os.environ.get(variable)
    profiles = Path(in_use).read_text() if in_use else "<profiles></profiles>"
    with NamedTemporaryFile("w", prefix="ahirl-", suffix=".xml", delete=False) as file:
        file.write(profiles.replace("</profiles>", f"{_DEEP}</profiles>"))
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return {variable: file.name}
