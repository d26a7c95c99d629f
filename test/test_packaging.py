"""Both install routes get the same libraries and the same version."""

import configparser
import re
import tomllib
import xml.etree.ElementTree as ET
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_ros_route_installs_every_library_that_pip_would():
    listed = set((ROOT / "requirements-ros.txt").read_text().splitlines())
    assert {each for each in PROJECT["dependencies"] if not each.startswith("ros-")} <= listed


def test_every_file_names_one_version():
    versions = {ET.parse(each).findtext("version") for each in ROOT.glob("*/package.xml")}
    for file in ROOT.glob("*/setup.cfg"):
        (setup := configparser.ConfigParser()).read(file)
        versions.add(setup["metadata"]["version"])
    versions.add(yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"])
    versions.add(re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[0])
    assert versions == {PROJECT["version"]}
