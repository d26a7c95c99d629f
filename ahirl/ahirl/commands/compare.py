"""`ahirl compare`."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from ahirl.commands import at_least
from ahirl.studies import comparing
from ahirl.studies.report import write_report
from ahirl.studies.running import run_jobs


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="For the report")
    about = "Test episodes (default 300)"
    parser.add_argument("--episodes", type=at_least(1), default=300, help=about)
    parser.set_defaults(run_command=compare)


def compare(runs: list[Path], out: Path, episodes: int) -> None:
    """Measure the runs, and print the findings."""
    jobs = comparing.jobs(runs, episodes)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:  # no result is kept, since a run may be taught on
        results = run_jobs(jobs, Path(scratch))
    print(*write_report(comparing.STUDY, results, out), sep="\n")
