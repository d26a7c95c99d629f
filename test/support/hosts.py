"""Stand-ins for other machines: namespaces with no link to this one's network or disks."""

import shutil
import subprocess

import pytest

from support.processes import wait_until


class Host:
    """A network and mounts of its own. Hosts made `beside` one another can be wired together."""

    def __init__(self, processes, beside=None):
        if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
            pytest.skip("unshare, nsenter or ip is not installed")
        self._processes = processes
        enter = [*beside.enter, "unshare"] if beside else ["unshare", "--map-root-user"]
        holder = processes.start(*enter, "--net", "--mount", "sh", "-c", "echo up; exec sleep 1d")
        wait_until(lambda: holder.output or holder.poll() is not None, "a namespace")
        if holder.output != "up\n":
            pytest.skip(f"namespaces are not allowed here: {holder.output.strip()}")
        self.pid = holder.pid
        self.enter = [
            "nsenter",
            f"--target={self.pid}",
            "--preserve-credentials",
            "-U",
            "-n",
            "-m",
            "--wd",
        ]
        self.run("ip", "link", "set", "lo", "up")

    def run(self, *command):
        command = list(map(str, [*self.enter, *command]))
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def start(self, *command, **environment):
        variables = [f"{name}={value}" for name, value in environment.items()]
        return self._processes.start(*self.enter, "env", *variables, *command)

    def wire(self, other):
        """Join two hosts by a cable, and return their addresses."""
        self.run(
            *["ip", "link", "add", "eth0", "type", "veth", "peer", "name", "eth0", "netns"],
            other.pid,
        )
        addresses = "192.0.2.1", "192.0.2.2"
        for host, address in zip((self, other), addresses, strict=True):
            host.run("ip", "address", "add", f"{address}/24", "dev", "eth0")
            host.run("ip", "link", "set", "eth0", "up")
        # DDS looks for interfaces once, as it starts.
        wait_until(lambda: all("state UP" in host.run("ip", "link") for host in (self, other)))
        return addresses
