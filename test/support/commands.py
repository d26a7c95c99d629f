"""The `ahirl` command, called in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

from ahirl.cli import main


def printed(*arguments):
    with redirect_stdout(io.StringIO()) as out:
        assert main(list(map(str, arguments))) == 0
    return out.getvalue()


def as_json(*arguments):
    return json.loads(printed(*arguments, "--json"))


def refusal(*arguments):
    with redirect_stderr(io.StringIO()) as error:
        assert main(list(map(str, arguments))) == 2
    (line,) = (each for each in error.getvalue().splitlines() if not each.startswith("warning"))
    return line
