"""Stacks that a benchmark starts, in other processes."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ahirl_core.errors import InputError
from ahirl_core.processes import end_with_parent
from ahirl_core.ros import discovery


def namespace_for(run: Path) -> str:
    """Return a namespace that no other stack has."""
    return f"/bench_{os.getpid()}_{run.name}"


def teach_command(run: Path, **flags: Any) -> list[str]:
    """Return an `ahirl teach` command."""
    words = [f"--{name}={value}" for name, value in flags.items()]
    return [sys.executable, "-m", "ahirl", "teach", str(run), *words]


@contextmanager
def running(commands: Sequence[list[str]], run: Path) -> Iterator[list[subprocess.Popen[bytes]]]:
    """Run commands, and end them afterwards."""
    discovery.confine()
    with run.with_suffix(".log").open("wb") as log, ExitStack() as stack:
        started = []
        for command in commands:
            process = subprocess.Popen(command, stdout=log, stderr=log, preexec_fn=end_with_parent)
            started.append(stack.enter_context(process))
            stack.callback(started[-1].terminate)
        yield started


def stopped(run: Path) -> InputError:
    """Say why a stack did not do its part."""
    return InputError(f"a command stopped early: {last_line(run.with_suffix('.log'))}")


def last_line(log: Path) -> str:
    """Return what a log ends with."""
    return log.read_text().strip().rpartition("\n")[2]
