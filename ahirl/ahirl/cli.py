"""The `ahirl` command. It imports only the subcommand that is asked for, so help comes at once."""

import argparse
import os
import sys
from importlib import import_module

from ahirl_core.errors import EXIT_REFUSED, InputError, describe

COMMANDS = {
    "teach": "teach by clicking, into a new run or an existing one",
    "drive": "give goals to a taught robot",
    "eval": "measure a run on unseen mazes or on a map",
    "labels": "list a run's labels",
    "report": "write a page about what a run was taught",
    "export": "write a map's learned cost as a mask for Nav2",
    "bag": "describe, replay or learn from a bag",
    "routes": "learn from driving that people have recorded",
    "study": "compare methods with scripted operators, and write a report",
    "compare": "write the paper study's report from runs that were taught",
    "bench": "time a part of AHIRL beside its best peer",
    "train": "train a controller, an autoencoder or a baseline",
}
EXIT_INTERRUPTED = 130


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version  # as slow to import as all the rest

        print(f"ahirl {version('ahirl')}")
        parser.exit()


def main(arguments: list[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    _open_closed_streams()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small
    about = "Teach a robot where to go by clicking."
    parser = argparse.ArgumentParser(prog="ahirl", description=about)
    about = "show the version and exit"
    parser.add_argument(
        "--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help=about
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary)
            if arguments[:1] == [name]:
                import_module(f"ahirl.commands.{name}").define(command)
        given = vars(parser.parse_args(arguments))
        given.pop("run_command")(**given)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        _flush_or_drop()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return EXIT_REFUSED
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"error: {where}{describe(error)}", file=sys.stderr)
        _flush_or_drop()
        return EXIT_REFUSED
    return 0


def _open_closed_streams() -> None:
    """Stand in for a closed standard stream, whose number the next file opened would take."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, stream := open(os.devnull, mode))  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)


def _flush_or_drop() -> None:
    """Drop output that can't be written, which Python would try again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
