"""Routes from a CSV file, as programs and spreadsheets save it."""

import csv
import math
import re
from array import array
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from ahirl.trips.track import Track
from ahirl_core.errors import InputError, describe
from ahirl_core.progress import progress_bar
from ahirl_core.world import MAX_COORDINATE

MAX_ROWS = 10_000_000
MAX_ROUTES = 20_000
MAX_BYTES = 2**30
_TITLE_ROWS = 20  # that may stand above the header
_UNITS = {"x": "metres", "y": "metres", "time": "seconds", "route": "id"}
_SPELLINGS = {"metres": r"m|met(re|er)s?", "seconds": r"s|secs?|seconds?", "id": r"\w+"}
_COLUMN = re.compile(r"\W*(route|time|x|y)(?:[\s_(\[]+(\w+)[)\]]?)?\s*", re.IGNORECASE)
_OTHER_UNITS = re.compile(r"[cmk]m|ft|feet|in|px|pixels?|deg|[mnuµ]s|min|h", re.IGNORECASE)


def read_table(path: Path) -> list[Track]:
    """Return a file's routes in the order in which they first appear, each sorted by time."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is past the limit of {MAX_BYTES:,} bytes; split it")
        # Only numbers matter, and names only need to differ, so any 8-bit encoding reads well.
        with path.open(encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
            routes = _read_routes(file, path.name)
    except (InputError, OSError, csv.Error) as error:
        raise InputError(f"{path}: {describe(error)}") from None
    tracks = []
    for name, values in routes.items():
        rows = np.frombuffer(values).reshape(-1, 3)
        timed = np.isfinite(rows[:, 2]).any()
        if timed and np.isnan(rows[:, 2]).any():
            raise InputError(
                f"{path}: route {name:.40} has a time in some rows, and none in others"
            )
        rows = rows[np.argsort(rows[:, 2], kind="stable")] if timed else rows
        times = rows[:, 2] if timed else None
        called = f"route {name:.40}" if name else "the route"
        tracks.append(Track(called, rows[:, :2], times, is_route=bool(name)))
    return tracks


def _read_routes(file: TextIO, title: str) -> dict[str, "array[float]"]:
    """Return each route's rows of x, y and time, which is NaN where there is none."""
    header, delimiter, columns, above = _read_header(file)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
    routes: dict[str, array[float]] = {}
    name, numbers = "", _Numbers()
    for row in progress_bar(reader, title, unit=" rows", delay=2, leave=False):
        try:
            if reader.line_num > MAX_ROWS or len(routes) > MAX_ROUTES:
                raise InputError(f"past the limit of {MAX_ROWS:,} rows or {MAX_ROUTES:,} routes")
            if any(map(str.strip, row[len(header) :])):
                raise InputError(f"it has {len(row)} values, and the header {len(header)} names")
            cells = {key: row[at].strip() if at < len(row) else "" for key, at in columns.items()}
            if row == header or not any(cells.values()) or row[0].startswith("#"):
                continue
            name = cells.get("route") or name  # a merged cell has its value in the first row
            x, y = numbers.read(cells["x"], "x"), numbers.read(cells["y"], "y")
            if max(abs(x), abs(y)) > MAX_COORDINATE:
                raise InputError(f"({x:g}, {y:g}) is far off any map; x and y are in metres")
            time = numbers.read(cells["time"], "time") if cells.get("time") else math.nan
        except InputError as error:
            raise InputError(f"line {above + reader.line_num}: {error}") from None
        routes.setdefault(name, array("d")).extend((x, y, time))
    if not routes:
        raise InputError("it has no rows under its header")
    return routes


def _read_header(file: TextIO) -> tuple[list[str], str, dict[str, int], int]:
    """Return the header, the delimiter, each known column's place, and the lines read so far."""
    for number, line in enumerate(islice(_lines(file), _TITLE_ROWS), start=1):
        if "\0" in line:
            raise InputError("it is no bag, and no UTF-8 text; save a table as 'CSV UTF-8'")
        for delimiter in ",;\t|":
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            found = [(at, m) for at, cell in enumerate(header) if (m := _COLUMN.fullmatch(cell))]
            if {"x", "y"} <= {match[1].lower() for _, match in found}:
                return header, delimiter, _columns(found), number
    raise InputError("it has no header that names the columns route, x and y, and perhaps time")


def _lines(file: TextIO) -> Iterator[str]:
    return iter(lambda: file.readline(100_000), "")


def _columns(found: list[tuple[int, re.Match[str]]]) -> dict[str, int]:
    columns: dict[str, int] = {}
    plain = {match[1].lower() for _, match in found if not match[2]}
    for at, match in found:
        key, unit = match[1].lower(), match[2]
        if unit and key in plain:  # such as x_error beside x
            continue
        if unit and not re.fullmatch(_SPELLINGS[_UNITS[key]], unit, re.IGNORECASE):
            if _OTHER_UNITS.fullmatch(unit):
                raise InputError(f"its column {match[0]!r} must be in {_UNITS[key]}")
        elif columns.setdefault(key, at) != at:
            raise InputError(f"it has two columns for {key}")
    if missing := {"x", "y"} - columns.keys():
        raise InputError(f"it has no column named {min(missing)}")
    return columns


class _Numbers:
    """Reads numbers with a decimal point or a decimal comma, but not both in one file."""

    def __init__(self) -> None:
        self._marks: set[str] = set()

    def read(self, text: str, column: str) -> float:
        plain = text.replace("\N{MINUS SIGN}", "-")
        self._marks.update(mark for mark in ".," if mark in plain)
        try:
            value = float(plain.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{column} is {text!r:.40}, not a plain number of {_UNITS[column]}")
        if len(self._marks) > 1:
            raise InputError(
                f"{column} is {text!r:.40}, and other numbers have another decimal mark; "
                "save them all with one, and with no thousands separator"
            )
        return value
