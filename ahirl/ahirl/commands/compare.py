"""`ahirl compare`."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from ahirl.commands import add_force, at_least
from ahirl.studies import comparing
from ahirl.studies.report import report_files, write_report
from ahirl.studies.running import run_jobs
from ahirl_high_level.run import Run


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="For the report")
    about = "Test episodes (default 300)"
    parser.add_argument("--episodes", type=at_least(1), default=300, help=about)
    add_force(parser)
    parser.set_defaults(run_command=compare)


def compare(runs: list[Path], out: Path, episodes: int, force: bool) -> None:
    """Measure the runs, and print the findings."""
    study, jobs = comparing.study_of(runs, episodes)
    inputs = []
    for folder in runs:
        with Run.read(folder) as run:
            inputs += run.files()
    files = report_files(out, force=force, inputs=inputs)
    with TemporaryDirectory() as scratch:  # no result is kept, since a run may be taught on
        results = run_jobs(jobs, Path(scratch))
    print(*write_report(study, results, files), sep="\n")
