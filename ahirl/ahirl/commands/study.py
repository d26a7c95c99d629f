"""`ahirl study`."""

from argparse import ArgumentParser
from pathlib import Path

from ahirl.commands import at_least
from ahirl.studies.catalogue import STUDIES
from ahirl.studies.report import write_report
from ahirl.studies.running import run_jobs


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    parser.add_argument("name", choices=STUDIES)
    about = "The folder for the report; a study that was stopped goes on from what is there"
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help=about)
    parser.add_argument("--seeds", type=at_least(1), help="(default 12; 2 when quick)")
    parser.add_argument(
        "--episodes", type=at_least(1), help="Test episodes (default 300; 20 when quick)"
    )
    parser.add_argument("--quick", action="store_true", help="Few labels, seeds and episodes")
    parser.set_defaults(run_command=study)


def study(name: str, out: Path, seeds: int | None, episodes: int | None, quick: bool) -> None:
    """Run a study, and print its findings."""
    chosen, (usual_seeds, usual_episodes) = STUDIES[name], (2, 20) if quick else (12, 300)
    jobs = chosen.jobs(seeds=seeds or usual_seeds, episodes=episodes or usual_episodes, quick=quick)
    print(*write_report(chosen, run_jobs(jobs, out / "jobs"), out), sep="\n")
    print(f"wrote {out / 'report.html'}")
