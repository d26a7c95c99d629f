"""Real processes, which end with their test."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

PATIENCE = 90  # s; only a failing test waits this long


def wait_until(condition, what="the condition", pause=lambda: time.sleep(0.02)):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        pause()
    return result


def is_alive(pid):
    """An orphan that has ended may stay as a zombie."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


class Process(subprocess.Popen):
    def __init__(self, command, log):
        self._log = log
        with log.open("wb") as file:
            super().__init__(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                cwd=log.parent,
                start_new_session=True,
                # A shell's background job ignores Ctrl-C, and its children would too.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
            )

    @property
    def output(self):
        return self._log.read_text()

    @property
    def children(self):
        """The command line of each child, by its id."""
        found = {}
        for child in Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split():
            with suppress(OSError):
                found[int(child)] = Path(f"/proc/{child}/cmdline").read_text().split("\0")
        return found

    def refuse(self):
        """Wait for an end with a one-line error, and return that."""
        assert self.wait(PATIENCE) == 2, self.output
        assert 'File "' not in self.output, self.output
        (line,) = (each for each in self.output.splitlines() if each.startswith("error: "))
        return line

    def finish(self):
        """Wait for a clean end."""
        assert self.wait(PATIENCE) == 0, self.output
        assert "Traceback" not in self.output

    def interrupt(self):
        """Press Ctrl-C, and wait for a clean end of the whole process group."""
        os.killpg(self.pid, signal.SIGINT)
        self.finish()
        wait_until(lambda: not self.kill_group(0), "the children to end")

    def kill_group(self, number=signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, number)
            return True
        return False


class Processes:
    def __init__(self, folder):
        self._folder, self._started = folder, []

    def start(self, *command):
        self._started.append(Process(command, self._folder / f"process{len(self._started)}.log"))
        return self._started[-1]

    def ahirl(self, *arguments):
        return self.start(sys.executable, "-m", "ahirl", *arguments)

    def member(self, member):
        """Start one node of a declared graph in a process of its own."""
        return self.start(*member.command())

    def close(self):
        for process in self._started:
            if process.poll() is None:
                process.kill_group(signal.SIGTERM)
        for process in self._started:
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill_group()
            process.wait()

    def logs(self):
        return "\n".join(f"{each.args}\n{each.output[-4000:]}" for each in self._started)
