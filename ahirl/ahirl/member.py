"""One node of the declared graph."""

import json
import sys
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Member:
    """One node, as `package.folder.module:Class`. Its executable has the module's name."""

    target: str
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def module(self) -> str:
        """What `python -m` runs."""
        return self.target.partition(":")[0]

    def command(self, namespace: str = "/") -> list[str]:
        """Return the command that runs the node in a process of its own, with no ROS install."""
        words = [sys.executable, "-m", self.module, "--ros-args", "-r", f"__ns:={namespace}"]
        for name, value in self.parameters.items():
            words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return words

    @property
    def package(self) -> str:
        """The ament package that has the executable. `ahirl` puts its own on the path."""
        package = self.module.partition(".")[0]
        return "ahirl_launch" if package == "ahirl" else package

    @property
    def executable(self) -> str:
        """What `ros2 run` runs."""
        return self.module.rpartition(".")[2]
