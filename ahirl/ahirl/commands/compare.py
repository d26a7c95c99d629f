"""`ahirl compare`."""

from argparse import ArgumentParser
from pathlib import Path

from tqdm import tqdm

from ahirl.commands import at_least
from ahirl.studies import comparing
from ahirl.studies.report import write_report
from ahirl.studies.running import key, on_all_cores


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="For the report")
    about = "Test episodes (default 300)"
    parser.add_argument("--episodes", type=at_least(1), default=300, help=about)
    parser.set_defaults(run_command=compare)


def compare(runs: list[Path], out: Path, episodes: int) -> None:
    """Measure the runs, and print the findings."""
    jobs = {key(job): job for job in comparing.jobs(runs, episodes)}
    out.mkdir(parents=True, exist_ok=True)
    done = dict(iter(tqdm(on_all_cores(list(jobs.items())), "runs", len(jobs), unit="run")))
    print(*write_report(comparing.STUDY, [done[name] for name in jobs], out), sep="\n")
