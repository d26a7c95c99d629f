# The install without ROS. Each target sets up what it needs.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
BUILD_INPUTS := pyproject.toml $(wildcard ahirl_msgs/msg/*.msg)

.PHONY: setup demo test lint
.DELETE_ON_ERROR:

setup: .venv/installed

# An environment can't change its Python, so a new version starts it afresh.
.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg $(BUILD_INPUTS)
	$(BIN)/pip install --disable-pip-version-check --editable ".[dev]"
	touch $@

demo: setup
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

test: setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
