import os
import socket
from pathlib import Path

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
# AVX-512 rounds differently, and a seeded walk or fit then goes another way. Keep to AVX2.
if "avx512f" in Path("/proc/cpuinfo").read_text():
    os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V4 AVX512_ICL AVX512_SPR"
    os.environ["OPENBLAS_CORETYPE"] = "Haswell"

import pytest
from hypothesis import settings
from support.lessons import teach_offline
from support.probe import Probe
from support.processes import Processes

from ahirl_core.errors import InputError
from ahirl_core.ros import discovery
from ahirl_low_level.controller import Controller
from ahirl_sim import camera

discovery.confine()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real maps and bags."""
    if not (folder := os.environ.get("AHIRL_TEST_DATA")):
        pytest.skip("AHIRL_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def opengl():
    try:
        camera.check_available()
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def controller():
    return Controller.load()


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """A run with 30 scripted labels on `rooms`. Copy it before changing it."""
    return teach_offline(tmp_path_factory.mktemp("runs") / "taught", labels=30)


@pytest.fixture(scope="session")
def hall(tmp_path_factory):
    """A building of 13 x 12 m, with a block to pass on either side, and a closed cupboard."""
    rows = ["#############", "#.........#.#", "#.........###", *["#...........#"] * 3]
    rows += [*["#....###....#"] * 3, *["#...........#"] * 2, "#############"]
    (path := tmp_path_factory.mktemp("maps") / "hall.txt").write_text("\n".join(rows))
    return str(path)


@pytest.fixture
def domain(monkeypatch):
    """A DDS domain that no other test on this host is using."""
    for number in range(30, 90):
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0ahirl test domain {number}")
            except OSError:
                continue
            monkeypatch.setenv("ROS_DOMAIN_ID", str(number))
            yield number
            return
    pytest.fail("no DDS domain is free")


@pytest.fixture
def processes(domain, tmp_path, request):
    started = Processes(tmp_path)
    yield started
    started.close()
    request.node.add_report_section("teardown", "processes", started.logs())  # shown on failure


@pytest.fixture
def probe(domain):
    node = Probe()
    yield node
    node.close()
